"""When a training saves its checkpoint, and how the saving runs beside it."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from wv157.train.checkpoint import Checkpoint, State

# By default it is saved each minute or each 5% of the work, unless that takes over 2.5% of the threads' time,
# or keeps the disk or the network busy for over half of the time.
USUAL_INTERVAL, USUAL_SHARE, SHORTEST_INTERVAL = 60, 0.05, 2
TRAINING_PER_SAVING, LEAST_INTERVAL_PER_SAVING = 40, 2
SAVED_BYTES_PER_SECOND = 2e9
"""Of one thread's time. A guess, until the first checkpoint has been timed."""


class Saver:
    """One thread's training waits for each checkpoint, so that it resumes to the very same model.

    Several threads go on meanwhile, since their order is chance anyway. The checkpoint then holds a few
    steps of the jobs that follow it, and a resumed run takes those steps twice.
    """

    def __init__(self, checkpoint: Checkpoint, interval: float | None, threads: int, share: float) -> None:
        self._checkpoint, self._interval, self._threads = checkpoint, interval, threads
        self._thread, self._saving = ThreadPoolExecutor(1), Future[float]()
        size = sum(matrix.nbytes for matrix in checkpoint.matrices)
        self._saving.set_result(TRAINING_PER_SAVING * size / SAVED_BYTES_PER_SECOND / threads)
        self._last_time, self._last_share = time.monotonic(), share

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if error:
            self._checkpoint.abandoned.set()
        self._thread.shutdown()
        if not error:
            self._saving.result()

    def is_due(self, share: float) -> bool:
        """`share` of the work is done. Raises the error of a saving that has failed."""
        if not self._saving.done():
            return False
        least, seconds = self._saving.result(), time.monotonic() - self._last_time
        if self._interval:
            return seconds >= self._interval
        worthwhile = seconds >= USUAL_INTERVAL or share - self._last_share >= USUAL_SHARE
        return worthwhile and seconds >= max(SHORTEST_INTERVAL, least)

    def save(self, state: State, share: float) -> None:
        self._saving = self._thread.submit(self._timed_save, state.model_copy(deep=True))
        if self._threads == 1:
            self._saving.result()
        self._last_time, self._last_share = time.monotonic(), share

    def _timed_save(self, state: State) -> float:
        """Returns the least interval that its cost allows."""
        started, processor = time.monotonic(), time.thread_time()
        self._checkpoint.save(state)
        seconds = time.monotonic() - started
        delay = seconds if self._threads == 1 else (time.thread_time() - processor) / self._threads
        return max(TRAINING_PER_SAVING * delay, LEAST_INTERVAL_PER_SAVING * seconds)
