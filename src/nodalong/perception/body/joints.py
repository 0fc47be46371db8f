"""BlazePose's landmarks as our joints, placed in the room."""

import numpy as np

from nodalong.core.geometry import Camera
from nodalong.core.skeleton import Joint
from nodalong.core.value import Array
from nodalong.perception.body.networks import BodyPose

# Each joint is the mean of some landmarks, which are numbered as in MediaPipe's documentation.
_LANDMARKS = {
    Joint.SpineBase: [23, 24],
    Joint.SpineMid: [11, 12, 23, 24],
    Joint.SpineShoulder: [11, 12],
    Joint.Neck: [7, 8, 11, 12],
    Joint.Head: [7, 8],
    Joint.ShoulderLeft: [11],
    Joint.ElbowLeft: [13],
    Joint.WristLeft: [15],
    Joint.HandLeft: [15, 17, 19],
    Joint.HandTipLeft: [19],
    Joint.ThumbLeft: [21],
    Joint.ShoulderRight: [12],
    Joint.ElbowRight: [14],
    Joint.WristRight: [16],
    Joint.HandRight: [16, 18, 20],
    Joint.HandTipRight: [20],
    Joint.ThumbRight: [22],
    Joint.HipLeft: [23],
    Joint.KneeLeft: [25],
    Joint.AnkleLeft: [27],
    Joint.FootLeft: [31],
    Joint.HipRight: [24],
    Joint.KneeRight: [26],
    Joint.AnkleRight: [28],
    Joint.FootRight: [32],
}
_EARS, _EYES = [7, 8], [2, 5]
# A Kinect's head is behind the ears, by this share of their distance from the eyes. Left at the
# ears, every head would droop. Measured on four rendered walkers.
_HEAD_BEHIND = 0.45
_LEAST_LANDMARKS = 6


def joints_of(figure: BodyPose, camera: Camera) -> Array | None:
    """Joints (25, 3) in the room, NaN where out of view. None if too little is in view."""
    if figure.visible.sum() < _LEAST_LANDMARKS:
        return None
    rays = (figure.pixels - camera.centre) / camera.focal
    depths = figure.metres[:, 2] + _hip_depth(rays[figure.visible], figure.metres[figure.visible])
    if (depths[figure.visible] <= 0).any():
        return None
    # The image places landmarks better than the network's own metres do, except in depth.
    points = camera.pose.to_parent(np.c_[depths, -rays * depths[:, None]])
    points[_EARS] += _HEAD_BEHIND * (points[_EARS].mean(axis=0) - points[_EYES].mean(axis=0))
    points[~figure.visible] = np.nan
    return np.array([points[_LANDMARKS[joint]].mean(axis=0) for joint in Joint])


def _hip_depth(rays: Array, metres: Array) -> float:
    """How far off the body must be to look as it does: ray * (z + depth) = (x, y) + shift."""
    spread = rays - rays.mean(axis=0)
    wanted = metres[:, :2] - rays * metres[:, 2:]
    return float((spread * wanted).sum() / max((spread**2).sum(), 1e-12))
