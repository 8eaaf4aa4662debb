"""--blocklist: a file of domains becomes a sorted file of hashes, which a machine's workers share."""

import logging
import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xxhash

from wv157.errors import ConfigError, InputError
from wv157.output.folder import file_checksum
from wv157.sources.harvest.addresses import split_url
from wv157.storage import MissingFile, Storage, cache_dir, redact
from wv157.storage.lines import read_lines

_FORMAT = 1
_IP = r"\d{1,3}(?:\.\d{1,3}){3}"
_PLAIN = re.compile(r"[a-z0-9_-][a-z0-9_.-]*\.[a-z]{2,}")
_NAME = rf"(?:[\w-]+\.)+(?:[^\W\d_]{{2,}}|xn--[\w-]+)|{_IP}"
# Bare, or as an address, a wildcard, or a rule of Adblock's or dnsmasq's.
_ENTRY = re.compile(
    rf"(?:\|\||(?:address|server|local)=/|(?:https?|\*)://)?(?:\*?\.)?({_NAME})\.?(?::\d+)?"
    rf"(?:/\*?|\^(?:\$all|\$important)?|/(?:{_IP}|#|::))?|\*?\.([a-z]{{2,}})"
)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|!).*|^[;\[].*")
_HOSTS_FILE_ADDRESS = re.compile(rf"^(?:{_IP}|[0-9a-f]*:[0-9a-f:]*(?:%\w+)?)\s+")
_LONGEST_ENTRY = 300

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BlocklistFile:
    path: Path
    digest: str
    """Of the set of domains, so that a new comment or another order redoes nothing."""


def compile_blocklist(url: str, storage: Storage) -> BlocklistFile:
    """A list is parsed once, and then found in the cache."""
    try:
        path = cache_dir() / "blocklists" / f"{_FORMAT}-{file_checksum(url, storage)}.u64"
        if not path.exists():
            hashes = np.unique(np.frombuffer(array("Q", map(_hash, _domains(url, storage))), np.uint64))
            storage.write(str(path), hashes.tobytes())
    except MissingFile:
        raise ConfigError(f"--blocklist {redact(url)}: no such file") from None
    except InputError as error:
        raise ConfigError(f"--blocklist: {error}") from None
    return BlocklistFile(path, file_checksum(str(path), storage))


def are_blocked(path: Path, urls: Sequence[str]) -> np.ndarray:
    """`path` is that of a `BlocklistFile`."""
    listed = np.memmap(path, np.uint64, "r")
    names = [(page, name) for page, url in enumerate(urls) for name in _names(url)]
    hashes = np.array([_hash(name) for _, name in names], np.uint64)
    found = listed[np.minimum(np.searchsorted(listed, hashes), len(listed) - 1)] == hashes
    return np.bincount([page for page, _ in names], found, len(urls)) > 0


def _names(url: str) -> Iterator[str]:
    """The entries that would block it."""
    labels = _in_ascii(split_url(url)[0][-_LONGEST_ENTRY:].rstrip(".")).split(".")
    yield ".".join(["www", *labels])
    yield from (".".join(labels[first:]) for first in range(len(labels)))


def _domains(url: str, storage: Storage) -> Iterator[str]:
    name, found, unread = redact(url), False, []
    for line in read_lines(url, storage):
        if _PLAIN.fullmatch(line):
            found = True
            yield line
        elif "\0" in line:
            raise InputError(f"{name} is not a text file: if it is an archive, name a `domains` file from it")
        elif text := _COMMENT.sub("", line.lower()).strip(" \t,;\"'"):
            domains = [*_entries(text)]
            # Before the first domain, a line without one is a title or a header.
            if not domains and (found or "/" in text) and not _HOSTS_FILE_ADDRESS.match(text):
                unread.append(line)
            found = found or bool(domains)
            yield from domains
    example = f", such as {unread[0][:80]!r}" if unread else ""
    if not found:
        raise InputError(
            f"{name} has no domain, only other lines{example}: write one like example.com on each"
        )
    if unread:
        log.warning("%s: left out %s lines that name no whole domain%s", name, f"{len(unread):,}", example)


def _entries(line: str) -> Iterator[str]:
    """The domains that start each cell. The words after them are a remark."""
    for cell in re.split(r"[,;\t]|\s\|\s", _HOSTS_FILE_ADDRESS.sub("", line)):
        for word in cell.strip().removeprefix("- ").split():
            if not (entry := len(word) <= _LONGEST_ENTRY and _ENTRY.fullmatch(word.strip("\"'"))):
                break
            yield _in_ascii(entry[1] or entry[2])


def _in_ascii(domain: str) -> str:
    with suppress(UnicodeError):
        return domain if domain.isascii() else domain.encode("idna").decode()
    return domain


def _hash(domain: str) -> int:
    return xxhash.xxh3_64_intdigest(domain.encode(errors="replace"))
