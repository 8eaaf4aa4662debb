"""The pipeline as users start it, each in a JVM of its own."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import fasttext
import psutil
import pytest

from tests.pipeline.web import assert_accounted, corpus, crawl_file
from wv157.stats import parse_stats

pytestmark = pytest.mark.spark
JOBS = Path(__file__).parents[2] / "jobs"


def test_the_demo_runs_every_stage_quietly_and_without_torch(wv157, tmp_path, monkeypatch):
    (tmp_path / "torch.py").write_text("raise SystemExit('the demo imported torch')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    done = wv157("demo", "--out", tmp_path / "demo")
    neighbours = done.stdout.partition("  three: ")[2].splitlines()[0].split(", ")
    assert {"two", "four", "five"} & set(neighbours)
    assert {"Atlantic", "Pacific", "Arctic", "sea", "seas"} & set(
        re.findall(r"\w+", done.stdout.partition("  ocean: ")[2])
    )
    assert "wv157 run --lang br" in done.stdout
    assert "WARN" not in done.stderr
    assert corpus(tmp_path / "demo/out").keys() == {"en", "bg"}


def test_spark_submit_turns_real_files_into_corpora_and_vectors(data, lid176, tmp_path):
    def submit(job, *flags):
        command = [Path(sys.executable).with_name("spark-submit"), "--master", "local[2]", JOBS / job]
        environment = os.environ | {"PYSPARK_PYTHON": sys.executable}
        done = subprocess.run(
            [*command, "--out", tmp_path, *flags], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return parse_stats((tmp_path / "stats.json").read_bytes(), "stats.json")

    dumps = [data / "wiki" / name for name in ("ltgwiki-*", "minidumps/de.xml.bz2", "minidumps/ru.xml.bz2")]
    stats = submit(
        "run.py",
        *("--wet", data / "wet/CC-MAIN-2026-12.head.warc.wet", "--max-failed-files", "1"),
        *(flag for dump in dumps for flag in ("--wiki-dump", dump)),
        *("--lid-model", lid176, "--lang", "en,de,ru,ltg", "--until", "tokens"),
    )
    assert_accounted(stats, corpus(tmp_path))
    assert stats.inputs["wet"].pages == 262
    assert all(funnel.kept for code in ("de", "ru") for funnel in stats.languages[code].sources.values())

    stats = submit("vectors.py", "--dim", "10", "--epoch", "1", "--no-known-sets")
    for code, word in {"en": "the", "de": "und", "ru": "и", "ltg": "ir"}.items():
        assert word in fasttext.load_model(str(tmp_path / f"vectors/{code}.bin")).words
        assert stats.languages[code].vectors


@pytest.mark.parametrize("moment", ["Spark starts", "a task reads"])
def test_ctrl_c_prints_one_line_and_leaves_nothing_behind(site, lid176, tmp_path, moment):
    site.add_crawl("CC-MAIN-2026-43", [crawl_file(0)])
    site.fail("*.wet.gz", "stall")
    flags = ["--crawl", "CC-MAIN-2026-43", "--crawl-url", site.sources["crawl_url"], "--lid-model", lid176]
    flags += ["--trusted", "none"]
    command = [sys.executable, "-m", "wv157", "run", "--out", tmp_path / "out", "--until", "corpus", *flags]
    with psutil.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}, stderr=subprocess.PIPE) as process:
        while not (process.children() if moment == "Spark starts" else site.asked("*.wet.gz")):
            assert process.poll() is None
            time.sleep(0.05)
        started = process.children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].split(b"\n", 1)[1].strip() == b"wv157: interrupted"
    assert process.returncode == 130
    _, alive = psutil.wait_procs(started, timeout=20)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert not list(tmp_path.glob("wv157-spark-*.log"))
