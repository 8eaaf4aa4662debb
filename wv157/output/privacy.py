"""No local folders and no credentials are written outside `_work`, so that a folder can be published."""

import posixpath
import re
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from wv157.storage import absolute, is_local, redact

_LOCAL = r"(?:file://|(?:~|\.\.)?/(?=\S))"
# In a message, a path starts a word, and ends before a cause or a list's next path.
_WORD_START = r"(?<![^\s(='\"])"
_FOLDERS_IN_TEXT = re.compile(rf"{_WORD_START}{_LOCAL}(?:(?:(?!: |, /).)*/(?=\S))?")
_FOLDERS_AND_BUCKETS_IN_TEXT = re.compile(
    _WORD_START + r"(?:(?:s3a?|gs|file|https?)://|~?/(?=\S))(?:(?!: |, (?:[a-z0-9]+:)?/).)*/"
)
_FOLDERS_OF_PATH = re.compile(rf"^([\w-]+=)?{_LOCAL}(?:.*/(?=.))?", re.DOTALL)
# A page's query string is part of its address, so only the values of its keys and tokens go.
_SECRET_NAME = (
    r"[\w.-]*(?:token|secret|passw(?:or)?d|pwd|signature|credential|api_?key|sess(?:ion)?_?id)|sig|auth|key"
)
_PRIVATE_PART = (
    r"(?i)^([a-z][a-z0-9+.-]*://)[^/?#]*@|^(?:file:|/|[a-z]:\\)(?:.*[/\\])?"
    rf"|([?&;](?:{_SECRET_NAME})=)[^&#]*"
)


def public(message: str, paths: Iterable[str] = ()) -> str:
    """Without passwords, signatures and local folders. `paths` are those that it is known to name."""
    for path in paths:
        message = message.replace(posixpath.dirname(absolute(path)) + "/", "/") if is_local(path) else message
    return _FOLDERS_IN_TEXT.sub("", redact(message))


def file_names_only(text: str) -> str:
    """For a card, which is made to be published: buckets and hosts go too."""
    return _FOLDERS_AND_BUCKETS_IN_TEXT.sub("", text)


def public_names(value: Any) -> Any:
    """The same for a path, a LANG=PATH, or the lists and tables of settings that hold them."""
    if isinstance(value, dict):
        return {key: public_names(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [public_names(item) for item in value]
    return _FOLDERS_OF_PATH.sub(r"\1", redact(value)) if isinstance(value, str) else value


def public_url(url: str) -> str:
    """A page's address without its password or token or, if it is a local path, its folders."""
    return re.sub(_PRIVATE_PART, r"\1\2", url)


def public_urls(urls: pa.ChunkedArray) -> pa.Array:
    urls = urls.combine_chunks()
    unusual = pc.or_(pc.match_substring(urls, "@"), pc.match_substring(urls, "="))
    unusual = pc.or_(unusual, pc.invert(pc.starts_with(urls, "http")))
    cleaned = pc.replace_substring_regex(urls.filter(unusual), _PRIVATE_PART, r"\1\2")
    return pc.replace_with_mask(urls, unusual, cleaned)
