"""The paper's model at the size of a whole crawl's, 2M words and 2M buckets, phase by phase."""

import json
import os
import subprocess
import sys
import time
from statistics import median

from benchmarks.train import phases
from benchmarks.train.runs import OURS, header, remove, row
from benchmarks.train.texts import FOLDER

TEXT = FOLDER / "made-up.txt"
LAST_PHASE = "syncing and exiting"
OUTSIDE, WHOLE = "outside the loop", "whole process"
ROUNDS = 3


def large():
    """`WV157_BASELINE` may name the Python of another wv157, which then gets a column too."""
    if not TEXT.exists():
        subprocess.run([sys.executable, "-m", "benchmarks.train.made_up", TEXT], check=True)
    pythons = {"wv157": sys.executable, "baseline": os.environ.get("WV157_BASELINE")}
    # On a virtual machine, memory that has lain idle costs the first process that touches it some seconds.
    turns = [{name: _time("wv157", path) for name, path in pythons.items() if path} for _ in range(ROUNDS)]
    runs = {name: _medians([turn[name] for turn in turns]) for name in turns[0]}
    runs["fastText CBOW"] = _time("fasttext")
    _print("30M tokens, 2M words, 2M buckets, 1 epoch, 2 threads", runs)
    ours = runs.pop("wv157")
    header("Their time as a multiple of ours", "trainer", phases.LOOP, OUTSIDE, WHOLE)
    for name, theirs in runs.items():
        row(name, *(f"{theirs[part][0] / ours[part][0]:.2f}x" for part in (phases.LOOP, OUTSIDE, WHOLE)))

    # The resumed run reads the checkpoint in its phase of tables and weights.
    stopped = _time("interrupted", keep=True)
    _print("Stopped at its first checkpoint, and resumed", {"stopped": stopped, "resumed": _time("wv157")})


def _time(trainer, python=sys.executable, keep=False):
    """Each phase's seconds on the clock and on the processors."""
    clock, processor = started = time.time(), 0
    command = [python, "-E", phases.__file__, trainer, TEXT, OURS]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        ends = [json.loads(line) for line in process.stdout]
        _, status, usage = os.wait4(process.pid, 0)
    ends.append([LAST_PHASE, time.time(), usage.ru_utime + usage.ru_stime])
    if status:
        raise SystemExit(f"failed: {command}")
    if not keep:
        remove(OURS)
    seconds = {}
    for phase, *end in ends:
        seconds[phase] = end[0] - clock, end[1] - processor
        clock, processor = end
    whole, loop = (clock - started[0], processor), seconds[phases.LOOP]
    return seconds | {OUTSIDE: (whole[0] - loop[0], whole[1] - loop[1]), WHOLE: whole}


def _medians(runs):
    return {phase: [median(run[phase][clock] for run in runs) for clock in (0, 1)] for phase in runs[0]}


def _print(title, runs):
    header(f"{title}: seconds (of processor time)", "phase", *runs)
    names = dict.fromkeys(phase for run in runs.values() for phase in run)
    for phase in sorted(names, key=lambda phase: phase in (LAST_PHASE, OUTSIDE, WHOLE)):
        row(phase, *("{:.1f} ({:.1f})".format(*run[phase]) if phase in run else "" for run in runs.values()))
