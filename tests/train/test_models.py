"""What is published, as stock fastText and gensim see it."""

import gzip
import json
import random
from collections import Counter
from pathlib import Path

import fasttext
import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_model

from wv157.config.train import TrainSettings
from wv157.model.binfile import read_bin
from wv157.train.api import memory_needed
from wv157.train.defaults import complete, ngram_lengths
from wv157.train.text.counting import count_words

MODELS = ["joint", "positional", "cbow", "skipgram"]
ENGINES = [*(("native", model) for model in MODELS), ("fasttext", "cbow")]


@pytest.mark.parametrize(("engine", "model"), ENGINES)
def test_every_model_learns_and_opens_in_fasttext_and_gensim(fit, topics, engine, model):
    prefix, _ = fit(engine=engine, model=model, thread=2, epoch=5)
    written = KeyedVectors.load_word2vec_format(prefix + ".vec")
    for topic in topics:
        for word in topic:
            assert {near for near, _ in written.most_similar(word, topn=3)} <= set(topic)

    words = ["apple", "pêche", "молоток", "ギター", "apples", "молотки", "😀😀😀😀"]
    ours = read_bin(prefix + ".bin").word_vectors(words)
    stock, gensim = fasttext.load_model(prefix + ".bin"), load_facebook_model(prefix + ".bin").wv
    np.testing.assert_allclose([stock[word] for word in words], ours, atol=1e-6)
    np.testing.assert_allclose(gensim[words], ours, atol=1e-6)
    np.testing.assert_allclose(written[words[:4]], ours[:4], rtol=1e-4, atol=1e-6)
    assert ours.any(axis=1).all()


@pytest.mark.parametrize("model", MODELS)
def test_one_thread_and_one_seed_give_the_same_bytes(fit, model):
    def files(name, seed):
        prefix, _ = fit(name, model=model, seed=seed, t=0.01, options={"gzip_vec": True})
        return [path.read_bytes() for path in sorted(Path(prefix).parent.glob(f"{Path(prefix).name}.*"))]

    first = files("first", 1)
    assert files("second", 1) == first
    assert files("third", 2)[0] != first[0]


@pytest.mark.parametrize("engine", ["native", "fasttext"])
def test_every_row_is_initialised_with_one_thread(fit, engine):
    prefix, _ = fit(engine=engine, thread=1, bucket=10_007, dim=7)
    rows = np.abs(read_bin(prefix + ".bin").input[:])
    assert rows.all()
    assert rows.max() < 100
    assert np.median(rows) == pytest.approx(0.5 / 7, rel=0.05)


def test_position_vectors_are_trained_and_saved_beside_the_model(fit, tmp_path):
    generator = random.Random(0)
    starts = [generator.randrange(30) for _ in range(1000)]
    (tmp_path / "counting").write_text("".join(" ".join(map(str, range(n, n + 9))) + "\n" for n in starts))
    prefix, positional = fit(text=tmp_path / "counting", ws=2, epoch=10, minn=5, model="positional")
    with np.load(prefix + ".positions.npz") as saved:
        assert (saved["format"], saved["offsets"].tolist()) == (1, [-2, -1, 1, 2])
        assert saved["vectors"].shape == (4, 20)
        assert np.abs(saved["vectors"][1] - saved["vectors"][2]).max() > 0.5

    _, plain = fit(text=tmp_path / "counting", ws=2, epoch=10, minn=5, model="cbow")
    assert positional.loss[-1][1] < plain.loss[-1][1] / 2
    assert not Path(prefix + ".positions.npz").exists()


def test_true_counts_and_settings_are_recorded(fit, corpus):
    prefix, stats = fit(epoch=3, neg=7, ws=4, lr=0.04, min_count=2, t=0.5)
    text = corpus.read_text("utf-8")
    counts = Counter(text.split()) + Counter({"</s>": text.count("\n")})
    stock = fasttext.load_model(prefix + ".bin")
    assert dict(zip(*stock.get_words(include_freq=True), strict=True)) == counts
    header = stock.f.getArgs()
    assert (header.epoch, header.neg, header.ws, header.minCount, header.t) == (3, 7, 4, 2, 0.5)
    assert read_bin(prefix + ".bin").ntokens == stats.tokens == counts.total()
    record = json.loads(Path(prefix + ".train.json").read_text())
    assert (record["format"], record["settings"]) == (1, stats.settings)
    assert {"model": "joint", "lr": 0.04, "bucket": header.bucket}.items() <= stats.settings.items()


def test_counts_from_spark_give_the_same_model(fit, corpus):
    counts = count_words([corpus.read_bytes()])
    given = {"counts": counts, "total_tokens": sum(counts.values()), "gzip_vec": True}
    (own, _), (spark, _) = fit("own"), fit("spark", options=given)
    assert Path(own + ".bin").read_bytes() == Path(spark + ".bin").read_bytes()
    assert Path(own + ".vec").read_bytes() == gzip.decompress(Path(spark + ".vec.gz").read_bytes())


def test_counts_of_a_hundred_billion_tokens_fit(fit, corpus):
    counts = {word: count * 10**7 for word, count in count_words([corpus.read_bytes()]).items()}
    prefix, _ = fit(options={"counts": counts}, t=1e9)
    model = read_bin(prefix + ".bin")
    assert dict(zip(model.words, model.counts, strict=True)) == counts
    assert model.counts.sum() > 10**11


def test_a_small_text_gets_a_small_table_unless_the_paper_is_asked_for(fit):
    prefix, _ = fit(dim=300)
    assert Path(prefix + ".bin").stat().st_size < 2_000_000
    assert fit(**TrainSettings.PAPER | {"dim": 2, "epoch": 1})[1].settings["bucket"] == 2_000_000


def test_unseen_words_of_one_or_two_characters_get_vectors_in_chinese(fit, tmp_path):
    generator = random.Random(0)
    topics = [["河水", "海水", "水流", "海洋", "河流"], ["火车", "汽车", "车站", "铁路", "路口"]]
    lines = [" ".join(generator.choices(generator.choice(topics), k=10)) for _ in range(500)]
    (tmp_path / "zh").write_text("\n".join(lines), "utf-8")
    stock = fasttext.load_model(fit(text=tmp_path / "zh")[0] + ".bin")
    for word, topic in [("水", 0), ("河海", 0), ("车", 1), ("车路", 1)]:
        assert word not in stock.words
        assert {near for _, near in stock.get_nearest_neighbors(word, 3)} <= set(topics[topic])


@pytest.mark.parametrize(
    ("given", "lengths"),
    [
        ({}, (5, 5)),
        ({"minn": 3}, (3, 5)),
        ({"minn": 6}, (6, 6)),
        ({"maxn": 4}, (4, 4)),
        ({"maxn": 0}, (0, 0)),
    ],
)
def test_an_open_ngram_length_gives_way(given, lengths):
    assert ngram_lengths(TrainSettings(model="positional", **given), tokens=10**7) == lengths


def test_ngrams_start_at_three_characters_in_a_small_text():
    assert ngram_lengths(TrainSettings(model="cbow"), tokens=10**7 - 1) == (3, 5)
    assert ngram_lengths(TrainSettings(maxn=2), tokens=10**7 - 1) == (2, 2)


def test_a_model_without_ngrams_has_no_buckets(fit):
    prefix, stats = fit(maxn=0)
    assert fasttext.load_model(prefix + ".bin").get_input_matrix().shape == (stats.vocabulary, 20)


def test_memory_is_bounded_by_the_caps_on_words_and_buckets():
    matrices = 4 * 300 * (2 * 2_000_000 + 2_000_000)
    assert matrices < memory_needed(TrainSettings(), 10**8, 10**11) < 1.3 * matrices
    assert memory_needed(TrainSettings(), 10_000, 10**6) < 4e9


def test_context_vectors_are_added_to_known_words_only(fit):
    plain, mixed = (
        fasttext.load_model(fit(str(w), context_weight=w, model="positional")[0] + ".bin") for w in (0, 0.5)
    )
    contexts = plain.get_output_matrix() - plain.get_output_matrix().mean(axis=0)
    for word, context in zip(plain.words, contexts, strict=True):
        added = 0.5 * np.linalg.norm(plain[word]) * context / np.linalg.norm(context)
        np.testing.assert_allclose(mixed[word], plain[word] + added, atol=1e-5)
    assert (mixed["apples"] == plain["apples"]).all()


@pytest.mark.parametrize(
    ("tokens", "t", "context_weight"), [(200_000, 1e-3, 0), (5_000_000, 4e-4, 0.4), (10**11, 1e-4, 0.4)]
)
def test_defaults_follow_the_size_of_the_text_unless_the_paper_is_asked_for(tokens, t, context_weight):
    ours, paper = (
        complete(TrainSettings.checked({"model": "positional"}, preset), {"one": 9, "two": 9}, tokens)[0]
        for preset in (None, "paper")
    )
    assert (ours.t, ours.context_weight) == (t, context_weight)
    assert (paper.t, paper.context_weight) == (1e-4, 0)
