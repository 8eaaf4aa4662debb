"""Finds words in a model, whatever their letter case and spelling variant."""

from collections.abc import Container, Sequence
from functools import cached_property

import numpy as np

from wv157.text.casing import lower
from wv157.text.normalize import has_standard_spelling, standard_words

TELLING_WORDS = 50_000
"""This many of a model's words show how its text was tokenised."""


class Variants:
    """A vocabulary that may hold other spellings than the standard one."""

    def __init__(self, words: Sequence[str], language: str) -> None:
        self._words, self._language = words, language

    def spelling(self, word: str, known: Container[str]) -> str:
        """The spelling to look up for a word that is not `known` as it stands."""
        [standard] = standard_words([word], self._language)
        if standard in known:
            return standard
        # An unseen word needs the n-grams that the model was trained on.
        return self._commonest.get(standard) or (standard if self.is_standard else word)

    @cached_property
    def _commonest(self) -> dict[str, str]:
        pairs = zip(standard_words(self._words, self._language), self._words, strict=True)
        return dict(reversed([(standard, word) for standard, word in pairs if standard != word]))

    @cached_property
    def is_standard(self) -> bool:
        return has_standard_spelling(self._words[:TELLING_WORDS], self._language)


class SpellingIndex:
    """Spellings such as Paris and paris are one word, and the first of them in `words` stands for all."""

    def __init__(self, words: Sequence[str], language: str, keep_case: bool = False) -> None:
        self._language = language
        self._keep_case = keep_case
        self._rows: dict[str, int] = {}
        keys = enumerate(self._keys(words))
        self.main_rows = np.array([self._rows.setdefault(key, row) for row, key in keys])
        """For each row, the row of its first spelling."""

    def _keys(self, words: Sequence[str]) -> list[str]:
        # Tokenisers join the syllables of a Vietnamese word with an underscore.
        keys = [word.replace(" ", "_") for word in standard_words(words, self._language)]
        return keys if self._keep_case else [lower(key, self._language) for key in keys]

    def rows(self, items: Sequence[Sequence[str]]) -> np.ndarray:
        """The row of each word of each item, or -1."""
        words = list(set().union(*items))
        found = {word: self._rows.get(key, -1) for word, key in zip(words, self._keys(words), strict=True)}
        return np.array([[found[word] for word in item] for item in items], dtype=np.int64)
