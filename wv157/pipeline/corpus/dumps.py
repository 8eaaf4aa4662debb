"""Wikipedia dumps are chosen once, and copied once within Wikimedia's limit on connections."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from contextlib import suppress
from dataclasses import replace
from functools import partial

from pydantic import TypeAdapter

from wv157.config.run import RunSettings
from wv157.config.sources import WIKIMEDIA
from wv157.errors import InputError
from wv157.output import layout
from wv157.output.folder import Folder
from wv157.output.records import Resolved, digest
from wv157.pipeline.context import Run, balance
from wv157.sources.unit import Unit
from wv157.sources.wiki_dump.pages import VerifiedDump
from wv157.sources.wiki_dump.wikimedia import MAX_CONNECTIONS, AbsentDump, DumpFile, copy_dump, list_dumps
from wv157.stats import FailedFile
from wv157.storage import MissingFile, Storage, file_name, join, redact
from wv157.storage.urls import kind

SECONDS_BETWEEN_LOOKS = 20
WIKIMEDIA_BYTES_PER_HOUR = MAX_CONNECTIONS * (5 << 20) * 3600
_TITLE = "Copying dumps"
_UNITS = TypeAdapter(list[Unit])
_VERIFIED_UNITS = TypeAdapter(list[VerifiedDump])

log = logging.getLogger(__name__)


def resolve_dumps(
    settings: RunSettings, codes: Sequence[str], resolved: Resolved, storage: Storage
) -> list[DumpFile]:
    """The dumps that `resolved` remembers, and the newest for the other languages, which it gains.

    A wiki without a complete dump is left to the failure budget, unless no wiki has one.
    """
    sources, base = settings.sources, redact(join(settings.sources.dumps_url, ""))

    def remembered(code: str) -> bool:
        known = resolved.dumps.get(code)
        return bool(known and not settings.refresh and known[0].origin.endswith(sources.dump_date or ""))

    new = [code for code in codes if not remembered(code)]
    found = list_dumps(sources, new, storage, with_absent=True) if new else []
    absent = {dump.language: dump for dump in found if isinstance(dump, AbsentDump)}
    for code in (code for code in new if code not in absent):
        own = [dump for dump in found if dump.language == code]
        resolved.dumps[code] = [dump.moved(lambda url: redact(url).removeprefix(base)) for dump in own]
    dumps = [
        replace(dump.moved(partial(join, sources.dumps_url)), split_bytes=sources.split_bytes)
        for code in codes
        if code not in absent
        for dump in resolved.dumps[code]
    ]
    if absent and not dumps:
        raise InputError(f"{redact(sources.dumps_url)}: {next(iter(absent.values())).cause}")
    return [*dumps, *absent.values()]


def missing_dumps(dumps: Sequence[DumpFile], folder: Folder) -> list[DumpFile]:
    """The largest first."""
    copies = folder.side_by_side(lambda dump: copied_units(dump, folder), dumps)
    missing = (dump for dump, units in zip(dumps, copies, strict=True) if not units)
    return sorted(missing, key=lambda dump: -dump.size)


def copy_dumps(
    run: Run, missing: Sequence[DumpFile], meanwhile: Callable[[list[Unit]], None]
) -> list[tuple[DumpFile, FailedFile]]:
    """Returns those that could not be copied.

    If cores would stand idle, `meanwhile` is called now and then, with the units that have come since.
    """
    if not missing:
        return []
    cluster, copy = run.cluster, partial(_copy, run.folder)
    if kind(run.settings.sources.dumps_url) != "http":
        failed = dict(zip(missing, cluster.map(_TITLE, copy, missing), strict=True))
    elif cluster.is_local and cluster.cores <= MAX_CONNECTIONS:
        failed = dict(zip(missing, cluster.map(_TITLE, copy, missing, MAX_CONNECTIONS), strict=True))
    else:
        _warn_of_long_wait(run, missing)
        failed = _copy_in_background(run, missing, meanwhile)
    return [(dump, file) for dump in missing if (file := failed[dump])]


def _copy_in_background(
    run: Run, missing: Sequence[DumpFile], meanwhile: Callable[[list[Unit]], None]
) -> dict[DumpFile, FailedFile | None]:
    """A connection keeps its task to the end, since a new job would queue behind all the other work."""
    folder, awaited = run.folder, [*missing]
    lanes = balance(missing, [dump.size for dump in missing], MAX_CONNECTIONS)
    with run.cluster.job_threads(len(lanes)) as pool:
        jobs = [pool.submit(run.cluster.run_task, _TITLE, partial(_copy_all, folder, lane)) for lane in lanes]
        arrived: list[Unit] = []
        while True:
            run.progress(_TITLE, len(missing) - len(awaited), len(missing), "tasks")
            meanwhile(arrived)
            done, going_on = wait(jobs, SECONDS_BETWEEN_LOOKS, FIRST_EXCEPTION)
            failed = {dump: file for job in done for dump, file in job.result().items()}
            if not going_on:
                run.progress(_TITLE, len(missing), len(missing), "tasks")
                return failed
            earlier, awaited = awaited, missing_dumps(awaited, folder)
            arrived = [unit for dump in earlier if dump not in awaited for unit in copied_units(dump, folder)]


def _warn_of_long_wait(run: Run, missing: Sequence[DumpFile]) -> None:
    hours = sum(dump.size for dump in missing) / WIKIMEDIA_BYTES_PER_HOUR
    if hours >= 0.25 and run.settings.sources.dumps_url == WIKIMEDIA and not run.cluster.is_local:
        log.warning(
            "Wikimedia takes at least %.1f hours to send these dumps, and few cores have work meanwhile. It "
            "costs less to run --wikipedia --until corpus on one small machine first, with the same --out",
            hours,
        )


def copied_units(dump: DumpFile, folder: Folder) -> list[Unit]:
    """Empty unless the copy is there, as it was when its checksum was verified."""
    units = _VERIFIED_UNITS if dump.pages.checksum else _UNITS
    with suppress(MissingFile, ValueError):
        return [*units.validate_json(folder.read(_receipt(dump, folder)))]
    return []


def delete_older_dumps(folder: Folder, dumps: Sequence[DumpFile]) -> None:
    """Other copies of the same wikis."""
    dumps = [dump for dump in dumps if not isinstance(dump, AbsentDump)]
    files = [file for dump in dumps for file in (dump.pages, dump.aliases) if file]
    current = tuple(file_name(file.url) for file in files)
    wikis = tuple({name.partition("-")[0] + "-" for name in current})
    copies = {name: file_name(name) for name in (folder.list(layout.DUMPS) if dumps else ())}
    folder.delete(
        name for name, file in copies.items() if file.startswith(wikis) and not file.startswith(current)
    )


def _receipt(dump: DumpFile, folder: Folder) -> str:
    """Lists a verified copy's units, and so saves hashing and splitting it again."""
    name = f"{layout.DUMPS}/{file_name(dump.pages.url)}"
    return f"{name}.{digest([dump.key, dump.split_bytes, folder.storage.stat(folder.url(name))])}.json"


def _copy_all(folder: Folder, dumps: list[DumpFile]) -> dict[DumpFile, FailedFile | None]:
    """A second attempt of the task passes over what the first one copied."""
    return {dump: None if copied_units(dump, folder) else _copy(folder, dump) for dump in dumps}


def _copy(folder: Folder, dump: DumpFile) -> FailedFile | None:
    if isinstance(dump, AbsentDump):
        return FailedFile(url=redact(dump.pages.url), cause=dump.cause)
    try:
        units = copy_dump(dump, folder.url(layout.DUMPS), folder.storage)
    except MissingFile as error:
        advice = InputError(f"{error} (Wikimedia removes old dumps: --refresh takes the newest)")
        return FailedFile.of(redact(dump.pages.url), advice)
    except InputError as error:
        return FailedFile.of(redact(dump.pages.url), error)
    folder.write(_receipt(dump, folder), _UNITS.dump_json(units))
    return None
