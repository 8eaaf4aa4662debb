"""python -m benchmarks.text [quality] [templates] [languages] [speed] [sample]: all unless some are named."""

import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks.text import extractors, inputs, languages, measures, templates

SMALLEST_TIMED_BYTES = 3e6
TIMED = {
    "wv157": extractors.ours,
    "wikiextractor": extractors.wikiextractor_at_its_fastest,
    "gensim": extractors.gensim,
    "mwparserfromhell's tokenizer alone": extractors.tokenizer,
}


def quality() -> None:
    _header(
        "dump", "long lines", "with markup", "dropped as broken", "markup: wikiextractor",
        "prose kept", "of all its long lines",
    )  # fmt: skip
    small = inputs.minidumps()
    cases = [(dump.stem, dump, [dump]) for dump in inputs.dumps()]
    for name, whole, parts in [*cases, (f"{len(small)} minidumps", inputs.merged(small, "minidumps"), small)]:
        ours, broken = _extract(parts)
        peer = extractors.wikiextractor(whole)
        lines = measures.long_lines(ours.values())
        marked = len(measures.with_markup(lines))
        _row(
            name,
            f"{len(lines):,}",
            f"{marked} ({_percent(marked, len(lines), 3)})",
            broken,
            _markup_share(peer),
            _percent(*measures.prose_kept(measures.without_marked_lines(peer), ours)),
            _percent(*measures.prose_kept(peer, ours)),
        )


def unknown_templates() -> None:
    seen, unknown = Counter(), Counter()
    for dump in [*inputs.dumps(), *inputs.minidumps()]:
        dialect, occurrences = templates.in_prose(dump)
        for occurrence in occurrences:
            seen[occurrence.in_second_half] += 1
            unknown[occurrence.in_second_half] += templates.is_unknown(occurrence, dialect)
    _header("pages of each dump", "templates in prose", "unknown")
    _row("first half", f"{seen[False]:,}", unknown[False])
    _row("second half", f"{seen[True]:,}", unknown[True])
    _row("all", f"{seen.total():,}", unknown.total())


def foreign_paragraphs() -> None:
    texts = languages.flores("devtest")
    shares = languages.removed_shares(texts)
    _header("FLORES languages", "own paragraphs removed", "of a major language", "of any other language")
    _row(len(texts), f"{shares['own']:.2%}", f"{shares['major']:.0%}", f"{shares['other']:.0%}")


def speed() -> None:
    """Megabytes of XML per CPU second. Each extractor's time on a dump without pages is taken off."""
    dumps = [dump for dump in inputs.dumps() if dump.stat().st_size > SMALLEST_TIMED_BYTES]
    empty = inputs.without_pages(dumps[0])
    start_up = {
        name: min(extractors.cpu_seconds(run, empty) for _ in range(2)) for name, run in TIMED.items()
    }
    _header("dump", "MB", *TIMED, "wv157 / faster peer")
    totals = Counter()
    for dump in dumps:
        seconds = {name: extractors.cpu_seconds(run, dump) - start_up[name] for name, run in TIMED.items()}
        _speed_row(dump.stem, dump.stat().st_size, seconds)
        totals.update(seconds)
    _speed_row("all", sum(dump.stat().st_size for dump in dumps), totals)


def _speed_row(name: str, size: int, seconds: dict[str, float]) -> None:
    ratio = min(seconds["wikiextractor"], seconds["gensim"]) / seconds["wv157"]
    _row(name, f"{size / 1e6:.1f}", *(f"{size / 1e6 / seconds[name]:.1f}" for name in TIMED), f"{ratio:.1f}x")


def sample() -> None:
    out = inputs.FOLDER / "sample"
    shutil.rmtree(out, ignore_errors=True)
    started = time.perf_counter()
    command = [sys.executable, "-m", "wv157", "wiki", "sample", inputs.wiki_folder(), "--out", out]
    summary = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    _header("wv157 wiki sample on every dump", "seconds")
    _row(summary.partition(":")[0], f"{time.perf_counter() - started:.1f}")


def _extract(dumps: list[Path]) -> tuple[dict[str, str], int]:
    """Our text by title, as `inputs.merged` names it, and the lines that we dropped as broken markup."""
    texts, dropped = {}, Counter()
    for dump in dumps:
        prefix = f"{dump.stem} " if len(dumps) > 1 else ""
        texts |= {prefix + title: text for title, text in extractors.ours(dump, dropped).items()}
    return texts, dropped["broken_markup"]


def _markup_share(texts: dict[str, str]) -> str:
    lines = measures.long_lines(texts.values())
    return _percent(len(measures.with_markup(lines)), len(lines))


def _percent(part: int, whole: int, digits: int = 1) -> str:
    return f"{part / whole:.{digits}%}" if whole else "-"


def _header(*columns: str) -> None:
    print()
    _row(*columns)
    _row(*["---"] * len(columns))


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    parts = {
        "quality": quality,
        "templates": unknown_templates,
        "languages": foreign_paragraphs,
        "speed": speed,
        "sample": sample,
    }
    if set(sys.argv[1:]) - set(parts):
        sys.exit(__doc__)
    for part in sys.argv[1:] or parts:
        parts[part]()
