"""Our identifier beside fastText's batched `predict`, on one core. Exits 1 if FLORES' answers differ.

No line is timed twice on one identifier: each starts with an empty word cache and gets distinct lines.
`--prepare` only builds the inputs.
"""

import lzma
import os
import random
import sys
import time
from pathlib import Path

import fasttext
import numpy as np
import pyarrow as pa
from isal import igzip

from benchmarks.corpus.crawl import write_crawl
from tests.support.real_data import lid176_path, read_flores
from wv157.langid.identifier import LABEL_PREFIX, Identifier

FOLDER = Path("build/bench/identify")
BATCH = 10_000
LEAST_AGREEMENT, MOST_DIFFERENCE = 0.9999, 1e-4


def long_lines(text: bytes) -> list[str]:
    lines = (line for line in text.split(b"\n")[:-1] if len(line) > 100 and not line.startswith(b"WARC-"))
    return [line.decode() for line in dict.fromkeys(lines)]


def texts(data: Path) -> dict[str, list[str]]:
    sentences = [line for lines in read_flores(data, "devtest").values() for line in lines]
    # Shuffled, so that 204 languages compete for the cache all the time.
    random.Random(0).shuffle(sentences)
    with lzma.open(data / "text" / "en.wikipedia.0.txt.xz") as stream:
        english = long_lines(stream.read(20_000_000))
    crawl = long_lines((data / "wet" / "CC-MAIN-2026-12.head.warc.wet").read_bytes())
    files = write_crawl(data, Path("build/bench/corpus/wet"), 4)
    made_up = long_lines(b"".join(igzip.decompress(path.read_bytes()) for path in files))
    return {
        "the corpus benchmark's crawl": made_up,
        "FLORES": list(dict.fromkeys(sentences)),
        "English Wikipedia": english,
        "real WET": crawl,
    }


def dense_model(data: Path, loss: str) -> Path:
    """lid.176.bin's shape, trained by stock fastText on other FLORES sentences."""
    path = FOLDER / f"dense-{loss}.bin"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        examples = [
            f"{LABEL_PREFIX}{tag} {line}\n"
            for tag, lines in read_flores(data, "dev").items()
            for line in lines[:150]
        ]
        random.Random(0).shuffle(examples)
        (FOLDER / "examples.txt").write_text("".join(examples), encoding="utf-8")
        # With under 10 threads, fastText leaves part of its input matrix uninitialised.
        model = fasttext.train_supervised(
            str(FOLDER / "examples.txt"), loss=loss, dim=16, minn=2, maxn=4, bucket=2_000_000, minCount=3,
            lr=2.0, epoch=6, thread=11, verbose=0,
        )  # fmt: skip
        model.save_model(str(FOLDER / "unfinished.bin"))
        (FOLDER / "unfinished.bin").replace(path)
    return path


def compare(path: Path, lines: list[str]) -> tuple[list[str], bool]:
    """The cells of a row, and whether the answers are the same."""
    methods = [fasttext.load_model(str(path)), Identifier(path), Identifier(path)]
    spent, results = np.zeros(3), [[], [], []]
    # Turns by batch, so that a machine whose speed drifts treats all alike.
    for first in range(0, len(lines), BATCH):
        batch = lines[first : first + BATCH]
        for turn, form in enumerate([batch, batch, pa.array(batch, pa.large_string())]):
            start = time.perf_counter()
            results[turn].append(methods[turn].predict(form))
            spent[turn] += time.perf_counter() - start
    stock_seconds, *seconds = spent
    expected, identifier = results[0], methods[1]
    ids, scores = map(np.concatenate, zip(*results[1], strict=True))
    names = np.array([*(LABEL_PREFIX + label for label in identifier.labels), "none"])[ids]
    agreement = np.mean(names == np.concatenate([labels for labels, _ in expected]))
    difference = np.abs(scores - np.concatenate([found for _, found in expected]).clip(max=1)).max()
    megabytes = sum(len(line.encode()) for line in lines) / 1e6
    cells = [
        f"{len(lines):,}",
        f"{megabytes / stock_seconds:.1f}",
        *(f"{megabytes / ours:.0f} ({stock_seconds / ours:.1f}x)" for ours in seconds),
        f"{agreement:.4%}",
        f"{difference:.0e}",
    ]
    return cells, agreement >= LEAST_AGREEMENT and difference <= MOST_DIFFERENCE


def main() -> None:
    data = Path(os.environ["WV157_DATA"])
    models = {
        "lid.176.ftz": lid176_path(),
        "dense, hierarchical": dense_model(data, "hs"),
        "dense, softmax": dense_model(data, "softmax"),
    }
    if "--prepare" in sys.argv:
        return
    inputs = texts(data)
    print("| model | text | lines | fastText, MB/s | ours from `str` | from Arrow | same label | score gap |")
    print("| --- " * 8 + "|")
    failed = False
    for model, path in models.items():
        for text, lines in inputs.items():
            cells, same = compare(path, lines)
            failed |= text == "FLORES" and not same
            print("| " + " | ".join([model, text, *cells]) + " |", flush=True)
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
