"""Gold segmentations and FLORES-200, read from the folder of real data."""

import lzma
import unicodedata
from pathlib import Path

GOLD_LANGUAGES = ("fr", "hi", "ja", "th", "vi", "zh")


def read_gold(data: Path, language: str) -> tuple[list[str], list[list[str]]]:
    """The sentences of a Universal Dependencies test set, and their words as written (du, not de le)."""
    (path,) = (data / "segmentation").glob(f"{language}_*.conllu.xz")
    texts: list[str] = []
    sentences: list[list[str]] = []
    covered = 0
    for row in unicodedata.normalize("NFC", lzma.decompress(path.read_bytes()).decode()).split("\n"):
        if row.startswith("# text ="):
            texts.append(row.removeprefix("# text =").strip())
            sentences.append([])
            covered = 0
        elif row[:1].isdigit():
            ids, form = row.split("\t")[:2]
            if "." not in ids and (last := int(ids.split("-")[-1])) > covered:
                sentences[-1].append(form)
                covered = last
    return texts, sentences
