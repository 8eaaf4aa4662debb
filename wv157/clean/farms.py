"""Pages that a machine translated, as far as one page can tell. Other pages never change its verdict."""

import re

from wv157.clean.marks import word_lists
from wv157.sources.harvest.addresses import split_url
from wv157.sources.unit import Page

ENGINE_LANGUAGES = 8
_PROXY = ".translate.goog"
# Sites under a country's domain, and public bodies, often offer a plug-in beside text that people wrote.
_COMMERCIAL = re.compile(r"\.(?:com|net|biz|info|top|xyz|site|online|shop|store|club|pro|co|cc|io|cn)$")
_MAY_NAME_EDITION = re.compile(r"\w+://(?:(?!www\.)[a-z]{2,3}[.-]|[^/]*/[a-z]{2,3}(?:[/?_-]|$))")
_ENGINE_CODES = {"he": "iw", "jv": "jw", "ckb": "ku"}


def is_machine_translated(page: Page, code: str) -> bool:
    """Whether a translation proxy served it, or it is a plug-in's copy of a site in the language `code`."""
    # The original is mostly in English. Few other pages pass the quick test of their address.
    if _PROXY not in page.url and (code == "en" or not _MAY_NAME_EDITION.match(page.url)):
        return False
    site, path = split_url(page.url)
    if site.endswith(_PROXY):
        return True
    editions = {
        site.partition(".")[0].partition("-")[0],
        re.split("[/?_-]", path.lower() + "/", maxsplit=2)[1],
    }
    if editions.isdisjoint({code, _ENGINE_CODES.get(code)}) or not _COMMERCIAL.search(site):
        return False
    return _named(page, "engine_languages") >= ENGINE_LANGUAGES and not _named(page, "human_languages")


def _named(page: Page, languages: str) -> int:
    return sum(name.encode() in page.body for name in word_lists()[languages])
