"""Fixtures for the loopback servers. A conftest.py imports those that its tests use."""

import socket

import pytest

from tests.support.loopback import QUICK
from tests.support.site import Site
from wv157.config.storage import StorageSettings
from wv157.storage import Storage


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture(scope="session")
def s3():
    from tests.support.s3 import S3Server

    with S3Server() as server:
        yield server


@pytest.fixture(scope="session")
def gcs():
    from tests.support.gcs import GcsServer

    with GcsServer() as server:
        yield server


@pytest.fixture
def storage(request):
    """Quick to retry, and pointed at whichever of `s3` and `gcs` the test uses."""
    servers = [name for name in ("s3", "gcs") if name in request.fixturenames]
    endpoints = {f"{name}_endpoint": request.getfixturevalue(name).url for name in servers}
    return Storage(StorageSettings(**QUICK, **endpoints))


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]
