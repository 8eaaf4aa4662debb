"""Each filter's effect on the vectors: real paragraphs, among pages of the kinds of junk that the web has."""

import random
from itertools import product

import numpy as np

from benchmarks.clean.copies import FITTED, HELD_OUT, WORD, Planter, paragraphs
from benchmarks.clean.pages import FOLDER, fresh_run, web_pages, write_wet
from benchmarks.quality.data import scores, texts
from benchmarks.train.__main__ import header, row

LANGUAGES = ("en", "es", "pl", "zh")
WORDS = 300_000
JUNK_SHARE = 0.1
"""Of the good text's words, for each kind of junk that is made up."""
PAGE_LINES = 5
SEEDS = 3
FILTERS = {
    "default": {},
    "--no-calibrate": {"calibrate": False, "trusted": None},
    "--no-near-duplicates": {"near_duplicates": False},
    "--no-unnatural-filter": {"unnatural_filter": False},
    "--no-replace-personal": {"replace_personal": False},
}


def first_words(lines, words):
    for line in lines:
        yield line
        if (words := words - len(WORD.findall(line))) <= 0:
            return


def junk_makers(good):
    """Each gives a line. The words are those of the good text, so that junk brings no knowledge."""
    planter, chance = Planter(good), random.Random(0)
    formulas, keywords = [*planter.formulas(2)], [word for word in {*planter.words} if len(word) > 1]
    keywords = [word.strip() for word in sorted(keywords)]

    def keyword_list():
        stem = chance.choice(keywords)
        return ", ".join(f"{stem} {chance.choice(keywords)}" for _ in range(20))

    def directory():
        return " | ".join(f"{chance.choice(keywords).title()} ({planter.number()})" for _ in range(15))

    def with_contact(line):
        name, phone = "".join(chance.choices("abdeiklmnorst", k=7)), chance.randrange(10**6, 10**7)
        return f"{line} {name}@{name[::-1]}.example, +44 20 7{phone}"

    def near_copy():
        return chance.choice([*planter.kinds.values()])(chance.choice(good[:100]))

    return [near_copy, lambda: chance.choice(formulas), keyword_list, directory], with_contact


def polluted(code):
    """A WET file of the good pages, the made-up junk, and HPLT's real pages that are unnatural or foreign."""
    lines, chance = paragraphs((FITTED | HELD_OUT)[code]), random.Random(0)
    good = [*first_words(chance.sample(lines, len(lines)), WORDS)]
    makers, with_contact = junk_makers(good)
    kinds = [[with_contact(line) if chance.random() < JUNK_SHARE else line for line in good]]
    kinds += [[*first_words(iter(make, None), JUNK_SHARE * WORDS)] for make in makers]
    pages = ["\n".join(own[at : at + PAGE_LINES]) for own in kinds for at in range(0, len(own), PAGE_LINES)]
    pages += [page.text for page in web_pages() if page.unnatural or page.language != code]
    chance.shuffle(pages)
    addressed = ((f"https://site{number}.example/", text) for number, text in enumerate(pages))
    return write_wet(FOLDER / "polluted.wet", addressed)


def main():
    found = {name: [] for name in FILTERS}
    for code in LANGUAGES:
        wet, (_, unseen) = polluted(code), texts(code, WORDS)
        training = {"until": "vectors", "lowercase": True, "dim": 100, "thread": 1, "known_sets": False}
        for (name, settings), seed in product(FILTERS.items(), range(SEEDS)):
            out = fresh_run(wet=wet, lang=code, seed=seed, **training, **settings)
            found[name].append(scores(out / f"vectors/{code}.bin", code, unseen)[3])
    header(f"The scorecard's mean, over {SEEDS} seeds", "filters", *LANGUAGES, "mean", "standard error")
    for name, values in found.items():
        values = np.reshape(values, (len(LANGUAGES), SEEDS))
        error = np.sqrt(values.var(axis=1, ddof=1).mean() / values.size)
        row(name, *(f"{value:.1f}" for value in (*values.mean(axis=1), values.mean(), error)))
