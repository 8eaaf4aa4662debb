"""`python -m benchmarks.quality [PART[:LANG,LANG]...]` prints a table for each part; all by default."""

import random
import subprocess
import sys
import time
from functools import partial

import numpy as np
from scipy.stats import spearmanr

import wv157
from benchmarks.quality.data import FOLDER, scores, texts
from benchmarks.train import runs
from benchmarks.train.__main__ import header, row
from benchmarks.train.texts import english

PREFIX = FOLDER / "model"
MODEL = PREFIX.with_suffix(".bin")
COLUMNS = ("similarity", "topics", "classes", "mean", "held-out", "grammar")
RANKED_MODELS = 20


def cells(values):
    return ["" if value is None else f"{value:.1f}" for value in values]


def seconds_of(*arguments):
    """Wall time of the whole process."""
    MODEL.unlink(missing_ok=True)
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - started


def beside_fasttext(words, languages):
    header(f"{words / 1e6:g}M words", "language", "trainer", *COLUMNS, "seconds", ".bin MB")
    for language in languages:
        text, unseen = texts(language, words)
        commands = {
            "wv157": ("wv157", "train", "--input", text, "--output", PREFIX),
            "fastText skip-gram": ("benchmarks.quality.stock", text, PREFIX, "skipgram"),
            "fastText CBOW": ("benchmarks.quality.stock", text, PREFIX, "cbow"),
        }
        results = []
        for name, command in commands.items():
            seconds = seconds_of(*command)
            results.append((found := scores(MODEL, language, unseen), seconds))
            row(language, name, *cells([*found, seconds]), MODEL.stat().st_size // 10**6)
        (ours, our_seconds), (skipgram, their_seconds), (cbow, _) = results
        margins = [None if a is None else a - max(b, c) for a, b, c in zip(ours, skipgram, cbow, strict=True)]
        share = f"{our_seconds / their_seconds:.2f}"
        row(language, "above the better; share of skip-gram's time", *cells(margins), share, "")


def ranking(languages):
    """Whether the scores that need no test set put models in the order that the sets do."""
    header(
        f"{RANKED_MODELS} models with random settings",
        "language",
        "ρ: held-out + grammar, with the mean",
        "held-out alone",
        "grammar, with classes",
        "means",
    )
    choices = {
        "model": ["joint", "positional", "cbow", "skipgram"],
        "dim": [32, 64, 100],
        "epoch": [1, 3, 8],
        "ws": [2, 5, 10],
        "min_count": [2, 5, 10],
    }
    for language in languages:
        chance, results = random.Random(language), []
        for _ in range(RANKED_MODELS):
            text, unseen = texts(language, chance.choice([50_000, 150_000, 300_000, 600_000]))
            wv157.train_vectors(
                text, PREFIX, **{name: chance.choice(values) for name, values in choices.items()}
            )
            results.append(scores(MODEL, language, unseen)[2:])
        classes, means, held_out, grammar = np.array(results).T
        pairs = (held_out + grammar, means), (held_out, means), (grammar, classes)
        correlations = [f"{spearmanr(*pair).statistic:.2f}" for pair in pairs]
        row(language, *correlations, f"{min(means):.1f} to {max(means):.1f}")


def case(languages):
    """The other parts lower-case the text, and a default run does not."""
    header("0.3M words, with their capitals", "language", *COLUMNS)
    for language in languages:
        text, unseen = texts(language, 300_000, lowercase=False)
        wv157.train_vectors(text, PREFIX)
        row(language, *cells(scores(MODEL, language, unseen, lowercase=False)))


def analogies(languages):
    """A large text keeps the paper's model. The settings are those of `benchmarks.train speed`."""
    text = english(20_000_000)
    FOLDER.mkdir(parents=True, exist_ok=True)
    header("20M words, 3 epochs", "language", "trainer", *runs.SCORE_COLUMNS, "seconds")
    for name, command, prefix in [
        ("wv157", runs.ours(text), runs.OURS),
        ("fastText CBOW", runs.peer("fasttext", text, PREFIX, threads=11), PREFIX),
    ]:
        seconds = runs.measure(command).seconds
        row(*languages, name, *runs.scores(prefix), f"{seconds:.1f}")


# English, Arabic and Korean chose the defaults, so they are left out unless they are asked for.
PARTS = {
    "small": (partial(beside_fasttext, 300_000), "es,pl,zh,ig"),
    "middling": (partial(beside_fasttext, 2_000_000), "es,pl,zh"),
    "large": (partial(beside_fasttext, 10_000_000), "es"),
    "analogies": (analogies, "en"),
    "case": (case, "es,pl"),
    "ranking": (ranking, "es,pl,zh"),
}

if __name__ == "__main__":
    asked = [argument.partition(":")[::2] for argument in sys.argv[1:] or PARTS]
    if unknown := {name for name, _ in asked} - PARTS.keys():
        raise SystemExit(f"no part named {', '.join(unknown)}: choose from {', '.join(PARTS)}")
    try:
        for name, languages in asked:
            part, usual = PARTS[name]
            part((languages or usual).split(","))
    finally:
        for path in FOLDER.glob(f"{PREFIX.name}.*"):
            path.unlink()
