"""HTML entities that were escaped once too often, and so are left in a page's text."""

import html
import re
from html.entities import html5

# `html.unescape` alone would find &para in `&params`, so only a few names may lack their semicolon.
_ENTITY = re.compile(
    r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};|nbsp|(?:amp|quot)\b)"
)


def unescape(line: str) -> str:
    return _ENTITY.sub(_character, line)


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    if name[0] == "#":
        return html.unescape("&" + name)
    if name.startswith("nbsp"):  # which runs into the next word if it has no semicolon
        return " " + name[4:].removeprefix(";")
    return html5.get(name) or html5.get(name.lower()) or "&" + name
