"""`wv157 run`, and the flags that it shares with `plan` and `submit`."""

from collections.abc import Mapping
from typing import Any

import click

from wv157.cli.bars import progress_bars
from wv157.cli.options import Command, SectionedCommand, given, section_options
from wv157.cli.runs.summary import print_summary
from wv157.config.run import SECTIONS, RunSettings, with_config
from wv157.config.storage import StorageSettings
from wv157.storage import Storage, redact

_config_option = click.option("--config", metavar="FILE.toml", help="Read settings from a file. Flags win.")


def run_options(command: Command) -> Command:
    for name, section in reversed([*SECTIONS.items()]):
        heading = f"{RunSettings.model_fields[name].title} ([{name}] in a config file)"
        command = section_options(section, heading=heading)(command)
    command = section_options(RunSettings)(command)
    return _config_option(command)


def settings_from(flags: Mapping[str, Any], **defaults: Any) -> RunSettings:
    """Flags win over the config file, which wins over `defaults`."""
    tables = {name: given(section, flags) for name, section in SECTIONS.items()}
    config, storage = flags.get("config") or "", Storage(StorageSettings.checked(tables["storage"]))
    values = given(RunSettings, flags) | tables
    return with_config(values, redact(config), lambda: storage.open(config), **defaults)


@click.command("run", cls=SectionedCommand)
@run_options
def command(**flags: Any) -> None:
    """Turn crawls, Wikipedia or any text into corpora and vectors.

    A second run on the same OUT skips what is done, and redoes what a changed setting or input affects.

    \b
    wv157 run --crawl latest --max-files 200 --wikipedia --lang br,cy --contact you@example.org --out run
    """
    settings = settings_from(flags)
    from wv157 import pipeline

    with progress_bars() as progress:
        stats = pipeline.run(settings, progress)
    print_summary(stats, settings)
