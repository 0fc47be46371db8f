"""A speech recogniser's output without the sound."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from nodalong.core.percepts import Heard, Observation, Percept, VoiceActivity
from nodalong.core.truth import TrueAct
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.reactions import mentions
from nodalong.sim.robot_speech import RobotSpeechLog
from nodalong.sim.sensors.clocked import ClockedSensor

# Guesses.
_END_OF_SPEECH = 0.3  # Seconds of silence before a recogniser gives its answer.
_EARSHOT = 4.0
_CONFIDENCE = (0.6, 0.95)


def spotted(words: str, vocabulary: Iterable[str]) -> str:
    """The one phrase that a word spotter reports: the longest that it listens for, if any."""
    return max((phrase for phrase in vocabulary if mentions(words, [phrase])), key=len, default="")


class WordSpotting(NamedTuple):
    """The limits of Pepper's word spotter: its list, and its pause while the robot speaks."""

    vocabulary: Callable[[], Sequence[str]]
    robot: RobotSpeechLog

    def is_on(self, time: float) -> bool:
        return bool(self.vocabulary()) and not self._robot_speaks(time)

    def finds(self, act: TrueAct) -> str:
        words = act.words.split()
        each = (act.end - act.time) / len(words)
        clear = (
            w for i, w in enumerate(words) if not self._robot_speaks(act.time + (i + 0.5) * each)
        )
        return spotted(" ".join(clear), self.vocabulary())

    def _robot_speaks(self, time: float) -> bool:
        return any(line.start < time < line.end for line in self.robot.lines)


class SimulatedEars(ClockedSensor):
    """Tells when speech starts and stops, and then its words. It cannot tell who it was.

    With `spotting` it hears one listed phrase in an utterance, and otherwise all of it.
    """

    def __init__(
        self,
        name: str,
        people: Sequence[SimulatedPerson],
        rng: np.random.Generator,
        spotting: WordSpotting | None = None,
    ) -> None:
        super().__init__(name, 5.0)
        self._people, self._rng, self._spotting = people, rng, spotting
        self._until = -math.inf
        self._noticed: set[TrueAct] = set()  # Speech that has been said to have started.

    def read(self, time: float) -> Observation:
        since, self._until = self._until, time
        percepts: list[Percept] = []
        for person in self._people:
            for act in person.speech:
                if act.time > time or act.end <= since - _END_OF_SPEECH:
                    continue
                if act not in self._noticed:
                    if act.end <= since or not self._notices(person, time):
                        continue
                    self._noticed.add(act)
                    percepts.append(VoiceActivity(max(act.time, since), None, True))
                if since < act.end <= time:
                    percepts.append(VoiceActivity(act.end, None, False))
                if act.end <= time - _END_OF_SPEECH:
                    self._noticed.remove(act)
                    percepts += self._understood(act, time)
        return Observation(self.name, time, tuple(percepts))

    def _notices(self, person: SimulatedPerson, time: float) -> bool:
        state = person.state(time)
        near = state is not None and math.dist(state.position, person.viewpoint) < _EARSHOT
        return near and (self._spotting is None or self._spotting.is_on(time))

    def _understood(self, act: TrueAct, time: float) -> list[Heard]:
        if not (words := self._spotting.finds(act) if self._spotting else act.words):
            return []
        return [Heard(time, None, words, self._rng.uniform(*_CONFIDENCE), act.time, act.end)]
