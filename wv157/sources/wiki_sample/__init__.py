"""A small sample of running text from each Wikipedia, after Luke Lindemann's multilingual corpus (2021)."""

import re
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from wv157 import languages
from wv157.config.sample import SampleSettings
from wv157.config.sources import SourceSettings
from wv157.errors import ConfigError, InputError
from wv157.progress import Progress, silent
from wv157.sources.unit import Unit
from wv157.sources.wiki_dump import Article
from wv157.sources.wiki_dump.pages import dump_articles
from wv157.sources.wiki_dump.whole_files import noting_failure, whole_dumps
from wv157.sources.wiki_dump.wikimedia import list_dumps
from wv157.sources.wiki_sample.output import ChartRow, SampleFolder
from wv157.sources.wiki_sample.selection import select
from wv157.storage import Storage


class SampleResult(NamedTuple):
    rows: list[ChartRow]
    """This run's lines of the chart."""
    failures: list[str]
    """Dumps that were missing, cut or corrupt. The sample has what could be read of them."""


def build_sample(
    wikis: Sequence[str],
    out: str,
    settings: SampleSettings,
    sources: SourceSettings,
    storage: Storage,
    progress: Progress = silent,
) -> SampleResult:
    """Each of `wikis` is a dump, a folder or glob of dumps, or a language to get from `sources.dumps_url`."""
    dumps, to_download = _dumps_and_codes(wikis, sources, storage)
    codes = list(dict.fromkeys([*dumps, *to_download]))
    folder = SampleFolder(out, storage)
    result = SampleResult([], [])

    def articles_of(code: str, dropped: Counter[str]) -> Generator[Article, None, None]:
        """Closing this closes the file, which ends its download."""
        try:
            units = dumps.get(code, []) + (_published(code, sources, storage) if code in to_download else [])
        except InputError as error:
            result.failures.append(str(error))
            return
        for unit in units:
            with noting_failure(unit.name, result.failures):
                yield from dump_articles(
                    unit, sources, storage, dropped, max_lines=settings.max_lines, main_page=False
                )

    for done, code in enumerate(codes):
        progress("sample", done, len(codes), "languages")
        dropped: Counter[str] = Counter()
        earlier_failures = len(result.failures)
        with closing(articles_of(code, dropped)) as articles:
            selection = select(articles, languages.get(code), settings)
        selection.dropped.update(dropped)
        # A dump that could not be read at all must not erase an earlier sample.
        if selection.entries or len(result.failures) == earlier_failures:
            result.rows.extend(folder.write(languages.get(code), selection))
    progress("sample", len(codes), len(codes), "languages")
    return result


def _dumps_and_codes(
    wikis: Sequence[str], sources: SourceSettings, storage: Storage
) -> tuple[dict[str, list[Unit]], list[str]]:
    """The given dumps by language, and the languages to download. A path wins over a code."""
    dumps: dict[str, dict[str, Unit]] = {}
    codes = []
    for wiki in wikis:
        try:
            for unit in whole_dumps(wiki, sources, storage):
                dumps.setdefault(unit.language or languages.UNDETERMINED, {})[unit.url] = unit
        except ConfigError:
            if not re.fullmatch(r"[\w ,-]+", wiki):
                raise
            codes += [_with_a_wikipedia(name) for name in wiki.split(",") if name.strip()]
    return {code: list(units.values()) for code, units in dumps.items()}, codes


def _with_a_wikipedia(name: str) -> str:
    try:
        code = languages.resolve(name)
    except ConfigError as error:
        raise ConfigError(f"no such file or folder, and {error}") from None
    if not languages.get(code).wiki:
        raise ConfigError(f"{name}: no such file or folder, and no Wikipedia that we know has this code")
    return code


def _published(code: str, sources: SourceSettings, storage: Storage) -> list[Unit]:
    dumps = list_dumps(sources.model_copy(update={"wikipedia": True}), [code], storage)
    return [replace(dump.whole, aliases=dump.aliases.url if dump.aliases else None) for dump in dumps]
