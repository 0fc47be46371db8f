"""What every protocol is made of.

A protocol is a generator. Each bare `yield` waits for the next tick, after which
`context.situation` is fresh. It ends the trial by raising `Ending`.
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

from msgspec.structs import replace

from nodalong.behaviors.dialog.dialog import Dialog, placed
from nodalong.behaviors.dialog.run import DialogRun
from nodalong.behaviors.gaze import Gaze
from nodalong.behaviors.situation import Partner, Situation
from nodalong.core.actions import Say
from nodalong.core.decisions import Decision, Phase, Step
from nodalong.core.handles import Encoder, Handle
from nodalong.core.percepts import OVERRIDDEN, EmotionScores
from nodalong.core.profile import RobotProfile

Ticks: TypeAlias = Iterator[None]

_LONGEST_LINE_S = 30.0


class Ending(Exception):
    def __init__(self, outcome: str, reason: str = "") -> None:
        super().__init__(outcome, reason)
        self.outcome, self.reason = outcome, reason


class ProtocolContext:
    def __init__(
        self,
        dialog: Dialog,
        variables: Mapping[str, str],
        seed: int,
        profile: RobotProfile,
        encoder: Encoder,
        note: Callable[[Decision], None],
    ) -> None:
        self.situation = Situation(0.0)
        self.closed = False  # Nobody else can come, as at the end of a video.
        self.variables = dict(variables)
        self._dialog, self._seed, self._encoder, self._note = dialog, seed, encoder, note
        self._gaze = Gaze(encoder, profile.neck)
        self._profile = profile
        self._run: DialogRun | None = None
        self._lines: list[Handle] = []
        self._asides: deque[Ticks] = deque()
        self._held: Situation | None = None
        self.overriding_emotion = ""

    @property
    def now(self) -> float:
        return self.situation.now

    def see(self, situation: Situation) -> None:
        if (label := self.overriding_emotion) and (partner := situation.partner):
            emotion = EmotionScores(situation.now, partner.person, OVERRIDDEN, label, {label: 1.0})
            situation = replace(situation, partner=replace(partner, emotion=emotion))
        if held := self._held:
            meanings, heard = held.meanings + situation.meanings, held.heard + situation.heard
            situation, self._held = replace(situation, meanings=meanings, heard=heard), None
        self.situation = situation
        if self._run and self._run.holds_gaze:
            self._gaze.yield_head()
        else:
            self._gaze.follow(situation.now, situation.partner)

    def interject(self, text: str) -> None:
        """Have the robot say a line of the operator's, after the sentence under way."""
        self._asides.append(self.say(text, self._dialog.language))

    def is_held(self) -> bool:
        """The protocol waits for the operator's lines, then hears what was answered meanwhile."""
        while self._asides:
            for _ in self._asides[0]:
                self._held = self.situation
                return True
            self._asides.popleft()
        return False

    def enter(self, phase: str) -> None:
        self._note(Phase(self.now, phase))

    def has_left(self, partner: Partner) -> bool:
        present = self.situation.partner
        return present is None or present.person != partner.person

    def say(self, text: str, language: str) -> Ticks:
        if not text:
            return
        line = self._encoder.perform(Say(text, language))
        self._lines.append(line)
        deadline = self.now + _LONGEST_LINE_S + len(text) / 5
        while not line.finished:
            if self.now > deadline:
                raise Ending("robot_failed", "the robot never finished speaking")
            yield
        if line.status == "failed":
            raise Ending("robot_failed", f"the robot could not speak: {line.reason}")

    def converse(self, partner: Partner) -> Ticks:
        """Hold the dialog. It returns only if the dialog is completed."""
        goodbye, parting = _last_line(self._dialog), False

        def note(step: Step) -> None:
            nonlocal parting
            parting |= step.path == goodbye
            self._note(step)

        run = self._run = DialogRun(
            self._dialog,
            self._encoder,
            note,
            seed=self._seed,
            variables=self.variables,
            profile=self._profile,
        )
        while True:
            run.update(self.situation)
            if run.outcome == "completed":
                return
            if run.outcome:
                raise Ending(run.outcome, run.reason)
            # Someone who walks off during the goodbye has not left early.
            if self.has_left(partner) and not parting:
                raise Ending("left_early", "the person left during the dialog")
            yield

    def clear(self) -> None:
        """Cut off whatever is under way, and keep what the dialog learned."""
        for line in self._lines:
            line.cancel()
        if self._run:
            self._run.stop()
            self.variables |= {name: str(value) for name, value in self._run.variables.items()}


def _last_line(dialog: Dialog) -> str | None:
    """The path of the line that closes the dialog, if only the robot's tidying up follows it."""
    for path, _, step in reversed(list(placed(dialog.main()))):
        if step.kind not in ("gesture", "eyes", "look", "voice", "set", "end"):
            return path if step.kind == "say" else None
    return None
