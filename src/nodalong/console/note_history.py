"""Notes and snapshots that were added or erased in the console, so that each can be undone."""

import threading
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from nodalong.api.review import ErasedNote, add_note, remove_note, restore_note
from nodalong.console.desk import StaleError
from nodalong.records.recording.review import Remark


class NoteChange(NamedTuple):
    """A remark that was saved, or else erased. `snapshot` is the picture of an erased one."""

    remark: Remark
    erased: bool = False
    snapshot: bytes | None = None

    @property
    def name(self) -> str:
        return f"{'erased' if self.erased else 'saved'} {self.remark.number}"


class NoteHistory:
    """Changes each recording's notes, and undoes the changes, the latest first.

    It is kept in memory alone, so what was erased is gone for good when the console ends.
    """

    def __init__(self) -> None:
        self._changes: dict[Path, list[NoteChange]] = defaultdict(list)
        self._turn = threading.RLock()

    def latest(self, recording: Path) -> NoteChange | None:
        with self._turn:
            return next(reversed(self._changes[recording]), None)

    def add(self, recording: Path, time_s: float, text: str, snapshot: bytes | None) -> None:
        with self._turn:
            self._changes[recording].append(NoteChange(add_note(recording, time_s, text, snapshot)))

    def erase(self, recording: Path, number: int) -> None:
        with self._turn:
            if erased := remove_note(recording, number):
                self._changes[recording].append(NoteChange(erased.remark, True, erased.snapshot))

    def undo(self, recording: Path, name: str) -> None:
        """`name` is of the change that the page showed, so that no other is undone unseen."""
        with self._turn:
            change = self.latest(recording)
            if change is None or change.name != name:
                raise StaleError
            if change.erased:
                restore_note(recording, ErasedNote(change.remark, change.snapshot))
            else:
                remove_note(recording, change.remark.number)
            self._changes[recording].pop()
