"""The thermal decoder's output without the pixels, for the `percepts` fidelity."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from nodalong.core.geometry import Camera
from nodalong.core.percepts import FaceTemperature, Observation
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.sensors.clocked import ClockedSensor
from nodalong.sim.sensors.noise import Drift, rows_of
from nodalong.sim.sensors.sight import Sight

# Guesses.
_FURTHEST = 2.5
_FURTHEST_TURN = math.radians(40)  # Beyond this the nose hides a cheek.
_REGION_NOISE = (0.12, 0.08, 0.08)  # °C, mostly from where each region lands.
_OFFSET, _DRIFT, _DRIFT_SECONDS = 0.3, 0.1, 20.0  # The camera's own error, shared by all regions.


class SimulatedFaceTemperatures(ClockedSensor):
    """Emits an `Observation` of `FaceTemperature`. It works in the dark."""

    def __init__(
        self,
        name: str,
        people: Sequence[SimulatedPerson],
        camera: Callable[[], Camera],
        rng: np.random.Generator,
        *,
        rate: float = 8.0,
    ) -> None:
        super().__init__(name, rate)
        self._people = people
        self._sight = Sight(people, camera)
        self._offset = rng.normal(0.0, _OFFSET)
        self._drift = rows_of(Drift(1, math.exp(-1 / (rate * _DRIFT_SECONDS)), rng), (_DRIFT,))
        self._noise = [rows_of(Drift(3, 0.5, own), _REGION_NOISE) for own in rng.spawn(len(people))]
        self._tracks: dict[int, int] = {}
        self._count = 0

    def read(self, time: float) -> Observation:
        error = self._offset + next(self._drift)[0]
        tracks, found = {}, []
        for view in self._sight.faces(time):
            who, state, distance = view.who, view.state, view.distance
            if distance > _FURTHEST or abs(state.yaw) > _FURTHEST_TURN:
                continue
            self._count += who not in self._tracks
            tracks[who] = self._tracks.get(who, self._count)
            true = self._people[who].skin.temperatures(time)
            read = (t + error + n for t, n in zip(true, next(self._noise[who]), strict=True))
            nose, left, right = read
            found.append(FaceTemperature(time, tracks[who], state.position, nose, left, right))
        self._tracks = tracks
        return Observation(self.name, time, tuple(found))
