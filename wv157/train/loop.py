"""Runs the native threads, and meanwhile reports, checks the loss and takes checkpoints."""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

import numpy as np

from wv157.errors import StorageError, TrainingError
from wv157.model.subwords import END_OF_LINE
from wv157.native import _train
from wv157.progress import Progress
from wv157.train.checkpoint import Checkpoint, State
from wv157.train.divergence import check_loss, check_weights
from wv157.train.saving import Saver
from wv157.train.text.counting import Vocabulary
from wv157.train.text.encoding import EncodedText
from wv157.train.weights import Weights

TRAINING_TASK = "Training"
POLL_SECONDS = 0.1
LOSS_POINTS = 50
JOINT_FORM_TIME = 0.25
"""About this share of a joint model's time goes to its first part."""

log = logging.getLogger(__name__)


class Loop:
    """Trains the parts of a model one after the other. Each has the same number of jobs."""

    def __init__(
        self,
        parts: Sequence[Weights],
        vocabulary: Vocabulary,
        text: EncodedText,
        threads: int,
        progress: Progress,
    ) -> None:
        self.parts = parts
        self.threads = threads
        self.progress = progress
        self.tokens = text.tokens * parts[0].recipe.epoch
        line_end = vocabulary.words.index(END_OF_LINE)
        self.schedules = []
        for part in parts:
            recipe = part.recipe
            kept = vocabulary.kept_shares(text.tokens, recipe.t)
            sampler = _train.Sampler(part.native, vocabulary.counts, kept, line_end)
            self.schedules.append(
                _train.Schedule(
                    part.native, sampler, text.source, text.size, recipe.epoch, recipe.lr, recipe.seed
                )
            )
        self.jobs = self.schedules[0].jobs
        self.milestones = [0, JOINT_FORM_TIME, 1] if len(parts) > 1 else [0, 1]
        self.state = State()
        self.share, self.poll_seconds = 0.0, POLL_SECONDS
        self.loss_sum, self.predictions = 0.0, 0

    def run(self, checkpoint: Checkpoint, interval: float | None) -> State:
        """Train to the end, from the checkpoint if it is this run's."""
        self.state = checkpoint.restore()
        self.share = self._share(self.state.next_job)
        self.poll_seconds = min(POLL_SECONDS, max(interval or POLL_SECONDS, 0.001))
        if self.state.next_job:
            log.warning(f"Resuming from the checkpoint at {self.share:.0%}")
        try:
            with Saver(checkpoint, interval, self.threads, self.share) as saver:
                while self._train_until(lambda: saver.is_due(self.share)):
                    if saver.is_due(self.share):
                        saver.save(self.state, self.share)
        except TrainingError:
            checkpoint.delete()
            raise
        return self.state

    def _train_until(self, is_due: Callable[[], bool]) -> bool:
        """Or until the present part is done. Returns whether any job is left."""
        started = time.monotonic()
        part, job = divmod(self.state.next_job, self.jobs)
        schedule = self.schedules[part]
        schedule.resume_at(job)
        self._report(part)
        with ThreadPoolExecutor(self.threads) as pool:
            try:
                workers = [pool.submit(schedule.work, self.threads) for _ in range(self.threads)]
                while not wait(workers, self.poll_seconds, FIRST_EXCEPTION).done:
                    self._report(part)
                    if is_due():
                        break
            finally:  # Also on Ctrl-C: each thread ends within one job.
                schedule.stop()
        for worker in workers:
            if error := worker.exception():
                raise StorageError(str(error)) if isinstance(error, RuntimeError) else error
        self.state.next_job = part * self.jobs + schedule.next_job
        self.state.seconds += time.monotonic() - started
        self._report(part, stopped=True)
        check_weights(self.parts[part].matrices, self.parts[part].recipe, self.threads)
        return self.state.next_job < self.jobs * len(self.parts)

    def _share(self, job: int) -> float:
        return float(np.interp(job / self.jobs, range(len(self.milestones)), self.milestones))

    def _report(self, part: int, stopped: bool = False) -> None:
        schedule = self.schedules[part]
        self.share = share = self._share(part * self.jobs + schedule.next_job)
        self.progress(TRAINING_TASK, share * self.tokens, self.tokens, "tokens")
        loss, predictions = schedule.take_loss()
        self.loss_sum += loss
        self.predictions += predictions
        if not self.predictions:
            return
        mean = self.loss_sum / self.predictions
        check_loss(mean, self.predictions, self.parts[part].recipe)
        last_share = self.state.loss[-1][0] if self.state.loss else 0
        if share - last_share >= 1 / LOSS_POINTS or (stopped and schedule.next_job == self.jobs):
            self.state.loss.append((round(share, 4), round(mean, 4)))
            self.loss_sum, self.predictions = 0.0, 0
