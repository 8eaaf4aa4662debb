"""FineWeb-2 and other data sets, alone and among the other sources."""

import csv
import json
from unittest.mock import patch

import pytest

from tests.harvest.sites import CRAWL, pages, small_web, texts
from tests.pipeline.web import assert_accounted, corpus, dump, line
from tests.support.crawl_index import add_indexed_crawl
from tests.support.hub import parquet
from wv157.config.run import RunSettings
from wv157.config.submit import EmrSettings, ServerlessSettings
from wv157.errors import ConfigError, StorageError
from wv157.pipeline.corpus import hub_copies
from wv157.plan.projection import make_plan
from wv157.stats import RunStats
from wv157.storage import Storage
from wv157.submit.reach import check_reach

ENGLISH = line("en", 7)


def documents(numbers, host="lenn.example"):
    return {f"https://{host}/{number}": line("br", number) for number in numbers}


def test_fineweb_is_cleaned_credited_and_pinned(run, hub, out, caplog):
    noisy = {"https://trouz.example/": f"{line('br', 0)}\n1234 5678 90\n{ENGLISH}"}
    commit = hub.add_fineweb(bre_Latn=documents(range(400)) | noisy, cym_Latn={"https://cy.example/": "Helo"})
    stats = run(fineweb=True, lang="br,en", split_bytes=8000)
    assert "FineWeb-2 has no en" in caplog.text
    assert {row[1:3] for row in corpus(out)["br"]} == {("fineweb", url) for url in documents(range(400))}
    assert stats.languages["br"].total.dropped == {"duplicate": 1, "no_letters": 1, "other_language": 1}
    assert set(hub.downloads) == {"data/bre_Latn/train/000_00000.parquet"}
    card = (out / "vectors/br.md").read_text()
    assert "ODC Attribution" in card and commit[:10] in card

    hub.add_fineweb(bre_Latn=documents(range(500)))
    hub.reads = 0
    run(fineweb=True, lang="br,en", split_bytes=8000)
    assert not hub.reads and "will " not in caplog.text and f"{commit[:10]}, until --refresh" in caplog.text
    assert run(fineweb=True, lang="br", refresh=True, until="corpus").languages["br"].total.kept == 500


def test_a_file_is_downloaded_once_and_a_damaged_copy_costs_no_text(run, hub, out, caplog):
    hub.add_fineweb(bre_Latn=documents(range(400)))
    settings = {"fineweb": True, "lang": "br", "until": "corpus", "split_bytes": 8000}
    run(**settings)
    run(**settings, max_line_bytes=5000)
    assert "max_line_bytes" in caplog.text and hub.reads == 1

    before, (copy,) = corpus(out), out.glob("_work/hub/*/*")
    copy.write_bytes(bytes(copy.stat().st_size))
    run(**settings, max_line_bytes=6000)
    assert corpus(out) == before and hub.reads > 1


def test_only_the_newest_copy_is_kept_and_none_of_a_large_data_set(run, hub, out, monkeypatch):
    settings = {"text": "br=hf://datasets/me/books", "until": "corpus", "refresh": True}
    for count in (30, 40):
        commit = hub.commit("me/books", {"0.parquet": parquet(documents(range(count)))})
        run(**settings)
    monkeypatch.setattr(hub_copies, "MOST_BYTES", 100)
    hub.commit("me/books", {"0.parquet": parquet(documents(range(50)))})
    assert run(**settings).languages["br"].total.kept == 50
    assert [copy.name for copy in out.glob("_work/hub/*/*")] == [f"{commit}-0.parquet"]


def test_every_real_folder_of_fineweb_is_understood(run, hub, data):
    with (data / "index/fineweb2-language-distribution.csv").open() as file:
        subsets = {row["subset"] for row in csv.DictReader(file)}
    hub.add_fineweb(bre_Latn=documents(range(3)))
    with patch.object(Storage, "hub_names", return_value=sorted(subsets)):
        assert run(fineweb=True, lang="br", until="corpus").languages["br"].total.kept == 3


@pytest.mark.parametrize("count", [3, 300])
def test_fineweb_works_for_a_language_that_the_identifier_lacks(run, hub, count):
    hub.add_fineweb(ltg_Latn=documents(range(count)))
    assert run(fineweb=True, lang="Latgalian", until="corpus").languages["ltg"].total.kept == count


@pytest.mark.parametrize("path", ["", "@main/data/*", "/data/a*/*.parquet", "/data/a b/0.parquet"])
def test_any_data_set_is_read_by_folder_glob_or_file(run, hub, out, path):
    hub.commit(
        "me/books", {"README.md": ENGLISH.encode(), "data/a b/0.parquet": parquet(documents(range(30)))}
    )
    stats = run(text=f"br=hf://datasets/me/books{path}", until="corpus")
    assert [row[2] for row in sorted(corpus(out)["br"], key=lambda row: row[2])] == sorted(
        documents(range(30))
    )
    assert stats.inputs["text"].by_input[0].name == "hf://datasets/me/books/data/a b/0.parquet"


def test_a_gated_data_set_takes_a_token_that_is_not_stored(run, hub, out, monkeypatch):
    lines = "\n".join(json.dumps({"text": line("br", number)}) for number in range(400))
    commit = hub.commit("me/gated", {"train.jsonl": lines.encode()})
    hub.gated.add("me/gated")
    with pytest.raises(StorageError, match="set HF_TOKEN"):
        run(text="hf://datasets/me/gated")
    monkeypatch.setenv("HF_TOKEN", "accepted")
    run(text="hf://datasets/me/gated", lang="br")
    assert f"datasets/me/gated), at commit {commit}" in (out / "vectors/br.md").read_text()
    assert not any(b"accepted" in path.read_bytes() for path in out.rglob("*.json"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"text": "hf://datasets/me/absent"}, "no such data set"),
        ({"text": "hf://datasets/HuggingFaceFW/fineweb-2@v9"}, "no such revision"),
        ({"text": "hf://datasets/HuggingFaceFW/fineweb-2/date"}, "no such file"),
        ({"text": "hf://me/books"}, "hf://datasets/OWNER/NAME"),
        ({"fineweb": True}, "add --lang"),
        ({"fineweb": True, "lang": "en"}, "FineWeb-2 has no en"),
    ],
)
def test_wrong_addresses_are_named(run, hub, settings, message):
    hub.add_fineweb(bre_Latn=documents(range(3)))
    with pytest.raises(ConfigError, match=message):
        run(**settings)


@pytest.fixture
def every_source(site, hub):
    """Lines 200 to 299 are in the dump and in FineWeb-2, which also has ten of the crawl's pages."""
    add_indexed_crawl(site, CRAWL, small_web() + pages("br.wikipedia.org", "br", 4), files=2, groups=1)
    site.add_dump("brwiki", dump("br", range(300)))
    crawled = {page.url: page.text.removeprefix("Menu\n") for page in small_web()[:10]}
    hub.add_fineweb(bre_Latn=documents(range(200, 600)) | documents(range(5), "br.wikipedia.org") | crawled)


@pytest.mark.spark
@pytest.mark.usefixtures("every_source")
def test_all_sources_mix_in_one_corpus(wv157, site, out, tmp_path, lid176):
    (tmp_path / "book.txt").write_text("\n".join(line("br", number) for number in range(550, 650)))
    (tmp_path / "run.toml").write_text("[sources]\nrequests_per_second = 500\n")
    flags = [f"--{name.replace('_', '-')}={url}" for name, url in site.sources.items()]
    flags += ["--harvest", "--crawl=latest", "--fineweb", "--wikipedia", f"--text=br={tmp_path / 'book.txt'}"]
    flags += ["--lang=br", "--until=corpus", "--no-known-sets", "--master=local[1]", "--no-near-duplicates"]
    wv157("run", "--config", tmp_path / "run.toml", "--out", out, "--lid-model", lid176, *flags)
    stats, rows = RunStats.model_validate_json((out / "stats.json").read_text()), corpus(out)
    assert_accounted(stats, rows)
    kept = {source: funnel.kept for source, funnel in stats.languages["br"].sources.items()}
    print(kept, stats.languages["br"].total)
    assert len(rows["br"]) == len(texts(out)) >= 650 + 0.95 * 120
    assert (kept["wikipedia"], kept["text"]) == (300, 100) and 250 <= kept["fineweb"] <= 256
    assert stats.inputs["fineweb"].dropped == {"wikipedia_page": 5}
    assert sum(found.total.lines_in for found in stats.languages.values()) == 300 + 100 + 420 + 180


@pytest.mark.usefixtures("every_source")
def test_a_plan_compares_the_sources_of_a_language(site, out, lid176):
    def plan(**sources):
        tables = {"lid": {"lid_model": str(lid176)}, "sources": site.sources | sources}
        tables["clean"] = {"near_duplicates": False}
        return make_plan(RunSettings.checked({"out": str(out), "lang": "br", "until": "corpus", **tables}))

    compared = plan(requests_per_second=500)
    sources = {source.source: source for source in compared.sources}
    assert sources.keys() == {"wikipedia", "fineweb", "harvest"} and not out.exists()
    assert all(source.download_bytes and source.hours for source in sources.values())
    words = sum(len(page.text.split()) - 1 for page in small_web()[:60])
    assert (
        sources["harvest"].words["br"] == pytest.approx(words, rel=0.1) and sources["harvest"].requests > 60
    )
    assert "the cheapest words come from" in compared.advice[0]
    assert "--fineweb and --harvest" in plan(crawl=CRAWL, crawl_format="warc").advice[0]


def test_a_cluster_takes_the_hub_but_not_a_hosts_file_on_this_machine():
    def check(cluster, **sources):
        settings = RunSettings.checked({"out": "s3://bucket/run", "lang": "br", "sources": sources})
        check_reach(settings, cluster.model_construct(), "s3://bucket/staging")

    check(EmrSettings, fineweb=True, text="hf://datasets/me/books", harvest=True, crawl="latest:2")
    with pytest.raises(ConfigError, match=r"--hosts sites\.md: the cluster cannot see"):
        check(EmrSettings, harvest=True, crawl="latest:2", hosts="sites.md")
    with pytest.raises(ConfigError, match=r"--fineweb .*without --subnet"):
        check(ServerlessSettings, fineweb=True)


def test_a_streamed_file_is_resolved_once_and_again_when_its_signature_expires(hub):
    commit = hub.commit("me/digits", {"a.txt": b"0123456789"})
    url, storage = f"hf://datasets/me/digits@{commit}/a.txt", Storage()
    assert [storage.read(url, at, at + 1) for at in range(3)] == [b"0", b"1", b"2"]
    assert len(hub.downloads) == 1
    hub.signature = "second"
    assert storage.read(url, 3, 5) + storage.read(url, 5, 7) == b"3456" and len(hub.downloads) == 2


def test_a_language_that_fineweb_lacks_is_named_once(run, hub, caplog):
    hub.add_fineweb(bre_Latn=documents(range(3)))
    with pytest.raises(ConfigError, match="FineWeb-2 has no cy"):
        run(fineweb=True, lang="cy")
    assert "FineWeb-2 has no" not in caplog.text
