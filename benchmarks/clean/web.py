"""Shares of the characters in long lines that are kept."""

import json
import subprocess
from collections import Counter
from pathlib import Path

from benchmarks.clean.pages import FOLDER, kept_lines, web_pages
from benchmarks.corpus.peers import DATATROVE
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


def after_fineweb_filters(kept, pages):
    """The `kept` lines of the pages that datatrove keeps too."""
    environment = FOLDER / "datatrove"
    subprocess.run(["uv", "venv", "--quiet", "--allow-existing", environment], check=True)
    packages = [DATATROVE[0], "regex", "pyicu-wheels"]
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", environment, *packages], check=True)
    command = [environment / "bin/python", Path(__file__).with_name("fineweb_filters.py")]
    given = json.dumps([(page.url, page.language, page.text) for page in pages])
    urls = set(subprocess.check_output(command, input=given, text=True).split())
    return {place: code for place, code in kept.items() if place[0] in urls}


def main():
    header("Real web text", "filters", "languages", *COLUMNS)
    pages = web_pages()
    groups = {"held out": [page for page in pages if not page.fitted], "all": pages}
    identified = kept_lines(unnatural_filter=False)
    filters = {
        "wv157": kept_lines(),
        "--no-unnatural-filter": identified,
        "the same, then datatrove's FineWeb-2 filters": after_fineweb_filters(identified, pages),
        "--preset paper": kept_lines(preset="paper"),
    }
    for name, kept in filters.items():
        for group, chosen in groups.items():
            row(name, group, *figures(kept, chosen)[0])
