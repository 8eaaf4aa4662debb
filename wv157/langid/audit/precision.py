"""The precision that a speaker's marks give, for each source and for a whole language."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

_Z = 1.959964  # 95% of a normal distribution lies this near its mean.


@dataclass(frozen=True)
class AuditScore:
    language: str
    sources: str
    """`all`, `crawled` for the lines that are not from Wikipedia, or one source."""
    right: int
    wrong: int
    unmarked: int
    precision: float | None
    low: float
    high: float
    """The 95% Wilson interval."""


@dataclass
class SourceSample:
    """The rows of one language and source."""

    marks: Counter[str] = field(default_factory=Counter)
    sizes: Counter[int | None] = field(default_factory=Counter)
    """How many rows state each size of the source. They differ if two runs' sheets were joined."""

    @property
    def marked(self) -> int:
        return self.marks["right"] + self.marks["wrong"]

    @property
    def weight(self) -> int:
        """A sheet without sizes is a uniform sample, so there each mark weighs the same."""
        return self.sizes.most_common(1)[0][0] or self.marked


def scores_of(language: str, strata: Mapping[str, SourceSample]) -> Iterator[AuditScore]:
    yield _score(language, "all", [*strata.values()])
    crawled = [stratum for source, stratum in strata.items() if source not in ("wikipedia", "")]
    if 0 < len(crawled) < len(strata):
        yield _score(language, "crawled", crawled)
    if len(strata) > 1:
        yield from (_score(language, source, [strata[source]]) for source in sorted(strata) if source)


def _score(language: str, sources: str, strata: Sequence[SourceSample]) -> AuditScore:
    marks = sum((stratum.marks for stratum in strata), Counter[str]())
    counts = language, sources, marks["right"], marks["wrong"], marks["unmarked"]
    if not (marked := [stratum for stratum in strata if stratum.marked]):
        return AuditScore(*counts, None, 0.0, 1.0)
    weight = sum(stratum.weight for stratum in marked)
    precision = sum(stratum.weight * stratum.marks["right"] / stratum.marked for stratum in marked) / weight
    # Kish's effective sample size: unequal weights make the marks worth fewer.
    low, high = _wilson(precision, weight**2 / sum(stratum.weight**2 / stratum.marked for stratum in marked))
    # A source without marks could be all right or all wrong.
    known = weight / sum(stratum.weight for stratum in strata)
    return AuditScore(*counts, precision, known * low, known * high + (1 - known))


def _wilson(share: float, count: float) -> tuple[float, float]:
    """SciPy's takes only whole counts."""
    centre = share + _Z**2 / (2 * count)
    half = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2))
    scale = 1 + _Z**2 / count
    return (centre - half) / scale if share > 0 else 0.0, (centre + half) / scale if share < 1 else 1.0
