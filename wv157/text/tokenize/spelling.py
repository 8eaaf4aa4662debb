"""The apostrophes, dots, colons and hyphens that belong to each language's spelling."""

from dataclasses import dataclass

from wv157.config.tokens import TokenSettings

PLACEHOLDERS = frozenset({"[✉]", "[☎]", "[💻]"})
"""What wv157.clean writes in place of personal data."""


@dataclass(frozen=True)
class Spelling:
    abbreviations: frozenset[str]
    """Words that keep their dot even before a capital or a number."""
    elisions: frozenset[str]
    """Words that take the apostrophe and split off the next word: l' est."""
    clitics: frozenset[str]
    """Endings that split off with the apostrophe: John 's."""
    clipped: frozenset[str]
    """Words that begin with an apostrophe, whatever quotations the line has: 'n."""
    endings: frozenset[str]
    """Endings that stay after a hyphen where ICU would cut: აშშ-ის."""
    last_words: frozenset[str]
    """Words as short as an initial that end sentences: है."""
    name_endings: frozenset[str]
    """What follows the dot in the name of a site or a file."""
    placeholders: frozenset[str]
    standard: bool
    """Variants are respelt, entities read, addresses left out and full stops parted from the next word."""
    any_elision: bool
    glottal_capitals: bool
    """An apostrophe before a capital can be a letter: ‘Ōlelo."""
    colon_suffixes: bool
    """A colon can join a case ending: EU:n."""
    any_clitic: bool
    keeps_apostrophes: bool
    """An apostrophe is part of its word, even at the edge, unless it pairs up as a quotation mark."""


_TITLES = "Dr Prof Mr Mrs Ms St Jr Sr"
_ABBREVIATIONS = {
    "ca": "Sra Dra Av pàg núm",
    "cs": "doc Ing Mgr JUDr MUDr např tzv tj sv č str",
    "da": "hr fr kl nr ca jf",
    "de": "Hr Fr Nr Abs Art Bd bzw ca vgl geb gest sog inkl ggf evtl Mio Mrd",
    "el": "κ κα δρ σελ βλ αρ",
    "en": "Mt Gen Col Lt Sgt Capt Maj Adm Rev Hon Gov Sen Rep Messrs No Nos Vol Fig v vs cf pp"
    " Jan Feb Aug Sept Oct Nov Dec",
    "es": "Sra Srta Dra Lic Ing Ud Uds Av EE UU pág núm",
    "fi": "esim mm ns ks klo",
    "fr": "MM Mgr av apr cf p pp vol",
    "hu": "dr id ifj pl kb ún",
    "it": "Sig Dott Avv Ing On dott prof sig art pag",
    "nl": "dr mr prof drs ir dhr mevr nr ca bijv blz",
    "no": "hr kl nr ca jf",
    "pl": "prof ks św gen inż ul al im np tzw tj",
    "pt": "Sra Dra Eng Av Exmo pág",
    "ro": "Dl Dna dr prof str nr Sf",
    "ru": "ул им св проф см стр тыс напр англ лат",
    "sv": "kl nr ca jfr",
    "tr": "Doç Av Sn Hz",
    "uk": "вул ім св проф див напр англ лат",
}
# These write the third of May as "3. Mai", with a capital or not.
_ORDINAL_DOTS = {"de", "als", "bar", "ksh", "lb", "nds", "pfl", "frr", "stq", "tr"}

_FRENCH = "c ç d j l m n s t qu jusqu lorsqu puisqu quoiqu"
_ELISIONS = {
    **dict.fromkeys(("fr", "frp", "nrf", "pcd", "wa"), _FRENCH),
    **dict.fromkeys(("ca", "an", "ast", "fur", "rm", "lld"), "d l m n s t"),
    **dict.fromkeys(("lij", "lmo", "pms", "vec", "eml"), "c ch d g gh l m n s t"),
    "lb": "d",
    "oc": "d l m n s t qu",
    "ga": "b d m",
}
# Italian and its nearest relatives elide any word: dell', quest', cinquant'.
_ANY_ELISION = {"it", "co", "sc", "scn"}
_CLITICS = dict.fromkeys(("en", "sco"), "s m d ll re ve")
_CLIPPED = {
    **dict.fromkeys(("nl", "af", "fy", "li", "vls", "zea", "nds-nl"), "n s t k r"),
    **dict.fromkeys(("nap", "roa-tara"), "a e o u i n na no nu"),
    "cy": "r n i w",
    "gd": "s n se na",
}
_GLOTTAL_CAPITALS = {"haw", "sm", "to", "ty", "ha"}
_COLON_SUFFIXES = {"fi", "sv", "se", "smn"}
_ARMENIAN = "ը ն ի ին ից ում ով ու ներ ները ների ներին ներից ներում ներով ական ականներ ականների ականներին"
_GEORGIAN = "ი მა მ ს სა ის ისა ით ად ში ზე თან დან იდან მდე ამდე თვის ისთვის სთვის ისგან ივე იც იანი იან"
_ENDINGS = {
    "hy": _ARMENIAN + " րդ ամյա ամյակ ամյակի ամյակին",
    "hyw": _ARMENIAN + " րդ էն է ամեայ ամեակ",
    "ka": _GEORGIAN,
    "xmf": _GEORGIAN + " იშ შა შე",
    "bn": "র এর এ কে তে য় য়ে য়ের সহ",
    "as": "ৰ এ ক ত লৈ",
    "ta": "ல் இல் ன் இன் ஆம் ம் க்கு ஐ வது ஆவது களில்",
    "ml": "ൽ ന് ന്റെ ലെ യുടെ യിൽ ആം കളിൽ",
    "te": "లో కి కు ని ను వ తో",
    "kn": "ರಲ್ಲಿ ರ ನೇ ಕ್ಕೆ ರಿಂದ ನಲ್ಲಿ",
}
_LAST_WORDS = dict.fromkeys(("hi", "awa", "bh", "hne", "mag", "anp"), "है हैं था थी थे थीं हो") | {
    "ne": "छ हो",
    "gu": "છે",
    "pa": "ਹੈ ਸੀ",
}
_NAME_ENDINGS = (
    "com org net edu gov mil int info biz name pro app dev xyz online site shop store blog news club tech cat"
    " eus gal bzh cymru wales scot frl asia africa travel wiki html htm php asp aspx jsp xml json css txt pdf"
    " doc docx xls xlsx ppt pptx csv odt rtf jpg jpeg png gif svg webp bmp wav avi mov mkv zip rar tar exe"
    " dll apk iso ini cfg conf log dat bin bat sys jar java cpp yml yaml toml рф ру укр срб мкд бг қаз"
)


def spelling(language: str, settings: TokenSettings) -> Spelling:
    """A language that is in no list keeps every apostrophe inside its word.

    With `apostrophes="moses"`, every apostrophe splits its word instead: don 't, l' est, ng ' ombe.
    """
    moses, standard = settings.apostrophes == "moses", settings.spelling == "standard"
    ordinals = map(str, range(1, 100)) if language in _ORDINAL_DOTS else ()
    return Spelling(
        abbreviations=frozenset([*_TITLES.split(), *_ABBREVIATIONS.get(language, "").split(), *ordinals]),
        elisions=_in_any_case("" if moses else _ELISIONS.get(language, "")),
        clitics=_in_any_case("" if moses else _CLITICS.get(language, "")),
        clipped=_in_any_case(_CLIPPED.get(language, "")),
        endings=frozenset(_ENDINGS.get(language, "").split() if standard else ()),
        last_words=frozenset(_LAST_WORDS.get(language, "").split()),
        name_endings=frozenset(_NAME_ENDINGS.split()),
        placeholders=PLACEHOLDERS,
        standard=standard,
        any_elision=language in (("fr", "it", "ca", "ga") if moses else _ANY_ELISION),
        glottal_capitals=language in _GLOTTAL_CAPITALS,
        colon_suffixes=language in _COLON_SUFFIXES,
        any_clitic=moses and language == "en",
        keeps_apostrophes=not moses,
    )


def _in_any_case(words: str) -> frozenset[str]:
    return frozenset(f"{words} {words.title()} {words.upper()}".split())
