"""One way to read and write files, wherever they are."""

from __future__ import annotations

import functools
import glob
import hashlib
import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from wv157.config.storage import StorageSettings
from wv157.errors import ConfigError, InputError
from wv157.progress import Progress, silent
from wv157.storage import lease, patterns
from wv157.storage.backends import local
from wv157.storage.backends.protocol import Buckets, FileInfo, MissingFile, Source
from wv157.storage.retry import resumed, retried
from wv157.storage.scratch import cache_dir, scratch_dir, scratch_root
from wv157.storage.streams import Chunks, as_stream
from wv157.storage.urls import absolute, bucket_and_key, file_name, is_local, join, kind, redact

if TYPE_CHECKING:
    from wv157.storage.backends.hub import Hub

Files = list[FileInfo]
Names = list[str]
_DELETE_BATCH = 1000
_LARGEST_PIECE = 256 << 20


@dataclass(frozen=True)
class Storage:
    """Local paths, s3://, gs:// and (to read) hf:// and https://. It pickles; clients are per process."""

    settings: StorageSettings = field(default_factory=StorageSettings)

    def chunks(self, url: str, start: int = 0, end: int | None = None) -> Chunks:
        """The bytes from `start` up to `end`. A cut download is resumed; a short one is an `InputError`."""
        url = absolute(url)
        if is_local(url):
            return local.chunks(url, start, end)
        return resumed(self._source(url), url, start, end, self.settings)

    def open(self, url: str, start: int = 0, end: int | None = None) -> BinaryIO:
        """`chunks` as a file object. Only a whole local file can seek."""
        if is_local(url) and not start and end is None:
            return local.open_file(absolute(url))
        chunks = self.chunks(url, start, end)
        return as_stream(chunks, first=next(chunks, b""))

    def read(self, url: str, start: int = 0, end: int | None = None) -> bytes:
        if is_local(url):  # A range that is read in one piece needs no second copy.
            return b"".join(local.chunks(absolute(url), start, end, _LARGEST_PIECE))
        return b"".join(self.chunks(url, start, end))

    @contextmanager
    def create(
        self, url: str, final_name: Callable[[], str] | None = None, synced: bool = True, cached: bool = True
    ) -> Iterator[BinaryIO]:
        """Write a file that appears whole, or not at all if the block raises.

        `final_name` is asked after the block, and may give the file another name in the same folder.
        A local file that is not `synced` outlasts a kill, but perhaps not a power cut. A large one is
        written sooner if it need not stay `cached` for a reader.
        """
        url = absolute(url)
        if is_local(url):
            with local.create(url, final_name, synced, cached) as file:
                yield file
            return
        buckets = self._buckets(url)
        with tempfile.TemporaryFile(dir=scratch_root()) as spool:
            # A second handle, which the caller is free to close.
            with local.disk_faults(f"the scratch copy of {url}"), open(os.dup(spool.fileno()), "wb") as file:
                yield file
            if final_name:
                url = join(url.rpartition("/")[0], final_name())
            lease.confirm(url)
            retried(url, self.settings, lambda: buckets.upload(url, spool))

    def write(self, url: str, data: bytes) -> None:
        with self.create(url) as file:
            file.write(data)

    def stat(self, url: str) -> FileInfo:
        """Raises `MissingFile` unless `url` is a file."""
        url = absolute(url)
        if is_local(url):
            return local.stat(url)
        if kind(url) != "http" and not bucket_and_key(url)[1]:
            raise MissingFile(url)
        return retried(url, self.settings, lambda: self._source(url).stat(url))

    def exists(self, url: str) -> bool:
        """Whether `url` is a file. A folder is not."""
        try:
            self.stat(url)
        except MissingFile:
            return False
        return True

    def is_whole(self, url: str, checksum: tuple[str, str] | None) -> bool:
        """Whether `url` is a file that matches `checksum`, which is as for `copy`."""
        if not (exists := self.exists(url)) or not checksum:
            return exists
        digest = hashlib.new(checksum[0], usedforsecurity=False)
        for chunk in self.chunks(url):
            digest.update(chunk)
        return digest.hexdigest() == checksum[1].lower()

    def move(self, url: str, target: str) -> None:
        """Rename a file within one disk or bucket. `target` is at all times the old file or the new one."""
        url, target = absolute(url), absolute(target)
        if is_local(url):
            return local.move(url, target)
        lease.confirm(target)
        retried(url, self.settings, lambda: self._buckets(url).copy(url, target))
        self.delete([url])

    def delete(self, urls: Iterable[str]) -> None:
        """Files that are already gone are no error."""
        by_bucket = defaultdict(list)
        for url in map(absolute, urls):
            if is_local(url):
                local.delete(url)
            else:
                lease.confirm(url)
                by_bucket[kind(url), bucket_and_key(url)[0]].append(url)
        for group in by_bucket.values():
            buckets = self._buckets(group[0])
            for first in range(0, len(group), _DELETE_BATCH):
                batch = group[first : first + _DELETE_BATCH]
                retried(batch[0], self.settings, functools.partial(buckets.delete, batch))

    def list(self, folder: str) -> Files:
        """Every file under `folder`, sorted; none if it is absent."""
        folder = absolute(folder)
        if not is_local(folder):
            return self._objects(folder + "/")
        files = []
        for path in sorted(local.walk(folder)):
            with suppress(MissingFile):  # deleted meanwhile
                files.append(local.stat(path))
        return files

    def expand(self, pattern: str) -> Files:
        """The files that a user means by a file, folder or glob.

        Folders and wildcards leave out the names that start with . or _, as in Hadoop.
        """
        if not pattern.strip():
            raise ConfigError("a path is empty")
        typed, pattern = pattern, absolute(pattern)
        with suppress(MissingFile):
            return [self.stat(pattern)]
        if kind(pattern) == "http":
            raise ConfigError(f"{redact(pattern)}: no such file")
        # A folder may have wildcard characters in its own name.
        if is_local(pattern):
            parts = glob.escape(pattern) if os.path.isdir(pattern) else local.absolute_pattern(typed)
            files = [local.stat(path) for path in patterns.visible(parts, local.matching(parts))]
        else:
            found = {file.url: file for file in self.list(pattern)}
            parts = glob.escape(pattern) if found else pattern
            if not found and (prefix := patterns.fixed_prefix(pattern)) != pattern:
                found = {file.url: file for file in self._objects(prefix)}
            files = [found[url] for url in patterns.visible(parts, found)]
        if not files and is_local(pattern) and os.path.isdir(pattern):
            raise ConfigError(f"{pattern}: the folder holds no file to read")
        if not files:
            raise ConfigError(f"{pattern}: no such file, and no file in or matching it")
        return files

    @contextmanager
    def local_copy(self, url: str) -> Iterator[Path]:
        """The file itself if it is local, else a temporary copy."""
        if is_local(url):
            yield Path(self.stat(url).url)
            return
        with scratch_dir() as folder:
            path = folder / _safe_name(url)
            with local.disk_faults(str(path)), path.open("wb") as file:
                file.writelines(self.chunks(url))
            yield path

    def cached(self, url: str, sha256: str | None = None, progress: Progress = silent) -> Path:
        """A lasting local copy in WV157_CACHE, downloaded once.

        With `sha256`, the copy is verified at every use. Without, a file in a bucket is fetched
        again when it changes, and one on the web never.
        """
        checksum = ("sha256", sha256) if sha256 else None
        if is_local(url):
            path = Path(self.stat(url).url)
            if not self.is_whole(url, checksum):
                raise InputError(f"{path}: its SHA-256 is not the expected {sha256}")
            return path
        identity = sha256 or (url if kind(url) == "http" else repr(self.stat(url)))
        path = cache_dir() / hashlib.sha256(identity.encode()).hexdigest()[:16] / _safe_name(url)
        if not self.is_whole(str(path), checksum):
            with local.lock(str(path.parent), wait=True):
                if not self.is_whole(str(path), checksum):
                    self.copy(url, str(path), checksum, progress)
        return path

    def copy(
        self, url: str, target: str, checksum: tuple[str, str] | None = None, progress: Progress = silent
    ) -> None:
        """`target` appears only if it matches `checksum`, a hashlib name and a hex digest."""
        total = None if progress is silent else self.stat(url).size or None
        for _ in range(2):
            digest = hashlib.new(checksum[0] if checksum else "sha256", usedforsecurity=False)
            with suppress(_WrongChecksum), self.create(target) as file, closing(self.chunks(url)) as chunks:
                for chunk in chunks:
                    digest.update(chunk)
                    file.write(chunk)
                    progress(f"download {file_name(url)}", file.tell(), total, "bytes")
                if checksum and digest.hexdigest() != checksum[1].lower():
                    raise _WrongChecksum
                return
        raise InputError(f"{redact(url)}: downloaded twice, and its {digest.name} checksum is wrong")

    def lock(self, folder: str) -> AbstractContextManager[None]:
        """Hold `folder` against other runs, or raise `StorageError`. A killed holder's lock frees itself."""
        folder = absolute(folder)
        if is_local(folder):
            return local.lock(folder)
        return lease.lock(self._buckets(folder), folder, self.settings)

    def hub_commit(self, url: str) -> str:
        """The commit that the revision of an hf:// address names now."""
        return retried(url, self.settings, lambda: self._hub(url).commit(url))

    def hub_names(self, folder: str) -> Names:
        """Of the files and folders directly in an hf:// folder."""
        return retried(folder, self.settings, lambda: self._hub(folder).names(folder))

    def _hub(self, url: str) -> Hub:
        return cast("Hub", self._source(url))

    def _objects(self, prefix: str) -> Files:
        service = self._hub(prefix) if kind(prefix) == "hf" else self._buckets(prefix)
        files = retried(prefix, self.settings, lambda: service.list(prefix))
        # Consoles and Hadoop mark folders with empty objects.
        return sorted(file for file in files if not file.url.endswith(("/", "_$folder$")))

    def _source(self, url: str) -> Source:
        if kind(url) != "http":
            bucket_and_key(url)  # refuses keys in the address before any message can quote them
        return _client(kind(url), self.settings, os.getpid())

    def _buckets(self, url: str) -> Buckets:
        if kind(url) == "http":
            raise ConfigError(f"{redact(url)}: a web address can only be read, one file at a time")
        if kind(url) == "hf":
            raise ConfigError(f"{redact(url)}: a data set on the Hub can only be read")
        return cast(Buckets, self._source(url))


class _WrongChecksum(Exception):
    pass


@functools.cache
def _client(service: str, settings: StorageSettings, process: int) -> Source:
    """Keyed by process, because a forked worker must not share its parent's sockets."""
    if service == "s3":
        from wv157.storage.backends.s3 import S3

        return S3(settings)
    if service == "http":
        from wv157.storage.backends.http import Web

        return Web(settings)
    if service == "hf":
        from wv157.storage.backends.hub import Hub

        return Hub(settings)
    try:
        from wv157.storage.backends.gcs import Gcs
    except ImportError:
        raise ConfigError("gs:// needs Google's client: pip install 'wv157[gcp]'") from None
    return Gcs(settings)


def _safe_name(url: str) -> str:
    return file_name(url).lstrip("._")[-100:] or "file"
