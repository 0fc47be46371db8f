"""The console's pages. They only read, and may be made in another process."""

import mimetypes
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

import jinja2

from nodalong.api.review import CORRECTIONS, MAX_NOTE
from nodalong.api.study import open_study, study_status
from nodalong.behaviors.dialog.survey import outline
from nodalong.console.choice_layout import choice_layout
from nodalong.console.note_history import NoteChange
from nodalong.console.visit_state import standing
from nodalong.core.errors import InputError
from nodalong.records.listing import UNNAMED, inside, locate, shelf, visit_on
from nodalong.records.recording.review import Review, review_of, review_or_damage
from nodalong.reports import page
from nodalong.reports.trial import trial_values
from nodalong.runtime.trial_recorder import plan_of
from nodalong.studies.enrolment import free_places, require_room


@cache
def _templates() -> jinja2.Environment:
    """The reports' templates and filters, and the console's own."""
    packages = [jinja2.PackageLoader(f"nodalong.{name}") for name in ("console", "reports")]
    templates = page.environment().overlay(loader=jinja2.ChoiceLoader(packages))
    templates.filters = templates.filters | {"choice_layout": choice_layout}
    return templates


@dataclass(frozen=True)
class Site:
    folder: Path
    token: str
    is_study: bool

    def link(self, path: str, **query: object) -> str:
        given = {name: value for name, value in query.items() if value not in (None, "")}
        return f"{path}?{urlencode({**given, 'token': self.token}, errors='replace')}"

    def render(self, template: str, **values: object) -> bytes:
        text = _templates().get_template(template).render(values, site=self, link=self.link)
        return text.encode(errors="replace")

    def study(self) -> bytes:
        return self.render("overview.html", status=study_status(self.folder, thorough=False))

    def enrolment(self) -> bytes:
        study = open_study(self.folder)
        study.require_worded()
        require_room(study)
        return self.render(
            "enrol.html",
            spec=study.spec,
            consent=study.consent,
            forms=study.enrolment_forms(),
            free=free_places(study, study.folder.participants()),
        )

    def choice_of_participant(self, missing: bool) -> bytes:
        status = study_status(self.folder, thorough=False)
        return self.render("panel_choose.html", status=status, missing=missing)

    def visit(self, participant: str, rested_s: float | None, error: str, busy_with: str) -> bytes:
        now = standing(self.folder, participant)
        stimulus = now.induction and now.induction.file
        return self.render(
            "panel_visit.html",
            now=now,
            error=error,
            busy_with=busy_with,
            rest_s=0 if rested_s is None else max(0, round(now.study.spec.rest_s - rested_s)),
            stimulus=stimulus and _kind_of_stimulus(self.folder, stimulus),
        )

    def stimulus(self, condition: str) -> Path:
        found = open_study(self.folder).conditions.get(condition)
        file = found.induction.file if found and found.induction else ""
        if not _kind_of_stimulus(self.folder, file):
            raise InputError("that condition has no picture, sound or video inside the study")
        return self.folder / file

    def browse(self, visit: str) -> bytes:
        visits = shelf(self.folder)
        visit = visit or next((name for name, held in visits.items() if held), "")
        recordings = visit_on(visits, visit) if visit else []
        return self.render(
            "browse.html",
            visits=visits,
            visit=visit,
            named=visit != UNNAMED,
            rows=[(each, *self._remarks_on(each.name)) for each in recordings],
        )

    def _remarks_on(self, name: str) -> tuple[Review, str]:
        """The review, or what is wrong. One lost or damaged file must not hide the others."""
        try:
            return review_of(locate(self.folder, name)), ""
        except InputError as error:
            return Review(), str(error)

    def playback(self, name: str, change: NoteChange | None) -> bytes:
        values = trial_values(locate(self.folder, name))
        recording = values["recording"]
        review, damage = review_or_damage(recording.path)
        return self.render(
            "playback.html",
            **values,
            frame="frame.html",
            name=name,
            visit=recording.header.labels.get("participant", ""),
            tree=outline(plan_of(recording).dialog),
            review=review,
            damage=damage,
            change=change,
            corrections=CORRECTIONS,
            max_note=MAX_NOTE,
        )

    def remarks(self, name: str, change: NoteChange | None) -> bytes:
        review = review_of(locate(self.folder, name))
        return self.render("remarks.html", name=name, review=review, change=change)


def _kind_of_stimulus(folder: Path, file: str) -> str:
    """image, audio or video. It is empty for anything else, and for a file outside the study."""
    kind = (mimetypes.guess_type(file)[0] or "").partition("/")[0]
    return kind if kind in ("image", "audio", "video") and inside(folder, folder / file) else ""
