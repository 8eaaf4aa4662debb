import random
import weakref
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest

from wv157.errors import InputError
from wv157.output.folder import Folder
from wv157.pipeline.corpus.deduplicate import _lanes, spread
from wv157.pipeline.corpus.deduplicate.mail import Hop, LostMail, route
from wv157.storage import Storage

SCHEMA = pa.schema([("to", pa.int64()), ("text", pa.string())])


@pytest.fixture
def draft(tmp_path):
    return Folder(str(tmp_path), Storage())


def send(hop, sender, table):
    hop.send(sender, table, np.arange(len(table)), table["to"].to_numpy())


def rows_for(receivers, sender):
    return pa.table([receivers, [f"{n} from {sender}" for n in range(len(receivers))]], SCHEMA)


@pytest.mark.parametrize("seed", range(60))
def test_every_row_reaches_its_receiver_once_in_any_number_of_hops(draft, seed):
    chance = random.Random(seed)
    senders, receivers = chance.randint(1, 14), chance.randint(1, 14)
    hops = route(Hop(draft, "x", SCHEMA, senders, receivers), chance.choices([1, 2, 3], k=seed % 4))
    tables = [rows_for(chance.choices(range(receivers), k=chance.randrange(12)), n) for n in range(senders)]
    for sender, table in enumerate(tables):
        send(hops[0], sender, table)
    for before, hop in pairwise(hops):
        for task in range(hop.senders):
            send(hop, task, before.receive(task))
    sent = pa.concat_tables(tables).to_pylist()
    for receiver in range(receivers):
        assert hops[-1].receive(receiver).to_pylist() == [row for row in sent if row["to"] == receiver]


@pytest.mark.parametrize(("tasks", "hops", "blocks"), [(256, 1, 256), (1600, 2, 40), (60_000, 3, 40)])
def test_a_task_reads_few_blocks_however_many_tasks_there_are(draft, tasks, hops, blocks):
    way = route(Hop(draft, "x", SCHEMA, tasks, tasks), _lanes(tasks))
    assert len(way) == hops and max(hop.receivers for hop in way) < 1.03 * tasks
    assert max(len(hop.senders_to(task)) for hop in way for task in range(hop.receivers)) == blocks


def test_any_changed_or_missing_byte_is_noticed(draft, tmp_path):
    hop = Hop(draft, "x", SCHEMA, 2, 3)
    for sender in range(2):
        send(hop, sender, rows_for([0, 2], sender))
    path = tmp_path / hop.file(1)
    whole = path.read_bytes()
    places = [*range(24), *range(32, 80), *range(80, len(whole), 23)]  # An empty block's start is unused.
    flipped = [whole[:at] + bytes([whole[at] ^ 128]) + whole[at + 1 :] for at in places]
    for content in [*flipped, whole[:-1], whole[:30], b"", bytes(len(whole)), draft.read(hop.file(0))]:
        path.write_bytes(content)
        with pytest.raises(LostMail) as lost:
            [*map(hop.receive, range(3))]
        assert lost.value.args == (hop.file(1),)


def test_a_file_that_is_out_of_reach_is_not_taken_for_damaged(draft, monkeypatch):
    def fail(*_):
        raise InputError("HTTP 503, after 9 attempts")

    hop = Hop(draft, "x", SCHEMA, 1, 1)
    send(hop, 0, rows_for([0], 0))
    monkeypatch.setattr(Storage, "read", fail)
    with pytest.raises(InputError, match="503"):
        hop.receive(0)


def test_a_worker_holds_on_to_nothing_that_it_has_sent(draft):
    hop, ranks = Hop(draft, "x", spread._LETTERS, 1, 1), np.arange(1000, dtype=np.uint64)
    sent = weakref.ref(ranks)
    spread._post(hop, 0, [(0, "ranks", ranks)])
    del ranks
    assert sent() is None
    assert spread._mail(hop, 0)["ranks"][0][1].tolist() == [*range(1000)]
