"""The Kinect adapter's axes and lens, on real recordings.

    python -m benchmarks.kinect_conversion DATA

It reads DATA/kinect2-formats, and needs the data types of kinect-next.
"""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from nodalong.core.geometry import Pose
from nodalong.core.skeleton import Joint
from nodalong.hardware.kinect import HEIGHT, WIDTH, color_camera, skeleton_of


def converted(points):
    """One body's joints in the SDK's order and axes, as the adapter gives them."""
    joints = [
        SimpleNamespace(joint_type=i, tracking_state=2, position=SimpleNamespace(x=x, y=y, z=z))
        for i, (x, y, z) in enumerate(points)
    ]
    return skeleton_of(SimpleNamespace(tracking_id=1, joints=joints), Pose()).joints


def sides(path):
    """Someone who walks toward the sensor has their left on its right."""
    table = np.loadtxt(path, skiprows=1, usecols=range(102))
    bodies = np.array([converted(row.reshape(-1, 4)[:, :3]) for row in table[:, 2:]])
    ranges, stamps = bodies[:, Joint.SpineBase, 0], table[:, 0] / 1e7
    seconds = stamps[10:] - stamps[:-10]
    nearing = (seconds < 0.5) & (ranges[:-10] - ranges[10:] > 0.3 * seconds)
    walking = bodies[5:-5][nearing]
    right = walking[:, Joint.ShoulderLeft, 1] < walking[:, Joint.ShoulderRight, 1]
    print(f"The left shoulder is on the person's left in {right.mean():.1%} of {len(right)} frames")


def lens(path):
    """The SDK's mapping is not in the file, so it is fitted to the same joints."""
    joints = [joint for frame in json.loads(path.read_bytes()) for joint in frame["joints"]]
    points = np.array([[joint[f"camera{axis}"] for axis in "XYZ"] for joint in joints])
    shares = np.array([(joint["colorX"], joint["colorY"]) for joint in joints])

    def terms(x, y, z):
        return np.array([np.ones_like(z), x / z, y / z, 1 / z]).T

    fitted = np.linalg.lstsq(terms(*points.T), shares * (1920, 1080) - 0.5)[0]

    def mapped(point):
        x, y = terms(point.x, point.y, point.z) @ fitted
        return SimpleNamespace(x=x, y=y)

    camera = color_camera(SimpleNamespace(map_camera_point_to_color_space=mapped), Pose())
    bodies = np.concatenate([converted(body) for body in points.reshape(-1, len(Joint), 3)])
    theirs = np.column_stack([(1 - shares[:, 0]) * WIDTH, shares[:, 1] * HEIGHT])
    gaps = np.linalg.norm(camera.project(bodies)[:, :2] - theirs, axis=1)
    print(
        f"In {len(joints) // len(Joint)} frames, joints land a median of {np.median(gaps):.1f} "
        f"pixels from the SDK's, and at most {gaps.max():.1f}"
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1]) / "kinect2-formats"
    sides(folder / "approaches.skl")
    lens(folder / "kinectron_standing.json")
