"""What depth alone makes of a face in the dark, for the `percepts` fidelity.

benchmarks/depth_tracks.py measures what the constants here stand for.
"""

from collections.abc import Sequence

import numpy as np

from nodalong.core.percepts import Face
from nodalong.sim.sensors.noise import Drift, rows_of
from nodalong.sim.sensors.sight import FaceView

FARTHEST_HEAD = 2.05  # Metres: the head finder's limit, and the way from a face to the centre.
CROWN = 0.8  # Face widths above the centre. The finder needs the top of the head in the picture.
_SETTLING_S = 4.0  # As long as perception takes to let go of the colour image's angles.

# Yaw, pitch and roll: the mean, and the spread between people.
_BIAS = np.radians([[-1.0, 1.0, -0.3], [1.8, 1.5, 0.9]])
_GAIN = np.array([[1.04, 1.03, 0.99], [0.1, 0.08, 0.04]])
# A slow wander, which also holds the position in metres (a guess), and jitter at one metre.
_WANDER = np.array([*np.radians([1.3, 0.6, 0.6]), 0.003, 0.003, 0.003])
_WANDER_CORRELATION = 0.995
_JITTER = np.radians([0.01, 0.07, 0.11])


class DepthReader:
    """How the depth decoder misreads one person's head."""

    def __init__(self, colour_bias: Sequence[float], rng: np.random.Generator) -> None:
        self._colour_bias = colour_bias
        self._bias = rng.normal(_BIAS[0], _BIAS[1], 3).tolist()
        self._gain = rng.normal(_GAIN[0], _GAIN[1], 3).tolist()
        self._wander = rows_of(Drift(len(_WANDER), _WANDER_CORRELATION, rng), _WANDER)
        self._jitter = rows_of(Drift(len(_JITTER), 0.0, rng), _JITTER)

    def face(self, sighting: FaceView, track: int, last_lit: float) -> Face:
        state, growth = sighting.state, sighting.distance**2
        *wander, dx, dy, dz = next(self._wander)
        settled = min((state.time - last_lit) / _SETTLING_S, 1.0)
        yaw, pitch, roll = (
            gain * true + before + settled * (bias + slow - before) + growth * quick
            for true, gain, bias, before, slow, quick in zip(
                (state.yaw, state.pitch, state.roll),
                *(self._gain, self._bias, self._colour_bias, wander, next(self._jitter)),
                strict=True,
            )
        )
        x, y, z = state.position
        return Face(state.time, track, (x + dx, y + dy, z + dz), yaw, pitch, roll, smile=0.0)
