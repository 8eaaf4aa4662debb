"""The trainer's speed on this machine, from a short trial."""

import gzip
import time
from pathlib import Path

from wv157.config.train import TrainSettings
from wv157.errors import TooLittleText
from wv157.progress import Progress
from wv157.storage import Storage
from wv157.train.api import train
from wv157.train.loop import TRAINING_TASK

TRIAL_BYTES = 10 << 20


def seconds_per_token(
    tokens: str, settings: TrainSettings, scratch: Path, progress: Progress
) -> float | None:
    """Processor time for one token in one epoch. None if the sample is too small to train on."""
    trial = scratch / "trial.txt"
    with gzip.open(tokens) as shard:
        trial.write_bytes(b"".join(shard.readlines(TRIAL_BYTES)))
    clock = {"before": time.process_time()}

    def watch(task: str, done: float, total: float | None, unit: str = "", /) -> None:
        progress(task, done, total, unit)
        if task == TRAINING_TASK or "after" not in clock:
            clock["after" if task == TRAINING_TASK else "before"] = time.process_time()

    once = settings.model_copy(update={"epoch": 1, "thread": 1, "bucket": None})
    try:
        trained = train([str(trial)], str(scratch / "trial"), once, Storage(), progress=watch)
    except TooLittleText:
        return None
    return (clock["after"] - clock["before"]) / trained.tokens
