"""From trusted text, and a sample of the crawl if there is one, to a profile."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from wv157.config.lid import LidSettings
from wv157.langid.calibrate.steps import Calibration
from wv157.langid.calibrate.web import WebCalibration
from wv157.langid.line_filter.words import fold_entries
from wv157.langid.profile import Profile, Rule
from wv157.langid.trusted_text import interleaved
from wv157.langid.web_shares import covers_web
from wv157.progress import Progress, silent

FEWEST_TRUSTED_LINES = 100
USER_KNOWN_SHARE = 0.2
_TOO_LITTLE = f"Too little trusted text to calibrate: under {FEWEST_TRUSTED_LINES} distinct, clean lines."


def calibrate(
    model_path: Path,
    trusted: Mapping[str, Sequence[str]],
    settings: LidSettings,
    background: Sequence[str] = (),
    progress: Progress = silent,
    known_words: Mapping[str, Sequence[str]] | None = None,
    distinctive_words: Mapping[str, Sequence[str]] | None = None,
    *,
    base: Mapping[str, Sequence[str]] | None = None,
) -> Profile:
    """Learn a rule for each language of `trusted`. One with too little text gets a note instead.

    `background` is raw crawled lines. It shows which big languages compete with the trusted ones, and how
    heavily they outnumber them. A user's word lists, with the most telling words first, replace learnt ones.
    `base` is more trusted text, such as FLORES-200. If it covers the web, the result is a web profile.
    """
    known, distinctive = known_words or {}, distinctive_words or {}
    listed = {code: _rule_from_lists(code, known, distinctive) for code in sorted({*known, *distinctive})}
    own, base = trusted, base or {}
    trusted = {code: interleaved([base.get(code, ()), own.get(code, ())]) for code in {*own, *base}}
    calibration = (
        WebCalibration(Path(model_path), trusted, settings, own)
        if covers_web(base)
        else Calibration(Path(model_path), trusted, settings)
    )
    profile, labeller = calibration.profile, calibration.labeller
    for done, (language, lines) in enumerate(sorted(trusted.items())):
        progress("Learning vocabularies", done, len(trusted), "languages")
        calibration.learn(language, lines, FEWEST_TRUSTED_LINES)
    progress("Learning vocabularies", len(trusted), len(trusted), "languages")
    learnt = list(profile.vocabularies)
    profile.notes = dict.fromkeys(sorted(trusted.keys() - learnt), _TOO_LITTLE)
    if learnt:
        crawl = calibration.learn_background(background)
        calibration.tune_rules(learnt, listed, progress)
        calibration.learn_held_out()
        calibration.finish(crawl)
    profile.rules |= {code: listed[code] for code in listed if code in labeller.labelled - set(learnt)}
    return profile


def _rule_from_lists(code: str, *lists: Mapping[str, Sequence[str]]) -> Rule:
    known, distinctive = (" ".join(fold_entries(words.get(code, ()), code)) for words in lists)
    share = USER_KNOWN_SHARE if known else 0
    return Rule(known_words=known, known_share=share, distinctive_words=distinctive)
