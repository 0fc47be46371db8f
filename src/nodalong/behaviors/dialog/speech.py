"""Speaking sentence by sentence, while watching for feedback."""

import math
from collections import Counter
from collections.abc import Sequence

from nodalong.behaviors.dialog.markup import marked, spoken
from nodalong.behaviors.dialog.routine import StepBehaviour
from nodalong.behaviors.dialog.showing import FEEDBACK, Showing, reason_for
from nodalong.behaviors.dialog.stage import Waiting
from nodalong.behaviors.dialog.step_base import Speech
from nodalong.behaviors.dialog.steps import SayStep
from nodalong.behaviors.dialog.text import sentences
from nodalong.core.cues import MEANING_KINDS, Meaning, MeaningKind
from nodalong.core.handles import Handle


def say(routine: StepBehaviour, step: SayStep) -> Waiting[None]:
    speaker = Speaker(routine, step)
    for sentence in speaker.wording(step.say):
        yield from speaker.speak(sentence)
        while speaker.noticed:
            yield from speaker.react(speaker.noticed.pop(next(iter(speaker.noticed))))


class Speaker:
    """Speaks for one step. An interrupted sentence is said again once the robot has reacted."""

    def __init__(self, routine: StepBehaviour, step: Speech) -> None:
        self.routine, self.stage = routine, routine.stage
        self.noticed: dict[MeaningKind, Meaning] = {}  # To react to, when the time comes.
        self.due = math.inf  # When to `watch` again, even with no news.
        self._step = step
        if step.show:
            self.stage.show(step.show)
        self._gesture = self.stage.start_gesture(step.gesture) if step.gesture else None
        self._showings: list[Showing] = []  # Not yet clear enough to be noticed.
        self._reactions: Counter[MeaningKind] = Counter()

    def wording(self, wordings: Sequence[str]) -> list[str]:
        """The sentences of one wording. Variables go in afterwards, and never split one."""
        chosen = sentences(marked(wordings[self.stage.pick(wordings)]), self.stage.dialog.language)
        return [text for sentence in chosen if (text := self.stage.fill(sentence).strip())]

    def speak(self, sentence: str) -> Waiting[None]:
        stage = self.stage
        while True:
            handle = self._start(sentence)
            while (
                not (answered := self.cut_short()) and not self._objection() and not handle.finished
            ):
                yield self.due
            stage.spoke_until = stage.now if handle.ended is None else handle.ended
            stage.cancel(handle)
            if answered or not (objection := self._objection()):
                return
            if self._gesture:
                stage.cancel(self._gesture)
            yield from self.react(objection)
            stage.note(self.routine.name, "resumed")

    def cut_short(self) -> bool:
        return self.watch() and self._step.interruptible

    def watch(self) -> bool:
        """Take in the news, and say whether it makes the rest of the speech needless."""
        for meaning in self.stage.take_news()[0]:
            self.notice(meaning)
        self.due = self.weigh_feedback()
        return False

    def notice(self, meaning: Meaning) -> None:
        stage = self.stage
        if (
            self._step.interruptible
            and not stage.reacting
            and meaning.kind in stage.reactions
            and meaning.start >= stage.heed_from[meaning.kind]
            and self._reactions[meaning.kind] < stage.dialog.feedback.limit
        ):
            self._showings.append(Showing(meaning, stage.situation))

    def weigh_feedback(self) -> float:
        """Keep what has become clear for a reaction, and say when to look at the rest again."""
        due = math.inf
        for showing in self._showings[:]:
            showing.follow(self.stage.situation)
            if showing.odds >= FEEDBACK:
                self.noticed.setdefault(showing.meaning.kind, showing.meaning)
            if showing.odds >= FEEDBACK or showing.clarity.settled:
                self._showings.remove(showing)
            else:
                due = min(due, showing.due)
        return due

    def react(self, meaning: Meaning) -> Waiting[None]:
        stage = self.stage
        self._reactions[meaning.kind] += 1
        stage.reacting = True
        yield from self.routine.take(stage.reactions[meaning.kind], reason_for(meaning))
        stage.reacting = False
        if meaning.kind in stage.dialog.feedback.interrupt:
            self.noticed.clear()  # A smile that came with a shake was not pleasure.
            self._showings.clear()
            stage.heed_from = dict.fromkeys(MEANING_KINDS, stage.now)

    def _objection(self) -> Meaning | None:
        interrupting = self.stage.dialog.feedback.interrupt
        return next((m for kind, m in self.noticed.items() if kind in interrupting), None)

    def _start(self, sentence: str) -> Handle:
        stage, step = self.stage, self._step
        speed, pitch = step.speed or stage.voice.speed, step.pitch or stage.voice.pitch
        return stage.start(spoken(sentence, stage.dialog.language, speed, pitch))
