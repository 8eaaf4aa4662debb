"""The cap on one site's share of a language's training. The corpus keeps every line."""

from bisect import bisect_left
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from wv157.corpus.sites.addresses import hosts_of, is_cappable, sites_of
from wv157.output.records import CorpusSummary

REASON = "site_cap"
LEAST_TRAINED_BYTES = 10**9
"""A small language gains more from a large site's text, even on one subject, than from balance."""
LEAST_GAIN = 0.25
"""A cut that stops at that floor must take this part off the largest site's share, or it only loses text."""
_SEED = 157  # Not the seed of the hash that orders the lines, or each shard would lose its end.


def capped_sites(corpus: CorpusSummary, max_share: float) -> dict[str, float]:
    """For each site that is cut, the part of it that is trained on. All are cut to one size."""
    sizes = corpus.sites.cappable if corpus.sites and max_share < 1 else {}

    def trained(limit: int) -> int:
        return corpus.bytes - sum(max(size - limit, 0) for size in sizes.values())

    largest = max(sizes.values(), default=0)
    limit = bisect_left(range(largest), True, key=lambda limit: limit > max_share * trained(limit))
    floor = bisect_left(range(largest), LEAST_TRAINED_BYTES, key=trained)
    if floor > limit and floor * corpus.bytes > (1 - LEAST_GAIN) * largest * trained(floor):
        return {}
    limit = max(limit, floor)
    parts = {site: float(f"{limit / size:.3g}") for site, size in sorted(sizes.items()) if size > limit}
    return {site: part for site, part in parts.items() if part < 1}


def left_out(lines: pa.Table, capped: Mapping[str, float]) -> np.ndarray:
    """The rows that are not trained on. A line's own text decides, so no division of the corpus matters."""
    sites = sites_of(hosts_of(lines["url"]))
    number = pc.index_in(sites, pa.array([*capped], sites.type))
    rows = np.flatnonzero(pc.and_(number.is_valid(), is_cappable(sites, lines["source"])))
    texts = lines["text"].take(rows).cast(pa.large_binary()).to_pylist()
    draws = np.array([xxhash.xxh3_64_intdigest(text, _SEED) for text in texts], np.uint64) / 2.0**64
    return rows[draws >= np.array([*capped.values()])[number.take(rows).to_numpy()]]
