"""The film of the scene that a report and the console show."""

import numpy as np

from nodalong.core.samples import ColorFrame
from nodalong.core.value import Array
from nodalong.sim.scene import Scene

_UNSEEN_M = 0.003  # Half a pixel, in the closest shot.


class Spectator:
    """Takes a new picture of a scene only when it would differ from the last."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._points: Array = np.empty((0, 3), np.float32)
        self._lights: object = None

    def look(self, time: float) -> ColorFrame | None:
        scene = self._scene
        points = np.concatenate([self._points[:0], *(mesh.points for mesh in scene.movers(time))])
        lights = scene.light(time), scene.robot and scene.robot.eyes()
        same = lights == self._lights and points.shape == self._points.shape
        if same and np.abs(points - self._points).max(initial=0) < _UNSEEN_M:
            return None
        self._points, self._lights = points, lights
        return scene.overview(time)
