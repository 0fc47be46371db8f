"""A radiometric thermal camera, modelled on the Optris PI 640."""

import math
from collections.abc import Callable

import cv2
import numpy as np
from numba import njit

from nodalong.core.geometry import Camera
from nodalong.core.samples import ThermalFrame
from nodalong.core.value import Array
from nodalong.sim.scene import Scene
from nodalong.sim.sensors.clocked import ClockedSensor
from nodalong.sim.sensors.noise import NoiseBank

# From the maker's library and its default settings.
STEP = 0.1  # °C
FREEZE = 1.0  # Seconds for which the shutter holds the picture.
SHUTTER_INTERVAL = (15.0, 30.0)  # Seconds. The longest is a guess.
# Guesses, each one standard deviation in °C.
NOISE = 0.075
_FIXED_PATTERN = 0.03
_CALIBRATION = 0.3
_DRIFT = 0.03  # After one second. It grows as a random walk until the shutter corrects it.


class SimulatedThermalCamera(ClockedSensor):
    """While the shutter is closed, frames keep coming and repeat the last picture."""

    def __init__(
        self,
        name: str,
        scene: Scene,
        camera: Callable[[], Camera],
        rng: np.random.Generator,
        *,
        rate: float = 8.0,
    ) -> None:
        super().__init__(name, rate)
        self._scene = scene
        self._camera = camera
        self._rng = rng
        self._noise = NoiseBank(rng, NOISE)
        self._calibration = rng.normal(0, _CALIBRATION)
        self._drift = 0.0
        self._shutter = rng.uniform(0, SHUTTER_INTERVAL[1])
        self._stripes: Array = np.empty(0)
        self._last: ThermalFrame | None = None

    def read(self, time: float) -> ThermalFrame:
        while time >= self._shutter + FREEZE:
            self._shutter += self._rng.uniform(*SHUTTER_INTERVAL)
            self._drift = 0.0
        camera = self._camera()
        if self._last is not None and time >= self._shutter:
            return ThermalFrame(self.name, time, camera, self._last.celsius)
        elapsed = time - self._last.time if self._last else 0.0
        self._drift += self._rng.normal(0, _DRIFT * math.sqrt(elapsed))
        self._last = ThermalFrame(self.name, time, camera, self._measure(camera, time))
        return self._last

    def _measure(self, camera: Camera, time: float) -> Array:
        if len(self._stripes) != camera.width:
            self._stripes = self._rng.normal(0, _FIXED_PATTERN, camera.width).astype(np.float32)
        celsius: Array = cv2.GaussianBlur(self._scene.temperatures(camera, time), (3, 3), 0.6)
        offsets = self._stripes + np.float32(self._calibration + self._drift)
        _digitise(celsius, self._noise.frame(celsius.shape), offsets)
        return celsius


@njit(cache=True, error_model="numpy")
def _digitise(celsius: Array, noise: Array, offsets: Array) -> None:
    """`offsets` has one for each column."""
    step = np.float32(STEP)
    for row in range(len(celsius)):
        for i in range(len(offsets)):
            celsius[row, i] = np.rint((celsius[row, i] + noise[row, i] + offsets[i]) / step) * step
