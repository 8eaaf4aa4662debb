"""Settings of the tokenisers."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from wv157.config.section import Section, setting


class TokenSettings(Section):
    PAPER: ClassVar[Mapping[str, Any]] = {"apostrophes": "moses", "spelling": "as-found"}

    lowercase: bool = setting(False, "Lower-case the tokens by the language's rules.")
    max_token_length: int = setting(
        100, "Cut longer tokens into pieces of at most this many characters.", ge=1, le=10_000
    )
    apostrophes: Literal["spelling", "moses"] = setting(
        "spelling", "Keep apostrophes that belong to a word's spelling (ng'ombe), or split at all of them."
    )
    spelling: Literal["standard", "as-found"] = setting(
        "standard",
        "Give a word's variant spellings one token and leave addresses out, or keep the text as found.",
    )

    @classmethod
    def recorded(cls, values: Mapping[str, Any]) -> Self:
        """Those of stored tokens. Records that name no spelling are from before there was a normaliser."""
        return cls.checked({"spelling": "as-found", **values} if values else {})
