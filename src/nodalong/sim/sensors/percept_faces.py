"""The face decoder's output without the pixels, for the `percepts` fidelity.

benchmarks/fidelity_noise.py measures what the constants here stand for.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import count

import numpy as np

from nodalong.core.clock import Clock
from nodalong.core.geometry import Camera
from nodalong.core.percepts import Face, Observation, Percept
from nodalong.core.rig import Reading
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.sensors.clocked import ClockedSensor
from nodalong.sim.sensors.noise import Drift, rows_of
from nodalong.sim.sensors.percept_depth import CROWN, FARTHEST_HEAD, DepthReader
from nodalong.sim.sensors.percept_expressions import ExpressionPercepts
from nodalong.sim.sensors.percept_mouths import MouthPercepts
from nodalong.sim.sensors.sight import FaceView, Sight

SMALLEST_FACE = 13.0  # Pixels across: 7 m from Pepper's camera, the furthest that was tried.
FURTHEST_TURN = math.radians(65)
DIMMEST_LIGHT = 0.04
_MISS_CHANCE = 0.003  # A guess. Rendered faces in plain view were never missed.
_LOST_AFTER = 3.0  # Seconds unseen, after which the decoder gives a face a new track number.

# Yaw, pitch and roll in radians, the smile, and the position in metres. The last four are guesses.
_NOISE = np.array([*np.radians([0.5, 0.5, 0.27]), 0.025, 0.004, 0.002, 0.002])
_NOISE_CORRELATION = 0.9
_NOISE_SPREAD = 0.45  # Of its logarithm, between real faces and their cameras. A guess.
_NOISE_WIDTH = 90.0  # Pixels. Noise grows slowly below this, and with the dark (a guess).
_BIAS = np.radians([[-0.3, -1.8, 0.0], [0.6, 3.5, 0.2]])  # The mean, and the spread between people.
# Rendered faces gave a yaw gain of 1.3. Less is used, so that shakes are not made easy to find.
_GAIN = np.array([[1.15, 1.0, 1.0], [0.15, 0.11, 0.02]])
# The score rises steeply about a level of smile that differs from face to face.
_SMILE_MIDDLE, _SMILE_WIDTH = (0.48, 0.07), 0.085
# A full smile comes to be read as a dip of the head, over this many seconds.
_SMILE_DIP, _DIP_TIME = np.radians([4.5, 2.0]), 0.8


class _Reader:
    """How the decoder misreads one person's face."""

    def __init__(
        self, person: SimulatedPerson, rng: np.random.Generator, further: np.random.Generator
    ) -> None:
        self.track = 0
        self._person, self._mouth = person, MouthPercepts(further)
        self._noisiness = further.lognormal(0.0, _NOISE_SPREAD * person.traits.ambiguity)
        self.last_seen = self._last_lit = -math.inf
        self._bias = rng.normal(_BIAS[0], _BIAS[1], 3).tolist()
        self._gain = rng.normal(_GAIN[0], _GAIN[1], 3).tolist()
        self._smile_middle = rng.normal(*_SMILE_MIDDLE)
        self._full_dip = float(rng.normal(*_SMILE_DIP))
        self._dip = 0.0
        self._noise = rows_of(Drift(len(_NOISE), _NOISE_CORRELATION, rng), _NOISE)
        self._rng = rng
        self._until_miss = rng.geometric(_MISS_CHANCE)

    def misses(self) -> bool:
        self._until_miss -= 1
        if self._until_miss:
            return False
        self._until_miss = self._rng.geometric(_MISS_CHANCE)
        return True

    @cached_property
    def _depth(self) -> DepthReader:
        return DepthReader(self._bias, self._rng.spawn(1)[0])

    def unlit_face(self, sighting: FaceView) -> Face:
        self.last_seen = sighting.state.time
        return self._depth.face(sighting, self.track, self._last_lit)

    def face(self, sighting: FaceView, light: float) -> Face:
        state, column, row, width = sighting.state, sighting.column, sighting.row, sighting.width
        yaw, pitch, roll, smile, dx, dy, dz = next(self._noise)
        bias, gain = self._bias, self._gain
        size = self._noisiness
        if width * light < _NOISE_WIDTH:
            size *= (_NOISE_WIDTH / (width * light)) ** 0.2
        if state.smile or self._dip:
            settling = min((state.time - self.last_seen) / _DIP_TIME, 1.0)
            self._dip += settling * (self._full_dip * state.smile - self._dip)
        self.last_seen = self._last_lit = state.time
        x, y, z = state.position
        person = self._person
        recorded = person.head.recorded_units(state.time) if person.head.has_played else None
        return Face(
            state.time,
            self.track,
            (x + size * dx, y + size * dy, z + size * dz),
            gain[0] * state.yaw + bias[0] + size * yaw,
            gain[1] * state.pitch + bias[1] + size * pitch + self._dip,
            gain[2] * state.roll + bias[2] + size * roll,
            1 / (1 + math.exp((self._smile_middle - state.smile - size * smile) / _SMILE_WIDTH)),
            1.0,
            (column - width / 2, row - width / 2, width, width),
            None,
            self._mouth.read(
                person.lips(state.time) if person.speech else 0.0, state.smile, recorded, size
            ),
        )


class SimulatedFaces(ClockedSensor):
    """Emits an `Observation` of the faces that a camera would show, a frame after their capture.

    With `depth`, near heads are still read in the dark.
    """

    def __init__(
        self,
        name: str,
        people: Sequence[SimulatedPerson],
        camera: Callable[[], Camera],
        rng: np.random.Generator,
        *,
        rate: float = 30.0,
        light: Callable[[float], float] = lambda time: 1.0,
        depth: bool = False,
    ) -> None:
        super().__init__(name, rate)
        self._sight = Sight(people, camera)
        self._light, self._depth = light, depth
        self._readers = [
            _Reader(*each)
            for each in zip(people, rng.spawn(len(people)), rng.spawn(len(people)), strict=True)
        ]
        self._expressions = [ExpressionPercepts(p.emotion, p.traits.ambiguity, rng) for p in people]
        self._tracks = count(1)

    def dim(self, share: Callable[[float], float]) -> None:
        """Let only this share of the room's light reach the camera."""
        room = self._light
        self._light = lambda time: room(time) * share(time)

    def start(self, clock: Clock, emit: Callable[[Reading], None]) -> None:
        waiting: list[Reading] = []

        def hold(reading: Reading) -> None:
            if waiting:
                emit(waiting.pop())
            waiting.append(reading)

        super().start(clock, hold)

    def read(self, time: float) -> Observation:
        dark = (light := self._light(time)) < DIMMEST_LIGHT
        if dark and not self._depth:
            return Observation(self.name, time)
        percepts: list[Percept] = []
        for sighting in self._sight.faces(time):
            state, reader = sighting.state, self._readers[sighting.who]
            turned = math.hypot(state.yaw, state.pitch) > FURTHEST_TURN
            if turned or sighting.width < SMALLEST_FACE or reader.misses():
                continue
            if dark and (
                sighting.distance > FARTHEST_HEAD or sighting.row < CROWN * sighting.width
            ):
                continue
            if time - reader.last_seen > _LOST_AFTER:
                reader.track = next(self._tracks)
            if dark:
                percepts.append(reader.unlit_face(sighting))
                continue
            percepts.append(face := reader.face(sighting, light))
            if time >= (expression := self._expressions[sighting.who]).due:
                percepts.append(expression.read(face, state.smile, sighting.width))
        return Observation(self.name, time, tuple(percepts))
