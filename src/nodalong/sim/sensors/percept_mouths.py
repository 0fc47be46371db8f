"""The face decoder's action units without the pixels, for the `percepts` fidelity.

benchmarks/fidelity_noise.py prints the same figures for rendered faces.
"""

import numpy as np

from nodalong.sim.sensors.noise import Drift, rows_of

# AU25, lips part, and AU26, jaw drop.
_IN_SPEECH, _SPREAD = (1.35, 0.65), (0.35, 0.7)  # As rendered: when widest, and its log's spread.
_IN_A_SMILE = (2.2, 0.3)  # As broad smiles read in real videos.
_PARTS_FROM = 0.35  # A slighter smile keeps the lips shut.
_NOISE, _NOISE_CORRELATION = (0.07, 0.08), 0.8
_STRONGEST = 5.0


class MouthPercepts:
    """How one person's lips and jaw are read. Other units come only from a recording."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._gains = (_IN_SPEECH * rng.lognormal(0.0, _SPREAD)).tolist()
        self._noise = rows_of(Drift(2, _NOISE_CORRELATION, rng), _NOISE)

    def read(
        self, opening: float, smile: float, recorded: dict[str, float] | None, noisiness: float
    ) -> dict[str, float]:
        lips, jaw = next(self._noise)
        lips = noisiness * lips + self._gains[0] * opening
        jaw = noisiness * jaw + self._gains[1] * opening
        if smile > _PARTS_FROM and "AU25" not in (recorded or ()):
            breadth = (smile - _PARTS_FROM) / (1 - _PARTS_FROM)
            lips, jaw = lips + _IN_A_SMILE[0] * breadth, jaw + _IN_A_SMILE[1] * breadth
        if not recorded:
            return {"AU25": lips if lips > 0 else 0.0, "AU26": jaw if jaw > 0 else 0.0}
        mouth = {"AU25": lips + recorded.get("AU25", 0.0), "AU26": jaw + recorded.get("AU26", 0.0)}
        return recorded | {unit: min(max(level, 0.0), _STRONGEST) for unit, level in mouth.items()}
