"""The one normaliser: it gives the ways of typing a word one spelling. rules.toml has the rules."""

from collections.abc import Iterable, Sequence
from functools import cache

import icu

from wv157.native._tokens import Normalizer
from wv157.text.alphabet import alphabet
from wv157.text.casing import lower
from wv157.text.normalize.table import SpellingRule, bounds, rules, rules_of


def standard_words(words: Iterable[str], language: str) -> list[str]:
    """Words, or lines of tokens, in NFC and in the language's standard spelling."""
    return normalizer(language).strings(words, True)


def has_standard_spelling(words: Sequence[str], language: str) -> bool:
    """Whether a vocabulary is of normalised text. A rule that needs a word's neighbours may miss a few."""
    pairs = zip(words, standard_words(words, language), strict=True)
    variants = sum(word != new and word != lower(new, language) for word, new in pairs)
    return variants <= len(words) // 5000


def standard_text(text: str, language: str) -> str:
    """The same for running text, whose apostrophes stay: only a tokeniser tells them from quotation marks."""
    return normalizer(language).strings([text], False)[0]


@cache
def normalizer(language: str | None) -> Normalizer:
    return normalizer_of(
        rules_of(language) if language else tuple(rule for rule in rules() if rule.identifies)
    )


@cache
def normalizer_of(chosen: Sequence[SpellingRule]) -> Normalizer:
    """Most languages have the same rules, and share one."""
    twins = {ord(pair[0]): ord(pair[1]) for rule in chosen for pair in rule.twins}
    other_script = next((rule.twin_script for rule in chosen if rule.twins), "Cyrl")
    return Normalizer(
        alphabet(),
        icu.Normalizer2.getNFCInstance().normalize,
        [rewrite for rule in chosen for rewrite in rule.text_rewrites],
        [rewrite for rule in chosen for rewrite in rule.word_rewrites],
        bounds("[[:Latn:]&[:L:]]"),
        bounds(f"[[:{other_script}:]&[:L:]]"),
        twins,
    )
