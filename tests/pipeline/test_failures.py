"""What goes wrong in a task, or in Spark itself, reaches the user as one line."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest

from tests.pipeline.test_remote import wait_for
from tests.pipeline.web import crawl_file, write_crawl
from wv157 import pipeline
from wv157.config.run import RunSettings
from wv157.errors import InputError, StorageError, Wv157Error
from wv157.progress import silent
from wv157.spark.cluster import Cluster
from wv157.spark.shipping import ship

pytestmark = pytest.mark.spark


@pytest.mark.parametrize(
    ("error", "kind", "message"),
    [
        (InputError("a.gz: cut short"), InputError, r"^a\.gz: cut short$"),
        (OSError(errno.ENOSPC, "No space left on device"), StorageError, "SPARK_LOCAL_DIRS"),
        (MemoryError(), Wv157Error, "ran out of memory"),
        (KeyError("x\ny"), Wv157Error, "^Reading failed: KeyError"),
    ],
)
def test_a_tasks_error_comes_back_as_ours_through_any_job(spark, error, kind, message):
    def fail(*_):
        raise error

    cluster = Cluster(None, silent)
    jobs = [
        lambda: cluster.map("Reading", fail, [1, 2]),
        lambda: cluster.run_task("Reading", fail),
        lambda: cluster.total("Reading", lambda item: item or fail(), [1, 0, 2], max),
    ]
    for job in jobs:
        with pytest.raises(kind, match=message) as raised:
            job()
        assert "\n" not in str(raised.value)


def test_a_rewritten_file_reaches_the_workers(spark, tmp_path):
    for content in ("old", "new"):
        (tmp_path / "lid.bin").write_text(content)
        shipped = ship(spark, tmp_path / "lid.bin", digest=content)
        assert Cluster(None, silent).map("Reading", lambda file: file.path.read_text(), [shipped]) == [
            content
        ]


def test_a_work_folder_that_is_removed_mid_run_is_named(spark, tables, tmp_path):

    def remove_work(task, done, total, unit=""):
        if task.startswith("Reading") and done == total:
            shutil.rmtree(tmp_path / "out/_work", ignore_errors=True)

    settings = RunSettings.checked(tables | {"sources": {"wet": write_crawl(tmp_path / "wet", [0])}})
    with pytest.raises(StorageError, match=r"_work/.* is missing.* run the same command again"):
        pipeline.run(settings, remove_work)
    assert pipeline.run(settings).languages["fr"].total.kept == 31


def test_a_killed_java_gives_one_line(site, lid176, tmp_path):
    site.add_crawl("CC-MAIN-2026-43", [crawl_file(0)])
    site.fail("*.wet.gz", "stall")
    flags = ["--crawl", "CC-MAIN-2026-43", "--crawl-url", site.sources["crawl_url"], "--lid-model", lid176]
    flags += ["--trusted", "none"]
    command = [sys.executable, "-m", "wv157", "run", "--out", tmp_path / "out", "--until", "corpus", *flags]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYSPARK")}
    with psutil.Popen(
        command, env=environment | {"TMPDIR": str(tmp_path)}, stderr=subprocess.PIPE, text=True
    ) as run:
        wait_for(lambda: site.asked("*.wet.gz"), run)
        next(child for child in run.children(recursive=True) if Path(child.exe()).name == "java").kill()
        forecast, error = run.communicate(timeout=60)[1].splitlines()
    assert run.returncode == 1
    assert forecast.startswith("wv157: will read")
    assert "Java process ended" in error and "the same command goes on" in error


def test_a_connection_that_ctrl_c_broke_is_no_crash(monkeypatch):
    monkeypatch.setattr("pyspark.SparkContext._active_spark_context", Mock())
    with pytest.raises(KeyboardInterrupt), Cluster(None, silent):
        try:
            raise KeyboardInterrupt
        finally:
            raise BrokenPipeError
