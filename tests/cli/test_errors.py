import click
import pytest

from tests.support.files import multistream_dump, wet_file
from wv157.cli.main import main, wv157


def commands(group, path=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


def test_every_command_and_flag_has_help():
    found = dict(commands(wv157))
    assert {("run",), ("lid", "train"), ("wiki", "sample"), ("submit", "emr")} <= found.keys()
    for path, command in found.items():
        assert command.help and not command.get_short_help_str(limit=63).endswith("..."), path
        options = [option for option in command.params if isinstance(option, click.Option)]
        assert [option.opts for option in options if not option.help] == [], path
        flags = [flag for option in options for flag in option.opts]
        assert len(flags) == len(set(flags)), path


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("rnu", "Did you mean 'run'?"),
        ("run --out out --wet a.gz --langs br", "No such option"),
        ("run --wet a.gz", "--out"),
        ("run --out out", "nothing to read"),
        ("run --out out --wet missing.gz", "missing.gz: no such file"),
        ("run --out out --wet a.gz --lang ha", "does not know ha"),
        ("run --out out --wet a.gz --lang b/r", "b/r"),
        ("run --out out --wet a.gz --lang ,", "names no language"),
        ("run --out out --wet a.gz --epoch x", "--epoch"),
        ("run --out out --wet a.gz --config missing.toml", "missing.toml"),
        ("run --out out --wet a.gz --lid-profile missing", "missing"),
        ("run --out . --text corpus/lang=br", "output that this run would replace"),
        ("run --out out --wet a.gz b.gz", "quote a glob"),
        ("run --out out --wet a.gz -epoch 3", "'-epoch'. Long flags take two dashes"),
        ("run --out out --wet a.gz --min-score 80", "--min-score 80.0: "),
        ("run --out out --wet a.gz --config true.toml", "--dim True: needs a number"),
        ("run --out s3:/bucket/run --wet a.gz", "two slashes"),
        ("run --out a.gz --wet a.gz", "is a file"),
        ("run --out out --wet empty", "the folder holds no file"),
        ("run --out out --wiki-dump brwiki.xml.bz2 --lang cy", "the dumps are in br"),
        ("run --out out --from vectors", "holds none"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(tmp_path, monkeypatch, capsys, lid176, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.gz").write_bytes(wet_file({}))
    (tmp_path / "brwiki.xml.bz2").write_bytes(multistream_dump("brwiki", {"Kêr": "Ur gêr."}))
    (tmp_path / "true.toml").write_text("[train]\ndim = true\n")
    (tmp_path / "empty").mkdir()
    with pytest.raises(SystemExit) as stopped:
        main([*arguments.split(), "--lid-model", str(lid176)])
    message = capsys.readouterr().err
    assert stopped.value.code == 2
    assert cause in message
    assert message.count("\n") == 1
    assert not (tmp_path / "out").exists()
