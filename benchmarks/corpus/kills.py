"""How much of each stage a run repeats if all its processes are killed at 80% of that stage's time.

The machine's speed drifts by more than is repeated. So the kill is timed from the last progress that the
unbroken run had reported by then, and only the resumed run is compared with what that run had left.
"""

import json
import shutil
import subprocess
import sys

from benchmarks.corpus.__main__ import FILES, FOLDER, header, row, tables
from wv157.output.folder import file_checksum
from wv157.storage import Storage

SHARE = 0.8
# One thread, since several give another model each time.
TRAIN = {"model": "positional", "dim": 100, "epoch": 1, "thread": 1}
PRODUCTS = {"corpus": "corpus/*/*", "tokens": "tokens/*/*", "vectors": "vectors/*.bin"}


def run(out, stage, kill=None):
    settings = tables(10 * FILES, out=str(out), train=TRAIN, evaluation={"known_sets": False})
    shutil.rmtree(out / "start", ignore_errors=True)
    out.mkdir(exist_ok=True)
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.corpus.ours", *([json.dumps(kill)] if kill else [])],
        input=json.dumps(settings | {"start": stage, "until": stage}),
        capture_output=True,
        text=True,
    )
    if done.returncode != (-9 if kill else 0):
        sys.exit(done.stderr or f"the {stage} stage ended before its kill")
    return None if kill else json.loads(done.stdout)


def checksums(out, stage):
    return {path.relative_to(out): file_checksum(str(path), Storage()) for path in out.glob(PRODUCTS[stage])}


def main():
    unbroken, killed = outs = FOLDER / "unbroken", FOLDER / "killed"
    for out in outs:
        shutil.rmtree(out, ignore_errors=True)
    header(
        "stage",
        "unbroken seconds",
        "killed in",
        "seconds left",
        "resumed",
        "repeated",
        "files",
        "the same bytes",
    )
    for stage in PRODUCTS:
        figures = run(unbroken, stage)
        whole = figures["total_seconds"]
        task, done, at = [step for step in figures["timeline"] if step[2] <= SHARE * whole][-1]
        run(killed, stage, [task, done, SHARE * whole - at])
        left, resumed = (1 - SHARE) * whole, run(killed, stage)["total_seconds"]
        expected = checksums(unbroken, stage)
        times = f"{whole:.1f}", task, f"{left:.1f}", f"{resumed:.1f}", f"{(resumed - left) / whole:.0%}"
        row(stage, *times, len(expected), checksums(killed, stage) == expected)
    for out in outs:
        shutil.rmtree(out)


if __name__ == "__main__":
    main()
