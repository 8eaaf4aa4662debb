"""The texts to train on, and the sets to score with."""

import lzma
import os
import random
from collections import Counter
from functools import cache
from pathlib import Path
from statistics import mean

from wv157.config.tokens import TokenSettings
from wv157.evaluate.scorecard import halves, measures
from wv157.evaluate.scorecard.candidate import ModelUnderTest
from wv157.evaluate.scorecard.grammar import grammar
from wv157.evaluate.scorecard.labelled import read_labelled
from wv157.evaluate.similarity import read_similarity
from wv157.evaluate.vectors import open_vectors
from wv157.storage import Storage
from wv157.text.tokenize import tokenize_lines

DATA = Path(os.environ["WV157_DATA"])
FOLDER = Path("build/bench/quality")
HELD_OUT = 500


def _paragraphs(language, lowercase):
    """Distinct, shuffled and tokenised, as in a run's corpus."""
    first = min(DATA.glob(f"text/{language}.*.txt.xz"))
    lines = sorted({line.strip() for line in lzma.decompress(first.read_bytes()).decode().split("\n")} - {""})
    random.Random(0).shuffle(lines)
    for start in range(0, len(lines), 2000):
        yield from tokenize_lines(
            lines[start : start + 2000], language, TokenSettings(lowercase=lowercase), Counter()
        )


def texts(language, words, lowercase=True):
    """A file of that many words, or of all that there are, and a file of paragraphs that are not in it."""
    path = FOLDER / f"{language}.{words}.{'lower' if lowercase else 'cased'}.txt"
    unseen, kept = [], []
    if not path.exists():
        for line in _paragraphs(language, lowercase):
            count = len(halves.words_of(line.split()))
            if len(unseen) < HELD_OUT and count >= 2 * halves.MIN_WORDS:
                unseen.append(line)
            elif len(unseen) == HELD_OUT:
                kept.append(line)
                if (words := words - count) <= 0:
                    break
        if words > 0:
            print(f"({language} has {words:,} words fewer than that)")
        Storage().write(f"{path}.unseen", "\n".join(unseen).encode())
        Storage().write(str(path), "\n".join([*kept, ""]).encode())
    return path, Path(f"{path}.unseen")


@cache
def _sets(language):
    storage = Storage()
    rated = [
        *DATA.glob(f"similarity/multisimlex/{language}.tsv"),
        *DATA.glob(f"similarity/semr11/{language}-*"),
    ]
    rated += [DATA / "similarity/WS353_korean.csv"] if language == "ko" else []
    tagged = [*DATA.glob(f"word-classes/{language}_*"), *DATA.glob(f"segmentation/{language}_*")]
    classes = [read_labelled(str(tagged[0].parent / f"{language}_*"), storage)] if tagged else []
    return [
        (measures.similarity, [read_similarity(str(path), storage) for path in rated]),
        (measures.topics, [read_labelled(str(DATA / "topics/sib200.tsv.xz"), storage, language)]),
        (measures.word_classes, classes),
    ]


def scores(model, language, unseen, lowercase=True):
    """Similarity, topics, word classes (None where there is no set), their mean, and the held-out scores."""
    candidate = ModelUnderTest(
        open_vectors(str(model), Storage()), language, TokenSettings(lowercase=lowercase)
    )
    found = [
        100 * mean(measure(candidate, one).value or 0 for one in sets) if sets else None
        for measure, sets in _sets(language)
    ]
    paragraphs = [line.split() for line in unseen.read_text().splitlines()]
    held_out = [100 * test(candidate, paragraphs).value for test in (halves.held_out, grammar)]
    return [*found, mean(value for value in found if value is not None), *held_out]
