"""The JSON that the `offline_processor` sample of Azure Kinect's body tracking SDK writes."""

from pathlib import Path

import msgspec
import numpy as np

from nodalong.core.errors import InputError
from nodalong.files.text import read_lines
from nodalong.records.readers.anatomy import arranged
from nodalong.records.readers.contents import ReadOptions, Skeletons
from nodalong.records.readers.joint_names import joints_named
from nodalong.records.readers.kinectron import MAX_JSON_CHARACTERS
from nodalong.records.readers.people import skeletons_from

_ARM = ("clavicle", "shoulder", "elbow", "wrist", "hand", "handtip", "thumb")
_LEG = ("hip", "knee", "ankle", "foot")
# The order of `k4abt_joint_id_t`, for a file that does not list its joints.
_SDK_ORDER = [
    *("pelvis", "spine_navel", "spine_chest", "neck"),
    *(f"{joint}_{side}" for limb in (_ARM, _LEG) for side in ("left", "right") for joint in limb),
    *("head", "nose", "eye_left", "ear_left", "eye_right", "ear_right"),
]


class _AzureBody(msgspec.Struct):
    joint_positions: list[tuple[float | None, float | None, float | None]]
    body_id: float = 0


class _AzureFrame(msgspec.Struct):
    bodies: list[_AzureBody] | None = None
    timestamp_usec: float | None = None


class _AzureTake(msgspec.Struct):
    frames: list[_AzureFrame]
    joint_names: list[str] | None = None


def read_azure_kinect(path: Path, options: ReadOptions) -> Skeletons:
    text = "".join(read_lines(path, MAX_JSON_CHARACTERS))
    try:
        take = msgspec.json.decode(text, type=_AzureTake, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path} is not JSON from Azure Kinect or Kinectron: {error}") from error
    names = take.joint_names or _SDK_ORDER
    rows = [
        (frame.timestamp_usec, body)
        for frame in take.frames
        for body in frame.bodies or ()
        if len(body.joint_positions) == len(names)
    ]
    if not rows:
        raise InputError(f"{path} has no Azure Kinect body with {len(names)} joints")
    points = np.array([body.joint_positions for _, body in rows], dtype=float)
    stamps = np.array([stamp for stamp, _ in rows], dtype=float)
    times = None if np.isnan(stamps).all() else (stamps - np.nanmin(stamps)) / 1e6
    ids = np.nan_to_num([body.body_id for _, body in rows])
    return skeletons_from(path, arranged(points, joints_named(names)), options, times, ids)
