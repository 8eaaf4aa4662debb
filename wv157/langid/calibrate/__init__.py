"""From trusted text, and a sample of the crawl if there is one, to a profile."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wv157.config.lid import LidSettings
from wv157.langid.calibrate import background as crawled
from wv157.langid.calibrate.thresholds import KNOWN_WORDS, WonLines, WordStatistics, margin_against, tune
from wv157.langid.calibrate.vocabularies import CleanText, clean_text, learn_vocabulary, word_fields
from wv157.langid.characters import to_arrow
from wv157.langid.labelling import Labelled, Labeller
from wv157.langid.line_filter.candidates import Candidates
from wv157.langid.line_filter.words import fold_entries
from wv157.langid.profile import Profile, Rule, fingerprint
from wv157.langid.web_shares import web_share
from wv157.progress import Progress, silent

FEWEST_TRUSTED_LINES = 100
FEWEST_BACKGROUND_LINES = 40
FEWEST_HELD_OUT = 5
USER_KNOWN_SHARE = 0.2
FAR_COMMONER = 10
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
    for_web: bool = False,
) -> Profile:
    """Learn a rule for each language of `trusted`. One with too little text gets a note instead.

    `background` is raw crawled lines. It shows which big languages compete with the trusted ones, and how
    heavily they outnumber them. A user's word lists, with the most telling words first, replace learnt ones.
    """
    known, distinctive = known_words or {}, distinctive_words or {}
    listed = {code: _rule_from_lists(code, known, distinctive) for code in sorted({*known, *distinctive})}
    calibration = _Calibration(Path(model_path), trusted, settings)
    profile, labeller = calibration.profile, calibration.labeller
    for done, (language, lines) in enumerate(sorted(trusted.items())):
        progress("Learning vocabularies", done, len(trusted), "languages")
        calibration.learn(language, lines, FEWEST_TRUSTED_LINES)
    progress("Learning vocabularies", len(trusted), len(trusted), "languages")
    learnt = list(profile.vocabularies)
    profile.notes = dict.fromkeys(sorted(trusted.keys() - learnt), _TOO_LITTLE)
    if learnt:
        crawl = calibration.learn_background(background, for_web)
        calibration.tune_rules(learnt, listed, progress)
        calibration.learn_held_out()
        crawled.trust_big_languages(crawl, profile.vocabularies, labeller, settings.lid_precision)
    profile.rules |= {code: listed[code] for code in listed if code in labeller.labelled - set(learnt)}
    return profile


def _rule_from_lists(code: str, *lists: Mapping[str, Sequence[str]]) -> Rule:
    known, distinctive = (" ".join(fold_entries(words.get(code, ()), code)) for words in lists)
    share = USER_KNOWN_SHARE if known else 0
    return Rule(known_words=known, known_share=share, distinctive_words=distinctive)


class _Calibration:
    def __init__(self, model_path: Path, trusted: Mapping[str, Sequence[str]], settings: LidSettings) -> None:
        self.profile = Profile(identifier=fingerprint(model_path))
        self.labeller = Labeller(model_path, trusted)
        self._vocabularies = self.profile.vocabularies
        self._settings = settings
        self._texts: dict[str, CleanText] = {}

    def learn(self, code: str, lines: Sequence[str], fewest: int) -> None:
        """Give the language a vocabulary, if it has `fewest` clean lines."""
        if len(lines) < fewest:
            return
        text = clean_text(lines, code, self.labeller)
        if len(text.lines) >= fewest and min(text.cut, len(text.held_out)) >= FEWEST_HELD_OUT:
            self._texts[code] = text
            self._vocabularies[code] = learn_vocabulary(text, code, self.labeller, self._settings.lid_recall)

    def learn_background(self, background: Sequence[str], for_web: bool) -> Labelled:
        """Learn the trusted languages' cousins from the crawl, and how common each language is in it."""
        vocabularies, trusted = self._vocabularies, dict(self._vocabularies)
        lines = to_arrow(background)
        long = pc.greater(pc.binary_length(lines), self._settings.min_length)
        crawl = self.labeller.label(lines.filter(long))
        for code, texts in crawled.background_texts(crawl, trusted, self.labeller):
            self.learn(code, texts, FEWEST_BACKGROUND_LINES)
        # A language that the identifier has no label for is found only under others, so it keeps them all.
        for code in trusted.keys() & self.labeller.labelled:
            if closed := crawled.close_risky_routes(trusted[code], code, vocabularies):
                self.profile.notes[code] = (
                    f"Its lines that are labelled {', '.join(closed)} are lost: "
                    "trusted or background text in those languages would recover them."
                )
        cousins = crawled.find_cousins(trusted, vocabularies)
        for code in set(vocabularies).difference(trusted, *cousins.values()):
            del vocabularies[code], self._texts[code]
        if len(crawl.label):
            crawled.estimate_crawl_shares(crawl, vocabularies, cousins, self.labeller)
        elif for_web:
            for code in vocabularies:
                vocabularies[code].crawl_share = web_share(code)
        crawled.let_cousins_compete(vocabularies, cousins)
        return crawl

    def tune_rules(self, languages: Sequence[str], listed: Mapping[str, Rule], progress: Progress) -> None:
        vocabularies, numbers = self._vocabularies, self.labeller.numbers
        held_out = {code: text.held_out for code, text in self._texts.items()}
        batch = self.labeller.label(pa.concat_arrays(held_out.values()))
        sizes = [len(lines) for lines in held_out.values()]
        truth = np.repeat([numbers[code] for code in held_out], sizes)
        weight = np.repeat(np.divide([vocabularies[code].crawl_share for code in held_out], sizes), sizes)
        candidates = Candidates(vocabularies, numbers)
        choice = candidates.choose(batch)
        score = self.labeller.score_of(batch.lines, choice.language)
        fits = choice.judged & (choice.misfit <= 1)
        statistics = WordStatistics(vocabularies)
        for done, code in enumerate(languages, start=1):
            rows = np.flatnonzero(fits & (choice.language == numbers[code]))
            right, size = truth[rows] == numbers[code], len(held_out[code])
            won = WonLines(code, batch, rows, score[rows], choice.margin[rows], right, weight[rows], size)
            start = self._checked_lists(code, won, listed.get(code, Rule()))
            for cousin in vocabularies[code].routes.keys() & vocabularies.keys():
                ratio = vocabularies[cousin].crawl_share / vocabularies[code].crawl_share
                if ratio >= FAR_COMMONER:
                    leads = candidates.lead(code, cousin, batch, np.flatnonzero(truth == numbers[cousin]))
                    margin = margin_against(leads, ratio, won, self._settings)
                    start.min_margin = max(start.min_margin, margin)
            known = start.known_words.split() or vocabularies[code].words.split(" ")[:KNOWN_WORDS]
            distinctive = start.distinctive_words.split() or statistics.distinctive(vocabularies[code])
            self.profile.rules[code] = tune(won, known, distinctive, start, self._settings)
            progress("Tuning filters", done, len(languages), "languages")

    def learn_held_out(self) -> None:
        """After tuning, count the held-out lines' words too: a small language needs all of its text."""
        for code, text in self._texts.items():
            words = word_fields(text.lines, code)
            self._vocabularies[code] = self._vocabularies[code].model_copy(update=words)

    def _checked_lists(self, code: str, won: WonLines, rule: Rule) -> Rule:
        """The user's lists, unless they would drop more trusted text than the recall target allows."""
        kept = won.retention(won.passing(rule))
        if kept >= self._settings.lid_recall:
            return rule
        self.profile.notes[code] = f"The given word lists are off: they keep {kept:.0%} of trusted lines."
        return Rule()
