"""The first half of the corpus stage: read the trusted text, calibrate on it, read the rest, and count."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from pydantic import BaseModel

from wv157.corpus.parts import read_tally
from wv157.corpus.tally import RunTally
from wv157.output import layout
from wv157.output.parts import PartStore
from wv157.output.records import digest
from wv157.pipeline import redo
from wv157.pipeline.context import Run
from wv157.pipeline.corpus.budget import FailedInputs, waived_units
from wv157.pipeline.corpus.calibrate import base_only, calibrated, remembered_profile
from wv157.pipeline.corpus.extract import (
    IDENTIFIED_KINDS,
    KINDS,
    TRUSTED_KINDS,
    Extracted,
    extract,
    kind_of,
    part_store,
)
from wv157.pipeline.corpus.filters import FilterRecipe
from wv157.pipeline.corpus.harvest.rounds import Harvest
from wv157.report.notices import by_reason, listed
from wv157.sources.grouping import Input
from wv157.sources.hub import fineweb_samples
from wv157.sources.unit import Unit
from wv157.stats import FailedFile
from wv157.storage import FileInfo, Storage

USUAL_EXPANSION = 2
"""A part's size in memory, over its size on disk."""
PARTS_COUNTED_BY_A_TASK = 1000
PARTS_COUNTED_BY_THE_DRIVER = 50


@dataclass(frozen=True)
class Reading:
    kinds: list[Extracted]
    filter: FilterRecipe
    """With the profile that the crawl was filtered by."""

    @property
    def failed(self) -> list[FailedFile]:
        return [file for kind in self.kinds for result in kind.results for file in result.failed]

    @property
    def failed_parts(self) -> FailedInputs:
        return {result.part: result.failed for kind in self.kinds for result in kind.results if result.failed}

    @property
    def parts(self) -> dict[Unit, FileInfo]:
        return {unit: part for kind in self.kinds for unit, part in kind.parts}


def read_units(
    run: Run, units: Sequence[Unit], recipe: FilterRecipe, harvest: Harvest | None = None
) -> Reading:
    """`wv157 plan` does the same, on a sample."""
    by_kind = _by_kind(units)
    trusted = [extract(run, kind, by_kind[kind], recipe) for kind in TRUSTED_KINDS if by_kind[kind]]
    named: list[tuple[Unit, str]] = []
    if calibrates(run, units):
        named += [(unit, part.url) for kind in trusted for unit, part in kind.parts if unit.language]
        if by_kind["fineweb"]:
            # One that failed is left out, so that the next run calibrates again.
            read = extract(run, "fineweb_sample", fineweb_samples(by_kind["fineweb"]), recipe)
            named += [(unit, part.url) for unit, part in read.parts if read.store.is_done(unit)]
    if named or recipe.needs_background:
        background = [unit for kind in IDENTIFIED_KINDS for unit in by_kind[kind]]
        recipe = calibrated(run, recipe, named, background + (harvest.background() if harvest else []))
    elif recipe.base:
        recipe = base_only(run, recipe)
    # The user's own text is judged in full, since they are shown all that it lost.
    for_crawl = replace(recipe, wanted=tuple(run.settings.lang))
    if harvest:
        by_kind["pages"] += harvest.gather(for_crawl)
    kinds = [kind for kind in (*IDENTIFIED_KINDS, "fineweb") if by_kind[kind]]
    others = [extract(run, kind, by_kind[kind], for_crawl if kind == "pages" else recipe) for kind in kinds]
    return Reading(trusted + others, recipe)


def calibrates(run: Run, units: Sequence[Unit]) -> bool:
    to_filter = run.settings.sources.harvest or any(kind_of(unit) not in TRUSTED_KINDS for unit in units)
    return run.settings.lid.self_calibrates and to_filter and any(unit.language for unit in units)


def forecast_reading(run: Run, units: Sequence[Unit], recipe: FilterRecipe) -> Iterator[str]:
    identifying: FilterRecipe | None = recipe.with_base_profile
    if calibrates(run, units) or recipe.needs_background:
        trusted = [unit for unit in units if unit.language and unit.source != "fineweb"]
        trusted += fineweb_samples([unit for unit in units if unit.source == "fineweb"])
        earlier = remembered_profile(run, recipe, trusted)
        identifying = recipe.with_profile(earlier.profile) if earlier else None
        if earlier and (changed := listed(sorted(earlier.changed))):
            yield f"keeps its language profile, though {changed} has new text: --refresh renews it"
        elif not earlier and run.store.record.inputs:
            yield "will calibrate the language filter, and read its inputs again if the profile changes"
        elif not earlier:
            identifying = recipe
    for kind, own in _by_kind(units).items():
        if kind_recipe := recipe if kind in TRUSTED_KINDS else identifying:
            store = part_store(run, kind, kind_recipe)
            unread = [unit for unit in own if not store.is_done(unit)]
            if waived_units(run, store, unread):
                continue
            reasons = {unit.label or unit.origin: _why_read(store, unit) for unit in unread}
            left = len({unit.url for unit in unread})
            files = len({unit.url for unit in own})
            count = KINDS[kind] if files == 1 else f"{left:,} of {files:,} files of {KINDS[kind]}"
            yield from by_reason(f"will read {count} ({{}})", reasons)


def count_lines(run: Run, inputs: Sequence[Input], reading: Reading) -> RunTally:
    """The sum of the parts' tallies. A large one takes a Spark job, so it is kept for the next run."""
    part_of = reading.parts
    parts = [(item.key, part_of[unit]) for item in inputs for unit in item.units if unit in part_of]
    if len(parts) <= PARTS_COUNTED_BY_THE_DRIVER:
        return _add_tallies(run.storage, parts)
    counted = _Counted(parts=digest(parts), tally=RunTally())
    earlier = run.folder.recall(layout.LINE_COUNTS, _Counted.model_validate_json)
    if earlier and earlier.parts == counted.parts:
        return earlier.tally
    groups = run.tasks(parts, [1] * len(parts), PARTS_COUNTED_BY_A_TASK, per_core=1)
    # Each task's sum has samples of every language, too much to collect.
    counted.tally = run.cluster.total(
        "Counting lines", partial(_add_tallies, run.storage), groups, RunTally.add
    )
    run.folder.write(layout.LINE_COUNTS, counted.model_dump_json(exclude_defaults=True).encode())
    return counted.tally


class _Counted(BaseModel):
    parts: str
    tally: RunTally


def _add_tallies(storage: Storage, parts: list[tuple[str, FileInfo]]) -> RunTally:
    total = RunTally()
    for key, part in parts:
        tally = read_tally(part.url, storage)
        if (text := tally.passed_bytes().total()) > 2 * USUAL_EXPANSION * part.size:
            total.unpacked[part.url] = text
        total.add_part(key, part.url, tally)
    return total


def _by_kind(units: Sequence[Unit]) -> dict[str, list[Unit]]:
    kinds = defaultdict(list)
    for unit in units:
        kinds[kind_of(unit)].append(unit)
    return kinds


def _why_read(store: PartStore, unit: Unit) -> str:
    if store.has_failed(unit):
        return "failed last time"
    if not (earlier := store.earlier_note(unit)):
        return "new or changed"
    if reasons := redo.changes(earlier.basis, store.note.basis):
        return ", ".join(reasons)
    more = store.note.with_dropped > earlier.with_dropped
    return "the dropped lines were not kept" if more else "more languages are asked for"
