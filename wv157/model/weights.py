"""A fastText model in memory: views of its file, and the vectors that they give."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from wv157.model.vocabulary import decode_word, without_escapes
from wv157.native import _model

ENTRY_TAIL = 10
"""Bytes after a word in the dictionary: a NUL, an int64 count and a type."""


@dataclass(frozen=True)
class Header:
    """The settings that a .bin file records, in its order, with fastText's defaults."""

    dim: int = 100
    ws: int = 5
    epoch: int = 5
    min_count: int = 5
    neg: int = 5
    word_ngrams: int = 1
    loss: Literal["hs", "ns", "softmax", "ova"] = "ns"
    model: Literal["cbow", "skipgram", "supervised"] = "cbow"
    bucket: int = 2_000_000
    minn: int = 3
    maxn: int = 6
    lr_update_rate: int = 100
    t: float = 1e-4


@dataclass(frozen=True, eq=False)
class Dictionary:
    """The words and then the labels, left in the file so that processes share them."""

    file: np.ndarray
    offsets: np.ndarray
    """Entry i is `file[offsets[i]:offsets[i + 1]]`."""
    nwords: int

    def spellings(self, entries: slice) -> list[bytes]:
        text = self.file.data
        starts, ends = self.offsets[:-1][entries], self.offsets[1:][entries] - ENTRY_TAIL
        return [text[start:end].tobytes() for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def counts(self, entries: slice) -> np.ndarray:
        count_at = self.offsets[1:][entries] - ENTRY_TAIL + 1
        return np.ndarray(len(self.file) - 7, "<i8", self.file.data, strides=1)[count_at]

    def decoded(self, start: int, stop: int) -> list[str]:
        """The words from `start` up to `stop`."""
        return decode_word(self.finder.joined(start, stop)).split("\0")[:-1]

    def find(self, words: Sequence[str]) -> tuple[np.ndarray, list[bytes]]:
        """Each word's number, or -1, and the bytes that its n-grams are made from."""
        spellings = [word.encode("utf-8", "surrogatepass") for word in words]
        ids = self.finder.find(spellings)
        if "\\" in "".join(words):
            for position in np.flatnonzero(ids < 0).tolist():
                stored = without_escapes(spellings[position])
                [number] = self.finder.find([stored])
                if number >= 0 and decode_word(stored) == words[position]:
                    ids[position], spellings[position] = number, stored
        return ids, spellings

    @cached_property
    def finder(self) -> _model.WordFinder:
        return _model.WordFinder(self.file, self.offsets[: self.nwords + 1])

    def __reduce__(self) -> tuple[Any, ...]:
        return Dictionary, (self.file, self.offsets, self.nwords)


@dataclass(frozen=True, eq=False)
class MappedWords(Sequence[str]):
    """A dictionary's first words, decoded only when they are asked for."""

    dictionary: Dictionary
    size: int

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[str]:
        return iter(self[:])

    def __getitem__(self, wanted: Any) -> Any:
        rows = range(self.size)[wanted]
        if isinstance(rows, int):
            return self.dictionary.decoded(rows, rows + 1)[0]
        return self.dictionary.decoded(rows.start, rows.stop) if rows.step == 1 else self[:][wanted]


@dataclass(frozen=True, eq=False)
class QuantizedMatrix:
    """A matrix of a .ftz file. Each row is cut into parts, and each part is one of 256 centroids."""

    codes: np.ndarray
    """uint8[rows, parts]"""
    centroids: np.ndarray
    """float32[parts, 256, part width]; the last part is padded with zeros."""
    norm_codes: np.ndarray
    """uint8[rows], indexes into `norms`; empty when the rows were not scaled."""
    norms: np.ndarray
    dim: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.codes), self.dim

    def decode(self, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        codes = self.codes[rows]
        parts, _, width = self.centroids.shape
        dense = self.centroids[np.arange(parts), codes].reshape(len(codes), parts * width)[:, : self.dim]
        if len(self.norm_codes):
            dense *= self.norms[self.norm_codes[rows], None]
        return np.ascontiguousarray(dense)


@dataclass(frozen=True, eq=False)
class Model:
    """Word vectors or a classifier. `binfile.read_bin` opens one."""

    header: Header
    dictionary: Dictionary
    ntokens: int
    kept_buckets: np.ndarray | None
    """For a pruned model, int32[n, 2] by rising bucket: a bucket, and its row after those of the words."""
    stored_input: np.ndarray | QuantizedMatrix
    stored_output: np.ndarray | QuantizedMatrix

    @cached_property
    def words(self) -> list[str]:
        return self.dictionary.decoded(0, self.dictionary.nwords)

    @cached_property
    def counts(self) -> np.ndarray:
        return self.dictionary.counts(slice(self.dictionary.nwords))

    @cached_property
    def labels(self) -> list[str]:
        """A classifier's labels as stored, usually with `__label__` in front."""
        return list(map(decode_word, self.dictionary.spellings(slice(self.dictionary.nwords, None))))

    @cached_property
    def label_counts(self) -> np.ndarray:
        return self.dictionary.counts(slice(self.dictionary.nwords, None))

    @cached_property
    def word_ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def input(self) -> np.ndarray:
        """A row per word, then a row per bucket. Read-only."""
        return _dense(self.stored_input)

    @cached_property
    def output(self) -> np.ndarray:
        return _dense(self.stored_output)

    def word_vectors(self, words: Sequence[str]) -> np.ndarray:
        """The mean of each word's own row, if it is known, and its n-grams' rows; zeros if there are none."""
        owners, rows = self.rows_of(words)
        matrix = self.stored_input
        if isinstance(matrix, QuantizedMatrix):
            used, rows = np.unique(rows, return_inverse=True)
            matrix = matrix.decode(used)
        vectors = np.zeros((len(words), self.header.dim), np.float32)
        _model.mean_rows(matrix.view(np.uint8), owners, rows, vectors)
        return vectors

    def known_vector(self, word: str, first: int) -> np.ndarray | None:
        """`word_vectors` made quick for one of the `first` words of a .bin. None in every other case."""
        if isinstance(self.stored_input, QuantizedMatrix) or self.kept_buckets is not None:
            return None
        header, spelling = self.header, word.encode("utf-8", "surrogatepass")
        vector, matrix = np.zeros(header.dim, np.float32), self.stored_input.view(np.uint8)
        ngrams = header.minn, header.maxn, header.bucket
        return (
            vector if self.dictionary.finder.known_vector(spelling, first, matrix, *ngrams, vector) else None
        )

    def rows_of(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """For every input row that goes into a vector: which of the words it is for, and the row."""
        ids, spellings = self.dictionary.find(words)
        header, nwords = self.header, self.dictionary.nwords
        owners, rows = _model.input_rows(spellings, ids, nwords, header.minn, header.maxn, header.bucket)
        if self.kept_buckets is None:
            return owners, rows
        unpruned, stored = self._kept_rows
        places = unpruned.searchsorted(rows)
        kept = unpruned[places] == rows
        return owners[kept], stored[places[kept]]

    @cached_property
    def _kept_rows(self) -> np.ndarray:
        """Each row's number before and after pruning. One more follows, so that a search ends on an entry."""
        assert self.kept_buckets is not None
        words = np.arange(self.dictionary.nwords).repeat(2).reshape(-1, 2)
        buckets = np.vstack([self.kept_buckets, [self.header.bucket, 0]]).astype(np.int64) + len(words)
        return np.vstack([words, buckets]).T.copy()


def _dense(matrix: np.ndarray | QuantizedMatrix) -> np.ndarray:
    return matrix.decode() if isinstance(matrix, QuantizedMatrix) else matrix
