"""What the normaliser does to a folder whose tokens were made without it."""

import pytest

import wv157
from tests.pipeline.web import corpus
from wv157.config.tokens import TokenSettings
from wv157.output.records import CorpusSummary
from wv157.pipeline.redo import training_text


@pytest.fixture
def texts(tmp_path):
    for code, word in (("ro", "oraşul"), ("de", "Stadt")):
        lines = [f"{word} alfa beta gama {'x' * (n % 7 + 1)} {n}" for n in range(300)]
        (tmp_path / f"{code}.txt").write_text("\n".join(lines))
    return {"text": {code: tmp_path / f"{code}.txt" for code in ("ro", "de")}, "min_tokens": 100}


def test_only_a_model_whose_tokens_change_is_trained_again(run, out, texts, trained, caplog):
    run(**texts, spelling="as-found")
    assert "--spelling as-found" in (out / "vectors/ro.md").read_text()
    stats = run(**texts)
    assert trained == ["ro"]
    assert "--spelling as-found keeps" in caplog.text
    assert "orașul" in wv157.load(out / "vectors/ro.bin").words
    assert all("oraşul" in str(line) for line in corpus(out)["ro"])
    assert stats.languages["de"].notes == stats.languages["de"].vectors.notes
    run(**texts)
    assert trained == []
    run(**texts, spelling="as-found")
    assert trained == ["ro"]


def test_records_that_name_no_spelling_mean_text_as_found():
    settings = TokenSettings.recorded({"lowercase": False, "max_token_length": 100, "apostrophes": "moses"})
    assert settings == TokenSettings.checked({}, "paper")
    basis = training_text("ro", CorpusSummary(), settings)
    assert [*basis] == ["text", "tokenizer", "lowercase", "max_token_length", "apostrophes"]
    assert basis["tokenizer"].startswith("moses (rules 1, ICU ")
