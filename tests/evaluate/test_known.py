"""The published sets, fetched only from a mirror on loopback."""

import gzip
import hashlib
import json
import shutil
import textwrap
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from gensim.test.utils import datapath

from wv157 import languages
from wv157.config.evaluation import EvaluationSettings
from wv157.errors import ConfigError, InputError
from wv157.evaluate import known
from wv157.evaluate.run_scores import assess, check_sets, gather_sets
from wv157.evaluate.scorecard.downloads import Downloads
from wv157.evaluate.scorecard.published import treebanks
from wv157.storage import file_name

CLOSED_PORT = "http://127.0.0.1:9"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("WV157_CACHE", str(tmp_path / "cache"))
    served = SimpleNamespace(folder=tmp_path / "mirror", requests=[], failure=None)
    served.folder.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def send_head(self):
            served.requests.append(self.path)
            return self.send_error(served.failure) if served.failure else super().send_head()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), lambda *a: Handler(*a, directory=served.folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        served.url = f"http://127.0.0.1:{server.server_port}"
        yield served
        server.shutdown()


def published(data, language):
    """The bytes at the set's address. Copies of fr and pl lack the indent, and fi is seven files joined."""
    folder = data / "analogies" / language
    if language == "fi":
        files = sorted(folder.iterdir())
        return b"".join(
            f": {file.stem.removeprefix('ANA_')}\n".encode() + file.read_bytes() for file in files
        )
    content = (folder / file_name(known.DOWNLOADS[language].url)).read_bytes()
    return content.replace(b": ", b" : ") if language in ("fr", "pl") else content


@pytest.mark.parametrize(
    ("language", "count"),
    [
        ("cs", 20_838),
        ("fi", 1037),
        ("fr", 31_688),
        ("it", 19_791),
        ("pl", 24_570),
        ("pt", 17_558),
        ("zh", 953),
    ],
)
def test_a_set_passes_its_checks_and_is_downloaded_once(language, count, data, mirror, storage):
    (mirror.folder / file_name(known.DOWNLOADS[language].url)).write_bytes(published(data, language))
    questions = known.find_analogies(language, storage, mirror.url)
    assert sum(map(len, questions.sections.values())) == count
    mirror.requests.clear()
    assert known.find_analogies(language, storage, mirror.url) == questions
    assert mirror.requests == []


def test_a_set_is_checked_by_its_digest_and_then_served_from_the_cache(mirror, storage, monkeypatch):
    content = Path(datapath("questions-words.txt")).read_bytes()
    genuine = known.KnownSet("https://sets.example/zh.txt", len(content), hashlib.sha256(content).hexdigest())
    monkeypatch.setitem(known.DOWNLOADS, "zh", genuine)
    (mirror.folder / "zh.txt").write_bytes(content.swapcase())
    with pytest.raises(InputError, match=r"zh\.txt"):
        known.find_analogies("zh", storage, mirror.url)
    (mirror.folder / "zh.txt").write_bytes(content)
    expected = known.find_analogies("en", storage).sections
    assert known.find_analogies("zh", storage, mirror.url).sections == expected
    mirror.failure = 404
    assert known.find_analogies("zh", storage, mirror.url).sections == expected


def test_the_german_set_is_taken_out_of_its_archive(mirror, storage, monkeypatch):
    path = mirror.folder / "analogies.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(
            "analogies/de_trans_Google_analogies.txt", ": family\nJunge Mädchen Bruder Schwester\n"
        )
    monkeypatch.setitem(known.DOWNLOADS, "de", known.DOWNLOADS["de"]._replace(size=path.stat().st_size))
    sections = known.find_analogies("de", storage, mirror.url).sections
    assert sections == {"family": [("Junge", "Mädchen", "Bruder", "Schwester")]}


def test_a_login_page_in_place_of_a_set_is_neither_scored_nor_cached(mirror, storage):
    path = mirror.folder / "fi.txt"
    path.write_text("Please log in first")
    for place in mirror.url, str(mirror.folder):
        with pytest.raises(InputError, match="has 19 bytes, but the published set has 30,439"):
            known.find_analogies("fi", storage, place)
    assert path.exists()
    path.write_text("yksi kaksi kolme viisi".ljust(30_439, "\n"))
    assert known.find_analogies("fi", storage, mirror.url).sections["fi"]


def test_a_failing_host_costs_a_run_two_requests_and_a_note(mirror, lee_bin, storage):
    mirror.failure = 503
    found = assess(lee_bin, "fr", EvaluationSettings(sets_mirror=mirror.url), storage)
    assert found.scores == [] and found.neighbors and not found.complete
    (note,) = found.notes
    assert "questions-words-fr.txt" in note and "503" in note
    assert len(mirror.requests) == 2


def test_known_sets_can_be_turned_off(mirror, lee_bin, storage):
    found = assess(lee_bin, "fr", EvaluationSettings(known_sets=False, sets_mirror=mirror.url), storage)
    assert found.scores + found.notes + mirror.requests == []


def test_a_title_in_a_set_is_no_reason_to_score_again(lee_bin, saved, storage):
    own = saved("My questions\nhe his she her\n", "own.txt")
    found = assess(lee_bin, "en", EvaluationSettings(analogies=(f"en={own}",), known_sets=False), storage)
    assert found.notes and found.complete


def test_a_run_scores_english_without_downloads_and_on_its_own_sets(lee_bin, saved, storage):
    own = saved("he his she her\n", "own.txt")
    settings = EvaluationSettings(analogies=(f"English={own}", "cy=other.txt"), sets_mirror=CLOSED_PORT)
    found = assess(lee_bin, "en", settings, storage)
    scores, neighbors, notes = found.scores, found.neighbors, found.notes
    assert [(score.name, score.metric) for score in scores] == [
        ("questions-words.txt", "accuracy"),
        ("wordsim353.tsv", "spearman"),
        ("simlex999.txt", "spearman"),
        ("own.txt", "accuracy"),
    ]
    assert [section.name for section in scores[0].sections[:3]] == [
        "semantic",
        "syntactic",
        "capital-common-countries",
    ]
    assert scores[3].coverage == 1 and scores[0].untrained is not None
    [note] = notes
    assert note.startswith("not scored on Multi-SimLex, SIB-200, Universal Dependencies: ")
    assert len(neighbors) == 12 and all(
        len(word) > 3 and len(found) == 8 for word, found in neighbors.items()
    )


def test_a_runs_own_sets_are_checked_before_it_starts(saved, storage):
    with pytest.raises(ConfigError, match="write LANG=FILE"):
        EvaluationSettings.checked({"analogies": ["questions.txt"]})
    with pytest.raises(ConfigError, match="no line holds two words and a rating"):
        check_sets(EvaluationSettings(similarity=(f"br={saved('ki kazh')}",)), storage)


def test_a_gzipped_model_on_a_web_server_is_read_without_echoing_its_signature(cli, lee_bin, mirror):
    (mirror.folder / "m.bin.gz").write_bytes(gzip.compress(Path(lee_bin).read_bytes(), 1))
    remote = cli("evaluate", f"{mirror.url}/m.bin.gz?sig=secret", "--similarity", "wordsim353", "--json").out
    local = cli("evaluate", lee_bin, "--similarity", "wordsim353", "--json").out
    assert json.loads(remote)["similarity"] == json.loads(local)["similarity"]
    assert "secret" not in remote


def test_a_model_named_for_its_language_is_scored_on_that_languages_set(cli, lee_bin, mirror, tmp_path):
    (mirror.folder / "fi.txt").write_text("he his she her".ljust(30_439, "\n"))
    model = shutil.copy(lee_bin, tmp_path / "cc.fi.300.bin")
    assert "100.0%          1  total" in cli("evaluate", model, "--sets-mirror", mirror.url).out


def write_welsh_sets(folder):
    (folder / "cym_Latn").mkdir()
    for split in ("train", "dev", "test"):
        rows = "".join(f"{n}\t{word}\tThe {word} {split} {n}\n" for n, word in enumerate(["fire", "war"] * 5))
        (folder / f"cym_Latn/{split}.tsv").write_text("index_id\tcategory\ttext\n" + rows)
    words = {"he": "PRON", "she": "PRON", "fire": "NOUN", "war": "NOUN"}
    conllu = "".join(f"1\t{word}\t_\t{tag}\t_\t_\t0\troot\t_\t_\n" for word, tag in words.items())
    (folder / "cy_ccg-ud-test.conllu").write_text(conllu)


def test_a_language_is_scored_on_the_sets_that_can_be_had(cli, lee_bin, mirror):
    write_welsh_sets(mirror.folder)
    command = "evaluate", lee_bin, "--lang", "cy", "--sets-mirror", mirror.url
    found = json.loads(cli(*command, "--json").out)
    assert [(score["kind"], score["name"], score["items"]) for score in found["scorecard"]] == [
        ("topics", "SIB-200", 30),
        ("word_classes", "UD Welsh-CCG", 4),
    ]
    assert found["notes"][0].startswith("not scored on Multi-SimLex") and found["verdict"]["too_small"]
    mirror.failure = 503  # It fails on the missing set, and the others are in the cache.
    printed = cli(*command).out
    assert "SIB-200" in printed and "UD Welsh-CCG" in printed and "too small to trust" in printed


def test_a_dead_host_is_asked_once_for_all_languages(mirror, storage):
    mirror.failure = 503
    downloads = Downloads(mirror.url)
    found = [gather_sets(code, EvaluationSettings(), storage, downloads) for code in languages.table()]
    assert len(mirror.requests) == 2
    assert sum("SIB-200" in sets.missing for sets in found) > 190
    assert treebanks().keys() <= languages.table().keys()


@pytest.mark.parametrize("width", [10_000, 40])
def test_unseen_text_scores_any_model_even_if_it_is_wrapped(width, cli, lee_bin, saved):
    articles = Path(known.in_gensim("lee.cor")).read_text("latin-1").splitlines()
    text = saved("\n".join(textwrap.fill(article, width) for article in articles))
    score, grammar = json.loads(cli("evaluate", lee_bin, "--held-out", text, "--json").out)["scorecard"]
    assert score["kind"] == "held_out" and score["items"] >= 50
    assert grammar["kind"] == "grammar" and grammar["items"] >= 600
    assert "too little text" in cli("evaluate", lee_bin, "--held-out", saved("a b\nc\n"), code=1).err
