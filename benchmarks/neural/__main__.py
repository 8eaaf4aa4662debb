"""python -m benchmarks.neural [--seeds N] [--resume]"""

import argparse
import os
import pickle
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.neural import measures, scorers
from benchmarks.neural.data import Data, load
from benchmarks.neural.scorers import Scored
from tests.support.real_data import lid176_path
from wv157.config.neural import NeuralSettings

FOLDER = Path("build/bench/neural")


def remembered(name: str, score: Callable[[], Scored]) -> Scored:
    path = FOLDER / f"{name}.pickle"
    if not path.exists():
        print(name, file=sys.stderr, flush=True)
        path.write_bytes(pickle.dumps(score()))
    return pickle.loads(path.read_bytes())


def transformers(data: Data, seeds: int, unlabelled: tuple[str, ...]) -> list[Scored]:
    return [
        remembered(
            f"transformer, {len(unlabelled)} unlabelled file, seed {seed}",
            partial(
                scorers.transformer,
                data,
                NeuralSettings(seed=seed, unlabelled=unlabelled),
                FOLDER / "verifier",
            ),
        )
        for seed in range(seeds)
    ]


def spread(values: np.ndarray, digits: int = 2) -> str:
    """The mean over seeds, with the standard deviation where seeds differ."""
    deviation = f" ± {np.std(values, ddof=1):.{digits}f}" if np.ptp(values) else ""
    return f"{np.mean(values):.{digits}f}{deviation}"


def table(header: list[str], rows: list[list[str]]) -> None:
    print("\n".join("| " + " | ".join(row) + " |" for row in [header, ["---"] * len(header), *rows]) + "\n")


def compare(data: Data, title: str, firsts: list[Scored], seconds: dict[str, list[Scored]]) -> None:
    print(f"First pass: {title}. False positives in percent, at a recall of {measures.RECALL}.\n")
    alone = np.array([measures.false_positive_rates(data, first, None) for first in firsts])
    rows = [["none", *map(spread, alone.T), ""]]
    for name, runs in seconds.items():
        rates = np.array(
            [measures.false_positive_rates(data, *pair) for pair in zip(firsts, runs, strict=True)]
        )
        change = 100 * (rates[:, -2] / alone[:, -2] - 1)
        rows.append([name, *map(spread, rates.T), spread(change, 0) + "%"])
    groups = ["/".join(code for code in group.known if code in firsts[0].scores) for group in data.groups]
    table(["second pass", *groups, "all", "unknown cousin", "change in all"], rows)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--resume", action="store_true", help="keep the finished runs of the last call")
    options = parser.parse_args()
    # Speeds are per core.
    os.environ.update(OMP_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    if not options.resume:
        shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True, exist_ok=True)
    data = load(Path(os.environ["WV157_DATA"]))
    (FOLDER / "unlabelled.txt").write_text("\n".join(data.unlabelled), encoding="utf-8")

    import wv157.langid.neural.encoders  # noqa: F401  (so that loading PyTorch is not charged to the first run)

    trained = [
        remembered(f"n-grams, seed {seed}", partial(scorers.trained_ngram_model, data, seed, FOLDER))
        for seed in range(options.seeds)
    ]
    published = [scorers.ngram_model(data, lid176_path())] * options.seeds
    seconds = {
        "wordlists": [scorers.wordlists(data)] * options.seeds,
        "transformer, supervised": transformers(data, options.seeds, ()),
        "transformer, semi-supervised": transformers(data, options.seeds, (str(FOLDER / "unlabelled.txt"),)),
    }

    trusted = sum(map(len, data.trusted.values()))
    print(f"{trusted:,} trusted lines, {len(data.unlabelled):,} unlabelled, {len(data.test):,} to test.\n")
    compare(data, "an n-gram model trained on the same trusted lines", trained, seconds)
    compare(data, "lid.176.ftz", published, seconds)

    print("Cost on one core, and what the verifiers' own thresholds drop after lid.176.ftz, in percent.\n")
    rows = []
    for name, runs in {"lid.176.ftz": published, "trained n-gram model": trained, **seconds}.items():
        speed, training = np.mean([(run.lines_per_second, run.training_seconds) for run in runs], axis=0)
        drops = np.array([measures.own_thresholds(data, published[0], run) for run in runs if run.kept])
        dropped = [spread(column, 1) for column in drops.T] or [""] * 3
        rows.append([name, f"{speed:,.0f}", f"{training:.0f}" if training else "", *dropped])
    table(
        ["method", "lines a second", "training, s", "right lines", "known cousins", "unknown cousins"], rows
    )


if __name__ == "__main__":
    main()
