"""The kernels' tables: of the characters that are not letters, and of the words that they look for."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import icu
import numpy as np

from wv157.native import _clean

_NO_MARK = 10
# ICU sets, in the order of `Mark` in native/clean/marks.h. A later one wins.
_MARKS = (
    "[:Zs:]",
    r"[[:So:][|/\\_#*=<>\[\]\{\}\&\$~\^•｜【】→]-[°©®™]]",
    "[\\:：]",
    "[…]",
    "[.]",
    r"[\-‐‑‒–−－]",
    "[(（]",
    "[)）]",
    "[+＋]",
    "[@＠]",
)


@cache
def marks() -> _clean.Marks:
    table = np.full(0x10000, _NO_MARK, np.uint8)
    for mark, pattern in enumerate(_MARKS, start=_NO_MARK + 1):
        for first, last in icu.UnicodeSet(pattern).ranges():
            table[ord(first) : ord(last) + 1] = mark
    for digit in icu.UnicodeSet(r"[[:Nd:]&[\u0000-\uFFFE]]"):
        table[ord(digit)] = icu.Char.charDigitValue(digit)
    return _clean.Marks(table)


@cache
def word_lists() -> dict[str, list[str]]:
    lists = tomllib.loads((files(__package__) / "words.toml").read_text(encoding="utf-8"))
    return {name: [word.replace("_", " ") for word in words.split()] for name, words in lists.items()}


def stem_finder(stems: Iterable[tuple[str, int]]) -> _clean.Stems:
    """Finds each stem in lower case, in capitals or capitalised, and gives its number."""
    numbers = {
        spelling: number
        for stem, number in stems
        for spelling in (stem, stem.upper(), stem.title(), stem.capitalize())
    }
    longest_first = sorted(numbers, key=len, reverse=True)
    return _clean.Stems(longest_first, [numbers[spelling] for spelling in longest_first])
