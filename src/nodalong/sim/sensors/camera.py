"""A colour camera with a registered depth camera, like those in Pepper's head."""

from collections.abc import Callable

import numpy as np
from numba import njit

from nodalong.core.geometry import Camera
from nodalong.core.samples import ColorFrame
from nodalong.core.value import Array
from nodalong.sim.scene import Scene
from nodalong.sim.sensors.clocked import ClockedSensor
from nodalong.sim.sensors.noise import NoiseBank

COLOR_NOISE = 1.8  # Grey levels, one standard deviation. A guess for a small sensor indoors.
DEPTH_RANGE = (0.4, 8.0)  # Metres: the Xtion in Pepper 1.8a, from the NAOqi manual.
# Structured light measures inverse depth in steps of this many 1/m, with half a step of noise
# (Khoshelham and Oude Elberink 2012, for the Kinect v1, which has the same PrimeSense design).
DISPARITY_STEP = 2.85e-3
_EDGE_STEPS = 25  # A jump in disparity that puts the pixel beside it in shadow. A guess.
_BRIGHTEST = 255.0  # Anything more is white too.


class SimulatedCamera(ClockedSensor):
    """Renders colour and depth.

    `camera` is asked at each capture, so it may move with the robot's head.
    """

    def __init__(
        self,
        name: str,
        scene: Scene,
        camera: Callable[[], Camera],
        rng: np.random.Generator,
        *,
        rate: float = 30.0,
        depth: bool = True,
    ) -> None:
        super().__init__(name, rate)
        self._scene = scene
        self._camera = camera
        self._depth = depth
        color_rng, depth_rng = rng.spawn(2)
        self._color_noise = NoiseBank(color_rng, COLOR_NOISE, np.int8)
        self._disparity_noise = NoiseBank(depth_rng, 0.5)

    def read(self, time: float) -> ColorFrame:
        camera = self._camera()
        color, metres = self._scene.view(camera, time)
        light = min(max(self._scene.light(time), 0.0), _BRIGHTEST)
        _expose(color.ravel(), round(256 * light), self._color_noise.frame((color.size,)))
        if not self._depth:
            return ColorFrame(self.name, time, camera, color)
        metres = np.ascontiguousarray(metres[::2, ::2])
        depth = structured_light(metres, self._disparity_noise.frame(metres.shape))
        return ColorFrame(self.name, time, camera, color, depth)


@njit(cache=True)
def _expose(levels: Array, gain: int, noise: Array) -> None:
    """`gain` is in 256ths."""
    for i in range(len(levels)):
        level = np.int32(np.int32(np.int32(levels[i] * np.int32(gain)) >> 8) + noise[i])
        levels[i] = min(max(level, np.int32(0)), np.int32(255))


@njit(cache=True, fastmath=True, error_model="numpy")
def structured_light(metres: Array, noise: Array) -> Array:
    """Millimetres as structured light reads them, with 0 for no reading."""
    millimetres = np.zeros(metres.shape, np.uint16)
    steps = np.float32(1 / DISPARITY_STEP) / metres
    nearest, farthest = DEPTH_RANGE
    for row in range(len(metres)):
        for i in range(metres.shape[1] - 1):
            read = np.float32(1 / DISPARITY_STEP) / np.rint(steps[row, i] + noise[row, i])
            lit = steps[row, i + 1] - steps[row, i] < _EDGE_STEPS
            seen = lit & (read >= nearest) & (read <= farthest)
            millimetres[row, i] = np.int32(np.rint(np.float32(1000) * read)) if seen else 0
    return millimetres
