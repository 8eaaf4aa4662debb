"""A run that cannot fit is refused before it pays, and one that can is not."""

import os

import pytest

from tests.pipeline.web import corpus, crawl_file, dump, models, write_crawl
from tests.support.fixtures import s3  # noqa: F401
from tests.support.no_spark import NoSpark
from wv157 import pipeline
from wv157.errors import ConfigError, StorageError, Wv157Error
from wv157.pipeline.context import Run
from wv157.pipeline.corpus import extract
from wv157.pipeline.room import corpus as corpus_room
from wv157.pipeline.room import disk, memory

CRAWL = "CC-MAIN-2026-43"


def used(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def free(monkeypatch):
    return lambda count: monkeypatch.setattr(disk, "free_bytes", lambda _: count)


@pytest.fixture
def trainer_memory(monkeypatch):
    return lambda count: monkeypatch.setattr(Run, "trainer_memory", count)


def test_dumps_that_do_not_fit_are_not_downloaded_and_those_at_hand_count(run, site, out, free):
    sizes = {
        code: len(site.files[site.add_dump(f"{code}wiki", dump(code, range(200)))[0]])
        for code in ("br", "cy")
    }
    settings = {**site.sources, "wikipedia": True, "until": "corpus"}
    free(sum(sizes.values()) - 1)
    with pytest.raises(
        StorageError, match=rf"dumps needs at least .* kB on the disk of {out}, .* free: free"
    ):
        run(**settings, lang="br,cy")
    assert not site.asked("*.bz2")
    run(**settings, lang="br")
    assert {*run(**settings, lang="br,cy").languages} >= {"br", "cy"}


def test_a_crawl_is_refused_after_its_first_files_and_goes_on_from_them(run, site, out, free, monkeypatch):
    monkeypatch.setattr(extract, "FIRST_BATCH_FILES", 10)
    monkeypatch.setattr(corpus_room, "FILES_THAT_TELL", 10)
    site.add_crawl(CRAWL, [crawl_file(number, pages=1) for number in range(60)])
    settings = {**site.sources, "crawl": CRAWL, "until": "corpus"}
    free(50_000)
    with pytest.raises(StorageError, match=r"reading .* needs at least .* 50.0 kB free.*--max-files"):
        run(**settings)
    assert len(site.asked("*.wet.gz")) == 10
    free(5 * used(out / "_work/pages"))
    run(**settings)
    assert len(site.asked("*.wet.gz")) == 60


def test_deduplication_is_refused_by_its_distinct_text_not_by_its_copies(run, out, tmp_path, free, caplog):
    text = os.urandom(100_000).hex("\n", 50)
    for number in range(20):
        (tmp_path / f"{number}.txt").write_text(text)
    settings = {"text": f"en={tmp_path}/*.txt", "until": "corpus"}
    free(20_000)
    with pytest.raises(StorageError, match="deduplication needs at least"):
        run(**settings)
    free(400_000)
    run(**settings)
    assert "may need" in caplog.text
    assert len(corpus(out)["en"]) == 2000 and used(out / "corpus") < 400_000


def test_a_subfolder_that_links_to_another_disk_adds_its_room(run, site, out, tmp_path, monkeypatch):
    site.add_dump("cywiki", dump("cy", range(200)))
    other, stat = tmp_path / "other", os.stat
    other.mkdir(), out.mkdir(), (out / "_work").symlink_to(other)

    def on_its_disk(path, **options):
        found = stat(path, **options)
        return os.stat_result((*found[:2], 0, *found[3:])) if path == str(out / "_work") else found

    monkeypatch.setattr(os, "stat", on_its_disk)
    monkeypatch.setattr(disk, "free_bytes", lambda path: 10**9 if path == str(out / "_work") else 100)
    assert "cy" in run(**site.sources, wikipedia=True, lang="cy", until="corpus").languages


@pytest.mark.parametrize("bucket", [500, 50_000])
def test_later_stages_are_refused_only_if_their_files_cannot_fit(run, wet, out, free, trained, bucket):
    run(wet=[wet["en"], wet["fr"]], until="corpus")
    free(100)
    with pytest.raises(StorageError, match=r"tokenising needs at least .* 100 bytes free.*--max-tokens"):
        run(start="tokens", until="tokens")
    free(10**9)
    run(start="tokens", until="tokens")
    free(2 * 4 * 8 * bucket)
    with pytest.raises(StorageError, match="training needs at least"):
        run(start="vectors", bucket=bucket)
    assert not trained
    free(10**9)
    run(start="vectors", bucket=bucket)
    needed = sum(path.stat().st_size for path in out.glob("vectors/*") if path.suffix in (".bin", ".gz"))
    for path in out.glob("vectors/*.bin"):
        path.unlink()
    free(needed)
    run(start="vectors", bucket=bucket)
    assert len(models(out)) == 2


def test_models_that_cannot_fit_are_known_before_the_tokens(run, tmp_path, out, free):
    run(wet=write_crawl(tmp_path / "wet", range(40), languages=["en"]), until="corpus")
    free(10**7)
    with pytest.raises(StorageError, match=r"tokenising and training needs at least 64.\d MB"):
        run(start="tokens", bucket=2_000_000)
    assert not (out / "tokens").exists()


def test_a_run_with_nothing_to_do_needs_no_room_and_no_java(run, wet, free, monkeypatch, caplog):
    class Asleep(NoSpark):
        master = cores = property(lambda _: pytest.fail("Spark was started"))

    run(wet=wet["en"])
    free(0)
    monkeypatch.setattr(pipeline, "Cluster", Asleep)
    run(wet=wet["en"])
    assert "may need" not in caplog.text


def test_settings_that_no_trainer_can_hold_are_refused_before_reading(run, wet, out, trainer_memory):
    trainer_memory(10**9)
    with pytest.raises(
        ConfigError, match=r"at least 2.6 GB of memory, and a trainer can have 1.0 GB.*--bucket"
    ):
        run(wet=wet["en"], engine="fasttext", bucket=2_000_000, dim=300)
    assert not list(out.glob("_work/pages/*/*.parquet"))
    run(wet=wet["en"], engine="fasttext", bucket=2_000_000, dim=300, until="corpus")


@pytest.mark.parametrize("words", [20, 20_000])
def test_a_vocabulary_that_cannot_fit_is_refused_before_the_tokens(
    run, tmp_path, out, trainer_memory, caplog, words
):
    lines = (
        " ".join([f"w{(n + k * (n // words + 1)) % words}" for k in range(8)] + [str(n)])
        for n in range(20_000)
    )
    (tmp_path / "book.txt").write_text("\n".join(lines))
    settings = {"text": f"en={tmp_path}/book.txt", "shard_megabytes": 0.15, "min_count": 2, "dim": 64}
    trainer_memory(160e6)
    if words == 20:
        assert run(**settings, model="cbow").languages["en"].vectors
    else:
        with pytest.raises(ConfigError, match=r"training en needs at least .* add --max-vocab \d+000, "):
            run(**settings, model="cbow")
        assert not (out / "tokens").exists()
    assert caplog.text.count("training en may need") == 1


def test_too_many_workers_for_the_memory_are_named(run, wet, monkeypatch, caplog):
    monkeypatch.setattr(NoSpark, "cores", 8)
    monkeypatch.setattr(memory, "FULL_TASK_BYTES", 100)
    monkeypatch.setattr(memory, "machine_memory", lambda: 4 * 10**9)
    run(wet=wet["en"], until="corpus")
    assert caplog.text.count("8 workers may need 6.6 GB of memory, and this run can have 4.0 GB") == 1
    assert "local[4]" in caplog.text


def test_a_bucket_s_files_need_room_on_the_scratch_disk(run, site, free, s3):  # noqa: F811
    site.add_dump("cywiki", dump("cy", range(200)))
    free(100)
    with pytest.raises(StorageError, match=r"largest dump needs at least .* scratch disk.*SPARK_LOCAL_DIRS"):
        run(**site.sources, wikipedia=True, lang="cy", out=f"{s3.bucket()}/run", s3_endpoint=s3.url)


def test_a_trainer_that_will_be_refused_is_named_before_the_others_train(run, wet, monkeypatch, caplog):
    run(wet=wet["en"], until="tokens")
    monkeypatch.setattr("wv157.pipeline.vectors.placement.machine_memory", lambda: 10**8)
    with pytest.raises(Wv157Error, match="en: training needs"):
        run(start="vectors")
    assert "en will not be trained: it needs 157." in caplog.text
