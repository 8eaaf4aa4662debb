"""Tells scripture by its address, which works in any language."""

import pyarrow as pa
import pyarrow.compute as pc

from wv157.corpus.sites.addresses import WIKIPEDIA

_NAMES = "bible|biblia|bibel|bibbia|bijbel|biblija|alkitab|quran|scripture"
_SITES = (
    rf"{_NAMES}"
    r"|^(?:jw\.org|watchtower\.org|lds\.org|churchofjesuschrist\.org|youversion\.com|wordproject\.org"
    r"|wordplanet\.org|gospelgo\.com|faithcomesbyhearing\.com|tanzil\.net|sefaria\.org|suttacentral\.net)$"
)
_BOOKS = (
    "GEN|EXO|LEV|DEU|PSA|ISA|MAT|MRK|LUK|JHN|ACT|ROM|[12]CO|GAL|EPH|PHP|COL|[12]TH|[12]TI|TIT|PHM|HEB|JAS"
    "|[12]PE|[123]JN|JUD|REV"
)
# A folder or subdomain for scripture, or a chapter named by its book's USFM code: MAT01.htm, JHN.3.KJV.
_ADDRESSES = (
    rf"(?i:/(?:{_NAMES}|koran)s?/|://(?:www\.)?(?:{_NAMES})s?\.)"
    rf"|[/-](?:{_BOOKS})(?:[-.]?\d{{2,3}}\.html?$|\.\d{{1,3}}(?:\.\d*[A-Z]|$))"
)


def is_scripture(urls: pa.Array, sites: pa.Array) -> pa.Array:
    """The sites' other pages count too, such as the magazines that jw.org translates."""
    named = pc.or_(pc.match_substring_regex(sites, _SITES), pc.match_substring_regex(urls, _ADDRESSES))
    return pc.and_(named, pc.not_equal(sites, WIKIPEDIA)).fill_null(False)
