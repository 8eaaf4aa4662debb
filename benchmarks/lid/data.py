"""The benchmark's texts. The design was chosen on FLORES dev and on the parts of the others left out here."""

import os
import re
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path

from tests.support.real_data import read_archive, read_flores
from wv157 import languages
from wv157.config.sources import SourceSettings
from wv157.errors import InputError
from wv157.sources.listing import list_units
from wv157.sources.reading import read_pages
from wv157.storage import Storage

BUILD = Path("build/bench/lid")


def data(name):
    return Path(os.environ["WV157_DATA"], name)


def long_lines(lines):
    return [line for line in map(str.strip, lines) if len(line.encode()) > 100]


@cache
def flores(split):
    """All 204 files. Two scripts of one language take turns, as `lid train` reads them."""
    files = defaultdict(list)
    for tag, lines in sorted(read_flores(data(""), split).items()):
        files[languages.from_iso(tag)].append(lines)
    return {code: list(chain.from_iterable(zip(*texts, strict=True))) for code, texts in files.items()}


@cache
def devtest():
    return {code: long_lines(lines) for code, lines in flores("devtest").items()}


@cache
def tatoeba():
    """The second half of each file. Its sentences are short, so neighbours are joined to pass 100 bytes."""
    texts = defaultdict(list)
    for name, text in sorted(read_archive(data("lid/tatoeba-laser-v1.tar.xz")).items()):
        if name.startswith("tatoeba."):
            sentences, line = text.splitlines(), ""
            for sentence in sentences[len(sentences) // 2 :]:
                line = f"{line} {sentence}".strip()
                if len(line.encode()) > 100:
                    texts[languages.from_iso(name.rpartition(".")[2])].append(line)
                    line = ""
    return dict(texts)


def pages(**source):
    """Each page's lines. Some of the real files are cut short."""
    settings, found = SourceSettings(**{kind: (str(data(name)),) for kind, name in source.items()}), []
    for unit in list_units(settings, Storage()):
        with suppress(InputError):
            for page in read_pages(unit, settings, Storage(), Counter()):
                found.append(
                    list(filter(None, map(str.strip, page.body.decode(errors="replace").split("\n"))))
                )
    return found


@cache
def dumps():
    """The second half of each small dump's long paragraphs, taken to be in the wiki's language."""
    texts = {}
    for path in sorted(data("wiki/minidumps").glob("*.xml.bz2")):
        code = path.name.partition(".")[0]
        lines = long_lines(chain.from_iterable(pages(wiki_dump=f"wiki/minidumps/{path.name}")))
        if lines and code != "simple":
            texts[code] = lines[len(lines) // 2 :]
    return texts


@cache
def sentences_by_article(dump):
    articles = pages(wiki_dump=f"wiki/{dump}")
    found = (
        long_lines(part for line in lines for part in re.split(r"(?<=[.।]) ", line)) for lines in articles
    )
    return [sentences for sentences in found if sentences]
