"""The failure budget: how many input files a run may fail to read whole."""

from collections.abc import Sequence
from itertools import chain

from pydantic import BaseModel

from wv157.corpus.accounts import by_file
from wv157.output import layout
from wv157.output.parts import PartStore, part_name
from wv157.pipeline.context import Run
from wv157.report.notices import listed
from wv157.sources.unit import Unit
from wv157.sources.wiki_dump.wikimedia import AbsentDump, DumpFile
from wv157.stats import FailedFile

NAMED_FAILURES = 3
FailedInputs = dict[str, list[FailedFile]]
"""By the name of a unit's whole part or, for a dump that could not be copied, by its `dump_name`."""


class _Waiver(BaseModel):
    """The files that a run went on without. If it was stopped, the run that resumes it does so too.

    Else one file that could now be read would change the corpus, and void all the work that was kept.
    """

    failures: FailedInputs
    run_ended: bool = False


def over_budget(run: Run, failures: Sequence[FailedFile], all_read: bool = True) -> str | None:
    """The message for a run that has too many failed files. It offers a budget once it knows them all."""
    failed = by_file(failures)
    if len(failed) <= run.settings.sources.max_failed_files:
        return None
    named = "; ".join(map(str, failed[:NAMED_FAILURES]))
    if len(failed) > NAMED_FAILURES:
        run.folder.write(layout.FAILED_FILES, "".join(f"{file}\n" for file in failed).encode())
        named += f"; all are in {run.folder.url(layout.FAILED_FILES)}"
    budget = f"add --max-failed-files {len(failed)} to go on with what could be read"
    if not all_read:
        budget = "leave their languages out with --lang: the other inputs wait for them, for calibration"
    return (
        f"{len(failed)} of the input files could not be read whole ({named}). "
        f"Mend them or, if the fault has passed, run again; or {budget}"
    )


def waive(run: Run, failures: FailedInputs) -> None:
    if failures:
        named = listed(map(str, by_file([*chain(*failures.values())])), NAMED_FAILURES)
        run.warn_once("failed files", f"going on with what could be read of {named}")
        run.folder.write_if_changed(layout.WAIVER, _Waiver(failures=failures).model_dump_json().encode())
    else:
        run.folder.delete([layout.WAIVER])


def note_whether_ended(run: Run, ended: bool) -> None:
    """A run of the later stages alone builds on the same corpus, so the waiver outlasts its own run."""
    if waiver := run.folder.recall(layout.WAIVER, _Waiver.model_validate_json):
        waiver.run_ended = ended
        run.folder.write_if_changed(layout.WAIVER, waiver.model_dump_json().encode())


def waived(run: Run) -> FailedInputs:
    waiver = run.folder.recall(layout.WAIVER, _Waiver.model_validate_json)
    if not waiver or waiver.run_ended or run.settings.refresh:
        return {}
    failed = by_file([*chain(*waiver.failures.values())])
    return waiver.failures if len(failed) <= run.settings.sources.max_failed_files else {}


def tell_of_waiver(run: Run) -> None:
    run.warn_once("waiver", "files that failed stay out, so that no work is lost: the next run tries them")


def dump_name(run: Run, dump: DumpFile) -> str:
    return _absent_name(run, dump) if isinstance(dump, AbsentDump) else dump.key


def _absent_name(run: Run, dump: DumpFile) -> str:
    return f"{dump.language} {run.settings.sources.dump_date}"


def waived_dumps(run: Run, lacking: Sequence[DumpFile]) -> dict[DumpFile, list[FailedFile]]:
    """Those that failed, or whose wiki had no complete dump then."""
    known = waived(run)
    found = {dump: known.get(dump.key) or known.get(_absent_name(run, dump)) for dump in lacking}
    return {dump: failed for dump, failed in found.items() if failed}


def waived_units(run: Run, store: PartStore, unread: Sequence[Unit]) -> FailedInputs:
    """All of the `unread` units or none: if one must be read, the corpus changes anyway."""
    known = waived(run) if unread and all(map(store.has_failed, unread)) else {}
    names = [*map(part_name, unread)] if known else []
    return {name: known[name] for name in names} if known.keys() >= {*names} else {}
