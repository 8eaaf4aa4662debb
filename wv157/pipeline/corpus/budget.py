"""The failure budget: how many input files a run may fail to read whole."""

from collections.abc import Sequence
from itertools import chain

from pydantic import TypeAdapter

from wv157.corpus.accounts import by_file
from wv157.output import layout
from wv157.output.parts import PartStore, part_name
from wv157.pipeline.context import Run
from wv157.sources.unit import Unit
from wv157.stats import FailedFile

NAMED_FAILURES = 3
FailedParts = dict[str, list[FailedFile]]
"""By the name that the part would have if it were whole."""
_STORED = TypeAdapter(FailedParts)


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


def excuse(run: Run, failures: FailedParts) -> None:
    """The run goes on without these files. Until it ends, so does a run that resumes it.

    Else one file that could now be read would change the corpus, and void all the work that was kept.
    """
    if failures:
        run.folder.write_if_changed(layout.EXCUSED_FILES, _STORED.dump_json(failures))
    else:
        run.folder.delete([layout.EXCUSED_FILES])


def excused(run: Run, store: PartStore, unread: Sequence[Unit]) -> FailedParts:
    """The failures of all the `unread` units, if none need be read now. Otherwise it is empty."""
    if not unread or not all(map(store.has_failed, unread)):
        return {}
    known = run.folder.recall(layout.EXCUSED_FILES, _STORED.validate_json) or {}
    affordable = len(by_file([*chain(*known.values())])) <= run.settings.sources.max_failed_files
    names = {*map(part_name, unread)}
    return {name: known[name] for name in sorted(names)} if affordable and names <= known.keys() else {}
