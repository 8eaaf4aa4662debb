import json
import shutil
from pathlib import Path

import fasttext
import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

import wv157
from wv157.cli.main import main
from wv157.model.weights import Model

BIN, VEC = Path(datapath("lee_fasttext_new.bin")), Path(datapath("lee_fasttext.vec"))


@pytest.fixture(scope="module")
def stock():
    return fasttext.load_model(str(BIN))


def test_known_and_unseen_words_have_fasttexts_vectors(stock):
    model = wv157.load(BIN)
    assert model.words == list(model) == stock.words
    assert "police" in model and "policewomen" not in model
    for word in "police", "policewomen":
        assert np.allclose(model[word], stock[word], atol=1e-6)


def test_a_vec_gives_its_numbers_and_refuses_other_words():
    model, expected = wv157.load(str(VEC)), KeyedVectors.load_word2vec_format(VEC)["police"]
    model["police"][:] = 0
    model.neighbors("police")
    assert np.array_equal(model["police"], expected)
    for error in KeyError, wv157.UnknownWord, wv157.Wv157Error:
        with pytest.raises(error, match=r"has no vector for 'policewomen'$"):
            model["policewomen"]
    assert model.analogy("he", "his", "policewomen") == []
    with pytest.raises(wv157.ConfigError, match="at least 1"):
        model.neighbors("police", k=0)


def test_a_bin_computes_all_its_vectors_only_for_neighbours_and_only_once(monkeypatch):
    asked, compute = [], Model.word_vectors
    monkeypatch.setattr(
        Model, "word_vectors", lambda self, words: asked.extend(words) or compute(self, words)
    )
    model = wv157.load(BIN)
    model["police"], model.embed(["Police came."])
    assert asked == ["Police", "came", "."]
    model.neighbors("police"), model.neighbors("fire")
    assert len(asked) == 5 + len(model.words)


def test_analogies_are_gensims():
    expected = KeyedVectors.load_word2vec_format(VEC).most_similar(["his", "they"], ["he"], topn=5)
    found = wv157.load(VEC).analogy("he", "his", "they", k=5)
    assert [word for word, _ in found] == [word for word, _ in expected]
    assert dict(found) == pytest.approx(dict(expected), abs=1e-5)


def test_gensim_gets_a_copy_with_the_ngrams(stock):
    model = wv157.load(BIN)
    keyed = model.to_gensim()
    assert np.allclose(keyed["policewomen"], stock["policewomen"], atol=1e-5)
    before = model.neighbors("police")
    assert keyed.most_similar("police")[0][0] == before[0][0]
    keyed.vectors[:] = 0
    assert model.neighbors("police") == before


def test_the_scores_are_those_of_the_command_for_a_path_and_a_loaded_model(tmp_path, capsys):
    path = Path(shutil.copy(BIN, tmp_path / "en.bin"))
    main(["evaluate", str(path), "--top", "1500", "--json"])
    printed = json.loads(capsys.readouterr().out)
    assert printed["analogies"][0]["covered"] and printed["similarity"][0]["spearman"]
    assert wv157.score(path, top=1500) == wv157.score(wv157.load(path), top=1500) == printed


def test_real_text_is_tokenised_trained_on_and_scored(tmp_path):
    text = Path(datapath("lee_background.cor")).read_text()
    lines = (" ".join(wv157.tokenize(line, "en", lowercase=True)) for line in text.splitlines())
    (tmp_path / "tokens.txt").write_text("\n".join(lines))
    trained = wv157.train_vectors(tmp_path.glob("*.txt"), tmp_path / "en.bin", dim=30, thread=1)
    model = wv157.load(tmp_path / "en.bin")
    assert (len(model.words), model.dim) == (trained.vocabulary, 30)
    assert "palestinians" in dict(model.neighbors("palestinian"))
    assert wv157.score(model, analogies=Path(datapath("questions-words.txt")))["analogies"][0]["correct"]
