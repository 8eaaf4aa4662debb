"""Wikitext to running text: passes that take linear time, in the order in which MediaWiki reads markup."""

import re
from collections import Counter

from wv157.text.wikitext import blocks, gaps, holes, inline, links, tags, templates, variants
from wv157.text.wikitext.dialect import Dialect

_HAS_LETTER = re.compile(r"[^\W\d_]").search


def plain_text(wikitext: str, dialect: Dialect, dropped: Counter[str], title: str = "") -> str:
    """The running text of a page, a paragraph a line. What is left out is counted in `dropped`."""
    text = holes.without_markers(wikitext)
    text = tags.remove_opaque(text)
    text = templates.expand(text, dialect, title, dropped)
    text = links.resolve_prefixed(text, dialect, dropped)
    text = tags.remove_html(text, dropped)
    if dialect.variants:
        text = variants.choose(text, dialect.variants)
    text = inline.remove_switches(text)
    text = blocks.remove_tables(text, dropped)
    text = "\n".join(blocks.paragraphs(text, dropped))
    text = links.resolve(text)
    text = inline.remove_emphasis(text)
    text = inline.remove_lines_with_pipes(text, dropped)
    text = inline.decode_entities(text)
    text = inline.remove_strays(tags.remove_shown_tags(text))
    text = holes.close_up(gaps.remove_sentences(text, dialect.language, dropped))
    lines = list(filter(None, map(_single_spaced, text.split("\n"))))
    kept = [line for line in lines if _HAS_LETTER(line)]
    if len(kept) < len(lines):
        dropped["line_without_letters"] += len(lines) - len(kept)
    return "\n".join(kept)


def _single_spaced(line: str) -> str:
    # Every kind of space but the plain one is unprintable, and most lines need no splitting.
    return line.strip() if line.isprintable() and "  " not in line else " ".join(line.split())
