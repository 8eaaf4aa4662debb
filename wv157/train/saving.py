"""When a training saves its checkpoint, and how the saving runs beside it."""

import logging
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, Self

from wv157.errors import StorageError
from wv157.train.checkpoint import Checkpoint, State

# By default it is saved each minute or each 5% of the work, unless that takes over 2.5% of the time.
USUAL_INTERVAL, USUAL_SHARE, SHORTEST_INTERVAL = 60, 0.05, 2
TRAINING_PER_SAVING = 40
SAVED_BYTES_PER_SECOND = 2e9
"""Of one thread's time. A guess, until the first checkpoint has been timed."""

log = logging.getLogger(__name__)


class _Cost(NamedTuple):
    seconds: float
    delay: float
    """The seconds by which it put the training back."""


class Saver:
    """One thread's training waits for each checkpoint, so that it resumes to the very same model.

    Several threads go on meanwhile, since their order is chance anyway. The checkpoint then holds a few
    steps of the jobs that follow it, and a resumed run takes those steps twice.
    """

    def __init__(self, checkpoint: Checkpoint, interval: float | None, threads: int, share: float) -> None:
        self._checkpoint, self._interval, self._threads = checkpoint, interval, threads
        self._thread, self._saving = ThreadPoolExecutor(1), Future[_Cost]()
        guess = sum(matrix.nbytes for matrix in checkpoint.matrices) / SAVED_BYTES_PER_SECOND
        self._saving.set_result(_Cost(guess, guess / threads))
        self._last_time, self._last_share = time.monotonic(), share

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if error:
            self._checkpoint.abandoned.set()
        self._thread.shutdown()
        try:
            if not error:
                self._saving.result()
        except StorageError as failure:  # The model is trained, and may yet be written.
            log.warning("the last checkpoint was not saved: %s", failure)

    def is_due(self, share: float) -> bool:
        """`share` of the work is done. Raises the error of a saving that has failed."""
        if not self._saving.done():
            return False
        cost, seconds = self._saving.result(), time.monotonic() - self._last_time
        if self._interval:
            return seconds >= self._interval
        if share - self._last_share >= USUAL_SHARE:
            return seconds >= max(SHORTEST_INTERVAL, TRAINING_PER_SAVING * cost.delay, 2 * cost.seconds)
        # There is no end to these, so they also spare the disk, or a bucket that bills for old versions.
        return seconds >= max(USUAL_INTERVAL, TRAINING_PER_SAVING * cost.seconds)

    def save(self, state: State, share: float) -> None:
        self._saving = self._thread.submit(self._timed_save, state.model_copy(deep=True))
        if self._threads == 1:
            self._saving.result()
        self._last_time, self._last_share = time.monotonic(), share

    def _timed_save(self, state: State) -> _Cost:
        started, processor = time.monotonic(), time.thread_time()
        self._checkpoint.save(state)
        seconds = time.monotonic() - started
        delay = seconds if self._threads == 1 else (time.thread_time() - processor) / self._threads
        return _Cost(seconds, delay)
