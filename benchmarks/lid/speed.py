"""What the filters cost, and the paper's comparison with langid.py."""

import time
from itertools import chain

import numpy as np

from benchmarks.lid import data
from benchmarks.lid.accuracy import DEFAULT, PAPER, base_profile, published
from tests.support.real_data import lid176_path
from wv157.langid.calibrate import calibrate
from wv157.langid.characters import to_arrow
from wv157.langid.evaluation import compare_with_langid
from wv157.langid.line_filter import LineFilter

COPIES = 4


def cost():
    """Processor time of `LineFilter.judge` on a real WET file, the best of ten, with warm caches."""
    pages = data.pages(wet="wet/CC-MAIN-2026-12.head.warc.wet")
    background, dev, model = list(chain.from_iterable(pages)), data.flores("dev"), lid176_path()
    lines = to_arrow(background * COPIES)
    numbers = np.repeat(np.arange(len(pages) * COPIES), [len(page) for page in pages] * COPIES)
    size = COPIES * sum(len(line.encode()) + 1 for line in background)
    rules = {"the paper's": (PAPER, None), "no profile": (DEFAULT, None)}
    rules["base profile"] = DEFAULT, base_profile()
    for codes in (["cy", "gl"], published()):
        profile = calibrate(model, {code: dev[code] for code in codes}, DEFAULT, background)
        rules[f"profile of {len(codes)} languages"] = DEFAULT, profile
    yield "rule", "ms per MB of text", "lines kept"
    filters = {name: LineFilter(model, *rule) for name, rule in rules.items()}
    seconds, kept = dict.fromkeys(filters, float("inf")), {}
    for name, line_filter in [*filters.items()] * 10:  # in turns, so that a slow spell hits all alike
        start = time.process_time()
        kept[name] = (line_filter.judge(lines, numbers).reason == 0).sum() // COPIES
        seconds[name] = min(seconds[name], time.process_time() - start)
    for name in filters:
        yield name, f"{seconds[name] / size * 1e9:.1f}", f"{kept[name]:,}"


def against_langid():
    """Top labels, on up to 20 lines of each language that both know."""
    yield "text", "lines", "langid.py: accuracy", "seconds", "lid.176.ftz: accuracy", "seconds"
    for name, texts in (
        ("FLORES devtest", data.devtest()),
        ("Tatoeba", data.tatoeba()),
        ("Wikipedia", data.dumps()),
    ):
        rows = compare_with_langid(lid176_path(), {code: lines[:20] for code, lines in texts.items()})
        figures = (figure for row in rows for figure in (f"{row['accuracy']:.1%}", f"{row['seconds']:.2f}"))
        yield name, f"{rows[0]['lines']:,}", *figures
