"""All the settings of a run: a TOML file, overridden by flags."""

import tomllib
from collections.abc import Callable, Mapping
from typing import Any, BinaryIO, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from wv157 import languages
from wv157.config.clean import CleanSettings
from wv157.config.corpus import CorpusSettings
from wv157.config.evaluation import EvaluationSettings
from wv157.config.lid import LidSettings
from wv157.config.section import REQUIRED, Section, setting
from wv157.config.sources import SourceSettings
from wv157.config.storage import StorageSettings
from wv157.config.tokens import TokenSettings
from wv157.config.train import TrainSettings
from wv157.errors import ConfigError, InputError

StageName = Literal["corpus", "tokens", "vectors"]
STAGE_NAMES: tuple[StageName, ...] = get_args(StageName)
MAX_CONFIG_BYTES = 1 << 25


class RunSettings(Section):
    out: str = setting(
        REQUIRED, "The output folder: a local path, s3://... or gs://...  [required]", "OUT", min_length=1
    )
    lang: tuple[str, ...] = setting((), "Keep only these languages, such as br,cy.  [default: all]", "CODES")
    start: StageName = setting(
        "corpus",
        "The first stage. A later one goes on from what is in OUT, and needs no inputs.",
        flag="--from",
    )
    until: StageName = setting("vectors", "The last stage.")
    prune: bool = setting(
        False,
        "Let this run remove the corpora, models and checkpoints that it does not make, "
        "and cut a corpus to under half.",
    )
    refresh: bool = setting(
        False, "Move on to the newest crawls, dumps and data sets, and calibrate again on the trusted text."
    )
    preset: Literal["paper"] | None = setting(None, "Use the paper's settings in place of our defaults.")
    master: str | None = setting(None, "The Spark master.  [default: spark-submit's, else local[*]]", "URL")
    sources: SourceSettings = Field(SourceSettings(), title="Sources")
    lid: LidSettings = Field(LidSettings(), title="Language identification")
    clean: CleanSettings = Field(CleanSettings(), title="Cleaning")
    corpus: CorpusSettings = Field(CorpusSettings(), title="The corpus")
    tokens: TokenSettings = Field(TokenSettings(), title="Tokenising")
    train: TrainSettings = Field(TrainSettings(), title="Training")
    evaluation: EvaluationSettings = Field(EvaluationSettings(), title="Evaluation")
    storage: StorageSettings = Field(StorageSettings(), title="Buckets and downloads")

    @field_validator("lang")
    @classmethod
    def _resolve_codes(cls, lists: tuple[str, ...]) -> tuple[str, ...]:
        codes = languages.resolve_all(listed.replace(";", ",") for listed in lists)
        if lists and not codes:
            raise ValueError("names no language")
        return tuple(sorted(codes))

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if not self.stages:
            raise ValueError(f"--from {self.start} comes after --until {self.until}")
        if (self.sources.harvest or self.sources.fineweb) and not self.lang and "corpus" in self.stages:
            flag = "--harvest" if self.sources.harvest else "--fineweb"
            raise ValueError(f"{flag} fetches only the languages that you name: add --lang")
        return self

    @property
    def stages(self) -> tuple[StageName, ...]:
        return STAGE_NAMES[STAGE_NAMES.index(self.start) : STAGE_NAMES.index(self.until) + 1]

    def wants(self, language: str) -> bool:
        return not self.lang or language in self.lang

    @classmethod
    def checked(cls, values: Mapping[str, Any], preset: str | None = None) -> Self:
        """Build the settings from nested tables. The preset reaches every section; given values win."""
        preset = values.get("preset", preset)
        if "out" not in values:
            raise ConfigError("name the output folder with --out")
        sections = {}
        for name, section in SECTIONS.items():
            if astray := sorted(values.keys() & section.model_fields.keys()):
                raise ConfigError(f"'{astray[0]}' belongs under [{name}]")
            table = values.get(name, {})
            if not isinstance(table, Mapping):
                raise ConfigError(f"'{name}' is a table of settings: write [{name}]")
            for key in sorted(table.keys() - section.model_fields.keys()):
                if homes := [other for other in SECTIONS if key in SECTIONS[other].model_fields]:
                    raise ConfigError(f"'{key}' belongs under [{homes[0]}], not [{name}]")
            sections[name] = section.checked(table, preset)
        return super().checked({**values, **sections, "preset": preset})


SECTIONS: Mapping[str, type[Section]] = {
    name: type(field.default)
    for name, field in RunSettings.model_fields.items()
    if isinstance(field.default, Section)
}


def with_config(
    values: Mapping[str, Any], name: str, open_file: Callable[[], BinaryIO], **defaults: Any
) -> RunSettings:
    """`values` win over the config file `name`, if there is one, which wins over `defaults`."""
    if not name:
        return RunSettings.checked(overridden(defaults, values))
    try:
        with open_file() as file:
            tables = parse_config(file, name)
    except InputError as error:
        raise ConfigError(str(error)) from None
    try:
        return RunSettings.checked(overridden(defaults | tables, values))
    except ConfigError as error:
        raise ConfigError(f"{name} with the flags given: {error}") from None


def parse_config(file: BinaryIO, name: str) -> dict[str, Any]:
    """The tables of a config file. Keys may be spelled as flags are: `min-count` is `min_count`."""
    content = file.read(MAX_CONFIG_BYTES + 1)
    if len(content) > MAX_CONFIG_BYTES:
        raise ConfigError(f"{name}: over {MAX_CONFIG_BYTES >> 20} MB, too large for a config file")
    try:
        return _plain_keys(tomllib.loads(content.decode("utf-8-sig")), name)
    except UnicodeDecodeError:
        raise ConfigError(f"{name}: not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        hint = "; a value that is text needs quotes" * str(error).startswith(
            ("Expected newline", "Invalid value")
        )
        raise ConfigError(f"{name}: not valid TOML: {error}{hint}") from None
    except RecursionError:
        raise ConfigError(f"{name}: nested too deeply for a config file") from None


def _plain_keys(table: Mapping[str, Any], name: str) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for key, value in table.items():
        spelled = key.lower().replace("-", "_")
        spelled = "start" if spelled == "from" else spelled
        if spelled in plain:
            raise ConfigError(f"{name}: '{key}' is set twice")
        plain[spelled] = _plain_keys(value, name) if isinstance(value, dict) else value
    return plain


def overridden(tables: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(tables)
    for key, value in overrides.items():
        if key not in SECTIONS:
            merged[key] = value
        elif isinstance(table := merged.get(key, {}), Mapping):
            merged[key] = {**table, **value}
    return merged
