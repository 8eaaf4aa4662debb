"""How a run gets its base text, and keeps and uses the profile."""

import hashlib
import shutil

import pytest

import wv157
from tests.langid.flores import KNOWN, archive, long
from tests.pipeline.web import corpus
from tests.support.files import wet_file
from tests.support.loopback import QUICK
from tests.support.no_spark import NoSpark
from wv157 import pipeline
from wv157.config.lid import LidSettings
from wv157.config.run import RunSettings
from wv157.errors import ConfigError, StorageError
from wv157.explain import explain
from wv157.langid import prediction
from wv157.langid.calibrate import base
from wv157.langid.profile import save_profile
from wv157.plan.projection import make_plan
from wv157.storage import Storage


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
