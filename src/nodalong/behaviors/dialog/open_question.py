"""Putting a question that is answered in the person's own words."""

import math
import re
from functools import partial

from nodalong.behaviors.dialog.cases import alternatives
from nodalong.behaviors.dialog.listening import Turn
from nodalong.behaviors.dialog.markup import unmarked
from nodalong.behaviors.dialog.routine import StepBehaviour
from nodalong.behaviors.dialog.speech import Speaker
from nodalong.behaviors.dialog.stage import Waiting
from nodalong.behaviors.dialog.steps import AskOpenStep, AskStep
from nodalong.behaviors.dialog.words import Vocabulary
from nodalong.behaviors.turns.picking import name_in, number_in, preferred_in
from nodalong.core.decisions import GivenAnswer

_BRIEF = 5  # Words. In a longer answer, "repeat" is part of what they have to say.


def ask_open(routine: StepBehaviour, step: AskOpenStep) -> Waiting[None]:
    asker = OpenAsker(routine, step)
    yield from asker.put(asker.question, 0)


class OpenAsker(Speaker):
    """Speaks and listens for one open question."""

    def __init__(self, routine: StepBehaviour, step: AskOpenStep) -> None:
        super().__init__(routine, step)
        self.step = step
        names = (branch.name for branch in step.branches())
        self._branches = dict(zip(names, routine.children, strict=True))
        stage, closed = self.stage, AskStep.model_construct(ask=step.ask_open, words=step.words)
        self._choices = Vocabulary(closed, stage.phrases, stage.dialog.language, stage.fill)
        self.question = self.wording(step.ask_open)
        self._spoke = False
        self._began, self._ended = stage.now, math.inf

    def put(self, lines: list[str], retry: int) -> Waiting[None]:
        turn = Turn(self.stage, self.routine.name, self.step, self._store, self._is_complete)
        with self.stage.focus.question():
            for sentence in lines:
                yield from self.speak(sentence)
        self._ended = min(self._ended, self.stage.now)
        yield from turn.take()
        yield from turn.guarded(partial(self._conclude, turn, retry))

    def _conclude(self, turn: Turn, retry: int) -> Waiting[None]:
        stage, step, answer = self.stage, self.step, self._answer_in(turn.words)
        self._spoke |= bool(turn.words)
        confused = self._asks_again(turn.words)
        if turn.too_long and "too_long" in self._branches:
            branch, reason = "too_long", f"they spoke for over {step.longest:g} s"
        elif answer:
            branch, reason = answer if step.words else "answered", "they answered"
        elif retry < step.retries and not turn.too_long:
            cause = "no answer could be picked out" if turn.words else "no answer"
            stage.note(self.routine.name, f"{cause}: retry {retry + 1} of {step.retries}")
            lead = self.wording(stage.phrases.repair if confused else stage.phrases.retry)
            again = self.wording(step.again) if step.again else lead + self.question
            return (yield from self.put(again, retry + 1))
        elif self._spoke and "unclear" in self._branches:
            branch, reason = "unclear", "no answer could be picked out"
        else:
            branch, reason = "silence", f"no answer in {step.timeout:g} s"
        yield from self.routine.take(self._branches[branch], reason)

    def _store(self, turn: Turn) -> None:
        stage, step, answer = self.stage, self.step, self._answer_in(turn.words) or ""
        if step.store:
            stage.store(step.store, answer)
        if step.transcript and (turn.words or not self._spoke):
            stage.store(step.transcript, turn.words)
        question = unmarked(" ".join(self.question))
        stage.answer = GivenAnswer(question)
        if answer and (partner := stage.situation.partner):
            began = min(turn.began, stage.now)
            times = round(began - self._began, 3), round(began - self._ended, 3)
            stage.answer = GivenAnswer(question, answer, partner.person, "words", *times)

    def _is_complete(self, words: str) -> bool | None:
        return self._answer_in(words) is not None if self.step.pick or self.step.words else None

    def _answer_in(self, words: str) -> str | None:
        language, phrases = self.stage.dialog.language, self.stage.phrases
        if not words or self._asks_again(words):
            return None
        if self.step.pick == "name":
            return name_in(words, language, phrases.yes + phrases.no + phrases.doubt)
        if self.step.pick == "number":
            return number_in(words, language)
        if not self.step.words:
            return words
        listed = [self.stage.fill(word) for case in self.step.words for word in alternatives(case)]
        parts = preferred_in(words, language, listed)
        reading = next(filter(None, map(self._choices.read, parts)), None)
        clear = reading and reading.certainty != "doubtful" and reading.branch in self._branches
        return reading.branch if reading and clear else None

    def _asks_again(self, words: str) -> bool:
        said = re.findall(r"[\w']+", words.casefold().replace("’", "'"))
        spaced = f" {' '.join(said)} "
        return len(said) <= _BRIEF and any(f" {p} " in spaced for p in self.stage.phrases.confused)
