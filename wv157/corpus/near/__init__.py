"""Near-copies and formulas, among lines that are already distinct. See docs/duplicates.md."""

REASON = "near_duplicate"
BASIS_KEY = "near_duplicates"
