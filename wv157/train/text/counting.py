"""Exact word counts, and the vocabulary that they give."""

from collections.abc import ItemsView, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from wv157.config.train import TrainSettings
from wv157.errors import TooLittleText
from wv157.model.subwords import END_OF_LINE
from wv157.native import _train
from wv157.progress import Progress
from wv157.storage import Storage
from wv157.train.text.reading import map_blocks, require_utf8

CANDIDATES_PER_WORD = 10
FEWEST_CANDIDATES = 1_000_000
"""Counting holds at most `max(FEWEST_CANDIDATES, CANDIDATES_PER_WORD * max_vocab)` distinct words."""


@dataclass(frozen=True, eq=False)
class Vocabulary:
    words: list[str]
    """The most frequent first, and equally frequent ones in order of code points."""
    counts: np.ndarray
    rare: int = 0
    """This many of the last words are learnt from, through their n-grams, but not published."""

    @property
    def published(self) -> "Vocabulary":
        count = len(self.words) - self.rare
        return Vocabulary(self.words[:count], self.counts[:count])

    def kept_shares(self, tokens: int, t: float) -> np.ndarray:
        """Each word's chance to survive fastText's subsampling. `tokens` counts the words left out too."""
        ratios = t * tokens / self.counts
        return np.minimum(np.sqrt(ratios) + ratios, 1).astype(np.float32)


class _TableCounts(Mapping[str, int]):
    """Choosing a vocabulary needs only their ranking, and a dict of millions of words takes seconds."""

    def __init__(self, table: _train.WordTable, least: int, lines: int) -> None:
        self._table, self._least, self._lines = table, least, lines

    @cached_property
    def _all(self) -> dict[str, int]:
        return self._table.counts(self._least) | {END_OF_LINE: self._lines}

    def __getitem__(self, word: str) -> int:
        return self._lines if word == END_OF_LINE else self._all[word]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)

    def items(self) -> ItemsView[str, int]:
        return self._all.items()

    def ranked(self, least: int) -> tuple[list[str], np.ndarray]:
        return self._table.ranked(max(least, self._least))


def count_words(lines: Iterable[bytes]) -> dict[str, int]:
    """Count the tokens of lines, or of blocks of whole lines, with one `</s>` a line that is not empty."""
    table = _train.WordTable()
    for block in lines:
        table.count(block)
    return table.counts()


def count_shards(
    shards: Sequence[str],
    settings: TrainSettings,
    storage: Storage,
    threads: int,
    progress: Progress,
    rare_too: bool = False,
) -> tuple[Mapping[str, int], int]:
    """The counts of the words that may enter the vocabulary, and the number of tokens."""
    limit = max(FEWEST_CANDIDATES, CANDIDATES_PER_WORD * settings.max_vocab)
    table = _train.WordTable()
    total, pruned = 0, False
    for url in shards:
        before, invalid = total, 0
        for counted, tokens, dropped in map_blocks(_count_block, [url], storage, threads):
            table.add_counts(counted, new_words=True)
            total += tokens
            invalid += dropped["invalid_utf8"]
            if len(table) > limit:
                table.keep_most_frequent(limit // 2)
                pruned = True
            progress("Counting words", total, None, "tokens")
        require_utf8(url, total - before, invalid)
    progress("Counting words", total, total, "tokens")
    if pruned:  # A word that was pruned and came back has lost part of its count.
        table.keep_most_frequent(2 * settings.max_vocab)
        candidates, table, done = table, _train.WordTable(), 0
        table.add_words([END_OF_LINE, *candidates.counts()])
        for counted, tokens, _ in map_blocks(_count_block, shards, storage, threads):
            table.add_counts(counted, new_words=False)
            done += tokens
            progress("Counting the frequent words again", done, total, "tokens")
    lines = table.count_of(END_OF_LINE)
    table.keep_most_frequent(settings.max_vocab)
    return _TableCounts(table, 1 if rare_too else lowest_count(settings, total), lines), total


def lowest_count(settings: TrainSettings, tokens: int) -> int:
    """Rarer words need not be counted."""
    return 1 if settings.architecture(tokens) == "joint" else settings.min_count


def _count_block(block: bytes) -> tuple[_train.WordTable, int, dict[str, int]]:
    table = _train.WordTable()
    return table, *table.count(block)


def choose_vocabulary(counts: Mapping[str, int], settings: TrainSettings) -> Vocabulary:
    """`</s>` is always among the words, since it is how the trainer knows where lines end."""
    words, numbers = _ranked(counts, settings.min_count)
    if END_OF_LINE in words:
        place = words.index(END_OF_LINE)
        del words[place]
        numbers = np.delete(numbers, place)
    if len(words) < 2:
        raise TooLittleText(
            f"too little text to train on: fewer than 2 words occur at least {settings.min_count} times "
            "(--min-count)"
        )
    del words[settings.max_vocab - 1 :]
    numbers, lines = numbers[: len(words)], counts.get(END_OF_LINE) or 1
    place = int(np.count_nonzero(numbers >= lines))
    words.insert(place, END_OF_LINE)
    return Vocabulary(words, np.insert(numbers, place, lines))


def _ranked(counts: Mapping[str, int], least: int) -> tuple[list[str], np.ndarray]:
    """The words that occur at least so often, in a vocabulary's order, and their counts."""
    if isinstance(counts, _TableCounts):
        return counts.ranked(least)
    numbers = np.fromiter(counts.values(), np.int64, len(counts))
    enough = numbers >= least
    return _train.rank_words(list(compress(counts, enough.tolist())), numbers[enough])


def with_rare_words(
    vocabulary: Vocabulary, counts: Mapping[str, int], shortest: int, most: int
) -> Vocabulary:
    """Adds the next commonest words, up to `most` in all. Equally frequent ones come all or not at all."""
    known = set(vocabulary.words)
    others = {word: count for word, count in counts.items() if word not in known and len(word) >= shortest}
    rare, numbers = _ranked(others, 0)
    room = max(most - len(known), 0)
    size = int(np.count_nonzero(numbers > numbers[room])) if len(rare) > room else len(rare)
    return Vocabulary(vocabulary.words + rare[:size], np.append(vocabulary.counts, numbers[:size]), size)
