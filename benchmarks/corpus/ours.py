"""One timed run of our corpus stage, in a process of its own. Prints its figures as JSON.

An argument, [task, done, seconds], has all its processes killed that long after the run has got so far.
"""

import json
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

STARTED = time.monotonic()


def watch_memory(peaks):
    """The most that the driver, and that any one worker, has held."""
    driver = psutil.Process()
    while True:
        peaks["driver"] = max(peaks["driver"], driver.memory_info().rss)
        for child in driver.children(recursive=True):
            with suppress(psutil.Error):
                kind = "jvm" if child.name() == "java" else "worker"
                peaks[kind] = max(peaks[kind], child.memory_info().rss)
        time.sleep(0.5)


def watch_mail(out, sizes):
    """The size of each file in which lines wait, since these are deleted once they are read."""
    while True:
        with suppress(FileNotFoundError):
            sizes |= {file: file.stat().st_size for file in out.glob("_drafts/corpus/*/*/mail/*/[a-z]*")}
        time.sleep(0.25)


def kill_everything():
    driver = psutil.Process()
    for process in [*driver.children(recursive=True), driver]:
        with suppress(psutil.Error):
            process.kill()


def watch_progress(timeline, started, kill=None):
    timer = threading.Timer(kill[2] if kill else 0, kill_everything)
    timer.daemon = True

    def progress(task, done, *_):
        timeline.setdefault((task, done), time.monotonic() - started)
        if kill and task == kill[0] and done >= kill[1] and not timer.ident:
            timer.start()

    return progress


def main(tables, kill=None):
    from wv157 import pipeline
    from wv157.config.run import RunSettings, overridden
    from wv157.spark.session import start_context

    out = Path(tables["out"])
    start_context("local[2]")
    # Start-up ends when both workers have loaded their code, by running on two files of one line each.
    for number in range(2):
        (out / f"{number}.txt").write_text(
            f"This is line {number}, and it is here to start the workers before the clock does, "
            "so that their imports are not counted as work on the text."
        )
    warm_up = {
        "out": str(out / "start"),
        "start": "corpus",
        "until": "corpus",
        "lang": [],
        "sources": {"wet": [], "text": str(out / "*.txt")},
    }
    pipeline.run(RunSettings.checked(overridden(tables, warm_up)))
    ready = time.monotonic()

    peaks = dict.fromkeys(("driver", "jvm", "worker"), 0)
    threading.Thread(target=watch_memory, args=[peaks], daemon=True).start()
    mail = {}
    threading.Thread(target=watch_mail, args=[out, mail], daemon=True).start()
    timeline = {}
    stats = pipeline.run(RunSettings.checked(tables), watch_progress(timeline, ready, kill))
    funnels = {code: own.sources["wet"] for code, own in stats.languages.items() if "wet" in own.sources}
    figures = {
        "start_up": ready - STARTED,
        "seconds": stats.seconds,
        "total_seconds": time.monotonic() - ready,
        "kept": sum(funnel.kept for funnel in funnels.values()),
        "duplicates": sum(funnel.dropped.get("duplicate", 0) for funnel in funnels.values()),
        "tokens": {code: funnel.tokens or 0 for code, funnel in funnels.items()},
        "timeline": [(*step, seconds) for step, seconds in timeline.items()],
        "memory": peaks,
        "bytes": {
            "shuffle": sum(mail.values()),
            **{name: sum(f.stat().st_size for f in out.glob(f"{name}/*/*")) for name in ("corpus", "tokens")},
        },
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(json.load(sys.stdin), *map(json.loads, sys.argv[1:]))
