"""`wv157 submit`: run on a cluster that starts for the job and stops after it."""

import json
from typing import Any

import click

from wv157.cli.bars import progress_bars
from wv157.cli.options import SectionedCommand, given, section_options
from wv157.cli.runs.run import run_options, settings_from
from wv157.config.submit import ClusterSettings, DataprocSettings, EmrSettings, ServerlessSettings
from wv157.storage import Storage


@click.group("submit")
def command() -> None:
    """Run on EMR or Dataproc. It packs the environment, uploads it and starts the job.

    Each cloud's command takes the size of the cluster and all the flags of `wv157 run`. To train on larger
    machines, submit twice: with --until tokens, then with --from vectors.
    """


def _add_cloud(name: str, cloud: type[ClusterSettings], summary: str) -> None:
    @command.command(name, cls=SectionedCommand, help=summary)
    @click.option("--dry-run", is_flag=True, help="Only print the machines, uploads and requests, as JSON.")
    @section_options(cloud)
    @run_options
    def submit(dry_run: bool, **flags: Any) -> None:
        from wv157.submit.submission import prepare, start

        cluster = cloud.checked(given(cloud, flags))
        submission = prepare(settings_from(flags), cluster)
        click.echo("\n  ".join(["Asking for:", *submission.summary()]), err=dry_run)
        if dry_run:
            click.echo(json.dumps(submission.describe(), indent=2, ensure_ascii=False))
            return
        with progress_bars() as progress:
            follow = start(submission, progress)
        click.echo(f"Submitted. The cluster stops when the job ends, or after {cluster.max_hours} hours.")
        click.echo(f"Follow it:  {follow}")
        click.echo(f"Results:    {submission.run.out}")


_add_cloud("emr", EmrSettings, "Run on a new EMR cluster. It is on EC2, and ends with the job.")
_add_cloud("emr-serverless", ServerlessSettings, "Run on EMR Serverless.")
_add_cloud("dataproc", DataprocSettings, "Run on a new Dataproc cluster. It is deleted after the job.")


@command.command()
@click.option(
    "--python", type=click.Choice(["3.11", "3.12"]), help="The nodes' Python.  [default: this one's version]"
)
@click.option("--neural", is_flag=True, help="Also pack PyTorch, for runs with --lid-verifier.")
def pack(python: str | None, neural: bool) -> None:
    """Only pack the environment. Prints the archive's path, for `spark-submit --archives`."""
    from wv157.submit import environment, packing

    wanted = environment.describe_environment(["neural"] if neural else [], python or environment.THIS_PYTHON)
    with progress_bars() as progress:
        archive = packing.pack(wanted, Storage(), progress)
    click.echo(archive)
