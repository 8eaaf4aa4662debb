"""A run's state in one file: a line of JSON, then the matrices' bytes, then their checksum."""

import json
import logging
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from io import BufferedReader
from typing import Any, Self, cast

import numpy as np
import xxhash
from pydantic import BaseModel, ValidationError

from wv157 import __version__
from wv157.errors import InputError, refuse_newer_format
from wv157.storage import MissingFile, Storage, redact

FORMAT = 1
_LONGEST_HEADER = 1 << 20
_PIECE_BYTES = 2 << 20
"""Small enough to be still in the cache for the checksum."""

log = logging.getLogger(__name__)


class State(BaseModel):
    began_in: str = "0.1.0"
    """The release. The first did not record it."""
    next_job: int = 0
    seconds: float = 0
    loss: list[tuple[float, float]] = []


class _Header(BaseModel):
    format: int
    identity: dict[str, Any] = {}
    state: Any = None


@dataclass(frozen=True)
class Checkpoint:
    url: str
    storage: Storage
    identity: dict[str, Any]
    """The settings and the text's digest. Only a run with the same ones resumes."""
    matrices: Sequence[np.ndarray]
    abandoned: threading.Event = field(default_factory=threading.Event)
    """Ends a saving that another thread has under way. The checkpoint before it stays."""

    @classmethod
    def find(
        cls, prefix: str, storage: Storage, identity: dict[str, Any], matrices: Sequence[np.ndarray]
    ) -> Self:
        """PREFIX.checkpoint, unless that is another run's: it may hold days of work, so it is left alone."""
        usual = f"{prefix}.checkpoint"
        own = f"{prefix}.{xxhash.xxh32_hexdigest(json.dumps(identity, sort_keys=True).encode())}.checkpoint"
        if storage.exists(own):
            return cls(own, storage, identity, matrices)
        other = read_identity(usual, storage) or identity
        if changed := [key for key in identity | other if other.get(key) != identity.get(key)]:
            log.warning(
                "%s is from a run with another %s: it stays, and this run starts afresh",
                redact(usual),
                ", ".join(changed),
            )
        return cls(own if changed else usual, storage, identity, matrices)

    def save(self, state: State) -> None:
        header = (
            _Header(format=FORMAT, identity=self.identity, state=state).model_dump_json().encode() + b"\n"
        )
        digest = xxhash.xxh3_64(header)
        with self.storage.create(self.url, cached=False) as file:
            file.write(header)
            for piece in map(bytes, self._pieces()):  # A copy, since training may go on.
                if self.abandoned.is_set():
                    raise CancelledError
                file.write(piece)
                digest.update(piece)
            file.write(digest.digest())

    def restore(self) -> State:
        """Fill the matrices from a checkpoint of this run. Without one, they stay as they are."""
        if not self.storage.exists(self.url):
            return State(began_in=__version__)
        name = redact(self.url)
        damaged = InputError(f"{name} is cut short or not a checkpoint: delete it to train from the start")
        with self.storage.open(self.url) as file:
            line = file.readline(_LONGEST_HEADER)
            try:
                header = _Header.model_validate_json(line)
            except ValidationError:
                raise damaged from None
            refuse_newer_format(name, header.format, FORMAT)
            if header.identity != self.identity:
                raise damaged
            digest = xxhash.xxh3_64(line)
            for piece in self._pieces():
                if cast(BufferedReader, file).readinto(piece) != len(piece):
                    raise damaged
                digest.update(piece)
            if file.read(digest.digest_size + 1) != digest.digest():
                raise damaged
        return State.model_validate(header.state)

    def delete(self) -> None:
        self.storage.delete([self.url])

    def _pieces(self) -> list[memoryview]:
        views = [matrix.data.cast("B") for matrix in self.matrices]
        return [view[at : at + _PIECE_BYTES] for view in views for at in range(0, len(view), _PIECE_BYTES)]


def read_identity(url: str, storage: Storage) -> dict[str, Any] | None:
    """The settings of the checkpoint at `url`; None if there is none that this release can read."""
    return header.identity if (header := _read_header(url, storage)) else None


def first_release_identity(prefix: str, storage: Storage) -> dict[str, Any] | None:
    """The settings of PREFIX.checkpoint, if wv157 0.1 began it."""
    header = _read_header(f"{prefix}.checkpoint", storage)
    return header.identity if header and State.model_validate(header.state).began_in == "0.1.0" else None


def _read_header(url: str, storage: Storage) -> _Header | None:
    try:
        with storage.open(url) as file:
            header = _Header.model_validate_json(file.readline(_LONGEST_HEADER))
    except (MissingFile, ValidationError):
        return None
    return header if header.format <= FORMAT else None
