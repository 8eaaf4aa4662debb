import pytest

from tests.support.fixtures import closed_port, gcs, s3, site, storage  # noqa: F401


@pytest.fixture(params=["local", "s3", "gs"])
def root(request, tmp_path, s3, gcs):  # noqa: F811
    """An empty folder on each kind of storage."""
    return {"local": lambda: str(tmp_path), "s3": s3.bucket, "gs": gcs.bucket}[request.param]() + "/root"
