"""Writes a trained model's files. None appears until all are written, and the .bin appears last."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import IO, Any

import numpy as np

from wv157.model.binfile import Header, write_bin
from wv157.model.vecfile import write_vec
from wv157.progress import Progress
from wv157.stats import Vectors
from wv157.storage import Storage
from wv157.storage.compression import gzipped
from wv157.train.defaults import Recipe
from wv157.train.text.counting import Vocabulary

FORMAT = 1
"""Of PREFIX.train.json and PREFIX.positions.npz."""
MOST_CACHED_BYTES = 2 << 30
"""A smaller model stays in the page cache, for the commands that follow."""


@dataclass(frozen=True)
class TrainedMatrices:
    """What an engine hands over: each matrix as blocks of rows."""

    vocabulary: Vocabulary
    input_blocks: Iterable[np.ndarray]
    output_blocks: Iterable[np.ndarray]
    vector_blocks: Iterable[np.ndarray]
    positions: np.ndarray | None = None
    earlier_tokens: int = 0
    """Those of the model that training went on from. The words' counts include them."""


def publish(
    trained: TrainedMatrices,
    recipe: Recipe,
    stats: Vectors,
    prefix: str,
    gzip_vec: bool,
    storage: Storage,
    threads: int,
    progress: Progress,
    read_back: bool,
) -> None:
    words, counts = trained.vocabulary.words, trained.vocabulary.counts
    rows = _Rows(3 * len(words) + recipe.bucket, progress)
    text_ending, write_text = (".vec.gz", write_vec_gz) if gzip_vec else (".vec", write_vec)
    cached = read_back or 4 * recipe.dim * (2 * len(words) + recipe.bucket) <= MOST_CACHED_BYTES
    with ExitStack() as files:

        def create(suffix: str) -> IO[bytes]:
            return files.enter_context(storage.create(prefix + suffix, cached=cached))

        binary, vec = create(".bin"), create(text_ending)
        tokens = stats.tokens + trained.earlier_tokens
        matrices = rows.counted(trained.input_blocks), rows.counted(trained.output_blocks)
        rows.write(
            threads,
            partial(write_bin, binary, _header(recipe), words, counts, tokens, *matrices),
            partial(write_text, vec, words, rows.counted(trained.vector_blocks), recipe.dim),
        )
        if trained.positions is not None:
            offsets = [offset for offset in range(-recipe.ws, recipe.ws + 1) if offset]
            np.savez(create(".positions.npz"), format=FORMAT, offsets=offsets, vectors=trained.positions)
        create(".train.json").write(training_record(stats))
    if trained.positions is None:  # An earlier model's would pass for this one's.
        storage.delete([prefix + ".positions.npz"])


def write_vec_gz(file: IO[bytes], words: Sequence[str], blocks: Iterable[np.ndarray], dim: int) -> None:
    with gzipped(file) as packed:
        write_vec(packed, words, blocks, dim)


def training_record(stats: Vectors) -> bytes:
    """The content of PREFIX.train.json."""
    record = {"format": FORMAT} | stats.model_dump(include={"tokens", "vocabulary", "dropped", "settings"})
    return json.dumps(record, indent=2).encode() + b"\n"


def _header(recipe: Recipe) -> Header:
    shared = ("dim", "ws", "epoch", "min_count", "neg", "bucket", "minn", "maxn", "t")
    fields: dict[str, Any] = {name: getattr(recipe, name) for name in shared}
    return Header(model="skipgram" if recipe.model in ("skipgram", "joint") else "cbow", **fields)


class _Rows:
    """Writes files side by side. An error or Ctrl-C stops each within a block."""

    def __init__(self, total: int, progress: Progress) -> None:
        self.total, self.progress = total, progress
        self.done, self.stopped, self.lock = 0, False, threading.Lock()

    def counted(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        for block in takewhile(lambda _: not self.stopped, blocks):
            yield block
            with self.lock:
                self.done += len(block)
                self.progress("Writing", self.done, self.total, "rows")

    def write(self, threads: int, *writers: Callable[[], None]) -> None:
        with ThreadPoolExecutor(threads) as pool:
            try:
                for job in as_completed(map(pool.submit, writers)):
                    job.result()
            finally:
                self.stopped = True
