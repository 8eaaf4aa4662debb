"""Looks a model's words up, and finds their neighbours."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wv157.errors import ConfigError, InputError, UnknownWord, require_type
from wv157.evaluate.vectors.cosines import highest, safe_lengths, unit
from wv157.evaluate.vectors.sums import signed_words
from wv157.evaluate.vectors.translation import CROWD_WORDS, translations
from wv157.machine import machine_cores
from wv157.model.weights import Model
from wv157.progress import Progress, silent

if TYPE_CHECKING:
    from wv157.config.tokens import TokenSettings
    from wv157.evaluate.spellings import Variants
    from wv157.evaluate.vectors.sentences import SentenceEmbedder

BLOCK_WORDS = 20_000
READING_TASK = "Reading the model"
_THREAD_WORDS = 2048
_MOST_THREADS = 8
_WORD = "one word as a string"
# A model's name starts with its language: fr.bin, fr.small.vec.gz, cc.fr.300.vec.gz, wiki.fr.bin.
_MODEL_NAME = re.compile(r"(?:cc\.|wiki\.)?([a-z-]+)\.")


class WordVectors:
    """Words, the most frequent first, and their vectors: a matrix, or a `.bin` that also has n-grams."""

    def __init__(self, words: Sequence[str], source: np.ndarray | Model, name: str = "the model") -> None:
        """With a `.bin`, `words` are its first words."""
        self.vocabulary = words
        """Like `words`, but those of a `.bin` stay in its file until a slice is asked for."""
        self.name = name
        self.model = source if isinstance(source, Model) else None
        self.dim: int = source.header.dim if isinstance(source, Model) else source.shape[1]
        self._matrix = None if isinstance(source, Model) else source
        self._variants: dict[str, Variants] = {}
        self._embedder: SentenceEmbedder | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_embedder": None}

    @cached_property
    def words(self) -> list[str]:
        return list(self.vocabulary)

    @cached_property
    def language(self) -> str:
        """The one in the file's name, if common words are in its script: not every `my.bin` is Burmese."""
        from icu import Script

        from wv157 import languages

        code = language_in_name(self.name)
        used = {Script.getScript(ord(char)).getShortName() for char in "".join(self.vocabulary[:100])}
        return code if used.intersection(languages.get(code).scripts) else languages.UNDETERMINED

    @property
    def token_settings(self) -> "TokenSettings":
        """How its text was tokenised, as its words show."""
        return self._spellings().token_settings

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __contains__(self, word: object) -> bool:
        return bool(self.found([require_type(word, str, _WORD)])[1][0] >= 0)

    def __iter__(self) -> Iterator[str]:
        return iter(self.vocabulary)

    def __getitem__(self, word: str) -> np.ndarray:
        """The word's vector, as fastText gives it. A `.bin` makes an unseen word's from its n-grams."""
        require_type(word, str, _WORD)
        if self.model and (known := self.model.known_vector(word, len(self))) is not None:
            return known
        [vector] = self.look_up([word])
        if not vector.any() and word not in self:
            raise UnknownWord(f"{self.name} has no vector for {word!r}")
        return vector

    def neighbors(self, word: str, k: int = 10) -> list[tuple[str, float]]:
        """The `k` other words with the highest cosines, or none if `word` has no vector.

        `word` may be a sum, such as "king - man + woman".
        """
        return self._nearest(self.terms(word), k)

    def analogy(self, a: str, b: str, c: str, k: int = 10) -> list[tuple[str, float]]:
        """`a` is to `b` as `c` is to what? The `k` best answers, or none if a word has no vector."""
        a, b, c = (self._in_its_case(require_type(word, str, _WORD)) for word in (a, b, c))
        return self._nearest([(-1, a), (1, b), (1, c)], k)

    def translate(self, word: str, other: "WordVectors", k: int = 10) -> list[tuple[str, float]]:
        """The `k` best words of `other`, a model in the same space, with their CSLS scores."""
        if require_type(other, WordVectors, "a model from wv157.load").dim != self.dim:
            raise ConfigError(
                f"{self.name} has {self.dim} dimensions and {other.name} has {other.dim}: align them first"
            )
        if (query := self._query(self.terms(word), k)) is None:
            return []
        [rows], [scores] = translations(query, self._crowd, other, k)
        return [(other.vocabulary[row], float(score)) for row, score in zip(rows, scores, strict=True)]

    def terms(self, query: str) -> list[tuple[int, str]]:
        """The words of a sum, each with its sign."""
        terms = signed_words(require_type(query, str, _WORD), self)
        return [(sign, self._in_its_case(word)) for sign, word in terms]

    def _in_its_case(self, word: str) -> str:
        """A lower-cased model never saw the n-grams of `King`, and would answer with words in -ing."""
        if word == word.lower() or word in self or not self.token_settings.lowercase:
            return word
        from wv157.text.casing import lower

        return lower(word, self.language)

    def embed(self, sentences: Iterable[str]) -> np.ndarray:
        """A row for each raw sentence: a weighted mean of its tokens' unit vectors, or zeros."""
        if not self._embedder or self._embedder.language != self.language:
            from wv157.evaluate.vectors.sentences import SentenceEmbedder

            self._embedder = SentenceEmbedder(self)
        return self._embedder.embed(sentences)

    def to_gensim(
        self, convert: Callable[[np.ndarray], np.ndarray] = np.asarray, progress: Progress = silent
    ) -> Any:
        """A copy as gensim's `KeyedVectors`, with the model's n-grams. `convert` maps each block of rows."""
        from gensim.models.fasttext import FastTextKeyedVectors, KeyedVectors

        from wv157.model.dense import DenseRows

        dim = convert(np.empty((0, self.dim), np.float32)).shape[1]

        def copied(rows: Callable[[np.ndarray], np.ndarray], count: int, part: str) -> np.ndarray:
            matrix = np.empty((count, dim), np.float32)
            for numbers in number_blocks(count, f"Copying the {part}", progress):
                matrix[numbers] = convert(rows(numbers))
            return matrix

        vectors, model = copied(self.matrix().__getitem__, len(self), "vectors"), self.trained_model
        if model and model.header.bucket and model.header.maxn:
            header, dense = model.header, DenseRows(model)
            keyed = FastTextKeyedVectors(dim, header.minn, header.maxn, header.bucket)
            keyed.vectors_vocab = copied(dense.own, len(self), "words' own rows")
            keyed.vectors_ngrams = copied(dense.buckets, header.bucket, "n-grams")
        else:
            keyed = KeyedVectors(dim)
        keyed.vectors, keyed.next_index = vectors, len(vectors)
        keyed.index_to_key, keyed.key_to_index = list(self.words), dict(self._rows)
        if model:
            keyed.expandos["count"] = np.array(model.counts[: len(vectors)])
        keyed.lifecycle_events = None  # Else gensim saves this machine's name and paths with the vectors.
        return keyed

    @property
    def trained_model(self) -> Model | None:
        """The `.bin`, unless it is a classifier, whose n-grams and output layer are of no use to others."""
        return self.model if self.model and self.model.header.model != "supervised" else None

    def matrix(self, progress: Progress = silent) -> np.ndarray:
        """Every word's vector. Those of a `.bin` are computed at the first call."""
        if self._matrix is None:
            self._matrix = self.first_vectors(len(self), progress)
        return self._matrix

    def first_vectors(self, count: int, progress: Progress = silent) -> np.ndarray:
        """The first rows of the matrix, without computing the others."""
        from concurrent.futures import ThreadPoolExecutor

        if self._matrix is not None:
            return self._matrix[:count]
        matrix = np.empty((min(count, len(self)), self.dim), np.float32)

        def fill(start: int) -> int:
            stop = min(start + _THREAD_WORDS, len(matrix))
            matrix[start:stop] = self._compute(self.vocabulary[start:stop])
            return start

        with ThreadPoolExecutor(min(_MOST_THREADS, machine_cores())) as pool:
            for start in pool.map(fill, range(0, len(matrix), _THREAD_WORDS)):
                progress(READING_TASK, start, len(matrix), "words")
        return matrix

    def units(self, rows: slice | np.ndarray) -> np.ndarray:
        """These rows of the matrix, scaled to length 1."""
        return self.matrix()[rows] / self._lengths[rows]

    def cosines(self, units: np.ndarray) -> np.ndarray:
        """Of each of these unit vectors, a row, with each word."""
        return units @ self.matrix().T / self._lengths.T

    def look_up(self, words: Sequence[str]) -> np.ndarray:
        """A row for each word; zeros where the model has nothing to make one from."""
        return self.as_spelt(self.found(words)[0])

    def as_spelt(self, words: Sequence[str]) -> np.ndarray:
        """As `look_up`, but no other spelling is tried."""
        if self.model:
            return self._compute(words)
        rows = self._find(words)
        return self.matrix()[rows] * (rows >= 0)[:, None]

    def found(self, words: Sequence[str]) -> tuple[list[str], np.ndarray]:
        """The spelling to look up for each word, and its row or -1.

        It is the word as typed, else its standard spelling, else the commonest variant that the model has.
        """
        spellings, rows = list(words), self._find(words)
        # A word of ASCII letters is standard in every language, and ICU is slow to load.
        unknown = (rows < 0).nonzero()[0].tolist()
        if places := [place for place in unknown if not (words[place].isascii() and words[place].isalpha())]:
            composed = [unicodedata.normalize("NFC", words[place]) for place in places]
            others = self._spellings().of(composed, self._find)
            for place, other in zip(places, others, strict=True):
                spellings[place] = other
            rows[places] = self._find(others)
        return spellings, rows

    def _find(self, words: Sequence[str]) -> np.ndarray:
        if not self.model:
            return np.array([self._rows.get(word, -1) for word in words], np.int64)
        rows, _ = self.model.dictionary.find(words)
        if len(self) < self.model.dictionary.nwords:
            rows[rows >= len(self)] = -1
        return rows

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(reversed(self.words), range(len(self) - 1, -1, -1), strict=True))

    @cached_property
    def _lengths(self) -> np.ndarray:
        return safe_lengths(self.matrix())

    @cached_property
    def _crowd(self) -> np.ndarray:
        return unit(self.first_vectors(CROWD_WORDS))

    def _spellings(self) -> "Variants":
        from wv157.evaluate.spellings import Variants

        if self.language not in self._variants:
            self._variants[self.language] = Variants(self.vocabulary, self.language)
        return self._variants[self.language]

    def _compute(self, words: Sequence[str]) -> np.ndarray:
        assert self.model
        vectors = self.model.word_vectors(words)
        if not np.isfinite(vectors).all():
            raise InputError(f"{self.name}: some vectors are NaN or infinite, so its training diverged")
        return vectors

    def _query(self, terms: list[tuple[int, str]], k: int) -> np.ndarray | None:
        """The direction of the signed sum of the words' unit vectors, as a row. None if there is none."""
        if k < 1:
            raise ConfigError(f"k must be at least 1, not {k}")
        signs, words = zip(*terms, strict=True)
        vectors = self.look_up(words)
        total = (np.array(signs, np.float32)[:, None] * unit(vectors)).sum(axis=0, keepdims=True)
        return unit(total) if vectors.any(axis=1).all() and total.any() else None

    def _nearest(self, terms: list[tuple[int, str]], k: int) -> list[tuple[str, float]]:
        if (query := self._query(terms, k)) is None:
            return []
        [cosines] = self.cosines(query)
        _, own_rows = self.found([word for _, word in terms])
        nearest = [row for row in highest(cosines, k + len(terms)).tolist() if row not in own_rows]
        return [(self.vocabulary[row], float(cosines[row])) for row in nearest[:k]]


def number_blocks(count: int, task: str, progress: Progress) -> Iterator[np.ndarray]:
    """The numbers of `count` rows, a block at a time."""
    for start in range(0, count, BLOCK_WORDS):
        yield np.arange(start, stop := min(start + BLOCK_WORDS, count))
        progress(task, stop, count, "rows")


def language_in_name(url: str) -> str:
    from wv157 import languages
    from wv157.storage import file_name

    match = _MODEL_NAME.match(file_name(url))
    return match[1] if match and match[1] in languages.table() else languages.UNDETERMINED
