"""What a run calibrates on: its Wikipedias and declared text as trusted text, and the rest as background."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

import pyarrow.compute as pc

from wv157.clean.personal import scrub
from wv157.config.lid import MOST_LINES, LidSettings
from wv157.corpus.extraction import Extractor
from wv157.corpus.lines import split_lines
from wv157.corpus.parts import passed_lines, read_rows
from wv157.corpus.tally import InputTally
from wv157.langid.line_filter.passages import join_short_lines
from wv157.langid.trusted_text import sample_pages
from wv157.sources.unit import Unit
from wv157.storage import Storage

TRUSTED_LINES_IN_ALL = 500_000
WIKI_PARTS_PER_LANGUAGE = 4
DECLARED_PARTS_PER_LANGUAGE = 200
LINES_PER_DECLARED_PAGE = 20
BACKGROUND_FILES = 4
BACKGROUND_LINES_PER_FILE = 50_000


def trusted_parts(parts: Iterable[tuple[Unit, str]]) -> dict[str, list[tuple[Unit, str]]]:
    """For each language, a few parts from all over its Wikipedia and its declared text."""
    chosen: dict[str, list[tuple[Unit, str]]] = {}
    for unit, url in sorted(parts, key=lambda pair: pair[0].rank):
        held = chosen.setdefault(str(unit.language), [])
        most = DECLARED_PARTS_PER_LANGUAGE if unit.source == "text" else WIKI_PARTS_PER_LANGUAGE
        if sum(other.source == unit.source for other, _ in held) < most:
            held.append((unit, url))
    return chosen


def trusted_lines(parts: Mapping[str, Sequence[tuple[Unit, str]]], storage: Storage) -> dict[str, list[str]]:
    limit = min(MOST_LINES, TRUSTED_LINES_IN_ALL // max(len(parts), 1))
    return {code: sample_pages(_page_lines(code, own, storage), limit) for code, own in sorted(parts.items())}


def background_files(units: Sequence[Unit]) -> list[Unit]:
    """A few files, with some to spare. The web comes before the user's own text, which is cleaner."""
    return sorted(units, key=lambda unit: (unit.source == "text", unit.rank))[: 3 * BACKGROUND_FILES]


def background_lines(files: Sequence[Unit], settings: LidSettings, extractor: Extractor) -> list[str]:
    heads = (
        list(islice(_long_lines(unit, settings, extractor), BACKGROUND_LINES_PER_FILE)) for unit in files
    )
    return [line for head in islice(filter(None, heads), BACKGROUND_FILES) for line in head]


def _page_lines(code: str, parts: Sequence[tuple[Unit, str]], storage: Storage) -> Iterator[tuple[str, str]]:
    for unit, url in parts:
        for group, rows in enumerate(read_rows(url, storage)):
            lines = passed_lines(rows, [code])
            if unit.source != "text":
                yield from zip(lines["url"].to_pylist(), lines["text"].to_pylist(), strict=True)
                continue
            # A book is one page, and its wrapped lines are too short to learn from one by one.
            for number, passage in enumerate(join_short_lines(lines["text"].combine_chunks())):
                yield f"{unit.label} {unit.start} {group} {number // LINES_PER_DECLARED_PAGE}", passage


def _long_lines(unit: Unit, settings: LidSettings, extractor: Extractor) -> Iterator[str]:
    """Unfiltered. If the file is damaged, extraction will say so."""
    for pages in extractor.batches(unit, InputTally()):
        lines = split_lines([page.body for page in pages], extractor.max_line_bytes).text
        if unit.source != "text":
            lines = lines.filter(pc.greater(pc.binary_length(lines), settings.min_length))
        if extractor.replace_personal:  # A profile holds some of their words, and is published.
            lines = scrub(lines).lines
        yield from join_short_lines(lines) if unit.source == "text" else lines.to_pylist()
