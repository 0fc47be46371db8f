"""Consent and questionnaires on the participant's screen."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from nodalong.core.errors import InputError
from nodalong.hardware.screen.page import AnswersAmiss, PageView
from nodalong.rigs.screen import page_between_trials
from nodalong.studies.forms import Form
from nodalong.studies.scoring import Item
from nodalong.studies.study import Study

Typed = dict[str, str]


class FormScreen:
    """Puts one of a study's forms at a time on the screen.

    The screen gets the wording alone: no pseudonym, condition or earlier answer. What comes back is
    handed over on the server's thread, and the form stays if that raises an error.
    """

    def __init__(self, study: Study) -> None:
        study.require_worded()
        self.page, self._study = page_between_trials(study.rig), study
        self._dialog = study.dialogs[study.spec.dialog]
        self._english = self._dialog.language.startswith("en")
        self._view = PageView()

    @property
    def waiting(self) -> bool:
        return self.page.view is self._view

    def ask_consent(self, decide: Callable[[bool], None]) -> None:
        study, phrases = self._study, self._dialog.all_phrases()
        text = "\n\n".join(filter(None, [study.consent, study.spec.retention]))
        labels = [(*phrases.yes, "yes")[0].capitalize(), (*phrases.no, "no")[0].capitalize()]
        self._show(
            [{"instructions": text, "items": []}],
            ["I consent", "I do not consent"] if self._english else labels,
            lambda given: decide(isinstance(given, dict) and given.get("button") == 0),
        )

    def ask(
        self, forms: Sequence[Form], save: Callable[[Typed], None], known: Collection[str] = ()
    ) -> None:
        """The items that are `known` are left out."""
        items = {k: item for form in forms for k, item in form.questions.items() if k not in known}

        def take(given: Any) -> None:
            sent = given.get("answers") if isinstance(given, dict) else None
            pairs = sent.items() if isinstance(sent, dict) else ()
            answers = {k: v for k, v in pairs if k in items and isinstance(v, str) and v.strip()}
            if amiss := [k for k, item in items.items() if not _will_do(item, answers.get(k))]:
                plea = "Please look at the marked questions." * self._english
                raise AnswersAmiss(plea, amiss)
            save(answers)

        wording = [_wording(form, known) for form in forms]
        self._show(wording, ["Done" if self._english else "OK"], take)

    def thank(self, seen: Callable[[], None] = lambda: None) -> None:
        self.page.show(PageView({"text": "Thank you." if self._english else "✓"}, seen=seen))

    def take_back(self) -> None:
        self.page.show(PageView(), instead_of=self._view)

    def _show(self, forms: list[Any], buttons: list[str], answer: Callable[[Any], None]) -> None:
        self._view = PageView({"forms": forms, "buttons": buttons}, answer=answer)
        self.page.show(self._view)


def _will_do(item: Item, given: str | None) -> bool:
    try:
        return item.optional if given is None else item.read("", given) is not None
    except InputError:
        return False


def _wording(form: Form, known: Collection[str]) -> dict[str, object]:
    items = [
        {"key": key, "text": item.text, "choices": list(item.choices.items()), "hint": _range(item)}
        for key, item in form.questions.items()
        if key not in known
    ]
    return form.model_dump(include={"title", "instructions", "source"}) | {"items": items}


def _range(item: Item) -> str:
    ends = ("" if end is None else f"{end:g}" for end in (item.min, item.max))
    return " … ".join(ends) if item.span else ""
