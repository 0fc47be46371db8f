"""Telling the person to answer aloud, when no camera can read their nods."""

from nodalong.behaviors.dialog.dialog import Dialog, walk
from nodalong.behaviors.dialog.steps import AskStep
from nodalong.core.inbox import SensorNote
from nodalong.core.percepts import Face, Observation

_WATCHING_S = 2.0


class WordsOnlyNotice:
    """Says when the robot should ask for spoken answers: once a trial, and only if it must."""

    def __init__(self, dialog: Dialog) -> None:
        self.slow: set[str] = set()  # The cameras that cannot read nods.
        self._watched_until = 0.0
        self._dialog, self._given = dialog, False

    def note(self, note: SensorNote) -> None:
        (self.slow.add if note.words_only else self.slow.discard)(note.sensor)

    def see(self, observation: Observation, now: float) -> None:
        if observation.sensor not in self.slow and Face in map(type, observation.percepts):
            self._watched_until = now + _WATCHING_S

    def due(self, now: float) -> str:
        """The line to say now, if there is one."""
        if self._given or now < self._watched_until:
            return ""
        self._given = True
        asks = any(isinstance(place.step, AskStep) for place in walk(*self._dialog.roots()))
        return next(iter(self._dialog.all_phrases().unseen), "") if asks else ""
