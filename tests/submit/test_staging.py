"""The staged files, used as the nodes would use them."""

import io
import os
import shlex
import subprocess
import tarfile
import tomllib

import pytest

from wv157.config.run import RunSettings, parse_config
from wv157.config.submit import DataprocSettings, EmrSettings
from wv157.errors import ConfigError
from wv157.submit.sizing import NODE_ENVIRONMENT
from wv157.submit.submission import prepare

AWKWARD = "s3://corpora/it's;$(touch${IFS}x)`y`&é"


def staged_settings(run, cluster):
    bundle = prepare(run, cluster).bundle
    text = bundle.texts[bundle.arguments[-1]]
    return RunSettings.checked(parse_config(io.BytesIO(text.encode()), "settings.toml"))


@pytest.mark.parametrize("preset", [{}, {"preset": "paper"}])
def test_the_driver_reads_back_the_same_settings(archive, preset):
    tables = {
        "out": "s3://corpora/run",
        "lang": ["br,cy"],
        "until": "tokens",
        "sources": {"text": [AWKWARD + '"\\'], "wikipedia": True, "dump_date": "20260101"},
        "train": {"dim": 100, "t": 1e-5},
    }
    run = RunSettings.checked(tables | preset)
    assert staged_settings(run, EmrSettings(environment=str(archive))).model_dump() == run.model_dump()


@pytest.mark.parametrize(
    ("cluster", "given", "expected"),
    [
        (EmrSettings(), {}, "s3://commoncrawl"),
        (EmrSettings(), {"crawl_url": "s3://mirror"}, "s3://mirror"),
        (EmrSettings(region="eu-west-1"), {}, "https://data.commoncrawl.org"),
        (DataprocSettings(project="some-project"), {}, "https://data.commoncrawl.org"),
    ],
)
def test_the_crawl_is_read_from_its_bucket_only_in_its_region(cluster, given, expected):
    out = "s3://corpora/run" if isinstance(cluster, EmrSettings) else "gs://corpora/run"
    run = RunSettings.checked({"out": out, "sources": {"crawl": ["2025-33"], **given}})
    assert staged_settings(run, cluster).sources.crawl_url == expected


def test_a_run_without_text_starts_no_cluster():
    with pytest.raises(ConfigError, match="name some text"):
        prepare(RunSettings.checked({"out": "s3://corpora/run"}), EmrSettings())


def test_other_settings_are_staged_under_another_name(dry_run):
    first, second = (set(dry_run("emr", "--dim", dim)["uploads"]) for dim in (100, 200))
    assert [url.endswith(".tar.gz") for url in first & second] == [True]


def test_a_dry_run_shows_no_signature(dry_run):
    plan = dry_run("emr", "--staging", "s3://private", "--text", "https://127.0.0.1/a.txt?signature=secret")
    (shown,) = (lines for url, lines in plan["uploads"].items() if url.endswith(".toml"))
    assert tomllib.loads("\n".join(shown))["sources"]["text"] == ["https://127.0.0.1/a.txt"]
    assert "secret" not in str(plan)


@pytest.mark.parametrize(
    ("url", "staging", "cause"),
    [
        ("https://me:secret@127.0.0.1/a.txt", None, "private folder"),
        ("https://127.0.0.1/a.txt?signature=secret", "s3://corpora/run", "private folder"),
        ("gs://texts/a.txt", None, "no credentials"),
    ],
)
def test_an_input_that_would_leak_or_be_out_of_reach_is_refused(url, staging, cause):
    run = RunSettings.checked({"out": "s3://corpora/run", "sources": {"text": [url]}})
    with pytest.raises(ConfigError, match=cause):
        prepare(run, EmrSettings(staging=staging))


def test_a_release_without_our_spark_is_refused():
    with pytest.raises(ConfigError, match="needs Spark"):
        EmrSettings.checked({"release": "emr-6.15.0"})


def test_a_folder_name_stays_text_in_the_step(dry_run):
    staging = AWKWARD.replace("${IFS}", "-")
    plan = dry_run("emr", "--staging", staging)
    words = shlex.split(plan["requests"][0]["body"]["Steps"][0]["HadoopJarStep"]["Args"][2])
    assert [word for word in words if word.startswith(staging)] == list(plan["uploads"])[1:3]


@pytest.mark.parametrize(("cloud", "program"), [("emr", "aws"), ("dataproc", "gcloud")])
@pytest.mark.parametrize("download_status", [0, 1])
def test_the_bootstrap_script_unpacks_the_archive_or_fails(
    dry_run, tmp_path, cloud, program, download_status
):
    staging = AWKWARD.replace("${IFS}", "-").replace("s3:", "s3:" if cloud == "emr" else "gs:")
    (environment, _), *_, (_, script) = dry_run(cloud, "--staging", staging)["uploads"].items()
    with tarfile.open(tmp_path / "packed.tar.gz", "w:gz") as tar:
        tar.addfile(tarfile.TarInfo("bin/python"))
    programs = {
        "sudo": 'exec "$@"',
        program: f'printf "%s\\n" "$@" >asked; cat packed.tar.gz; exit {download_status}',
    }
    for name, body in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    done = subprocess.run(
        ["bash", "-c", "\n".join(script).replace(NODE_ENVIRONMENT, "unpacked")],
        cwd=tmp_path,
        env={"PATH": f"{tmp_path}:{os.defpath}"},
    )
    assert done.returncode == download_status
    assert environment in (tmp_path / "asked").read_text().splitlines()
    assert (tmp_path / "unpacked/bin/python").exists()
