"""The files that follow from a model are written again from it, never by training."""

from wv157.model.binfile import read_bin
from wv157.output import layout
from wv157.output.records import Stamp
from wv157.output.store import Store
from wv157.train.publishing import training_record, write_vec_gz

BLOCK_WORDS = 20_000


def remake_derived_files(store: Store, code: str) -> None:
    folder, step = store.folder, store.languages[code].model
    assert step is not None
    stamps: dict[str, Stamp] = {}
    if (name := layout.training_record(code)) in store.damaged:
        with folder.create(name, stamps) as file:
            file.write(training_record(step.vectors))
    if (name := layout.text_vectors(code)) in store.damaged:
        with (
            folder.storage.local_copy(folder.url(layout.model(code))) as path,
            folder.create(name, stamps) as file,
        ):
            model = read_bin(path)
            words = model.words
            blocks = (
                model.word_vectors(words[at : at + BLOCK_WORDS]) for at in range(0, len(words), BLOCK_WORDS)
            )
            write_vec_gz(file, words, blocks, model.header.dim)
    if stamps:
        step.files |= stamps
        store.damaged -= stamps.keys()
        store.save(code)
