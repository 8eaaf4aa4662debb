"""How each kind of template makes its text from its arguments."""

import re
from collections.abc import Callable
from functools import partial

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
_RANGES = {"-": "–", "–": "–", "x": " × ", "×": " × ", "+/-": " ± ", "to(-)": " to ", "and(-)": " and "}
# Other wikis keep the English arguments, and show their own words for them.
_WORDLESS_RANGES = _RANGES | {"to": "–", "to(-)": "–", "and": ", ", "and(-)": ", ", "or": "/", "by": " × "}
_EXPONENT = re.compile("[-−]?[1-4]")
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


def words_or_label(arguments: Arguments) -> str:
    """Alone, {{en}} marks a link's language. With no letters, as in {{km|70}}, it is another template."""
    if not arguments:
        return ""
    return arguments["1"] if any(map(str.isalpha, arguments["1"])) else GAP


def listing(arguments: Arguments) -> str:
    """A place's description is a paragraph of its own, even in a list. Without one, its name is a word."""
    parts = ". ".join(filter(None, (arguments["name"], arguments["content"])))
    return f"\n\n{parts}\n" if arguments["content"] else parts


def _last(arguments: Arguments) -> str:
    values = arguments.positional()
    has_no_text = not values or (len(values) == 1 and is_language(values[0]))
    return arguments.first_of("text", "texte") or (GAP if has_no_text else values[-1])


def _quantity(ranges: dict[str, str], arguments: Arguments) -> str:
    """`1300|mi|km` gives `1300 mi`; also `5|to|7|m` and `6|ft|2|in`."""
    values = arguments.positional()
    if len(values) < 2:
        return "".join(values)
    text, *rest = values[:12]
    while len(rest) > 2 and (rest[0] in ranges or NUMBER.fullmatch(rest[1])):
        text += ranges.get(rest[0], f" {rest[0]} ") + rest[1]
        del rest[:2]
    return text + " " + _UNITS.get(rest[0], rest[0])


def _number_and_units(arguments: Arguments) -> str:
    """`5|km|2` gives `5 km²`."""
    number, *units = [value for value in arguments.positional() if value != HOLE] or [""]
    shown = (
        raised(unit) if place and _EXPONENT.fullmatch(unit) and units[place - 1].isalpha() else " " + unit
        for place, unit in enumerate(units)
    )
    return number + _times_ten_to(arguments["e"]) + "".join(shown)


def _times_ten_to(exponent: str) -> str:
    return "×10" + raised(exponent) if exponent else ""


def _value(arguments: Arguments) -> str:
    number = next(iter(arguments.positional()), "")
    return f"{number}{_times_ten_to(arguments['e'])} {arguments.first_of('u', 'ul')}".strip()


def _fraction(arguments: Arguments) -> str:
    *whole, numerator, denominator = ["1", *arguments.positional()[:3]] if arguments["1"] else ["", ""]
    return " ".join([*whole[1:], f"{numerator}/{denominator}"]) if denominator else ""


def _superscript(arguments: Arguments) -> str:
    values = arguments.positional()
    if len(values) == 2:  # the Italian {{exp|3,4|5}}
        return values[0] + _times_ten_to(values[1])
    return raised(arguments["1"])


def _power_of_ten(arguments: Arguments) -> str:
    return _times_ten_to(arguments["1"]) or "e"  # alone, the French ordinal's ending


def _quotation(arguments: Arguments) -> str:
    """In French a quotation; in English a reference, whose arguments all have names."""
    return f"« {arguments['1']} »" if arguments["1"] and len(arguments) <= 2 else ""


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


def _span_of_centuries(arguments: Arguments) -> str:
    """`XII|e|au|XV|e` or `XII|au|XV`."""
    values = [value for value in arguments.positional() if value not in ("e", "er", "s")]
    if len(values) != 3:
        return GAP
    first, last = _french_ordinals(Arguments({"1": values[0], "2": values[2]}))
    return f"{first} {values[1]} {last} siècle" + "s" * ("s" in arguments.values())


def _spanish_century(arguments: Arguments) -> str:
    """`XV` gives the numeral alone, and `V|a|s` gives `siglo V a. C.`"""
    word = {"s": "siglo ", "S": "Siglo "}.get(arguments["3"], "")
    return word + arguments["1"] + {"a": " a. C.", "d": " d. C."}.get(arguments["2"], "")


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
    "doubted": lambda arguments: arguments.first_of("1", "範囲"),
    "quantity": partial(_quantity, _WORDLESS_RANGES),
    "english_quantity": partial(_quantity, _RANGES),
    "number_and_units": _number_and_units,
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
    "author_and_year": lambda arguments: ", ".join(arguments.positional()) or GAP,
    "unbroken": lambda arguments: arguments["1"] or "&nbsp;",
    "music": lambda arguments: _ACCIDENTALS.get(arguments["1"], GAP),
    "century": lambda arguments: _french_ordinals(arguments)[0] + " siècle",
    "century_bc": lambda arguments: _french_ordinals(arguments)[0] + " siècle av. J.-C.",
    "centuries": lambda arguments: " et ".join(_french_ordinals(arguments)[:2]) + " siècles",
    "span_of_centuries": _span_of_centuries,
    "spanish_century": _spanish_century,
    "monarch": lambda arguments: arguments["1"].partition(" (")[0],
}
