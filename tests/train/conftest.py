import random

import pytest

from tests.support.fixtures import closed_port, s3, storage  # noqa: F401
from wv157.config.train import TrainSettings
from wv157.storage import Storage
from wv157.train.api import train

TOPICS = [
    ["apple", "pear", "plum", "cherry", "melon", "grape", "fraise", "pêche"],
    ["hammer", "chisel", "wrench", "pliers", "drill", "saw", "молоток", "tenaille"],
    ["violin", "cello", "flute", "oboe", "trumpet", "harp", "ギター", "τύμπανο"],
]


@pytest.fixture(scope="session")
def topics():
    return TOPICS


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """Each line is on one topic, so a working trainer puts a topic's words together."""
    generator = random.Random(0)
    lines = [generator.choices(generator.choice(TOPICS), k=generator.randint(2, 20)) for _ in range(1500)]
    path = tmp_path_factory.mktemp("corpus") / "tokens.txt"
    path.write_text("".join(" ".join(line) + "\n" for line in lines), encoding="utf-8")
    return path


@pytest.fixture
def fit(tmp_path, corpus):
    """Train a small model on one thread: `fit("name", text=path, model="cbow")` gives (prefix, stats)."""

    def run(name="model", text=corpus, options=None, **settings):
        small = {"dim": 20, "epoch": 2, "thread": 1, "t": 1, "min_tokens": 0}
        prefix = str(tmp_path / "out" / name)
        return prefix, train(
            [str(text)], prefix, TrainSettings(**small | settings), Storage(), **options or {}
        )

    return run
