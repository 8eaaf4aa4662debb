"""The base text, and the profile that it gives a run."""

import hashlib
import io
import random
import shutil
import tarfile

import numpy as np
import pytest

import wv157
from tests.pipeline.web import corpus
from tests.support.files import wet_file
from tests.support.loopback import QUICK
from tests.support.no_spark import NoSpark
from tests.support.real_data import read_archive
from wv157 import pipeline
from wv157.config.lid import LidSettings
from wv157.config.run import RunSettings
from wv157.errors import ConfigError, InputError, StorageError
from wv157.explain import explain
from wv157.langid import prediction
from wv157.langid.calibrate import base, calibrate
from wv157.langid.characters import excerpts, survey, to_arrow
from wv157.langid.labelling import Labeller
from wv157.langid.line_filter import LineFilter
from wv157.langid.line_filter.passages import judge_own_text
from wv157.langid.line_filter.words import WordScorer
from wv157.langid.profile import Profile, save_profile
from wv157.langid.trusted_text import fold_dialects, read_texts
from wv157.pipeline.corpus.filters import FilterRecipe
from wv157.plan.projection import make_plan
from wv157.storage import Storage

WEB = ("en", "ru", "de", "ja", "es", "fr", "zh", "it", "pt", "nl", "pl", "cs", "tr", "vi", "id", "ko", "fa")
WEB += ("ar", "sv", "hu", "el")
SMALL = ("ary", "acm", "ast", "cy", "ltg", "lv", "yo")
KNOWN = 600


def archive(files):
    """Laid out as FLORES-200's own."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as tar:
        for name, lines in files.items():
            member, data = tarfile.TarInfo(f"./flores200_dataset/{name}"), "\n".join(lines).encode()
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return content.getvalue()


def long(lines):
    return [line.strip() for line in lines if len(line.strip().encode()) > 100]


@pytest.fixture
def run(tmp_path, lid176, monkeypatch):
    """Each language's kept lines of a crawl of `lines`."""
    monkeypatch.setenv("WV157_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(pipeline, "Cluster", NoSpark)

    def run(lines, **settings):
        pages = [(f"https://s{at}.example/", "\n".join(lines[at : at + 8])) for at in range(0, len(lines), 8)]
        if not (wet := tmp_path / "crawl.warc.wet.gz").exists():
            wet.write_bytes(wet_file(dict(pages)))
        wv157.run(tmp_path / "out", wet=wet, lid_model=lid176, until="corpus", **QUICK, **settings)
        return {code: len(rows) for code, rows in corpus(tmp_path / "out").items()}

    return run


@pytest.fixture
def served(site, monkeypatch, trusted):
    """A stand-in for FLORES-200 on a local server. lid.176 has no label for its Hausa."""
    content = archive({"dev/hau_Latn.dev": trusted["ha"], "dev/eng_Latn.dev": trusted["en"]})
    monkeypatch.setattr(base, "FLORES_URL", site.put("flores200_dataset.tar.gz", content))
    monkeypatch.setattr(base, "FLORES_SHA256", hashlib.sha256(content).hexdigest())
    return site


@pytest.fixture(scope="module")
def web_text(flores_dev):
    return {code: flores_dev[code][:KNOWN] for code in (*WEB, *SMALL)}


@pytest.fixture(scope="module")
def web_profile(lid176, web_text):
    return calibrate(lid176, {}, LidSettings(), base=fold_dialects(web_text, ()))


def test_an_archive_and_its_unpacked_folder_give_the_dev_set(tmp_path):
    files = {"README": ["x"], "metadata_dev.tsv": ["URL\tdomain"], "dev/._cym_Latn.dev": ["\0"]}
    files |= {
        ".git/config": ["[core]"],
        "dev/cym_Latn.dev": ["Bore da"],
        "devtest/cym_Latn.devtest": ["Nos da"],
    }
    (path := tmp_path / "flores.tar.gz").write_bytes(archive(files))
    with tarfile.open(path) as tar:
        tar.extractall(tmp_path / "unpacked", filter="data")
    for source in (path, tmp_path / "unpacked"):
        assert read_texts(str(source), Storage()) == {"cy": ["Bore da"]}


@pytest.mark.parametrize("content", [b"not an archive", archive({"dev/cym_Latn.dev": ["Bore da"]})[:60]])
def test_a_damaged_archive_is_named(tmp_path, content):
    (path := tmp_path / "flores.tar.gz").write_bytes(content)
    with pytest.raises(InputError, match=r"flores\.tar\.gz"):
        read_texts(str(path), Storage())


def plain_tar(name, content=b"", kind=tarfile.REGTYPE):
    """Its second file starts at byte 1,024."""
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as tar:
        for path, data, of_kind in (("br.txt", b"Demat", tarfile.REGTYPE), (name, content, kind)):
            member = tarfile.TarInfo(path)
            member.size, member.type = len(data), of_kind
            tar.addfile(member, io.BytesIO(data))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (plain_tar("cy.txt"), "/cy.txt holds no text"),
        (plain_tar("cy.txt", b"caf\xe9 da"), "/cy.txt is not UTF-8"),
        (plain_tar("cy.txt", kind=tarfile.SYMTYPE), "/cy.txt is a link"),
        (plain_tar("cy.txt", b"Bore da")[:1024], ": not a whole"),
        (plain_tar("cy.txt", b"Bore da")[:1100], ": not a whole"),
    ],
    ids=["empty", "Latin-1", "link", "cut between files", "cut in a header"],
)
def test_a_language_that_an_archive_cannot_give_is_not_skipped(tmp_path, content, message):
    (path := tmp_path / "texts.tar").write_bytes(content)
    with pytest.raises(InputError, match=rf"texts\.tar{message}"):
        read_texts(str(path), Storage())


def test_an_archives_names_may_be_longer_than_this_disk_allows(tmp_path):
    (path := tmp_path / "texts.tar").write_bytes(plain_tar("cy." + "x" * 300, b"Bore da"))
    assert read_texts(str(path), Storage()) == {"br": ["Demat"], "cy": ["Bore da"]}


def parts(out):
    return {file: file.stat().st_mtime_ns for file in out.rglob("*.parquet")}


@pytest.fixture
def web_archive(tmp_path, web_text):
    path = tmp_path / "trusted.tgz"
    path.write_bytes(archive({f"{code}.txt": lines for code, lines in web_text.items()}))
    return path


@pytest.mark.parametrize("covers_web", [False, True])
def test_a_rerun_offline_and_without_the_cache_keeps_its_profile_and_its_work(
    served, run, unseen, flores_dev, web_archive, tmp_path, monkeypatch, covers_web
):
    code, lines = ("yo", long(flores_dev["yo"][KNOWN:])) if covers_web else ("ha", unseen["ha"])
    if covers_web:
        served.put("flores200_dataset.tar.gz", web_archive.read_bytes())
        monkeypatch.setattr(base, "FLORES_SHA256", hashlib.sha256(web_archive.read_bytes()).hexdigest())
    kept, written = run(lines), parts(tmp_path / "out")
    assert kept[code] > 0.5 * len(lines)
    served.files.clear()
    shutil.rmtree(tmp_path / "cache")
    assert run(lines) == kept
    assert parts(tmp_path / "out") == written


def test_forgetting_the_trusted_text_offline_is_refused(served, run, unseen, web_archive, caplog):
    served.files.clear()
    run(unseen["en"], trusted=web_archive)
    with pytest.raises(ConfigError, match="name that text with --trusted"):
        run(unseen["en"])
    assert "uncalibrated rule" not in caplog.text
    assert "en" in run(unseen["en"], trusted="none")


def test_a_run_that_was_offline_calibrates_once_it_has_the_text(served, run, unseen):
    files, served.files = served.files, {}
    assert "ha" not in run(unseen["ha"] + unseen["en"])
    served.files = files
    assert "ha" in run(unseen["ha"] + unseen["en"])


@pytest.mark.parametrize("content", [b"", b'{"format": 99}'])
def test_a_cached_profile_that_cannot_be_read_is_made_again(served, run, unseen, lid176, tmp_path, content):
    found = wv157.identify(unseen["ha"], lid_model=lid176)
    (cached,) = (tmp_path / "cache").rglob("profile.json")
    whole = cached.read_bytes()
    cached.write_bytes(content)
    prediction._last.basis = None  # As in a new process.
    assert wv157.identify(unseen["ha"], lid_model=lid176) == found
    assert cached.read_bytes() == whole


def test_a_plan_counts_what_a_run_with_the_base_profile_keeps(run, web_archive, flores_dev, lid176, tmp_path):
    kept = run(long(flores_dev["yo"][KNOWN:]), trusted=web_archive, lang="yo")
    tables = {"out": str(tmp_path / "other"), "lang": "yo", "until": "corpus"}
    tables["sources"] = {"wet": str(tmp_path / "crawl.warc.wet.gz")}
    tables["lid"] = {"lid_model": str(lid176), "trusted": str(web_archive)}
    assert make_plan(RunSettings.checked(tables)).languages["yo"].lines == pytest.approx(kept["yo"])


def test_the_text_is_downloaded_once_and_its_profile_built_once(served, run, unseen, lid176, monkeypatch):
    assert run(unseen["ha"])["ha"] > 0.5 * len(unseen["ha"])
    served.requests.clear()
    monkeypatch.setattr(base, "calibrate", None)
    assert "ha" in {found.lang for found in wv157.identify(unseen["ha"], lid_model=lid176)}
    assert not served.requests


def test_offline_without_the_text_a_run_says_so_and_goes_on(served, run, unseen, caplog):
    served.files.clear()
    kept = run(unseen["ha"] + unseen["en"])
    assert "en" in kept and "ha" not in kept
    assert "get the uncalibrated rule" in caplog.text


@pytest.mark.parametrize("files", [{}, {"flores200_dataset.tar.gz": b"another file"}])
def test_any_other_failed_download_names_the_way_out(served, run, unseen, monkeypatch, files):
    monkeypatch.setattr(base, "offline", lambda: False)
    served.files = files
    with pytest.raises(StorageError, match="--trusted none"):
        run(unseen["en"])
    assert "en" in run(unseen["en"], trusted="none")


def test_declared_text_joins_the_base_text(run, web_archive, flores_dev, tmp_path):
    own = tmp_path / "nso.txt"
    own.write_text("\n".join(flores_dev["nso"][:KNOWN]))
    crawled = {code: long(flores_dev[code][KNOWN:]) for code in ("nso", "ltg")}
    kept = run([*crawled["nso"], *crawled["ltg"]], trusted=web_archive, text={"nso": own})
    assert kept["nso"] > KNOWN + 0.8 * len(crawled["nso"])
    assert kept["ltg"] > 0.8 * len(crawled["ltg"])
    written = parts(tmp_path / "out")
    assert run([], trusted=web_archive, text={"nso": own}) == kept
    assert parts(tmp_path / "out") == written


@pytest.mark.parametrize("code", ["yo", "ltg", "ast", "es", "lv"])
def test_a_web_profile_needs_no_background(web_profile, flores_dev, share, code):
    lines = long(flores_dev[code][KNOWN:])
    assert share(code, lines, web_profile, np.arange(len(lines)) // 8) > 0.85


@pytest.mark.parametrize("code", ["en", "ast", "ja", "ar"])
def test_a_huge_line_is_not_judged_by_the_menu_at_its_start(web_profile, flores_dev, lid176, code):
    menu, text = (" ".join(flores_dev[one][KNOWN:]) for one in ("de", code))
    lines = to_arrow([f"{menu[:3000]} {text}", text[:1000]])
    verdicts = LineFilter(lid176, LidSettings(), web_profile).judge(lines, np.arange(2))
    assert [(language, reason) for language, _, reason in verdicts.rows()] == [(code, None)] * 2


def test_a_garbled_passage_in_a_stretch_does_not_condemn_a_huge_line(web_profile, flores_dev, lid176):
    text = " ".join(flores_dev["en"])
    flawed = text[: len(text) // 8] + "Ã©" * 100 + text[len(text) // 8 :]
    lines = to_arrow([text[:1000], flawed, text.replace("e", "Ã©"), text])
    assert survey(excerpts(lines, np.arange(4))).noise.astype(bool).tolist() == [False, True, True, False]
    verdicts = LineFilter(lid176, LidSettings(), web_profile).judge(lines, np.arange(4))
    assert [reason for _, _, reason in verdicts.rows()] == [None, None, "mojibake", None]


def test_without_a_web_profile_a_huge_line_is_read_whole(flores_dev, lid176):
    lines = to_arrow([" ".join(flores_dev["en"])])
    assert LineFilter(lid176, LidSettings(), None).as_read(lines, np.arange(1)) == lines


def test_an_excerpt_is_the_line_itself_or_four_stretches_of_whole_characters():
    chance = random.Random(0)
    lines = ["a" * size for size in (0, 8192, 8193)]
    lines += ["".join(chance.choices("aé漢😀", k=chance.randrange(9000))) for _ in range(100)]
    rows = np.arange(len(lines) - 1)[::-1].copy()
    for row, excerpt in zip(rows, excerpts(to_arrow(["", *lines])[1:], rows).to_pylist(), strict=True):
        if len(lines[row].encode()) <= 8192:
            assert excerpt == lines[row]
        else:
            assert [
                part in lines[row] and 2042 <= len(part.encode()) <= 2048 for part in excerpt.split()
            ] == [True] * 4


@pytest.mark.parametrize("code", ["yo", "ltg"])
def test_a_crawl_of_one_small_language_is_not_taken_for_its_cousins(lid176, flores_dev, share, code):
    lines = long(flores_dev[code][KNOWN:])
    profile = calibrate(lid176, {code: flores_dev[code][:KNOWN]}, LidSettings(), lines)
    assert set(profile.vocabularies) == {code}
    assert share(code, lines, profile, np.arange(len(lines)) // 8) > 0.8


def test_dialects_fold_into_their_language_unless_asked_for(web_profile, web_text, flores_dev, share):
    assert share("ar", long(flores_dev["ary"][KNOWN:]), web_profile) > 0.9
    assert {"ary", "acm"} & fold_dialects(web_text, ["ary"]).keys() == {"ary"}
    assert fold_dialects({"ary": ["x"]}, ()) == {"ary": ["x"]}


def test_an_identifiers_dialect_labels_fold_too(lid176, monkeypatch):
    monkeypatch.setattr("wv157.langid.labelling.label_languages", lambda labels: ["ar", "ary", "acm"])
    assert Labeller(lid176, ["ary"], fold=True).labelled == {"ar", "ary"}
    recipe = FilterRecipe(LidSettings(), lid176, profile=Profile(format=2, identifier=""))
    assert recipe.languages == {"ar"}


@pytest.mark.parametrize("code", ["ca", "gd", "sw", "uk"])
def test_a_language_without_trusted_text_keeps_its_lines(web_profile, flores_dev, share, code):
    lines = long(flores_dev[code])
    assert share(code, lines, web_profile) >= 0.98 * share(code, lines)


def test_asking_for_few_languages_changes_none_of_their_verdicts(web_profile, flores_dev, lid176):
    lines = [line for code in ("ast", "es", "yo", "en", "lv") for line in long(flores_dev[code][KNOWN:])]
    pages = np.arange(len(lines)) // 6 + np.random.default_rng(0).choice([0, 70], len(lines), p=[0.9, 0.1])
    kept = []
    for wanted in ((), ("ast", "yo")):
        verdicts = LineFilter(lid176, LidSettings(), web_profile, wanted=wanted).judge(to_arrow(lines), pages)
        kept.append([(n, *row) for n, row in enumerate(verdicts.rows()) if row[0] in ("ast", "yo")])
    assert kept[0] == kept[1] and len(kept[0]) > 400


def test_the_users_own_text_need_not_be_like_the_trusted_text(web_profile, flores_dev, lid176):
    strict = web_profile.model_copy(deep=True)
    strict.vocabularies["cy"].typical_fit += 5
    lines = to_arrow(long(flores_dev["cy"][KNOWN:]))
    line_filter, pages = LineFilter(lid176, LidSettings(), strict), np.zeros(len(lines), int)
    assert (line_filter.judge(lines, pages).reason == 0).mean() < 0.1
    assert (judge_own_text(line_filter, lines, pages).reason == 0).mean() > 0.95


@pytest.mark.parametrize("code", ["oc", "war"])
def test_a_small_language_keeps_pages_in_another_variety(lid176, web_text, flores_dev, data, share, code):
    """Much of Tatoeba's Occitan is Gascon, and its Waray has accents. FLORES has neither."""
    cousins = {other: flores_dev[other][:KNOWN] for other in (code, "ca", "ceb", "tl")}
    profile = calibrate(lid176, {}, LidSettings(), base=fold_dialects(web_text | cousins, ()))
    files = read_archive(data / "lid/tatoeba-laser-v1.tar.xz")
    tag = {"oc": "oci", "war": "war"}[code]
    sentences = files[f"tatoeba.{tag}-eng.{tag}"].splitlines()
    lines = long(" ".join(sentences[at : at + 4]) for at in range(0, len(sentences), 4))
    assert share(code, lines, profile, np.arange(len(lines)) // 8) > 0.9


@pytest.mark.parametrize(("code", "spared"), [("cy", True), ("de", False)])
def test_a_page_saves_a_small_languages_odd_lines_only_if_one_fits(
    web_profile, flores_dev, lid176, share, code, spared
):
    """The profile is bent until one line's misfit is 2.9, and another's under 1."""
    lines, bent = long(flores_dev[code][KNOWN:]), web_profile.model_copy(deep=True)
    labeller, vocabulary = LineFilter(lid176, LidSettings(), bent).labeller, bent.vocabularies[code]
    batch = labeller.label(to_arrow(lines))
    rows = np.flatnonzero((batch.label == labeller.numbers[code]) & (batch.score > 0.7))
    shortfall = WordScorer(vocabulary, code).measure(batch, rows).shortfall(vocabulary.typical_fit)
    odd, usual = rows[shortfall.argmax()], rows[shortfall.argmin()]
    vocabulary.fit_slack, vocabulary.trusted_score = float(shortfall.max() / 2.9), None
    assert share(code, [lines[odd]] * 3, bent, [0] * 3) == 0
    assert (share(code, [lines[odd]] * 3 + [lines[usual]], bent, [0] * 4) == 1) == spared


def test_a_line_that_fits_no_language_is_not_a_close_cousin(web_profile, flores_dev, fates):
    strict, lines = web_profile.model_copy(deep=True), long(flores_dev["ast"][KNOWN:])
    strict.rules["ast"].min_margin = 10_000
    assert fates(lines, strict).count("drop:close_cousin") > 0.5 * len(lines)
    strict.vocabularies["ast"].typical_fit += 20
    assert fates(lines, strict).count("drop:close_cousin") < 0.05 * len(lines)


def test_explain_does_not_call_a_close_cousin_the_better_fit(run, web_profile, flores_dev, tmp_path):
    strict, lines = web_profile.model_copy(deep=True), long(flores_dev["ast"][KNOWN:])
    strict.rules["ast"].min_margin = 10_000
    save_profile(strict, str(tmp_path / "profile"), Storage())
    run(lines + long(flores_dev["es"][KNOWN:]), lid_profile=tmp_path / "profile")
    steps = (dict(explain(str(tmp_path / "out"), line, Storage())) for line in lines[:5])
    close = [found for found in steps if "close_cousin" in found["in a crawl"]]
    assert close and all("too little" in found["profile"] and "rule for ast" in found for found in close)


def test_glotlid_is_known_by_name():
    assert LidSettings.checked({"lid_model": "GlotLID"}).lid_model.endswith(
        "/glotlid/resolve/main/model_v3.bin"
    )
    assert LidSettings.checked({"lid_model": "./glotlid"}).lid_model == "./glotlid"
