"""`wv157 report`"""

import click

from wv157.cli.options import with_storage
from wv157.errors import InputError
from wv157.output import layout
from wv157.storage import Storage, join


@click.command("report")
@click.argument("out")
@with_storage
def command(out: str, storage: Storage) -> None:
    """Write a folder's report, stats.json and cards again.

    OUT is the output folder of a run. Every run writes them, so this is for those that were deleted or that
    an older version wrote. It also checks the folder's files, and if any are damaged, it names them and
    exits with 1.
    """
    from wv157.report.files import rewrite_views

    damaged = rewrite_views(out, storage)
    click.echo(join(out, layout.REPORT))
    if damaged:
        raise InputError(f"the report is written, but files are missing or damaged: {len(damaged):,}")
