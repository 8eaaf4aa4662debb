"""Judges the user's own text, whose lines may be too short to identify one by one.

Neighbouring lines are joined into passages. A line takes its passage's verdict, unless it is noise, is in
another script, or is clearly in another language. Where languages mix, each line has to speak for itself.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wv157.langid.characters import NOISE, survey
from wv157.langid.line_filter import REASONS, LineFilter, Verdicts

PASSAGE_BYTES = 500
TRUSTED_PASSAGE_BYTES = 100
# A line can speak against its passage if it is this long, or is shorter and the identifier is this sure.
LONG_BYTES = 100
SURE_BYTES, SURE_SCORE = 20, 0.9
# It does so by giving the passage's language less than this probability.
POSSIBLE_SCORE = 0.02
# Languages mix where this many lines of a passage and its two neighbours speak against theirs.
MIXED_LINES = 3


def judge_own_text(
    line_filter: LineFilter, lines: pa.LargeStringArray, pages: np.ndarray, has_min_length: bool = False
) -> Verdicts:
    if not line_filter.settings.page_evidence:
        return line_filter.judge(lines, pages, any_length=not has_min_length, own=True)
    alone = line_filter.judge(lines, np.arange(len(lines)), any_length=not has_min_length, own=True)
    settled = np.isin(alone.reason, [REASONS.index(reason) for reason in (*NOISE, "too_short")])
    rows = np.flatnonzero(~settled)
    if not len(rows):
        return alone
    # Each script of a page counts as a page of its own.
    pages = pages[rows].astype(np.int64) << 16 | survey(lines.take(rows)).script
    order = np.argsort(pages, kind="stable")
    rows, pages = rows[order], np.unique(pages[order], return_inverse=True)[1]
    lines = lines.take(rows)
    sizes = pc.binary_length(lines).to_numpy()
    starts = _passage_starts(sizes, pages, PASSAGE_BYTES)
    together = line_filter.judge(_joined(lines, starts), pages[starts], any_length=True, own=True)
    passage = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(rows)))
    language, reason, score = together.language[passage], together.reason[passage], together.score[passage]

    sure = (sizes > SURE_BYTES) & (alone.reason[rows] == 0) & (alone.score[rows] >= SURE_SCORE)
    can_speak = sure | (sizes > LONG_BYTES)
    differs = np.flatnonzero(can_speak & (reason == 0) & (alone.language[rows] != language))
    stands_alone = can_speak & (reason != 0) & (alone.reason[rows] == 0)
    stands_alone[differs] = (
        line_filter.labeller.score_of(lines.take(differs), language[differs]) < POSSIBLE_SCORE
    )
    against = np.bincount(passage, stands_alone & (alone.language[rows] != language))
    mixed = np.convolve(against, [1, 1, 1])[1:-1] >= MIXED_LINES
    follow = ~stands_alone & ~(mixed[passage] & ((alone.language[rows] != language) | (reason != 0)))
    alone.language[rows[follow]], alone.reason[rows[follow]] = language[follow], reason[follow]
    alone.score[rows[follow]] = score[follow]
    return alone


def join_short_lines(lines: pa.LargeStringArray) -> list[str]:
    """The text in pieces that are long enough to calibrate on."""
    if not len(lines):
        return []
    sizes = pc.binary_length(lines).to_numpy()
    return _joined(lines, _passage_starts(sizes, np.zeros(len(sizes)), TRUSTED_PASSAGE_BYTES)).to_pylist()


def _passage_starts(sizes: np.ndarray, pages: np.ndarray, least: int) -> np.ndarray:
    """A passage takes lines until it has `least` bytes. A page's short end joins the passage before it."""
    ends = np.cumsum(sizes)
    page_ends = np.searchsorted(pages, pages, side="right")
    following = np.searchsorted(ends, ends - sizes + least) + 1
    left_over = ends[page_ends - 1] - ends[np.minimum(following, page_ends) - 1]
    following = np.where(2 * left_over < least, page_ends, following).tolist()
    starts, start = [], 0
    while start < len(sizes):
        starts.append(start)
        start = following[start]
    return np.array(starts)


def _joined(lines: pa.LargeStringArray, starts: np.ndarray) -> pa.LargeStringArray:
    passages = pa.LargeListArray.from_arrays(np.append(starts, len(lines)), lines)
    return pc.binary_join(passages, pa.scalar(" ", pa.large_string()))
