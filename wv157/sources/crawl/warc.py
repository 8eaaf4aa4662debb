"""WARC and ARC records, read by warcio: their headers, the HTTP response inside, and its encodings."""

import io
import logging
import re
from contextlib import suppress
from typing import NamedTuple

import brotli
from warcio.bufferedreaders import BufferedReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord, ArcWarcRecordLoader

from wv157.sources.crawl.html import html_text
from wv157.sources.damage import Damage, too_large
from wv157.sources.unit import Page
from wv157.storage.compression import DamagedStream, decompress

_HTML_TYPES = ("text/html", "application/xhtml+xml")
# dcb and dcz need a dictionary that the browser had fetched before.
_UNSUPPORTED_CODINGS = ("compress", "dcb", "dcz")
_BINARY = re.compile(rb"[\0-\x08\x0e-\x1a]")
_LOADER = ArcWarcRecordLoader(verify_http=False, arc2warc=False)
# It would log every address that has a space.
logging.getLogger("warcio.recordloader").setLevel(logging.ERROR)


class _Body(NamedTuple):
    data: bytes
    is_whole: bool


def read_head(head: bytes) -> ArcWarcRecord | None:
    with suppress(ArchiveLoadFailed):
        return _LOADER.parse_record_stream(io.BytesIO(head), no_record_parse=True)
    return None


def html_page(record: ArcWarcRecord, block: bytes, max_bytes: int, damage: Damage) -> Page | None:
    """None if the record is dropped, and counted."""
    field = record.rec_headers.get_header
    record.raw_stream = io.BytesIO(block)
    if block.startswith(b"HTTP/"):
        http = record.http_headers = _LOADER.http_parser.parse(record.raw_stream)
    else:
        http = record.http_headers = _LOADER.default_http_headers(None, record.content_type)
    content_type = http.get_header("Content-Type", "")
    coding = http.get_header("Content-Encoding", "").lower().removeprefix("x-")
    if not http.get_statuscode().startswith("2"):
        reason = "http_error_or_redirect"
    # Common Crawl adds the type that it found, since servers often state a wrong one.
    elif not (field("WARC-Identified-Payload-Type") or content_type).lower().startswith(_HTML_TYPES):
        reason = "not_html"
    elif coding in _UNSUPPORTED_CODINGS:
        reason = "unsupported_encoding"
    elif record.length > max_bytes or len((body := _body(record, coding, max_bytes + 1)).data) > max_bytes:
        damage.report(too_large("a page", max_bytes), "record_too_large")
        return None
    elif not (body.data or body.is_whole):
        reason = "corrupt_body"
    elif text := html_text(
        body.data, content_type, bool(field("WARC-Truncated")) or not body.is_whole, damage.dropped
    ):
        return Page(field("WARC-Target-URI") or field("uri", ""), text)
    else:
        reason = "no_text"
    damage.dropped[reason] += 1
    return None


def _body(record: ArcWarcRecord, coding: str, limit: int) -> _Body:
    """The unpacked body, cut soon after `limit` bytes. Some crawlers unpack it but leave the header."""
    # Left to itself, warcio would unpack a whole HTTP chunk or a whole block of Brotli, however large.
    record.http_headers.headers.insert(0, ("Content-Encoding", "identity"))
    codec = coding if coding in ("gzip", "deflate") else None
    stored = BufferedReader(record.content_stream(), decomp_type=codec).read(limit)
    if coding not in ("br", "zstd"):
        return _Body(stored, True)
    body = _from_brotli(stored, limit) if coding == "br" else _from_zstd(stored, limit)
    return body if body.data or body.is_whole or _BINARY.search(stored, 0, 1024) else _Body(stored, True)


def _from_brotli(stored: bytes, limit: int) -> _Body:
    decompressor = brotli.Decompressor()
    try:
        return _Body(decompressor.process(stored, output_buffer_limit=limit), decompressor.is_finished())
    except brotli.error:
        return _Body(b"", False)


def _from_zstd(stored: bytes, limit: int) -> _Body:
    data = bytearray()
    try:
        for chunk in decompress([stored]):
            data += chunk
            if len(data) >= limit:
                break
    except DamagedStream:
        return _Body(bytes(data), False)
    return _Body(bytes(data), True)
