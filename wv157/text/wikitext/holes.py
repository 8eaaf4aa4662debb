"""Removed markup leaves a marker, a hole, so that the punctuation around it can be tidied at the end."""

import re
from collections import Counter

# XML cannot carry these characters, so they never belong to a page's text.
HOLE = "\x00"
BREAK = "\x01"
"""A line break that must not start a new line of markup, such as <br> inside a list item."""
GAP = "\x02"
"""A hole where a word of the sentence stood."""

_HOLES = re.compile(r"(\0(?:[ ,;，、]{0,4}+\0)*+ *+)")
_BRACKETS = re.compile(r"[(（]([^()（）\0\n]*+\0(?:[^()（）\n]|[(（][^()（）\n]*+[)）])*+)[)）]")
_PARTS = re.compile(r"([,;，；、،؛])")
_SAYS_SOMETHING = re.compile(r"[^\W_]").search
_LONGEST_LABEL = 40

_PAIRS = {'""', "''", "“”", "„“", "‘’", "«»", "「」", "『』", "《》", "〈〉", "[]", "()", "（）", "//", "⟨⟩"}
_OPENERS = frozenset("(（[「『“„")
_PAUSES = frozenset(",;:，；：、،؛")
_STOPS = frozenset(".!?。！？।؟۔)）]」』")


def without_markers(text: str) -> str:
    for character in (HOLE, BREAK, GAP, "\r"):
        if character in text:  # far quicker than a replace that finds nothing
            text = text.replace(character, "")
    return text


def remove_nested(text: str, delimiter: re.Pattern[str], reason: str, dropped: Counter[str]) -> str:
    """Remove regions such as tables. `delimiter` matches both ends, and its first group only a closing one.

    An end without a partner stays, so that a table that a template closes does not swallow the page.
    """
    starts: list[int] = []
    spans: list[tuple[int, int]] = []
    for match in delimiter.finditer(text):
        if not match[1]:
            starts.append(match.start())
        elif starts:
            start = starts.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, match.end()))
    if not spans:
        return text
    dropped[reason] += len(spans)
    kept_from = [0, *(end for _, end in spans)]
    kept_to = [*(start for start, _ in spans), len(text)]
    return BREAK.join(text[start:end] for start, end in zip(kept_from, kept_to, strict=True))


def close_up(text: str) -> str:
    """Remove the holes, with the brackets, quotes and commas that held nothing else."""
    if HOLE not in text:
        return text
    first, *rest = _HOLES.split(_BRACKETS.sub(_mend_brackets, text))
    pieces = [first]
    for gap, after in zip(rest[::2], rest[1::2], strict=True):
        before = pieces.pop()
        pieces += filter(None, _join(before, gap, after))
        if not pieces:
            pieces.append("")
    return "".join(pieces)


def _mend_brackets(match: re.Match[str]) -> str:
    """`(German: ∅; born 1879)` becomes `(born 1879)`, and `(∅, ∅)` a hole."""
    inside = match[1]
    if "(" in inside or "（" in inside:
        inside = _BRACKETS.sub(_mend_brackets, inside)
    pieces = _PARTS.split(inside)
    kept: list[str] = []
    for separator, part in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        if not _is_empty(part):
            kept += (separator, part) if kept else (part,)
    return match[0][0] + "".join(kept).strip(" ") + match[0][-1] if kept else HOLE


def _is_empty(part: str) -> bool:
    if HOLE not in part:
        return not part.strip()
    text = part.strip(" \0")
    return not _SAYS_SOMETHING(text) or (text[-1] in ":：" and len(text) < _LONGEST_LABEL)


def _join(before: str, gap: str, after: str, pairs_left: int = 2) -> tuple[str, str, str]:
    left = before.rstrip(" ")
    last, following = left[-1:], after[:1]
    space = " " if len(left) < len(before) or " " in gap else ""
    # A straight quote after a word or before a space closes a quotation, and is not one of an empty pair.
    closes_a_quotation = last in "\"'/" and (space or left[-2:-1].isalnum())
    if pairs_left and last + following in _PAIRS and not closes_a_quotation:
        rest = after[1:].lstrip(" ")
        return _join(left[:-1], after[1 : len(after) - len(rest)], rest, pairs_left - 1)
    if last in _OPENERS or last in ("", "\n"):
        return left, "", after[1:].lstrip(" ") if following in _PAUSES or following == "." else after
    if following in _PAUSES or following in _STOPS:
        if last in _PAUSES:
            return left[:-1], "", after
        if last == following and last in ".。।":
            return left, "", after[1:]
        # A space after the hole alone is the author's, as before a French colon.
        return left, space if len(left) == len(before) else "", after
    return left, space, after
