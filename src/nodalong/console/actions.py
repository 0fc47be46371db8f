"""What each button does: one call to `api`. An action may return the page to go on to."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from flask import Request

from nodalong.api import review, study
from nodalong.console.desk import Desk, StaleError
from nodalong.console.note_history import NoteHistory
from nodalong.console.pages import Site
from nodalong.console.screen_forms import ScreenForms
from nodalong.console.session import Session
from nodalong.core.errors import InputError
from nodalong.records.listing import locate
from nodalong.studies.visit import Visit

_ANSWER = "answer:"


@dataclass(frozen=True)
class SubmittedForm:
    """A form that was sent. A field that it lacks is empty."""

    desk: Desk
    site: Site
    screen: ScreenForms
    notes: NoteHistory
    request: Request

    def __getitem__(self, field: str) -> str:
        return self.request.form.get(field, "")

    def number(self, field: str) -> float:
        try:
            return float(self[field])
        except ValueError:
            raise InputError(f"{field} must be a number") from None

    def count(self, field: str) -> int:
        if not (self[field].isdecimal() and len(self[field]) < 10):
            raise InputError(f"{field} must be a whole number")
        return int(self[field])

    @property
    def answers(self) -> dict[str, str]:
        fields = self.request.form.items()
        return {k.removeprefix(_ANSWER): v for k, v in fields if k.startswith(_ANSWER)}

    @property
    def recording(self) -> Path:
        return locate(self.desk.folder, self["recording"])

    @property
    def session(self) -> Session:
        if self.desk.session is None:
            raise InputError("no trial is running")
        if self["session"] not in ("", self.desk.session.id):
            raise StaleError
        return self.desk.session

    def visit(self, amend: str | None = None) -> AbstractContextManager[Visit]:
        return self.desk.visit(self["participant"], amend, self["version"])


def _enrol(asked: SubmittedForm) -> str:
    person = study.enroll(
        asked.desk.folder,
        asked.answers,
        consent=asked["consent"] == "yes",
        stratum=asked["stratum"],
        code=asked["code"],
    )
    return asked.site.link("/live", participant=person.id)


def _start(asked: SubmittedForm) -> None:
    asked.screen.take_back()
    asked.desk.start(
        asked["participant"],
        fidelity="sensors" if asked["rendered"] else "percepts",
        played=bool(asked["played"]),
        version=asked["version"],
    )


def _pause(asked: SubmittedForm) -> None:
    if asked["session"]:
        asked.desk.pause(asked.session.participant, asked["reason"].strip())
    elif asked["version"]:  # From between trials, so it must not stop one begun since.
        with asked.visit() as visit:
            visit.pause(asked["reason"].strip())
    else:
        asked.desk.pause(asked["participant"], asked["reason"].strip())


def _redo(asked: SubmittedForm) -> None:
    with asked.visit() as visit:
        visit.redo(asked["trial"], asked["reason"])


def _skip(asked: SubmittedForm) -> None:
    with asked.visit() as visit:
        visit.skip(asked["trial"], asked["reason"])


def _amend(asked: SubmittedForm) -> None:
    with asked.visit(amend=asked["reason"].strip()):
        pass  # Opening the visit records the change.


def _answer(asked: SubmittedForm) -> None:
    with asked.visit() as visit:
        if asked["stand_in"]:
            visit.stand_in_answers()
        elif asked["trial"]:
            visit.report(asked.answers, asked.count("trial"), partial=bool(asked["partial"]))
        else:
            visit.close(asked.answers)


def _questions_on_screen(asked: SubmittedForm) -> None:
    trial = asked.count("trial") if asked["trial"] else None
    asked.screen.questions(asked["participant"], trial, asked["version"])


def _note(asked: SubmittedForm) -> None:
    picture = asked.request.files.get("snapshot")
    snapshot = None if picture is None else picture.read()
    asked.notes.add(asked.recording, asked.number("time"), asked["text"], snapshot)


ACTIONS: Mapping[str, Callable[[SubmittedForm], str | None]] = {
    "enrol": _enrol,
    "start": _start,
    "stop": lambda asked: asked.desk.stop(),
    "pause": _pause,
    "redo": _redo,
    "skip": _skip,
    "amend": _amend,
    "answer": _answer,
    "screen-enrol": lambda asked: asked.screen.enrol(asked["stratum"], asked["code"]),
    "screen-questions": _questions_on_screen,
    "screen-back": lambda asked: asked.screen.take_back(),
    "inject": lambda asked: asked.session.inject(asked["kind"], asked["value"]),
    "play": lambda asked: asked.session.play(asked["kind"], asked["value"]),
    "note": _note,
    "remove-note": lambda asked: asked.notes.erase(asked.recording, asked.count("number")),
    "undo-note": lambda asked: asked.notes.undo(asked.recording, asked["change"]),
    "label": lambda asked: review.correct_label(asked.recording, asked["label"]),
}
