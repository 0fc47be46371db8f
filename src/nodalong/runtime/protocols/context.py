"""What every protocol is made of.

A protocol is a generator. Each bare `yield` waits for the next tick, after which
`context.situation` is fresh. It ends the trial by raising `Ending`.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from typing import TypeAlias

from msgspec.structs import replace

from nodalong.behaviors.dialog.dialog import Dialog, placed
from nodalong.behaviors.dialog.panel import PanelRun
from nodalong.behaviors.dialog.run import DialogRun
from nodalong.behaviors.dialog.stage import Stage
from nodalong.behaviors.focus import Focus
from nodalong.behaviors.gaze import Gaze
from nodalong.behaviors.situation import Partner, Situation
from nodalong.core.actions import Say
from nodalong.core.decisions import Decision, LoggedRow, Phase, Step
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
    """What a protocol acts through. It also holds the protocol back while the operator acts."""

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
        self.focus = Focus()
        self._gaze = Gaze(encoder, profile.neck, self.focus)
        self._panel: PanelRun | None = None
        self._profile = profile
        self._run: DialogRun | None = None
        self._lines: list[Handle] = []
        self._asides: deque[Ticks] = deque()
        self._held: Situation | None = None
        self._begin_at = ""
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
            situation, self._held = (
                replace(
                    situation,
                    meanings=meanings,
                    heard=heard,
                    gave_way=held.gave_way or situation.gave_way,
                ),
                None,
            )
        self.situation = situation
        self._gaze.follow(situation)

    @property
    def wholly_wizarded(self) -> bool:
        return bool(self._dialog.panel) and not self._dialog.steps

    def interject(self, text: str) -> None:
        """Have the robot say a line of the operator's, after the sentence under way."""
        self._asides.append(self.say(text, self._dialog.language))

    def press(self, label: str) -> None:
        """Run one of the panel's buttons, after any that were pressed before it."""
        if label in self._dialog.panel:
            self._asides.append(self._pressed(label))

    def cut(self) -> None:
        """Break off what is being said, and drop what the operator has queued."""
        self._asides.clear()
        for line in self._lines:
            line.cancel()
        if self._panel:
            self._panel.cut()
        if self._run:
            self._run.cut()

    def _pressed(self, label: str) -> Ticks:
        dialog, button = self._dialog, self._dialog.panel[label]
        if self._panel is None:
            shared = self._seed, self.variables, self._profile, self.focus
            stage = Stage(dialog, self._encoder, self._note, *shared)
            self._panel = PanelRun(stage, lambda: self.situation)
        stage = self._panel.stage
        if self._run:
            stage.variables = self._run.variables
        if button.jump and self._run:
            self._run.jump(button.jump)
        elif button.jump:
            self._begin_at = button.jump
        try:
            yield from self._panel.play(dialog.buttons()[label])
        finally:
            if not self._run:
                self.variables |= stage.variables
        if stage.ending:
            raise Ending(*stage.ending)

    def is_held(self) -> bool:
        """The protocol waits for the operator's lines, then hears what was answered meanwhile."""
        while self._asides:
            for _ in self._asides[0]:
                self._held = self.situation
                return True
            self._asides.popleft()
            if self._run:
                self._run.wake()
        return False

    def enter(self, phase: str) -> None:
        self._note(Phase(self.now, phase))

    def has_left(self, partner: Partner) -> bool:
        present = self.situation.partner
        return present is None or present.party != partner.party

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

    def leave_to_wizard(self) -> Ticks:
        while not self.closed:
            yield

    def converse(self, partner: Partner) -> Generator[None, None, bool]:
        """Hold the dialog. True if it is completed, and false if an onlooker had to give way."""
        if self.wholly_wizarded:
            yield from self.leave_to_wizard()
            return True
        goodbye, parting = _last_line(self._dialog), False

        def note(step: Step | LoggedRow) -> None:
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
            focus=self.focus,
        )
        if self._begin_at:
            run.jump(self._begin_at)
        while True:
            if self.situation.gave_way:
                run.stop()  # Nothing that the onlooker answered is kept.
                self._run = None
                return False
            run.update(self.situation)
            if run.outcome == "completed":
                return True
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
        self._asides.clear()
        if self._panel:
            self._panel.stage.clear()
        if self._run:
            self._run.stop()
            self.variables |= {name: str(value) for name, value in self._run.variables.items()}


def _last_line(dialog: Dialog) -> str | None:
    """The path of the line that closes the dialog, if only the robot's tidying up follows it."""
    for path, _, step in reversed(list(placed(dialog.main()))):
        if step.kind not in ("gesture", "eyes", "look", "voice", "set", "show", "log", "end"):
            return path if step.kind == "say" else None
    return None
