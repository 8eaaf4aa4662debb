import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from wv157.evaluate.similarity import RatedPairs, read_similarity, score_similarity
from wv157.evaluate.vectors import WordVectors, load_vectors


@pytest.mark.parametrize("name", ["wordsim353.tsv", "simlex999.txt"])
@pytest.mark.parametrize("top", [200_000, 1000])
def test_correlations_and_coverage_equal_gensims(name, top, storage):
    model = datapath("lee_fasttext.vec")
    keyed = KeyedVectors.load_word2vec_format(model)
    pearson, spearman, unknown = keyed.evaluate_word_pairs(datapath(name), restrict_vocab=top)

    result = score_similarity(load_vectors(model, storage), read_similarity(datapath(name), storage), top)

    assert result.spearman == pytest.approx(spearman[0], abs=1e-6)
    assert result.pearson == pytest.approx(pearson[0], abs=1e-5)
    assert result.coverage == pytest.approx(1 - unknown / 100)


@pytest.mark.parametrize(
    ("pairs", "ratings"),
    [([("x", "y")], [1]), ([("a", "b"), ("a", "y")], [1, 2]), ([("a", "b"), ("a", "c")], [3, 3])],
)
def test_too_little_to_rank_gives_no_correlation(pairs, ratings):
    vectors = WordVectors(["a", "b", "c"], np.array([[1, 0], [1, 1], [0, 1]], np.float32))
    result = score_similarity(vectors, RatedPairs("test", pairs, ratings, []))
    assert (result.spearman, result.pearson) == (None, None)


def test_a_decimal_comma_that_splits_a_later_rating_is_reported(saved, storage):
    (note,) = read_similarity(saved("cat,dog,7\nsun,moon,6,5\n", "pairs.csv"), storage).notes
    assert "several columns of numbers" in note


def test_a_word_of_several_syllables_is_found_as_the_tokeniser_spells_it():
    vectors = WordVectors(["học_sinh", "trường"], np.eye(2, dtype=np.float32))
    assert score_similarity(vectors, RatedPairs("test", [("học sinh", "trường")], [1], [])).covered == 1
