"""The operator at a terminal: prompts and printing round the steps of a visit."""

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import typer

from nodalong.cli.output import tell
from nodalong.cli.screen import reply_on_screen
from nodalong.core.errors import DeviceError, InputError

if TYPE_CHECKING:
    from nodalong.records.study.entries import Slot, Take
    from nodalong.studies.forms import Form, Forms
    from nodalong.studies.scoring import Item
    from nodalong.studies.study import Study
    from nodalong.studies.visit import Visit

_MENU = "Enter starts it; p pause, r redo, s skip, q quit"


def at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def ask(question: str) -> str:
    return str(typer.prompt(question, default="", show_default=False, err=True)).strip()


def consents(study: "Study") -> bool:
    reply: bool | None = reply_on_screen(study, lambda screen, take: screen.ask_consent(take))
    if reply is False:
        raise InputError("they did not consent, so nothing was stored")
    return reply or typer.confirm(f"{study.consent}\n\nDo they consent?", err=True)


def fill_in(
    study: "Study",
    forms: "Forms",
    given: dict[str, str],
    excused: Callable[[dict[str, str]], list[str]] = lambda _: [],
) -> dict[str, str]:
    """Ask for whatever is not among the `given` answers, on the screen if the rig has one."""
    from nodalong.files.strict import spelled
    from nodalong.studies.forms import is_settled, questions_in

    answers = {spelled(key, questions_in(forms)): value for key, value in given.items()}

    def is_open(form: "Form") -> bool:
        unanswered = form.questions.keys() - answers.keys()
        return bool(unanswered) and not is_settled(form, answers, excused(answers))

    if waiting := list(filter(is_open, forms)):
        reply: dict[str, str] | None
        reply = reply_on_screen(study, lambda screen, take: screen.ask(waiting, take, answers))
        if reply is not None:
            return {**answers, **reply}
    for form in filter(is_open, waiting):
        tell("\n".join(["", *filter(None, (form.title, form.instructions))]))
        answers |= {k: _answer(k, item) for k, item in form.questions.items() if k not in answers}
    return answers


def _answer(key: str, item: "Item") -> str:
    while True:
        typed = ask(f"  {item.text} [{item.hint}{'; or nothing' * item.optional}]")
        try:
            if (typed and item.read(key, typed) is not None) or item.optional:
                return typed
        except InputError as error:
            tell(f"  {error}")


def operate(visit: "Visit", limit: int | None) -> None:
    goal = None if limit is None else len(visit.log.trials) + limit
    rested_at = 0.0
    while True:
        _take_answers(visit)
        if len(visit.log.trials) == goal:
            return
        if slot := visit.next_slot():
            rest = rested_at - time.monotonic()
            tell(f"\nNext: {describe(visit, slot)}" + f", after {rest:.0f} s of rest" * (rest > 1))
        else:
            tell(f"\n{completeness(visit)}")
        key = ask(_MENU if slot else "Enter finishes; r redo").casefold()
        if key == "q" or not (key or slot):
            return
        try:
            if slot and not key:
                _run(visit, slot)
                rested_at = time.monotonic() + visit.study.spec.rest_s
            else:
                _obey(visit, key, slot)
        except (InputError, DeviceError) as error:
            tell(f"error: {error}")


def describe(visit: "Visit", slot: "Slot") -> str:
    if slot.kind != "trial":
        return f"{slot.kind}, neutral"
    planned = visit.progress().planned
    return f"trial {slot.number} of {planned}, {slot.condition}" + ", collect only" * (
        not slot.responds
    )


def completeness(visit: "Visit") -> str:
    progress = visit.progress()
    lacking = [f"next is {progress.next.name}"] if progress.next else []
    count = f"{progress.participant}: {progress.trials} of {progress.planned} trials"
    if gaps := lacking + progress.gaps:
        return "\n  ".join([f"{count}. Before they leave:", *gaps])
    return f"{count}. Nothing is missing."


def tell_take(take: "Take") -> None:
    tell(f"{take.slot.name} {take.slot.condition}".strip() + f": {take.result}")


def needs_approval(visit: "Visit") -> bool:
    from nodalong.behaviors.dialog.survey import model_steps

    steps = (step for dialog in visit.study.dialogs.values() for step in model_steps(dialog))
    return any(getattr(step, "approve", False) for step in steps)


def _run(visit: "Visit", slot: "Slot") -> None:
    from nodalong.cli.approval import approving
    from nodalong.runtime.transcript import Transcript

    if not visit.study.plan(slot, 0, {}).dialog.steps:
        raise InputError("this trial has only a wizard's panel, so run it with `nodalong console`")
    if induction := visit.study.condition(slot).induction:
        if induction.text:
            tell(f"\n  {induction.text}\n")
        if induction.file:
            typer.launch(str((visit.study.folder.path / induction.file).resolve()))
        ask(f"Allow {induction.seconds:g} s. " * (induction.seconds > 0) + "Enter when ready")
    tell("Recording. Ctrl-C stops the trial.")
    # The participant may see this screen, so a guess that is withheld stays off it too.
    transcript = Transcript(lambda line: None if line.who == "emotion" else tell(str(line)))
    with approving(visit) as approver:
        take = visit.run_next([transcript, *[approver] * needs_approval(visit)])
    tell_take(take)


def _obey(visit: "Visit", key: str, slot: "Slot | None") -> None:
    if key == "p":
        visit.pause(ask("Reason for the pause"))
        tell("Paused until the next trial starts.")
    elif key == "r":
        last = next((take.slot.name for take in reversed(visit.log.takes) if take.kept), "")
        visit.redo(ask(f"Which trial [{last}]") or last, ask("Reason"))
    elif key == "s" and slot:
        visit.skip(slot.name, ask("Reason"))


def _take_answers(visit: "Visit") -> None:
    if take := visit.awaiting_report():
        given = {key: str(answer) for key, answer in (take.answers or {}).items()}
        forms = visit.study.forms("after_trial", visit.participant.id, take.slot.name)
        visit.report(fill_in(visit.study, forms, given))
    if visit.awaiting_closing():
        forms = visit.study.forms("after_visit", visit.participant.id)
        visit.close(fill_in(visit.study, forms, {}))
