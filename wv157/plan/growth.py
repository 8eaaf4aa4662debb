"""How much distinct text the whole input holds, from how often the sample's lines repeat.

A line with k copies in the input shows a binomial number of them in the sample, so the sample's counts are a
mixture of binomials. The mixture is fitted, and tells how many lines the sample missed.
"""

from collections.abc import Sequence

import numpy as np
from scipy.stats import binom

MOST_COPIES = 20
"""A line that the sample holds this often is boilerplate: the sample has missed none like it."""
POOLED_LINES = 200
"""Each language is fitted as if it also had this many lines with the repeats of all languages."""
_EXPONENTS = np.linspace(1, 8, 141)
_STEPS = 500


class Repeats:
    """How often each line of a sample occurs. `files` holds the hashes of each file's lines."""

    def __init__(self, files: Sequence[np.ndarray]) -> None:
        self._hashes, copies = np.unique(np.concatenate(files), return_counts=True)
        self._bins = np.minimum(copies, MOST_COPIES) - 1
        self._spread = np.unique(np.concatenate([*map(np.unique, files)]), return_counts=True)[1] > 1
        shares = np.array([*map(len, files)]) / copies.sum()
        self._apart = 1 - np.power.outer(shares, np.arange(1, MOST_COPIES + 1)).sum(axis=0)
        """The chance that 1, 2, ... copies of a line do not all fall in one file."""

    def counts(self, hashes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """How many of these distinct lines, weighted by size, have 1, 2, ... `MOST_COPIES` or more copies.

        Lines that repeat within one file more than chance explains belong to that file, as a site's do in
        its own archive. They count as having one copy.
        """
        rows, weights = np.searchsorted(self._hashes, hashes), sizes / sizes.mean()
        counts = np.bincount(self._bins[rows], weights, MOST_COPIES)
        spread = np.bincount(self._bins[rows], weights * self._spread[rows], MOST_COPIES)
        by_chance = np.minimum(counts, spread / np.maximum(self._apart, 1e-9))
        by_chance[0] += counts.sum() - by_chance.sum()
        return by_chance


class Growth:
    """How many times the distinct lines grow when the input is `scale` times the sample."""

    def __init__(self, scale: float) -> None:
        self.copies = np.unique(np.geomspace(1, 2 * MOST_COPIES * scale, 100).round())
        share = 1 / scale
        self.seen = binom.sf(0, self.copies, share)
        shown = binom.pmf(np.arange(1, MOST_COPIES + 1)[:, None], self.copies, share)
        shown[-1] = binom.sf(MOST_COPIES - 1, self.copies, share)
        self.shown = np.maximum(shown / self.seen, 1e-300)
        """[j, k]: the chance that a sampled line with `copies[k]` copies shows j + 1 of them."""

    def of(self, counts: np.ndarray, pooled: np.ndarray) -> float:
        """`counts` are a language's `Repeats.counts`, and `pooled` those of all languages."""
        shares = counts + POOLED_LINES * pooled / pooled.sum()
        shares /= shares.sum()
        mixture = self._power_law(shares)
        for _ in range(_STEPS):  # Expectation-maximisation.
            mixture *= self.shown.T @ (shares / (self.shown @ mixture))
        lines_behind = self.shown @ (mixture / self.seen) / (self.shown @ mixture)
        return float(lines_behind @ counts / counts.sum())

    def _power_law(self, shares: np.ndarray) -> np.ndarray:
        """The fit starts here, and keeps this shape where the sample cannot tell numbers of copies apart."""
        laws = self.copies ** -_EXPONENTS[:, None] * np.gradient(self.copies) * self.seen
        laws /= laws.sum(axis=1, keepdims=True)
        return np.array(laws[np.argmax(np.log(laws @ self.shown.T) @ shares)])
