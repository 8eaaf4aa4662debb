"""One language's training, as it runs inside its Spark task."""

import time
from dataclasses import dataclass
from typing import Any, NamedTuple

from wv157.config.train import TrainSettings
from wv157.corpus.word_counts import read_counts
from wv157.output import layout
from wv157.output.folder import Folder
from wv157.output.records import Stamp, TokensStep
from wv157.pipeline.vectors import held_out
from wv157.stats import HeldOut, Vectors
from wv157.storage import scratch_dir
from wv157.train.api import train
from wv157.train.checkpoint import read_identity
from wv157.train.loop import TRAINING_TASK
from wv157.train.publishing import training_record
from wv157.train.text.counting import lowest_count

REPORT_SECONDS = 3


class Trained(NamedTuple):
    vectors: Vectors
    files: dict[str, Stamp]
    checkpoints: list[str]
    """They stay until the model is committed."""


@dataclass(frozen=True)
class TrainerTask:
    language: str
    tokens: TokensStep
    folder: Folder
    draft: Folder
    holds_out: bool = False

    def tokens_done(self) -> float:
        """Of one epoch's worth. Spark has no channel from a running task, so the task leaves a note."""
        share = float(self.draft.read_if_any(layout.PROGRESS_NOTE) or 0)
        return share * self.tokens.summary.training_tokens

    def run(self, settings: TrainSettings) -> Trained:
        storage = self.folder.storage
        shards = [self.folder.url(name) for name in sorted(self.tokens.files) if layout.is_shard(name)]
        held, numbers = self._hold_out(shards[0])
        work = layout.held_out_checkpoint_folder if numbers else layout.checkpoint_folder
        with scratch_dir() as scratch:
            if numbers:
                held_out.copy_without(shards[0], numbers, scratch / "tokens.txt", storage)
                shards[0] = str(scratch / "tokens.txt")
            vectors, checkpoints = self._train(shards, self.folder.url(work(self.language)), settings)
        if held:
            vectors.held_out = held
            if numbers:
                vectors.dropped["held_out"] = held.tokens + held.lines
                vectors.tokens += held.tokens + held.lines
            self.draft.write(layout.training_record(self.language), training_record(vectors))
        files = {name: self.draft.stamp(name) for name in self.draft.model_files(self.language)}
        return Trained(vectors, files, [*map(self.folder.name, checkpoints)])

    def _hold_out(self, shard: str) -> tuple[HeldOut | None, set[int]]:
        if not self.holds_out:
            return None, set()
        checkpoints = readable_checkpoints(self.folder, self.language)
        own = layout.held_out_checkpoint_folder(self.language)
        if checkpoints and not any(name.startswith(own) for name in checkpoints):
            return HeldOut(why_none="it had a checkpoint of training on the whole text"), set()
        return held_out.choose(shard, self.tokens.summary.training_tokens, self.folder.storage)

    def _train(self, shards: list[str], work: str, settings: TrainSettings) -> tuple[Vectors, list[str]]:
        last_report = time.monotonic()

        def report(task: str, done: float, total: float | None, unit: str = "", /) -> None:
            nonlocal last_report
            if task == TRAINING_TASK and total and time.monotonic() - last_report > REPORT_SECONDS:
                last_report = time.monotonic()
                self.draft.write(layout.PROGRESS_NOTE, str(done / total).encode())

        checkpoints: list[str] = []
        vectors = train(
            shards,
            self.draft.url(layout.model_prefix(self.language)),
            settings,
            self.folder.storage,
            counts=word_counts(self.folder, self.tokens, settings),
            total_tokens=self.tokens.summary.training_tokens,
            gzip_vec=True,
            work=work,
            progress=report,
            spent_checkpoints=checkpoints,
        )
        return vectors, checkpoints


def readable_checkpoints(folder: Folder, language: str) -> dict[str, dict[str, Any]]:
    """The settings of each, by its name."""
    files = folder.list(layout.checkpoint_folder(language))
    return {name: found for name, file in files.items() if (found := read_identity(file.url, folder.storage))}


def word_counts(folder: Folder, tokens: TokensStep, settings: TrainSettings) -> dict[str, int]:
    urls = [folder.url(name) for name in sorted(tokens.files) if not layout.is_shard(name)]
    least = lowest_count(settings, tokens.summary.training_tokens)
    return read_counts(urls, least, settings.max_vocab, folder.storage)
