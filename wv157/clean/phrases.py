"""Cookie notices and spam, which are known by their words. The lists are in words.toml."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wv157.clean.marks import stem_finder, word_lists
from wv157.langid.characters import buffers
from wv157.native import _clean

_LISTS = ("cookie", "consent", "baking", "trade", "topic")
CONSENT_WORDS = 2
LONGEST_NOTICE_BYTES = 1500
# A page is spam with this many different words of the trade, if they and the topic's are this share of it.
SPAM_PAGES = ((2, 0.12), (3, 0.04), (5, 0.02))


@cache
def _finder(*lists: str) -> tuple[_clean.Stems, np.ndarray]:
    """And the list that each stem's number is from."""
    stems = [(stem, kind) for kind in lists for stem in word_lists()[kind]]
    finder = stem_finder((stem, number) for number, (stem, _) in enumerate(stems))
    return finder, np.array([_LISTS.index(kind) for _, kind in stems])


class Phrases:
    """The listed words that some lines have. Each result has a value for each of `rows`, as `pages` has."""

    def __init__(self, lines: pa.LargeStringArray, rows: np.ndarray, pages: np.ndarray) -> None:
        # The other lists' words are common, and matter only on the few pages that have one of these.
        suspects = _finder("cookie", "trade")[0].find(buffers(lines), rows)[::2]
        searched = np.flatnonzero(np.isin(pages, pages[suspects]))
        finder, lists = _finder(*_LISTS)
        self._sizes = pc.binary_length(lines).to_numpy()[rows]
        line, self._stem = finder.find(buffers(lines), rows[searched]).reshape(-1, 2).T
        self._line, self._list, self._pages = searched[line], lists[self._stem], pages

    def is_cookie_notice(self) -> np.ndarray:
        lines = np.arange(len(self._sizes))
        notice = (self._count("cookie", lines) > 0) & (self._sizes <= LONGEST_NOTICE_BYTES)
        if notice.any():
            notice &= self._count("consent", lines, different=True) >= CONSENT_WORDS
        return notice & (self._count("baking", lines) == 0)

    def is_spam(self, words: np.ndarray) -> np.ndarray:
        pages = self._pages
        trade = self._count("trade", pages, different=True)
        found = self._count("trade", pages) + self._count("topic", pages)
        share = found / np.maximum(np.bincount(pages, words), 1)
        return np.any([(trade >= least) & (share >= dense) for least, dense in SPAM_PAGES], axis=0)[pages]

    def _count(self, name: str, groups: np.ndarray, different: bool = False) -> np.ndarray:
        """The words of one list in each group of lines."""
        chosen = self._list == _LISTS.index(name)
        group = groups[self._line[chosen]].astype(np.int64)
        if different:
            group = np.unique(group << 16 | self._stem[chosen]) >> 16
        return np.bincount(group, minlength=groups.max() + 1)
