"""Short windows of movement as features that do not depend on size, place or which arm is used."""

from typing import Literal, TypeAlias

import numpy as np

from nodalong.core.percepts import Face
from nodalong.core.skeleton import Joint
from nodalong.core.value import Array

Part: TypeAlias = Literal["body", "face"]

RATE = 15  # Samples a second, whatever the sensor's own rate.
WINDOW = 22  # Samples.
WINDOW_S = (WINDOW - 1) / RATE
HOP_S = 2 / RATE
FIRST_S = 0.3  # How long someone is seen before their first window.
LONGEST_GAP_S = 0.5
ACTION_UNITS = tuple(f"AU{n:02}" for n in (1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 20, 23, 25, 26))

# Each is a direction: forward, to the person's left, and up. The left side's come first.
_BONES = np.array(
    [
        (Joint.ShoulderLeft, Joint.ElbowLeft),
        (Joint.ElbowLeft, Joint.HandLeft),
        (Joint.HipLeft, Joint.KneeLeft),
        (Joint.ShoulderRight, Joint.ElbowRight),
        (Joint.ElbowRight, Joint.HandRight),
        (Joint.HipRight, Joint.KneeRight),
        (Joint.SpineBase, Joint.SpineShoulder),
    ]
)
_HANDS, _WRISTS = [Joint.HandLeft, Joint.HandRight], [Joint.WristLeft, Joint.WristRight]
# What is out of view is taken to hang straight down, and the trunk to be upright.
_REST = np.array([(0.0, 0.0, -1.0)] * 6 + [(0.0, 0.0, 1.0)])
_MIRRORED = [3, 4, 5, 0, 1, 2, 6]
_WEIGHTS = np.array([1, 1, 0.5, 0.5, 0.5, 0.5, 1])[:, None]  # The arm that leads counts most.


def body_signals(joints: Array) -> Array:
    """The directions of bones (frames, 21), as seen from the chest. NaN without shoulders."""
    joints = joints.copy()
    joints[:, _HANDS] = np.where(np.isnan(joints[:, _HANDS]), joints[:, _WRISTS], joints[:, _HANDS])
    across = joints[:, Joint.ShoulderLeft, :2] - joints[:, Joint.ShoulderRight, :2]
    bones = joints[:, _BONES[:, 1]] - joints[:, _BONES[:, 0]]
    with np.errstate(invalid="ignore", divide="ignore"):
        left_x, left_y = (across / np.linalg.norm(across, axis=1, keepdims=True)).T[..., None]
        x, y, z = np.moveaxis(bones / np.linalg.norm(bones, axis=2, keepdims=True), 2, 0)
    turned = np.stack([x * left_y - y * left_x, x * left_x + y * left_y, z], axis=2)
    signals = np.where(np.isnan(turned), _REST, turned).reshape(len(joints), -1)
    signals[np.isnan(left_x[:, 0])] = np.nan
    return signals


def face_signals(face: Face) -> Array:
    """Head angles, the smile and action units, each scaled so that a clear change is about 1."""
    units = face.action_units or {}
    angles = (3 * angle for angle in (face.yaw, face.pitch, face.roll))
    return np.array([*angles, face.smile, *(units.get(name, 0.0) / 2 for name in ACTION_UNITS)])


def resampled(times: Array, signals: Array, at: Array) -> Array:
    """The signals (..., channels) at other times."""
    place = np.interp(at, times, np.arange(len(times)))
    before = place.astype(int)
    after, share = np.minimum(before + 1, len(times) - 1), (place - before)[..., None]
    return np.asarray(signals[before] * (1 - share) + signals[after] * share)


def window_times(ends: Array, pace: float = 1.0) -> Array:
    """The times of the samples (windows, `WINDOW`) of the windows that end at `ends`."""
    return np.asarray(ends[:, None] + np.arange(1 - WINDOW, 1) * pace / RATE)


def features_of(windows: Array, part: Part) -> Array:
    """For each channel of (windows, `WINDOW`, channels): where it was, and how it moved.

    The first quarter of the features is the posture, and the rest is the movement.
    """
    if part == "body":
        windows = _leading_side_first(windows)
    # Both halves must go to and fro, which an arm that overshoots once as it rises does not.
    half = WINDOW // 2
    repeated = np.minimum(_to_and_fro(windows[:, : half + 2]), _to_and_fro(windows[:, half - 2 :]))
    change = windows[:, -1] - windows[:, 0]
    parts = windows.mean(axis=1), 0.4 * change, windows.std(axis=1), 0.8 * np.tanh(repeated / 0.3)
    return np.hstack(parts, dtype=np.float32)


def at_rest(windows: int) -> Array:
    """Windows of a body that stands still with its arms down."""
    return np.tile(_REST.ravel(), (windows, WINDOW, 1))


def _to_and_fro(windows: Array) -> Array:
    steps = np.diff(windows, axis=1)
    return np.asarray(np.abs(steps).sum(axis=1) - np.abs(steps.sum(axis=1)))


def _leading_side_first(windows: Array) -> Array:
    """The side whose limbs are further from rest is made the left one."""
    bones = windows.reshape(len(windows), WINDOW, -1, 3)
    heights = bones[..., 2].mean(axis=1)
    right = heights[:, 3:6].sum(axis=1) > heights[:, :3].sum(axis=1)
    bones = np.where(right[:, None, None, None], bones[:, :, _MIRRORED] * (1, -1, 1), bones)
    return np.asarray((bones * _WEIGHTS).reshape(windows.shape))
