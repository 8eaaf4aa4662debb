"""Confusable languages from FLORES-200, split by article: no translation of a test line is trained on."""

import csv
import io
import random
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from tests.support.real_data import read_archive
from wv157.languages import from_iso

# Each group's trusted languages, then a cousin for which no model gets a label.
_FLORES_GROUPS = [
    ("hin_Deva bho_Deva mai_Deva mag_Deva awa_Deva", "hne_Deva"),
    ("ind_Latn zsm_Latn min_Latn bjn_Latn", "jav_Latn"),
    ("spa_Latn ast_Latn glg_Latn", "por_Latn"),
    ("hrv_Latn bos_Latn", "slv_Latn"),
]
TRUSTED_SENTENCES = 400


@dataclass(frozen=True)
class Group:
    known: list[str]
    unknown: str


@dataclass(frozen=True)
class Data:
    groups: list[Group]
    trusted: dict[str, list[str]]
    unlabelled: list[str]
    test: list[str]
    truth: np.ndarray
    """The language of each test line."""


def load(folder: Path) -> Data:
    """Trusted and unlabelled text are different articles of dev; the test is all of devtest."""
    tags = [tag for known, unknown in _FLORES_GROUPS for tag in [*known.split(), unknown]]
    dev, dev_articles = _read(folder, "dev", tags)
    test, test_articles = _read(folder, "devtest", tags)
    if set(dev_articles) & set(test_articles):
        raise SystemExit("dev and devtest share an article")
    # One Spanish sentence is in both all the same. It leaves dev, with its translations.
    tested = {line for lines in test.values() for line in lines}
    clean = [tested.isdisjoint(translations) for translations in zip(*dev.values(), strict=True)]
    dev = {language: list(compress(lines, clean)) for language, lines in dev.items()}
    dev_articles = list(compress(dev_articles, clean))
    cut = dev_articles.index(dev_articles[TRUSTED_SENTENCES])
    groups = [
        Group([from_iso(tag) for tag in known.split()], from_iso(other)) for known, other in _FLORES_GROUPS
    ]
    unlabelled = [line for lines in dev.values() for line in lines[cut:]]
    random.Random(0).shuffle(unlabelled)
    return Data(
        groups,
        {language: dev[language][:cut] for group in groups for language in group.known},
        unlabelled,
        [line for lines in test.values() for line in lines],
        np.repeat(list(test), len(test_articles)),
    )


def _read(folder: Path, split: str, tags: list[str]) -> tuple[dict[str, list[str]], list[str]]:
    """Each language's sentences, and the address of the article that each sentence is from."""
    files = read_archive(folder / "lid" / f"flores200-{split}.tar.xz")
    metadata = csv.DictReader(io.StringIO(files[f"metadata_{split}.tsv"]), delimiter="\t")
    sentences = {from_iso(tag): files[f"{tag}.{split}"].rstrip("\n").split("\n") for tag in tags}
    return sentences, [row["URL"] for row in metadata]
