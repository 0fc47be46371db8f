"""Action units (Ekman and Friesen 1978), as distances on the face against its own at rest."""

import math
from collections.abc import Mapping

import numpy as np

from nodalong.core.value import Array
from nodalong.perception.face.head import Head

STRONGEST = 5.0
# Guesses, in the spread of neutral faces from person to person.
_TYPICAL = 0.8  # How far a measure may be from the average face's and still look at rest.
_STEADY = 0.6  # And how far from the person's own.
_OPEN_MIND = 0.2  # The weight left to frames unlike the estimate, since that may be the wrong one.
_PRIOR_S = 0.0003  # The average face is worth this long a sight of the person at rest.
_MEMORY_S = 60.0
_LONGEST_STEP_S = 0.1


class RestingFace:
    """A causal estimate of one person's measures at rest, where the average face's are zero.

    It is a running mean that counts a frame by how neutral it looks. So it settles on a resting
    face at once, and does not take a smile that is there from the first frame for one.
    """

    def __init__(self) -> None:
        self.measures: Array | float = 0.0
        self._weight = _PRIOR_S
        self._time = -math.inf

    def see(self, time: float, measures: Array, smile: float) -> None:
        step, self._time = min(max(time - self._time, 0.0), _LONGEST_STEP_S), time
        change = measures - self.measures
        unusual = float(measures @ measures) / len(measures) / _TYPICAL**2
        moved = float(change @ change) / _STEADY**2
        weight = step * math.exp(-unusual) * (1 - smile) ** 4 * max(1 / (1 + moved), _OPEN_MIND)
        self._weight = self._weight * (1 - step / _MEMORY_S) + weight
        self.measures = self.measures + change * (weight / self._weight)


class ActionUnits:
    """Measures a face's action units.

    Each unit is a linear measure of the face's shape, less what head pose alone does to it.
    """

    def __init__(self, names: tuple[str, ...], arrays: Mapping[str, Array]) -> None:
        self._names = names
        self._measures, self._pose, self._gains = (
            arrays["measures"],
            arrays["pose"],
            arrays["gains"],
        )

    def measures(self, head: Head) -> Array:
        return np.asarray(self._measures @ head.shape.ravel() - self._pose @ pose_terms(head))

    def intensities(self, measures: Array) -> dict[str, float]:
        """From 0 to 5, for measures that are zero at rest."""
        levels = zip(self._names, (measures * self._gains).tolist(), strict=True)
        return {name: min(level, STRONGEST) if level > 0 else 0.0 for name, level in levels}


def pose_terms(head: Head) -> tuple[float, ...]:
    yaw, pitch, _ = head.angles
    return 1.0, yaw, pitch, yaw * yaw, pitch * pitch
