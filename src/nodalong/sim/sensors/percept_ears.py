"""A speech recogniser's output without the sound."""

import math
from collections.abc import Sequence

import numpy as np

from nodalong.core.percepts import Heard, Observation, Percept, VoiceActivity
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.sensors.clocked import ClockedSensor

# Guesses.
_END_OF_SPEECH = 0.3  # Seconds of silence before a recogniser gives its answer.
_EARSHOT = 4.0
_CONFIDENCE = (0.6, 0.95)


class SimulatedEars(ClockedSensor):
    """Tells when speech starts and stops, and then its words. It cannot tell who it was."""

    def __init__(
        self, name: str, people: Sequence[SimulatedPerson], rng: np.random.Generator
    ) -> None:
        super().__init__(name, 5.0)
        self._people = people
        self._rng = rng
        self._until = -math.inf

    def read(self, time: float) -> Observation:
        since, self._until = self._until, time
        percepts: list[Percept] = []
        for person in self._people:
            for act in person.speech:
                if act.end <= since - _END_OF_SPEECH or not _within_earshot(person, time):
                    continue
                edges = (act.time, True), (act.end, False)
                percepts += [VoiceActivity(at, None, on) for at, on in edges if since < at <= time]
                if since - _END_OF_SPEECH < act.end <= time - _END_OF_SPEECH:
                    sure = self._rng.uniform(*_CONFIDENCE)
                    percepts.append(Heard(time, None, act.words, sure, act.time, act.end))
        return Observation(self.name, time, tuple(percepts))


def _within_earshot(person: SimulatedPerson, time: float) -> bool:
    state = person.state(time)
    return state is not None and math.dist(state.position, person.viewpoint) < _EARSHOT
