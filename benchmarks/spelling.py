"""What the normaliser merges in real text, whether respelt FLORES comes out the same, and what it costs."""

import argparse
import json
import lzma
import os
import re
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import icu

from tests.support.real_data import lid176_path, read_flores
from wv157 import languages
from wv157.config.tokens import TokenSettings
from wv157.langid.characters import to_arrow
from wv157.langid.labelling import Labeller
from wv157.langid.trusted_text import read_dumps
from wv157.storage import Storage
from wv157.text.normalize import standard_words
from wv157.text.tokenize import tokenize_lines

Rows = Iterator[Sequence[object]]
Respelling = Callable[[str], str]
SPEED_TAGS = (
    "eng_Latn fra_Latn uzn_Latn ron_Latn yor_Latn vie_Latn rus_Cyrl kaz_Cyrl ell_Grek heb_Hebr arb_Arab"
    " pes_Arab hye_Armn kat_Geor amh_Ethi hin_Deva ben_Beng tam_Taml mal_Mlym tha_Thai khm_Khmr mya_Mymr"
    " kor_Hang zho_Hans jpn_Jpan"
)


def letters(standard: str, typed: str) -> Respelling:
    return lambda line: line.translate(str.maketrans(standard, typed))


def pattern(standard: str, typed: str) -> Respelling:
    return partial(re.compile(standard).sub, typed)


def look_alikes(standard: str, typed: str) -> Respelling:
    """Inside words only: one with no letter of its own script left looks like a foreign word."""
    return lambda line: re.sub(rf"(?<=[^\W\d])[{standard}]", lambda one: typed[standard.index(one[0])], line)


def presentation_forms(line: str) -> str:
    return line.translate(_ISOLATED)


def new_tone_placement(line: str) -> str:
    moved = re.sub(
        r"(o)([̣̀́̃̉])([ae])\b|(?<![qQ])(u)([̣̀́̃̉])(y)\b",
        r"\1\3\2\4\6\5",
        unicodedata.normalize("NFD", line),
    )
    return unicodedata.normalize("NFC", moved)


_ISOLATED = {
    int(parts[1], 16): point
    for point in range(0xFE80, 0xFEF5)
    if (parts := unicodedata.decomposition(chr(point)).split())[0] == "<isolated>"
}
_INNER_APOSTROPHE = r"(?<=[^\W\d])['’‘ʻʼ](?=[^\W\d])"
_HALF_WIDTH = icu.Transliterator.createInstance("[ァ-ー] Fullwidth-Halfwidth")
_CHILLUS = str.maketrans({new: old + "്\u200d" for new, old in zip("ൺൻർൽൾ", "ണനരലള", strict=True)})
# Written apart from rules.toml, from how people type.
VARIANTS: list[tuple[str, str, Respelling]] = [
    *((tag, "Arabic yeh and kaf", letters("یک", "يك")) for tag in ("pes_Arab", "urd_Arab", "ckb_Arab")),
    ("arb_Arab", "tatweel", pattern("(?<=[بتسعلمني])(?=[ادرةه])", "ــ")),
    ("arb_Arab", "presentation forms", presentation_forms),
    ("ron_Latn", "cedilla", letters("șțȘȚ", "şţŞŢ")),
    ("hun_Latn", "Latin-1 accents", letters("őű", "õû")),
    ("eng_Latn", "ligatures", pattern("fi", "ﬁ")),
    *((tag, f"apostrophe {sign}", pattern(_INNER_APOSTROPHE, sign))
      for tag in ("uzn_Latn", "fra_Latn", "ukr_Cyrl") for sign in "’`ʼ"),
    ("smo_Latn", "apostrophe ’", pattern(_INNER_APOSTROPHE, "’")),
    ("heb_Hebr", "geresh", pattern("(?<=[גזצ])'(?=[א-ת])", "׳")),
    ("vie_Latn", "tone placement", new_tone_placement),
    *((tag, "Latin i", look_alikes("і", "i")) for tag in ("kaz_Cyrl", "ukr_Cyrl", "bel_Cyrl")),
    ("rus_Cyrl", "Latin a, e and o", look_alikes("аео", "aeo")),
    ("ell_Grek", "Latin o, micro sign", look_alikes("ομ", "oµ")),
    ("hye_Armn", "ev in two letters", pattern("և", "եւ")),
    *((tag, "wordspace", pattern(r"(?<=[ሀ-ፚ]) (?=[ሀ-ፚ])", "፡")) for tag in ("amh_Ethi", "tir_Ethi")),
    ("amh_Ethi", "two wordspaces", pattern("።", "፡፡")),
    ("mal_Mlym", "chillu with a joiner", lambda line: line.translate(_CHILLUS)),
    ("mar_Deva", "idle joiner", pattern("(?<=[तक]्)(?=[क-ह])", "\u200d")),
    ("hin_Deva", "vowels in parts", lambda line: line.replace("आ", "अा").replace("ो", "ाे")),
    ("ben_Beng", "khanda ta with a joiner", pattern("ৎ", "ত্\u200d")),
    ("tha_Thai", "vowels in parts", lambda line: line.replace("ำ", "ํา").replace("แ", "เเ")),
    ("lao_Laoo", "vowels in parts", lambda line: line.replace("ຳ", "ໍາ").replace("ແ", "ເເ")),
    ("khm_Khmr", "vowel before subscript", pattern("(្[ក-អ])([ា-ៅ])", r"\2\1")),
    ("mya_Mymr", "order of vowels", pattern("ို", "ုိ")),
    ("jpn_Jpan", "half-width kana", _HALF_WIDTH.transliterate),
    ("zho_Hans", "full-width digits", letters("0123456789", "０１２３４５６７８９")),
]  # fmt: skip


def tokens(lines: Sequence[str], language: str, spelling: str = "standard") -> list[str]:
    return tokenize_lines(lines, language, TokenSettings.checked({"spelling": spelling}), Counter())


def real_text(data: Path) -> dict[str, dict[str, list[str]]]:
    web = defaultdict(list)
    for path in sorted(data.glob("web/*.jsonl.xz")):
        for page in map(json.loads, lzma.decompress(path.read_bytes()).splitlines()):
            web[languages.from_iso(page["lang"])] += page["text"].split("\n")
    dumps = [str(data / "wiki" / name) for name in ("minidumps/*.bz2", "ltgwiki-*", "bgwiki-*")]
    return {"web": web, "dumps": read_dumps(dumps, Storage())}


def merged(data: Path) -> Rows:
    """Word types that are respelt, and how many fewer types that leaves."""
    yield "language", "source", "types", "respelt", "merged", "commonest"
    for source, texts in real_text(data).items():
        for language, lines in sorted(texts.items()):
            counts = Counter(" ".join(tokens(lines, language, "as-found")).split())
            words = [word for word, _ in counts.most_common()]
            standard = standard_words(words, language)
            if changed := [f"{old} > {new}" for old, new in zip(words, standard, strict=True) if old != new]:
                yield language, source, len(words), len(changed), len(words) - len({*standard}), *changed[:3]


def respelt(data: Path) -> Rows:
    def same(before: Sequence[object], after: Sequence[object]) -> str:
        return f"{sum(a == b for a, b in zip(before, after, strict=True)) / len(before):.1%}"

    labeller = Labeller(lid176_path())

    def identified(lines: list[str]) -> tuple[list[int], list[int]]:
        return labeller.label(to_arrow(lines)).label.tolist(), labeller.top(to_arrow(lines))[0].tolist()

    flores = read_flores(data, "devtest")
    yield "text", "variant", "lines changed", "same tokens", "as found", "same language", "as found"
    for tag, name, respell in VARIANTS:
        language, lines = languages.from_iso(tag), flores[tag]
        typed = [*map(respell, lines)]
        alike = [
            same(tokens(lines, language, way), tokens(typed, language, way))
            for way in ("standard", "as-found")
        ]
        alike += map(same, identified(lines), identified(typed))
        yield tag, name, sum(map(str.__ne__, lines, typed)), *alike


def speed(data: Path) -> Rows:
    flores = read_flores(data, "devtest")
    yield "text", "MB/s", "as found, MB/s", "ratio of times"
    for tag in SPEED_TAGS.split():
        lines, best = flores[tag], {"standard": 1e9, "as-found": 1e9}
        for way in [*best] * 5:
            start = time.process_time()
            tokens(lines, languages.from_iso(tag), way)
            best[way] = min(best[way], time.process_time() - start)
        size = len("".join(lines).encode()) / 1e6
        yield (
            tag,
            *(f"{size / one:.1f}" for one in best.values()),
            f"{best['standard'] / best['as-found']:.2f}",
        )


def main() -> None:
    tables = {table.__name__: table for table in (merged, respelt, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables)
    only = parser.parse_args().only
    for name in [only] if only else tables:
        for row in tables[name](Path(os.environ["WV157_DATA"])):
            print(*row, sep="\t", flush=True)
        print()


if __name__ == "__main__":
    main()
