"""The text of an HTML page."""

import codecs
import re
from collections import Counter
from contextlib import suppress

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.encoding import detect_encoding, map_encoding_to_html5
from resiliparse.parse.html import HTMLTree

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE | re.ASCII)
_BOMS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
# What browsers read these labels as.
_SUPERSETS = {
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "iso8859-11": "cp874",
    "gbk": "gb18030",
    "big5": "cp950",
}
# These have a quadratic cost: a parser reopens every unclosed <font> in every later block and compares
# each attribute with the others, and the extractor indents by the depth of lists.
_LONG_TAG = re.compile(r"<[a-zA-Z][^<>]{20000,}")
_QUOTED = re.compile(r"\"[^\"]*\"?|'[^']*'?")
_MAX_ATTRIBUTES = 2000
_FORMATTING = re.compile(r"<(/?)(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])", re.I)
_LISTS = re.compile(r"<(/?)[uo]l(?=[\s/>])", re.I)
# A reading is printed above its word. In the sentence it would split the word from its ending.
_RUBY_READINGS = ["rt", "rp", "rtc"]


def html_text(payload: bytes, content_type: str, truncated: bool, dropped: Counter[str]) -> bytes:
    """The title, then a line for each block of text."""
    tree = HTMLTree.parse(_with_cheap_tags(_decoded(payload, content_type)))
    text = extract_plain_text(tree, list_bullets=False, alt_texts=False, skip_elements=_RUBY_READINGS).strip()
    if truncated and text:
        text = text.rpartition("\n")[0]
        dropped["truncated_line"] += 1
    # A line with a character that could not be decoded is counted later, as invalid UTF-8.
    return f"{tree.title or ''}\n{text}".strip().encode().replace("\ufffd".encode(), b"\xff")


def _decoded(payload: bytes, content_type: str) -> str:
    """In a browser's order: the BOM, the header, the page's <meta>, then a guess."""
    charset = next((name for bom, name in _BOMS.items() if payload.startswith(bom)), None)
    if not charset and (declared := _CHARSET.search(content_type)):
        charset = map_encoding_to_html5(declared[1], fallback_utf8=False)
    if not charset and not payload.isascii():
        with suppress(UnicodeDecodeError):  # other charsets hardly ever pass for UTF-8
            return payload.decode()
    charset = charset or detect_encoding(payload, from_html_meta=True) or "utf-8"
    return payload.decode(_SUPERSETS.get(charset, charset), "replace")


def _with_cheap_tags(html: str) -> str:
    """The same text, in tags that are cheap however they are nested."""

    def shortened(tag: re.Match[str]) -> str:
        words = _QUOTED.sub(" ", tag[0]).split()
        return words[0] if len(words) > _MAX_ATTRIBUTES else tag[0]

    return _LISTS.sub(r"<\1section", _FORMATTING.sub(r"<\1span", _LONG_TAG.sub(shortened, html)))
