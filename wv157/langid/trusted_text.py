"""Reads trusted text, word lists and background text, and says which trusted lines are held out."""

import heapq
import re
import shutil
import tarfile
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import BinaryIO, cast

import xxhash

from wv157 import languages
from wv157.config.lid import MOST_LINES
from wv157.config.sources import SourceSettings
from wv157.errors import ConfigError, InputError
from wv157.progress import Progress, silent
from wv157.sources.listing import list_units
from wv157.sources.reading import read_pages
from wv157.sources.unit import Unit
from wv157.storage import Storage, decompressed, file_name, redact
from wv157.storage.lines import read_lines
from wv157.storage.scratch import scratch_dir

UNITS_PER_LANGUAGE = 4
"""How many files, or ranges of a large dump, a language's trusted text is drawn from."""
MOST_UNIT_LINES = 200_000
"""A dump that cannot be split into ranges is one unit, of which only the start is read."""
MOST_BACKGROUND_LINES = 200_000
HELD_OUT_SHARE = 0.2
MOST_HELD_OUT = 400
FEWEST_LINES = 40
"""With fewer lines, none is held out."""
MOST_ARCHIVE_BYTES = 4 << 30
_ARCHIVE = re.compile(r"\.(tgz|tar(\.(gz|bz2|xz|zst))?)$", re.IGNORECASE)
_HIDDEN = re.compile(r"(^|/)(\.[^./]|_[^/]*$)")
_NOT_TEXT = (
    "readme", "license", "licence", "contributing", "sources", "notes", "desktop", "thumbs", "metadata",
)  # fmt: skip


def held_out_start(size: int) -> int:
    """Where the lines to learn from end, and the lines to tune on start.

    Training and calibration split alike, so that no threshold is tuned on lines that the identifier has seen.
    The end of the text is held out in one piece, so that it is about other subjects than the rest.
    """
    return size if size < FEWEST_LINES else size - min(int(size * HELD_OUT_SHARE), MOST_HELD_OUT)


def split_held_out(lines: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    cut = held_out_start(len(lines))
    return lines[:cut], lines[cut:]


@contextmanager
def language_files(url: str, storage: Storage) -> Iterator[dict[str, list[str]]]:
    """The files of a folder or tar archive, by the language that starts their name: `zho_Hans.dev`."""
    if not _ARCHIVE.search(file_name(url)):
        yield _by_language(url, {file.url: redact(file.url) for file in storage.expand(url)})
        return
    with scratch_dir() as folder:
        names = dict(_unpacked(url, folder, storage))
        try:
            yield _by_language(url, names)
        except InputError as error:
            copy = next((copy for copy in names if copy in str(error)), None)
            if not copy:
                raise
            raise InputError(str(error).replace(copy, names[copy])) from None


def _unpacked(url: str, folder: Path, storage: Storage) -> Iterator[tuple[str, str]]:
    """A copy of each file, and its name in messages. An archive's own paths are never written to."""
    size = 0
    try:
        with decompressed(storage.open(url), url) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            for number, member in enumerate(tar):
                if (size := size + member.size + tarfile.BLOCKSIZE) > MOST_ARCHIVE_BYTES:
                    raise InputError(f"{redact(url)} holds over {MOST_ARCHIVE_BYTES >> 30} GiB: unpack it")
                name = f"{redact(url)}/{member.name.removeprefix('./')}"
                if member.isdir() or _HIDDEN.search(member.name):
                    continue
                if not member.isfile():
                    raise InputError(f"{name} is a link or a device, not text: unpack the archive")
                with (copy := folder / f"{number}.copy").open("wb") as file:
                    shutil.copyfileobj(cast(BinaryIO, tar.extractfile(member)), file)
                yield str(copy), name
            # tarfile takes a cut header for the end, where a whole archive has a block of zeros.
            if tar.fileobj.tell() < tar.offset + tarfile.BLOCKSIZE:
                raise tarfile.ReadError("unexpected end of data")
    except tarfile.TarError as error:
        raise InputError(f"{redact(url)}: not a whole tar archive ({error})") from None


def _by_language(source: str, names: Mapping[str, str]) -> dict[str, list[str]]:
    # Beside FLORES-200's dev set, its devtest is left for tests.
    has_dev = any("/dev/" in name and name.endswith(".dev") for name in names.values())
    found = defaultdict(list)
    for url, name in sorted(names.items(), key=lambda item: item[1]):
        stem = name.rpartition("/")[2].partition(".")[0]
        if stem.lower().startswith(_NOT_TEXT) or (has_dev and "/devtest/" in name):
            continue
        try:
            found[languages.resolve(stem)].append(url)
        except ConfigError as error:
            raise ConfigError(f"{name} must be named for its language: {error}") from None
    if not found:
        raise ConfigError(f"{redact(source)}: no <language>.txt files")
    return dict(found)


def read_texts(
    source: str, storage: Storage, most_lines: int = MOST_LINES, progress: Progress = silent
) -> dict[str, list[str]]:
    """Up to `most_lines` lines for each language of the folder or archive, from all through its files."""
    texts = {}
    with language_files(source, storage) as files:
        for done, (language, urls) in enumerate(sorted(files.items()), start=1):
            most = max(most_lines // len(urls), 1)
            texts[language] = interleaved([spread(read_lines(url, storage), most) for url in urls])
            if not texts[language]:
                raise InputError(f"{redact(urls[0])} holds no text")
            progress("Reading text", done, len(files), "languages")
    return texts


def interleaved(samples: Iterable[Sequence[str]]) -> list[str]:
    """One text, whose held-out end has lines of each sample, and so of each script."""
    if len(samples := [sample for sample in samples if sample]) == 1:
        return list(samples[0])
    return [line for line in chain.from_iterable(zip_longest(*map(reversed, samples))) if line][::-1]


def fold_dialects(texts: Mapping[str, list[str]], asked: Container[str]) -> dict[str, list[str]]:
    """Give each dialect's text to its language, if that has text too, unless the dialect is `asked` for.

    A language's dialects together add about as many lines as one of them has.
    """
    folded = {
        name: code for name, code in languages.folded_dialects(asked).items() if {name, code} <= {*texts}
    }
    kept = {code: lines for code, lines in texts.items() if code not in folded}
    for code in set(folded.values()):
        dialects = [texts[name] for name in folded if folded[name] == code]
        shares = (lines[start :: len(dialects)] for start, lines in enumerate(dialects))
        kept[code] = interleaved([texts[code], *shares])
    return kept


def spread(lines: Iterable[str], most: int) -> list[str]:
    """Evenly spaced lines, in order, in bounded memory."""
    kept, step = [], 1
    for number, line in enumerate(lines):
        if number % step == 0:
            kept.append(line)
            if len(kept) == 2 * most:
                kept, step = kept[::2], 2 * step
    return kept if len(kept) <= most else [kept[index * len(kept) // most] for index in range(most)]


def read_word_lists(folder: str, storage: Storage) -> dict[str, list[str]]:
    """A word a line, the most telling first. Counts beside the words do no harm: digits are never words."""
    with language_files(folder, storage) as files:
        return {
            language: [line for url in urls for line in read_lines(url, storage) if not line.startswith("#")]
            for language, urls in files.items()
        }


def sample_pages(lines: Iterable[tuple[str, str]], most: int) -> list[str]:
    """Up to `most` of the (page address, line) pairs' lines, by whole pages, each in its own order.

    The pages are those whose addresses have the lowest hashes: a random sample that is the same every time.
    """
    lowest = heapq.nsmallest(most, lines, key=lambda pair: xxhash.xxh3_64_intdigest(pair[0].encode()))
    return [line for _, line in lowest]


def read_dumps(
    patterns: Sequence[str], storage: Storage, most_lines: int = MOST_LINES, progress: Progress = silent
) -> dict[str, list[str]]:
    """Up to `most_lines` paragraphs of each language's Wikipedia, sampled as a run samples them."""
    sources = SourceSettings(wiki_dump=tuple(patterns))
    units = defaultdict(list)
    for unit in sorted(list_units(sources, storage), key=lambda unit: unit.rank):
        units[unit.language or languages.UNDETERMINED].append(unit)

    def lines_of(language: str) -> Iterator[tuple[str, str]]:
        count = 0
        for number, unit in enumerate(units[language]):
            if number >= UNITS_PER_LANGUAGE and count >= most_lines:
                return
            for pair in islice(_page_lines(unit, sources, storage), max(MOST_UNIT_LINES, most_lines)):
                count += 1
                yield pair

    texts = {}
    for done, language in enumerate(sorted(units), start=1):
        texts[language] = sample_pages(lines_of(language), most_lines)
        progress("Reading dumps", done, len(units), "languages")
    return {language: lines for language, lines in texts.items() if lines}


def read_background(patterns: Sequence[str], storage: Storage, min_bytes: int) -> list[str]:
    """Long lines of WET or plain text files, an equal number from the start of each."""
    urls = [file.url for pattern in patterns for file in storage.expand(pattern)]
    wet = tuple(url for url in urls if ".wet" in file_name(url).lower())
    sources = SourceSettings(wet=wet, text=tuple(url for url in urls if url not in wet))
    units = list_units(sources, storage)[: MOST_BACKGROUND_LINES // 1_000]
    lines: list[str] = []
    for unit in units:
        long = (line for _, line in _page_lines(unit, sources, storage) if len(line.encode()) > min_bytes)
        lines += islice(long, MOST_BACKGROUND_LINES // len(units))
    return lines


def _page_lines(unit: Unit, sources: SourceSettings, storage: Storage) -> Iterator[tuple[str, str]]:
    for page in read_pages(unit, sources, storage, Counter()):
        lines = map(str.strip, page.body.decode(errors="replace").split("\n"))
        yield from ((page.url, line) for line in lines if line)
