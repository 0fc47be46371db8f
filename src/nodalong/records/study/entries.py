"""The entries of a study's files. Field names are part of the format."""

from typing import Any, Literal, TypeAlias

import msgspec

from nodalong.core.emotions import UNSURE
from nodalong.core.percepts import OVERRIDDEN
from nodalong.records.study.facts import Facts

FORMAT_VERSION = 1
LABELS = ("instructed", "self_reported", "confirmed")
Answers: TypeAlias = dict[str, str | float]
Marks: TypeAlias = dict[str, str]  # Salted hashes that tell one person from another, by kind.


class Entry(msgspec.Struct, kw_only=True):
    """The whole of one file."""

    format_version: int = FORMAT_VERSION


class Ledger(Entry):
    """A study's counts and state.

    `issued` counts pseudonyms, so that none comes twice although a withdrawal erases its own. While
    `simulated`, the takes on a simulated rig count. From the first real rig on, they do not.
    """

    simulated: bool = True
    issued: int = 0
    withdrawn: int = 0
    rosters: list[str] = []  # Not empty if rosters were imported before people had `marks`.
    salt: str = ""
    withdrawn_marks: list[Marks] = []  # So that no roster brings these people back.
    admitting: int = 0  # Pseudonyms from this number on do not count: their import is unfinished.
    withdrawing: int = 0  # The number of someone who is counted, and not yet wholly erased.
    noticed: dict[str, str] = {}  # Hashes of the files that the dialogs' Python behaviours name.
    rehearsal: str = ""  # A hash of what a rehearsal was asked to do.
    rehearsed: bool = False


class Design(Entry):
    """The study file with all that it names, as it stood from `adopted_at`."""

    study: dict[str, Any]
    dialogs: dict[str, dict[str, Any]]
    files: dict[str, str]  # Hashes of stimuli, models and Python behaviours.
    orders: dict[str, list[list[str]]] = {}  # By stratum, then place.
    # With between factors, these replace `orders`, so that the file shows no row's group.
    group_orders: dict[str, dict[str, list[list[str]]]] = {}  # By stratum, then group.
    sizes: list[int] = []  # The numbers of participants that the study has had.
    notes: list[str] = []
    number: int = 0
    adopted_at: str = ""
    reason: str = ""
    changes: list[str] = []


class Participant(Entry):
    """Someone who is enrolled.

    `place` is their row within the stratum. It is free again once they are `excluded`. Someone who
    has `declined` since enrolment is excluded too, and none of their answers is used.
    """

    id: str
    stratum: str
    place: int
    consent: str
    consented_at: str
    answers: Answers
    code: str = ""
    excluded: str = ""
    declined: bool = False
    marks: Marks | None = None


class Slot(msgspec.Struct, frozen=True):
    """A place in a visit. For practice and the baseline, `block` is 0 and `condition` the group."""

    kind: Literal["practice", "baseline", "trial"]
    number: int
    condition: str
    block: int = 0
    instructed: str = ""
    responds: bool = False

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.number:02}"


class Checksum(msgspec.Struct, frozen=True):
    """A recording's checksum and time, as it was closed."""

    crc32: int
    modified_ns: int


class Take(msgspec.Struct):
    """One attempt at a slot. It has no `facts` while it runs, and a reason once `dropped`."""

    slot: Slot
    attempt: int
    design: int
    started_at: str
    rates: dict[str, float]  # Of the sensors that should measure the person throughout.
    void_outcomes: list[str]
    facts: Facts | None = None
    dropped: str = ""
    answers: Answers | None = None
    unanswered: list[str] = []  # What a self-report that was saved in part still lacks.
    checksum: Checksum | None = None
    simulated_model: bool = False  # Whether a model fitted to simulated people judged a real one.

    @property
    def file_name(self) -> str:
        return f"{self.slot.name}-take-{self.attempt}.mcap"

    @property
    def kept(self) -> bool:
        return self.facts is not None and not self.dropped

    @property
    def guess(self) -> str:
        """The emotion that the robot judged, whether or not it said so."""
        return self.facts.variables.get("emotion", "") if self.facts else ""

    @property
    def overridden(self) -> bool:
        """Whether the guess was the operator's, and so says nothing of the robot's skill."""
        return self.facts is not None and self.facts.variables.get("emotion_by") == OVERRIDDEN

    @property
    def labels(self) -> dict[str, str]:
        """Each is empty where it is unknown. Only a guess that got a yes is confirmed."""
        agreed = self.facts is not None and self.facts.variables.get("confirmed") == "yes"
        return {
            "instructed": self.slot.instructed,
            "self_reported": str((self.answers or {}).get("self_reported", "")),
            "confirmed": self.guess if agreed and self.guess != UNSURE else "",
        }

    @property
    def result(self) -> str:
        """How it went, in a line."""
        if self.dropped or not self.facts:
            return f"dropped ({self.dropped or 'interrupted'})"
        return "; ".join([self.facts.outcome.replace("_", " "), *self.facts.weaknesses()])

    def close(self, facts: Facts) -> None:
        self.facts = facts
        if facts.outcome in self.void_outcomes:
            self.dropped = ": ".join(filter(None, (facts.outcome.replace("_", " "), facts.reason)))


class Pause(msgspec.Struct):
    start: str
    reason: str
    end: str = ""


class VisitLog(Entry):
    """All that was done in one visit.

    `slots` are fixed by the first take. `waived` maps one that was given up to the reason.
    `answers` are to the closing forms.
    """

    slots: list[Slot] = []
    takes: list[Take] = []
    pauses: list[Pause] = []
    waived: dict[str, str] = {}
    answers: Answers | None = None
    unanswered: list[str] = []  # What the closing forms still lack, after an import.

    @property
    def trials(self) -> list[Take]:
        """The takes that go into the results, by trial number."""
        kept = (take for take in self.takes if take.kept and take.slot.kind == "trial")
        return sorted(kept, key=lambda take: take.slot.number)

    @property
    def paused(self) -> bool:
        return bool(self.pauses) and not self.pauses[-1].end

    @property
    def baseline(self) -> Take | None:
        return next((t for t in self.takes if t.kept and t.slot.kind == "baseline"), None)


class ModelList(Entry):
    """The model files that were fitted to one person's data."""

    paths: list[str] = []
