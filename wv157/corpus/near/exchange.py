"""The search across tasks. Each borrows the sketches that lead its keys, and then judges its own lines.

A task names only its first few lines of each key, so a formula of ten million lines makes no task large.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from wv157.corpus.near.rule import Findings, judge
from wv157.corpus.near.sketches import SKETCH, as_words
from wv157.native import _near

SEARCH_BYTES_PER_LINE = 16 * _near.KEYS + SKETCH.itemsize
"""A line's keys, each with its rank, and its sketch. Lent sketches add more if lines share phrases."""
Mail = dict[str, list[tuple[int, np.ndarray]]]
"""By subject, each sender and what it sent."""
Outbox = Iterator[tuple[int, str, np.ndarray]]
"""The receiver, the subject and the content."""
_NO_RANKS = np.zeros(0, np.uint64)
_PAIR = np.dtype((np.uint64, 2))
_FORMS = {"nominees": _PAIR, "loans": np.dtype((np.uint64, 3)), "lent": _PAIR, "sketches": SKETCH}


@dataclass(frozen=True)
class Exchange:
    """The steps, in their order. Each of the `tasks` holds some lines, and is the umpire of some keys."""

    tasks: int
    sketches_of: Callable[[int], np.ndarray]
    """A task's own, in order of rank."""

    def nominate(self, task: int, _: Mail) -> Outbox:
        sketches, nominees = self.sketches_of(task), []
        for column in sketches["keys"].T:
            keys = np.ascontiguousarray(column)
            rows = _near.are_leaders(keys).view(bool)
            nominees.append(np.column_stack([keys[rows], sketches["rank"][rows]]))
        pairs = np.concatenate(nominees)
        yield from _send("nominees", pairs, (pairs[:, 0] >> np.uint64(1)) % np.uint64(self.tasks))

    def elect(self, task: int, mail: Mail) -> Outbox:
        """Ask the holder of each leader to lend it to those whose nominees it outranks."""
        if letters := mail.get("nominees"):
            senders = np.array([sender for sender, _ in letters], np.uint32)
            holders = senders.repeat([len(content) for _, content in letters])
            loans = _near.elect(_joined(mail, "nominees"), holders, self.tasks).reshape(-1, 4)
            yield from _send("loans", loans[:, :3], loans[:, 3])

    def lend(self, task: int, mail: Mail) -> Outbox:
        if "loans" in mail:
            sketches, loans = self.sketches_of(task), _joined(mail, "loans")
            rows, lent = np.searchsorted(sketches["rank"], loans[:, 0]), []
            for borrower, subject, own in _send("sketches", np.arange(len(loans)), loans[:, 1]):
                copies = _with_only_keys(sketches, rows[own], loans[own, 2])
                lent.append(np.column_stack([copies["rank"], np.full(len(copies), borrower, np.uint64)]))
                yield borrower, subject, copies
            yield task, "lent", np.concatenate(lent)

    def judge(self, task: int, mail: Mail) -> Outbox:
        """Also tell the borrowers which of the lent lines may go."""
        found = judge(self.sketches_of(task), _joined(mail, "sketches", np.zeros(0, SKETCH)))
        yield from ((task, subject, ranks) for subject, ranks in found._asdict().items())
        if "lent" in mail:
            lent = _joined(mail, "lent")
            lent = lent[np.isin(lent[:, 0], found.suspects)]
            yield from _send("suspects", lent[:, 0], lent[:, 1])


def losers(mail: Mail) -> np.ndarray:
    """After `Exchange.judge`, the ranks of a task's lines that go."""
    found = Findings(*(_joined(mail, subject) for subject in Findings._fields))
    return found.losers(np.concatenate([found.suspects, _joined(mail, "suspects")]))


def content_of(subject: str, letter: memoryview) -> np.ndarray:
    """What was sent, from its bytes."""
    return np.frombuffer(letter, _FORMS.get(subject, _NO_RANKS.dtype))


def _with_only_keys(sketches: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each of the `rows` once. Its other keys would change no verdict, and are over half of its bytes."""
    distinct, places = np.unique(rows, return_inverse=True)
    copies = as_words(sketches).take(distinct, axis=0).view(SKETCH).ravel()
    loans, columns = np.nonzero(copies["keys"][places] == keys[:, None])
    copies["keys"] = 0
    copies["keys"][places[loans], columns] = keys[loans]
    return copies


def _joined(mail: Mail, subject: str, none: np.ndarray = _NO_RANKS) -> np.ndarray:
    return np.concatenate([content for _, content in mail.get(subject, ())] or [none])


def _send(subject: str, rows: np.ndarray, receivers: np.ndarray) -> Outbox:
    order = np.argsort(receivers.astype(np.min_scalar_type(receivers.max(initial=0))), kind="stable")
    counts = np.bincount(receivers.astype(np.intp))
    for receiver, own in enumerate(np.split(rows.take(order, axis=0), np.cumsum(counts)[:-1])):
        if len(own):
            yield receiver, subject, own
