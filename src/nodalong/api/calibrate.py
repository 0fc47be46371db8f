"""Finding where sensors really are, and saving that in the rig file."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from nodalong.core.errors import DeviceError, InputError, choice
from nodalong.core.geometry import Pose
from nodalong.core.percepts import Body
from nodalong.files.yaml_editing import update_yaml
from nodalong.rigs.building import build, placement_of
from nodalong.rigs.calibration.capture import WALK, capture_stills, capture_walk
from nodalong.rigs.calibration.kinect import fit_kinect
from nodalong.rigs.calibration.stills import POINTS, read_cameras, read_points, write_stills
from nodalong.rigs.calibration.thermal import fit_thermal
from nodalong.rigs.participant import participant
from nodalong.rigs.rig_file import Placement, load_rig
from nodalong.runtime.interrupt import signals_call
from nodalong.runtime.transcript import Line, Transcript

_WORST_M = 0.12
_WORST_PART = 0.015  # Of the thermal image's width.


class Calibration(msgspec.Struct, frozen=True):
    """What was `saved` for the `sensor`, and the median `error` that is left over the `matches`."""

    sensor: str
    saved: dict[str, Any]
    error: float
    unit: str
    matches: int


def calibrate_kinect(
    rig: Path | str, *, paced: bool = True, show: Callable[[Line], None] | None = None
) -> Calibration:
    """Have the robot ask for one walk, and save where the body tracker stands relative to it.

    The rig needs another camera, whose pose is known: usually the robot's own.
    """
    loaded = load_rig(rig)
    if len(loaded.sensors) < 2:
        raise InputError(f"{rig} needs a Kinect and another camera, such as pepper-camera")
    people = loaded.people or [participant(WALK, "neutral", 0)]
    with signals_call(None):
        setup = build(loaded, seed=0, people=people, aloud=show is not None, paced=paced)
        faces, frames = capture_walk(setup, [Transcript(show)])
    if len(trackers := sorted({frame.sensor for frame in frames})) != 1:
        raise InputError(f"{rig} must have one sensor of skeletons, and has {len(trackers)}")
    if loaded.sensors[name := trackers[0]].on_head:
        raise InputError(f"{rig}: {name} is on the head, and only one in the room is calibrated")
    placed = placement_of(loaded, name, setup)
    bodies = [
        Body(frame.time, skeleton.track, placed.to_local(skeleton.joints))
        for frame in frames
        for skeleton in frame.skeletons
    ]
    camera = max((other for other in faces if other != name), key=lambda other: len(faces[other]))
    viewpoint = placement_of(loaded, camera, setup).position
    if loaded.sensors[camera].on_head:
        viewpoint = Pose(setup.rig.robot.profile.neck).then(Pose(viewpoint)).position
    fit = fit_kinect(faces[camera], bodies, viewpoint)
    if fit.error > _WORST_M:
        raise DeviceError(
            f"{camera} and {name} disagree about the walk by {fit.error:.2f} m, so nothing was "
            "saved. Try again with nobody else moving."
        )
    return Calibration(name, _save(rig, name, fit.pose), round(fit.error, 3), "m", fit.matches)


def take_stills(rig: Path | str, folder: Path | str) -> Path:
    """Save a colour and a thermal picture in a new `folder`, and return the table to fill in."""
    loaded, folder = load_rig(rig), Path(folder)
    if (folder / POINTS).exists():
        raise InputError(f"{folder / POINTS} exists already. Name a new folder.")
    with signals_call(None):
        setup = build(loaded, seed=0)
        color, thermal = capture_stills(setup)
    write_stills(folder, color, thermal, placement_of(loaded, thermal.sensor, setup))
    return folder / POINTS


def calibrate_thermal(rig: Path | str, folder: Path | str) -> Calibration:
    """Save the thermal camera's pose and lens, from the points matched in `take_stills`' folder."""
    cameras = read_cameras(Path(folder))
    name = choice(f"sensor in {rig}", cameras.sensor, load_rig(rig).sensors)
    table, lines, points, pixels = read_points(Path(folder), cameras)
    fit, view, errors = fit_thermal(cameras.thermal, points, pixels)
    if errors.max() > max(_WORST_PART * cameras.thermal.width, 3):
        raise table.error(
            lines[errors.argmax()],
            f"this point is {errors.max():.0f} pixels off, so nothing was saved. Check the "
            f"points, and that {rig} has the camera's position to within 10 cm.",
        )
    lens = round(math.degrees(view), 2)
    saved = _save(rig, name, cameras.placed.then(fit.pose), field_of_view_deg=lens)
    return Calibration(name, saved, round(fit.error, 1), "pixels", fit.matches)


def _save(rig: Path | str, name: str, pose: Pose, **more: float) -> dict[str, Any]:
    changes = {"pose": Placement.of(pose).model_dump(mode="json"), **more}
    update_yaml(Path(rig), ("sensors", name), changes, short_for="kind")
    return changes
