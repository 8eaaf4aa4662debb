"""A gap is a lost word. Its sentence goes, since it would give words false neighbours."""

import re
import unicodedata
from collections import Counter

from wv157.text.wikitext.holes import BREAK, GAP, HOLE

CONTEXT = 24
"""How many characters on each side are enough to tell a word's place."""

_FULL_STOPS = "。．｡！？।॥৷؟۔։።။។།"
"""Those that need no space after them."""
_UNSEEN = " \t'" + HOLE
_STARTS_A_SENTENCE = frozenset(".!?…\n" + _FULL_STOPS + BREAK)
_MARKUP = frozenset("}|=*#>")
_LEADS_TO_A_WORD = frozenset("(（«„「『《〈$£€¥’")
_JOINS_WORDS = ("-", "–", "/")
_QUOTES = frozenset({'""', "“”", "””"})
_GOES_ON = re.compile(r", |['’]s ")
_LINE_MARKUP = re.compile(r"(?:^|\n)[:;]+$")
_LOWER_CASE_WORD = re.compile(r"(?:^|[ (])(\w+) $")
_SHORT_FIRST_WORD = re.compile(r"[.!?]\0* [^\W\d_]{1,3} $")

_BRACKETS = re.compile(r"[(（](?:[^()（）]|[(（][^()（）]*+[)）])*+[)）]")
_PARTS = re.compile(r"([;；؛，、]|[,،](?= \D))")
_CLOSERS = r"[\"'”’»“)）」』\0]*+"
_SENTENCE_END = re.compile(
    rf"[.!?…]{_CLOSERS}\s[\s\0]*+|[{_FULL_STOPS}]{_CLOSERS}\s*+|(?<=[ก-๛]) (?=[ก-๛])"  # Thai has only spaces
)
_LAST_WORD = re.compile(r"[^\s.(]*$")
# Those that stand before a name, a noun or a number, in the larger wikis' languages.
_ABBREVIATIONS = frozenset(
    re.findall(
        r"\S+",
        "mrs prof gen col rev sgt capt gov sen vol approx etc ca vs "
        "bzw mio mrd sog vgl ggf inkl evtl geb hl rd env av apr ste mme mlle sra dra sta sto avda aprox "
        "sig dott avv resp ong ok tys mln mld ul im św ks np tzw tzv inż płk "
        "им ім св ул вул пос ок бл тыс тис млн млрд ген проф акад кн оз напр див डॉ",
    )
)
# Where "3." is "third". Elsewhere a full stop after a number ends the sentence.
_DOTTED_ORDINALS = frozenset(
    re.findall(
        r"\S+", "de als gsw bar nds lb da no nb nn is fo fi et lv ltg pl cs sk sl hr bs sr sh hu tr eu"
    )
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
        if is_a_footnote:
            return False
        if last == "." and before.endswith(" ") and _last_word(left, len(left) - 1).lower() in _ABBREVIATIONS:
            return True
        if _GOES_ON.match(after):
            return before[-1:] in " \n"
        return following.islower() and after.startswith(" ")
    if last in _LEADS_TO_A_WORD or " " in before[len(left) :]:
        return True
    if (before.endswith(_JOINS_WORDS) and before[-2:-1].isalnum()) or before[-1] + after[:1] in _QUOTES:
        return True
    if before.endswith("'") and not before.endswith("''"):  # l'{{...}}
        return True
    # Without a space on either side: inside a word, or in a script that has none.
    return (_is_letter(before[-1]) or last in "、，") and _is_letter(after[:1] or " ")


def follows_a_common_word(before: str) -> bool:
    """A pronunciation after a name is an aside, but "is pronounced" cannot do without it."""
    word = _LOWER_CASE_WORD.search(before)
    return bool(word and (word[1].islower() or _SHORT_FIRST_WORD.search(before)))  # "The", "In"


def _last_word(text: str, end: int) -> str:
    word: str = _LAST_WORD.findall(text[max(0, end - 8) : end])[0]
    return word


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"


def remove_sentences(text: str, language: str, dropped: Counter[str]) -> str:
    if GAP not in text:
        return text
    lines = text.split("\n")
    return "\n".join(_whole_sentences(line, language, dropped) if GAP in line else line for line in lines)


def _whole_sentences(line: str, language: str, dropped: Counter[str]) -> str:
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
    for sentence in _sentences(_BRACKETS.sub(without_asides, line), language):
        if GAP not in sentence:
            kept.append(sentence)
        elif _HAS_LETTER(sentence):
            dropped["sentence_with_gap"] += 1
    return "".join(kept)


def _sentences(line: str, language: str) -> list[str]:
    """In doubt two sentences are taken for one, so that no half of a sentence stays."""
    ends = [end.end() for end in _SENTENCE_END.finditer(line) if _is_an_end(line, end, language)]
    return [line[start:end] for start, end in zip([0, *ends], [*ends, len(line)], strict=True)]


def _is_an_end(line: str, end: re.Match[str], language: str) -> bool:
    following = line[end.end() : end.end() + 1]
    if following.islower() and not "ა" <= following <= "ჿ":  # Georgian has no capitals
        return False
    if end[0][0] != "." or HOLE in end[0]:
        return True
    word = _last_word(line, end.start())
    if word.lower() in _ABBREVIATIONS:
        return False
    if word.isdigit():
        return len(word) > 2 or language not in _DOTTED_ORDINALS
    if len(word) == 2:  # "Dr. Holt", "pp. 5"
        return not (word.istitle() or (word.islower() and (following.isdigit() or following == GAP)))
    return len(word) != 1
