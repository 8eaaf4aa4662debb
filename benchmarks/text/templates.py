"""Which templates stand in lines of prose, and which of them the extractor does not know."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wv157.sources.wiki_dump import read_site
from wv157.sources.wiki_dump.export_xml import ExportReader
from wv157.text.wikitext import Dialect, plain_text, tags

_BRACES = re.compile(r"\{\{|\}\}")
# A template is replaced by one character of a private-use plane, which passes through the extractor.
_FIRST_MARK = 0x100000
_MARK = re.compile("[\U00100000-\U0010fffd]")
_WORD = re.compile(r"[^\W\d_]+")
_LINK_WITH_PREFIX = re.compile(r"\[\[[^\[\]|]*:[^\[\]]*\]\]")


class Occurrence(NamedTuple):
    source: str
    before: str
    after: str
    in_second_half: bool
    """Of its dump's pages."""


def in_prose(dump: Path) -> tuple[Dialect, list[Occurrence]]:
    """Every outermost template that shares a line with words, if that line is running text."""
    with dump.open("rb") as stream:
        site = read_site(stream, dump.name)
        stream.seek(0)
        pages = [p.text for p in ExportReader(stream).pages() if p.text and p.ns in (None, "0")]
    dialect = Dialect.of(site.language, (name for key, name in site.namespaces if key in (-2, 6, 14)))
    return dialect, [
        Occurrence(*found, in_second_half=2 * number >= len(pages))
        for number, page in enumerate(pages)
        for found in _on_page(page, dialect)
    ]


def is_unknown(occurrence: Occurrence, dialect: Dialect) -> bool:
    """Asks the extractor, with the template between two words, so that its place makes no difference."""
    word = (_WORD.findall(occurrence.before) or _WORD.findall(occurrence.after) or ["word"])[-1]
    dropped: Counter[str] = Counter()
    plain_text(f"{word} {word} {occurrence.source} {word}.", dialect, dropped, "Title")
    return dropped["unknown_inline_template"] > 0


def _on_page(page: str, dialect: Dialect) -> Iterator[tuple[str, str, str]]:
    text, sources = _marked(tags.remove_opaque(page))
    # A line of templates alone (a box, a notice) must not be joined to the paragraph below it.
    lines = (
        line if _WORD.search(_LINK_WITH_PREFIX.sub("", line)) else _MARK.sub("", line)
        for line in text.split("\n")
    )
    prose = plain_text("\n".join(lines), dialect, Counter())
    for mark in _MARK.finditer(prose):
        start, end = mark.span()
        yield sources[mark[0]], prose[max(0, start - 40) : start], prose[end : end + 40]


def _marked(text: str) -> tuple[str, dict[str, str]]:
    text = _MARK.sub("", text)
    pieces, sources = [], {}
    depth = start = copied = 0
    for braces in _BRACES.finditer(text):
        if braces[0] == "{{":
            start = start if depth else braces.start()
            depth += 1
        elif depth and not (depth := depth - 1):
            mark = chr(_FIRST_MARK + len(sources))
            sources[mark] = text[start : braces.end()]
            pieces += text[copied:start], mark
            copied = braces.end()
    return "".join(pieces) + text[copied:], sources
