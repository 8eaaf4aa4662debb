"""`python -m benchmarks.quality.host_cap [LANG...]`: what cutting a large site costs a small language.

A quarter of the text is on any subject. The rest is one "site": Wikipedia's paragraphs on any subject, or
only those on war.
"""

import sys
from itertools import islice

from xxhash import xxh3_64_intdigest

from benchmarks.quality.__main__ import COLUMNS, cells, seconds_of
from benchmarks.quality.data import FOLDER, scores, texts
from benchmarks.train.__main__ import header, row

OTHER_WORDS = 250_000
SITE_WORDS = 750_000
POOL_WORDS = 9_000_000
WAR = {
    "en": {"war", "army", "battle", "troops", "military"},
    "es": {"guerra", "ejército", "batalla", "tropas", "militar"},
}


def first(paragraphs, words):
    for paragraph in paragraphs:
        yield paragraph
        if (words := words - sum(map(str.isalpha, paragraph.split()))) <= 0:
            return


def _hash(line):
    return xxh3_64_intdigest(line.encode())


def main(languages):
    header("A site with 75% of 1M words", "language", "site", "its share in training", *COLUMNS)
    text, prefix = FOLDER / "capped.txt", FOLDER / "capped"
    for language in languages:
        pool, unseen = texts(language, POOL_WORDS)
        paragraphs = pool.read_text().splitlines()
        others = [*first(paragraphs, OTHER_WORDS)]
        for subject in ("war", "any"):
            site = islice(paragraphs, len(others), None)
            site = [line for line in site if subject == "any" or WAR[language].intersection(line.split())]
            for share in (0.75, 0.5, 0.25):
                kept = [*first(site, min(SITE_WORDS, OTHER_WORDS * share / (1 - share)))]
                # In the order of a hash, as in a run's corpus.
                text.write_text("\n".join(sorted(others + kept, key=_hash)) + "\n")
                seconds_of("wv157", "train", "--input", text, "--output", prefix, "--dim", 100, "--thread", 1)
                found = scores(prefix.with_suffix(".bin"), language, unseen)
                row(language, subject, f"{share:.0%}", *cells(found))


if __name__ == "__main__":
    main(sys.argv[1:] or WAR)
