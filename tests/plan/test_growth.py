"""Distinct lines projected from a few files, beside the true number, under several kinds of repeats."""

import numpy as np
import pytest

from wv157.plan.growth import Growth, Repeats

LINES = 200_000
NEW = np.arange(LINES)


def mixed(random, share, repeated):
    return np.where(random.random(LINES) < share, -repeated, NEW)


KINDS = {
    "none": lambda random: NEW,
    "boilerplate": lambda random: mixed(random, 0.3, random.integers(1, 200, LINES)),
    "Zipf's law": lambda random: random.zipf(1.1, LINES),
    "Zipf's law among new lines": lambda random: mixed(random, 0.4, random.zipf(1.2, LINES)),
    "draws from a pool": lambda random: random.integers(0, LINES, LINES),
    "draws from a small pool": lambda random: random.integers(0, LINES // 5, LINES),
    "every line twice": lambda random: random.permutation(NEW // 2),
    "only within a site's own file": lambda random: NEW // 1000 * 1000 + random.integers(0, 300, LINES),
}


def projected(lines, files, sampled):
    sample = np.split(lines, files)[:sampled]
    distinct = np.unique(np.concatenate(sample))
    counts = Repeats(sample).counts(distinct, np.ones(len(distinct)))
    return len(distinct) * Growth(files / sampled).of(counts, counts)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("files", "sampled"), [(20, 2), (100, 10)])
def test_a_tenth_of_the_files_is_within_a_quarter(kind, files, sampled):
    lines = KINDS[kind](np.random.default_rng(0))
    assert projected(lines, files, sampled) == pytest.approx(len(np.unique(lines)), rel=0.25)


@pytest.mark.parametrize("kind", KINDS)
def test_a_hundredth_is_within_a_factor_of_three(kind):
    lines = KINDS[kind](np.random.default_rng(0))
    assert 1 / 3 < projected(lines, 200, 2) / len(np.unique(lines)) < 3


def test_the_whole_input_is_not_scaled():
    lines = KINDS["Zipf's law"](np.random.default_rng(0))
    assert projected(lines, 2, 2) == pytest.approx(len(np.unique(lines)))


def test_a_language_with_few_lines_follows_the_others():
    lines = KINDS["draws from a small pool"](np.random.default_rng(0))
    sample = np.split(lines, 20)[:2]
    distinct, copies = np.unique(np.concatenate(sample), return_counts=True)
    repeats = Repeats(sample)
    pooled = repeats.counts(distinct, np.ones(len(distinct)))
    assert Growth(10).of(repeats.counts(distinct[copies == 1][:3], np.ones(3)), pooled) < 5
