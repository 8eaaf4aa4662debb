"""The visible text of the templates that stand for words: numbers, units, foreign words and the like.

Templates call Lua modules that a streamed dump cannot run, so we know them by name instead.
We add neither their labels ("German: ") nor their converted values.
"""

import re
import tomllib
from functools import cache, lru_cache, partial
from importlib.resources import files
from typing import Any

from wv157.text.wikitext.arguments import Arguments
from wv157.text.wikitext.dialect import name_key
from wv157.text.wikitext.inline_templates import kinds, locales
from wv157.text.wikitext.inline_templates.kinds import KINDS, SOUND, Renderer

# lang-de, lang-en-short, and what other wikis call them: Vol-lv, k-de, link-en, јез-нем.
_LANGUAGE_FAMILY = re.compile(
    r"(?:lang|llengua|vol|k|w|link|lk|script|dil|jaz|jez|јез|bi|لغة|שפראך|lingua|språk)"
    r"[-/ ][^\W\d]{2,3}2?(?:-\w+)*|script/\w+|لغة-\w+"
)
# "In English", before a language's name.
_PREPOSITION = re.compile(r"^(?:en |in |em |به |بال|ال)")
# Higher ones, such as {{CD}}, {{CV}} and {{Me}}, are abbreviations.
_ROMAN = r"(?=[IVXL])(?:XL|L?X{0,3})(?:I[XV]|V?I{0,3})"
_FIRST_OF_A_MONTH = re.compile("1er [a-zéû]{3,9}")
_FRENCH_NUMERAL = re.compile(rf"(-)?(\d{{1,4}}(?=\D)|{_ROMAN})(e|er|re|de?|es|ers|res)?(?: (s|siècle))?")
_BRETON_ORDINAL = re.compile(rf"(?:\d{{1,3}}|{_ROMAN})(?:vet|añ|l|de|re)")


@lru_cache(maxsize=1 << 13)
def renderer_for(written_name: str, language: str) -> Renderer | None:
    if numeral := _numeral(written_name.strip().replace("_", " "), language):
        return partial(kinds.framed, numeral + " {1}")
    name = name_key(written_name)
    if name in (table := _table(language)):
        return table[name]
    if _family("silent_families").match(name):
        return ""
    if _family("sound_families").match(name):
        return SOUND
    if _LANGUAGE_FAMILY.fullmatch(name):
        return partial(kinds.chosen, ("3", "1")) if name.startswith("link-") else KINDS["first"]
    if written_name.isupper():  # {{NL}} and {{FRA}} are countries
        return None
    if len(name) == 2 and locales.is_language(name):
        return kinds.words_or_label
    if language in ("de", "gsw", "als", "bar") and re.fullmatch("[a-zA-Z][a-z]{1,2}S", written_name.strip()):
        return partial(_german_language, name[:-1])
    if _names_a_language(name, language):
        return kinds.foreign_words
    return None


def _numeral(name: str, language: str) -> str:
    """The template is named for what it shows: {{XIV}}, {{2e}}, {{XIXe s}}."""
    if language == "br":
        return name if _BRETON_ORDINAL.fullmatch(name) else ""
    if _FIRST_OF_A_MONTH.fullmatch(name):
        return name
    numeral = _FRENCH_NUMERAL.fullmatch(name)
    # Elsewhere, {{XL}} or {{IV}} may be anything.
    if not numeral or not (language == "fr" or (numeral[3] == "e" and not numeral[2].strip("0123456789IVX"))):
        return ""
    if numeral[3] and numeral[2] == "L":  # {{Le}}
        return ""
    return numeral[2] + (numeral[3] or "") + " siècle" * bool(numeral[4]) + " av. J.-C." * bool(numeral[1])


def _german_language(code: str, arguments: Arguments) -> str:
    """{{enS|word}} gives the word, and {{enS}} the label that stands before one."""
    return arguments["1"] or locales.language_name(code, "de").lower()


def _names_a_language(name: str, language: str) -> bool:
    """Many wikis call a language's template by its name, and a few by its code of three letters."""
    if language in ("cs", "sk") and locales.two_letter_code(name):
        return True
    names = locales.language_names(language)
    return name in names or (bare := _PREPOSITION.sub("", name)) in names or "ال" + bare in names


@cache
def _data(file: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(file).read_text("utf-8"))


@cache
def _family(key: str) -> re.Pattern[str]:
    return re.compile("|".join(_data("silent.toml")[key]))


@cache
def _table(language: str) -> dict[str, Renderer]:
    silent = _data("silent.toml")
    table: dict[str, Renderer] = {name: "" for names in silent["silent"].values() for name in names}
    table |= dict.fromkeys(silent["sounds"], SOUND) | _renderers(_data("names.toml"), language)
    for languages, section in _data("local.toml").items():
        if language in languages.split():
            table |= _renderers(section, language)
    return table


def _renderers(section: dict[str, Any], language: str) -> dict[str, Renderer]:
    table = {name: render for kind, render in KINDS.items() for name in section.get(kind, ())}
    for order, names in section.get("date", {}).items():
        table |= dict.fromkeys(names, partial(locales.date, language, order))
    for choices, names in section.get("choice", {}).items():
        table |= dict.fromkeys(names, partial(kinds.chosen, tuple(choices.split("|"))))
    for name, frame in section.get("framed", {}).items():
        table[name] = partial(kinds.framed, frame)
    for name, frame in section.get("framed_date", {}).items():
        table[name] = partial(_framed_date, language, frame)
    return table | {name: text for text, names in section.get("constant", {}).items() for name in names}


def _framed_date(language: str, frame: str, arguments: Arguments) -> str:
    if arguments["alt"]:
        return arguments["alt"]
    frame = "{}" if arguments["bare"] else frame.lower() if arguments["lc"] else frame
    day_first = Arguments(arguments, df="mdy" if arguments["df"].lower() == "us" else "dmy")
    return frame.format(locales.date(language, "ymd", day_first)) + arguments["post"]
