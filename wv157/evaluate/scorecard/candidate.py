"""A model under test: how it reads text, and its untrained twin."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wv157.config.tokens import TokenSettings
from wv157.evaluate.scorecard.untrained import UntrainedVectors
from wv157.evaluate.spellings import TELLING_WORDS
from wv157.evaluate.vectors import WordVectors, unit
from wv157.languages import UNDETERMINED
from wv157.native import _model
from wv157.text.normalize import has_standard_spelling
from wv157.text.tokenize import tokenize_lines


class ModelUnderTest:
    def __init__(self, vectors: WordVectors, language: str, tokens: TokenSettings | None = None) -> None:
        """Without `tokens`, the settings are worked out from the vocabulary."""
        self.vectors = vectors
        self.language = language
        if vectors.language == UNDETERMINED:
            vectors.language = language
        self.tokens = tokens or token_settings_of(vectors.words[:TELLING_WORDS], language)

    @cached_property
    def untrained(self) -> WordVectors:
        untrained = UntrainedVectors(self.vectors)
        untrained.language = self.vectors.language
        return untrained

    @property
    def notes(self) -> list[str]:
        """What makes its scores lower than they could be."""
        notes = []
        if not self.vectors.model:
            notes.append(
                f"a .vec has no n-grams, so only {len(self.vectors):,} words have vectors; use the .bin"
            )
        if self.language == UNDETERMINED:
            notes.append("the model's language is unknown, so tokens may be wrong; pass --lang")
        return notes

    def tokenize(self, texts: Sequence[str]) -> list[list[str]]:
        lines = [" ".join(text.split()) for text in texts]
        return [line.split() for line in tokenize_lines(lines, self.language, self.tokens, Counter())]

    def units(self, words: Sequence[str]) -> list[np.ndarray]:
        """The words' unit vectors, trained and untrained. Zeros for a word that has no vector."""
        return [unit(vectors.look_up(words)) for vectors in (self.vectors, self.untrained)]

    def means(self, items: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """Each item's mean of its tokens' unit vectors, trained and untrained."""
        numbers: dict[str, int] = {}
        rows = np.array([numbers.setdefault(word, len(numbers)) for item in items for word in item], np.int64)
        lengths = np.array([len(item) for item in items])
        owners = np.repeat(np.arange(len(items), dtype=np.int64), lengths)
        means = [np.zeros((len(items), self.vectors.dim), np.float32) for _ in range(2)]
        if numbers:
            for mean, units in zip(means, self.units([*numbers]), strict=True):
                _model.add_rows(np.ascontiguousarray(units, np.float32).view(np.uint8), owners, rows, mean)
                mean /= lengths.clip(1)[:, None]
        return means

    def coverage(self, items: Sequence[Sequence[str]]) -> float:
        """The share of the tokens that are in the vocabulary."""
        own = self.vectors.model.word_ids if self.vectors.model else ()
        known = sum(word in own or word in self.vectors for item in items for word in item)
        return known / max(1, sum(map(len, items)))


def token_settings_of(words: Sequence[str], language: str) -> TokenSettings:
    """The settings that could have made these words."""
    # A few capitals, such as those of <UNK>, do not make a model cased.
    capitalised = sum(word != word.lower() for word in words)
    lowercase = capitalised <= len(words) // 1000
    marked = [word for word in words if "'" in word or "’" in word]
    kept, split = (
        tokenize_lines(marked, language, TokenSettings(apostrophes=rule, spelling="as-found"), Counter())
        for rule in ("spelling", "moses")
    )
    keeps = any(" " not in whole and whole != parts for whole, parts in zip(kept, split, strict=True))
    return TokenSettings(
        lowercase=lowercase,
        apostrophes="spelling" if keeps else "moses",
        spelling="standard" if has_standard_spelling(words, language) else "as-found",
    )
