"""python -m benchmarks.corpus [peers] [identify] [scale] [plan] [listing] [shuffle]

`prepare` only builds the inputs and the peers. `quick` is `peers` without the two slow ones.
`whole` runs 2 and 20 GB to vectors, and needs 45 GB of disk. `kills` kills each stage, and resumes it.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.corpus import peers
from benchmarks.corpus.crawl import FILE_BYTES, write_crawl
from tests.support.real_data import lid176_path
from wv157.config.run import RunSettings
from wv157.output.parts import part_name
from wv157.pipeline.context import balance
from wv157.plan.projection import Plan
from wv157.sources.listing import list_units
from wv157.storage import Storage

FOLDER = Path("build/bench/corpus").absolute()
OUT = FOLDER / "out"
DATA = Path(os.environ["WV157_DATA"])
MODEL = str(lid176_path())
TRUSTED = str(DATA / "lid/flores200-dev.tar.xz")
FILES = 20
ROUNDS = 3
PEERS = {
    "fastText's crawl recipe": peers.recipe,
    "plain script": peers.plain_script,
    "datatrove": peers.datatrove,
}


def crawl(files):
    return [str(path) for path in write_crawl(DATA, FOLDER / "wet", files)]


def tables(files, **settings):
    return {
        "out": str(OUT),
        "until": "corpus",
        "sources": {"wet": crawl(files)},
        "lid": {"lid_model": MODEL, "trusted": TRUSTED},
    } | settings


def fresh_run(command, stdin=None):
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir(parents=True)
    os.sync()
    started = time.monotonic()
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.monotonic() - started, done.stdout


def ours(settings):
    return json.loads(fresh_run([sys.executable, "-m", "benchmarks.corpus.ours"], json.dumps(settings))[1])


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def beside_peers(chosen=tuple(PEERS)):
    files = crawl(FILES)
    commands = {name: PEERS[name](MODEL, OUT, FOLDER) for name in chosen}
    ways = {
        "wv157 --preset paper": tables(FILES, preset="paper"),
        "wv157, default filters": tables(FILES),
    }
    # The peers take turns with ours, but the slowest runs once.
    rounds, peer_runs = [], {name: [] for name in commands}
    for turn in range(ROUNDS):
        for name, command in commands.items():
            if name != "datatrove" or not turn:
                peer_runs[name].append(fresh_run([*command, *files]))
        rounds.append([*map(ours, ways.values())])
    paper = statistics.median(runs[0]["total_seconds"] for runs in rounds)
    header(f"{FILES * FILE_BYTES // 10**6} MB of WET", "seconds", "times ours", "kept", "start-up seconds")

    def timed_row(name, times, kept, start_up=""):
        median = statistics.median(times)
        spread = f" ({min(times):.1f} to {max(times):.1f})" if len(times) > 1 else ""
        row(name, f"{median:.1f}{spread}", f"{median / paper:.2f}", f"{int(kept):,}", start_up)

    for name, runs in zip(ways, zip(*rounds, strict=True), strict=True):
        start_up = statistics.median(run["start_up"] for run in runs)
        timed_row(name, [run["total_seconds"] for run in runs], runs[0]["kept"], f"{start_up:.1f}")
    for name, runs in peer_runs.items():
        timed_row(name, [seconds for seconds, _ in runs], runs[0][1])


def at_scale():
    crawl(10 * FILES)
    header("MB of WET", "seconds", "lines kept", "duplicates", "driver MB", "JVM MB", "largest worker MB")
    for files in (FILES, 10 * FILES):
        run = ours(tables(files))
        memory = [peak >> 20 for peak in run["memory"].values()]
        row(
            files * FILE_BYTES // 10**6,
            f"{run['total_seconds']:.1f}",
            f"{run['kept']:,}",
            f"{run['duplicates']:,}",
            *memory,
        )


def whole_runs():
    """One epoch on short vectors, or the larger run would take hours. The default model changes with size."""
    crawl(40 * FILES)
    train = {"model": "positional", "dim": 32, "epoch": 1}
    stages, earlier = ("corpus", "tokens", "vectors"), None
    header("GB of WET", "M tokens", *stages, "seconds", "times the first", "driver MB", "JVM MB", "worker MB")
    for files in (4 * FILES, 40 * FILES):
        run = ours(tables(files, until="vectors", train=train, evaluation={"known_sets": False}))
        earlier = earlier or run["total_seconds"]
        row(
            files * FILE_BYTES // 10**9,
            sum(run["tokens"].values()) // 10**6,
            *(f"{run['seconds'][stage]:.0f}" for stage in stages),
            f"{run['total_seconds']:.0f}",
            f"{run['total_seconds'] / earlier:.1f}",
            *(peak >> 20 for peak in run["memory"].values()),
        )


def against_the_plan():
    """Medians of runs that take turns. A real run's core-seconds are its two cores for its whole time."""
    flags = [flag for path in crawl(FILES) for flag in ("--wet", path)]
    flags += ["--lid-model", MODEL, "--trusted", TRUSTED]
    flags += ["--until", "tokens", "--sample", str(FILES // 10), "--json"]
    rounds = []
    for _ in range(ROUNDS):
        plan = Plan.model_validate_json(fresh_run([sys.executable, "-m", "wv157", "plan", *flags])[1])
        rounds.append(planned_and_real(plan, ours(tables(FILES, until="tokens"))))
    header("from a tenth of the files", "plan", "real run", "error")
    for name in rounds[0]:
        projected, measured = map(statistics.median, zip(*(pairs[name] for pairs in rounds), strict=True))
        row(name, f"{projected:,.0f}", f"{measured:,.0f}", f"{projected / measured - 1:+.0%}")


def planned_and_real(plan, real):
    planned = {code: language.tokens for code, language in plan.languages.items()}
    largest = sorted(real["tokens"], key=real["tokens"].get, reverse=True)[:10]
    return {
        "tokens": (sum(planned.values()), sum(real["tokens"].values())),
        **{f"tokens, {code}": (planned.get(code, 0), real["tokens"][code]) for code in largest},
        **{
            f"core-seconds, {name}": (plan.core_hours[name] * 3600, 2 * s)
            for name, s in real["seconds"].items()
        },
        **{f"bytes, {name}": (plan.bytes[name], size) for name, size in real["bytes"].items()},
    }


def listing():
    """The driver's work for a full crawl: list the files, name their parts, and group them into tasks."""
    mirror = FOLDER / "mirror"
    paths = (DATA / "wet/paths/CC-MAIN-2025-33.wet.paths.gz").read_bytes()
    Storage().write(str(mirror / "crawl-data/CC-MAIN-2025-33/wet.paths.gz"), paths)
    settings = RunSettings.checked(
        {"out": str(OUT), "sources": {"crawl": "CC-MAIN-2025-33", "crawl_url": str(mirror)}}
    )
    started = time.monotonic()
    names = [part_name(unit) for unit in list_units(settings.sources, Storage())]
    balance(names, [1] * len(names), len(names) // 4)
    print(f"\nPlanned {len(names):,} files in {time.monotonic() - started:.1f} s")


def shuffle():
    print("\nPassing lines from task to task", flush=True)
    subprocess.run([sys.executable, "-m", "benchmarks.corpus.shuffle"], check=True)


def kills():
    subprocess.run([sys.executable, "-m", "benchmarks.corpus.kills"], check=True)


def identify():
    print("\nIdentification alone", flush=True)
    subprocess.run([sys.executable, "-m", "benchmarks.identify"], check=True)


def prepare():
    crawl(10 * FILES)
    for command in PEERS.values():
        command(MODEL, OUT, FOLDER)


PARTS = {
    "peers": beside_peers,
    "identify": identify,
    "scale": at_scale,
    "plan": against_the_plan,
    "listing": listing,
    "shuffle": shuffle,
}
EXTRAS = {
    "prepare": prepare,
    "quick": lambda: beside_peers(["plain script"]),
    "whole": whole_runs,
    "kills": kills,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        (PARTS | EXTRAS)[part]()
