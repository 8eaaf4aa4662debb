import random
import re

import numpy as np
import pytest

from wv157.clean.junk import JunkFilter
from wv157.clean.marks import stem_finder, word_lists
from wv157.corpus.lines import split_lines
from wv157.langid.characters import buffers, to_arrow
from wv157.langid.line_filter import Verdicts
from wv157.sources.unit import Page

PROSE = (
    "The council will open a new library next year, after a long argument about whether the old one by the "
    "river could have been mended for less."
)
WELSH = "Bydd y cyngor yn agor llyfrgell newydd eleni, ar ôl dadl hir am yr hen adeilad wrth ymyl yr afon."
KEYWORDS = " | ".join(f"Cheap {kind} Shoes Online" for kind in ["Red", "Blue", "Running", "Golf", "Winter"])
NOTICE = "This website uses cookies to improve your experience. By going on, you accept our privacy policy."
GAMBLING = (
    "Claim your free spins and a no deposit bonus at the best online casino, and play slots for real money."
)
MENU = "\n".join(["Afrikaans", *word_lists()["engine_languages"], "Zulu"])


def reasons(pages, code="en", **options):
    """Of each line of the pages, which are texts or pairs of an address and a text."""
    pairs = [("https://a.example/", page) if isinstance(page, str) else page for page in pages]
    pages = [Page(url, text.encode()) for url, text in pairs]
    lines = split_lines([page.body for page in pages], 10_000)
    zeros = np.zeros(len(lines.text), np.int32)
    passed = Verdicts([code], ["keep"], zeros, zeros, zeros)
    judged = JunkFilter(None).judge(passed, lines.text, lines.pages, pages, np.ones(1, bool), **options)
    return [reason for _, _, reason in judged.rows()]


def test_prose_stays_among_any_amount_of_junk():
    found = reasons(["\n".join([*[KEYWORDS] * 20, PROSE, NOTICE])])
    assert found == [*["unnatural"] * 20, None, "cookie_notice"]


@pytest.mark.parametrize(
    "notice",
    [
        "Nous utilisons des cookies pour améliorer votre expérience sur notre site.",
        "Продолжая использовать сайт, вы соглашаетесь на обработку файлов cookie.",
        "Mae'r wefan hon yn defnyddio cwcis i wella eich profiad.",
        "本网站使用Cookie来改善您的体验。",
    ],
)
def test_cookie_notices_in_other_languages(notice):
    assert reasons([notice]) == ["cookie_notice"]


@pytest.mark.parametrize(
    "article",
    [
        "We use brown sugar in these cookies, and readers of this site agree that they bake better for it.",
        "Sex education gives pupils the facts about consent, and teachers now also discuss porn in class.",
        "The casino at Monte Carlo opened in 1865, and its roulette and baccarat tables paid for all. "
        "An online casino is now the larger rival, although poker still draws visitors to the old casino.",
    ],
)
def test_articles_on_the_same_subjects_stay(article):
    assert reasons([article]) == [None]


def test_spam_takes_its_page_and_no_other():
    assert reasons([f"{GAMBLING}\n{PROSE}", PROSE]) == ["spam", "spam", None]


@pytest.mark.parametrize(
    ("url", "rest", "reason"),
    [
        ("https://cy.pump-factory.com/a", MENU, "link_farm"),
        ("https://www.pump-factory.net/cy/a", MENU, "link_farm"),
        ("https://www-example-org.translate.goog/a", "", "link_farm"),
        ("https://www.pump-factory.com/a", MENU, None),
        ("https://www.council.gov.uk/cy/a", MENU, None),
        ("https://www.broadcaster.com/cy/a", "Arabic\nHausa\nSomali", None),
        ("https://www.scripture.com/cy/a", f"{MENU}\nBritish Sign Language", None),
    ],
)
def test_a_link_farm_is_a_plugins_copy_of_a_site(url, rest, reason):
    assert reasons([(url, f"{WELSH}\n{rest}")], "cy")[0] == reason


def test_wikipedia_is_never_judged_and_fineweb_not_for_prose():
    assert reasons([("https://en.wikipedia.org/wiki/A", f"{KEYWORDS}\n{NOTICE}\n{GAMBLING}")]) == [None] * 3
    assert reasons([KEYWORDS, NOTICE], is_filtered=True) == [None, "cookie_notice"]


def test_a_page_is_judged_alike_in_any_batch():
    chance, words = random.Random(0), f"{PROSE} {PROSE} {KEYWORDS} casino".split()
    pages = ["\n".join(" ".join(chance.choices(words, k=40)) for _ in range(3)) for _ in range(60)]
    together = reasons(pages)
    assert {None, "unnatural"} <= set(together)
    assert together == [reason for page in pages for reason in reasons([page])]


def test_stems_are_found_wherever_they_lie_in_a_line():
    chance, stems = random.Random(0), ["slot", "casino*", "ставк*", "娱乐城"]
    pieces = ["slot", "casino", "ставк", "娱乐城", " ", " ", ".", "a", "ж", "中"]
    lines = ["".join(chance.choices(pieces, k=chance.randrange(90))) for _ in range(500)]
    finder = stem_finder((stem, number) for number, stem in enumerate(stems))
    pattern = re.compile("(?<![a-zа-я])(?:(slot)(?![a-zа-я])|(casino)|(ставк))|(娱乐城)")
    expected = [[row, hit.lastindex - 1] for row, line in enumerate(lines) for hit in pattern.finditer(line)]
    assert finder.find(buffers(to_arrow(lines)), np.arange(len(lines))).reshape(-1, 2).tolist() == expected
