"""Deduplication that is killed goes on where it was, and gives the bytes of a run that was not."""

import random
import re
import shutil
import zlib
from contextlib import suppress
from types import SimpleNamespace

import pytest

from tests.output.test_any_history import Killed, killed_after
from tests.pipeline.web import corpus, crawl_file, line, write_crawl
from tests.support.fixtures import s3, storage  # noqa: F401
from wv157.corpus import extraction
from wv157.errors import InputError
from wv157.output import layout
from wv157.pipeline.corpus import deduplicate, verify
from wv157.pipeline.corpus.deduplicate.phases import Phases
from wv157.sources.reading import read_pages
from wv157.stats import FailedFile

USUAL = {"until": "corpus", "near_duplicates": True, "keep_dropped": True, "unnatural_filter": False}
WAYS = {
    "exact": {"near_duplicates": False, "keep_dropped": False},
    "near": {},
    "two hops": {},
    "three hops": {},
    "verifier": {"lid_verifier": "verifier"},
}


class Runs:
    """`out` starts with its inputs read, and `unbroken` is a copy in which the run has ended."""

    def __init__(self, run, out, monkeypatch, settings):
        self.out, self.unbroken, self._run, self._settings = out, out.with_name("unbroken"), run, settings
        self._kill_at, self.repeats = None, 1
        run_task = Phases.run_task

        def mortal(phases, phase, task):
            if len(self.done) == self._kill_at:
                raise Killed
            for _ in range(self.repeats):
                run_task(phases, phase, task)
            self.done.append((phase.name, task))
            self.most_text = max(self.most_text, sum(p.stat().st_size for p in out.rglob("mail/*/lines*")))

        monkeypatch.setattr(Phases, "run_task", mortal)
        self(kill_at=0)
        self.tasks = self(out=shutil.copytree(out, self.unbroken))
        self.order, self.expected = self.done, self.stats

    def __call__(self, kill_at=None, **settings):
        """How many tasks were finished."""
        self._kill_at, self.done, self.stats, self.most_text = kill_at, [], None, 0
        with suppress(Killed):
            self.stats = self._run(**self._settings | settings)
        return len(self.done)

    def assert_as_unbroken(self):
        assert products(self.out) == products(self.unbroken)
        assert figures(self.stats) == figures(self.expected)
        assert not (self.out / "_drafts").exists()


def figures(stats):
    return {code: language.model_dump(exclude={"settings"}) for code, language in stats.languages.items()}


def products(out):
    found = [*out.glob("corpus/*/*"), *out.glob("dropped/*/*")]
    return {path.relative_to(out): path.read_bytes() for path in found}


@pytest.fixture
def runs(request, run, out, tmp_path, monkeypatch):
    way = getattr(request, "param", "near")
    if way == "two hops":
        monkeypatch.setattr(deduplicate, "ONE_HOP_PARTITIONS", 2)
    if way == "three hops":
        monkeypatch.setattr(deduplicate, "_lanes", lambda _: [2, 2])
    if way == "verifier":
        files = verify.VerifierFiles((), frozenset({"en"}), "digest")
        model = SimpleNamespace(
            accepts=lambda lines, _: [zlib.crc32(text.encode()) % 4 > 0 for text in lines]
        )
        monkeypatch.setattr(verify.VerifierFiles, "fetch", lambda *_: files)
        monkeypatch.setattr(verify, "_open", lambda _: model)
    write_crawl(tmp_path / "wet", range(6), languages=["en", "fr"], pages=5)
    wet = write_crawl(tmp_path / "wet", [6], languages=["cy"], pages=2)
    return Runs(run, out, monkeypatch, USUAL | {"wet": wet, "shard_megabytes": 0.007} | WAYS[way])


@pytest.mark.parametrize("runs", WAYS, indirect=True)
def test_a_kill_at_80_percent_repeats_no_task_even_with_other_partitions(runs, caplog):
    before = runs(kill_at=int(0.8 * runs.tasks))
    assert 10 < before < runs.tasks == before + runs(partitions=1)
    assert f"{runs.tasks - before} of {runs.tasks} tasks are left" in caplog.text
    runs.assert_as_unbroken()
    reasons = {*runs.stats.languages["en"].total.dropped}
    assert "duplicate" in reasons and ("verifier" in reasons) == ("lid_verifier" in runs._settings)


@pytest.mark.parametrize("runs", ["three hops"], indirect=True)
def test_three_hops_give_the_corpus_of_one(runs, out, monkeypatch):
    monkeypatch.setattr(deduplicate, "_lanes", lambda _: [])
    shutil.rmtree(out / "_drafts")
    runs()
    assert ("hop2", 0) in {*runs.order} - {*runs.done}
    assert corpus(out) == corpus(runs.unbroken) and figures(runs.stats) == figures(runs.expected)


@pytest.mark.parametrize("runs", ["two hops"], indirect=True)
def test_it_ends_over_many_short_jobs_whose_tasks_run_twice(runs):
    assert {"hop1", "relay", "judge", "thin", "filters"} < {phase for phase, _ in runs.order}
    runs.repeats, done = 2, runs(kill_at=1)
    while not runs.stats:
        done += runs(kill_at=5)
    assert done == runs.tasks
    runs.assert_as_unbroken()


def test_a_kill_between_any_two_changes_to_files_repeats_only_the_task_in_hand(runs):
    """Each job gets one change further, also while the languages are committed one after another."""
    done, changes = runs(kill_at=runs.tasks - 8), 0
    while not runs.stats:
        with killed_after(changes := changes + 1, "_drafts/corpus/" if done < runs.tasks else "manifests/l"):
            runs()
        done += len(runs.done)
    assert done == runs.tasks and changes > 8
    runs.assert_as_unbroken()


@pytest.mark.parametrize("runs", ["two hops"], indirect=True)
@pytest.mark.parametrize("seed", range(2))
def test_damaged_and_deleted_files_are_made_again(runs, out, seed):
    chance = random.Random(seed)
    for _ in range(3):
        runs(kill_at=runs.tasks // 3 - 1 - seed)
        for path in chance.sample(sorted(filter(lambda p: p.is_file(), out.glob("_drafts/**/*"))), 5):
            content, at = path.read_bytes(), chance.randrange(path.stat().st_size + 1)
            damaged = chance.choice([None, content[:at], content[:at] + b"7" + content[at + 1 :]])
            path.unlink() if damaged is None else path.write_bytes(damaged)
    runs()
    runs.assert_as_unbroken()


def test_only_the_task_whose_file_is_lost_is_run_again(runs, out):
    before = runs(kill_at=runs.order.index(("thin", 1)))
    next(out.rglob("mail/*/lines-00002")).write_bytes(b"")
    next(out.rglob("lang=cy/part-00000.parquet")).unlink()
    receipt = next(out.rglob("receipts/thin-00000.json"))
    receipt.write_bytes(re.sub(rb'(?<=":)\d', b"99", receipt.read_bytes()))
    runs()
    again = {*runs.done} & {*runs.order[:before]}
    assert sorted(phase for phase, _ in again) == ["read", "thin", "write"]
    runs.assert_as_unbroken()


@pytest.mark.parametrize("runs", ["exact"], indirect=True)
def test_a_second_hop_needs_little_more_disk_than_one(runs, out, tmp_path, monkeypatch):
    monkeypatch.setattr(deduplicate, "ONE_HOP_PARTITIONS", 2)
    settings = {"wet": write_crawl(tmp_path / "more", range(16)), "shard_megabytes": 0.03, "partitions": 16}
    runs(kill_at=16, **settings)
    one_copy = runs.most_text
    runs(**settings)
    assert runs.done[0][0] == "hop1" and runs.most_text < 1.4 * one_copy


def test_runs_for_other_languages_in_between_cost_nothing(runs, out, tmp_path):
    before = runs(kill_at=runs.tasks - 2)
    runs(lang="cy", keep_dropped=False)
    assert corpus(out).keys() == {"cy"}
    runs()
    # Only cy is made again, since it now has an earlier corpus to be compared with.
    assert runs.done[:2] == runs.order[before:]
    assert [phase for phase, _ in runs.done[2:] if phase != "filters"] == ["read", "write"]
    assert corpus(out) == corpus(runs.unbroken) and runs.stats.languages == runs.expected.languages
    assert not (out / "_drafts").exists()


def test_other_inputs_or_settings_use_no_earlier_work_and_delete_it(runs, out, tmp_path):
    (tmp_path / "en.txt").write_text(line("en", 999))
    for other in ({"near_duplicates": False}, {"text": f"en={tmp_path / 'en.txt'}"}, {"min_score": 0.6}, {}):
        runs(kill_at=12, **other)
        assert runs.done[0] == ("read", 0) and len([*out.glob("_drafts/corpus/*")]) == 1
    runs()
    assert corpus(out) == corpus(runs.unbroken)
    runs(kill_at=3, near_duplicates=False)
    assert runs() == 0 and not (out / "_drafts").exists()


def test_a_file_that_fails_again_in_other_words_costs_nothing(runs, tmp_path, monkeypatch):
    (tmp_path / "wet/cut.warc.wet.gz").write_bytes(crawl_file(9)[:40])
    runs(kill_at=12, max_failed_files=1)
    earlier = {*runs.done}
    (runs.out / layout.WAIVER).unlink()
    monkeypatch.setattr(FailedFile, "of", lambda url, _: FailedFile(url=url, cause="HTTP 503"))
    runs(max_failed_files=1)
    assert "HTTP 503" in runs.stats.model_dump_json()
    assert len(earlier) == 12 and earlier.isdisjoint(runs.done)


@pytest.mark.parametrize("budget", [1, 0])
def test_a_stopped_run_ends_without_its_failed_file_if_the_budget_allows(runs, tmp_path, monkeypatch, budget):
    (tmp_path / "wet/late.warc.wet.gz").write_bytes(crawl_file(9))

    def outage(unit, *rest):
        if "late" in unit.url:
            raise InputError("HTTP 503")
        return read_pages(unit, *rest)

    with monkeypatch.context() as patched:
        patched.setattr(extraction, "read_pages", outage)
        runs(kill_at=12, max_failed_files=1)
    earlier = {*runs.done}
    runs(max_failed_files=budget)
    assert ("HTTP 503" in runs.stats.model_dump_json()) == earlier.isdisjoint(runs.done) == bool(budget)
    runs(max_failed_files=budget)
    assert "HTTP 503" not in runs.stats.model_dump_json()


def test_prune_deletes_a_draft_whose_languages_no_input_has(runs, out, tmp_path):
    runs(kill_at=5)
    other = {"wet": write_crawl(tmp_path / "br", [0], languages=["br"])}
    runs(**other)
    assert (out / "_drafts").exists()
    runs(**other, prune=True)
    assert not (out / "_drafts").exists()


def test_it_goes_on_in_a_bucket(runs, s3, storage):  # noqa: F811
    out = f"{s3.bucket()}/run"
    in_bucket = {"out": out, "s3_endpoint": s3.url, "lock_seconds": 30, "shard_megabytes": 0.02}
    before = runs(kill_at=14, **in_bucket)
    cut = next(file.url for file in storage.list(f"{out}/_drafts") if file.url.endswith("lines-00001"))
    storage.write(cut, storage.read(cut)[:40])
    earlier = {*runs.done}
    runs(**in_bucket)
    assert before == 14 and earlier & {*runs.done} == {("read", 1)}
    assert corpus(out, storage) == corpus(runs.unbroken)
    assert not storage.list(f"{out}/_drafts")
