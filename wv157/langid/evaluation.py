"""Scores the language filter on text whose languages are known."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from wv157 import languages
from wv157.errors import ConfigError
from wv157.langid.characters import to_arrow
from wv157.langid.labelling import Labeller
from wv157.langid.line_filter import Verdicts
from wv157.langid.web_shares import web_share
from wv157.progress import Progress, silent

MOST_CONFUSIONS = 3
AVERAGED = ("precision", "recall", "f1", "false_positive_rate", "web_precision")


@dataclass(frozen=True)
class LanguageScore:
    language: str
    lines: int
    precision: float
    """0 where no line was kept for the language."""
    recall: float
    f1: float
    false_positive_rate: float
    web_precision: float
    """The precision if each language of the test were as common as it is on the web."""
    intruders: dict[str, int]
    """The languages of the lines that were wrongly kept for this one."""
    losses: dict[str, int]
    """Where its own lines went: another language, or `drop:` and a reason."""


def evaluate(
    judge: Callable[[Sequence[str]], Verdicts],
    texts: Mapping[str, Sequence[str]],
    scored: Collection[str],
    progress: Progress = silent,
) -> list[LanguageScore]:
    """All of `texts` is the input; the languages in `scored` get a score."""
    fates: dict[str, Counter[str]] = {}
    for done, (language, lines) in enumerate(texts.items(), start=1):
        fates[language] = Counter(f"drop:{why}" if why else code for code, _, why in judge(lines).rows())
        progress("Evaluating", done, len(texts), "languages")
    sizes = {language: len(lines) for language, lines in texts.items()}
    return [_score(code, fates, sizes) for code in sorted(scored) if sizes.get(code)]


def _score(language: str, fates: Mapping[str, Counter[str]], sizes: Mapping[str, int]) -> LanguageScore:
    kept = Counter({source: found[language] for source, found in fates.items() if found[language]})
    right, own = kept[language], Counter({language: kept[language]})
    on_the_web = {source: web_share(source) * count / sizes[source] for source, count in kept.items()}
    return LanguageScore(
        language=language,
        lines=sizes[language],
        precision=right / max(kept.total(), 1),
        recall=right / sizes[language],
        f1=2 * right / (kept.total() + sizes[language]),
        false_positive_rate=(kept.total() - right) / max(sum(sizes.values()) - sizes[language], 1),
        web_precision=on_the_web[language] / sum(on_the_web.values()) if right else 0,
        intruders=dict((kept - own).most_common(MOST_CONFUSIONS)),
        losses=dict((fates[language] - own).most_common(MOST_CONFUSIONS)),
    )


def macro_average(scores: Sequence[LanguageScore]) -> dict[str, float]:
    return {name: fmean(getattr(score, name) for score in scores) for name in AVERAGED}


def compare_with_langid(model_path: Path, texts: Mapping[str, Sequence[str]]) -> list[dict[str, Any]]:
    """Top-label accuracy and processor time, without filters or loading, on the languages that both know."""
    try:
        from langid import langid
    except ImportError:
        raise ConfigError("the comparison needs langid.py: pip install langid") from None
    theirs, ours = langid.LanguageIdentifier.from_modelstring(langid.model), Labeller(model_path)
    codes = {label: languages.resolve(label) for label in theirs.nb_classes}
    shared = sorted(texts.keys() & codes.values() & ours.labelled)
    if not shared:
        raise ConfigError("the test has no language that both identifiers know")
    lines = [line for language in shared for line in texts[language]]
    truth = [language for language in shared for _ in texts[language]]

    def measured(name: str, identify: Callable[[], list[str]]) -> dict[str, Any]:
        start = time.process_time()
        found = identify()
        seconds = time.process_time() - start
        accuracy = fmean(a == b for a, b in zip(found, truth, strict=True))
        return {"identifier": name, "lines": len(lines), "accuracy": accuracy, "seconds": seconds}

    return [
        measured("langid.py", lambda: [codes[theirs.classify(line)[0]] for line in lines]),
        measured(model_path.name, lambda: [ours.languages[n] for n in ours.top(to_arrow(lines))[0].tolist()]),
    ]
