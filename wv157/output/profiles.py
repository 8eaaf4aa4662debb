"""The language profiles that a folder's corpora were filtered with, kept beside its records."""

import xxhash

from wv157.output import layout
from wv157.output.folder import Folder
from wv157.output.records import digest


def profile_digest(content: bytes) -> str:
    return digest([(layout.PROFILE_FILE, xxhash.xxh3_128_hexdigest(content))])


def keep_profile(folder: Folder, content: bytes) -> str:
    name = profile_digest(content)
    folder.write_if_changed(layout.profile(name), content)
    return name


def has_profile(folder: Folder, name: str) -> bool:
    """Whether it is there and undamaged."""
    return profile_digest(folder.read_if_any(layout.profile(name)) or b"") == name
