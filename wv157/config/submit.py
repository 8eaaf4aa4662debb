"""The size and place of a cluster. None of it is in a manifest: a run can resume on other machines."""

import re
from typing import Annotated, Literal

from pydantic import Field, field_validator

from wv157.config.section import Flag, Section

EMR_MACHINE = re.compile(r"(?P<family>[cmr])[5-9](?P<chip>g?)[a-z-]*\.(?P<size>[1-9]\d*)?xlarge")
DATAPROC_MACHINE = re.compile(r"(?:n2|n2d|e2|c2d)-(?P<family>standard|highmem)-(?P<cores>[48]|[1-9]\d+)")


class ClusterSettings(Section):
    workers: int = Field(4, ge=1, le=2000, description="Machines that do the work.")
    disk: Annotated[int, Flag("--disk", "GB")] = Field(
        200, ge=50, le=16_000, description="Scratch disk of each worker, for the shuffle and the training."
    )
    max_hours: int = Field(24, ge=1, le=168, description="Stop the cluster after this long, done or not.")
    staging: Annotated[str | None, Flag("--staging", "URL")] = Field(
        None, description="Folder for the environment, the settings and the logs. Default: OUT/_submit."
    )
    environment: Annotated[str | None, Flag("--environment", "ARCHIVE")] = Field(
        None, description="Use this archive from `wv157 submit pack` and pack nothing."
    )
    conf: Annotated[tuple[str, ...], Flag("--conf", "KEY=VALUE")] = Field(
        (), description="A Spark property that overrides ours. Repeatable."
    )

    @field_validator("conf")
    @classmethod
    def _are_spark_properties(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        if not all(re.fullmatch(r"spark\.[^\s=]+=.+", entry) for entry in entries):
            raise ValueError("write spark.KEY=VALUE")
        return entries


class AwsSettings(ClusterSettings):
    region: str = Field(
        "us-east-1",
        pattern=r"^[a-z]+(-[a-z]+)+-\d$",
        description="AWS region. Common Crawl's bucket is in us-east-1.",
    )
    release: str = Field(
        "emr-7.13.0", pattern=r"^emr-(spark-)?\d+\.\d+\.\d+$", description="EMR release label, from 7.0."
    )

    @field_validator("release")
    @classmethod
    def _has_our_spark(cls, release: str) -> str:
        if int(release.rpartition("-")[2].partition(".")[0]) < 7:
            raise ValueError("wv157 needs Spark 3.5 or later: choose emr-7.0.0 or later")
        return release


class EmrSettings(AwsSettings):
    machine: str = Field(
        "m6i.4xlarge", description="EC2 type of the workers: a c, m or r type, xlarge or more."
    )
    spot: bool = Field(False, description="Rent the workers on the spot market.")
    subnet: Annotated[str | None, Flag("--subnet", "ID")] = Field(
        None, description="Subnet of the cluster. Default: one of the default VPC."
    )
    node_role: str = Field("wv157-node", description="Instance profile of the nodes.")
    service_role: str = Field("wv157-emr", description="Role that EMR itself assumes.")

    @field_validator("machine")
    @classmethod
    def _has_a_known_size(cls, machine: str) -> str:
        if not EMR_MACHINE.fullmatch(machine):
            raise ValueError("name a c, m or r type from generation 5 and size xlarge, such as r6i.8xlarge")
        return machine


class ServerlessSettings(AwsSettings):
    role: Annotated[str, Flag("--role", "ARN")] = Field(
        pattern=r"^arn:aws[\w-]*:iam::\d{12}:role/\S+$", description="Role that the job runs as. Required."
    )
    cores: int = Field(8, description="vCPUs of each worker: 4, 8 or 16.")
    memory: Literal["standard", "high"] = Field("standard", description="4 GB or 7.5 GB for each vCPU.")
    subnet: Annotated[tuple[str, ...], Flag("--subnet", "ID")] = Field(
        (), description="A private subnet with a NAT gateway, to reach the internet. Repeatable."
    )
    security_group: Annotated[tuple[str, ...], Flag("--security-group", "ID")] = Field(
        (), description="Security group for those subnets. Repeatable."
    )

    @field_validator("cores")
    @classmethod
    def _is_a_worker_size(cls, cores: int) -> int:
        if cores not in (4, 8, 16):
            raise ValueError("choose 4, 8 or 16")
        return cores

    @field_validator("disk")
    @classmethod
    def _fits_a_worker(cls, disk: int) -> int:
        if disk > 2000:
            raise ValueError("a worker of EMR Serverless has at most 2000 GB")
        return disk


class DataprocSettings(ClusterSettings):
    project: Annotated[str, Flag("--project", "ID")] = Field(
        pattern=r"^[a-z][a-z0-9-]{4,28}[a-z0-9]$", description="Google Cloud project. Required."
    )
    region: str = Field("us-east4", pattern=r"^[a-z]+-[a-z]+\d+$", description="Google Cloud region.")
    image: str = Field("2.3-debian12", description="Dataproc image version.")
    machine: str = Field(
        "n2-standard-16", description="Type of the workers: standard or highmem, of n2, n2d, e2 or c2d."
    )
    spot: bool = Field(False, description="Rent all workers but two as Spot VMs.")
    subnet: Annotated[str | None, Flag("--subnet", "NAME")] = Field(
        None, description="Subnetwork of the cluster. Default: that of the default network."
    )
    public_ip: bool = Field(
        True,
        description="Give the nodes public addresses. Without, only Cloud NAT reaches the crawl and dumps.",
    )
    service_account: Annotated[str | None, Flag("--service-account", "EMAIL")] = Field(
        None, description="Identity of the nodes. Default: wv157-node in the project."
    )

    @field_validator("machine")
    @classmethod
    def _has_a_known_size(cls, machine: str) -> str:
        if not DATAPROC_MACHINE.fullmatch(machine):
            raise ValueError("name a standard or highmem type of n2, n2d, e2 or c2d, such as n2-highmem-32")
        return machine
