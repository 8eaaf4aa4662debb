"""The memory of the workers, and of a trainer long before it starts."""

from bisect import bisect_right
from collections.abc import Mapping

from wv157.errors import ConfigError
from wv157.machine import machine_memory
from wv157.output.records import TokenSummary
from wv157.pipeline.context import Run
from wv157.pipeline.room.disk import size
from wv157.pipeline.room.estimates import Training, likely_tokens
from wv157.pipeline.vectors.stored import memory_to_train
from wv157.train.api import memory_needed

WORKER_BYTES = 700e6
"""At its peak, with shards of the default size."""
JAVA_BYTES = 1e9
FULL_TASK_BYTES = 64 << 20


def check_workers(run: Run, work_bytes: float) -> None:
    busy = int(work_bytes // FULL_TASK_BYTES)
    if busy < 2 or not run.cluster.is_local:
        return
    workers, memory = min(busy, run.cluster.cores), machine_memory()
    fitting = max(int((memory - JAVA_BYTES) // WORKER_BYTES), 1)
    if workers > fitting:
        run.warn_once(
            "workers",
            f"{workers} workers may need {size(JAVA_BYTES + workers * WORKER_BYTES)} of memory, and this run "
            f"can have {size(memory)}: if one is killed, add --master 'local[{fitting}]'",
        )


def require_trainer(run: Run, who: str, words: int, tokens: int) -> None:
    """Refuses to go on toward a model that has at least so many words and tokens, if it cannot be trained."""
    if "vectors" not in run.settings.stages or not (room := run.trainer_memory):
        return
    if (needed := memory_needed(run.settings.train, words, tokens, words)) > room:
        raise ConfigError(
            f"training {who} needs at least {size(needed)} of memory, and a trainer can have {size(room)}: "
            f"{_way_out(run, room, tokens)}. What is done is kept"
        )


def warn_of_trainers(run: Run, text_bytes: Mapping[str, float]) -> list[str]:
    """Returns the languages that are likely not to fit, the largest first."""
    if not text_bytes or "vectors" not in run.settings.stages or not (room := run.trainer_memory):
        return []
    tokens = {code: likely_tokens(run.settings, count) for code, count in text_bytes.items()}
    needs = {code: Training.of(run.settings.train, count).memory for code, count in tokens.items()}
    if large := sorted((code for code in needs if needs[code] > room), key=lambda code: -needs[code]):
        others = f" (and {len(large) - 1} more)" if len(large) > 1 else ""
        run.warn_once(
            "trainer",
            f"training {large[0]}{others} may need {size(needs[large[0]])} of memory, and a trainer can have "
            f"{size(room)}: {_way_out(run, room, round(tokens[large[0]]))}",
        )
    return large


def tell_of_doomed_trainer(run: Run, code: str, tokens: TokenSummary) -> None:
    """The stage refuses it too, but goes on with the other languages, and fails only when they are done."""
    count, needed = tokens.training_tokens, memory_to_train(tokens, run.settings.train)
    if (room := run.trainer_memory) and needed > room:
        run.warn_once(
            f"trainer of {code}",
            f"{code} will not be trained: it needs {size(needed)} of memory, and a trainer can have "
            f"{size(room)}: {_way_out(run, room, count)}",
        )


def _way_out(run: Run, room: int, tokens: int) -> str:
    settings = run.settings.train

    def needed(words: int) -> int:
        return memory_needed(settings.model_copy(update={"max_vocab": words}), words, tokens)

    caps = range(1000, settings.max_vocab, 1000)
    fitting = bisect_right(caps, room, key=needed)
    smaller = f"add --max-vocab {caps[fitting - 1]}, lower --dim" if fitting else "lower --dim or --bucket"
    larger = "on a larger machine" if run.cluster.is_local else "with more spark.executor.memoryOverhead"
    return f"{smaller}, or stop at --until tokens and train {larger}"
