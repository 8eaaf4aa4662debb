from pathlib import Path
from unittest.mock import patch

import pytest
from gensim.test.utils import datapath

import wv157
from tests.support.fixtures import s3  # noqa: F401
from wv157.langid.prediction import Predictor
from wv157.langid.profile import Profile, Rule, fingerprint, save_profile
from wv157.storage import Storage

NEWS = Path(datapath("lee_background.cor"))


def test_tokens_follow_the_language_and_the_flags():
    assert wv157.tokenize("Il pleut.", "fr") == ["Il", "pleut", "."]
    assert wv157.tokenize("IRAK\n\nİzmir", "Turkish", lowercase=True) == ["ırak", "izmir"]
    assert wv157.tokenize("ng'ombe", "sw") != wv157.tokenize("ng'ombe", "sw", preset="paper")


def test_lines_get_a_language_a_score_and_the_reason_for_a_drop(lid176):
    lines = [NEWS.read_text()[:300], "Il pleut depuis ce matin."]
    english, french = wv157.identify(iter(lines), lid_model=lid176)
    assert (english.lang, english.reason, french.lang) == ("en", None, "fr")
    assert 0.9 < english.score <= 1 and "short" in french.reason
    assert wv157.identify(lines[1], lid_model=lid176, min_length=0) == [french._replace(reason=None)]
    assert wv157.identify([], lid_model=lid176) == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: wv157.run("out", text="a.txt", epochs=3), "unknown keyword 'epochs': did you mean 'epoch'"),
        (lambda: wv157.run("out", train={"dim": 3}), "unknown keyword 'train'"),
        (lambda: wv157.run("out", text="a.txt", dim=0), "--dim 0"),
        (lambda: wv157.tokenize("a", "fr", dim=3), "the known ones are .*lowercase"),
        (lambda: wv157.tokenize("a", "fr", preset="papre"), "the only preset"),
        (lambda: wv157.tokenize("a", "Frensh"), "did you mean French"),
        (lambda: wv157.score("en.bin", top=0), "--top 0"),
        (lambda: wv157.load(Path("absent.bin")), "no such model"),
        (lambda: wv157.read_corpus(Path("out"), "br"), "no corpus here"),
        (lambda: wv157.train_vectors("absent.txt", "m"), "absent.txt"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(call, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(wv157.ConfigError, match=message):
        call()
    assert not list(tmp_path.iterdir())


@pytest.mark.spark
def test_a_run_makes_a_corpus_and_vectors_that_the_api_reads(tmp_path, lid176, s3):  # noqa: F811
    (config := tmp_path / "run.toml").write_text("[train]\ndim = 12\nepoch = 7\n")
    out = tmp_path / "run"
    stats = wv157.run(
        out=out, config=config, lang="English", text=[NEWS], lid_model=lid176, epoch=1, known_sets=False
    )
    english = stats.languages["en"]
    assert (wv157.load(out / "vectors/en.bin").dim, english.vectors.settings["epoch"]) == (12, 1)

    rows = list(wv157.read_corpus(out, "eng"))
    assert len(rows) == english.sources["text"].kept > 250
    assert {row["text"] for row in rows} <= {line.strip() for line in NEWS.read_text().splitlines()}
    assert {"text", "source", "url", "score"} <= rows[0].keys()
    with pytest.raises(wv157.ConfigError, match="no corpus of br, only of en"):
        wv157.read_corpus(out, "br")

    bucket = s3.bucket()
    for shard in out.glob("corpus/*/*.parquet"):
        s3.client.upload_file(str(shard), bucket.removeprefix("s3://"), str(shard.relative_to(tmp_path)))
    assert list(wv157.read_corpus(f"{bucket}/run", "en", s3_endpoint=s3.url)) == rows


def test_identify_opens_its_filter_again_only_when_a_setting_or_a_file_changes(lid176, tmp_path):
    def reason(**settings):
        line = "Il pleut depuis ce matin."
        return wv157.identify(line, lid_model=lid176, lid_profile=tmp_path, **settings)[0].reason

    def save(rule):
        save_profile(Profile(identifier=fingerprint(lid176), rules={"fr": rule}), str(tmp_path), Storage())

    save(Rule())
    with patch.object(Predictor, "open", wraps=Predictor.open) as opened:
        assert [reason(), reason(min_length=0), reason(min_length=0)] == ["too_short", None, None]
        assert opened.call_count == 2
    save(Rule(distinctive_words="fromage"))
    assert reason(min_length=0) == "no_distinctive_word"
