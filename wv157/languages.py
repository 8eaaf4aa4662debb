"""The one table of languages, and the many names that each goes by.

Codes are those of the published vectors and of lid.176, which follow Wikipedia (`als` is Alemannic).
Other languages have their ISO 639-1 code, or failing that their ISO 639-3 code.
"""

import csv
import difflib
import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from wv157.errors import ConfigError, require_type

UNDETERMINED = "und"

# Scripts that put no spaces between words, and their letters as ICU sets. The sets leave Tibetan out, because
# its tsheg parts syllables as a space would. Profiles depend on the first set, and tokens on the second.
UNSPACED_SCRIPTS = frozenset({"Hani", "Hira", "Kana", "Thai", "Laoo", "Khmr", "Mymr", "Tibt", "Tale"})
_UNSPACED = "".join(f"[:{script}:]" for script in sorted(UNSPACED_SCRIPTS - {"Tibt"}))
UNSPACED_FOR_FILTERS = f"[[{_UNSPACED}[:Lana:][:Java:][:Bali:]ー]&[[:L:][:M:]]]"
UNSPACED_FOR_TOKENS = f"[[{_UNSPACED}[:Word_Break=Katakana:][:Line_Break=SA:]〆]&[[:L:][:Nl:]]]"

# Countries' codes that are often typed for their languages. `kr` is not one of them: it is Kanuri.
_SLIPS = {"cn": "zh", "cz": "cs", "dk": "da", "gr": "el", "jp": "ja", "rs": "sr", "ua": "uk", "vn": "vi"}
# FLORES-200 and GlotLID tell these apart from their language, with which the web mixes them freely.
# Egyptian Arabic is not among them, because it has published vectors of its own.
_DIALECTS = {"ar": ("acm", "acq", "aeb", "ajp", "apc", "ars", "ary"), "fa": ("prs",), "ak": ("tw",)}
_CODE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,12}){0,3}")
_REGION = re.compile(r"[a-z]{2}|[0-9]{3}")
# ISO 15924 names some styles and mixtures that Unicode's Script property does not tell apart.
_UNICODE_SCRIPT = {"Hans": "Hani", "Hant": "Hani", "Jpan": "Hani", "Kore": "Hang", "Aran": "Arab"}


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    wiki: str | None
    """The Wikipedia's database name, such as `zh_yuewiki`."""
    scripts: tuple[str, ...]
    """ISO 15924 codes that Unicode's Script property knows, the main one first. Empty if unknown."""
    tokenizer: str
    published: bool = False
    """Whether it is among the 158 languages of the published fastText vectors."""
    aliases: tuple[str, ...] = ()

    @property
    def spaced(self) -> bool:
        """Whether its main script puts spaces between words."""
        return not UNSPACED_SCRIPTS.intersection(self.scripts[:1])


@cache
def table() -> Mapping[str, Language]:
    """Every language of `languages.csv`, by code."""
    rows = csv.DictReader(files("wv157").joinpath("languages.csv").read_text("utf-8").splitlines())
    return {
        row["code"]: Language(
            code=row["code"],
            name=row["name"],
            wiki=row["wiki"] or None,
            scripts=tuple(row["scripts"].split()),
            tokenizer=row["tokenizer"],
            published=bool(row["published"]),
            aliases=tuple(row["aliases"].split()),
        )
        for row in rows
    }


def get(code: str) -> Language:
    """The table's row, or a usable default for a code outside the table."""
    if code in table():
        return table()[code]
    base, *subtags = code.split("-")
    script = _script(subtags)
    name = f"{table()[base].name} ({' '.join(subtags).title()})" if base in table() else code
    return Language(code, name, None, (script,) if script else (), "moses")


def resolve(name: str) -> str:
    """The code for what a user types: `EN`, `eng`, `nb`, `zh_yue`, `pt-BR`, `zho_Hans` or `Breton`."""
    key = _key(require_type(name, str, "one language's code or name"))
    if meant := _SLIPS.get(key):
        raise ConfigError(f"{name!r} is a country's code; {get(meant).name} is {meant!r}")
    # Three letters are a code unless capitalised as a name: `mon` is Mongolian, and `Mon` is Mon.
    if key in _names() and (len(key) > 3 or name.istitle()):
        return _names()[key]
    if key in table():
        return key
    return _aliases().get(key) or _wikis().get(key) or from_iso(name)


def resolve_all(lists: Iterable[str]) -> set[str]:
    """The codes for the values of a repeatable flag such as `--lang br,cy`."""
    return {resolve(name.strip()) for names in lists for name in names.split(",") if name.strip()}


def from_iso(tag: str) -> str:
    """The code for an ISO 639 code with an optional script, as FLORES, GlotLID and OpenLID write them.

    Text in a script that the language does not normally use is kept apart: `hin_Latn` gives `hi-latn`.
    """
    key = _key(tag)
    if not _CODE.fullmatch(key):
        close = difflib.get_close_matches(key[:40], _names(), n=1, cutoff=0.75)
        hint = f"did you mean {get(_names()[close[0]]).name}?" if close else "use a code such as br"
        raise ConfigError(f"{tag[:40]!r} is not a language code or name; {hint}")
    if "-" in key and key in table():
        return key
    base, *subtags = key.split("-")
    code = _aliases().get(base, base)
    usual = get(code).scripts
    script = _script(subtags)
    if script and (script in usual or not usual):
        del subtags[0]
    return "-".join([code, *(subtag for subtag in subtags if not _REGION.fullmatch(subtag))])


def from_wiki(dbname: str) -> str:
    """The code for a wiki's database name (`zh_yuewiki`, `elwikivoyage`) or subdomain (`zh-yue`)."""
    return resolve(re.sub(r"wik(i|tionary|i[a-z]+)$", "", dbname.strip().lower()))


def folded_dialects(asked: Container[str]) -> dict[str, str]:
    """The language that each dialect counts as, unless it is `asked` for."""
    return {dialect: code for code, own in _DIALECTS.items() for dialect in own if dialect not in asked}


def merged_script(script: str) -> str:
    """Japanese mixes three scripts in every sentence, so they count as one."""
    return "Hani" if script in ("Hira", "Kana") else script


@cache
def _aliases() -> dict[str, str]:
    return {alias: code for code, language in table().items() for alias in language.aliases}


@cache
def _names() -> dict[str, str]:
    return {_key(language.name): code for code, language in table().items()}


@cache
def _wikis() -> dict[str, str]:
    wikis = {_key(language.wiki): code for code, language in table().items() if language.wiki}
    return wikis | {wiki.removesuffix("wiki"): code for wiki, code in wikis.items()}


def _key(name: str) -> str:
    return re.sub(r"[\s_]+", "-", name.strip().lower())


def _script(subtags: list[str]) -> str | None:
    if not subtags or len(subtags[0]) != 4 or not subtags[0].isalpha():
        return None
    script = subtags[0].title()
    return _UNICODE_SCRIPT.get(script, script)
