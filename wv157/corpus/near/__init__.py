"""Near-copies and formulas, among lines that are already distinct. See docs/duplicates.md."""

REASON = "near_duplicate"
BASIS_KEY = "near_duplicates"
VERSION = 1
"""Raise it when a change here or in native/near changes which lines go: corpora are then made again."""
