"""Checkpoints, kills, Ctrl-C and divergence."""

import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from wv157.config.storage import StorageSettings
from wv157.config.train import TrainSettings
from wv157.errors import StorageError, TrainingError, Wv157Error
from wv157.storage import Storage
from wv157.train.api import train
from wv157.train.checkpoint import Checkpoint
from wv157.train.loop import TRAINING_TASK

OFTEN = {"epoch": 20, "checkpoint_seconds": 0.005}
LONG = {"epoch": 60}


def interrupt_once_there_is(checkpoint):
    def progress(task, done, total, unit):
        if checkpoint.exists():
            raise KeyboardInterrupt

    return {"progress": progress}


@pytest.fixture
def checkpoint(fit, tmp_path):
    path = tmp_path / "out/model.checkpoint"
    with pytest.raises(KeyboardInterrupt):
        fit(options=interrupt_once_there_is(path), **OFTEN)
    assert list(path.parent.iterdir()) == [path]
    return path


def first_training_share(fit, **settings):
    shares = []
    note = {"progress": lambda task, done, total, unit: task == TRAINING_TASK and shares.append(done / total)}
    fit(options=note, **settings)
    return shares[0]


def test_a_resumed_run_gives_the_bytes_of_an_unbroken_one(fit, checkpoint):
    assert first_training_share(fit, epoch=20) > 0
    assert not checkpoint.exists()
    unbroken, _ = fit("unbroken", epoch=20)
    assert checkpoint.with_suffix(".bin").read_bytes() == Path(unbroken + ".bin").read_bytes()


def test_several_threads_train_on_while_a_checkpoint_is_written(fit, tmp_path, monkeypatch):
    save, moved = Checkpoint.save, threading.Event()

    def slow_save(self, state):
        before = self.matrices[0].copy()
        deadline = time.monotonic() + 5
        while not moved.is_set() and time.monotonic() < deadline:
            if (self.matrices[0] != before).any():
                moved.set()
        save(self, state)

    monkeypatch.setattr(Checkpoint, "save", slow_save)
    with pytest.raises(KeyboardInterrupt):
        fit(options=interrupt_once_there_is(tmp_path / "out/model.checkpoint"), thread=2, **OFTEN | LONG)
    assert moved.is_set()
    monkeypatch.undo()
    assert first_training_share(fit, thread=2, **LONG) > 0


def test_a_checkpoint_that_cannot_be_written_stops_several_threads(fit, monkeypatch):
    def full_disk(self, state):
        raise StorageError("no space left")

    monkeypatch.setattr(Checkpoint, "save", full_disk)
    with pytest.raises(StorageError, match="no space left"):
        fit(thread=2, **OFTEN)


def test_a_run_resumes_on_another_number_of_threads(fit, checkpoint):
    assert first_training_share(fit, epoch=20, thread=3) > 0


def test_other_settings_start_afresh_and_leave_the_checkpoint(fit, checkpoint, caplog):
    assert first_training_share(fit, epoch=20, lr=0.04) == 0
    assert "another lr" in caplog.text
    assert first_training_share(fit, epoch=20) > 0


def test_other_text_with_the_same_counts_starts_afresh(fit, checkpoint, corpus, tmp_path):
    (tmp_path / "reversed").write_bytes(b"\n".join(reversed(corpus.read_bytes().splitlines())))
    assert first_training_share(fit, epoch=20, text=tmp_path / "reversed") == 0


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-100], "cut short"),
        (lambda data: data[:-100] + bytes([data[-100] ^ 1]) + data[-99:], "cut short"),
        (lambda data: b"\x89PNG", "not a checkpoint"),
        (lambda data: data.replace(b'"format":1', b'"format":2'), "has format 2"),
    ],
)
def test_a_damaged_or_newer_checkpoint_is_refused(fit, checkpoint, damage, message):
    checkpoint.write_bytes(damage(checkpoint.read_bytes()))
    with pytest.raises(Wv157Error, match=rf"model\.checkpoint .*{message}"):
        fit(**OFTEN)


@pytest.mark.parametrize(
    ("began", "asked", "reverse", "model"),
    [
        ("positional", {}, False, "positional"),
        ("positional", {}, True, "joint"),
        ("positional", {"engine": "fasttext"}, False, "cbow"),
        ("skipgram", {}, False, "joint"),
    ],
)
def test_only_its_own_command_resumes_a_checkpoint_of_the_first_release(
    fit, corpus, tmp_path, monkeypatch, began, asked, reverse, model
):
    path, lines = tmp_path / "out/model.checkpoint", corpus.read_bytes().splitlines()
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr("wv157.train.checkpoint.__version__", "0.1.0")
        fit(options=interrupt_once_there_is(path), model=began, epoch=10, checkpoint_seconds=0.001)
    (tmp_path / "text").write_bytes(b"\n".join([*(reversed(lines) if reverse else lines), b""]))
    _, stats = fit(text=tmp_path / "text", epoch=10, **asked)
    assert (stats.settings["model"], path.exists()) == (model, model != "positional")


def test_the_checkpoint_goes_to_the_work_folder(fit, tmp_path):
    options = interrupt_once_there_is(tmp_path / "work/model.checkpoint") | {"work": str(tmp_path / "work")}
    with pytest.raises(KeyboardInterrupt):
        fit(options=options, **OFTEN)


def test_a_run_in_a_bucket_resumes_from_the_bucket(fit, corpus, s3, storage):
    bucket = s3.bucket()
    storage.write(f"{bucket}/tokens", corpus.read_bytes())
    settings = TrainSettings(dim=20, thread=1, t=1, **OFTEN)
    shares = []

    def interrupt(task, done, total, unit):
        if storage.exists(f"{bucket}/m.checkpoint"):
            raise KeyboardInterrupt

    def note(task, done, total, unit):
        if task == TRAINING_TASK:
            shares.append(done / total)

    with pytest.raises(KeyboardInterrupt):
        train([f"{bucket}/tokens"], f"{bucket}/m", settings, storage, progress=interrupt)
    settings = settings.model_copy(update={"checkpoint_seconds": None})
    train([f"{bucket}/tokens"], f"{bucket}/m", settings, storage, progress=note)
    assert shares[0] > 0
    assert not storage.exists(f"{bucket}/m.checkpoint")
    assert storage.read(f"{bucket}/m.bin") == Path(fit(epoch=20)[0] + ".bin").read_bytes()


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_signal_stops_the_command_and_leaves_a_checkpoint_but_no_model(corpus, tmp_path, stop, code):
    flags = ["--epoch", "100000", "-t", "1", "--thread", "1", "--checkpoint-seconds", "0.05"]
    command = [sys.executable, "-m", "wv157", "train", "--input", corpus, "--output", tmp_path / "m", *flags]
    with subprocess.Popen(command) as process:
        try:
            while not (tmp_path / "m.checkpoint").exists():
                assert process.poll() is None
                time.sleep(0.02)
            process.send_signal(stop)
            assert process.wait(60) == code
        finally:
            process.kill()
    assert [path.name for path in tmp_path.glob("m*")] == ["m.checkpoint"]


@pytest.mark.parametrize(
    "settings", [{"model": "positional"}, {"model": "cbow"}, {"model": "skipgram"}, {"engine": "fasttext"}]
)
def test_divergence_stops_early_names_the_rate_and_keeps_the_old_model(fit, tmp_path, settings):
    fit()
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    with pytest.raises(TrainingError, match="lower --lr from 50"):
        fit(lr=50, epoch=100_000, **settings)
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_no_file_appears_when_writing_is_interrupted(fit, tmp_path):
    def progress(task, done, total, unit):
        if task == "Writing" and done == total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(options={"progress": progress})
    assert not list((tmp_path / "out").iterdir())


def test_an_output_that_cannot_be_written_fails_before_any_work(fit, tmp_path):
    (tmp_path / "out").write_text("a file where the folder should be")
    with pytest.raises(StorageError, match="cannot be written"):
        fit(text="absent")


def test_a_bucket_that_cannot_be_written_fails_before_any_work(closed_port):
    storage = Storage(StorageSettings(s3_endpoint=f"http://127.0.0.1:{closed_port}", retries=0))
    with pytest.raises(StorageError, match="s3://bucket/model"):
        train(["absent"], "s3://bucket/model", TrainSettings(), storage)
