"""The time of the corpus stage with the default filters, beside that of --preset paper."""

import os
import shutil
from statistics import median
from unittest.mock import patch

from benchmarks.clean.pages import FOLDER, LID
from benchmarks.corpus.__main__ import FILES, ROUNDS, crawl, header, ours, row, tables
from benchmarks.corpus.crawl import FILE_BYTES

SMALL = ["br", "cy"]
WAYS = {
    "--preset paper": {"preset": "paper"},
    "default": {},
    "--preset paper --lang br,cy": {"preset": "paper", "lang": SMALL},
    "--lang br,cy": {"lang": SMALL},
}


def timed(files, **settings):
    return ours(tables(files, lid=LID, **settings))


def main(files=FILES, rounds=ROUNDS, larger=10):
    crawl(larger * files)
    shutil.rmtree(cache := FOLDER / "cache", ignore_errors=True)
    with patch.dict(os.environ, WV157_CACHE=str(cache)):
        cold = timed(files)
        turns = [[timed(files, **settings) for settings in WAYS.values()] for _ in range(rounds)]
        large = timed(larger * files)
    runs = dict(zip(WAYS, zip(*turns, strict=True), strict=True))
    seconds = {name: [run["total_seconds"] for run in own] for name, own in runs.items()}
    header(f"{files * FILE_BYTES // 10**6} MB of WET", "seconds", "times the paper's rule", "lines kept")
    for name, own in seconds.items():
        ratio = median(own) / median(seconds["--preset paper"])
        spread = f"{median(own):.1f} ({min(own):.1f} to {max(own):.1f})"
        row(name, spread, f"{ratio:.2f}", f"{runs[name][0]['kept']:,}")
    # The profile is built by the run of two lines that starts the workers.
    building = cold["start_up"] - median(run["start_up"] for run in runs["default"])
    print(f"\nA machine's first run also builds the base profile, in {building:.1f} s.")
    growth = large["total_seconds"] / median(seconds["default"])
    print(f"{larger} times the input takes {large['total_seconds']:.1f} s, or {growth:.1f} times as long.")
