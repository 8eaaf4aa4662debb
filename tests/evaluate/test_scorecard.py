import numpy as np
import pytest
from scipy.stats import spearmanr

import wv157
from wv157.evaluate.run_scores import _neighbors
from wv157.evaluate.scorecard import measures
from wv157.evaluate.scorecard.candidate import ModelUnderTest, token_settings_of
from wv157.evaluate.scorecard.grammar import grammar
from wv157.evaluate.scorecard.halves import held_out
from wv157.evaluate.scorecard.labelled import LabelledSet
from wv157.evaluate.scorecard.ridge import PENALTIES, leave_one_out
from wv157.evaluate.scorecard.untrained import random_rows
from wv157.evaluate.similarity import RatedPairs
from wv157.evaluate.vectors import WordVectors, unit

WORDS = [a + b + c for a in "bdfgklmnpr" for b in "aeiou" for c in "bdfgklmnprstvz"]
TOPICS = [WORDS[first::10] for first in range(10)]


@pytest.fixture(scope="module")
def topical():
    """A .vec in which each word lies near the others of its topic."""
    random = np.random.default_rng(0)
    matrix = np.tile(random.normal(size=(10, 32)), (70, 1)) + random.normal(size=(700, 32))
    return ModelUnderTest(WordVectors(WORDS, matrix.astype(np.float32)), "br")


def paragraphs(count, length=20):
    random = np.random.default_rng(1)
    return [random.choice(TOPICS[number % 10], length).tolist() for number in random.permutation(count)]


@pytest.mark.parametrize(("rows", "dim"), [(40, 5), (12, 30)])
def test_leave_one_out_equals_refitting_without_each_row(rows, dim):
    random = np.random.default_rng(0)
    features, targets = random.normal(1, size=(rows, dim)), np.eye(3)[random.integers(3, size=rows)]
    for penalty, predicted in zip(PENALTIES, leave_one_out(features, targets), strict=True):
        for row in range(rows):
            x, y = np.delete(features, row, 0), np.delete(targets, row, 0)
            centred = x - x.mean(0)
            weights = np.linalg.solve(centred.T @ centred + penalty * np.eye(dim), centred.T @ y)
            assert predicted[row] == pytest.approx((features[row] - x.mean(0)) @ weights + y.mean(0))


def test_similarity_counts_unseen_words_and_phrases(lee_bin):
    model = wv157.load(lee_bin)
    pairs = [("police", "policewomen"), ("the fire", "smoke"), ("he", "she"), ("zzyzx", "day"), ("a", "war")]
    ratings = [9, 7, 7, 1, 2]
    phrases = unit(np.array([sum(unit(model.look_up(text.split()))) for pair in pairs for text in pair]))
    score = measures.similarity(ModelUnderTest(model, "en"), RatedPairs("set", pairs, ratings, []))
    assert score.value == pytest.approx(spearmanr(ratings, (phrases[::2] * phrases[1::2]).sum(1)).statistic)
    assert score.items == 5 and 0 < score.coverage < 1


def test_the_untrained_model_knows_spelling_and_makes_a_row_the_same_way_each_time(lee_bin):
    assert (random_rows(np.array([7, 2**31]), 13)[1] == random_rows(np.array([2**31]), 13)).all()
    assert np.abs(np.corrcoef(random_rows(np.arange(20), 3000)) - np.eye(20)).max() < 0.1
    untrained = ModelUnderTest(wv157.load(lee_bin), "en").untrained
    assert untrained.neighbors("Palestinians", 1)[0][0].startswith("Palestinian")


def test_meaning_beats_the_untrained_model(topical):
    texts = [(" ".join(words), str(WORDS.index(words[0]) % 10)) for words in paragraphs(200, 4)]
    words = [(word, str(number % 10)) for number, word in enumerate(WORDS)]
    for score in (
        measures.topics(topical, LabelledSet("texts", texts, [])),
        measures.word_classes(topical, LabelledSet("words", words, [])),
    ):
        assert score.value > 0.9 and score.untrained < 0.45


def test_shared_words_do_not_find_a_half_and_more_paragraphs_change_only_the_error(topical):
    few, many = (held_out(topical, paragraphs(count)) for count in (50, 400))
    assert few.value == pytest.approx(0.95, abs=0.03) == many.value
    assert many.untrained == pytest.approx(0.5, abs=0.1) and many.error < few.error
    assert held_out(topical, paragraphs(29)) is held_out(topical, paragraphs(99, 9)) is None
    assert held_out(topical, [[f"x{word}" for word in words] for words in paragraphs(50)]).value == 0.5


def test_a_word_has_one_spelling_and_one_class():
    rows = [("The", "DET"), ("the", "DET"), ("run", "NOUN"), ("Run", "VERB"), ("run", "VERB"), ("3", "NUM")]
    assert sorted(measures.word_types(rows, "en")) == [("run", "VERB"), ("the", "DET")]


def test_token_settings_show_in_the_vocabulary():
    cased, lowered = token_settings_of(["Nairobi", "ng'ombe"], "sw"), token_settings_of(["ng", "'"], "sw")
    assert (cased.lowercase, cased.apostrophes) == (False, "spelling")
    assert (lowered.lowercase, lowered.apostrophes) == (True, "moses")


def test_a_tiny_set_has_an_error_a_chance_and_a_number_of_labels(topical):
    rows = [(" ".join(TOPICS[n % 2][n * 9 : n * 9 + 9]), "ab"[n % 2]) for n in range(6)]
    score = measures.topics(topical, LabelledSet("texts", rows, []))
    assert (score.value, score.chance, score.labels) == (1, 0.5, 2) and score.error > 0.1


def test_a_runs_neighbours_skip_the_words_case_twins():
    vectors = WordVectors(["roue", "Roue", "ROUE", "rouanez"], np.ones((4, 2), np.float32))
    assert _neighbors(vectors, "Roue", "br") == [("rouanez", 1)]


def test_grammar_tells_vectors_that_know_a_words_place_from_those_that_do_not(topical):
    random = np.random.default_rng(2)
    marks = [*"0123456789"]
    text = [[token for word in words for token in (marks[topic], word, marks[topic])]
            for topic in range(10) for words in random.choice(TOPICS[topic], (20, 10)).tolist()]  # fmt: skip
    knowing = grammar(topical, text)
    assert knowing.value > 0.95 and knowing.untrained < 0.2 and knowing.chance == pytest.approx(0.1, abs=0.02)
    shuffled = WordVectors(WORDS, random.permutation(topical.vectors.look_up(WORDS)))
    assert grammar(ModelUnderTest(shuffled, "br"), text).value < 0.2
    assert grammar(topical, text[:20]) is None
