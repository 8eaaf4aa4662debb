"""What a model's scores come to, for someone who cannot judge vectors by eye."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple, get_args

from wv157.stats import LanguageStats, Score, ScoreKind

TRUSTED_TOKENS = 1_000_000
_TINY_TOKENS = 300_000
_FEWEST_ITEMS = 30
_FOREIGN_COVERAGE = 0.3
_SUSPICIOUS_HELD_OUT = 0.97
_WEAK, _FAIR, _GOOD = 1, 2, 3


class _Test(NamedTuple):
    name: str
    fair: float
    good: float
    enough: int
    """With fewer items, the lack of a clear gain says nothing about the model."""
    unit: str


# A rule of thumb: the share of the way from the baseline to a perfect one that is fair, and good.
# Grammar, word classes and analogies are left out, since a model that knows only endings does well on them.
_TESTS: dict[ScoreKind | None, _Test] = {
    "held_out": _Test("held-out text", 0.6, 0.85, 100, "lines"),
    "similarity": _Test("similarity", 0.15, 0.3, 300, "pairs"),
    "topics": _Test("topics", 0.3, 0.55, 300, "texts"),
}
GRADES = {
    "spelling only": "The model is not clearly better than an untrained one at telling meaning.",
    "weak": "The model knows a little of meaning, but many neighbours will only look alike.",
    "fair": "The model knows the broad subjects of common words. Expect mistakes on rarer ones.",
    "good": "The model knows much of what words mean, well beyond their spelling.",
}


class Verdict(NamedTuple):
    grade: str
    reason: str
    too_small: bool
    """Of the training text, not of a test."""

    def __str__(self) -> str:
        return f"{self.grade.capitalize()}. {self.reason}"


def means_by_kind(scores: Sequence[Score]) -> list[Score]:
    """One score for each kind of test: the mean over its sets."""
    means = []
    for kind in get_args(ScoreKind):
        if own := [score for score in scores if score.kind == kind and score.value is not None]:
            means.append(
                Score(
                    name=kind,
                    kind=kind,
                    metric=own[0].metric,
                    value=fmean(score.value or 0 for score in own),
                    untrained=fmean(score.untrained or 0 for score in own),
                    error=sum((score.error or 0) ** 2 for score in own) ** 0.5 / len(own),
                    coverage=fmean(score.coverage for score in own),
                    items=sum(score.items or 0 for score in own) or None,
                )
            )
    return means


def run_verdict(language: LanguageStats) -> Verdict:
    scores = language.vectors.scores if language.vectors else []
    found = verdict(scores, language.trained_tokens, in_run=True)
    if found.too_small and "max_tokens" in language.tokenizer_dropped:
        return found._replace(reason=f"{found.reason} The corpus has more: raise --max-tokens.")
    return found


def verdict(scores: Sequence[Score], tokens: int | None, in_run: bool = False) -> Verdict:
    """`tokens` is the size of the training text, if that is known.

    A run counts them without line ends, and knows its held-out lines to be unseen and in the language.
    """
    usable, remarks = [], []
    for score in scores:
        if score.kind not in _TESTS or score.value is None:
            continue
        # Leaving one out drives a small set's untrained score below chance.
        score = score.model_copy(update={"untrained": max(score.untrained or 0, score.chance or 0)})
        is_own_text = in_run and score.kind == "held_out"
        if flaw := (not is_own_text and _foreign(score)) or _too_few(score):
            remarks.append(flaw)
            continue
        usable.append(score)
        if score.kind == "held_out" and not in_run and (score.value or 0) >= _SUSPICIOUS_HELD_OUT:
            remarks.append(
                "The held-out score is nearly perfect: the model may have seen this text in training, "
                "and then the score means nothing."
            )
    if usable:
        grade, reason = _graded(means_by_kind(usable), tokens)
        remarks.insert(0, reason)
    else:
        grade = "not judged"
        remarks = remarks or ["No test of meaning was run: held-out text, topics or similarity."]
    too_small = tokens is not None and tokens < TRUSTED_TOKENS
    if too_small:
        remarks.append(
            f"The training text has {tokens:,} tokens{'' if in_run else ', with line ends'}, and one of "
            f"under {TRUSTED_TOKENS:,} is too small to trust: most words occur too seldom to be learnt. "
            "More training text will help more than any setting."
        )
    return Verdict(grade, " ".join(dict.fromkeys(remarks)), too_small)


def _foreign(score: Score) -> str:
    """Only running text tells: a list of words may just hold rare ones."""
    if score.kind == "similarity" or score.coverage >= _FOREIGN_COVERAGE:
        return ""
    return (
        f"Only {score.coverage:.0%} of the tokens in the {_title(score)} are in the vocabulary, so it is "
        "not counted: it may be in another language or script than the model's."
    )


def _too_few(score: Score) -> str:
    test = _TESTS[score.kind]
    if score.items is None or score.items >= test.enough or (score.items >= _FEWEST_ITEMS and _level(score)):
        return ""
    return (
        f"The {_title(score)} is too small to judge by: it has {score.items:,} {test.unit}, "
        f"and needs about {test.enough}."
    )


def _title(score: Score) -> str:
    """Without the file's name, which is the user's text and would have to be escaped."""
    return _TESTS[score.kind].name + ("" if score.kind == "held_out" else " set")


def _graded(means: Sequence[Score], tokens: int | None) -> tuple[str, str]:
    real = [score for score in means if score.kind != "held_out"]
    levels = [_level(score) for score in real or means]
    # Half a level is rounded down, but any clear gain is more than spelling.
    level = max(int(fmean(levels) + 0.49), any(levels))
    basis = " and ".join(_TESTS[score.kind].name for score in real)
    if not real:
        # Held-out lines share their articles with the training text, so even a poor model scores high.
        basis = "held-out text alone, which says little; a set of topics or similarity would tell more"
        if tokens is None or tokens < TRUSTED_TOKENS:
            is_tiny = tokens is not None and tokens <= _TINY_TOKENS
            level = _FAIR if level == _GOOD and not is_tiny else min(level, _WEAK)
    if tokens is not None and tokens < TRUSTED_TOKENS:
        level = min(level, _FAIR)
    grade, meaning = [*GRADES.items()][level]
    return grade, f"{meaning} This rests on {basis}."


def _level(score: Score) -> int:
    test, baseline, error = _TESTS[score.kind], score.untrained or 0, score.error or 0
    gain = (score.value or 0) - baseline
    # Two standard errors of a difference between two scores.
    if gain <= 2 * 2**0.5 * error:
        return 0
    if (score.items or 0) < test.enough:
        gain -= error  # A small set that shows a clear gain was often lucky.
    return _WEAK + sum(gain >= bar * (1 - baseline) for bar in (test.fair, test.good))
