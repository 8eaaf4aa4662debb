"""The words and vectors of a `.bin` or `.vec` file: what `wv157.load` returns."""

import logging
import os
import re
import shutil
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wv157 import languages
from wv157.config.tokens import TokenSettings
from wv157.errors import ConfigError, InputError, UnknownWord, listed, require_type
from wv157.model.binfile import MAGIC, Model, read_bin
from wv157.model.vecfile import read_vec
from wv157.progress import Progress, silent
from wv157.storage import Storage, absolute, decompressed, file_name, is_local, redact, scratch_dir
from wv157.text.casing import lower

if TYPE_CHECKING:
    from wv157.evaluate.spellings import Variants

BLOCK_WORDS = 20_000
_TASK = "Reading the model"
# A model's name starts with its language: fr.bin, fr.small.vec.gz, cc.fr.300.vec.gz, wiki.fr.bin.
_MODEL_NAME = re.compile(r"(?:cc\.|wiki\.)?([a-z-]+)\.")

log = logging.getLogger(__name__)


class WordVectors:
    """Words, the most frequent first, and their vectors: a matrix, or a `.bin` that also has n-grams."""

    def __init__(self, words: Sequence[str], source: np.ndarray | Model, name: str = "the model") -> None:
        self.words = words
        self.name = name
        self.model = source if isinstance(source, Model) else None
        self.dim: int = source.header.dim if isinstance(source, Model) else source.shape[1]
        self._matrix = None if isinstance(source, Model) else source
        self._has_warned = False
        self._variants: dict[str, Variants] = {}

    @cached_property
    def language(self) -> str:
        """The one in the file's name, if common words are in its script: not every `my.bin` is Burmese."""
        from icu import Script

        code = language_in_name(self.name)
        used = {Script.getScript(ord(char)).getShortName() for char in "".join(self.words[:100])}
        return code if used.intersection(languages.get(code).scripts) else languages.UNDETERMINED

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return self._spelling(word) in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __getitem__(self, word: str) -> np.ndarray:
        """The word's vector, as fastText gives it. A `.bin` makes an unseen word's from its n-grams."""
        [vector] = self.look_up([word])
        if word not in self and not vector.any():
            raise UnknownWord(f"{self.name} has no vector for {word!r}")
        return vector

    def neighbors(self, word: str, k: int = 10) -> list[tuple[str, float]]:
        """The `k` other words with the highest cosines, or none if `word` has no vector."""
        return self._nearest([word], [1], k)

    def analogy(self, a: str, b: str, c: str, k: int = 10) -> list[tuple[str, float]]:
        """`a` is to `b` as `c` is to what? The `k` best answers, or none if a word has no vector."""
        return self._nearest([a, b, c], [-1, 1, 1], k)

    def embed(self, sentences: Iterable[str]) -> np.ndarray:
        """A row for each raw sentence: the mean of its tokens' unit vectors, or zeros if none has one."""
        from wv157.text.tokenize import tokenize_lines

        texts = [" ".join(text.split()) for text in listed(sentences, str, "a string for each sentence")]
        if self.language == languages.UNDETERMINED and not self._has_warned:
            self._has_warned = True
            log.warning("%s: its language is unknown, so tokens may be wrong; pass lang= to load", self.name)
        # A model from text as it was found may know a variant far better than the standard spelling.
        settings = TokenSettings(spelling="standard" if self._vocabulary().is_standard else "as-found")
        lines = tokenize_lines(texts, self.language, settings, Counter())
        means = np.zeros((len(lines), self.dim), np.float32)
        for mean, line in zip(means, lines, strict=True):
            # A capital at a sentence's start, or a lower-cased model, should not make a known word unseen.
            lowered = zip(line.split(), lower(line, self.language).split(), strict=True)
            vectors = self.look_up(
                [low if word not in self and low in self else word for word, low in lowered]
            )
            mean += unit(vectors).sum(axis=0) / max(1, vectors.any(axis=1).sum())
        return means

    def to_gensim(self, convert: Callable[[np.ndarray], np.ndarray] = np.array) -> Any:
        """A copy as gensim's `KeyedVectors`, with the n-grams of a `.bin`. `convert` copies each matrix."""
        from gensim.models.fasttext import FastTextKeyedVectors, KeyedVectors

        vectors, model = convert(self.matrix()), self.trained_model
        if model and model.header.bucket and model.header.maxn:
            header = model.header
            keyed = FastTextKeyedVectors(vectors.shape[1], header.minn, header.maxn, header.bucket)
            keyed.vectors_vocab = convert(model.input[: len(vectors)])
            keyed.vectors_ngrams = convert(model.input[len(model.words) :])
        else:
            keyed = KeyedVectors(vectors.shape[1])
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
            matrix = np.empty((len(self.words), self.dim), np.float32)
            for start in range(0, len(matrix), BLOCK_WORDS):
                matrix[start : start + BLOCK_WORDS] = self._compute(self.words[start : start + BLOCK_WORDS])
                progress(_TASK, start, len(matrix), "words")
            self._matrix = matrix
        return self._matrix

    def units(self, rows: slice | np.ndarray) -> np.ndarray:
        """These rows of the matrix, scaled to length 1."""
        return self.matrix()[rows] / self._lengths[rows]

    @cached_property
    def _lengths(self) -> np.ndarray:
        return _safe_lengths(self.matrix())

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in reversed(list(enumerate(self.words)))}

    def _spelling(self, word: str) -> str:
        """The word as typed, else its standard spelling, else the commonest variant that the model has."""
        require_type(word, str, "one word as a string")
        if word in self._rows or (word := unicodedata.normalize("NFC", word)) in self._rows:
            return word
        if word.isascii() and word.isalpha():  # It is standard in every language, and ICU is slow to load.
            return word
        return self._vocabulary().spelling(word, self._rows)

    def _vocabulary(self) -> "Variants":
        from wv157.evaluate.spellings import Variants

        if self.language not in self._variants:
            self._variants[self.language] = Variants(self.words, self.language)
        return self._variants[self.language]

    def look_up(self, words: Sequence[str]) -> np.ndarray:
        """A row for each word; zeros where the model has nothing to make one from."""
        spellings = list(map(self._spelling, words))
        if self.model:
            return self._compute(spellings)
        rows = np.array([self._rows.get(word, -1) for word in spellings], np.int64)
        return self.matrix()[rows] * (rows >= 0)[:, None]

    def _compute(self, words: Sequence[str]) -> np.ndarray:
        assert self.model
        vectors = self.model.word_vectors(words)
        if not np.isfinite(vectors).all():
            raise InputError(f"{self.name}: some vectors are NaN or infinite, so its training diverged")
        return vectors

    def _nearest(self, words: Sequence[str], signs: Sequence[int], k: int) -> list[tuple[str, float]]:
        """The other words that are nearest to the signed sum of these words' unit vectors."""
        if k < 1:
            raise ConfigError(f"k must be at least 1, not {k}")
        vectors = self.look_up(words)
        if not vectors.any(axis=1).all():
            return []
        [target] = unit(np.array([signs], np.float32) @ unit(vectors))
        cosines = self.matrix() @ target / self._lengths[:, 0]
        wanted = min(k + len(words), len(cosines))
        nearest = np.sort(np.argpartition(cosines, -wanted)[-wanted:])
        nearest = nearest[np.argsort(-cosines[nearest], kind="stable")]
        own_rows = [self._rows.get(self._spelling(word)) for word in words]
        return [(self.words[row], float(cosines[row])) for row in nearest if row not in own_rows][:k]


def language_in_name(url: str) -> str:
    match = _MODEL_NAME.match(file_name(url))
    return match[1] if match and match[1] in languages.table() else languages.UNDETERMINED


def load_vectors(
    url: str, storage: Storage, limit: int | None = None, progress: Progress = silent
) -> WordVectors:
    """Read the first `limit` words of a fastText `.bin` or `.vec`, plain or compressed."""
    progress(_TASK, 0, None, "words")
    vectors = open_vectors(url, storage, limit)
    progress(_TASK, len(vectors.matrix(progress)), len(vectors.words), "words")
    return vectors


def open_vectors(url: str, storage: Storage, limit: int | None = None) -> WordVectors:
    """As `load_vectors`, but a `.bin` is only mapped: no vector is computed until it is needed."""
    name = redact(url)
    if not storage.exists(url):
        folder = is_local(url) and os.path.isdir(absolute(url))
        hint = "is a folder; name a model, such as OUT/vectors/br.bin" if folder else "no such model file"
        raise ConfigError(f"{name}: {hint}")
    with decompressed(storage.open(url), name) as stream:
        is_bin = stream.read(len(MAGIC)) == MAGIC
    if is_bin:
        model = _open_bin(url, storage)
        vectors = WordVectors(model.words[:limit], model, name)
    elif name.removesuffix(".gz").endswith((".bin", ".ftz")):
        raise InputError(f"{name} is not a fastText .bin or .ftz model")
    else:
        with decompressed(storage.open(url), name) as stream:
            vectors = WordVectors(*read_vec(stream, name, limit), name)
    if not vectors.words:
        raise InputError(f"{name}: holds no words")
    return vectors


def _open_bin(url: str, storage: Storage) -> Model:
    """Map the file itself or, if it is remote or compressed, a scratch copy. The map outlives that copy."""
    if is_local(url) and storage.read(url, 0, len(MAGIC)) == MAGIC:
        return read_bin(absolute(url))
    with scratch_dir() as folder:
        with decompressed(storage.open(url), url) as stream, (folder / "model.bin").open("wb") as copy:
            shutil.copyfileobj(stream, copy, 1 << 20)
        return read_bin(folder / "model.bin", redact(url))


def unit(matrix: np.ndarray) -> np.ndarray:
    """Each row scaled to length 1. A row of zeros stays."""
    return matrix / _safe_lengths(matrix)


def _safe_lengths(matrix: np.ndarray) -> np.ndarray:
    """A column to divide the rows by: their lengths, or 1 for a row of zeros."""
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    return np.where(lengths > 0, lengths, 1)[:, None]
