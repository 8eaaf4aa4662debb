"""Negatives from a vocabulary so large that its rare words are drawn in runs."""

import numpy as np
import pytest

from wv157.native import _train

SINGLES = 1 << 16
SORTED = np.repeat([900, 100, 36, 25, 16], [SINGLES - 100, 300, 20_000, 9, 150_000])
TARGET = 1


def negatives(counts, spans, length):
    """By span and prediction. With one negative a prediction, each is a new draw."""
    words = len(counts)
    matrices = [np.zeros((rows, _train.ROW_PADDING), np.float32) for rows in (1, words, 10)]
    table = np.arange(words + 1), np.zeros(words, np.int32)
    model = _train.OwnedModel(_train.Architecture.positional, 1, *matrices, *table)
    sampler = _train.Sampler(model, counts, np.ones(words, np.float32), 0)
    return np.array([sampler.first_span([TARGET] * length, seed).outputs[1::2] for seed in range(spans)])


def largest_error(drawn, counts):
    found = np.bincount(drawn.ravel(), minlength=len(counts)) / drawn.size
    return np.abs(np.cumsum(found - np.sqrt(counts) / np.sqrt(counts).sum())).max()


@pytest.mark.parametrize(
    "counts",
    [SORTED, np.append(SORTED, [4] * 3), np.random.default_rng(0).permutation(SORTED)],
    ids=["in runs", "too few of the last count for runs", "unsorted, so without runs"],
)
@pytest.mark.parametrize("length", [10, 1500])
def test_each_word_keeps_its_chance_in_short_and_long_spans(counts, length):
    assert largest_error(negatives(counts, 300_000 // length, length), counts) < 0.005


def test_the_first_and_last_words_of_one_count_are_drawn_as_often_as_the_others():
    counts = np.repeat([1, 10**8, 10**7], [SINGLES, 20, 9])
    drawn = negatives(counts, 500, 1500).ravel()
    found = np.bincount(drawn)[SINGLES:] / len(drawn)
    np.testing.assert_allclose(found, np.sqrt(counts[SINGLES:]) / np.sqrt(counts).sum(), rtol=0.06)


def test_rare_words_come_in_runs_but_not_for_targets_that_share_a_context():
    (drawn,) = negatives(np.repeat([4, 3], [SINGLES, 1_000_000]), 1, 1500)
    follows = np.argwhere(drawn[:, None] + 1 == drawn)
    distances = follows[:, 1] - follows[:, 0]
    assert (distances > 10).sum() > 0.7 * len(drawn)
    assert (np.abs(distances) <= 10).sum() <= 1
