"""Notices a run that has blown up, so that it stops and publishes nothing."""

import math
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from wv157.errors import TrainingError
from wv157.train.defaults import Recipe
from wv157.train.weights import ranges

LARGEST_WEIGHT = 1e4
"""The largest in a healthy model of 20M tokens is about 40."""


def check_loss(loss: float, predictions: int, recipe: Recipe) -> None:
    """The limit is twice an untrained model's loss, and more while the mean of few predictions is noisy."""
    untrained = (1 + recipe.neg) * math.log(2)
    if not loss < (2 + 100 / predictions) * untrained:
        raise diverged(f"the loss went from {untrained:.1f} to {loss:.3g}", recipe)


def check_weights(matrices: Iterable[np.ndarray], recipe: Recipe, threads: int = 1) -> None:
    def check(rows: np.ndarray) -> None:
        for first, end in ranges(*rows.shape):  # The second pass over a block finds it in the cache.
            largest = max(rows[first:end].max(), -rows[first:end].min())
            if not largest < LARGEST_WEIGHT:
                raise diverged(f"a weight reached {largest:.3g}", recipe)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(check, [rows for matrix in matrices for rows in np.array_split(matrix, threads)]))


def diverged(sign: str, recipe: Recipe) -> TrainingError:
    return TrainingError(
        f"training diverged ({sign}) and no model was written: lower --lr from {recipe.lr:g}"
    )
