"""Under a web profile, a huge line is identified by stretches of it."""

import random

import numpy as np
import pytest

from tests.langid.flores import KNOWN
from wv157.config.lid import LidSettings
from wv157.langid.characters import excerpts, survey, to_arrow
from wv157.langid.line_filter import LineFilter


@pytest.mark.parametrize("code", ["en", "ast", "ja", "ar"])
def test_a_huge_line_is_not_judged_by_the_menu_at_its_start(web_profile, flores_dev, lid176, code):
    menu, text = (" ".join(flores_dev[one][KNOWN:]) for one in ("de", code))
    lines = to_arrow([f"{menu[:3000]} {text}", text[:1000]])
    verdicts = LineFilter(lid176, LidSettings(), web_profile).judge(lines, np.arange(2))
    assert [(language, reason) for language, _, reason in verdicts.rows()] == [(code, None)] * 2


def test_a_garbled_passage_in_a_stretch_does_not_condemn_a_huge_line(web_profile, flores_dev, lid176):
    text = " ".join(flores_dev["en"])
    flawed = text[: len(text) // 8] + "Ã©" * 100 + text[len(text) // 8 :]
    lines = to_arrow([text[:1000], flawed, text.replace("e", "Ã©"), text])
    assert survey(excerpts(lines, np.arange(4))).noise.astype(bool).tolist() == [False, True, True, False]
    verdicts = LineFilter(lid176, LidSettings(), web_profile).judge(lines, np.arange(4))
    assert [reason for _, _, reason in verdicts.rows()] == [None, None, "mojibake", None]


def test_without_a_web_profile_a_huge_line_is_read_whole(flores_dev, lid176):
    lines = to_arrow([" ".join(flores_dev["en"])])
    assert LineFilter(lid176, LidSettings(), None).as_read(lines, np.arange(1)) == lines


def test_an_excerpt_is_the_line_itself_or_four_stretches_of_whole_characters():
    chance = random.Random(0)
    lines = ["a" * size for size in (0, 8192, 8193)]
    lines += ["".join(chance.choices("aé漢😀", k=chance.randrange(9000))) for _ in range(100)]
    rows = np.arange(len(lines) - 1)[::-1].copy()
    for row, excerpt in zip(rows, excerpts(to_arrow(["", *lines])[1:], rows).to_pylist(), strict=True):
        if len(lines[row].encode()) <= 8192:
            assert excerpt == lines[row]
        else:
            assert [
                part in lines[row] and 2042 <= len(part.encode()) <= 2048 for part in excerpt.split()
            ] == [True] * 4
