"""Telling whether two entries are one person, without keeping a name.

Each thing that identifies someone is kept only as a salted hash, called a mark.
"""

import hashlib
import secrets
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from typing import Generic, TypeVar

import msgspec

from nodalong.records.study.entries import Answers, Ledger, Marks, Participant

ANSWERS = "answers"
KINDS = ("code", "email", "name", "id", ANSWERS)  # The first that both entries have decides.
Known = TypeVar("Known")


def marks_for(ledger: Ledger, cells: Mapping[str, str], answers: Answers | None = None) -> Marks:
    """This gives the ledger its salt if it has none, so save the ledger with the marks."""
    ledger.salt = ledger.salt or secrets.token_hex(16)
    texts = {
        kind: " ".join(unicodedata.normalize("NFKC", cell).casefold().split())
        for kind, cell in cells.items()
    }
    # A spreadsheet turns 007 into 7.
    texts |= {kind: text.lstrip("0") or "0" for kind, text in texts.items() if text.isdecimal()}
    if answers is not None:
        texts[ANSWERS] = msgspec.json.encode(answers, order="sorted").decode()
    return {
        kind: hashlib.sha256(f"{ledger.salt} {kind} {text}".encode()).hexdigest()[:16]
        for kind, text in texts.items()
        if text
    }


def marks_of(ledger: Ledger, person: Participant) -> Marks:
    """Someone enrolled before there were marks is known by what the study stored."""
    if person.marks is not None:
        return person.marks
    return marks_for(ledger, {"code": person.code}, person.answers if ledger.rosters else None)


def deciding_kind(one: Marks, other: Marks) -> str:
    return next((kind for kind in KINDS if kind in one and kind in other), "")


class MarkIndex(Generic[Known]):
    """Finds, among many people, those whom some marks may stand for."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, str], list[tuple[Marks, Known]]] = defaultdict(list)

    def add(self, marks: Marks, known: Known) -> None:
        for mark in marks.items():
            self._entries[mark].append((marks, known))

    def find(self, marks: Marks, kind: str) -> list[Known]:
        """Those for whom marks of this kind decide, and agree."""
        alike = self._entries.get((kind, marks.get(kind, "")), ())
        return [known for theirs, known in alike if deciding_kind(marks, theirs) == kind]
