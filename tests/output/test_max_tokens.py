"""`--max-tokens`, in whole runs."""

import gzip
import shutil
from collections import Counter

import click
import pyarrow.parquet as pq
import pytest

from tests.pipeline.web import corpus, dump, line, write_crawl, written_at
from wv157.cli.options import given, section_options
from wv157.cli.runs.summary import print_summary
from wv157.config.corpus import CorpusSettings
from wv157.config.run import RunSettings
from wv157.corpus import token_sample
from wv157.corpus.token_sample import ShardSize, share_out
from wv157.errors import ConfigError
from wv157.explain import explain
from wv157.pipeline.tokens import quotas
from wv157.storage import Storage
from wv157.words.concordance import concordance
from wv157.words.stored_text import StoredText

DUMP = "frwiki-20260101-pages-articles.xml.bz2"


@pytest.fixture
def inputs(tmp_path):
    """Lines of about 40 tokens: 100 declared, 100 from Wikipedia and 601 crawled, in several shards."""
    (tmp_path / "own.txt").write_text("\n".join(line("fr", n) for n in range(1000, 1100)))
    (tmp_path / DUMP).write_bytes(dump("fr", range(2000, 2100)))
    return {
        "text": f"fr={tmp_path / 'own.txt'}",
        "wiki_dump": str(tmp_path / DUMP),
        "wet": write_crawl(tmp_path / "wet", range(20), languages=["fr"]),
        "unnatural_filter": False,
        "shard_megabytes": 0.06,
    }


def sampled(out):
    """The source, address and tokens of each line that has any."""
    found = []
    for shard in sorted(out.glob("corpus/lang=fr/*.parquet")):
        tokens = gzip.decompress((out / f"tokens/lang=fr/{shard.stem}.txt.gz").read_bytes()).decode()
        rows = zip(pq.ParquetFile(shard).read().to_pylist(), tokens.split("\n")[:-1], strict=True)
        found += [(row["source"], row["url"], tokens) for row, tokens in rows if tokens]
    return found


def test_own_text_and_wikipedia_come_first_and_the_rest_is_even(run, out, inputs):
    french = run(**inputs, max_tokens=20_000).languages["fr"]
    lines = sampled(out)
    sources = Counter(source for source, _, _ in lines)
    assert (sources["text"], sources["wikipedia"]) == (100, 100)
    assert 19_700 < french.vectors.tokens == sum(len(tokens.split()) + 1 for _, _, tokens in lines) <= 20_000
    assert french.tokenizer_dropped == {"max_tokens": 801 - len(lines)} and len(corpus(out)["fr"]) == 801
    early = sum(int(url.split("/")[3]) < 10 for source, url, _ in lines if source == "wet")
    assert early == pytest.approx(sources["wet"] / 2, rel=0.2)
    counts = pq.ParquetFile(out / "counts/lang=fr/part-00000.parquet").read().to_pydict()
    words = Counter(word for _, _, tokens in lines for word in [*tokens.split(), "</s>"])
    assert dict(zip(*counts.values(), strict=True)) == words
    assert f"left out {801 - len(lines)} lines" in (out / "vectors/fr.md").read_text()
    hits = [*concordance(StoredText.open(str(out), "fr", Storage()), "rivière")]
    assert len(hits) == sum("rivière" in row[0] for row in corpus(out)["fr"])

    run(**inputs, max_tokens=6000)
    assert Counter(source for source, _, _ in sampled(out)).keys() == {"text", "wikipedia"}
    assert sum(source == "text" for source, _, _ in sampled(out)) == 100


def test_a_limit_that_just_holds_a_kind_of_text_takes_all_of_it(run, out, inputs):
    run(**inputs, until="tokens")
    sizes = Counter()
    for source, _, tokens in sampled(out):
        sizes[source] += len(tokens.split()) + 1
    limit, expected = 0, Counter()
    for source, lines in {"text": 100, "wikipedia": 100, "wet": 601}.items():
        limit, expected[source] = limit + sizes[source], lines
        run(start="tokens", until="tokens", max_tokens=limit)
        assert Counter(source for source, _, _ in sampled(out)) == expected


def test_a_limit_of_under_a_line_for_each_shard_is_filled(run, out, inputs, capsys):
    stats = run(**inputs | {"shard_megabytes": 0.004}, until="tokens", max_tokens=1000)
    assert len([*out.glob("corpus/lang=fr/*")]) > 40
    assert 940 < sum(len(tokens.split()) + 1 for _, _, tokens in sampled(out)) <= 1000
    print_summary(stats, RunSettings.model_construct(out="out", lang=()))
    assert "The tokens of fr are of a sample" in capsys.readouterr().out


def test_shards_that_are_measured_in_part_still_fill_the_limit(run, out, inputs, monkeypatch):
    monkeypatch.setattr(quotas, "_COUNTED_EXTRA", 0)
    monkeypatch.setattr(token_sample, "_BATCH_LINES", 4)
    monkeypatch.setattr(token_sample, "LEAST_SHARE", 0)
    run(**inputs, until="tokens", max_tokens=12_000)
    assert 11_700 < sum(len(tokens.split()) + 1 for _, _, tokens in sampled(out)) <= 12_000


@pytest.mark.parametrize(("limit", "shards_with_crawl"), [(10**9, 0), (5 * 10**9, 1000), (10**11, 20_000)])
def test_a_whole_crawl_is_shared_out_to_the_token(limit, shards_with_crawl):
    shares = share_out(limit, [ShardSize([0, 200_000, 20_000_000], False)] * 20_000)
    assert (sum(shares), sum(share > 200_000 for share in shares)) == (limit, shards_with_crawl)


def limit_from_flag(typed):
    command = click.command()(section_options(CorpusSettings)(lambda **flags: given(CorpusSettings, flags)))
    return CorpusSettings.checked(command.main(["--max-tokens", typed], standalone_mode=False)).max_tokens


@pytest.mark.parametrize("typed", ["1500000000", "1.5e9", "1.5B", "1500m", "1,500,000,000", "1_500_000_000"])
def test_the_limit_is_read_as_people_type_it(typed):
    assert limit_from_flag(typed) == 1_500_000_000


@pytest.mark.parametrize("typed", ["1,5B", "1.500.000", "500.000", "1.500M", "2GB", "1e99", "1000.5", "-2B"])
def test_a_doubtful_limit_is_refused(typed):
    with pytest.raises(ConfigError, match="--max-tokens"):
        limit_from_flag(typed)


def test_explain_tells_whether_a_line_is_in_the_sample(run, out, inputs):
    run(**inputs, max_tokens=6_000, until="tokens")
    assert dict(explain(str(out), line("fr", 1000), Storage()))["training"] == "in the sample"
    assert dict(explain(str(out), line("fr", 2), Storage()))["training"] == "left out by --max-tokens"

    for shard in out.glob("tokens/*/*.txt.gz"):
        shard.write_bytes(gzip.compress(b"long " * 300_000 + b"\n" + gzip.decompress(shard.read_bytes())))
    assert dict(explain(str(out), line("fr", 1000), Storage()))["training"] == "in the sample"
    shutil.rmtree(out / "tokens")
    assert "training" not in dict(explain(str(out), line("fr", 1000), Storage()))


def test_the_seed_decides_the_sample(run, out, inputs, trained):
    run(**inputs, max_tokens=20_000)
    first = sampled(out)
    run(**inputs, max_tokens=20_000, partitions=3)
    assert not trained
    run(**inputs, max_tokens=20_000, seed=1)
    assert sampled(out) != first
    run(**inputs, max_tokens=20_000)
    assert sampled(out) == first


@pytest.mark.parametrize("flag_first", [True, False])
def test_a_language_under_the_limit_is_never_redone_for_it(run, out, inputs, trained, flag_first):
    run(**inputs, max_tokens=50_000 if flag_first else None)
    before = written_at(out / "tokens")
    for most in (None, 10**9, 50_000):
        assert not run(**inputs, max_tokens=most).languages["fr"].tokenizer_dropped
        assert (trained, written_at(out / "tokens")) == ([], before)


def test_training_alone_refuses_tokens_of_another_sample(run, inputs, trained, caplog):
    run(**inputs)
    with pytest.raises(ConfigError, match="run with --from tokens"):
        run(start="vectors", max_tokens=5000)
    assert run(start="tokens", max_tokens=5000).languages["fr"].vectors.tokens <= 5000
    assert "will train fr again: the sample under --max-tokens changed" in caplog.text
    run(start="vectors", max_tokens=5000)
    assert not trained


def test_cards_and_statistics_name_the_limit_that_the_tokens_have(run, out, inputs):
    run(**inputs, max_tokens=20_000)
    for most in (10_000, "all"):
        stats, card = run(start="tokens", max_tokens=most), (out / "vectors/fr.md").read_text()
        limit = None if most == "all" else most
        assert (
            stats.settings["corpus"]["max_tokens"]
            == stats.languages["fr"].settings["corpus"].get("max_tokens")
            == limit
        )
        assert ("| corpus.max_tokens | 10000 |" in card, "| 20000 |" in card) == (bool(limit), False)


def test_a_run_that_was_killed_after_reading_does_not_say_that_it_reads_again(
    run, inputs, monkeypatch, caplog
):
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr("wv157.pipeline.corpus.stage.make_corpora", lambda *_: 1 / 0)
        run(**inputs)
    assert "will read" in caplog.text
    run(**inputs, until="corpus")
    assert "will read" not in caplog.text
