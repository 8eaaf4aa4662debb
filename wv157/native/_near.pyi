from collections.abc import Callable

import numpy as np

BINS: int
KEYS: int
LEADERS: int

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

def leaders(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a row and an earlier one that is among the first `LEADERS` with its key."""
