"""What a task of deduplication has written and counted."""

from collections import Counter
from collections.abc import Mapping

from pydantic import Field

from wv157.output import layout
from wv157.output.records import CorpusStep, CorpusSummary
from wv157.pipeline.receipts import Receipt


class Account(Receipt):
    summaries: dict[str, CorpusSummary] = Field(default_factory=dict)
    """By language."""
    duplicates: dict[str, Counter[str]] = Field(default_factory=dict)
    """By language and input. Every task has these for most languages, and a summary is slow to add."""

    def add(self, code: str, summary: CorpusSummary) -> None:
        if self.summaries.setdefault(code, summary) is not summary:
            self.summaries[code].add(summary)

    def add_to(self, steps: Mapping[str, CorpusStep]) -> None:
        """Other languages than those of `steps` are left out."""
        for code in self.summaries.keys() & steps.keys():
            steps[code].summary.add(self.summaries[code])
        for code in self.duplicates.keys() & steps.keys():
            for key, count in self.duplicates[code].items():
                steps[code].summary.dropped.setdefault(key, Counter())["duplicate"] += count
        for name, stamp in sorted(self.files.items()):  # Two threads added them.
            if step := steps.get(str(layout.shard_language(name))):
                step.files[name] = stamp
