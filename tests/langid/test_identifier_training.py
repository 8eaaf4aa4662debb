import random
from collections import Counter
from itertools import product
from string import ascii_lowercase

import fasttext
import numpy as np
import pytest

from wv157.config.lid import LidSettings, LidTrainSettings
from wv157.errors import ConfigError, InputError, TooLittleText
from wv157.langid import identifier_training, models
from wv157.langid.identifier import Identifier
from wv157.langid.identifier_training import balanced_examples, train_identifier
from wv157.langid.labelling import Labeller
from wv157.languages import resolve
from wv157.storage import Storage

SMALL = LidTrainSettings(dim=16, bucket=50_000)


def test_stock_fasttext_reads_our_identifier_and_finds_languages_that_lid176_lacks(trusted, unseen, tmp_path):
    codes = ["ti", "am", "ha", "cy", "zh"]
    train_identifier({code: trusted[code] for code in codes}, tmp_path / "lid.bin", SMALL)
    model = fasttext.load_model(str(tmp_path / "lid.bin"))
    for code in codes:
        assert np.mean([found == [f"__label__{code}"] for found in model.predict(unseen[code])[0]]) > 0.9
    assert [path.name for path in tmp_path.iterdir()] == ["lid.bin"]
    assert np.abs(model.get_input_matrix()).max() < 100
    assert model.get_input_matrix().any(axis=1).all()


def test_more_than_1629_labels(tmp_path, monkeypatch):
    monkeypatch.setattr(identifier_training, "FEWEST_EXAMPLES", 60)
    generator = random.Random(0)
    codes = ["".join(letters) for letters in product(ascii_lowercase, repeat=3)][:1_700]
    texts = {code: ["".join(generator.choices(ascii_lowercase, k=8))] for code in codes}
    train_identifier(texts, tmp_path / "lid.bin", LidTrainSettings(bucket=100_000, epoch=10, lr=1))
    identifier = Identifier(tmp_path / "lid.bin")
    found = identifier.predict([texts[code][0] for code in codes])[0][:, 0]
    assert (
        np.mean([identifier.labels[number] == code for number, code in zip(found, codes, strict=True)]) > 0.9
    )


def test_sampling_is_balanced_and_leaves_out_the_held_out_end_and_fasttexts_own_tokens():
    texts = {"en": [f"line {n}" for n in range(27_400)], "br": ["a </s> __label__en b"] * 1_250}
    examples = list(balanced_examples(texts, SMALL))
    counts = Counter(example.split()[0] for example in examples)
    assert counts["__label__en"] / counts["__label__br"] == pytest.approx(3, rel=0.01)
    assert max(int(example.split()[2]) for example in examples if "line" in example) < 27_000
    assert {example for example in examples if "line" not in example} == {"__label__br a b\n"}


@pytest.mark.parametrize(
    ("texts", "error"), [({"en": ["text"]}, ConfigError), ({"en": ["text"], "br": [" "]}, TooLittleText)]
)
def test_too_little_to_train_on_writes_nothing(tmp_path, texts, error):
    with pytest.raises(error):
        train_identifier(texts, tmp_path / "lid.bin", SMALL)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("labels", "codes"),
    [
        ("als sh no en", "als sh no en"),
        ("als bar nds", "als bar nds"),
        ("als gsw eng", "sq als en"),
        ("als_Latn gsw_Latn nob_Latn zho_Hans zho_Hant cmn_Hani fil_Latn", "sq als no zh zh zh tl"),
        ("zxx_Latn und_Arab eng_Latn", "und und en"),
    ],
)
def test_labels_are_mapped_per_model(labels, codes):
    assert models.label_languages(labels.split()) == codes.split()


def test_lid176s_labels_are_our_codes_and_aliases_resolve_to_them(lid176):
    known = Labeller(lid176).labelled
    assert known == set(Identifier(lid176).labels)
    assert {resolve("nb"), resolve("eng")} <= known
    assert not {"ha", "nso", "zea"} & known


def test_two_labels_of_one_language_add_their_scores(fates, trusted, unseen, tmp_path):
    texts = {"zho_Hans": trusted["zh"], "zho_Hant": trusted["zh"], "als_Latn": trusted["sq"]}
    train_identifier(texts, tmp_path / "lid.bin", SMALL)
    found = fates(unseen["zh"][:50] + unseen["sq"][:50], model=tmp_path / "lid.bin", min_score=0.9)
    assert found.count("zh") > 40
    assert found.count("sq") > 40


def test_a_download_of_the_default_identifier_is_verified(monkeypatch):
    from tests.support.site import Site

    with Site() as site:
        site.files["lid.176.bin"] = b"not the model"
        monkeypatch.setattr(models, "DEFAULT_URL", site.url + "/lid.176.bin")
        with pytest.raises(InputError, match=r"(?i)sha-?256"):
            models.locate_model(LidSettings(), Storage())
