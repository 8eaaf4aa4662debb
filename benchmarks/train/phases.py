"""`python phases.py wv157|interrupted|fasttext TEXT PREFIX` trains with the paper's settings, for one epoch.

As each phase ends, it prints a line of JSON: the name, the clock and the processor time so far. It needs
nothing else of this folder, so another release's Python can run it too.
"""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

THREADS = 2
LOOP = "loop"
# The phases before and during each of the trainer's tasks.
PHASES = {
    "Counting words": ("starting", "counting"),
    "Encoding": ("vocabulary", "encoding"),
    "Training": ("tables and weights", LOOP),
    "Writing": ("finishing", "writing"),
}


def now():
    return time.time(), time.process_time()


def report(phase, clocks=None):
    print(json.dumps([phase, *(clocks or now())]), flush=True)


def wv157(text, prefix, interrupt=False):
    from wv157.config.train import TrainSettings
    from wv157.storage import Storage
    from wv157.train.api import train

    ends = {}

    def progress(task, done, total, unit=""):
        if task in PHASES:
            ends.setdefault(PHASES[task][0], now())
            ends[PHASES[task][1]] = now()
        if interrupt and task == "Training" and os.path.exists(prefix + ".checkpoint"):
            raise KeyboardInterrupt

    own = {"epoch": 1, "thread": THREADS, "checkpoint_seconds": 1 if interrupt else 1e6}
    try:
        train([text], prefix, TrainSettings(**TrainSettings.PAPER | own), Storage(), progress=progress)
    except KeyboardInterrupt:
        if not interrupt:
            raise
    else:
        if interrupt:
            raise SystemExit("training ended before its first checkpoint")
    for phase, clocks in sorted(ends.items(), key=lambda end: end[1]):
        report(phase, clocks)


def fasttext(text, prefix):
    import fasttext

    # It writes its progress to stderr, from C++, ten times a second while its threads train.
    reading, writing = os.pipe()
    stderr = os.dup(2)
    os.dup2(writing, 2)
    settings = {"dim": 300, "ws": 5, "neg": 10, "minn": 5, "maxn": 5, "lr": 0.05, "t": 1e-4, "minCount": 5}
    settings |= {"bucket": 2_000_000, "epoch": 1, "thread": THREADS, "verbose": 2}
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(fasttext.train_unsupervised, text, model="cbow", **settings)
        job.add_done_callback(lambda _: (os.dup2(stderr, 2), os.close(writing)))
        first = last = None
        while chunk := os.read(reading, 1 << 16):
            if b"Progress" in chunk:
                first, last = first or now(), now()
    trained = job.result()
    report("tables and weights", first)
    report(LOOP, last)
    trained.save_model(prefix + ".bin")
    report("writing")


if __name__ == "__main__":
    trainer, text, prefix = sys.argv[1:]
    if trainer == "fasttext":
        fasttext(text, prefix)
    else:
        wv157(text, prefix, trainer == "interrupted")
