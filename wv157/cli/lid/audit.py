"""`wv157 lid audit`"""

import json
from dataclasses import asdict
from typing import Any

import click

from wv157.cli.bars import progress_bars
from wv157.cli.options import with_storage
from wv157.cli.tables import print_table
from wv157.errors import ConfigError, InputError
from wv157.langid.audit.precision import AuditScore
from wv157.langid.audit.sheet import MOST_SHEET_BYTES, score_sheet, write_sheet
from wv157.languages import resolve_all
from wv157.storage import Storage, redact


@click.command()
@click.argument("sheet")
@click.option("--from", "run", metavar="OUT", help="Write SHEET, with a sample of this run's corpus.")
@click.option("--lang", multiple=True, metavar="CODE,...", help="The languages to sample. Default: all.")
@click.option(
    "--lines",
    type=click.IntRange(1, 10_000),
    default=100,
    show_default=True,
    help="Per language, shared equally among its sources.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="Seed of the sample.")
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
@with_storage
def audit(sheet: str, run: str | None, lines: int, seed: int, storage: Storage, **flags: Any) -> None:
    """Have a speaker check a corpus.

    With --from, writes SHEET, a CSV file in which the speaker marks each line y or n. Without it, reads the
    marked SHEET and prints the precision of each language and source, with a 95% confidence interval.
    """
    wanted, name = resolve_all(flags["lang"]), redact(sheet)
    if run:
        from wv157.langid.audit.sampling import sample_corpus

        if storage.exists(sheet):
            raise ConfigError(f"{name} exists and may hold marks: name another file, or leave out --from")
        with progress_bars() as progress:
            sample = sample_corpus(run, wanted, lines, seed, storage, progress)
        storage.write(sheet, write_sheet(sample))
        click.echo(f"Wrote {len(sample):,} lines. Mark each y or n, then run: wv157 lid audit {name}")
        return
    if (storage.stat(sheet).size or 0) > MOST_SHEET_BYTES:
        raise InputError(f"{name} is over {MOST_SHEET_BYTES >> 20} MiB, too large for an audit sheet")
    scores = [row for row in score_sheet(storage.read(sheet), name) if not wanted or row.language in wanted]
    if flags["as_json"]:
        click.echo(json.dumps(list(map(asdict, scores)), indent=2))
    else:
        headers = ("language", "lines", "right", "wrong", "unmarked", "precision", "95% interval")
        print_table(headers, map(_cells, scores), numeric=range(2, 6))


def _cells(score: AuditScore) -> list[str]:
    cells = [score.language, score.sources, str(score.right), str(score.wrong), str(score.unmarked)]
    if score.precision is None:
        return [*cells, "-", "-"]
    return [*cells, f"{score.precision:.3f}", f"{score.low:.3f} to {score.high:.3f}"]
