"""The shuffle that brings copies of a line together, and the tasks that write the corpus from it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wv157.corpus.accounts import Ledger, top_domains
from wv157.corpus.dedup import SHARDED, Block, Duplicates, Sharding, scatter, split_rows, winners
from wv157.corpus.parts import passed_lines, read_rows
from wv157.corpus.shards import DROPPED_SCHEMA, samples_of, summarize, write_lines
from wv157.output import layout
from wv157.output.folder import Folder
from wv157.output.records import CorpusStep, CorpusSummary, Stamp
from wv157.pipeline.context import Run
from wv157.pipeline.corpus.extract import TRUSTED_KINDS, kind_of
from wv157.pipeline.corpus.verify import VerifierFiles
from wv157.spark.cluster import ShuffleStep
from wv157.storage import Storage

# Past this many partitions, every task sending to every partition would make billions of tiny blocks.
ONE_HOP_PARTITIONS = 1024
Sent = tuple[tuple[int], Block]
Written = tuple[str, CorpusSummary, dict[str, Stamp]]


class Piece(NamedTuple):
    """A share of a part that fits in a task's memory."""

    url: str
    number: int
    of: int
    size: float
    input: int
    lines_before: int
    """In the earlier ranges of a file that was split."""
    address: str

    def rows(self, storage: Storage) -> Iterator[pa.Table]:
        for rows in read_rows(self.url, storage, self.number, self.of):
            if self.lines_before:
                before = pc.if_else(pc.equal(rows["url"], self.address), self.lines_before, 0)
                rows = rows.set_column(
                    rows.schema.get_field_index("line"), "line", pc.add(rows["line"], before)
                )
            yield rows


def deduplicate(
    run: Run,
    pieces: Sequence[Piece],
    ledger: Ledger,
    verifier: VerifierFiles | None,
    steps: Mapping[str, CorpusStep],
    draft: Folder,
) -> None:
    """Write the shards of the `steps`' languages to `draft`, and fill in their summaries and files.

    Lines travel in blocks, since a record for each would cost ten times more. A large shuffle takes two hops,
    through `lanes` middle tasks for each `lanes` readers. Every task still holds about one reader's text, but
    sends to only the square root of the partitions.
    """
    if not (volumes := {code: size for code in steps if (size := ledger.passed_bytes(code))}):
        return
    task_bytes, keys = run.settings.corpus.shard_bytes, [*ledger.inputs]
    needed = {key for code in volumes for key, lines in ledger.by_language[code].items() if lines.passed}
    pieces = [piece for piece in pieces if keys[piece.input] in needed]
    sharding = Sharding(volumes, task_bytes)
    readers = run.tasks(pieces, [piece.size for piece in pieces], task_bytes)
    writers = run.tasks(range(len(sharding.sizes)), sharding.sizes.tolist(), task_bytes)
    writer_of = np.zeros(len(sharding.sizes), np.int64)
    for writer, shards in enumerate(writers):
        writer_of[shards] = writer
    lanes = math.isqrt(len(writers)) if len(writers) > ONE_HOP_PARTITIONS else 0
    tasks = _ShuffleTasks(
        draft,
        sharding,
        writer_of,
        lanes,
        keys,
        np.array([kind_of(item.units[0]) in TRUSTED_KINDS for item in ledger.inputs.values()]),
        {code: found.corpus.summary.sketch for code, found in run.store.languages.items() if found.corpus},
        verifier.ship(run.cluster) if verifier else None,
        run.settings.corpus.keep_dropped,
    )
    shared = run.cluster.share(tasks)
    hops: list[tuple[int, ShuffleStep]] = [(len(writers), lambda *given: shared.value.write(*given))]
    if lanes:
        hops.insert(0, (math.ceil(len(readers) / lanes) * lanes, lambda *given: shared.value.forward(*given)))
    for code, summary, files in run.cluster.shuffle(
        "Deduplicating", readers, lambda *given: shared.value.read(*given), Block.merge, hops
    ):
        steps[code].summary.add(summary)
        steps[code].files |= files
    for code in volumes:
        steps[code].summary.domains = Counter(dict(top_domains(steps[code].summary)))


def write_dropped(draft: Folder, code: str, task: str, lines: pa.Table) -> None:
    with draft.storage.create(draft.url(layout.dropped_lines(code, task))) as stream:
        write_lines(lines, stream, DROPPED_SCHEMA)


@dataclass(frozen=True)
class _ShuffleTasks:
    draft: Folder
    sharding: Sharding
    writer_of: np.ndarray
    """By shard."""
    lanes: int
    input_keys: list[str]
    trusted: np.ndarray
    """By input, whether the verifier leaves its lines alone."""
    earlier_sketches: dict[str, list[int]]
    verifier: VerifierFiles | None
    keep_dropped: bool

    def read(self, task: int, pieces: list[Piece]) -> Iterator[Sent]:
        sharding, lanes = self.sharding, self.lanes
        tables = [
            sharding.assign(passed_lines(rows, sharding.languages), piece.input)
            for piece in pieces
            for rows in piece.rows(self.draft.storage)
        ]
        targets = task // lanes * lanes + self.writer_of % lanes if lanes else self.writer_of
        lines = pa.concat_tables(tables or [SHARDED.empty_table()])
        return self._send(f"read-{task:05}", lines, Counter(), targets)

    def forward(self, task: int, received: list[Sent]) -> Iterator[Sent]:
        for _, block in received:
            yield from self._send(f"hop-{task:05}", block.lines(), block.duplicates, self.writer_of)

    def write(self, task: int, received: list[Sent]) -> Iterator[Written]:
        unwritten = set(np.flatnonzero(self.writer_of == task).tolist())
        for _, block in received:
            lines = block.lines()
            rows = self._winners(f"write-{task:05}", lines, block.duplicates)
            for shard, table in split_rows(lines, rows, lines["shard"].to_numpy()[rows]):
                unwritten.remove(shard)
                yield self._write_shard(shard, table)
            dropped: dict[str, dict[str, Counter[str]]] = defaultdict(dict)
            for (code, number), count in block.duplicates.items():
                dropped[code][self.input_keys[number]] = Counter(duplicate=count)
            yield from ((code, CorpusSummary(dropped=by_input), {}) for code, by_input in dropped.items())
        for shard in sorted(unwritten):
            yield self._write_shard(shard, SHARDED.empty_table())

    def _send(self, task: str, lines: pa.Table, duplicates: Duplicates, to: np.ndarray) -> Iterator[Sent]:
        rows = self._winners(task, lines, duplicates)
        return (((target,), block) for target, block in scatter(lines, rows, duplicates, to))

    def _winners(self, task: str, lines: pa.Table, duplicates: Duplicates) -> np.ndarray:
        rows = winners(lines, self.sharding, duplicates)
        if self.keep_dropped:
            losers = np.setdiff1d(np.arange(lines.num_rows), rows)
            languages = self.sharding.language_numbers(lines["shard"].to_numpy()[losers])
            for number, table in split_rows(lines, losers, languages):
                self._write_dropped(self.sharding.languages[number], task, table, "duplicate")
        return rows

    def _write_shard(self, shard: int, lines: pa.Table) -> Written:
        (code, number), rejected = self.sharding.locate(shard), lines.slice(0, 0)
        if self.verifier:
            lines, rejected = self.verifier.split(lines, code, self.trusted[lines["input"].to_numpy()])
        files: dict[str, Stamp] = {}
        with self.draft.create(layout.corpus_shard(code, number), files) as stream:
            write_lines(lines, stream)
        if self.keep_dropped and rejected.num_rows:
            self._write_dropped(code, f"verifier-{number:05}", rejected, "verifier")
        summary = summarize(lines, self.earlier_sketches.get(code, []))
        summary.kept = self._by_input(lines)
        summary.dropped = {key: Counter(verifier=count) for key, count in self._by_input(rejected).items()}
        if number == 0:
            summary.samples = samples_of(lines) + samples_of(rejected, "verifier")
        return code, summary, files

    def _write_dropped(self, code: str, task: str, lines: pa.Table, reason: str) -> None:
        write_dropped(self.draft, code, task, lines.append_column("reason", pa.repeat(reason, len(lines))))

    def _by_input(self, lines: pa.Table) -> Counter[str]:
        counts = np.bincount(lines["input"].to_numpy())
        return Counter({self.input_keys[number]: int(counts[number]) for number in np.flatnonzero(counts)})
