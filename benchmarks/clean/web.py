"""Shares of the characters in long lines that are kept."""

from collections import Counter

from benchmarks.clean.pages import kept_lines, web_pages
from benchmarks.train.__main__ import header, row
from wv157 import languages

COLUMNS = ("good text kept", "its worst language", "unnatural text kept", "wrong language")


def figures(kept, pages):
    """The `COLUMNS`, and the share of each language's good text that is kept."""
    good, own, other = Counter(), Counter(), Counter()
    for page in pages:
        for number, size in page.long_lines.items():
            code = kept.get((page.url, number))
            if page.good:
                good[page.language] += size
                own[page.language] += size * (code == page.language)
            if page.unnatural:
                other["unnatural"] += size
                other["unnatural kept"] += size * bool(code)
            # Only the sample has the many small languages that get taken for ours.
            if code and not page.audited and languages.get(code).published:
                other["ours"] += size
                other["wrong"] += size * (code != page.language)
    shares = {code: own[code] / good[code] for code in good}
    worst = min(shares, key=shares.get)
    return [
        f"{own.total() / good.total():.1%}",
        f"{worst} {shares[worst]:.1%}",
        f"{other['unnatural kept'] / other['unnatural']:.1%}",
        f"{other['wrong'] / other['ours']:.1%}",
    ], shares


def main():
    header("Real web text", "filters", "languages", *COLUMNS)
    pages = web_pages()
    groups = {"held out": [page for page in pages if not page.fitted], "all": pages}
    for name, kept in {"wv157": kept_lines(), "--preset paper": kept_lines(preset="paper")}.items():
        for group, chosen in groups.items():
            row(name, group, *figures(kept, chosen)[0])
