"""The matrices under training. Only the buckets that some word uses have a row."""

import mmap
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from wv157.errors import ConfigError
from wv157.machine import machine_memory
from wv157.model.subwords import subword_table
from wv157.native import _train
from wv157.train.defaults import Recipe
from wv157.train.text.counting import Vocabulary

BLOCK_VALUES = 1 << 18


def padded(dim: int) -> int:
    return -(-dim // _train.ROW_PADDING) * _train.ROW_PADDING


@dataclass(frozen=True, eq=False)
class RowTable:
    """Word w is the mean of `rows[starts[w]:starts[w + 1]]`: its own row, if any, and its n-grams'."""

    starts: np.ndarray
    rows: np.ndarray
    file_rows: np.ndarray
    """For each row, its number in the .bin."""
    published: int

    @classmethod
    def of(cls, vocabulary: Vocabulary, recipe: Recipe) -> Self:
        count = len(vocabulary.words) - vocabulary.rare
        offsets, buckets = subword_table(vocabulary.words, recipe.minn, recipe.maxn, recipe.bucket)
        row_of_bucket = np.zeros(recipe.bucket, np.int32)
        row_of_bucket[buckets] = 1
        used = np.flatnonzero(row_of_bucket)
        row_of_bucket[used] = np.arange(count, count + len(used))
        rows = np.insert(row_of_bucket[buckets], offsets[:count], np.arange(count))
        file_rows = np.concatenate([np.arange(count), count + used])
        return cls(offsets + np.arange(len(offsets)).clip(max=count), rows, file_rows, count)

    def rows_of(self, word: int) -> np.ndarray:
        return self.rows[self.starts[word] : self.starts[word + 1]]

    def uses(self, counts: np.ndarray) -> np.ndarray:
        """How often each row is used, if the words occur that often."""
        return np.bincount(self.rows, np.repeat(counts, np.diff(self.starts)), len(self.file_rows))

    def shared(self, sources: np.ndarray) -> Self:
        """A table in which word w has the rows of word `sources[w]`."""
        sizes = np.diff(self.starts)[sources]
        starts = np.concatenate([[0], np.cumsum(sizes)])
        places = np.arange(starts[-1]) + np.repeat(self.starts[sources] - starts[:-1], sizes)
        return replace(self, starts=starts, rows=self.rows[places])

    def with_repeats_up_to(self, most: int) -> Self:
        """A table in which no word has the same row more often than that."""
        sizes = np.diff(self.starts)
        pairs = np.sort(np.repeat(np.arange(len(sizes)) << 32, sizes) | self.rows)
        kept = np.ones(len(self.rows), bool)
        for word in np.unique(pairs[most:][pairs[most:] == pairs[:-most]] >> 32):
            seen: Counter[int] = Counter()
            for place, row in enumerate(self.rows_of(word).tolist(), self.starts[word]):
                seen[row] += 1
                kept[place] = seen[row] <= most
            sizes[word] = kept[self.starts[word] : self.starts[word + 1]].sum()
        return replace(self, starts=np.concatenate([[0], np.cumsum(sizes)]), rows=self.rows[kept])

    def require_memory(self, dim: int) -> None:
        needed = 4 * padded(dim) * (len(self.file_rows) + len(self.starts) - 1)
        present = machine_memory()
        if needed > present:
            raise ConfigError(
                f"the model needs {needed / 1e9:.1f} GB of memory and this machine has {present / 1e9:.1f}: "
                "lower --max-vocab, --dim or --bucket"
            )


class Weights:
    """Those of one objective."""

    def __init__(self, table: RowTable, recipe: Recipe, threads: int = 1) -> None:
        self.recipe = recipe
        words = len(table.starts) - 1
        self.input = _zeros(len(table.file_rows), recipe.dim)
        # fastText starts within 1 / dim. From so narrow a start, a small text trains only a few dimensions.
        randomize = partial(_train.randomize, dim=recipe.dim, bound=recipe.dim**-0.5, seed=recipe.seed)
        with ThreadPoolExecutor(threads) as pool:  # Most of the time goes to the system's clearing of pages.
            shares = np.array_split(self.input, threads), np.array_split(table.file_rows, threads)
            list(pool.map(randomize, *shares))
            self.output = _zeros(words, recipe.dim)
            # Its pages too are cleared now, in order, and not one by one as training first meets them.
            list(pool.map(partial(np.copyto, src=0), np.array_split(self.output[:, 0], threads)))
        self.positions = _zeros(2 * recipe.ws, recipe.dim)
        self.positions[:, : recipe.dim] = 1
        self.use(table)

    def use(self, table: RowTable) -> None:
        self.table, model = table, _train.Architecture[self.recipe.model]
        self.native = _train.OwnedModel(model, self.recipe.neg, *self.matrices, table.starts, table.rows)

    def share_steps(self, rates: np.ndarray) -> None:
        """Until the next `use`, a word's rows share its steps in proportion. A slow one starts smaller."""
        self.input *= np.sqrt(rates)[:, None]
        self.native.set_row_rates(rates)

    def vectors(self, most: int) -> np.ndarray:
        """Those of the first published words."""
        vectors = np.empty((min(most, self.table.published), self.recipe.dim), np.float32)
        self.native.mean_rows(0, vectors)
        return vectors

    @property
    def matrices(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.input, self.output, self.positions

    def finish(self) -> None:
        """Add to each word's vector the direction of its output row, at `context_weight` times its length.

        A word's vector is the mean of one row of its own and many of its n-grams, so it says more about
        spelling than about meaning. Its output row is shared with no other word. The sum is stored in the
        word's own row, so any reader of the .bin gets it, and unseen words' vectors do not change.
        """
        if not self.recipe.context_weight:
            return
        dim, words = self.recipe.dim, self.table.published
        centre = self.output[:words, :dim].mean(axis=0, dtype=np.float64).astype(np.float32)
        sizes = np.diff(self.table.starts).astype(np.float32)
        for (first, end), vectors in zip(ranges(words, dim), self.vector_blocks(dim), strict=True):
            contexts = self.output[first:end, :dim] - centre
            ratios = _lengths(vectors) / np.maximum(_lengths(contexts), 1e-12)
            contexts *= (self.recipe.context_weight * sizes[first:end] * ratios)[:, None]
            self.input[first:end, :dim] += contexts

    def input_blocks(self, whole_dim: int) -> Iterator[np.ndarray]:
        """Its columns of the .bin's input matrix. An unused bucket has tiny random values, as in fastText."""
        dim, file_rows = self.recipe.dim, self.table.file_rows
        for first, end in ranges(self.table.published + self.recipe.bucket, whole_dim):
            block = np.empty((end - first, dim), np.float32)
            _train.spread_rows(self.input, file_rows, first, block, 1 / whole_dim, self.recipe.seed)
            yield block

    def output_blocks(self, whole_dim: int) -> Iterator[np.ndarray]:
        for first, end in ranges(self.table.published, whole_dim):
            yield self.output[first:end, : self.recipe.dim]

    def vector_blocks(self, whole_dim: int) -> Iterator[np.ndarray]:
        for first, end in ranges(self.table.published, whole_dim):
            block = np.empty((end - first, self.recipe.dim), np.float32)
            self.native.mean_rows(first, block)
            yield block


def ranges(rows: int, dim: int) -> Iterator[tuple[int, int]]:
    step = BLOCK_VALUES // dim
    return ((first, min(first + step, rows)) for first in range(0, rows, step))


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))


def _zeros(rows: int, dim: int) -> np.ndarray:
    """Rows that start on cache lines, in huge pages if possible: with small ones, each misses the TLB."""
    memory = mmap.mmap(-1, 4 * rows * padded(dim), flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS)
    with suppress(AttributeError, OSError):  # Only Linux has the advice, and a kernel may refuse it.
        memory.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(memory, np.float32).reshape(rows, padded(dim))
