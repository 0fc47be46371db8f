"""Consent and questionnaires on the participant's screen, out of sight of the console."""

from collections.abc import Callable, Sequence
from typing import Any

from nodalong.api.study import enroll, open_study
from nodalong.console.desk import Desk
from nodalong.console.visit_state import standing
from nodalong.core.errors import InputError, NodalongError
from nodalong.hardware.screen.page import AnswersAmiss, PageView, ScreenPage
from nodalong.rigs.screen import page_between_trials
from nodalong.studies.forms import Form
from nodalong.studies.scoring import Item
from nodalong.studies.study import Study

Typed = dict[str, str]


class ScreenForms:
    """Puts one form at a time on the screen, and saves what comes back.

    The screen gets the wording alone: no pseudonym, condition or earlier answer. `turn` rises
    whenever the operator's page should change, and `news` tells them why.
    """

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._page: ScreenPage | None = None
        self._view: PageView | None = None
        self._english = True
        self.turn, self.news, self.enrolled = 0, "", ""

    def state(self) -> dict[str, object]:
        if not (page := self._page):
            return {}
        waiting = page.view is self._view
        told = {"turn": self.turn, "news": self.news, "enrolled": self.enrolled}
        return told | {"url": page.url, "connected": page.connected, "waiting": waiting}

    def enrol(self, stratum: str, code: str) -> None:
        study = self._open(open_study(self._desk.folder))
        spec, phrases = study.spec, study.dialogs[study.spec.dialog].all_phrases()

        def save(answers: Typed) -> str:
            person = enroll(self._desk.folder, answers, consent=True, stratum=stratum, code=code)
            self.enrolled = person.id
            return f"{person.id} is enrolled."

        def decide(given: Any) -> None:
            if not (isinstance(given, dict) and given.get("button") == 0):
                self._end("They did not consent. Nothing was stored.")
            elif forms := study.enrolment_forms():
                self._ask(forms, save)
            else:
                self._save(save, {})

        text = "\n\n".join(filter(None, [study.consent, spec.retention]))
        labels = [(*phrases.yes, "yes")[0].capitalize(), (*phrases.no, "no")[0].capitalize()]
        labels = ["I consent", "I do not consent"] if self._english else labels
        self._show([{"instructions": text, "items": []}], labels, decide)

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
        self._open(study)

        def save(answers: Typed) -> str:
            with self._desk.visit(participant, version=version) as visit:
                if trial is None:
                    visit.close(answers)
                else:
                    visit.report(answers, trial)
            return "Their answers are saved."

        self._ask(forms, save)

    def take_back(self) -> None:
        if self._page and self._view:
            self._page.show(PageView(), instead_of=self._view)

    def _open(self, study: Study) -> Study:
        if self._desk.busy:
            raise InputError("the screen is in use until the trial is over")
        study.require_worded()
        self._page, self.enrolled = page_between_trials(study.rig), ""
        self._english = study.dialogs[study.spec.dialog].language.startswith("en")
        return study

    def _ask(self, forms: Sequence[Form], save: Callable[[Typed], str]) -> None:
        items = {key: item for form in forms for key, item in form.questions.items()}

        def take(given: Any) -> None:
            sent = given.get("answers") if isinstance(given, dict) else None
            known = sent.items() if isinstance(sent, dict) else ()
            answers = {k: v for k, v in known if k in items and isinstance(v, str) and v.strip()}
            if amiss := [k for k, item in items.items() if not _will_do(item, answers.get(k))]:
                plea = "Please look at the marked questions." * self._english
                raise AnswersAmiss(plea, amiss)
            self._save(save, answers)

        self._show([_wording(form) for form in forms], ["Done" if self._english else "OK"], take)

    def _save(self, save: Callable[[Typed], str], answers: Typed) -> None:
        """If it fails the form stays, with its answers, and only the operator is told why."""
        try:
            self._end(save(answers))
        except (NodalongError, OSError) as error:
            self.news, self.turn = f"The screen's answers were not saved: {error}", self.turn + 1
            raise NodalongError from None

    def _show(self, forms: list[Any], buttons: list[str], answer: Callable[[Any], None]) -> None:
        assert self._page is not None
        self._view = PageView({"forms": forms, "buttons": buttons}, answer=answer)
        self._page.show(self._view)

    def _end(self, news: str) -> None:
        assert self._page is not None
        self._page.show(PageView({"text": "Thank you." if self._english else "✓"}))
        self.news, self.turn = news, self.turn + 1


def _will_do(item: Item, given: str | None) -> bool:
    try:
        return item.optional if given is None else item.read("", given) is not None
    except InputError:
        return False


def _wording(form: Form) -> dict[str, object]:
    items = [
        {"key": key, "text": item.text, "choices": list(item.choices.items()), "hint": _range(item)}
        for key, item in form.questions.items()
    ]
    return form.model_dump(include={"title", "instructions", "source"}) | {"items": items}


def _range(item: Item) -> str:
    ends = ("" if end is None else f"{end:g}" for end in (item.min, item.max))
    return " … ".join(ends) if item.span else ""
