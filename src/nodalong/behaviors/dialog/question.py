"""Putting a question, and deciding which of the person's cues is the answer."""

import math
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from nodalong.behaviors.dialog.languages import Phrases
from nodalong.behaviors.dialog.routine import StepBehaviour
from nodalong.behaviors.dialog.speech import Speaker, reason_for
from nodalong.behaviors.dialog.stage import Waiting
from nodalong.behaviors.dialog.steps import AskStep
from nodalong.behaviors.dialog.text import alternatives, is_question
from nodalong.core.cues import MEANING_KINDS, Meaning

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+")
# Seconds. Kihara, Fukushima and Naemura (2016) found that a nod most often begins 0.3 s after
# the end of a phrase, and 95% of nods between 0.78 s before it and 1.4 s after.
REACTION = 0.3
SLOW_REACTION = 1.4  # So a nod this soon after a sentence may be about that sentence.
# The rest are guesses.
PAUSE = (0.2, 0.9)  # Before a question. The shorter the question, the longer the pause.
GIST_A_LETTER = 0.04  # How soon a question can be answered, at 60% of the way through it.
SETTLE = 0.6  # A smile or tilt waits this long for a nod or shake that goes with it.
JUDGING = 1.5  # The longest wait for a head movement under way to be judged.
LATE = 1.0  # An answer may begin this long after the robot has begun to ask again.
ECHO = 1.5  # An answer that goes on this long into the reply does not interrupt it.

# Confidences, also guesses.
SURE_NOD = 0.6  # A fainter nod may be a fidget, so it waits as a smile does.
AUDIBLE = 0.4

_ANSWERS = {"agree": "yes", "disagree": "no"}


class Vocabulary:
    def __init__(self, step: AskStep, phrases: Phrases) -> None:
        taken = {"confused", *(branch.name for branch in step.branches())}
        built_in = {
            w: a for a in ("yes", "no", "confused") if a in taken for w in getattr(phrases, a)
        }
        self._own = {w: alternatives(case)[0] for case in step.words for w in alternatives(case)}
        self._answers = built_in | self._own
        self.words = tuple(self._answers)

    def answer_in(self, heard: str) -> str | None:
        """The answer whose word was said. "Yes, tea" is tea, and "not sure" is not "sure"."""
        said = _spaced(heard)
        found = [word for word in self.words if _spaced(word) in said]
        whole = [w for w in found if sum(_spaced(w) in _spaced(other) for other in found) == 1]
        preferred = [word for word in whole if word in self._own] or whole or found
        answers = {self._answers[word] for word in preferred}
        return answers.pop() if len(answers) == 1 else None


def _spaced(text: str) -> str:
    return f" {' '.join(_WORD.findall(unicodedata.normalize('NFKC', text).casefold()))} "


class Answer(NamedTuple):
    branch: str
    start: float
    time: float
    reason: str
    firm: bool  # A clear nod, a shake or a word, as against an expression.


def ask(routine: StepBehaviour, step: AskStep) -> Waiting[None]:
    stage = routine.stage
    branches = {b.name: child for b, child in zip(step.branches(), routine.children, strict=True)}
    answer = yield from Asker(routine, step).ask()
    stage.listen(())
    stage.take_news()
    stage.heed_from = dict.fromkeys(MEANING_KINDS, stage.now if answer else stage.now + ECHO)
    if answer:
        for kind in MEANING_KINDS:
            if _ANSWERS.get(kind, kind) == answer.branch:
                stage.heed_from[kind] += ECHO
    if step.store:
        stage.store(step.store, answer.branch if answer else "")
    if answer:
        yield from routine.take(branches[answer.branch], answer.reason)
    else:
        yield from routine.take(branches["silence"], f"no answer in {step.timeout:g} s")


def _pause_before(question: str) -> float:
    """Long enough for nods to the sentence before to be over when an answer can first come."""
    return min(max(SLOW_REACTION - GIST_A_LETTER * len(question), PAUSE[0]), PAUSE[1])


class Asker(Speaker):
    def __init__(self, routine: StepBehaviour, step: AskStep) -> None:
        super().__init__(routine, step)
        stage = self.stage
        self.step = step
        self._vocabulary = Vocabulary(step, stage.phrases)
        self._wanted = {branch.name for branch in step.branches()}
        self._candidates: list[Answer] = []
        # A shake, a tilt or a word counts from the start of the step.
        self._begins = max(stage.now, stage.spoke_until + REACTION)
        # A nod or a smile counts from `_opens`, or within the window of the try before.
        self._opens = math.inf
        self._after = math.inf  # When backchannel to the sentence before has died down.
        self._last_window = (math.inf, math.inf)

    def ask(self) -> Waiting[Answer | None]:
        stage, step = self.stage, self.step
        lines = self.wording(step.ask)
        answer = yield from self._try(lines, step.early, step.retries > 0)
        for retry in range(1, step.retries + 1):
            if answer and answer.branch in self._wanted:
                break
            cause = answer.reason if answer else "no answer"
            stage.note(self.routine.name, f"{cause}: retry {retry} of {step.retries}")
            lead = self.wording(stage.phrases.repair if answer else stage.phrases.retry)
            self._last_window = (self._opens, stage.now + LATE)
            self._candidates = [c for c in self._candidates if c.branch in self._wanted]
            again = self.wording(step.again) if step.again else lead + lines
            # Someone who has heard the question before may answer at any point in it.
            answer = yield from self._try(again, math.inf, retry < step.retries)
            answer = answer or self._held()
        return answer or self._held()

    def _held(self) -> Answer | None:
        """A smile that began too early to be the answer, and is still there, beats silence."""
        for meaning in self.stage.situation.ongoing:
            if meaning.kind in self._wanted:
                reason = f"{reason_for(meaning)}, and lasted"
                return Answer(meaning.kind, meaning.start, meaning.time, reason, firm=False)
        return None

    def _try(self, lines: list[str], early: float, may_retry: bool) -> Waiting[Answer | None]:
        stage = self.stage
        self._opens = math.inf
        stage.listen(self._vocabulary.words)
        question = max((i for i, s in enumerate(lines) if is_question(s)), default=len(lines) - 1)
        for index, sentence in enumerate(lines):
            start = stage.spoke_until + (_pause_before(sentence) if index == question else 0)
            while not (answered := self.cut_short()) and stage.now < start:
                yield start
            if answered:
                break
            self._after = max(stage.now, stage.spoke_until + SLOW_REACTION)
            yield from self.speak(sentence)
            if index == question:
                ended = stage.spoke_until
                self._opens = min(max(ended - early, self._after), ended)
        self._opens = min(self._opens, stage.now)
        return (yield from self._await(may_retry))

    def _await(self, may_retry: bool) -> Waiting[Answer | None]:
        stage, asked = self.stage, self.stage.now
        timeout = math.inf if self.step.timeout == "never" else asked + self.step.timeout
        acted_on = self._wanted | {"confused"} if may_retry else self._wanted
        while not self.watch():
            softs = [c for c in self._in_time() if c.branch in acted_on]
            soft = min(softs, key=lambda answer: answer.branch != "yes", default=None)
            due = max(soft.time + SETTLE, asked + SLOW_REACTION) if soft else timeout
            moving = stage.situation.moving_since is not None
            if stage.now >= due + (JUDGING if moving else 0):
                return soft
            yield due
        return self._firm()

    def watch(self) -> bool:
        meanings, heard = self.stage.take_news()
        for meaning in meanings:
            if meaning.start < self.stage.heed_from[meaning.kind]:
                continue
            branch = _ANSWERS.get(meaning.kind, meaning.kind)
            doubtful = meaning.cues == ("smile",) or meaning.confidence < SURE_NOD
            firm = branch == "no" or (branch == "yes" and not doubtful)
            reason = reason_for(meaning)
            self._candidates.append(Answer(branch, meaning.start, meaning.time, reason, firm))
            stale = meaning.start < self._begins
            if self._opens == math.inf and (stale or branch not in self._wanted):
                self.notice(meaning)
        for words in heard:
            found = self._vocabulary.answer_in(words.words)
            if found and words.confidence >= AUDIBLE:
                reason = f"heard {words.words!r} at {words.time:.1f} s"
                firm = found in self._wanted
                self._candidates.append(Answer(found, words.time, words.time, reason, firm))
        return self._firm() is not None

    def react(self, meaning: Meaning) -> Waiting[None]:
        yield from super().react(meaning)
        self._candidates.clear()
        self._begins = self.stage.now
        self._after = self.stage.now + SLOW_REACTION
        self.stage.listen(self._vocabulary.words)  # The reaction may have asked something too.

    def _firm(self) -> Answer | None:
        """The latest clear answer: someone who nods and then shakes has changed their mind."""
        firm = [c for c in self._in_time() if c.firm and c.branch in self._wanted]
        return firm[-1] if firm else None

    def _in_time(self) -> Iterator[Answer]:
        opened, closed = self._last_window
        for answer in self._candidates:
            if answer.branch not in ("yes", "pleased", "disengaged"):
                if answer.start >= self._begins:
                    yield answer
            elif not answer.firm and any(c.branch == "no" for c in self._candidates):
                continue
            elif answer.start >= self._opens or opened <= answer.start <= closed:
                yield answer
