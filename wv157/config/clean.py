"""What is taken out of text that is in the right language."""

from collections.abc import Mapping
from typing import Any, ClassVar

from wv157.config.section import Section, setting


class CleanSettings(Section):
    PAPER: ClassVar[Mapping[str, Any]] = {
        "near_duplicates": False,
        "unnatural_filter": False,
        "replace_personal": False,
        "max_host_share": 1,
    }

    near_duplicates: bool = setting(True, "Drop near-copies of a line, and all but a few lines of a formula.")
    unnatural_filter: bool = setting(True, "Drop keyword lists, directories, cookie notices and spam.")
    replace_personal: bool = setting(
        True, "Replace e-mail addresses, phone numbers and IP addresses, except in declared text."
    )
    blocklist: str | None = setting(
        None, "Drop the pages of these domains: a file with one on each line.", "FILE"
    )
    max_host_share: float = setting(
        0.25,
        "The largest share of a language's training from one crawled site. The cap always leaves 1 GB.",
        gt=0,
        le=1,
    )
