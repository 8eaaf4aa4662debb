"""The line filter's Unicode tables, and what one pass over a line finds: its noise and its script."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import icu
import numpy as np
import pyarrow as pa

from wv157.languages import UNSPACED_FOR_FILTERS, merged_script
from wv157.native import _screen
from wv157.text.alphabet import spans
from wv157.text.arrow import text_and_offsets
from wv157.text.casing import lower

NOISE = ("no_letters", "mojibake", "decorative", "few_letters", "spaced_out", "repetitive")

_TABLE_SIZE = 0x34000  # past the last ideograph
_APOSTROPHES = "'‘’ʻʼ`´׳"
# Spellings that keyboards mix up: Romanian's comma and cedilla, and the two sigmas of lower-cased Greek.
_VARIANTS = {"ș": "ş", "ț": "ţ", "ς": "σ", **dict.fromkeys(_APOSTROPHES, "'")}


def _properties() -> Sequence[str]:
    """One ICU set for each bit, in the order of `Property` in native/screen/characters.h."""
    trail_bytes = bytes(range(0x80, 0xC0))
    return (
        "[[:L:][:M:]]",
        "[:Lu:]",
        "[:Ll:]",
        "[:White_Space:]",
        "[[[:Hani:][:Hira:][:Kana:][:Hang:][:Ethi:][:Yiii:][:Cans:][:Cher:][:Vaii:]]&[:L:]]",
        "[[:Hani:]&[:L:]]",
        UNSPACED_FOR_FILTERS,
        f"[{_APOSTROPHES}]",
        # Joiners, the soft hyphen, the tatweel, and the vowel points of Arabic and Hebrew.
        r"[[[:DI:]-[\u200B]]\u0640\u064B-\u0652\u0591-\u05BD\u05BF\u05C1\u05C2]",
        r"[[:NFC_QC=No:][[:NFC_QC=Maybe:]&[\u0300-\u036F\u0653-\u0655\u1160-\u11FF\u3099\u309A]]]",
        r"[\u0300-\u036F\u0489]",
        # Mathematical, circled, squared and full-width letters, and small capitals.
        r"[[[:dt=font:][:dt=circle:][:dt=wide:]&[:Alphabetic:]]\U0001F130-\U0001F189\u1D00-\u1D22ʀʙʜʟɢɴʏꜰꜱ]",
        r"[\uFFFD\u0080-\u009F\uE000-\uF8FF]",
        # The rest find mojibake: UTF-8 that was read as Windows-1252 or Windows-1251.
        # Only the lead bytes of common scripts: É and ß also come before quotation marks in good text.
        "[ÂÃÄÅÎÏÐÑ×ØÙÚÛ]",
        "[à-í]",
        f"[[{trail_bytes.decode('cp1252', 'ignore')}]-[:White_Space:]]",
        "[РС]",
        f"[{trail_bytes.decode('cp1251', 'ignore')}]",
        "[[À-ÿ]&[:L:]]",
    )


@cache
def _tables() -> tuple[_screen.Characters, tuple[str, ...]]:
    table = np.zeros((_TABLE_SIZE, 2), np.uint32)
    properties, folded = table.T
    for bit, pattern in enumerate(_properties(), start=8):
        for span in spans(pattern):
            properties[span] |= 1 << bit
    scripts = [""]
    for number in range(2, icu.Char.getIntPropertyMaxValue(icu.UProperty.SCRIPT) + 1):
        letters = icu.UnicodeSet().applyIntPropertyValue(icu.UProperty.SCRIPT, number)
        if letters.retainAll(icu.UnicodeSet("[[:L:][:M:]]")).isEmpty():
            continue
        name = merged_script(icu.Script(number).getShortName())
        if name not in scripts:
            scripts.append(name)
        for span in spans(letters):
            properties[span] |= scripts.index(name)
    folded[:] = np.arange(_TABLE_SIZE)
    for character in (*icu.UnicodeSet("[:Changes_When_Lowercased:]"), *_VARIANTS):
        small = character.lower()[0]
        folded[ord(character)] = ord(_VARIANTS.get(small, small))
    return _screen.Characters(table), tuple(scripts)


def script_names() -> tuple[str, ...]:
    """The ISO 15924 code for each script number of `LineTraits`. Number 0 is no script."""
    return _tables()[1]


def script_mask(scripts: Iterable[str]) -> np.ndarray:
    """For each script number, whether it is one of `scripts`."""
    wanted = set(map(merged_script, scripts))
    return np.array([name in wanted for name in script_names()])


def splitter(language: str) -> _screen.WordSplitter:
    return _screen.WordSplitter(_tables()[0], lower("I", language) != "i")


def to_arrow(lines: Iterable[str]) -> pa.LargeStringArray:
    return pa.array(lines, pa.large_string())


def buffers(lines: pa.LargeStringArray) -> _screen.LineBuffers:
    """The kernel's view of the lines, without a copy."""
    text, offsets = text_and_offsets(lines)
    return _screen.LineBuffers(offsets, text)


def excerpts(lines: pa.LargeStringArray, rows: np.ndarray) -> pa.LargeStringArray:
    """Those rows, with four even stretches in place of a line of over 8 KB."""
    return pa.LargeStringArray.from_buffers(
        len(rows), *map(pa.py_buffer, _screen.excerpts(buffers(lines), rows))
    )


class LineTraits(NamedTuple):
    noise: np.ndarray
    """0 for a clean line, else 1 + an index into `NOISE`."""
    script: np.ndarray
    capitals: np.ndarray
    decomposed: np.ndarray
    """Whether NFC may change the line."""


def survey(lines: pa.LargeStringArray) -> LineTraits:
    found = np.empty((len(lines), 4), np.uint8)
    _tables()[0].survey(buffers(lines), found)
    return LineTraits(found[:, 0], found[:, 1], found[:, 2] > 0, found[:, 3] > 0)
