"""How much of each stage a run repeats if all its processes are killed at 80% of that stage's time."""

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


def seconds(out, stage, kill_after=None):
    settings = tables(10 * FILES, out=str(out), train=TRAIN, evaluation={"known_sets": False})
    shutil.rmtree(out / "start", ignore_errors=True)
    out.mkdir(exist_ok=True)
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.corpus.ours", *([str(kill_after)] if kill_after else [])],
        input=json.dumps(settings | {"start": stage, "until": stage}),
        capture_output=True,
        text=True,
    )
    if done.returncode != (-9 if kill_after else 0):
        sys.exit(done.stderr or f"the {stage} stage ended before its kill")
    return kill_after or json.loads(done.stdout)["total_seconds"]


def checksums(out, stage):
    return {path.relative_to(out): file_checksum(str(path), Storage()) for path in out.glob(PRODUCTS[stage])}


def main():
    unbroken, killed = outs = FOLDER / "unbroken", FOLDER / "killed"
    for out in outs:
        shutil.rmtree(out, ignore_errors=True)
    header("stage", "unbroken seconds", "killed at", "resumed", "repeated", "files", "the same bytes")
    for stage in PRODUCTS:
        whole = seconds(unbroken, stage)
        before, after = seconds(killed, stage, SHARE * whole), seconds(killed, stage)
        expected = checksums(unbroken, stage)
        times = (f"{time:.1f}" for time in (whole, before, after))
        repeated = f"{(before + after) / whole - 1:.0%}"
        row(stage, *times, repeated, len(expected), checksums(killed, stage) == expected)
    for out in outs:
        shutil.rmtree(out)


if __name__ == "__main__":
    main()
