import pytest

from tests.support.fixtures import gcs, s3, site, storage  # noqa: F401
from tests.support.loopback import QUICK
from wv157 import pipeline
from wv157.config.run import RunSettings, overridden
from wv157.spark.session import start_context


@pytest.fixture(scope="session")
def spark():
    context = start_context("local[3]")
    yield context
    context.stop()


@pytest.fixture
def tables(tmp_path, lid176):
    """The settings that these tests share: small, repeatable models and quick retries."""
    return {
        "out": str(tmp_path / "out"),
        "until": "corpus",
        "lid": {"lid_model": str(lid176)},
        "clean": {"near_duplicates": False},  # The made-up web has only eight clauses in each language.
        "corpus": {"partitions": 2},
        "train": {"dim": 8, "epoch": 1, "thread": 1},
        "evaluation": {"known_sets": False},
        "storage": QUICK,
    }


@pytest.fixture
def run(spark, tables):
    """Run the pipeline on the shared Spark context: `run(lang="br", sources={...})`."""
    return lambda **overrides: pipeline.run(RunSettings.checked(overridden(tables, overrides)))
