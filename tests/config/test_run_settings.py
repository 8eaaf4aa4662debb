import click
import pytest
from click.testing import CliRunner

from wv157.cli.runs.run import run_options, settings_from
from wv157.errors import ConfigError

CONFIG = """\
out = "run"
lang = ["cy", "br"]

[sources]
wet = ["a.gz"]

[train]
min_count = 3
"""


def settings(*arguments):
    command = click.command()(run_options(lambda **flags: settings_from(flags)))
    arguments = [str(argument) for argument in arguments]
    return CliRunner().invoke(command, arguments, standalone_mode=False, catch_exceptions=False).return_value


@pytest.mark.parametrize(
    "saved",
    [
        CONFIG,
        "\ufeff" + CONFIG.replace("\n", "\r\n"),
        "# My run\n\n" + CONFIG.replace("\n", "  \n\n"),
        CONFIG.replace("min_count", "Min-Count").replace("[train]", "[Train]"),
        CONFIG.replace('["cy", "br"]', '"BR, Welsh"').replace('["a.gz"]', '"a.gz"'),
    ],
)
def test_a_config_file_means_the_same_as_flags_however_it_is_saved(tmp_path, saved):
    (tmp_path / "run.toml").write_bytes(saved.encode())
    flags = settings("--out", "run", "--lang", "br,cy", "--wet", "a.gz", "--min-count", 3)
    assert settings("--config", tmp_path / "run.toml") == flags
    assert (flags.lang, flags.train.min_count) == (("br", "cy"), 3)


def test_flags_win_over_the_file_and_both_over_the_preset(tmp_path):
    (tmp_path / "run.toml").write_text('preset = "paper"\n' + CONFIG + "dim = 50\n")
    chosen = settings("--config", tmp_path / "run.toml", "--dim", 20)
    assert (chosen.train.dim, chosen.train.min_count, chosen.train.bucket) == (20, 3, 2_000_000)
    assert (chosen.lid.min_score, chosen.lid.length_unit) == (0.8, "characters")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[train]\ndimm = 3", "unknown setting 'dimm'"),
        (b"dim = 3", r"'dim' belongs under \[train\]"),
        (b"[train]\nmax_tokens = 3", r"'max_tokens' belongs under \[corpus\], not \[train\]"),
        (b"train = 3", r"write \[train\]"),
        (b"[train]\ndim = 0", "--dim 0"),
        (b"[train]\nmin_count = 1\nmin-count = 2", "set twice"),
        (b"[train\n", "not valid TOML.*line 1"),
        ("lang = 'br'".encode("utf-16"), "not UTF-8"),
        (b"lang = " + b"[" * 5000, "nested too deeply"),
        (b"from = 'vectors'\nuntil = 'corpus'", "comes after"),
    ],
)
def test_a_wrong_config_file_is_named_with_its_cause(tmp_path, content, cause):
    (tmp_path / "run.toml").write_bytes(content)
    with pytest.raises(ConfigError, match=f"run.toml.*{cause}"):
        settings("--config", tmp_path / "run.toml", "--out", "run")
