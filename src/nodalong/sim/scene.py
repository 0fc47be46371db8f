"""The room with everyone in it, as a perfect camera would see it."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from nodalong.core.geometry import Camera, Pose, bearing
from nodalong.core.samples import ColorFrame
from nodalong.core.skeleton import Joint
from nodalong.core.value import Array
from nodalong.sim.figure import Figure, Posture, RobotFigure
from nodalong.sim.render import room
from nodalong.sim.render.decor import FURNITURE_SHADOWS, furniture
from nodalong.sim.render.human import human
from nodalong.sim.render.lighting import lit
from nodalong.sim.render.mesh import ROOM_CELSIUS, Mesh, smoothstep
from nodalong.sim.render.pepper import pepper
from nodalong.sim.render.poster import Poster
from nodalong.sim.render.raster import draw

__all__ = ["Poster", "Scene"]

OVERVIEW_SIZE = (480, 360)  # As a report shows it.
# Where the spectator stands and looks, during a conversation and during a walk.
_CLOSE_SHOT = np.array([[0.3, -2.45, 1.35], [0.5, 0.0, 0.93]])
_WIDE_SHOT = np.array([[-1.8, -2.5, 1.5], [1.6, 0.0, 0.7]])
_OVERVIEW_LENS = math.radians(60)
# The rasteriser's values run from 0 to 255, which these spread over 15 to 40.5 °C.
_COLDEST = 15.0
_LEVELS_PER_DEGREE = 10.0
_WARMER_PER_METRE = 0.5  # Air is warmer toward the ceiling. An estimate.


class Scene:
    """The room, to render.

    `light` gives the room's brightness at a time, where 1 is normal and 0 is dark.
    """

    def __init__(
        self,
        figures: Sequence[Figure],
        robot: RobotFigure | None = None,
        posters: Sequence[Poster] = (),
        light: Callable[[float], float] = lambda _: 1.0,
    ) -> None:
        self.figures = figures
        self.robot = robot
        self.light = light
        self._props = [*furniture(), *(poster.mesh() for poster in posters)]
        self._posed: tuple[float, list[tuple[Posture, Mesh]]] = math.nan, []

    def view(self, camera: Camera, time: float) -> tuple[Array, Array]:
        """RGB in full light, and depth in metres along the optical axis. The robot is left out."""
        # The room is cast at half size, which looks like a lens focused on the person.
        return self._picture(camera, self._present(time), [], coarseness=2)

    def temperatures(self, camera: Camera, time: float) -> Array:
        """The temperature of the surface at each pixel, in °C."""
        levels, depth = (image.copy() for image in _empty_room_heat(camera))
        for mesh in self._meshes(camera, self._present(time), []):
            values = np.repeat(_levels(mesh.celsius)[:, None], 3, axis=1)
            draw(levels, depth, camera, mesh.points, mesh.triangles, values)
        return np.asarray(levels[..., 0] / _LEVELS_PER_DEGREE + _COLDEST)

    def overview(self, time: float, size: tuple[int, int] = OVERVIEW_SIZE) -> ColorFrame:
        """A spectator's view, which closes in from the whole walkway as someone comes near."""
        present = self._present(time)
        nearest = min((math.hypot(*p.joints[Joint.SpineBase, :2]) for p, _ in present), default=9)
        wide = smoothstep(np.array(nearest), 1.1, 4.5)
        eye, target = (_CLOSE_SHOT + (_WIDE_SHOT - _CLOSE_SHOT) * wide).tolist()
        pose = Pose(tuple(eye), *bearing(eye, target))
        camera = Camera.with_field_of_view(*size, _OVERVIEW_LENS, pose)
        robots = [pepper(self.robot.links(), self.robot.eyes())] if self.robot else []
        color, _ = self._picture(camera, present, robots, coarseness=1)
        if (light := self.light(time)) < 1:
            color = (color * np.float32(0.25 + 0.75 * light)).astype(np.uint8)  # Never black.
        return ColorFrame("scene", time, camera, color)

    def _present(self, time: float) -> list[tuple[Posture, Mesh]]:
        """The last answer is kept, since several cameras often look at the same moment."""
        last, present = self._posed
        if time != last:
            postures = ((figure.build, figure.posture(time)) for figure in self.figures)
            present = [(pose, human(build).posed(pose)) for build, pose in postures if pose]
            self._posed = time, present
        return present

    def _meshes(
        self, camera: Camera, present: list[tuple[Posture, Mesh]], robots: list[Mesh]
    ) -> list[Mesh]:
        """Farthest first, so that soft edges blend with what lies behind them."""
        meshes = [*self._props, *robots, *(mesh for _, mesh in present)]
        return sorted(meshes, key=lambda mesh: -math.dist(mesh.points[0], camera.pose.position))

    def _picture(
        self,
        camera: Camera,
        present: list[tuple[Posture, Mesh]],
        robots: list[Mesh],
        coarseness: int,
    ) -> tuple[Array, Array]:
        feet = [(*posture.joints[Joint.SpineBase, :2], 0.45) for posture, _ in present]
        bases = [(*robot.points[0, :2], 0.5) for robot in robots]
        shadows = np.array([*FURNITURE_SHADOWS, *feet, *bases])
        color, depth = room.backdrop(camera, shadows, coarseness)
        for mesh in self._meshes(camera, present, robots):
            draw(color, depth, camera, mesh.points, mesh.triangles, lit(mesh, camera.pose.position))
        return color, depth


@lru_cache(maxsize=1)
def _empty_room_heat(camera: Camera) -> tuple[Array, Array]:
    """Levels and depth, kept because a thermal camera seldom moves."""
    height, depth = room.heights(camera)
    return _levels(ROOM_CELSIUS + _WARMER_PER_METRE * (height - 1))[..., None], depth


def _levels(celsius: Array) -> Array:
    return np.asarray((celsius - _COLDEST) * _LEVELS_PER_DEGREE)
