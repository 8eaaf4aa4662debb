from collections.abc import Callable, Iterable

import numpy as np

def subword_table(
    words: Iterable[bytes], minn: int, maxn: int, bucket: int, /
) -> tuple[np.ndarray, np.ndarray]: ...
def entry_offsets(file: np.ndarray, start: int, entries: int, /) -> np.ndarray: ...
def add_rows(matrix: np.ndarray, targets: np.ndarray, rows: np.ndarray, sums: np.ndarray, /) -> None: ...
def mean_rows(matrix: np.ndarray, targets: np.ndarray, rows: np.ndarray, means: np.ndarray, /) -> None: ...
def input_rows(
    words: list[bytes], ids: np.ndarray, nwords: int, minn: int, maxn: int, bucket: int, /
) -> tuple[np.ndarray, np.ndarray]: ...
def format_rows(words: list[bytes], vectors: np.ndarray, /) -> bytearray: ...

class WordFinder:
    def __init__(self, file: np.ndarray, offsets: np.ndarray, /) -> None: ...
    def find(self, words: Iterable[bytes], /) -> np.ndarray: ...
    def known_vector(
        self,
        word: bytes,
        first: int,
        matrix: np.ndarray,
        minn: int,
        maxn: int,
        bucket: int,
        mean: np.ndarray,
        /,
    ) -> bool: ...
    def joined(self, start: int, stop: int, /) -> bytes: ...

class SentenceMeans:
    def __init__(self, dim: int, capacity: int, /) -> None: ...
    def compute(
        self,
        lines: list[str],
        rows_of: Callable[[list[str]], tuple[np.ndarray, np.ndarray]],
        means: np.ndarray,
        /,
    ) -> None: ...
