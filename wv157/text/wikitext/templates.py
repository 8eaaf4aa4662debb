"""Finds templates by matching braces as MediaWiki does. Inline ones give their text, the rest a marker."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from wv157.text.wikitext import gaps
from wv157.text.wikitext.arguments import Arguments, read_arguments
from wv157.text.wikitext.dialect import Dialect, name_key
from wv157.text.wikitext.holes import GAP, HOLE
from wv157.text.wikitext.inline_templates import renderer_for
from wv157.text.wikitext.inline_templates.kinds import SOUND, listing
from wv157.text.wikitext.inline_templates.shapes import guess

# Each level of nesting reads its arguments again, so this limit keeps the time linear.
MAX_INLINE_DEPTH = 6
_LONGEST_GUESS = 120

# Two searches that each start with a literal take half the time of one that has a choice.
_BRACES = re.compile(r"\{\{\{*"), re.compile(r"\}\}\}*")
_NAME = re.compile(r"\{\{\s*+(?i:(?:safe)?subst:|template:)?+(#tag:ref|[^|{}:]{0,80}+)([|:]|\}\})")
_BOX = re.compile(r"\n *+\|")
# Each Wikivoyage names its listings (see, eat, sleep) in its own way, but they share their parameters.
_LISTING = re.compile(r"directions *+=")


class _Template(NamedTuple):
    start: int
    end: int
    children: list["_Template"]


def expand(text: str, dialect: Dialect, title: str, dropped: Counter[str]) -> str:
    return _Expansion(text, dialect, title, dropped).between(0, len(text), _outermost(text), 0)


def _outermost(text: str) -> list[_Template]:
    """A run of braces closes the nearest open run, three at a time (a parameter) or else two."""
    spans: list[_Template] = []
    opened: list[tuple[int, int, int]] = []
    for position, end in sorted(run.span() for braces in _BRACES for run in braces.finditer(text)):
        if text[position] == "{":
            opened.append((position, end - position, len(spans)))
            continue
        while opened and end - position > 1:
            start, count, siblings = opened.pop()
            used = 3 if count > 2 and end - position > 2 else 2
            position += used
            count -= used
            if count > 1:
                opened.append((start, count, siblings))
            spans[siblings:] = [_Template(start + count, position, spans[siblings:])]
    return spans


@dataclass(frozen=True)
class _Expansion:
    text: str
    dialect: Dialect
    title: str
    dropped: Counter[str]

    def between(self, start: int, end: int, spans: list[_Template], depth: int) -> str:
        pieces: list[str] = []
        for span in spans:
            pieces.append(self.text[start : span.start])
            pieces.append(self._visible(span, depth, pieces) or HOLE)
            start = span.end
        pieces.append(self.text[start:end])
        return "".join(pieces)

    def _visible(self, span: _Template, depth: int, pieces: list[str]) -> str:
        """`pieces` is the text before the template."""
        head = _NAME.match(self.text, span.start, span.end)
        if not head or depth > MAX_INLINE_DEPTH:
            return ""
        if name_key(head[1]) in self.dialect.pagename_words:
            return self.title
        render = renderer_for(head[1] + ":" if head[2] == ":" else head[1], self.dialect.language)
        if not render and depth == 0 and _LISTING.search(self.text, span.start, span.end):
            return listing(self._arguments(span, head.end(), depth))
        if callable(render):
            text = render(self._arguments(span, head.end(), depth))
        else:
            text = GAP if render is None else render
        if text not in (GAP, SOUND):
            return text
        before = gaps.last_of(pieces)
        if text == GAP:
            if not self._stands_as_a_word(span, depth, before):
                return ""
            text = self._unknown(span, head, depth, before, is_listed=render is not None)
        return GAP * gaps.follows_a_common_word(before) if text == SOUND else text

    def _unknown(self, span: _Template, head: re.Match[str], depth: int, before: str, is_listed: bool) -> str:
        if not is_listed and span.end - span.start <= _LONGEST_GUESS:
            arguments = self._arguments(span, head.end(), depth)
            guessed = guess(head[1].strip(), arguments, before[-12:], self.dialect.language)
            if guessed is not None and guessed != GAP:
                return guessed
        self.dropped["unknown_inline_template"] += 1
        return "" if _BOX.search(self.text, span.start, span.end) else GAP

    def _arguments(self, span: _Template, start: int, depth: int) -> Arguments:
        if start == span.end:
            return Arguments()
        return read_arguments(self.between(start, span.end - 2, span.children, depth + 1))

    def _stands_as_a_word(self, span: _Template, depth: int, before: str) -> bool:
        after = self.text[span.end : span.end + gaps.CONTEXT]
        is_a_whole_argument = depth > 0 and before[-1:] in "|=" and after.startswith(("|", "}}"))
        return is_a_whole_argument or gaps.stands_as_a_word(before, after)
