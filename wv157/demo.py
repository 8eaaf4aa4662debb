"""The demo's inputs: Wikipedia excerpts and news that gensim ships, and an identifier made from them."""

import io
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from warcio.warcwriter import WARCWriter

from wv157.config.lid import NO_TRUSTED, LidTrainSettings
from wv157.config.run import RunSettings
from wv157.errors import ConfigError
from wv157.evaluate.known import in_gensim
from wv157.langid.identifier_training import train_identifier
from wv157.progress import Progress, silent
from wv157.sources.wiki_dump import read_articles
from wv157.storage import decompressed

DUMPS = {
    "en": "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2",
    "bg": "bgwiki-latest-pages-articles-shortened.xml.bz2",
}
NEWS = "lee_background.cor"
MENU = "Home\nNews\nContact us"
FOOTER = (
    "This site uses cookies to remember your settings and to count its visitors. "
    "By reading on you agree that we may store them on your computer."
)
_MARKER = "wv157-demo.txt"


def prepare(folder: Path, progress: Progress = silent) -> RunSettings:
    """Write the demo's WET file and identifier under `folder`, and return the settings of its run."""
    _claim(folder)
    identifier, wet = folder / "lid.bin", folder / "crawl.warc.wet.gz"
    if not identifier.exists():
        trusted = {language: _paragraphs(Path(in_gensim(name))) for language, name in DUMPS.items()}
        _write_wet(wet, Path(in_gensim(NEWS)).read_text("utf-8").splitlines(), trusted)
        train_identifier(trusted, str(identifier), LidTrainSettings(dim=16, bucket=100_000), progress)
    return RunSettings.checked(
        {
            "out": str(folder / "out"),
            "lang": list(DUMPS),
            "sources": {"wiki_dump": [in_gensim(name) for name in DUMPS.values()], "wet": [str(wet)]},
            "lid": {"lid_model": str(identifier), "trusted": NO_TRUSTED},
        }
    )


def _claim(folder: Path) -> None:
    if folder.is_dir() and any(folder.iterdir()) and not (folder / _MARKER).exists():
        raise ConfigError(f"{folder} holds other files: choose an empty folder with --out")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).write_text("`wv157 demo` made this folder. It can be deleted.\n")


def _paragraphs(dump: Path) -> list[str]:
    with decompressed(dump.open("rb"), dump.name) as stream:
        return [line for article in read_articles(stream, Counter()) for line in article.text.splitlines()]


def _write_wet(path: Path, stories: Sequence[str], wikipedia: Mapping[str, Sequence[str]]) -> None:
    """A tiny crawl with the web's habits: menus, a footer on every page, and text copied from Wikipedia."""
    chance = random.Random(0)
    with path.open("wb") as file:
        writer = WARCWriter(file)
        for number, story in enumerate(stories):
            copied = [chance.choice(lines) for lines in wikipedia.values() if chance.random() < 0.2]
            body = "\n".join([MENU, story, *copied, FOOTER]).encode()
            url = f"https://news{number % 7}.example/{number}"
            writer.write_record(
                writer.create_warc_record(url, "conversion", io.BytesIO(body), len(body), "text/plain")
            )
