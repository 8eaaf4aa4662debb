"""One model's scores as plain data: what `wv157.score` returns and `wv157 evaluate` prints."""

import json
import logging
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from wv157 import languages
from wv157.config.evaluation import SET_KINDS, ScoreSettings
from wv157.errors import ConfigError, InputError, Wv157Error
from wv157.evaluate import known
from wv157.evaluate.analogies import AnalogyResult, AnswerCounts, Questions, score_analogies
from wv157.evaluate.scorecard import halves
from wv157.evaluate.scorecard.candidate import ModelUnderTest
from wv157.evaluate.scorecard.downloads import Downloads
from wv157.evaluate.scorecard.grammar import grammar
from wv157.evaluate.scorecard.published import PublishedSet, TestSet, published_sets
from wv157.evaluate.scorecard.sets import Sets, analogy_score, read_set, score_set
from wv157.evaluate.scorecard.verdict import verdict
from wv157.evaluate.similarity import RatedPairs, score_similarity
from wv157.evaluate.tables import read_text
from wv157.evaluate.vectors import WordVectors, language_in_name, load_vectors, open_vectors
from wv157.progress import Progress
from wv157.stats import Score, ScoreKind
from wv157.storage import Storage, redact

_BY_LANGUAGE = {"similarity": ("multisimlex", "wordsim"), "topics": ("sib200",), "word_classes": ("ud",)}
_HELD_OUT_LINES = 5000
_VEC_PREFIX = re.compile(r"(.+)\.vec(?:\.\w+)?")
_WITH_LANGUAGE = re.compile(r"([\w-]+)=(.+)")

log = logging.getLogger(__name__)


def score_model(
    model: str | WordVectors, settings: ScoreSettings, storage: Storage, progress: Progress
) -> dict[str, Any]:
    """The sets are read first, so that a wrong name fails before a large model is loaded."""
    name = redact(model) if isinstance(model, str) else model.name
    language = language_in_name(model) if isinstance(model, str) else model.language
    language = languages.resolve(settings.lang) if settings.lang else language
    sets = _sets(name, language, settings, storage)
    unseen = read_text(settings.held_out, storage) if settings.held_out else ""
    if not isinstance(model, str):
        vectors = model
    elif any(isinstance(found, Questions | RatedPairs) for _, found in sets.found):
        vectors = load_vectors(model, storage, settings.top, progress)
    else:
        vectors = open_vectors(model, storage, settings.top)
    candidate = ModelUnderTest(vectors, language)
    notes = sets.notes + (candidate.notes if unseen or sets.need_ngrams else [])
    for note in notes:
        log.warning(note)

    scores = _held_out(candidate, unseen, settings.held_out) if settings.held_out else []
    protocol = settings.top, language, settings.keep_case
    answered, ranked = [], []
    for kind, found in sets.found:
        if isinstance(found, Questions):
            answered.append(score_analogies(vectors, found, *protocol))
            scores.append(analogy_score(candidate, found, answered[-1], settings.top, settings.keep_case))
            continue
        if isinstance(found, RatedPairs):
            ranked.append(score_similarity(vectors, found, *protocol))
        scores.append(score_set(candidate, kind, found, settings.top))
    tokens = vectors.model.ntokens if vectors.model else _recorded_tokens(model, storage)
    return {
        "model": name,
        "words": min(len(vectors.words), settings.top),
        "analogies": [_described(result, settings.mistakes) for result in answered],
        "similarity": [{**vars(result), "coverage": result.coverage} for result in ranked],
        "scorecard": [score.model_dump() for score in scores],
        "verdict": verdict(scores, tokens)._asdict(),
        "notes": notes,
    }


def _recorded_tokens(model: str | WordVectors, storage: Storage) -> int | None:
    """A .vec does not hold the size of its training text, but the record beside it does."""
    prefix = _VEC_PREFIX.fullmatch(model if isinstance(model, str) else model.name)
    try:
        if prefix and storage.exists(record := f"{prefix[1]}.train.json"):
            fields = json.loads(read_text(record, storage))
            return int(fields["tokens"] - dict(fields["dropped"]).get("held_out", 0))
    except (Wv157Error, OSError, ValueError, LookupError, TypeError, OverflowError):
        pass
    return None


def _without_language(name: str, language: str) -> str:
    """A run takes its sets as LANG=FILE, so people write that here too."""
    if not (parts := _WITH_LANGUAGE.fullmatch(name)) or Path(name).exists():
        return name
    try:
        code = languages.resolve(parts[1])
    except ConfigError:
        return name
    if code != language:
        raise ConfigError(
            f"drop `{parts[1]}=` before {redact(parts[2])}; --lang names the model's language, "
            f"which is taken to be '{language}'"
        )
    return parts[2]


def _sets(model: str, language: str, settings: ScoreSettings, storage: Storage) -> Sets:
    """The sets that are named, all of which must be had; or else those of the language that can be."""
    published = published_sets(language, storage, Downloads(settings.sets_mirror))
    named = [
        (kind, _without_language(name, language)) for kind in SET_KINDS for name in getattr(settings, kind)
    ]
    sets = Sets([(kind, _named(kind, name, language, published, settings, storage)) for kind, name in named])
    if named or settings.held_out:
        return sets
    advice = "name a set with --topics, --word-classes, --similarity or --analogies, or text with --held-out"
    if not published:
        is_unknown = language == languages.UNDETERMINED
        cause = "its language is unknown" if is_unknown else f"'{language}' has no published set"
        raise ConfigError(f"{model}: {cause}; {advice}")
    sets.try_to_add(published)
    if not sets.found:
        raise InputError(f"{model}: {sets.failures[0]}; {advice}")
    return sets


def _named(
    kind: ScoreKind,
    name: str,
    language: str,
    published: list[PublishedSet],
    settings: ScoreSettings,
    storage: Storage,
) -> TestSet:
    """A file wins over a published set of its name."""
    if kind == "analogies":
        return known.find_analogies(name, storage, settings.sets_mirror)
    if name in _BY_LANGUAGE[kind] and not Path(name).is_file():
        for found in published:
            if found.key == name:
                return found.read()
        raise ConfigError(f"{name}: no such set is known for '{language}'; name a file, or check --lang")
    if kind == "similarity" and not storage.exists(name):
        return known.find_similarity(name, storage)
    return read_set(kind, name, language, storage)


def _held_out(candidate: ModelUnderTest, text: str, url: str) -> list[Score]:
    """Lines from all over the file. If too few are long, as in a wrapped book, neighbours are joined."""
    lines = [line for line in text.splitlines() if line.strip()]
    for joined in (1, 4, 16):
        starts = range(0, len(lines), joined * (len(lines) // joined // _HELD_OUT_LINES + 1))
        paragraphs = candidate.tokenize([" ".join(lines[start : start + joined]) for start in starts])
        long_enough = sum(len(halves.words_of(tokens)) >= halves.MIN_WORDS for tokens in paragraphs)
        if long_enough >= len(paragraphs) / 3 and (score := halves.held_out(candidate, paragraphs)):
            return [score, *filter(None, [grammar(candidate, paragraphs)])]
    raise InputError(
        f"{redact(url)}: too little text for a score, which takes {halves.MIN_PARAGRAPHS} different lines "
        f"of {halves.MIN_WORDS} words or more"
    )


def _described(result: AnalogyResult, mistakes: int) -> dict[str, Any]:
    # Sets repeat each pair dozens of times, so keep one mistake for each expected answer.
    wrong: dict[str, dict[str, Any]] = defaultdict(dict)
    for mistake in result.mistakes:
        if len(wrong[mistake.section]) < mistakes:
            wrong[mistake.section].setdefault(mistake.question[3], vars(mistake))
    return {
        "name": result.name,
        **_figures(result),
        **{kind: _figures(counts) for kind, counts in result.kinds.items()},
        "sections": {name: _figures(counts) for name, counts in result.sections.items()},
        **({"mistakes": [one for found in wrong.values() for one in found.values()]} if mistakes else {}),
    }


def _figures(counts: AnswerCounts) -> dict[str, Any]:
    return {
        name: getattr(counts, name) for name in ("accuracy", "coverage", "questions", "covered", "correct")
    }
