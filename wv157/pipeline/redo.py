"""When a step is redone: its basis has changed, or one of its files is damaged.

A basis holds the version of the code and the settings that shape the step's result, and nothing else.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from wv157.config.evaluation import EvaluationSettings
from wv157.config.run import RunSettings
from wv157.config.tokens import TokenSettings
from wv157.config.train import TrainSettings
from wv157.output.records import ONLY_WHILE_ON, Basis, CorpusSummary, digest
from wv157.text.tokenize import tokenizer_identity

# Raise a number when a change to that code changes its results: stored results are then made again.
CODE_VERSIONS = {
    "declared": 1,  # reading declared text
    "text": 2,  # reading and filtering other text
    "wikipedia": 2,  # extracting and filtering dumps
    "pages": 1,  # reading and filtering WET and WARC
    "fineweb": 1,  # reading and filtering FineWeb-2
    "fineweb_sample": 1,  # the same, for calibration
    "profile": 1,
    "replace_personal": 2,
    "unnatural_filter": 2,
    "near_duplicates": 2,
    "corpus": 2,
    "tokens": 2,  # the files; the tokenisers have their own version
    "model": 1,
    "scores": 3,
}

_CRAWL_RULES = ("min_length", "length_unit", "min_score", "noise_filter", "script_filter", "page_evidence")
_WIKIPEDIA_RULES = ("noise_filter", "script_filter")
_TOKEN_SETTINGS = ("lowercase", "max_token_length", "apostrophes")
MODEL_SETTINGS = (
    "model", "engine", "dim", "ws", "epoch", "lr", "neg", "minn", "maxn", "min_count", "max_vocab", "bucket",
    "t", "context_weight", "seed",
)  # fmt: skip
_IN_WORDS = {
    "code": "this release makes it differently",
    "identifier": "the identifier changed",
    "profile": "the language profile changed",
    "verifier": "the verifier changed",
    "tokenizer": "the tokeniser changed",
    "spelling": "the merging of spelling variants changed (a model stays if its tokens come out the same, "
    "and --spelling as-found keeps all that were made without it)",
    "replace_personal": "the replacing of personal data changed",
    "unnatural_filter": "the filters of junk changed",
    "blocklist": "the blocklist changed",
    "near_duplicates": "the dropping of near-duplicates changed",
    "capped_sites": "the cap on its largest sites changed",
    "sample": "the sample under --max-tokens changed",
    "inputs": "its inputs changed",
    "text": "its text changed",
}


def parts_basis(kind: str, settings: RunSettings, identifier: str | None, profile: str | None) -> Basis:
    """Reading one kind of input. A file's own content is in its part's name."""
    lid, basis = settings.lid, {"code": CODE_VERSIONS[kind]}
    models = {"identifier": identifier, "profile": profile}
    limit = _chosen(settings.corpus, ["max_line_bytes"])
    if kind == "declared":
        return basis
    if kind == "text":
        return basis | models | _chosen(lid, _CRAWL_RULES) | {"min_length": lid.text_min_length}
    if kind == "pages":
        return basis | models | _chosen(lid, _CRAWL_RULES) | limit
    rules = [*_WIKIPEDIA_RULES, *(["min_length", "length_unit"] if profile else [])]
    filtered = models | _chosen(lid, rules) if lid.wikipedia_filter else {}
    return basis | limit | _chosen(lid, ["wikipedia_filter"]) | filtered


def versions_of(**is_on: bool) -> Basis:
    """For the filters that can be turned off."""
    return {name: CODE_VERSIONS[name] for name, on in is_on.items() if on}


def profile_basis(settings: RunSettings, identifier: str | None) -> Basis:
    """The trusted text is left out: a changed dump would otherwise have the whole crawl read again."""
    rules = _chosen(settings.lid, ["min_length", "lid_precision", "lid_recall"])
    if not settings.sources.has_unlabelled_text:  # One that has seen only FineWeb-2 is not fit for a crawl.
        rules["background"] = False
    return {"code": CODE_VERSIONS["profile"], "identifier": identifier, **rules}


def corpus_basis(inputs: Iterable[str], shards: int, verifier: str | None) -> Basis:
    """`inputs` identify the parts that have lines in the language."""
    text = digest(sorted(inputs))
    return {"code": CODE_VERSIONS["corpus"], "inputs": text, "shards": shards, "verifier": verifier}


def training_text(code: str, corpus: CorpusSummary, settings: TokenSettings) -> Basis:
    """The same lines give the same model, whichever files and sources they came from."""
    tokenizer = tokenizer_identity(code, TokenSettings())
    # Tokens from before the normaliser name no spelling, and are the same as these.
    names = _TOKEN_SETTINGS + (() if settings.spelling == "as-found" else ("spelling",))
    return {"text": corpus.text_identity, "tokenizer": tokenizer, **_chosen(settings, names)}


def tokens_basis(code: str, corpus: CorpusSummary, settings: TokenSettings) -> Basis:
    return {"code": CODE_VERSIONS["tokens"], **training_text(code, corpus, settings), "text": corpus.identity}


def model_basis(settings: TrainSettings) -> Basis:
    """With `training_text`. The threads, the checkpoints and --min-tokens do not shape a model."""
    return {"code": CODE_VERSIONS["model"], **_chosen(settings, MODEL_SETTINGS)}


def scores_basis(settings: EvaluationSettings, own_sets: list[str]) -> Basis:
    """A new model has no scores, so the model is not part of it."""
    return {"code": CODE_VERSIONS["scores"], "sets": own_sets, **_chosen(settings, ["known_sets", "top"])}


def changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """Why a step with the basis `old` is redone, in words. Empty if it is not."""
    return [
        _IN_WORDS.get(name) or f"{name} {_shown(old.get(name))} -> {_shown(value)}"
        for name, value in (dict.fromkeys(ONLY_WHILE_ON) | dict(new)).items()
        if old.get(name) != value
    ]


def _chosen(section: Any, names: Iterable[str]) -> Basis:
    return {name: getattr(section, name) for name in names}


def _shown(value: object) -> str:
    return "automatic" if value is None else str(value).lower()
