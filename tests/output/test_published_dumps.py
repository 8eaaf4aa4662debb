"""Runs on dumps that come from a mirror of Wikimedia's."""

from unittest.mock import Mock

import pytest

from tests.support.files import multistream_dump
from wv157.config.run import RunSettings
from wv157.errors import InputError, Wv157Error
from wv157.pipeline.tokens import stage as tokens_stage
from wv157.plan.projection import make_plan
from wv157.storage import compression

ARTICLES = {f"Pennad {n}": f"Setu ar pennad niverenn {n} eus an holloueziadur." for n in range(9)}
DUMP = multistream_dump("brwiki", ARTICLES)
WELSH = multistream_dump("cywiki", {"Un": "Dyma erthygl gyntaf y gwyddoniadur rhydd."})
ONE_MAY_FAIL = {"wikipedia": True, "lang": "br,cy", "trusted": "none", "max_failed_files": 1}


@pytest.fixture
def corpus(run, site):
    return lambda **settings: run(until="corpus", **site.sources | {"trusted": "none"} | settings)


def test_a_wiki_without_a_dump_is_one_failed_file_and_is_sought_again(corpus, site):
    site.add_dump("brwiki", DUMP)
    with pytest.raises(InputError, match="no complete dump of cywiki"):
        corpus(wikipedia=True, lang="cy")
    with pytest.raises(Wv157Error, match=r"no complete dump of cywiki.*--max-failed-files 1"):
        corpus(wikipedia=True, lang="br,cy")
    stats = corpus(wikipedia=True, lang="br,cy", max_failed_files=1)
    assert stats.languages["br"].sources and "no complete dump of cywiki" in stats.model_dump_json()

    site.add_dump("cywiki", multistream_dump("cywiki", {"Un": "Dyma erthygl gyntaf y gwyddoniadur rhydd."}))
    stats = corpus(wikipedia=True, lang="br,cy")
    assert stats.languages["cy"].sources and "no complete dump" not in stats.model_dump_json()


def stopped(run, monkeypatch, **settings):
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(tokens_stage, "tokenize", Mock(side_effect=KeyboardInterrupt))
        run(until="tokens", **settings)


@pytest.mark.parametrize("start", ["corpus", "tokens"])
def test_a_stopped_run_ends_without_the_dump_that_it_lacked(run, site, monkeypatch, start):
    site.add_dump("brwiki", DUMP)
    settings = site.sources | ONE_MAY_FAIL
    if start != "corpus":
        run(until="corpus", **settings)
    stopped(run, monkeypatch, start=start, **settings)

    site.add_dump("cywiki", WELSH)
    assert "no complete dump of cywiki" in run(until="tokens", **settings).model_dump_json()
    assert run(until="tokens", **settings).languages["cy"].total.kept


def test_a_stopped_run_waives_only_the_file_that_failed(run, site, monkeypatch, out, caplog):
    parts = [multistream_dump("brwiki", dict([article])) for article in ARTICLES.items()]
    del site.files[site.add_dump("brwiki", *parts[:3])[2]]
    settings = site.sources | ONE_MAY_FAIL | {"lang": "br", "near_duplicates": False}
    stopped(run, monkeypatch, **settings)
    assert "what could be read of" in caplog.text and "multistream3" in caplog.text
    min(out.glob("_work/dumps/*.bz2")).unlink()
    assert run(until="tokens", **settings).languages["br"].total.kept == 2


@pytest.mark.parametrize(
    "failing", [{"start": "vectors"}, {"min_tokens": 1, "min_count": 1, "t": 1, "lr": 1e6}]
)
def test_a_refused_or_failed_run_is_not_a_stopped_one(run, site, failing):
    site.add_dump("brwiki", DUMP)
    settings = site.sources | ONE_MAY_FAIL
    run(until="corpus", **settings)
    with pytest.raises(Wv157Error, match=r"no finished tokens|diverged"):
        run(epoch=20, **settings | failing)
    site.add_dump("cywiki", WELSH)
    assert run(until="corpus", **settings).languages["cy"].total.kept


def test_prune_spares_a_language_and_its_old_dump_if_the_new_one_fails(corpus, site, out):
    for date in ("20260101", "20260201"):
        site.add_dump("cywiki", WELSH, date=date)
        [file] = site.add_dump("brwiki", DUMP, date=date)
    del site.files[file]
    earlier = corpus(dump_date="20260101", **ONE_MAY_FAIL).languages["br"].total.kept
    stats = corpus(dump_date="20260201", prune=True, **ONE_MAY_FAIL)
    assert stats.languages["br"].total.kept == earlier > 0
    assert [*out.glob("corpus/*br/*")] and [*out.glob("_work/dumps/brwiki-20260101*.bz2")]


def test_a_resumed_prune_spares_a_language_whose_dump_came_meanwhile(run, site, monkeypatch, out):
    for date in ("20260101", "20260201"):
        site.add_dump("brwiki", DUMP, date=date)
    site.add_dump("cywiki", WELSH, date="20260101")
    settings = site.sources | ONE_MAY_FAIL
    run(until="tokens", dump_date="20260101", **settings)
    stopped(run, monkeypatch, dump_date="20260201", prune=True, **settings)

    second = multistream_dump("cywiki", {"Dau": "Dyma ail erthygl y gwyddoniadur rhydd."})
    site.add_dump("cywiki", WELSH, second, date="20260201")
    run(until="tokens", dump_date="20260201", prune=True, **settings)
    assert [*out.glob("corpus/*cy/*")]


def test_only_a_dump_that_matched_its_checksum_may_expand_freely(corpus, site, tmp_path, monkeypatch):
    monkeypatch.setattr(compression, "FREE_BYTES", 0)
    site.add_dump("brwiki", DUMP)
    assert corpus(wikipedia=True, lang="br", max_expansion=1).languages["br"].sources
    (own := tmp_path / "brwiki.xml.bz2").write_bytes(DUMP)
    with pytest.raises(Wv157Error, match="--max-expansion"):
        corpus(wiki_dump=own, max_expansion=1, out=tmp_path / "other")


def test_a_plan_leaves_out_a_wiki_without_a_dump_and_names_it(site, lid176, out, caplog):
    site.add_dump("brwiki", DUMP)
    tables = {"sources": site.sources | {"wikipedia": True}, "lid": {"lid_model": str(lid176)}}
    make_plan(RunSettings.checked(tables | {"out": str(out), "lang": ["br,cy"], "until": "corpus"}))
    assert "no complete dump of cywiki, so the plan leaves it out" in caplog.text
