"""Where a run keeps the parts that it extracted, so that no file is read twice under the same settings."""

import json
import posixpath
from collections import defaultdict
from collections.abc import Collection, Sequence

from pydantic import BaseModel

from wv157.output import layout
from wv157.output.folder import Folder, vanished
from wv157.output.records import ONLY_WHILE_ON, Basis, digest
from wv157.sources.unit import Unit
from wv157.storage import FileInfo, MissingFile

FORMAT = 2
_ABOUT = "about.json"


class PartsNote(BaseModel):
    """What all the parts in one folder were made with."""

    format: int = FORMAT
    basis: Basis
    languages: list[str]
    """Only these languages' lines are in them; all, if it is empty."""
    with_dropped: bool = False

    def has_basis(self, basis: Basis) -> bool:
        """Format 1 noted more than shaped its parts, so the note may say more than `basis` does."""
        return basis.items() <= self.basis.items() and all(
            name in basis for name in ONLY_WHILE_ON if name in self.basis
        )

    def covers(self, other: "PartsNote") -> bool:
        """Whether these parts hold every line that the other's would."""
        wide = not self.languages or (bool(other.languages) and set(other.languages) <= set(self.languages))
        return wide and self.with_dropped >= other.with_dropped


def part_id(unit: Unit) -> str:
    # A text file's label is the address of its lines, so its parts depend on it.
    return digest([unit.key, unit.language, *([unit.label] if unit.source == "text" else [])])


def part_name(unit: Unit, failed: bool = False) -> str:
    return part_id(unit) + (".failed.parquet" if failed else ".parquet")


class PartStore:
    """The parts of one kind of input. Each is committed on its own, by appearing whole under its name."""

    def __init__(
        self, folder: Folder, kind: str, basis: Basis, languages: Sequence[str], with_dropped: bool
    ) -> None:
        self._folder = folder
        self._root = layout.parts_folder(kind)
        self.note = PartsNote(basis=basis, languages=list(languages), with_dropped=with_dropped)
        self._own = f"{self._root}/{digest(self.note.model_dump())}"
        self.url = folder.url(self._own)
        self.refresh()

    def refresh(self) -> None:
        self._files: dict[str, dict[str, FileInfo]] = defaultdict(dict)
        for name, file in self._folder.list(self._root).items():
            self._files[posixpath.dirname(name)][posixpath.basename(name)] = file
        notes = {folder: self._read_note(folder) for folder in self._files}
        self._notes = {folder: note for folder, note in notes.items() if note}
        self._usable = [
            folder
            for folder, note in self._notes.items()
            if note.has_basis(self.note.basis) and note.covers(self.note)
        ]
        self._usable.sort(key=lambda folder: folder == self._own)
        self._parts = {name: file for folder in self._usable for name, file in self._files[folder].items()}

    def open_for_writing(self) -> None:
        self._folder.write(f"{self._own}/{_ABOUT}", self.note.model_dump_json(indent=1).encode())

    def is_done(self, unit: Unit) -> bool:
        return part_name(unit) in self._parts

    def has_failed(self, unit: Unit) -> bool:
        return part_name(unit, failed=True) in self._parts

    def earlier_note(self, unit: Unit) -> PartsNote | None:
        """What the unit was read with before, if it was."""
        name = part_name(unit)
        return next((note for folder, note in self._notes.items() if name in self._files[folder]), None)

    def part(self, unit: Unit) -> FileInfo:
        """The unit's whole part, or else the records that could be saved from it."""
        if part := self._parts.get(part_name(unit)) or self._parts.get(part_name(unit, failed=True)):
            return part
        raise vanished(f"{self.url}/{part_name(unit)}")

    def delete_replaced(self, units: Collection[Unit]) -> None:
        """Delete the units' parts of other settings, unless they hold languages that this run left out."""
        ids = {part_id(unit) for unit in units}
        for folder, note in self._notes.items():
            if folder not in self._usable and self.note.covers(
                note.model_copy(update={"with_dropped": False})
            ):
                replaced = [name for name in self._files[folder] if name.partition(".")[0] in ids]
                if len(replaced) == len(self._files[folder]) - 1:
                    replaced.append(_ABOUT)
                self._folder.delete(f"{folder}/{name}" for name in replaced)

    def _read_note(self, folder: str) -> PartsNote | None:
        if folder == self._own:  # Its name is the note's digest, so a damaged note loses nothing.
            return self.note
        try:
            fields = json.loads(self._folder.read(f"{folder}/{_ABOUT}"))
            if fields["format"] == 1:
                fields["basis"] |= {"code": 1, **fields["basis"].pop("filter")}
            return PartsNote.model_validate(fields) if fields["format"] <= FORMAT else None
        except (MissingFile, ValueError, LookupError, TypeError):
            return None


def delete_parts(folder: Folder, kinds: Collection[str], ids: Collection[str]) -> None:
    """Under whatever settings they were made."""
    if ids:
        names = folder.list(*map(layout.parts_folder, kinds))
        folder.delete(name for name in names if posixpath.basename(name).partition(".")[0] in ids)
