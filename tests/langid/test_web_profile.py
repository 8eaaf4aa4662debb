"""Which lines a web profile keeps."""

import numpy as np
import pytest

from tests.langid.flores import KNOWN, long
from tests.support.real_data import read_archive
from wv157.config.lid import LidSettings
from wv157.langid.calibrate import calibrate
from wv157.langid.characters import to_arrow
from wv157.langid.labelling import Labeller
from wv157.langid.line_filter import LineFilter
from wv157.langid.line_filter.passages import judge_own_text
from wv157.langid.line_filter.words import WordScorer
from wv157.langid.profile import Profile
from wv157.langid.trusted_text import fold_dialects
from wv157.pipeline.corpus.filters import FilterRecipe


@pytest.mark.parametrize("code", ["yo", "ltg", "ast", "es", "lv"])
def test_a_web_profile_needs_no_background(web_profile, flores_dev, share, code):
    lines = long(flores_dev[code][KNOWN:])
    assert share(code, lines, web_profile, np.arange(len(lines)) // 8) > 0.85


@pytest.mark.parametrize("code", ["yo", "ltg"])
def test_a_crawl_of_one_small_language_is_not_taken_for_its_cousins(lid176, flores_dev, share, code):
    lines = long(flores_dev[code][KNOWN:])
    profile = calibrate(lid176, {code: flores_dev[code][:KNOWN]}, LidSettings(), lines)
    assert set(profile.vocabularies) == {code}
    assert share(code, lines, profile, np.arange(len(lines)) // 8) > 0.8


def test_dialects_fold_into_their_language_unless_asked_for(web_profile, web_text, flores_dev, share):
    assert share("ar", long(flores_dev["ary"][KNOWN:]), web_profile) > 0.9
    assert {"ary", "acm"} & fold_dialects(web_text, ["ary"]).keys() == {"ary"}
    assert fold_dialects({"ary": ["x"]}, ()) == {"ary": ["x"]}


def test_an_identifiers_dialect_labels_fold_too(lid176, monkeypatch):
    monkeypatch.setattr("wv157.langid.labelling.label_languages", lambda labels: ["ar", "ary", "acm"])
    assert Labeller(lid176, ["ary"], fold=True).labelled == {"ar", "ary"}
    recipe = FilterRecipe(LidSettings(), lid176, profile=Profile(format=2, identifier=""))
    assert recipe.languages == {"ar"}


@pytest.mark.parametrize("code", ["ca", "gd", "sw", "uk"])
def test_a_language_without_trusted_text_keeps_its_lines(web_profile, flores_dev, share, code):
    lines = long(flores_dev[code])
    assert share(code, lines, web_profile) >= 0.98 * share(code, lines)


def test_asking_for_few_languages_changes_none_of_their_verdicts(web_profile, flores_dev, lid176):
    lines = [line for code in ("ast", "es", "yo", "en", "lv") for line in long(flores_dev[code][KNOWN:])]
    pages = np.arange(len(lines)) // 6 + np.random.default_rng(0).choice([0, 70], len(lines), p=[0.9, 0.1])
    kept = []
    for wanted in ((), ("ast", "yo")):
        verdicts = LineFilter(lid176, LidSettings(), web_profile, wanted=wanted).judge(to_arrow(lines), pages)
        kept.append([(n, *row) for n, row in enumerate(verdicts.rows()) if row[0] in ("ast", "yo")])
    assert kept[0] == kept[1] and len(kept[0]) > 400


def test_the_users_own_text_need_not_be_like_the_trusted_text(web_profile, flores_dev, lid176):
    strict = web_profile.model_copy(deep=True)
    strict.vocabularies["cy"].typical_fit += 5
    lines = to_arrow(long(flores_dev["cy"][KNOWN:]))
    line_filter, pages = LineFilter(lid176, LidSettings(), strict), np.zeros(len(lines), int)
    assert (line_filter.judge(lines, pages).reason == 0).mean() < 0.1
    assert (judge_own_text(line_filter, lines, pages).reason == 0).mean() > 0.95


@pytest.mark.parametrize("code", ["oc", "war"])
def test_a_small_language_keeps_pages_in_another_variety(lid176, web_text, flores_dev, data, share, code):
    """Much of Tatoeba's Occitan is Gascon, and its Waray has accents. FLORES has neither."""
    cousins = {other: flores_dev[other][:KNOWN] for other in (code, "ca", "ceb", "tl")}
    profile = calibrate(lid176, {}, LidSettings(), base=fold_dialects(web_text | cousins, ()))
    files = read_archive(data / "lid/tatoeba-laser-v1.tar.xz")
    tag = {"oc": "oci", "war": "war"}[code]
    sentences = files[f"tatoeba.{tag}-eng.{tag}"].splitlines()
    lines = long(" ".join(sentences[at : at + 4]) for at in range(0, len(sentences), 4))
    assert share(code, lines, profile, np.arange(len(lines)) // 8) > 0.9


@pytest.mark.parametrize(("code", "spared"), [("cy", True), ("de", False)])
def test_a_page_saves_a_small_languages_odd_lines_only_if_one_fits(
    web_profile, flores_dev, lid176, share, code, spared
):
    """The profile is bent until one line's misfit is 2.9, and another's under 1."""
    lines, bent = long(flores_dev[code][KNOWN:]), web_profile.model_copy(deep=True)
    labeller, vocabulary = LineFilter(lid176, LidSettings(), bent).labeller, bent.vocabularies[code]
    batch = labeller.label(to_arrow(lines))
    rows = np.flatnonzero((batch.label == labeller.numbers[code]) & (batch.score > 0.7))
    shortfall = WordScorer(vocabulary, code).measure(batch, rows).shortfall(vocabulary.typical_fit)
    odd, usual = rows[shortfall.argmax()], rows[shortfall.argmin()]
    vocabulary.fit_slack, vocabulary.trusted_score = float(shortfall.max() / 2.9), None
    assert share(code, [lines[odd]] * 3, bent, [0] * 3) == 0
    assert (share(code, [lines[odd]] * 3 + [lines[usual]], bent, [0] * 4) == 1) == spared


def test_a_line_that_fits_no_language_is_not_a_close_cousin(web_profile, flores_dev, fates):
    strict, lines = web_profile.model_copy(deep=True), long(flores_dev["ast"][KNOWN:])
    strict.rules["ast"].min_margin = 10_000
    assert fates(lines, strict).count("drop:close_cousin") > 0.5 * len(lines)
    strict.vocabularies["ast"].typical_fit += 20
    assert fates(lines, strict).count("drop:close_cousin") < 0.05 * len(lines)
