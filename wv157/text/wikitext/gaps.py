"""A gap is a lost word. Its sentence goes, since it would give words false neighbours."""

import re
import unicodedata
from collections import Counter

from wv157.text.wikitext.holes import BREAK, GAP, HOLE

CONTEXT = 24
"""How many characters on each side are enough to tell a word's place."""

_UNSEEN = " \t'" + HOLE
_STARTS_A_SENTENCE = frozenset(".!?…。！？।॥؟۔։።။។\n" + BREAK)
_MARKUP = frozenset("}|=*#>")
_LEADS_TO_A_WORD = frozenset("(（«„「『$£€¥’")
_LINE_MARKUP = re.compile(r"(?:^|\n)[:;]+$")
_LOWER_CASE_WORD = re.compile(r"(?:^|[ (])(\w+) $")

_BRACKETS = re.compile(r"[(（](?:[^()（）]|[(（][^()（）]*+[)）])*+[)）]")
_PARTS = re.compile(r"([;；؛，、]|[,،](?= \D))")
_CLOSERS = r"[\"'”’»“)）」』\0]*+"
_SENTENCE_END = re.compile(
    rf"[.!?…]{_CLOSERS}\s[\s\0]*+|[。！？।॥؟۔։።။។]{_CLOSERS}\s*+|(?<=[ก-๛]) (?=[ก-๛])"  # Thai has only spaces
)
_LAST_WORD = re.compile(r"[^\s.(]*$")
_ABBREVIATIONS = frozenset(
    {
        "mrs",
        "prof",
        "gen",
        "col",
        "rev",
        "sgt",
        "sra",
        "ste",
        "vol",
        "approx",
        "bzw",
        "env",
        "etc",
        "им",
        "св",
    }
)
_HAS_LETTER = re.compile(r"[^\W\d_]").search


def last_of(pieces: list[str]) -> str:
    """The end of the text that these pieces make."""
    return "".join([piece[-CONTEXT:] for piece in pieces[-7:]])[-CONTEXT:]


def stands_as_a_word(before: str, after: str) -> bool:
    """Whether markup between these two texts is part of a sentence. A footnote or a box is not."""
    if before.endswith("''") and after.startswith("''"):
        return True
    left, right = before.rstrip(_UNSEEN), after.lstrip(_UNSEEN)
    last, following = left[-1:], right[:1]
    if not last or last in _STARTS_A_SENTENCE or last in _MARKUP or _LINE_MARKUP.search(left):
        is_a_footnote = last in _STARTS_A_SENTENCE and last != "\n" and before.endswith(last)
        return following.islower() and after.startswith(" ") and not is_a_footnote
    if last in _LEADS_TO_A_WORD or " " in before[len(left) :]:
        return True
    if before.endswith("'") and not before.endswith("''"):  # l'{{...}}
        return True
    # Without a space on either side: inside a word, or in a script that has none.
    return (_is_letter(before[-1]) or last in "、，") and _is_letter(after[:1] or " ")


def follows_a_common_word(before: str) -> bool:
    """A pronunciation after a name is an aside, but "is pronounced" cannot do without it."""
    word = _LOWER_CASE_WORD.search(before)
    return bool(word and word[1].islower())


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"


def remove_sentences(text: str, dropped: Counter[str]) -> str:
    if GAP not in text:
        return text
    return "\n".join(_whole_sentences(line, dropped) if GAP in line else line for line in text.split("\n"))


def _whole_sentences(line: str, dropped: Counter[str]) -> str:
    def without_asides(brackets: re.Match[str]) -> str:
        """A sentence is whole without the part of its brackets that has the gap."""
        if GAP not in brackets[0]:
            return brackets[0]
        inside = _BRACKETS.sub(without_asides, brackets[0][1:-1])
        dropped["aside_with_gap"] += GAP in inside
        if GAP in inside and ("(" in inside or "（" in inside):
            return HOLE
        parts = (HOLE if GAP in part else part for part in _PARTS.split(inside))
        return brackets[0][0] + "".join(parts) + brackets[0][-1]

    kept = []
    for sentence in _sentences(_BRACKETS.sub(without_asides, line)):
        if GAP not in sentence:
            kept.append(sentence)
        elif _HAS_LETTER(sentence):
            dropped["sentence_with_gap"] += 1
    return "".join(kept)


def _sentences(line: str) -> list[str]:
    """In doubt two sentences are taken for one, so that no half of a sentence stays."""
    ends = [end.end() for end in _SENTENCE_END.finditer(line) if _is_an_end(line, end)]
    return [line[start:end] for start, end in zip([0, *ends], [*ends, len(line)], strict=True)]


def _is_an_end(line: str, end: re.Match[str]) -> bool:
    following = line[end.end() : end.end() + 1]
    if following.islower() and not "ა" <= following <= "ჿ":  # Georgian has no capitals
        return False
    if end[0][0] != "." or HOLE in end[0]:
        return True
    word = _LAST_WORD.findall(line[max(0, end.start() - 8) : end.start()])[0]
    if word.lower() in _ABBREVIATIONS:
        return False
    if len(word) == 2:  # "Dr. Holt", "13. Mai", "ca. 5"
        return not (word.istitle() or word.isdigit() or following.isdigit() or following == GAP)
    return len(word) != 1
