"""`wv157 lid predict` and `wv157 lid evaluate`"""

import json
import sys
from dataclasses import asdict
from typing import Any

import click

from wv157.cli.bars import progress_bars
from wv157.cli.options import given, preset_option, section_options, with_storage
from wv157.cli.tables import print_table
from wv157.config.lid import MOST_LINES, LidSettings
from wv157.errors import ConfigError
from wv157.languages import resolve_all
from wv157.storage import Storage

model_option = click.option(
    "--model",
    "--lid-model",
    metavar="PATH",
    help="A fastText identifier (.bin, .ftz) or `glotlid`. Default: lid.176.bin.",
)
max_lines_option = click.option(
    "--max-lines", type=click.IntRange(1), default=MOST_LINES, show_default=True, help="Most per language."
)
_profile_option = click.option(
    "--profile",
    "--lid-profile",
    metavar="DIR",
    help="A profile from `wv157 lid calibrate`, or a run's --out.",
)
_rule_options = section_options(
    LidSettings,
    only=(
        "lid_verifier",
        "calibrate",
        "trusted",
        "min_length",
        "length_unit",
        "min_score",
        "noise_filter",
        "script_filter",
    ),
)


def _settings(flags: dict[str, Any]) -> LidSettings:
    paths = {"lid_model": flags["model"], "lid_profile": flags["profile"]}
    return LidSettings.checked(given(LidSettings, flags) | paths, flags["preset"])


@click.command()
@model_option
@_profile_option
@_rule_options
@preset_option
@with_storage
def predict(storage: Storage, **flags: Any) -> None:
    """Judge each line of standard input as `wv157 run` would.

    Writes language, score and `keep` or `drop:REASON`, separated by tabs, one line for each line.
    """
    from wv157.langid.prediction import Predictor

    with progress_bars() as progress:
        predictor = Predictor.open(_settings(flags), storage, progress)
    for block in predictor.judge_stream(sys.stdin.buffer, "standard input"):
        click.echo(block, nl=False)


@click.command()
@model_option
@_profile_option
@click.option("--test", required=True, metavar="DIR", help="A folder with one <lang>.txt per language.")
@click.option("--lang", multiple=True, metavar="CODE,...", help="Score only these; all files are still read.")
@max_lines_option
@click.option("--against-langid", is_flag=True, help="Add a table of accuracy and time beside langid.py.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@_rule_options
@preset_option
@with_storage
def evaluate(test: str, lang: tuple[str, ...], as_json: bool, storage: Storage, **flags: Any) -> None:
    """Score the filters on labelled text, by language.

    Web precision is the precision if each language were as common as in Common Crawl. Languages that the
    identifier and the profile lack count only as intruders.
    """
    from wv157.langid import evaluation
    from wv157.langid.prediction import Predictor
    from wv157.langid.trusted_text import read_texts

    with progress_bars() as progress:
        settings, texts = _settings(flags), read_texts(test, storage, flags["max_lines"], progress)
        predictor = Predictor.open(settings, storage, progress, asked=resolve_all(lang) or texts.keys())
        if missing := resolve_all(lang) - texts.keys():
            raise ConfigError(f"{test} has no text for {', '.join(sorted(missing))}")
        scored = resolve_all(lang) or predictor.languages
        if not scored & texts.keys():
            raise ConfigError(f"{test} has no language that the identifier knows")
        against = flags["against_langid"]
        compared = evaluation.compare_with_langid(predictor.model_path, texts) if against else []
        scores = evaluation.evaluate(predictor.judge, texts, scored, progress)
    rows, average = list(map(asdict, scores)), evaluation.macro_average(scores)
    if as_json:
        click.echo(json.dumps({"macro": average, "languages": rows, "comparison": compared}, indent=2))
        return
    macro = {"language": "macro", "lines": sum(score.lines for score in scores), **average}
    headers = ("language", "lines", "precision", "recall", "F1", "FPR", "web prec", "intruders", "losses")
    print_table(headers, map(_cells, [*rows, macro]), numeric=range(1, 7))
    if compared:
        click.echo()
        formats = {"identifier": "", "lines": ",", "accuracy": ".1%", "seconds": ".2f"}
        cells = [[format(row[name], spec) for name, spec in formats.items()] for row in compared]
        print_table(list(formats), cells, numeric=range(1, 4))


def _cells(score: dict[str, Any]) -> list[str]:
    figures = "{lines:,} {precision:.3f} {recall:.3f} {f1:.3f} {false_positive_rate:.5f} {web_precision:.3f}"
    confusions = (
        ", ".join(f"{name} {count}" for name, count in score.get(kind, {}).items()) or "-"
        for kind in ("intruders", "losses")
    )
    return [score["language"], *figures.format(**score).split(), *confusions]
