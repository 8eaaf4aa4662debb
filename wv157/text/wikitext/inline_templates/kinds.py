"""How each kind of template makes its text from its arguments."""

import re
from collections.abc import Callable

from wv157.text.wikitext.arguments import Arguments
from wv157.text.wikitext.holes import BREAK, GAP, HOLE
from wv157.text.wikitext.inline_templates.locales import is_language
from wv157.text.wikitext.tags import raised

Renderer = Callable[[Arguments], str] | str
"""A string is the text of a template that always shows the same. GAP says that the text is not known."""
SOUND = HOLE + HOLE
"""In the place of a text, for a pronunciation."""

WORD = re.compile(r"[^\W\d_]{2}")
NUMBER = re.compile(r"[-+−±~]?\d[\d.,/+ ]{0,30}")
_RANGES = {"-": "–", "–": "–", "to": " to ", "to(-)": " to ", "and": " and ", "and(-)": " and ", "or": " or "}
_RANGES |= {"by": " by ", "x": " × ", "×": " × ", "+/-": " ± ", "±": " ± "}
_UNITS = {"C": "°C", "F": "°F", "sqmi": "sq mi", "sqft": "sq ft", "cuft": "cu ft", "sqkm": "km²"}
_UNITS |= {"km2": "km²", "m2": "m²", "m3": "m³", "km3": "km³", "oilbbl": "bbl", "USgal": "US gal"}
_QUOTED = (
    "text", "quote", "1", "texte", "citation", "texto", "cita", "citação", "testo", "Text", "tekst", "treść",
    "citat", "текст", "תוכן", "نص", "متن", "উক্তি", "content",
)  # fmt: skip
_ACCIDENTALS = {"flat": "♭", "b": "♭", "sharp": "♯", "#": "♯", "natural": "♮"}


def chosen(names: tuple[str, ...], arguments: Arguments) -> str:
    return arguments.first_of(*names) or GAP


def framed(frame: str, arguments: Arguments) -> str:
    return frame.format("", *(arguments[place] for place in "1234")).strip()


def foreign_words(arguments: Arguments) -> str:
    """Without words, a template with a language's name may be anything."""
    return arguments["1"] if WORD.search(arguments["1"]) else GAP


def listing(arguments: Arguments) -> str:
    """A place's description is a paragraph of its own, even in a list. Without one, its name is a word."""
    parts = ". ".join(filter(None, (arguments["name"], arguments["content"])))
    return f"\n\n{parts}\n" if arguments["content"] else parts


def _last(arguments: Arguments) -> str:
    return arguments.first_of("text", "texte") or "".join(arguments.positional()[-1:])


def _quantity(arguments: Arguments) -> str:
    """`1300|mi|km` gives `1300 mi`; also `5|to|7|m` and `6|ft|2|in`."""
    values = arguments.positional()
    if len(values) < 2:
        return "".join(values)
    text, *rest = values[:12]
    while len(rest) > 2 and rest[0] in _RANGES:
        text += _RANGES[rest[0]] + rest[1]
        del rest[:2]
    text += " " + _UNITS.get(rest[0], rest[0])
    if len(rest) > 2 and NUMBER.fullmatch(rest[1]) and rest[2] in ("in", "oz", "lb", "ft"):
        text += f" {rest[1]} {rest[2]}"
    return text


def _value(arguments: Arguments) -> str:
    number = next(iter(arguments.positional()), "")
    power = "×10" + raised(arguments["e"]) if arguments["e"] else ""
    return f"{number}{power} {arguments.first_of('u', 'ul')}".strip()


def _fraction(arguments: Arguments) -> str:
    *whole, numerator, denominator = ["1", *arguments.positional()[:3]] if arguments["1"] else ["", ""]
    return " ".join([*whole[1:], f"{numerator}/{denominator}"]) if denominator else ""


def _superscript(arguments: Arguments) -> str:
    values = arguments.positional()
    if len(values) == 2:  # the Italian {{exp|3,4|5}}
        return f"{values[0]}×10{raised(values[1])}"
    return raised(arguments["1"])


def _power_of_ten(arguments: Arguments) -> str:
    return "×10" + raised(arguments["1"]) if arguments["1"] else "e"  # alone, the French ordinal's ending


def _quotation(arguments: Arguments) -> str:
    """In French a quotation; in English a reference, whose arguments all have names."""
    return f"« {arguments['1']} »" if arguments["1"] and len(arguments) == 1 else ""


def _japanese(arguments: Arguments) -> str:
    first, *others = arguments.positional()[:4] or [""]
    return f"{first} ({', '.join(others)})" if others else first


def _interlanguage(arguments: Arguments) -> str:
    """`title|de|Titel`, or in the older order `de|title|Titel`."""
    is_older = is_language(arguments["1"]) and arguments["2"] and not is_language(arguments["2"])
    return arguments.first_of("lt", "label", "2" if is_older else "1") or GAP


def _block_quotation(arguments: Arguments) -> str:
    # {{rquote}} has the side of the page first.
    text = arguments["2"] if arguments["1"] in ("left", "right", "center") else arguments.first_of(*_QUOTED)
    return BREAK + text + BREAK if text else GAP


def _french_ordinals(arguments: Arguments) -> list[str]:
    numerals = [value.upper() for value in arguments.positional() if value not in ("e", "er")]
    return [numeral + ("er" if numeral in ("I", "1") else "e") for numeral in numerals] or [GAP]


def _coordinates(arguments: Arguments) -> str:
    """`12|19|N|70|1|W` gives `12°19′N 70°1′W`. Most stand beside the page's title, not in its text."""
    if arguments.first_of("display", "vis") not in ("", "inline", "tekst"):
        return ""
    text, signs = "", iter("°′″")
    for value in arguments.positional()[:8]:
        if value in ("N", "S", "E", "W"):
            text, signs = f"{text}{value} ", iter("°′″")
        elif NUMBER.fullmatch(value):
            text += value + next(signs, "")
    return text.strip() if text.endswith(" ") else ", ".join(arguments.positional()[:2])


# By their headings in names.toml and local.toml.
KINDS: dict[str, Renderer] = {
    "first": lambda arguments: arguments.first_of("1", "text", "code", "name"),
    "last": _last,
    "spaced": lambda arguments: " ".join(value for value in arguments.positional() if value != HOLE),
    "joined": lambda arguments: "".join(arguments.positional()),
    "quantity": _quantity,
    "value": _value,
    "fraction": _fraction,
    "superscript": _superscript,
    "power_of_ten": _power_of_ten,
    "coordinates": _coordinates,
    "time": lambda arguments: f"{arguments['1']} h {arguments['2']}".strip(),
    "quotation": _quotation,
    "japanese": _japanese,
    "chinese": lambda arguments: arguments.first_of("c", "s", "t", "1", "p"),
    "interlanguage": _interlanguage,
    "block_quotation": _block_quotation,
    "author_and_year": lambda arguments: ", ".join(arguments.positional()),
    "unbroken": lambda arguments: arguments["1"] or "&nbsp;",
    "music": lambda arguments: _ACCIDENTALS.get(arguments["1"], GAP),
    "century": lambda arguments: _french_ordinals(arguments)[0] + " siècle",
    "century_bc": lambda arguments: _french_ordinals(arguments)[0] + " siècle av. J.-C.",
    "centuries": lambda arguments: " et ".join(_french_ordinals(arguments)[:2]) + " siècles",
    "monarch": lambda arguments: arguments["1"].partition(" (")[0],
}
