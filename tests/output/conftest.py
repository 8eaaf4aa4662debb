import logging

import pytest

import wv157
from tests.pipeline.web import write_crawl
from tests.support.fixtures import site  # noqa: F401
from tests.support.loopback import QUICK
from tests.support.no_spark import NoSpark
from wv157 import pipeline
from wv157.pipeline.vectors import trainer_task


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def trained(monkeypatch):
    """The languages whose training has begun, in order."""
    begun, train = [], trainer_task.TrainerTask.run
    monkeypatch.setattr(
        trainer_task.TrainerTask,
        "run",
        lambda task, settings: begun.append(task.language) or train(task, settings),
    )
    return begun


@pytest.fixture
def run(out, lid176, monkeypatch, caplog, trained):
    """`wv157.run` with small models. `caplog` and `trained` are left with this run's alone."""
    monkeypatch.setattr(pipeline, "Cluster", NoSpark)
    caplog.set_level(logging.INFO, "wv157")
    usual = {"out": out, "lid_model": lid176, "dim": 8, "bucket": 500, "epoch": 1, "thread": 1, **QUICK}
    usual["near_duplicates"] = False  # The made-up web has only eight clauses in each language.

    def run(**settings):
        caplog.clear()
        trained.clear()
        return wv157.run(**usual | {"known_sets": False} | settings)

    return run


@pytest.fixture
def wet(tmp_path):
    """A folder of WET files for each language."""
    return {code: write_crawl(tmp_path / code, range(2), languages=[code]) for code in ("en", "fr", "cy")}
