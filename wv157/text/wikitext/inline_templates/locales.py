"""What ICU knows in a wiki's language: dates, and the names of languages and countries."""

import calendar
import datetime
import re
from functools import cache, lru_cache

import icu

from wv157 import languages
from wv157.text.wikitext.arguments import Arguments
from wv157.text.wikitext.holes import GAP

# Wikis that ICU has under another code, or whose dates are not in ICU's usual digits.
_LOCALES = {"ar": "ar@numbers=latn", "arz": "ar@numbers=latn", "sh": "sr_Latn", "tl": "fil", "no": "nb"}
_FIELDS = {
    "y": ("year", "année", "año", "ano", "anno", "any", "jahr", "jaar", "år", "rok", "год"),
    "m": ("month", "mois", "mes", "mês", "mese", "monat", "maand", "månad", "miesiąc", "месяц"),
    "d": ("day", "jour", "día", "dia", "giorno", "tag", "dag", "dzień", "день"),
}
_ISO_DATE = re.compile(r"(\d{4})-(\d\d?)(?:-(\d\d?))?")
_DAY_FIRST = re.compile(r"(\d\d?)[./-](\d\d?)[./-](\d{3,4})")
_YEAR = re.compile(r"\d{3}")
_STYLES = frozenset({"dmy", "mdy", "ymd", "iso", "none"})
# Slavic patterns end in an abbreviation of "year", which authors write themselves.
# Persian ones put a hamza on the month, which authors leave out.
_UNWRITTEN = re.compile(r"\s(?:г|р)\.$|\u0654")
# Persian templates also take dates of the Solar Hijri calendar, whose months have other names.
_SOLAR_HIJRI_YEARS = range(1100, 1500)
# Sport's codes, which most wikis have beside the ISO ones.
_SPORT_CODES = {"GER": "DE", "NED": "NL", "SUI": "CH", "POR": "PT", "DEN": "DK", "GRE": "GR", "CRO": "HR"}


def date(language: str, order: str, arguments: Arguments) -> str:
    """`order` is that of the template's fields, "ymd" or "dmy". A year in the other place overrules it."""
    named = [arguments.first_of(*_FIELDS[field]) for field in order]
    values = [arguments[str(place)] or named[place - 1] for place in (1, 2, 3)]
    lacks_its_month = values[0].isdecimal() and not values[1] and values[2].isdecimal()
    values = [value for value in values if value and value.lower() not in _STYLES]
    if not values or lacks_its_month:
        return GAP
    if whole := _ISO_DATE.fullmatch(values[0]) or _DAY_FIRST.fullmatch(values[0]):
        values = list(filter(None, whole.groups()))
    if len(values) == 1:
        return values[0]
    if not all(value.isdecimal() and len(value) < 5 for value in values):
        return _already_in_words(values)
    numbers = list(map(int, values))
    if numbers[0] <= 31 and (numbers[-1] > 31 or order == "dmy"):
        numbers.reverse()
    fields = "yMMMMd" if len(numbers) == 3 else "yMMMM"
    if len(numbers) == 2 and numbers[0] <= 31:
        numbers, fields = [2000, *numbers], "MMMMd"  # a leap year, which has every day
    if language == "en" and arguments["df"].lower() in ("y", "yes", "dmy", "1", "true"):
        language = "en_GB"
    return _written(language, fields, *numbers)


def _already_in_words(values: list[str]) -> str:
    if not any(map(str.isalpha, "".join(values))):  # such as a year before Christ
        return GAP
    if values[0].isdecimal() and len(values[0]) == 4:
        return " ".join(reversed(values))
    # After the year comes a link's topic, or another date from which an age is counted.
    last = next((place for place, value in enumerate(values) if _YEAR.search(value)), len(values))
    return " ".join(values[: last + 1])


def _written(language: str, fields: str, year: int, month: int, day: int = 1) -> str:
    if language == "fa" and year in _SOLAR_HIJRI_YEARS:
        return GAP
    try:
        when = datetime.date(year, month, day)
    except ValueError:
        return GAP
    if not (formatter := _formatter(language, fields)):
        return {"yMMMM": when.isoformat()[:7], "MMMMd": GAP}.get(fields, when.isoformat())
    return _UNWRITTEN.sub("", formatter.format(float(calendar.timegm(when.timetuple()))))


@cache
def _formatter(language: str, fields: str) -> icu.SimpleDateFormat | None:
    if not (locale := _locale(language)):
        return None
    pattern = icu.DateTimePatternGenerator.createInstance(locale).getBestPattern(fields)
    formatter = icu.SimpleDateFormat(pattern, locale)
    # Python's calendar has no Julian part, and the day must come out as it was written.
    proleptic = icu.GregorianCalendar(icu.TimeZone.getGMT(), locale)
    proleptic.setGregorianChange(-1e12)
    formatter.setCalendar(proleptic)
    return formatter


@cache
def _locale(language: str) -> icu.Locale | None:
    """None if ICU lacks the language, and would answer in the machine's."""
    locale = icu.Locale(_LOCALES.get(language, language))
    if locale.getLanguage() not in _icu_languages():
        return None
    locale.setKeywordValue("calendar", "gregorian")
    return locale


@cache
def _icu_languages() -> frozenset[str]:
    return frozenset(name.partition("_")[0] for name in icu.Locale.getAvailableLocales())


def is_language(code: str) -> bool:
    return code in languages.table()


def two_letter_code(code: str) -> str | None:
    return _two_letter_codes().get(code)


@cache
def _two_letter_codes() -> dict[str, str]:
    codes = (code for code in icu.Locale.getISOLanguages() if len(code) == 2)
    return {icu.Locale(code).getISO3Language(): code for code in codes}


def language_name(code: str, language: str) -> str:
    locale = _locale(language)
    name = icu.Locale(code).getDisplayLanguage(locale) if locale else code
    return GAP if name == code else name


@cache
def language_names(language: str) -> frozenset[str]:
    return frozenset(language_name(code, language).lower() for code in _two_letter_codes().values())


@lru_cache(maxsize=1 << 10)
def country_name(code: str, language: str) -> str:
    """For an ISO code of three capitals, which most wikis have as a template with a flag."""
    locale, country = _locale(language), icu.Locale("und_" + _SPORT_CODES.get(code, code))
    if code in ("HKG", "MAC"):  # ICU has "Macao SAR China"
        return ""
    return country.getDisplayCountry(locale) if locale and len(country.getCountry()) == 2 else ""
