"""The words and vectors of a `.bin` or `.vec` file, and the nearest neighbours among them."""

import os
import shutil
import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wv157.errors import ConfigError, InputError
from wv157.model.binfile import MAGIC, Model, read_bin
from wv157.model.vecfile import read_vec
from wv157.progress import Progress, silent
from wv157.storage import Storage, absolute, decompressed, is_local, redact, scratch_dir
from wv157.text.casing import lower

BLOCK_WORDS = 20_000
_TASK = "Reading the model"


class WordVectors:
    """Words, the most frequent first, and their vectors scaled to length 1.

    `matrix` is scaled in place. With a `model`, a word outside `words` gets a vector from its n-grams.
    """

    def __init__(self, words: Sequence[str], matrix: np.ndarray, model: Model | None = None) -> None:
        self.words = words
        self.matrix = _to_unit_length(matrix)
        self._model = model

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in reversed(list(enumerate(self.words)))}

    def __contains__(self, word: str) -> bool:
        return self._spelling(word) in self._rows

    def _spelling(self, word: str) -> str:
        return word if word in self._rows else unicodedata.normalize("NFC", word)

    def vector(self, word: str) -> np.ndarray | None:
        """The word's unit vector; None if the model has nothing to make it from."""
        word = self._spelling(word)
        if word in self._rows:
            vector = self.matrix[self._rows[word]]
        elif self._model is not None:
            vector = _to_unit_length(self._model.word_vectors([word]))[0]
        else:
            return None
        return vector if vector.any() else None

    def neighbors(self, word: str, k: int = 10) -> list[tuple[str, float]]:
        """The `k` other words with the highest cosine, or none if `word` has no vector."""
        vector = self.vector(word)
        if vector is None:
            return []
        cosines = self.matrix @ vector
        wanted = min(k + 1, len(cosines))
        nearest = np.sort(np.argpartition(cosines, -wanted)[-wanted:])
        nearest = nearest[np.argsort(-cosines[nearest], kind="stable")]
        own_row = self._rows.get(self._spelling(word))
        return [(self.words[row], float(cosines[row])) for row in nearest if row != own_row][:k]


class Lexicon:
    """Finds an evaluation set's words among the `top` most frequent words of a model.

    Spellings that differ only in Unicode composition or, unless `keep_case`, in letter case are one
    word, and the most frequent spelling stands for them all.
    """

    def __init__(self, words: Sequence[str], top: int, language: str, keep_case: bool) -> None:
        self._language = language
        self._keep_case = keep_case
        self._rows: dict[str, int] = {}
        rows = [self._rows.setdefault(self._key(word), row) for row, word in enumerate(words[:top])]
        self.main_rows = np.array(rows, dtype=np.int64)
        """For each row, the row of its most frequent spelling."""

    def _key(self, word: str) -> str:
        word = word.replace(" ", "_")  # As tokenisers join the syllables of a Vietnamese word.
        return unicodedata.normalize("NFC", word if self._keep_case else lower(word, self._language))

    def rows(self, items: Sequence[Sequence[str]]) -> np.ndarray:
        """The row of each word of each item, or -1."""
        found = {word: self._rows.get(self._key(word), -1) for word in set().union(*items)}
        return np.array([[found[word] for word in item] for item in items], dtype=np.int64)


def load_vectors(
    url: str, storage: Storage, limit: int | None = None, progress: Progress = silent
) -> WordVectors:
    """Read the first `limit` words of a fastText `.bin` or `.vec`, plain or compressed."""
    return WordVectors(*read_matrix(url, storage, limit, progress))


def read_matrix(
    url: str, storage: Storage, limit: int | None = None, progress: Progress = silent
) -> tuple[Sequence[str], np.ndarray, Model | None]:
    """The first `limit` words, their vectors at their own lengths, and the model if it is a `.bin`."""
    name = redact(url)
    if not storage.exists(url):
        folder = is_local(url) and os.path.isdir(absolute(url))
        hint = "is a folder; name a model, such as OUT/vectors/br.bin" if folder else "no such model file"
        raise ConfigError(f"{name}: {hint}")
    progress(_TASK, 0, None, "words")
    with decompressed(storage.open(url), name) as stream:
        is_bin = stream.read(len(MAGIC)) == MAGIC
    if not is_bin and name.removesuffix(".gz").endswith((".bin", ".ftz")):
        raise InputError(f"{name} is not a fastText .bin or .ftz model")
    if is_bin:
        model = _open_bin(url, storage)
        words = model.words[:limit]
        matrix = np.empty((len(words), model.header.dim), dtype=np.float32)
        for start in range(0, len(words), BLOCK_WORDS):
            matrix[start : start + BLOCK_WORDS] = model.word_vectors(words[start : start + BLOCK_WORDS])
            progress(_TASK, start, len(words), "words")
    else:
        model = None
        with decompressed(storage.open(url), name) as stream:
            words, matrix = read_vec(stream, name, limit)
    if not words:
        raise InputError(f"{name}: holds no words")
    if not np.isfinite([matrix.min(), matrix.max()]).all():
        raise InputError(f"{name}: some vectors are NaN or infinite, so its training diverged")
    progress(_TASK, len(words), len(words), "words")
    return words, matrix, model


def _open_bin(url: str, storage: Storage) -> Model:
    """Map the file itself or, if it is remote or compressed, a scratch copy, which its map outlives."""
    if is_local(url) and storage.read(url, 0, len(MAGIC)) == MAGIC:
        return read_bin(absolute(url))
    with scratch_dir() as folder:
        path = folder / "model.bin"
        with decompressed(storage.open(url), redact(url)) as stream, path.open("wb") as copy:
            shutil.copyfileobj(stream, copy, 1 << 20)
        try:
            return read_bin(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), redact(url))) from None


def _to_unit_length(matrix: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    matrix /= np.where(lengths > 0, lengths, 1)[:, None]
    return matrix
