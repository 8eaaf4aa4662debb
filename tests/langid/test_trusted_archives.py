"""Trusted text in an archive."""

import io
import tarfile

import pytest

from tests.langid.flores import archive
from wv157.errors import InputError
from wv157.langid.trusted_text import read_texts
from wv157.storage import Storage


def test_an_archive_and_its_unpacked_folder_give_the_dev_set(tmp_path):
    files = {"README": ["x"], "metadata_dev.tsv": ["URL\tdomain"], "dev/._cym_Latn.dev": ["\0"]}
    files |= {
        ".git/config": ["[core]"],
        "dev/cym_Latn.dev": ["Bore da"],
        "devtest/cym_Latn.devtest": ["Nos da"],
    }
    (path := tmp_path / "flores.tar.gz").write_bytes(archive(files))
    with tarfile.open(path) as tar:
        tar.extractall(tmp_path / "unpacked", filter="data")
    for source in (path, tmp_path / "unpacked"):
        assert read_texts(str(source), Storage()) == {"cy": ["Bore da"]}


@pytest.mark.parametrize("content", [b"not an archive", archive({"dev/cym_Latn.dev": ["Bore da"]})[:60]])
def test_a_damaged_archive_is_named(tmp_path, content):
    (path := tmp_path / "flores.tar.gz").write_bytes(content)
    with pytest.raises(InputError, match=r"flores\.tar\.gz"):
        read_texts(str(path), Storage())


def plain_tar(name, content=b"", kind=tarfile.REGTYPE):
    """Its second file starts at byte 1,024."""
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as tar:
        for path, data, of_kind in (("br.txt", b"Demat", tarfile.REGTYPE), (name, content, kind)):
            member = tarfile.TarInfo(path)
            member.size, member.type = len(data), of_kind
            tar.addfile(member, io.BytesIO(data))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (plain_tar("cy.txt"), "/cy.txt holds no text"),
        (plain_tar("cy.txt", b"caf\xe9 da"), "/cy.txt is not UTF-8"),
        (plain_tar("cy.txt", kind=tarfile.SYMTYPE), "/cy.txt is a link"),
        (plain_tar("cy.txt", b"Bore da")[:1024], ": not a whole"),
        (plain_tar("cy.txt", b"Bore da")[:1100], ": not a whole"),
    ],
    ids=["empty", "Latin-1", "link", "cut between files", "cut in a header"],
)
def test_a_language_that_an_archive_cannot_give_is_not_skipped(tmp_path, content, message):
    (path := tmp_path / "texts.tar").write_bytes(content)
    with pytest.raises(InputError, match=rf"texts\.tar{message}"):
        read_texts(str(path), Storage())


def test_an_archives_names_may_be_longer_than_this_disk_allows(tmp_path):
    (path := tmp_path / "texts.tar").write_bytes(plain_tar("cy." + "x" * 300, b"Bore da"))
    assert read_texts(str(path), Storage()) == {"br": ["Demat"], "cy": ["Bore da"]}
