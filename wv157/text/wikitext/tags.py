"""Comments, extension tags such as <ref>, and HTML."""

import re
from collections import Counter
from html.entities import html5

from wv157.text.wikitext.gaps import CONTEXT, last_of, stands_as_a_word
from wv157.text.wikitext.holes import BREAK, GAP, HOLE, remove_nested

_OPAQUE = (
    "ref|references|nowiki|gallery|math|chem|ce|score|timeline|imagemap|hiero|syntaxhighlight|source|pre|graph"
    "|mapframe|maplink|templatestyles|templatedata|inputbox|categorytree|indicator|includeonly|charinsert"
    "|dynamicpagelist|phonos|rt|rp|style|script"
)
_INLINE = (
    "a|abbr|b|bdi|bdo|big|cite|code|data|del|dfn|em|font|i|img|ins|kbd|mark|q|rb|rtc|ruby|s|samp|small|span"
    "|strike|strong|sub|sup|time|tt|u|var|wbr|noinclude|onlyinclude|section|translate|tvar|languages"
    "|langconvert|meta|link"
)
_BLOCK = "blockquote|center|div|hr|p|poem|h[1-6]|table|tbody|thead|caption|tr|td|th|ul|ol|dl|li|dt|dd"

_OPENING = re.compile(rf"<(?:!--|(?i:({_OPAQUE}))(?=[\s/>])([^<>]*+)>)")
_CLOSING = {name: re.compile(rf"</(?i:{name})\s*+>") for name in _OPAQUE.split("|")}
_SYNTAX = {ord(character): f"&#{ord(character)};" for character in "[]{}<>|='#:!_-"}
_FORMULAS = frozenset({"math", "chem", "ce", "hiero"})
_GREEK_LETTER = re.compile(
    r"\\((?i:alpha|beta|gamma|delta|epsilon|[zt]?h?eta|kappa|lambda|[mn]u|[xp]i|rho|sigma|tau|p[hs]i|chi|omega))\b"
)
_PLAIN_FORMULA = re.compile(r"(?:[^\W_]|[-+=/.,() ]){1,30}")

_SUPERSCRIPT = re.compile(r"<sup>(?:([-+−]?\d{1,4})|\[[^<>\n]{1,40}\])</sup>")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_CONTAINERS = {
    "table": re.compile(r"<(?i:(/)?table)(?:\s[^<>]*+)?>"),
    "list": re.compile(r"<(?i:(/)?[uod]l)(?:\s[^<>]*+)?>"),
    "heading": re.compile(r"<(?i:(/)?h[1-6])(?:\s[^<>]*+)?>"),
}
_TAG = re.compile(rf"<(?i:/?\s?(?:(br)|({_BLOCK})|{_INLINE}|{_OPAQUE}))(?:[\s/.\\][^<>]*+)?>")
_ITEM_TAGS = frozenset({"li", "dt", "dd", "td", "th"})


def remove_opaque(text: str) -> str:
    """Take out comments and the tags whose content is not wikitext. <nowiki> text becomes entities."""
    pieces = []
    never_closed = set()
    position = 0
    while tag := _OPENING.search(text, position):
        pieces.append(text[position : tag.start()])
        position = tag.end()
        if tag[1] is None:
            position = _skip_comment(text, tag.start(), pieces)
            continue
        name = tag[1].casefold()
        closing = None
        if not tag[2].endswith("/") and name not in never_closed and name in _CLOSING:
            closing = _CLOSING[name].search(text, position)
            if not closing:
                never_closed.add(name)
        if closing and name == "nowiki":
            pieces.append(text[position : closing.start()].translate(_SYNTAX) or HOLE)
        elif closing and name in _FORMULAS:
            after = text[closing.end() : closing.end() + CONTEXT]
            pieces.append(_formula(text[position : closing.start()], pieces, after))
        else:
            pieces.append(HOLE)
        position = closing.end() if closing else position
    pieces.append(text[position:])
    return "".join(pieces)


def _formula(source: str, pieces: list[str], after: str) -> str:
    """In a sentence, a formula that needs no typesetting is a word, and any other a gap."""
    if not (stands_as_a_word(last_of(pieces), after) or after.lstrip(" ")[:1].isalpha()):
        return HOLE
    source = _GREEK_LETTER.sub(lambda name: html5.get(name[1] + ";", name[0]), source)
    return source.strip().translate(_SYNTAX) if _PLAIN_FORMULA.fullmatch(source) else GAP


def _skip_comment(text: str, start: int, pieces: list[str]) -> int:
    end = text.find("-->", start + 4)
    if end < 0:
        return len(text)  # MediaWiki hides the rest of the page too
    alone_on_its_line = pieces[-1].endswith("\n") and text.startswith("\n", end + 3)
    return end + 3 + alone_on_its_line


def remove_html(text: str, dropped: Counter[str]) -> str:
    """Tables, lists and headings go whole; other tags leave their content. `<T>` is text, as on the page."""
    if "<" not in text:
        return text
    for reason, pattern in _CONTAINERS.items():
        text = remove_nested(text, pattern, reason, dropped)
    # Without superscript digits, 10<sup>6</sup> would read as 106.
    text = _SUPERSCRIPT.sub(lambda tag: raised(tag[1]) if tag[1] else HOLE, text)
    return _TAG.sub(_replace_tag, text)


def remove_shown_tags(text: str) -> str:
    """Tags that were written with entities. A bare `<br>` becomes the word br, and the others go."""

    def replace(tag: re.Match[str]) -> str:
        return HOLE if "=" in tag[0] or tag[0][1] == "/" else tag[0].strip("<>/ ")

    return _TAG.sub(replace, text)


def raised(digits: str) -> str:
    return digits.translate(_RAISED)


def _replace_tag(tag: re.Match[str]) -> str:
    if tag[2] and tag[2].lower() in _ITEM_TAGS and tag[0][1] != "/":
        return "\n*"
    return BREAK if tag[1] or tag[2] else HOLE
