"""Records on disk. Each has a checksum and a second copy, since it alone says what the other files are."""

import json
import logging
from typing import TypeVar

import xxhash
from pydantic import BaseModel

from wv157.errors import refuse_newer_format
from wv157.output import layout
from wv157.output.folder import Folder
from wv157.storage import MissingFile

FORMAT = 2
Record = TypeVar("Record", bound=BaseModel)
_RECORD_KEY = b',\n"record": '

log = logging.getLogger(__name__)


def save_record(folder: Folder, name: str, record: BaseModel, with_copy: bool = True) -> None:
    body = record.model_dump_json().encode()
    head = f'{{"format": {FORMAT}, "checksum": "{xxhash.xxh3_64_hexdigest(body)}"'.encode()
    for copy in layout.with_copy(name) if with_copy else (name,):
        folder.write(copy, head + _RECORD_KEY + body + b"}\n")


def load_record(folder: Folder, name: str, kind: type[Record], mend: bool) -> Record | None:
    """None if neither copy is whole. With `mend`, a damaged or missing copy is written again."""
    first, second = (_whole_body(folder, copy) for copy in layout.with_copy(name))
    if not (body := first or second):
        return None
    record = kind.model_validate_json(body)
    if mend and first != second:
        if not first:
            log.warning("%s was damaged or missing, and is restored from its copy", folder.url(name))
        save_record(folder, name, record)
    return record


def _whole_body(folder: Folder, name: str) -> bytes | None:
    try:
        head, _, rest = folder.read(name).partition(_RECORD_KEY)
        fields = json.loads(head + b"}" if rest else head)
        refuse_newer_format(folder.url(name), fields["format"], FORMAT)
        body = rest.rstrip().removesuffix(b"}")
        return body if xxhash.xxh3_64_hexdigest(body) == fields["checksum"] else None
    except (MissingFile, ValueError, LookupError, TypeError):
        return None
