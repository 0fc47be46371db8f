"""The room with everyone in it, as a perfect camera would see it."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from nodalong.core.geometry import Camera, Point, Pose, bearing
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
        self._posters = [poster.mesh() for poster in posters]
        self._posed: tuple[float, list[tuple[Posture, Mesh]]] = math.nan, []

    def view(self, camera: Camera, time: float) -> tuple[Array, Array]:
        """RGB in full light, and depth in metres along the optical axis. The robot is left out."""
        # The room is cast at half size, which looks like a lens focused on the person.
        return self._picture(camera, self._present(time), [], coarseness=2)

    def temperatures(self, camera: Camera, time: float) -> Array:
        """The temperature of the surface at each pixel, in °C."""
        levels, depth = (image.copy() for image in _empty_room_heat(camera))
        _draw_heat(levels, depth, camera, self._meshes(self._present(time), []))
        levels /= _LEVELS_PER_DEGREE
        levels += _COLDEST
        return levels[..., 0]

    def overview(self, time: float, size: tuple[int, int] = OVERVIEW_SIZE) -> ColorFrame:
        """A spectator's view, which closes in from the whole walkway as someone comes near."""
        present = self._present(time)
        nearest = min((math.hypot(*p.joints[Joint.SpineBase, :2]) for p, _ in present), default=9)
        wide = smoothstep(np.array(nearest), 1.1, 4.5)
        eye, target = (_CLOSE_SHOT + (_WIDE_SHOT - _CLOSE_SHOT) * wide).tolist()
        pose = Pose(tuple(eye), *bearing(eye, target))
        camera = Camera.with_field_of_view(*size, _OVERVIEW_LENS, pose)
        color, _ = self._picture(camera, present, self._robots(), coarseness=1)
        if (light := self.light(time)) < 1:
            color = (color * np.float32(0.25 + 0.75 * light)).astype(np.uint8)  # Never black.
        return ColorFrame("scene", time, camera, color)

    def movers(self, time: float) -> list[Mesh]:
        """The people who are present, and the robot."""
        return [*self._robots(), *(mesh for _, mesh in self._present(time))]

    def _robots(self) -> list[Mesh]:
        return [pepper(self.robot.links(), self.robot.eyes())] if self.robot else []

    def _present(self, time: float) -> list[tuple[Posture, Mesh]]:
        """The last answer is kept, since several cameras often look at the same moment."""
        last, present = self._posed
        if time != last:
            postures = ((figure.build, figure.posture(time)) for figure in self.figures)
            present = [(pose, human(build).posed(pose)) for build, pose in postures if pose]
            self._posed = time, present
        return present

    def _meshes(self, present: list[tuple[Posture, Mesh]], robots: list[Mesh]) -> list[Mesh]:
        return [*self._posters, *robots, *(mesh for _, mesh in present)]

    def _picture(
        self,
        camera: Camera,
        present: list[tuple[Posture, Mesh]],
        robots: list[Mesh],
        coarseness: int,
    ) -> tuple[Array, Array]:
        feet = [(*posture.joints[Joint.SpineBase, :2], 0.45) for posture, _ in present]
        bases = [(*robot.points[0, :2], 0.5) for robot in robots]
        shadows = _shadows_in_view(camera, [*FURNITURE_SHADOWS, *feet, *bases])
        color, depth = (
            image.copy() for image in _empty_room(_settled(camera), shadows, coarseness)
        )
        _draw_lit(color, depth, camera, self._meshes(present, robots))
        return color, depth


def _settled(camera: Camera) -> Camera:
    """Without the last twentieth of a pixel, through which a robot's head creeps for seconds."""
    pose = camera.pose
    x, y, z, *angles = (round(v, 4) for v in (*pose.position, pose.yaw, pose.pitch, pose.roll))
    return replace(camera, pose=Pose((x, y, z), *angles))


def _shadows_in_view(camera: Camera, shadows: Sequence[Sequence[float]]) -> tuple[Point, ...]:
    """Each one's x, y and radius, to a centimetre. Those below the picture are left out."""
    below = math.atan2(camera.height - camera.centre[1], camera.focal)
    inward = camera.pose.rotation @ (math.sin(below), 0, math.cos(below))
    (along_x, along_y, _), edge = inward.tolist(), inward @ camera.pose.position
    seen = ((x, y, r) for x, y, r in shadows if x * along_x + y * along_y + r > edge)
    return tuple((round(x, 2), round(y, 2), r) for x, y, r in seen)


@lru_cache(maxsize=4)
def _empty_room(camera: Camera, shadows: tuple[Point, ...], coarseness: int) -> tuple[Array, Array]:
    """Colour and depth, kept because cameras hold still for most of a conversation."""
    color, depth = room.backdrop(camera, np.reshape(shadows, (-1, 3)), coarseness)
    _draw_lit(color, depth, camera, furniture())
    return color, depth


@lru_cache(maxsize=1)
def _empty_room_heat(camera: Camera) -> tuple[Array, Array]:
    """Levels and depth, kept because a thermal camera seldom moves."""
    height, depth = room.heights(camera)
    levels = _levels(ROOM_CELSIUS + _WARMER_PER_METRE * (height - 1))[..., None]
    _draw_heat(levels, depth, camera, furniture())
    return levels, depth


def _draw_lit(color: Array, depth: Array, camera: Camera, meshes: list[Mesh]) -> None:
    for mesh in _farthest_first(camera, meshes):
        draw(color, depth, camera, mesh.points, mesh.triangles, lit(mesh, camera.pose.position))


def _draw_heat(levels: Array, depth: Array, camera: Camera, meshes: list[Mesh]) -> None:
    for mesh in _farthest_first(camera, meshes):
        values = np.stack([_levels(mesh.celsius)] * 3, axis=1)
        draw(levels, depth, camera, mesh.points, mesh.triangles, values)


def _farthest_first(camera: Camera, meshes: list[Mesh]) -> list[Mesh]:
    """So that soft edges blend with what lies behind them."""
    return sorted(meshes, key=lambda mesh: -math.dist(mesh.points[0], camera.pose.position))


def _levels(celsius: Array) -> Array:
    return np.asarray((celsius - _COLDEST) * _LEVELS_PER_DEGREE)
