"""What a template that is not listed shows, where the shape of its arguments tells."""

import re

from wv157.text.wikitext.arguments import Arguments
from wv157.text.wikitext.inline_templates import locales
from wv157.text.wikitext.inline_templates.kinds import NUMBER, SOUND, WORD

_UNIT = re.compile(r"%|°[CF]?|(?:[kcm]?[mgl]|[kMG]?W|ha|t|mi|ft|[кс]?м|к?г|га)[²³23]?(?:/\w{1,3})?")
_FILE_OR_ADDRESS = re.compile(r"\.\w{3}$|://")
_SOUND_FILE = re.compile(r"\.(?:og[ga]|wav|mp3|flac|opus)$", re.IGNORECASE)
_PHONETIC = re.compile(r"[ˈˌː]|^[\[/][^\[ɐ-ʯ]*+[ɐ-ʯ]")
_LATIN = re.compile("[A-Za-z]")
_PAST_LATIN = re.compile(r"[^\0-\u036f\u1e00-\u2bff]")
_COUNTRY_CODE = re.compile("[A-Z]{3}")
_YEAR = re.compile(r"\d{4}")
_DATE_KEYS = frozenset(
    {"date", "data", "datum", "fecha", "dato", "tarih", "تاريخ", "تاریخ", "তারিখ", "날짜", "time"}
)
_REASON_KEYS = frozenset({"reason", "bot", "motivo", "raison"})


def guess(name: str, arguments: Arguments, text_before: str, language: str) -> str | None:
    """None if the shape tells nothing."""
    if name.startswith("#") or "/" in name:  # a calculation, or a look-up in a table of data
        return None
    values = arguments.positional()
    if not arguments:
        return (locales.country_name(name, language) or None) if _COUNTRY_CODE.fullmatch(name) else None
    if _is_a_request_to_editors(arguments):
        return ""
    if any(_SOUND_FILE.search(value) or _PHONETIC.search(value) for value in arguments.values()):
        return SOUND
    if not values or len(values) < len(arguments):
        return None
    if NUMBER.fullmatch(values[0]):
        # A number alone may be a year to count an age from, or the number of a footnote.
        return " ".join(values[:2]) if len(values) > 1 and _UNIT.fullmatch(values[1]) else None
    return _foreign_words(values, text_before)


def _is_a_request_to_editors(arguments: Arguments) -> bool:
    """Bots add the month to every tag such as "citation needed", which has no other argument."""
    keys = arguments.keys() - _REASON_KEYS
    return len(keys) == 1 and keys <= _DATE_KEYS and bool(_YEAR.search(arguments[keys.pop()]))


def _foreign_words(values: list[str], text_before: str) -> str | None:
    """`de|Wort`; a link, `word|de|Wort`; or a lone word of another script amid Latin text."""
    if any(map(_FILE_OR_ADDRESS.search, values)) or not WORD.search(values[-1]):
        return None
    if len(values) == 1:
        amid_latin = _LATIN.search(text_before) and not _PAST_LATIN.search(text_before)
        return values[0] if amid_latin and _PAST_LATIN.search(values[0]) else None
    is_code = [len(value) == 2 and locales.is_language(value) for value in values]
    if is_code == [True, False]:
        return values[1]
    return values[0] if is_code == [False, True, False] else None
