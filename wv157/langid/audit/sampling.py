"""Draws a seeded, uniform sample of each language's sources, reading text only where the sample falls."""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import pyarrow.compute as pc

from wv157.errors import ConfigError
from wv157.langid.audit.sheet import SampledLine
from wv157.output.folder import Folder
from wv157.output.guards import require_whole_corpus
from wv157.output.layout import corpus_shards
from wv157.output.privacy import public_url
from wv157.progress import Progress, silent
from wv157.storage import Storage, redact
from wv157.storage.parquet import open_parquet, read_row_groups


def sample_corpus(
    out: str, wanted: Collection[str], size: int, seed: int, storage: Storage, progress: Progress = silent
) -> list[SampledLine]:
    """`size` lines of each wanted language (of all, if none is named), shared equally among its sources."""
    shards = corpus_shards(out, storage)
    if missing := set(wanted) - shards.keys():
        raise ConfigError(f"{redact(out)} has no corpus for {', '.join(sorted(missing))}")
    sample = []
    for done, language in enumerate(sorted(wanted or shards), start=1):
        require_whole_corpus(Folder(out, storage), language, shards[language])
        generator = random.Random(f"{seed} {language}")
        lines = list(_sample(language, shards[language], size, generator, storage))
        generator.shuffle(lines)  # so that a half-marked sheet is a fair sample too
        sample += lines
        progress("Sampling", done, len(wanted or shards), "languages")
    return sample


def _sample(
    language: str, urls: Sequence[str], size: int, generator: random.Random, storage: Storage
) -> Iterator[SampledLine]:
    groups = [(url, *group) for url in urls for group in enumerate(_lines_by_source(url, storage))]
    sizes = sum((counts for _, _, counts in groups), Counter[str]())
    chosen = {
        source: sorted(generator.sample(range(sizes[source]), quota))
        for source, quota in _quotas(sizes, size)
    }
    before: Counter[str] = Counter()
    for url, group, counts in groups:
        places = {
            source: [n - before[source] for n in own if 0 <= n - before[source] < counts[source]]
            for source, own in chosen.items()
        }
        before += counts
        if any(places.values()):
            with open_parquet(url, storage) as shard:
                lines = shard.read_row_group(group, ["text", "source", "url"])
            for source in filter(places.get, places):
                for row in lines.filter(pc.equal(lines["source"], source)).take(places[source]).to_pylist():
                    address = public_url(row["url"] or "")
                    yield SampledLine(language, row["text"], source, address, sizes[source])


def _lines_by_source(url: str, storage: Storage) -> Iterator[Counter[str]]:
    """For each row group."""
    for lines in read_row_groups(url, storage, ["source"]):
        yield Counter({row["values"]: row["counts"] for row in pc.value_counts(lines["source"]).to_pylist()})


def _quotas(sizes: Counter[str], size: int) -> Iterator[tuple[str, int]]:
    """Equal shares of at least one line. What a small source cannot fill goes to the others."""
    for done, source in enumerate(sorted(sizes, key=lambda source: (sizes[source], source))):
        quota = min(sizes[source], max(size // (len(sizes) - done), 1))
        size -= quota
        yield source, quota
