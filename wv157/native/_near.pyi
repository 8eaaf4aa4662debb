from collections.abc import Callable

import numpy as np

BINS: int
KEYS: int

class Sketcher:
    def __init__(self, fold: Callable[[int], list[tuple[int, int]]]) -> None: ...
    def sketch(self, text: np.ndarray, offsets: np.ndarray, salt: int, out: np.ndarray) -> None: ...

class NearRule:
    def __init__(
        self,
        copy_resemblance: float,
        excerpt_share: float,
        formula_share: float,
        formula_own_runs: float,
        formula_lines: int,
    ) -> None: ...
    def judge(self, lines: np.ndarray, judged: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """`lines` are in order of rank. Returns the columns of `Findings` in near/judge.h."""

    def likeness(self, one: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The resemblance of each that is a copy of `one`, or of its formula; otherwise 0."""

def are_leaders(keys: np.ndarray) -> np.ndarray:
    """1 for each row that is among the first few with its key."""

def elect(pairs: np.ndarray, holders: np.ndarray, tasks: int) -> np.ndarray:
    """From pairs of key and rank. For each loan in turn: the rank, the borrower, the key and the lender."""
