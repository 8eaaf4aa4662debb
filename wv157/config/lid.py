"""Which lines are kept for which language, and how an identifier is trained."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import field_validator

from wv157.config.section import Section, setting

MOST_LINES = 10_000
"""How much of each language's trusted text is read by default."""
NO_TRUSTED = "none"
NAMED_MODELS = {"glotlid": "https://huggingface.co/cis-lmu/glotlid/resolve/main/model_v3.bin"}


class LidSettings(Section):
    PAPER: ClassVar[Mapping[str, Any]] = {
        "min_length": 100,
        "length_unit": "characters",
        "min_score": 0.8,
        "noise_filter": False,
        "script_filter": False,
        "page_evidence": False,
        "wikipedia_filter": False,
        "calibrate": False,
    }

    lid_model: str | None = setting(
        None,
        "A fastText language identifier (.bin or .ftz), or `glotlid`. Default: lid.176.bin, downloaded once.",
        "PATH",
    )
    lid_profile: str | None = setting(
        None, "A profile from `wv157 lid calibrate`, or a run's --out, made for the same identifier.", "DIR"
    )
    lid_verifier: str | None = setting(
        None, "A transformer from `wv157 lid train --arch transformer` that checks the kept lines.", "DIR"
    )
    min_length: int = setting(
        100, "Keep only crawled lines that are longer than this. If given, it binds --text too.", ge=0
    )
    length_unit: Literal["bytes", "characters"] = setting(
        "bytes", "What the minimum length counts. UTF-8 bytes are fair to Chinese, Japanese and Korean."
    )
    min_score: float = setting(
        0.5, "The least score of the identifier, for languages without a profile.", ge=0, le=1
    )
    noise_filter: bool = setting(
        True, "Drop spaced-out, repetitive, decorative and garbled lines; identify capitals in lower case."
    )
    script_filter: bool = setting(True, "Drop lines in a script that their language does not use.")
    page_evidence: bool = setting(
        True, "Let a page's other lines decide its doubtful ones, and the short ones of --text."
    )
    wikipedia_filter: bool = setting(
        True, "Drop a Wikipedia's noise and its lines that are clearly in another language."
    )
    calibrate: bool = setting(
        True, "Without a profile, make one from FLORES-200 and the run's Wikipedias and declared text."
    )
    trusted: str | None = setting(
        None,
        "A folder or tar archive of <lang>.txt files to calibrate on in place of FLORES-200, or `none`.",
        "PATH",
    )
    lid_precision: float = setting(
        0.95, "Calibration tightens a language's filters until it reaches this precision.", gt=0, le=1
    )
    lid_recall: float = setting(
        0.8, "Calibrated filters keep at least this share of the trusted lines that reach them.", gt=0, le=1
    )

    @field_validator("lid_model")
    @classmethod
    def _address_of_named(cls, name: str | None) -> str | None:
        return name and NAMED_MODELS.get(name.lower(), name)

    @property
    def text_min_length(self) -> int:
        """The user's own text has a minimum length only if they ask for one."""
        return self.min_length if "min_length" in self.model_fields_set else 0

    @property
    def trusted_url(self) -> str | None:
        """What --trusted names, if the run will read it."""
        return self.trusted if self.self_calibrates and self.trusted != NO_TRUSTED else None

    @property
    def self_calibrates(self) -> bool:
        return self.calibrate and self.lid_profile is None


class LidTrainSettings(Section):
    """The n-gram range and the loss are the paper's recipe."""

    dim: int = setting(32, "Size of the vectors.", ge=1, le=1024)
    epoch: int = setting(5, "Passes over the balanced sample.", ge=1)
    lr: float = setting(0.5, "Learning rate.", gt=0)
    minn: int = setting(2, "Shortest character n-gram.", ge=1)
    maxn: int = setting(4, "Longest character n-gram.", ge=1, le=10)
    bucket: int = setting(1_000_000, "Rows that the n-grams are hashed into.", ge=1, le=100_000_000)
    loss: Literal["hs", "softmax"] = setting("hs", "Hierarchical or full softmax.")
    temperature: float = setting(
        3.0, "A language's share of the sample is its size to the power 1/temperature.", ge=1
    )
    seed: int = setting(0, "Seed of the sampling and of the first weights.", ge=0, lt=2**31 - 1024)
