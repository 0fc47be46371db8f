"""A folder of two pictures, in which the user matches points."""

from pathlib import Path
from typing import Literal

import cv2
import msgspec
import numpy as np

from nodalong.core.errors import InputError
from nodalong.core.geometry import Camera, Pose
from nodalong.core.samples import ColorFrame, ThermalFrame
from nodalong.core.value import Array
from nodalong.files.atomic import write_atomically
from nodalong.files.output import OutputFolder
from nodalong.files.tables import Table, read_table, write_table
from nodalong.rigs.calibration.thermal import FEWEST_POINTS

POINTS, _CAMERAS = "points.csv", "cameras.json"
_COLUMNS = ("colour_x", "colour_y", "thermal_x", "thermal_y", "distance_m")
_NEAREST_M, _FURTHEST_M = 0.2, 15.0


class Cameras(msgspec.Struct, frozen=True):
    """As they were for the pictures. `placed` is where the rig file had the thermal `sensor`."""

    version: Literal[1]
    color: Camera
    thermal: Camera
    sensor: str
    placed: Pose

    def __post_init__(self) -> None:
        for camera in self.color, self.thermal:
            sizes = *camera.centre, *camera.pose.position, *self.placed.position, camera.focal
            if camera.focal < 1 or max(map(abs, sizes)) > 1e6:
                raise ValueError("a lens or a position is impossible")


def write_stills(folder: Path, color: ColorFrame, thermal: ThermalFrame, placed: Pose) -> None:
    heat = cv2.normalize(np.nan_to_num(thermal.celsius), np.empty(0), 0, 255, cv2.NORM_MINMAX)
    pictures = {
        "colour.png": cv2.cvtColor(color.color, cv2.COLOR_RGB2BGR),
        "thermal.png": cv2.applyColorMap(heat.astype(np.uint8), cv2.COLORMAP_INFERNO),
    }
    OutputFolder(folder).require_free([*pictures, _CAMERAS, POINTS])
    for name, picture in pictures.items():
        write_atomically(folder / name, cv2.imencode(".png", picture)[1].tobytes())
    cameras = Cameras(1, color.camera, thermal.camera, thermal.sensor, placed)
    write_atomically(folder / _CAMERAS, msgspec.json.encode(cameras))
    write_table(folder / POINTS, _COLUMNS, [])


def read_cameras(folder: Path) -> Cameras:
    try:
        return msgspec.json.decode((folder / _CAMERAS).read_bytes(), type=Cameras)
    except (OSError, UnicodeError, RecursionError, msgspec.DecodeError):
        raise InputError(f"{folder} holds no pictures from `nodalong calibrate stills`") from None


def read_points(folder: Path, cameras: Cameras) -> tuple[Table, Array, Array, Array]:
    """The table, and for each row its line, its point in the room and its thermal pixel."""
    table = read_table(folder / POINTS, _COLUMNS)
    spellings = [table.index(name, name.replace("colour", "color")) for name in _COLUMNS]
    lines, rows = table.numbers_by_line(spellings)
    if len(rows) < FEWEST_POINTS:
        raise InputError(f"{table.path} needs at least {FEWEST_POINTS} points, and has {len(rows)}")
    color, thermal, points = cameras.color, cameras.thermal, []
    sides = color.width, color.height, thermal.width, thermal.height
    for line, (*pixels, distance) in zip(lines, rows.tolist(), strict=True):
        for name, pixel, side in zip(_COLUMNS, pixels, sides, strict=False):
            if not 0 <= pixel <= side:
                raise table.error(line, f"{name} should be a pixel from 0 to {side}")
        if not _NEAREST_M <= distance <= _FURTHEST_M:
            raise table.error(line, f"distance_m should be from {_NEAREST_M} to {_FURTHEST_M} m")
        # A tape measures along the ray, and an image viewer counts from a pixel's corner.
        ray = np.subtract(color.unproject(pixels[0] + 0.5, pixels[1] + 0.5, 1), color.pose.position)
        points.append(color.pose.position + ray * distance / np.linalg.norm(ray))
    return table, lines, np.array(points), rows[:, 2:4] + 0.5
