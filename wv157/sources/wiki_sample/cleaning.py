"""The cleaned text: standard spelling, lower case, one script, and only the punctuation of its words."""

from collections import Counter
from collections.abc import Sequence

import regex

from wv157 import languages
from wv157.text.casing import lower
from wv157.text.normalize import standard_text, standard_words

RARE = 0.0001
_ALPHABETS = frozenset({"Latn", "Grek", "Cyrl", "Arab", "Hebr"})

# Every language keeps an apostrophe inside a word. In these it may also begin or end one.
_APOSTROPHE_IS_A_LETTER = frozenset({
    "ace", "ay", "bcl", "bug", "ch", "chy", "ff", "gn", "gor", "ha", "haw", "ig", "jbo", "mad", "mg", "mi",
    "nia", "nv", "qu", "sm", "so", "tet", "to", "tt", "ty", "uz", "xh", "af", "gd", "nap",
})  # fmt: skip
# A hyphen writes a glottal stop, or joins the syllables of a romanised word.
_HYPHEN_IS_A_LETTER = frozenset({"bcl", "ceb", "ilo", "pag", "pam", "tl", "war", "cdo", "hak", "nan"})

_APOSTROPHES = "'’‘ʽ`´"
_QUOTED = regex.compile(r"(?<![\p{L}\p{M}])['‘](\p{L}[^'‘’\n]{0,200}+)['’](?!\p{L})")
# Soft hyphens, direction marks, and the Arabic stretch even at a word's end.
_SILENT = regex.compile(r"[[\p{Cf}ـ]--[\u200b-\u200d]]", regex.V1)


def clean(paragraphs: Sequence[str], language: str, script: str) -> list[str]:
    """A line for each paragraph that has a word left, with one space between words."""
    text = lower(standard_text(_SILENT.sub("", "\n".join(paragraphs)), language), language)
    if language in _APOSTROPHE_IS_A_LETTER:
        text = _QUOTED.sub(r" \1 ", text)
    word = _word_pattern(language, script)
    lines = [" ".join(word.findall(line)) for line in text.split("\n")]
    # The palochka's standard form is a capital.
    lines = [lower(line, language) for line in standard_words(lines, language)]
    if script in _ALPHABETS:
        rare = dict.fromkeys(map(ord, _rare_characters(lines)))
        lines = [" ".join(word.findall(line.translate(rare))) for line in lines] if rare else lines
    return [line for line in lines if line]


def _word_pattern(language: str, script: str) -> regex.Pattern[str]:
    names = languages.get("ja").scripts if script == "Hani" and language == "ja" else (script,)
    scripts = "".join(rf"\p{{scx={name}}}" for name in names)
    # Burmese writes four grammatical words with signs that Unicode files under punctuation.
    letter = rf"[[[{scripts}]&&\p{{L}}]{'၌-၏' if script == 'Mymr' else ''}]"
    mark = r"[\p{M}\u02b9-\u02c1]"
    inner = _APOSTROPHES + "\u200c\u200d" + ("·" if script == "Latn" else "")
    inner += '"״׳' if script == "Hebr" else ""
    inner += r"\-" if language in _HYPHEN_IS_A_LETTER else ""
    before, after = "ʻʼ", "\u200d" + ("'׳" if script == "Hebr" else "")
    if language in _APOSTROPHE_IS_A_LETTER:
        before, after = before + _APOSTROPHES, after + _APOSTROPHES
    syllables = rf"{letter}(?:{letter}|{mark})*+"
    joint = rf"[{inner}]{mark}*+"
    return regex.compile(
        rf"[{before}]?{syllables}(?:{joint}(?:{syllables}|(?<={mark})))*+[{after}]?", regex.V1
    )


def _rare_characters(lines: Sequence[str]) -> list[str]:
    counts = Counter("".join(lines).replace(" ", ""))
    least = RARE * counts.total()
    return [character for character, count in counts.items() if count < least]
