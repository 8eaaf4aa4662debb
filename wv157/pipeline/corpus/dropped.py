"""--keep-dropped: writes the lines that the filters dropped under the language whose funnel counts them."""

from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from wv157.corpus.accounts import Ledger
from wv157.corpus.parts import SCHEMA
from wv157.languages import UNDETERMINED
from wv157.output import layout
from wv157.output.folder import Folder
from wv157.output.records import CorpusStep, Stamp
from wv157.pipeline.context import Run
from wv157.pipeline.corpus.deduplicate import Piece
from wv157.pipeline.corpus.deduplicate.writing import write_dropped


def write_filtered_lines(
    run: Run, pieces: Sequence[Piece], ledger: Ledger, steps: Mapping[str, CorpusStep], draft: Folder
) -> None:
    """For the languages of `steps`, which also gain the files of lines that deduplication dropped."""
    wanted, codes = run.settings.lang, set(steps)
    main_languages = [
        ledger.main_language.get(key, UNDETERMINED) if item.source == "text" else None
        for key, item in ledger.inputs.items()
    ]

    def write(task: tuple[int, list[Piece]]) -> None:
        number, own = task
        tables = [
            _dropped(rows, wanted, main_languages[piece.input])
            for piece in own
            for rows in piece.rows(draft.storage)
        ]
        lines = pa.concat_tables(tables or [SCHEMA.empty_table()])
        for code in codes.intersection(pc.unique(lines["language"]).to_pylist()):
            found = lines.filter(pc.equal(lines["language"], code))
            write_dropped(draft, code, f"filters-{number:05}", found)

    tasks = run.tasks(pieces, [piece.size for piece in pieces], run.settings.corpus.shard_bytes)
    run.cluster.map("Writing dropped lines", write, [*enumerate(tasks)])
    for name, file in draft.list(layout.DROPPED).items():
        steps[str(layout.shard_language(name))].files[name] = Stamp(size=file.size)


def _dropped(rows: pa.Table, wanted: Sequence[str], main_language: str | None) -> pa.Table:
    """As the funnels count them. `main_language` is where a text file's other lines belong."""
    language, reason = rows["language"], rows["reason"]
    if main_language:
        stray = pc.equal(language, UNDETERMINED)
        if wanted:
            unwanted = pc.invert(pc.is_in(language, pa.array([*wanted, UNDETERMINED])))
            reason, stray = pc.if_else(unwanted, "other_language", reason), pc.or_(stray, unwanted)
        language = pc.if_else(stray, main_language, language)
    columns = {name: rows[name] for name in SCHEMA.names} | {"language": language, "reason": reason}
    return pa.table(columns, SCHEMA).filter(reason.is_valid())
