"""Consent and questionnaires on the participant's screen, out of sight of the console."""

from collections.abc import Callable
from functools import partial

from nodalong.api.form_screen import FormScreen, Typed
from nodalong.api.study import enroll, open_study
from nodalong.console.desk import Desk
from nodalong.console.visit_state import standing
from nodalong.console.wording import on_page
from nodalong.core.errors import InputError, NodalongError
from nodalong.studies.enrolment import require_room
from nodalong.studies.study import Study


class ScreenForms:
    """Sends forms to the screen for the console, and saves what comes back.

    `turn` rises whenever the operator's page should change, and `news` tells them why.
    """

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._screen: FormScreen | None = None
        self.turn, self.news, self.enrolled = 0, "", ""

    def state(self) -> dict[str, object]:
        if not (screen := self._screen):
            return {}
        page, told = screen.page, {"turn": self.turn, "news": self.news, "enrolled": self.enrolled}
        return told | {"url": page.url, "connected": page.connected, "waiting": screen.waiting}

    def enrol(self, stratum: str, code: str) -> None:
        require_room(study := open_study(self._desk.folder), stratum, code.strip())
        screen = self._open(study)

        def save(answers: Typed) -> str:
            person = enroll(self._desk.folder, answers, consent=True, stratum=stratum, code=code)
            self.enrolled = person.id
            return f"{person.id} is enrolled."

        def decide(consents: bool) -> None:
            if not consents:
                self._end("They did not consent. Nothing was stored.")
            elif forms := study.enrolment_forms():
                screen.ask(forms, partial(self._save, save))
            else:
                self._save(save, {})

        screen.ask_consent(decide)

    def questions(self, participant: str, trial: int | None, version: str) -> None:
        """The self-report of a trial, or else the closing forms."""
        now = standing(self._desk.folder, participant)
        study, person = now.study, now.progress.participant
        slots = [take.slot.name for take in now.reports_due if take.slot.number == trial]
        forms = study.forms("after_trial", person, slots[0]) if slots else ()
        if trial is None and now.closing_due:
            forms = study.forms("after_visit", person)
        if not forms:
            raise InputError("no questionnaire is waiting")

        def save(answers: Typed) -> str:
            with self._desk.visit(participant, version=version) as visit:
                if trial is None:
                    visit.close(answers)
                else:
                    visit.report(answers, trial)
            return "Their answers are saved."

        self._open(study).ask(forms, partial(self._save, save))

    def take_back(self) -> None:
        if self._screen:
            self._screen.take_back()

    def _open(self, study: Study) -> FormScreen:
        if self._desk.busy:
            raise InputError("the screen is in use until the trial is over")
        self._screen, self.enrolled = FormScreen(study), ""
        return self._screen

    def _save(self, save: Callable[[Typed], str], answers: Typed) -> None:
        """If it fails the form stays, with its answers, and only the operator is told why."""
        try:
            self._end(save(answers))
        except (NodalongError, OSError) as error:
            self.news = f"The screen's answers were not saved. {on_page(error)}"
            self.turn += 1
            raise NodalongError from None

    def _end(self, news: str) -> None:
        assert self._screen is not None
        self._screen.thank()
        self.news, self.turn = news, self.turn + 1
