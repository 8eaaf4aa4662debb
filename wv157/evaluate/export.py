"""A model in the forms that other tools read, with fewer words or dimensions if asked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import IO, Literal, NamedTuple

import numpy as np
from isal import igzip

from wv157.errors import ConfigError
from wv157.evaluate.outputs import same_file
from wv157.evaluate.vectors import BLOCK_WORDS, read_matrix
from wv157.model.binfile import Model, write_bin
from wv157.model.vecfile import write_vec
from wv157.model.vocabulary import encode_words
from wv157.progress import Progress, silent
from wv157.storage import Storage, redact

Format = Literal["vec", "word2vec", "gensim", "fasttext"]

_FITTED_WORDS = 100_000


class Exported(NamedTuple):
    words: int
    dim: int
    variance_kept: float


@dataclass(frozen=True)
class _Projection:
    """Principal components. The map is affine, so it commutes with the mean over a word's n-grams."""

    dim: int
    mean: np.ndarray | float = 0.0
    axes: np.ndarray | None = None
    variance_kept: float = 1.0

    @classmethod
    def fit(cls, vectors: np.ndarray, dim: int) -> "_Projection":
        if dim == vectors.shape[1]:
            return cls(dim)
        mean = vectors.mean(axis=0)
        centred = vectors - mean
        variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
        kept = float(variances[-dim:].sum() / variances.sum()) if variances.any() else 1.0
        return cls(dim, mean, axes[:, ::-1][:, :dim].astype(np.float32), kept)

    def blocks(self, *matrices: np.ndarray) -> Iterator[np.ndarray]:
        for matrix in matrices:
            for start in range(0, len(matrix), BLOCK_WORDS):
                block = matrix[start : start + BLOCK_WORDS]
                yield block if self.axes is None else (block - self.mean) @ self.axes

    def apply(self, matrix: np.ndarray) -> np.ndarray:
        projected = np.empty((len(matrix), self.dim), np.float32)
        for number, block in enumerate(self.blocks(matrix)):
            projected[number * BLOCK_WORDS :][: len(block)] = block
        return projected


def export(
    url: str,
    output: str,
    format: Format,
    storage: Storage,
    dim: int | None = None,
    top: int | None = None,
    progress: Progress = silent,
) -> Exported:
    """Write the `top` most frequent words of a `.bin` or `.vec` in `dim` dimensions. `.gz` compresses."""
    if same_file(url, output):
        raise ConfigError(f"{output}: is the model itself; choose another output")
    if output == "-" or output.endswith((".xz", ".bz2", ".zst", ".zip")):
        raise ConfigError(f"--output {redact(output)}: name a file, plain or ending in .gz")
    words, vectors, model = read_matrix(url, storage, top, progress)
    if dim is not None and not 0 < dim <= vectors.shape[1]:
        raise ConfigError(f"--dim {dim}: {redact(url)} has {vectors.shape[1]} dimensions")
    if model is not None and model.header.model == "supervised":
        model = None  # A classifier's word vectors are of use, but not its n-grams or output layer.
    if format == "fasttext" and model is None:
        raise ConfigError(f"{redact(url)}: the fasttext format needs a .bin of word vectors, for its n-grams")
    projection = _Projection.fit(vectors[:_FITTED_WORDS], dim or vectors.shape[1])

    def counted(blocks: Iterator[np.ndarray], total: int) -> Iterator[np.ndarray]:
        done = 0
        for block in blocks:
            yield block
            done += len(block)
            progress("Writing", done, total, "rows")

    with _created(output, storage) as stream:
        if format == "vec":
            write_vec(stream, words, counted(projection.blocks(vectors), len(words)), projection.dim)
        elif format == "word2vec":
            _write_word2vec(stream, words, counted(projection.blocks(vectors), len(words)), projection.dim)
        elif format == "gensim":
            _write_gensim(stream, words, vectors, model, projection)
        else:
            assert model is not None
            rows = projection.blocks(model.input[: len(words)], _ngram_rows(model))
            inputs = counted(rows, len(words) + model.header.bucket)
            outputs = replace(projection, mean=0.0).blocks(model.output[: len(words)])
            header = replace(model.header, dim=projection.dim)
            write_bin(stream, header, words, model.counts[: len(words)], model.ntokens, inputs, outputs)
    return Exported(len(words), projection.dim, projection.variance_kept)


@contextmanager
def _created(url: str, storage: Storage) -> Iterator[IO[bytes]]:
    with storage.create(url) as stream:
        if url.endswith(".gz"):
            with igzip.open(stream, "wb") as compressed:
                yield compressed
        else:
            yield stream


def _ngram_rows(model: Model) -> np.ndarray:
    return model.input[len(model.words) :]


def _write_word2vec(stream: IO[bytes], words: Sequence[str], blocks: Iterator[np.ndarray], dim: int) -> None:
    stream.write(f"{len(words)} {dim}\n".encode())
    rows = (row for block in blocks for row in block.astype("<f4"))
    for word, row in zip(encode_words(words), rows, strict=True):
        stream.write(word + b" " + row.tobytes() + b"\n")


def _write_gensim(
    stream: IO[bytes], words: Sequence[str], vectors: np.ndarray, model: Model | None, projection: _Projection
) -> None:
    from gensim.models.fasttext import FastTextKeyedVectors, KeyedVectors

    if model is not None and model.header.bucket and model.header.maxn:
        header = model.header
        keyed = FastTextKeyedVectors(projection.dim, header.minn, header.maxn, header.bucket)
        keyed.vectors_vocab = projection.apply(model.input[: len(words)])
        keyed.vectors_ngrams = projection.apply(_ngram_rows(model))
    else:
        keyed = KeyedVectors(projection.dim)
    keyed.index_to_key = list(words)
    keyed.key_to_index = {word: row for row, word in enumerate(words)}
    keyed.next_index = len(words)
    keyed.vectors = projection.apply(vectors)
    if model is not None:
        keyed.expandos["count"] = np.array(model.counts[: len(words)])
    keyed.lifecycle_events = None  # Else gensim records this machine and the output's path in the file.
    keyed.save(stream)
