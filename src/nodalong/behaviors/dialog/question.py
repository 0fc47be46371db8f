"""Putting a question, again if need be, and taking the branch of the answer."""

import math
from functools import partial

from nodalong.behaviors.dialog.buttons import QuestionButtons
from nodalong.behaviors.dialog.markup import unmarked
from nodalong.behaviors.dialog.party import address, in_turn
from nodalong.behaviors.dialog.routine import StepBehaviour
from nodalong.behaviors.dialog.showing import POLL, reason_for
from nodalong.behaviors.dialog.speech import Speaker
from nodalong.behaviors.dialog.stage import Waiting
from nodalong.behaviors.dialog.steps import AskStep
from nodalong.behaviors.dialog.text import is_question
from nodalong.behaviors.dialog.weighing import (
    ANSWERS,
    LONGEST_WAIT,
    SLOW_REACTION,
    Answer,
    AnswerWeigher,
)
from nodalong.behaviors.dialog.words import Vocabulary
from nodalong.core.cues import MEANING_KINDS, Meaning
from nodalong.core.decisions import GivenAnswer
from nodalong.core.handles import Handle
from nodalong.core.percepts import Heard

# Seconds, all guesses.
PAUSE = (0.2, 0.9)  # Before a question. The shorter the question, the longer the pause.
GIST_A_LETTER = 0.04  # How soon a question can be answered, at 60% of the way through it.
JUDGING = 1.5  # The longest wait for a head movement under way to be judged.
ECHO = 1.5  # An answer that goes on this long into the reply does not interrupt it.

_NO_CONSENT = ("no", "confused", "disengaged")  # A strict question takes these unconfirmed.


def ask(routine: StepBehaviour, step: AskStep) -> Waiting[None]:
    once = partial(_ask_once, routine, step)
    return in_turn(routine.stage, once) if step.to == "each" else once()


def _ask_once(routine: StepBehaviour, step: AskStep) -> Waiting[None]:
    stage = routine.stage
    branches = {b.name: child for b, child in zip(step.branches(), routine.children, strict=True)}
    asker = Asker(routine, step)
    with stage.focus.question(open_floor=step.to == "anyone"):
        answer = yield from asker.ask()
    given = stage.answer = asker.conclude(answer)
    stage.listen(())
    stage.take_news()
    stage.heed_from = dict.fromkeys(MEANING_KINDS, stage.now if answer else stage.now + ECHO)
    if answer:
        for kind in MEANING_KINDS:
            if ANSWERS.get(kind, kind) == answer.branch:
                stage.heed_from[kind] += ECHO
    if step.store:
        stage.store(step.store, given.answer)
    if answer:
        whose = f", by person {given.person}" * bool(stage.situation.others and given.person)
        if step.to == "anyone" and given.person is not None:
            yield from address(stage, given.person)
        yield from routine.take(branches[answer.branch], answer.reason + whose)
    else:
        yield from routine.take(branches["silence"], f"no answer in {step.timeout:g} s")


def _pause_before(question: str) -> float:
    """Long enough for nods to the sentence before to be over when an answer can first come."""
    return min(max(SLOW_REACTION - GIST_A_LETTER * len(question), PAUSE[0]), PAUSE[1])


def _question_in(lines: list[str]) -> int:
    return max(
        (i for i, line in enumerate(lines) if is_question(unmarked(line).strip())),
        default=len(lines) - 1,
    )


class Asker(Speaker):
    """Speaks and waits for one question. An `AnswerWeigher` says what the answer is."""

    def __init__(self, routine: StepBehaviour, step: AskStep) -> None:
        super().__init__(routine, step)
        stage = self.stage
        self.step = step
        self._vocabulary = Vocabulary(step, stage.phrases, stage.dialog.language, stage.fill)
        self._wanted = {branch.name for branch in step.branches()}
        self._weigher = AnswerWeigher(stage, self._wanted, self._vocabulary, step.strict)
        self._clear: Answer | None = None
        self._after = math.inf  # When backchannel to the sentence before has died down.
        self._lines = self.wording(step.ask)
        self._buttons = QuestionButtons(stage, step, self._lines) if step.buttons else None
        self._first_line: Handle | None = None
        self._first_end: float | None = None

    def ask(self) -> Waiting[Answer | None]:
        stage, step, lines = self.stage, self.step, self._lines
        answer = yield from self._try(lines, step.early, step.retries > 0)
        answer = yield from self._checked(answer, lines, step.retries > 0)
        for retry in range(1, step.retries + 1):
            if answer and answer.branch in self._wanted:
                break
            cause = answer.reason if answer else "no answer"
            stage.note(self.routine.name, f"{cause}: retry {retry} of {step.retries}")
            lead = self.wording(stage.phrases.repair if answer else stage.phrases.retry)
            self._weigher.ask_again()
            again = self.wording(step.again) if step.again else lead + lines
            # Someone who has heard the question before may answer at any point in it.
            answer = yield from self._try(again, math.inf, retry < step.retries)
            answer = yield from self._checked(answer, again, retry < step.retries)
            answer = answer or self._held()
        while not answer and step.timeout == "never":  # Only a check can have run out.
            self._weigher.ask_again()
            answer = yield from self._try([], math.inf, may_retry=False)
            answer = yield from self._checked(answer, lines, may_retry=False)
        return answer or self._held()

    def conclude(self, answer: Answer | None) -> GivenAnswer:
        """Take the buttons away, and tell who answered, how and when."""
        stage, question = self.stage, " ".join(unmarked(" ".join(self._lines)).split())
        if self._buttons:
            self._buttons.withdraw()
        partner, of_many = (
            stage.situation.partner,
            self.step.to == "anyone" and stage.situation.party,
        )
        person = partner.person if partner and not of_many else None
        if answer is None:
            return GivenAnswer(question, person=person)
        how, began = "touch", answer.start
        if isinstance(source := answer.source, Heard):
            how, began, person = "words", source.start or source.time, source.person
        elif source:
            how, person = " and ".join(source.cues), source.person
        seen = self._buttons.first_seen if self._buttons else None
        onsets = [seen, self._first_line.started if self._first_line else None]
        onset = min((time for time in onsets if time is not None), default=None)
        times = (None if t is None else round(began - t, 3) for t in (onset, self._first_end))
        return GivenAnswer(question, stage.fill(answer.branch), person, how, *times)

    def _start(self, sentence: str) -> Handle:
        handle = super()._start(sentence)
        self._first_line = self._first_line or handle
        return handle

    def _checked(
        self, answer: Answer | None, lines: list[str], may_retry: bool
    ) -> Waiting[Answer | None]:
        """Put the question itself once more, so that the same gesture answers it."""
        stage, strict = self.stage, self.step.strict
        if not answer or (answer.sure and not self._needs_confirming(answer)):
            return answer
        why = "to be confirmed" if answer.sure else "unclear"
        stage.note(self.routine.name, f"{answer.reason}: {why}, so checking")
        lead = self._weigher.check(answer)
        unplaced = isinstance(answer.source, Heard) and answer.source.person is None
        lead = (stage.phrases.who if unplaced else ()) or lead
        again = self.wording(lead) if lead else []
        second = yield from self._try(
            again + lines[_question_in(lines) :], self.step.early if strict else math.inf, may_retry
        )
        if second and second.branch == answer.branch:
            return second._replace(reason=f"{second.reason}, as before")
        return None if second and self._needs_confirming(second) else second

    def _needs_confirming(self, answer: Answer) -> bool:
        touched = answer.source is None
        return self.step.strict and not touched and answer.branch not in _NO_CONSENT

    def _held(self) -> Answer | None:
        """A smile that began too early to be the answer, and is still there, beats silence."""
        for meaning in filter(self._weigher.was_clear, self.stage.situation.ongoing):
            reason = f"{reason_for(meaning)}, and lasted"
            answer = Answer(meaning.kind, meaning.start, meaning.time, reason, True, meaning)
            if meaning.kind in self._wanted and not self._needs_confirming(answer):
                return answer
        return None

    def _try(self, lines: list[str], early: float, may_retry: bool) -> Waiting[Answer | None]:
        stage, weigher = self.stage, self._weigher
        stage.listen(self._vocabulary.words)
        if self._buttons:
            self._buttons.offer()
        question = _question_in(lines)
        for index, sentence in enumerate(lines):
            start = stage.spoke_until + (_pause_before(sentence) if index == question else 0)
            while not (answered := self.cut_short()) and stage.now < start:
                yield min(start, self.due)
            if answered:
                break
            self._after = max(stage.now, stage.spoke_until + SLOW_REACTION)
            yield from self.speak(sentence)
            if index == question:
                ended = stage.spoke_until
                # The last answer's echo must not outlast a short question.
                stage.heed_from = {kind: min(time, ended) for kind, time in stage.heed_from.items()}
                if self._first_end is None and not self.cut_short():
                    self._first_end = ended
                weigher.asked(ended, early, self._after)
        if weigher.opens > stage.now:
            weigher.asked(stage.now, 0.0, stage.now)
        return (yield from self._await(may_retry))

    def _await(self, may_retry: bool) -> Waiting[Answer | None]:
        stage, weigher, patience = self.stage, self._weigher, self.step.timeout
        if patience == "never":
            patience = AskStep.model_fields["timeout"].default if weigher.checking else math.inf
        timeout = stage.now + patience
        heeded = self._wanted | {"confused"} if may_retry else self._wanted
        while not self.watch():
            answer, due = weigher.unclear(heeded) or (None, timeout)
            if stage.now < due:
                yield min(due, self.due)
            elif stage.now < due + self._extra_time():
                yield stage.now + POLL
            else:
                return answer
        return self._clear

    def _extra_time(self) -> float:
        """For someone who is still speaking or moving."""
        if self._weigher.awaits_words():
            return LONGEST_WAIT
        moving = self.stage.situation.moving_since is not None or self.due < math.inf
        return JUDGING if moving else 0.0

    def watch(self) -> bool:
        weigher = self._weigher
        meanings, heard = self.stage.take_news()
        for meaning in meanings:
            if meaning.start < self.stage.heed_from[meaning.kind]:
                continue
            weigher.see(meaning)
            branch, stale = ANSWERS.get(meaning.kind, meaning.kind), meaning.start < weigher.begins
            if weigher.opens == math.inf and (stale or branch not in self._wanted):
                self.notice(meaning)
        for words in heard:
            weigher.hear(words)
        self._clear = (self._buttons and self._buttons.touched()) or weigher.clear()
        self.due = min(weigher.due, self.weigh_feedback())
        return self._clear is not None

    def react(self, meaning: Meaning) -> Waiting[None]:
        yield from super().react(meaning)
        self._weigher.restart()
        self._after = self.stage.now + SLOW_REACTION
        self.stage.listen(self._vocabulary.words)  # The reaction may have asked something too.
