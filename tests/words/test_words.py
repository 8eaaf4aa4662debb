"""`wv157 words` and `wv157 concordance`, on the folders of real runs."""

import gzip
import random
import shutil
import subprocess
import sys
import tarfile
from collections import Counter
from pathlib import Path
from unittest.mock import Mock

import pytest
from rich.cells import cell_len

import wv157
from tests.pipeline.web import line
from tests.support.fixtures import s3  # noqa: F401
from wv157.cli.main import main
from wv157.corpus import shards
from wv157.errors import ConfigError, InputError
from wv157.langid.audit.sampling import sample_corpus
from wv157.output.folder import Folder
from wv157.output.store import Store
from wv157.storage import Storage
from wv157.text.casing import lower
from wv157.text.normalize import standard_words
from wv157.words import concordance

ROMANIAN = ["Știința şi arta, și ŞI.", "Ştiinţa e veche.", "o știință nouă și știința"]


def found(rows, *arguments):
    return sorted(row["word"] for row in rows("concordance", *arguments))


@pytest.mark.parametrize(
    "settings", [{}, {"lowercase": True}, {"spelling": "as-found"}, {"until": "corpus"}], ids=str
)
def test_cases_and_variants_are_one_word_unless_exact_whatever_the_run_kept(made, rows, settings):
    made(settings, ro=ROMANIAN)
    counts = {standard_words([row["word"].lower()], "ro")[0]: int(row["count"]) for row in rows("words")}
    assert (counts["și"], counts["știința"], sum(counts.values())) == (4, 3, 16)
    exact = {row["word"]: row["count"] for row in rows("words", "--exact")}
    assert (exact["și"], exact["şi"], exact["ŞI"]) == ("2", "1", "1")
    assert found(rows, "ŞTIINŢA") == ["Ştiinţa", "Știința", "știința"]
    assert found(rows, "şi", "--exact") == ["şi"]


@pytest.mark.parametrize(
    ("code", "text", "typed", "expected"),
    [
        ("en", "The theme of the other: bathe.", "the", ["The", "the"]),
        ("en", "In  the end, in the ending.", "in the end", ["In the end"]),
        ("en", "a+b (a) a.b", "(a)", ["(a)"]),
        ("fr", "Voir https://eau.example/eau et L’eau &amp; l'eau.", "l'eau", ["L’eau", "l'eau"]),
        ("fr", "Un cafe\u0301 ﬁn, un café.", "café", ["cafe\u0301", "café"]),
        ("tr", "IŞIK ışık işik İŞİK", "ışık", ["IŞIK", "ışık"]),
        ("tr", "IŞIK ışık işik İŞİK", "işik", ["işik", "İŞİK"]),
        ("ga", "Ár nAthair, ár n-athair", "n-athair", ["n-athair", "nAthair"]),
        ("el", "Η ΟΔΟΣ και οδος", "οδος", ["ΟΔΟΣ", "οδος"]),
        ("ar", "هذا ﻛﺘﺎﺏ جديد، كتـــاب قديم والكتاب", "كتاب", ["كتـــاب", "ﻛﺘﺎﺏ"]),
        ("zh", "他在２０２０年考入北京大学，住在北京。", "北京大学", ["北京大学"]),
        ("zh", "他在２０２０年考入北京大学，住在北京。", "2020年", ["２０２０年"]),
        ("ja", "私は東京に住んでいます。", "東京に", ["東京に"]),
        ("th", "ฉันชอบกินข้าวมาก", "ข้าว", ["ข้าว"]),
        ("vi", "Các học sinh ở Hà Nội đi học.", "học sinh", ["học sinh"]),
    ],
)
def test_a_hit_is_whole_tokens_and_is_shown_as_it_was_written(made, rows, code, text, typed, expected):
    made(**{code: ["1", text]})
    hits = rows("concordance", typed)
    assert sorted(hit["word"] for hit in hits) == sorted(expected)
    for hit in hits:
        assert "".join((hit["left"] + hit["word"] + hit["right"]).split()) == "".join(text.split())
        assert (hit["source"], hit["url"], hit["line"]) == ("text", f"{code}.txt", "2")


@pytest.mark.parametrize("code", ["tr", "ga", "ro"])
def test_each_listed_word_has_as_many_hits_as_its_count(made, rows, out, monkeypatch, code):
    monkeypatch.setattr(shards, "ROW_GROUP_BYTES", 300)
    monkeypatch.setattr(concordance, "_BLOCK_BYTES", 200)
    chance = random.Random(code)
    pieces = [*"iIıİşȘßẞσΣǰ", "J\u030c", "nA", "e\u0301", "ﬁ", "\u00ad", *" " * 12, ",", "“"]
    lines = {"".join(chance.choices(pieces, k=12)).strip() for _ in range(60)}
    made({"shard_megabytes": 0.0005}, **{code: sorted(lines)})
    tokens = [token for row in wv157.read_corpus(out, code) for token in wv157.tokenize(row["text"], code)]
    expected, listed = Counter(lower(token, code) for token in tokens), rows("words")
    assert {lower(row["word"], code): int(row["count"]) for row in listed} == expected
    for row in listed[:40]:
        hits = found(rows, row["word"])
        assert len(hits) == int(row["count"]), row
        assert {lower("".join(wv157.tokenize(hit, code)), code) for hit in hits} == {lower(row["word"], code)}


@pytest.mark.parametrize(
    ("code", "word", "letters"),
    [("zh", "北京", "我们的ab"), ("hi", "घर", ["कि", "तु", " "]), ("he", "בית", "אבג ")],
)
def test_the_word_keeps_its_column_in_wide_combining_and_right_to_left_text(
    made, printed, code, word, letters
):
    chance = random.Random(0)
    side = lambda: "".join(chance.choices(letters, k=chance.randrange(90)))  # noqa: E731
    made(**{code: [f"{side()} {word} {side()}" for _ in range(20)]})
    lines = printed("concordance", word).splitlines()
    assert len(lines) == 20
    assert {cell_len(row.partition(word)[0]) for row in lines} == {50}
    assert len({cell_len(row.partition(f"{code}.txt")[0]) for row in lines}) == 1
    assert all(("\u2067" in row) == (code == "he") for row in lines)


def test_the_corpus_cannot_drive_a_terminal_or_a_spreadsheet(made, printed, rows):
    made(en=["=1+1;@SUM(A1) \x1b[2J\x9b0m\u202e\u2067 cat -2+3 \x07"])
    for arguments in (
        ["words"],
        ["words", "--exact"],
        ["concordance", "cat"],
        ["concordance", "cat", "--csv"],
    ):
        assert not set(printed(*arguments)) & set("\x1b\x9b\x07\u202e\u2067")
    cells = [cell for row in rows("words") + rows("concordance", "cat") for cell in row.values()]
    assert any("SUM(A1)" in cell for cell in cells)
    assert not any(part.strip().startswith(tuple("=+-@")) for cell in cells for part in cell.split(";"))


def test_a_folder_of_the_first_release_is_read_and_left_as_it_is(tmp_path, out, rows):
    with tarfile.open(Path(__file__).parents[1] / "output/format1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    before = {path: path.stat().st_mtime_ns for path in out.rglob("*")}
    tokens = gzip.decompress((out / "tokens/lang=br/part-00000.txt.gz").read_bytes()).decode().lower().split()
    assert {row["word"].lower(): int(row["count"]) for row in rows("words", "--lang", "br")} == Counter(
        tokens
    )
    hits = rows("concordance", "bara", "--lang", "Breton")
    assert len(hits) == tokens.count("bara") > 0
    assert {(hit["word"], hit["line"]) for hit in hits} == {("bara", "")}
    assert {path: path.stat().st_mtime_ns for path in out.rglob("*")} == before


def test_stale_or_cut_tokens_are_not_used_and_a_lost_shard_is_an_error(made, rows, out):
    made(en=["one cat"])
    made({"until": "corpus"}, en=["one cat", "two cats and a cat"])
    assert found(rows, "cat") == ["cat"] * 2 and rows("words")[0]["count"] == "2"
    made({"shard_megabytes": 0.0005}, en=[f"cat number {number}" for number in range(100)])
    next(out.glob("tokens/*/*")).write_bytes(b"")
    assert len(found(rows, "cat")) == 100
    next(out.glob("corpus/*/*")).unlink()
    with pytest.raises(InputError, match="parquet is missing"):
        rows("words")
    shutil.rmtree(out / "manifests")
    assert 0 < len(found(rows, "cat")) < 100


def test_a_corpus_that_a_kill_left_half_replaced_is_refused_until_it_is_whole(made, rows, out, monkeypatch):
    made(en=["one cat"])
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Store, "_move_in", Mock(side_effect=KeyboardInterrupt))
        made(en=["one cat", "a second cat"])
    with pytest.raises(InputError, match="only partly in place"):
        rows("concordance", "cat")
    with pytest.raises(InputError, match="only partly in place"):
        wv157.read_corpus(out, "en")
    with pytest.raises(InputError, match="only partly in place"):
        sample_corpus(str(out), [], 1, 0, Storage())
    main(["report", str(out)])
    assert found(rows, "cat") == ["cat"] * 2


def test_lines_that_a_sites_cap_kept_from_training_are_found(made, rows, out):
    made(en=["one cat", "a second cat"])
    store, path = Store.read(Folder(str(out), Storage())), out / "tokens/lang=en/part-00000.txt.gz"
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes()).replace(b"one cat", b"")))
    tokens = store.languages["en"].tokens
    tokens.summary.dropped["site_cap"] = 1
    tokens.files[str(path.relative_to(out))].size = path.stat().st_size
    store.save("en")
    assert found(rows, "cat") == ["cat"] * 2


def test_a_limit_reads_no_further_than_it_needs(made, rows, out):
    made({"shard_megabytes": 0.0005}, en=[f"cat number {number}" for number in range(100)])
    last = max(out.glob("corpus/*/*"))
    last.write_bytes(bytes(last.stat().st_size))
    assert len(rows("concordance", "cat", "--limit", "3")) == len(rows("words", "--limit", "3")) == 3
    with pytest.raises(InputError, match="corrupt Parquet"):
        rows("concordance", "cat")


def test_a_wrong_language_or_word_is_named(made, rows, caplog):
    made(en=["one cat"], fr=["un chat"])
    for arguments, message in [
        (["words"], "choose one with --lang: en, fr"),
        (["words", "--lang", "br"], "no corpus of br, only of en, fr"),
        (["concordance", " ", "--lang", "en"], "give a word"),
        (["concordance", "_ https://a.example/b", "--lang", "en"], "give a word"),
        (["concordance", "x" * 501, "--lang", "en"], "at most 500"),
    ]:
        with pytest.raises(ConfigError, match=message):
            rows(*arguments)
    assert rows("concordance", "chat", "--lang", "en") == []
    assert "chat is not in the corpus of en" in caplog.text


def test_a_closed_pipe_is_quiet(made, out):
    made(en=[line("en", number) for number in range(3000)])
    command = [sys.executable, "-m", "wv157", "concordance", out, "the"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"en.txt" in process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_a_bucket_gives_what_its_folder_does(made, out, printed, s3, capsys):  # noqa: F811
    made(ro=ROMANIAN)
    root = s3.bucket()
    for path in filter(Path.is_file, out.rglob("*")):
        s3.client.upload_file(str(path), root.removeprefix("s3://"), f"run/{path.relative_to(out)}")
    for command, *words in (["words"], ["concordance", "și"]):
        main([command, f"{root}/run", *words, "--s3-endpoint", s3.url])
        assert capsys.readouterr().out == printed(command, *words) != ""
