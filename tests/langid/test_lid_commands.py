import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from tests.support.files import multistream_dump, wet_file
from wv157.cli.lid import command
from wv157.errors import ConfigError

GERMAN = (
    "An jenem Morgen war es still im Hafen, und die Fischer flickten ihre Netze, "
    "während sie auf die Flut warteten."
)

# These tests are about the commands, so one kind of text is enough.
shipped_only = pytest.mark.parametrize("texts", ["shipped"], indirect=True)


def lid(*arguments, stdin=None):
    done = CliRunner().invoke(command, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def folder_of(path, texts):
    path.mkdir()
    for name, lines in texts.items():
        (path / f"{name}.txt").write_text("\n".join(lines), "utf-8")
    return path


@shipped_only
def test_predict_gives_one_result_for_each_line_whatever_it_holds(wv157, lid176, unseen):
    long = unseen["en"][0].encode()
    lines = [
        b"\xef\xbb\xbf" + long + b"\r",
        b"Hallo </s> __label__de " + long,
        b"",
        b"  ",
        b"12345",
        b"\xff",
        long,
    ]
    done = wv157("lid", "predict", "--model", lid176, stdin=b"\n".join(lines))
    rows = [row.split("\t") for row in done.stdout.splitlines()]
    assert [row[0] for row in rows] == ["en", "en", "und", "und", "und", "und", "en"]
    assert [row[2] for row in rows] == ["keep"] * 2 + ["drop:too_short"] * 3 + ["drop:invalid_utf8", "keep"]
    assert rows[0] == rows[-1]


def test_predict_names_the_language_of_a_short_line(lid176):
    assert (
        lid("predict", "--lid-model", lid176, stdin="これは日本語です。\n") == "ja\t0.9998\tdrop:too_short\n"
    )


def test_train_calibrate_and_evaluate_from_a_folder_a_dump_and_a_crawl(trusted, unseen, tmp_path):
    texts = ["--trusted", folder_of(tmp_path / "trusted", {"eng": trusted["en"], "Welsh": trusted["cy"]})]
    articles = {f"Page {n}": line for n, line in enumerate(trusted["ha"])}
    (tmp_path / "ha.xml.bz2").write_bytes(multistream_dump("hawiki", articles, 400))
    (tmp_path / "a.warc.wet.gz").write_bytes(
        wet_file({"https://a.example": "\n".join(trusted["en"] + trusted["fi"])})
    )
    texts += ["--wiki-dump", tmp_path / "ha.xml.bz2"]
    model, profile = tmp_path / "lid.bin", tmp_path / "profile"
    assert "3 languages" in lid("train", *texts, "--output", model, "--bucket", 50_000)
    rules = lid(
        "calibrate", "--model", model, *texts, "--out", profile, "--background", tmp_path / "*.wet.gz"
    )
    assert [row.split(":")[0] for row in rules.splitlines()] == [
        f"{c}\tCalibrated" for c in ("cy", "en", "ha")
    ]

    test = folder_of(tmp_path / "test", {code: unseen[code] for code in ("en", "cy", "ha", "fi", "tr")})
    plain, profiled = (
        json.loads(lid("evaluate", "--model", model, "--test", test, "--json", *flags))["macro"]
        for flags in ([], ["--profile", profile])
    )
    assert plain["precision"] < 0.8
    assert min(profiled["precision"], profiled["recall"]) > 0.97


@shipped_only
def test_evaluate_counts_confusions_and_projects_them_to_the_web(lid176, unseen, tmp_path):
    english, german = unseen["en"], [GERMAN] * 10
    test = folder_of(tmp_path / "test", {"de": [*german[:9], "kurz"], "en": english[:19] + german[9:10]})
    found = json.loads(lid("evaluate", "--model", lid176, "--test", test, "--lang", "German", "--json"))
    (score,) = found["languages"]
    assert (score["precision"], score["recall"], score["false_positive_rate"]) == (0.9, 0.9, 0.05)
    assert score["web_precision"] == pytest.approx(5.6 * 0.9 / (5.6 * 0.9 + 46 * 0.05))
    assert (score["intruders"], score["losses"]) == ({"en": 1}, {"drop:too_short": 1})
    table = lid("evaluate", "--model", lid176, "--test", test, "--lang", "de").splitlines()
    assert " ".join(table[1].split()) == "de 10 0.900 0.900 0.900 0.05000 0.687 en 1 drop:too_short 1"


@shipped_only
def test_evaluate_compares_with_langid(lid176, unseen, tmp_path):
    pytest.importorskip("langid")
    test = folder_of(tmp_path / "test", {"de": [GERMAN] * 5, "en": unseen["en"][:5], "ha": ["x"]})
    rows = lid("evaluate", "--model", lid176, "--test", test, "--against-langid").splitlines()[-2:]
    assert [row.split()[:3] for row in rows] == [
        ["langid.py", "10", "100.0%"],
        ["lid.176.ftz", "10", "100.0%"],
    ]


@shipped_only
def test_a_transformer_is_trained_and_then_checks_predictions(lid176, trusted, unseen, tmp_path):
    pytest.importorskip("torch")
    # Taught the wrong way round, it must refuse what the identifier keeps.
    texts = folder_of(tmp_path / "trusted", {"en": trusted["ru"][:60], "ru": trusted["en"][:60]})
    lid(
        "train",
        "--arch",
        "transformer",
        "--trusted",
        texts,
        "--output",
        tmp_path / "v",
        "--dim",
        32,
        "--batch",
        4,
    )
    lines = f"{unseen['en'][0]}\n{GERMAN}\n"
    found = lid("predict", "--model", lid176, "--lid-verifier", tmp_path / "v", stdin=lines)
    assert [row.split("\t")[2] for row in found.splitlines()] == ["drop:verifier", "keep"]


@pytest.mark.parametrize("flags", [("--layers", 2), ("--arch", "transformer", "--bucket", 5)])
def test_a_flag_of_the_other_architecture_is_refused(tmp_path, flags):
    with pytest.raises(ConfigError, match="does not apply"):
        lid("train", "--trusted", tmp_path, "--output", tmp_path / "out", *flags)


def test_an_audit_goes_from_corpus_to_precision_and_never_overwrites_marks(tmp_path):
    (tmp_path / "corpus" / "lang=br").mkdir(parents=True)
    table = pa.table({"text": list("abcd"), "source": ["wet", "wet", "wet", "wikipedia"], "url": [""] * 4})
    pq.write_table(table, tmp_path / "corpus" / "lang=br" / "0.parquet")
    sheet = tmp_path / "sheet.csv"
    lid("audit", sheet, "--from", tmp_path)
    sheet.write_bytes(sheet.read_bytes().replace(b'"","a"', b'n,"a"').replace(b'"br",""', b"br,y"))
    with pytest.raises(ConfigError, match="may hold marks"):
        lid("audit", sheet, "--from", tmp_path)
    scores = json.loads(lid("audit", sheet, "--json"))
    assert {score["sources"]: score["precision"] for score in scores} == {
        "all": 0.75,
        "crawled": 2 / 3,
        "wet": 2 / 3,
        "wikipedia": 1,
    }
    assert " ".join(lid("audit", sheet).splitlines()[1].split()) == "br all 3 1 0 0.750 0.301 to 0.954"


def test_the_commands_reach_a_bucket_at_the_given_endpoint(s3, storage, lid176):
    bucket = s3.bucket()
    storage.write(f"{bucket}/lists/de.txt", b"hafen\n")
    flags = ["--model", lid176, "--s3-endpoint", s3.url]
    lid("calibrate", *flags, "--distinctive-words", f"{bucket}/lists", "--out", f"{bucket}/profile")
    lines = f"{GERMAN}\n{GERMAN.replace('Hafen', 'Dorf')}\n"
    found = lid("predict", *flags, "--profile", f"{bucket}/profile", stdin=lines)
    assert [row.split("\t")[2] for row in found.splitlines()] == ["keep", "drop:no_distinctive_word"]
