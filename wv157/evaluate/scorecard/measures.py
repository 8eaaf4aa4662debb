"""Similarity, topics and word classes. Every item counts, whether the model has seen its words or not."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from wv157.evaluate.scorecard.candidate import ModelUnderTest
from wv157.evaluate.scorecard.labelled import LabelledSet
from wv157.evaluate.scorecard.ridge import predicted_right
from wv157.evaluate.similarity import RatedPairs
from wv157.evaluate.vectors import unit
from wv157.stats import Score, ScoreKind
from wv157.text.casing import lower

MAX_WORD_TYPES = 10_000
MAX_TEXTS = 20_000
_SMALL_SET = 1000


def similarity(candidate: ModelUnderTest, rated: RatedPairs) -> Score:
    """Spearman's correlation of ratings and cosines. A phrase is the mean of its tokens' unit vectors."""
    items = candidate.tokenize([phrase for pair in rated.pairs for phrase in pair])
    value, untrained = (
        # Rounded, so that pairs of equal words tie.
        spearman(np.array(rated.ratings), np.einsum("ij,ij->i", units[::2], units[1::2]).round(5))
        for units in map(unit, candidate.means(items))
    )
    return Score(
        name=rated.name,
        kind="similarity",
        metric="spearman",
        value=value,
        untrained=untrained,
        error=max(1, len(rated.pairs) - 1) ** -0.5,
        items=len(rated.pairs),
        coverage=candidate.coverage(items),
    )


def topics(candidate: ModelUnderTest, labelled: LabelledSet) -> Score:
    """How often a classifier tells a text's label from the mean of its tokens' unit vectors."""
    # A copy of a text would give its label away.
    texts, labels = zip(*sample([*dict.fromkeys(labelled.rows)], MAX_TEXTS), strict=True)
    items = candidate.tokenize(texts)
    return classified(labelled.name, "topics", [(candidate.means(items), labels)], candidate.coverage(items))


def word_classes(candidate: ModelUnderTest, labelled: LabelledSet) -> Score:
    """How often a classifier tells a word's commonest class from its unit vector."""
    types = sample(word_types(labelled.rows, candidate.language), MAX_WORD_TYPES)
    words, labels = zip(*types, strict=True)
    items = candidate.tokenize(words)
    features = [*map(unit, candidate.means(items))]
    return classified(labelled.name, "word_classes", [(features, labels)], candidate.coverage(items))


def word_types(rows: list[tuple[str, str]], language: str) -> list[tuple[str, str]]:
    """Each word that has a letter, in its commonest spelling and with its commonest label.

    `The` and `the` are one word, so that cased and lower-cased models are asked the same.
    """
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for (word, label), count in sorted(Counter(rows).items(), reverse=True):  # Lower case wins a tie.
        if any(map(str.isalpha, word)):
            key = lower(word, language)
            spellings[key][word] += count
            labels[key][label] += count
    return [(spellings[key].most_common(1)[0][0], labels[key].most_common(1)[0][0]) for key in labels]


def spearman(first: np.ndarray, second: np.ndarray) -> float | None:
    """None if either has only one value. SciPy has this too, but takes a second to import."""
    if not np.ptp(first) or not np.ptp(second):
        return None
    return float(np.corrcoef(_ranks(first), _ranks(second))[0, 1])


def _ranks(values: np.ndarray) -> np.ndarray:
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[places]


def sample(rows: list[tuple[str, str]], most: int) -> list[tuple[str, str]]:
    return rows if len(rows) <= most else random.Random(0).sample(sorted(rows), most)


def classified(
    name: str, kind: ScoreKind, tasks: Sequence[tuple[list[np.ndarray], Sequence[str]]], coverage: float
) -> Score:
    """A task is the trained and the untrained features of some items, and their labels."""
    counts = [Counter(labels) for _, labels in tasks]
    items = sum(count.total() for count in counts)
    score = Score(name=name, kind=kind, value=None, items=items, labels=len(counts[0]), coverage=coverage)
    if min(map(len, counts)) > 1:
        right, untrained = np.hstack(
            [[predicted_right(found, labels) for found in features] for features, labels in tasks]
        )
        score.value, score.untrained = float(right.mean()), float(untrained.mean())
        score.error = _error(int(right.sum()), items)
        score.chance = sum(max(count.values()) for count in counts) / items
    return score


def _error(right: int, items: int) -> float:
    """A small set gains two right and two wrong answers (Agresti and Coull), lest 6 of 6 seem certain."""
    if items < _SMALL_SET:
        right, items = right + 2, items + 4
    return float((right * (items - right) / items**3) ** 0.5)
