"""From token files to a fastText model."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from wv157.config.train import TrainSettings
from wv157.errors import InputError, StorageError, TooLittleText
from wv157.machine import machine_cores
from wv157.progress import Progress, silent
from wv157.stats import Vectors
from wv157.storage import Storage, file_name, join, redact
from wv157.train.checkpoint import Checkpoint, first_release_identity
from wv157.train.defaults import (
    MOST_LEARNT_WORDS,
    JointRecipe,
    Recipe,
    complete,
    most_buckets,
    ngram_lengths,
    thread_count,
)
from wv157.train.joint import balance, joint_parts
from wv157.train.loop import Loop
from wv157.train.publishing import TrainedMatrices, publish
from wv157.train.stock.engine import train_stock
from wv157.train.text.counting import Vocabulary, count_shards
from wv157.train.text.encoding import EncodedText, encode
from wv157.train.weights import RowTable, Weights, padded

if TYPE_CHECKING:  # It needs SciPy, which is slow to import.
    from wv157.train.further import StartingModel

_PROCESS_BYTES = 150 << 20
_BYTES_PER_WORD = 600
"""Its string, count and lists of rows, at the moment when they are being built."""


def train(
    shards: Sequence[str],
    prefix: str,
    settings: TrainSettings,
    storage: Storage,
    counts: Mapping[str, int] | None = None,
    total_tokens: int | None = None,
    gzip_vec: bool = False,
    work: str | None = None,
    progress: Progress = silent,
    spent_checkpoints: list[str] | None = None,
    init: "StartingModel | None" = None,
    encoded: Callable[[list[str]], AbstractContextManager[EncodedText]] | None = None,
) -> Vectors:
    """Train on plain or compressed token files, and write PREFIX.bin, PREFIX.vec[.gz] and their side files.

    `counts` (from `count_words`) and `total_tokens` save a pass over the text, and `encoded`, which opens
    it as the ids of these words, saves the other. The checkpoint is kept in the folder `work`, or beside the
    model. At the end it is deleted or, if the caller has yet to secure the model, added to
    `spent_checkpoints`. Raises `TooLittleText`, `TrainingError` or `InputError`.
    """
    started = time.monotonic()
    _require_writable(prefix, storage)
    settings = init.settings(settings) if init else settings
    reads_twice = counts is None
    if counts is None:
        counts, total_tokens = count_shards(
            shards, settings, storage, settings.thread or machine_cores(), progress, rare_too=bool(init)
        )
    total_tokens = total_tokens or sum(counts.values())
    if total_tokens < settings.min_tokens:
        raise TooLittleText(too_few_tokens(total_tokens, settings))
    checkpoint_prefix = join(work, file_name(prefix)) if work else prefix
    threads = thread_count(settings, total_tokens, machine_cores())
    candidates = (
        [(*init.recipe(settings, counts, total_tokens), None)]
        if init
        else _candidates(settings, counts, total_tokens, checkpoint_prefix, storage)
    )
    del counts

    with ExitStack() as scratch:
        for candidate in candidates:
            recipe, vocabulary, needed_text = candidate
            text = scratch.enter_context(
                encoded(vocabulary.words)
                if encoded
                else encode(shards, vocabulary.words, storage, threads, total_tokens, progress)
            )
            if needed_text in (None, text.digest):
                break
            scratch.close()
        if not text.size or (reads_twice and text.tokens != total_tokens):
            raise InputError(
                f"{redact(', '.join(shards[:3]))}: {total_tokens:,} tokens were counted, but then "
                f"{text.tokens:,} were read: the input must be files that do not change, not a pipe"
            )
        stats = Vectors(
            tokens=text.tokens,
            vocabulary=len(vocabulary.words) - vocabulary.rare,
            seconds=0,
            settings=settings.model_dump(exclude={"checkpoint_seconds"})
            | asdict(recipe)
            | {"thread": threads}
            | ({"init": file_name(init.name)} if init else {}),
            dropped=dict(sorted(text.dropped.items())),
        )
        read_back = spent_checkpoints is not None  # A run takes the files' checksums.
        if settings.engine == "fasttext":
            with train_stock(text, vocabulary, recipe, threads, progress) as trained:
                publish(trained, recipe, stats, prefix, gzip_vec, storage, threads, progress, read_back)
        else:
            table = RowTable.of(vocabulary, recipe)
            table.require_memory(recipe.dim)
            identity = asdict(recipe) | {"text": text.digest}
            if init:
                continuation = init.continuation(vocabulary, table, recipe, text.tokens)
                parts, finish, identity["init"] = continuation.parts, continuation.finished, init.digest
            else:
                parts = _fresh_parts(vocabulary, table, recipe, text.tokens, threads)
                finish = partial(_finished, parts, table, vocabulary, recipe)
            matrices = [matrix for part in parts for matrix in part.matrices]
            checkpoint = Checkpoint.find(checkpoint_prefix, storage, identity, matrices)
            loop = Loop(parts, vocabulary, text, threads, progress)
            stats.loss = loop.run(checkpoint, settings.checkpoint_seconds).loss
            trained = finish()
            stats.vocabulary = len(trained.vocabulary.words)
            publish(trained, recipe, stats, prefix, gzip_vec, storage, threads, progress, read_back)
            if spent_checkpoints is None:
                checkpoint.delete()
            else:
                spent_checkpoints.append(checkpoint.url)
    stats.seconds = time.monotonic() - started
    return stats


def too_few_tokens(tokens: int, settings: TrainSettings) -> str:
    return f"too little text to train on: {tokens:,} tokens, and --min-tokens is {settings.min_tokens:,}"


def _candidates(
    settings: TrainSettings, counts: Mapping[str, int], tokens: int, checkpoint_prefix: str, storage: Storage
) -> list[tuple[Recipe, Vocabulary, str | None]]:
    """What to train, the best first, each with the digest that the text must have for it, if any."""
    recipe, vocabulary = complete(settings, counts, tokens)
    if recipe.model == "joint" and (unfinished := first_release_identity(checkpoint_prefix, storage)):
        # It had another default, and the same command on the same text must resume its checkpoint.
        old_recipe, old_vocabulary = complete(settings.as_in_first_release(), counts, tokens)
        if asdict(old_recipe).items() <= unfinished.items():
            return [(old_recipe, old_vocabulary, unfinished["text"]), (recipe, vocabulary, None)]
    return [(recipe, vocabulary, None)]


def _fresh_parts(
    vocabulary: Vocabulary, table: RowTable, recipe: Recipe, tokens: int, threads: int
) -> list[Weights]:
    if isinstance(recipe, JointRecipe):
        return joint_parts(vocabulary, table, recipe, tokens)
    return [Weights(table, recipe, threads)]


def _finished(
    parts: Sequence[Weights], table: RowTable, vocabulary: Vocabulary, recipe: Recipe
) -> TrainedMatrices:
    for part in parts:
        part.finish()
    if recipe.model == "joint":
        balance(parts[0], parts[1], table, vocabulary.counts)

    def side_by_side(blocks: Callable[[Weights, int], Iterator[np.ndarray]]) -> Iterator[np.ndarray]:
        columns = [blocks(part, recipe.dim) for part in parts]
        return map(np.hstack, zip(*columns, strict=True)) if len(parts) > 1 else columns[0]

    inputs, outputs = side_by_side(Weights.input_blocks), side_by_side(Weights.output_blocks)
    positions = parts[0].positions[:, : recipe.dim] if recipe.model == "positional" else None
    return TrainedMatrices(
        vocabulary.published, inputs, outputs, side_by_side(Weights.vector_blocks), positions
    )


def memory_needed(settings: TrainSettings, vocabulary: int, tokens: int, distinct: int | None = None) -> int:
    """Bytes that training takes at most, given the number of words and before their n-grams are known.

    `distinct` counts the words under `min_count` too.
    """
    words = min(vocabulary, settings.max_vocab)
    if settings.architecture(tokens) == "joint":
        words = max(words, min(MOST_LEARNT_WORDS, settings.max_vocab, distinct or tokens))
    minn, maxn = ngram_lengths(settings, tokens)
    ngrams = 6 * words * (maxn - minn + 1) if maxn else 0
    buckets = most_buckets(settings.architecture(tokens)) if settings.bucket is None else settings.bucket
    if settings.engine == "native" or settings.bucket is None:
        buckets = min(buckets, ngrams)
    return _PROCESS_BYTES + _BYTES_PER_WORD * words + 4 * padded(settings.dim) * (2 * words + buckets)


def _require_writable(prefix: str, storage: Storage) -> None:
    """Find out now, and not after hours of training."""
    probe = prefix + ".probe"
    try:
        storage.write(probe, b"")
    except StorageError as error:
        raise StorageError(str(error).replace(file_name(probe), file_name(prefix))) from None
    storage.delete([probe])
