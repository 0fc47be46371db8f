"""The steps in which a language model writes a line or chooses a branch."""

from functools import partial

from nodalong.behaviors.dialog.listening import Turn
from nodalong.behaviors.dialog.prompts import choice_in, request, speakable
from nodalong.behaviors.dialog.routine import StepBehaviour
from nodalong.behaviors.dialog.speech import Speaker
from nodalong.behaviors.dialog.stage import Waiting
from nodalong.behaviors.dialog.steps import ChatStep, DecideStep, Generated, ReplyStep
from nodalong.core.actions import MODEL_FAILURES
from nodalong.core.decisions import AWAITING_APPROVAL
from nodalong.core.handles import Handle

GENERATED = "generated"
_LAST_WORD = " This is your last line in this conversation, so ask no question."
APPROVAL_S = 20.0
READING_S = 0.5  # A quicker answer was meant for the line before, which the person talked over.


def reply(routine: StepBehaviour, step: ReplyStep) -> Waiting[None]:
    yield from GeneratedSpeaker(routine, step).reply(step.reply)


def chat(routine: StepBehaviour, step: ChatStep) -> Waiting[None]:
    stage, speaker = routine.stage, GeneratedSpeaker(routine, step)
    yield from speaker.reply(step.chat)
    for left in reversed(range(step.turns)):
        if speaker.result != GENERATED:
            return
        turn = Turn(stage, routine.name, step)
        yield from turn.take()
        yield from turn.guarded(partial(speaker.answer, turn, step.chat, last=not left))


def decide(routine: StepBehaviour, step: DecideStep) -> Waiting[None]:
    stage, choices = routine.stage, list(step.when)
    deadline = stage.now + step.deadline
    handle = stage.request(request(stage, step.decide, choices=choices))
    try:
        while not handle.finished and stage.now < deadline:
            yield stage.now
    finally:
        handle.cancel()
    chosen = choice_in(_text_of(handle), choices) if handle.status == "done" else None
    result, reason = (GENERATED, "") if chosen else _failure(handle, step.deadline)
    if step.result:
        stage.store(step.result, result)
    if step.store:
        stage.store(step.store, chosen or "")
    branch = routine.children[choices.index(chosen) if chosen else -1]
    yield from routine.take(branch, "the language model chose it" if chosen else reason)


def _text_of(handle: Handle) -> str:
    return handle.result if isinstance(handle.result, str) else ""


def _failure(handle: Handle, deadline: float) -> tuple[str, str]:
    """The name of what went wrong, and a reason that begins with it."""
    name, _, cause = handle.reason.partition(": ")
    if not handle.finished:
        name, cause = "timeout", f"the language model took over {deadline:g} s"
    elif handle.status == "done":
        name, cause = "malformed", "the language model gave nothing that could be used"
    elif name not in MODEL_FAILURES:
        name, cause = "no_model", "the rig has no language model"
    return name, f"{name}: {cause}"


class GeneratedSpeaker(Speaker):
    """Says what a language model writes, or else the step's fallback."""

    def __init__(self, routine: StepBehaviour, step: Generated) -> None:
        super().__init__(routine, step)
        self.step = step
        self.result = GENERATED
        self._said: list[str] = []

    def answer(self, turn: Turn, instruction: str, last: bool) -> Waiting[None]:
        if turn.words:
            yield from self.reply(instruction + _LAST_WORD * (last or turn.too_long))
        if not turn.words:
            self._conclude("silence")
        elif turn.too_long and self.result == GENERATED:
            self._conclude("too_long")

    def reply(self, instruction: str) -> Waiting[None]:
        stage, step = self.stage, self.step
        self._said = []
        handle = stage.request(request(stage, instruction, words=step.max_words))
        try:
            result, reason = yield from self._follow(handle)
        finally:
            handle.cancel()
        if reason:
            stage.note(self.routine.name, reason)
        if not self._said:
            for sentence in self.wording(step.fallback):
                yield from self._say(sentence)
        self._conclude(result)

    def _conclude(self, result: str) -> None:
        self.result = result
        if self.step.result:
            self.stage.store(self.step.result, result)
        if self.step.store:
            self.stage.store(self.step.store, " ".join(self._said))

    def _follow(self, handle: Handle) -> Waiting[tuple[str, str]]:
        """Speak each sentence as it comes. The deadline is for each silence of the robot."""
        stage, step = self.stage, self.step
        deadline, text = stage.now + step.deadline, ""
        while True:
            text, done = _text_of(handle) or text, handle.status == "done"
            ready, full = speakable(text, done, step.max_words, stage.dialog.language)
            if ready and step.approve and (done or full):
                return (yield from self._approved(ready))
            if len(ready) > len(self._said) and not step.approve:
                yield from self._say(ready[len(self._said)])
                deadline = stage.now + step.deadline
            elif ready and (done or full):
                return GENERATED, ""
            elif full:
                return "malformed", f"malformed: its first sentence had over {step.max_words} words"
            elif handle.finished or stage.now >= deadline:
                return _failure(handle, step.deadline)
            else:
                yield stage.now

    def _approved(self, lines: list[str]) -> Waiting[tuple[str, str]]:
        stage, asked = self.stage, self.stage.now
        stage.note(self.routine.name, f'{AWAITING_APPROVAL}"{" ".join(lines)}"')
        while stage.now < asked + APPROVAL_S:
            yield stage.now
            verdict = stage.situation.speaker.verdict
            if verdict and verdict.time >= asked + READING_S:
                if verdict.kind == "reject":
                    return "rejected", "rejected: the operator turned the line down"
                for sentence in lines:
                    yield from self._say(sentence)
                return GENERATED, ""
        return "unapproved", f"unapproved: the operator did not answer in {APPROVAL_S:g} s"

    def _say(self, sentence: str) -> Waiting[None]:
        self._said.append(sentence)
        yield from self.speak(sentence)
