"""Where a robot's head and camera are, given its joint readings."""

import math
from collections.abc import Callable

from nodalong.core.geometry import Camera, Pose
from nodalong.core.profile import RobotProfile

# Pepper's leg, from its URDF: the heights of the knee, the hip and the waist.
_KNEE, _HIP, _WAIST = 0.334, 0.602, 0.681


def leg_poses(knee: float, hip: float, roll: float) -> dict[str, Pose]:
    """Room poses of Pepper's links from the wheels to the torso."""
    tibia = Pose((0.0, 0.0, _KNEE))
    thigh = Pose(tibia.position, pitch=-knee)
    pelvis = thigh.then(Pose((0.0, 0.0, _HIP - _KNEE), pitch=-hip))
    torso = pelvis.then(Pose((0.0, 0.0, _WAIST - _HIP), roll=-roll))
    return {"Tibia": tibia, "Pelvis": thigh, "Hip": pelvis, "torso": torso}


def head_pose(profile: RobotProfile, angle: Callable[[str], float]) -> Pose:
    """The head in the room. `angle` reads a joint by name."""
    yaw, pitch = angle(profile.pan), angle(profile.tilt)
    if "KneePitch" in profile.joints and "HipRoll" in profile.joints:
        leg = angle("KneePitch"), angle("HipPitch"), angle("HipRoll")
        if any(leg):
            x, y, z = profile.neck
            return leg_poses(*leg)["torso"].then(Pose((x, y, z - _WAIST), yaw, pitch))
    return Pose(profile.neck, yaw, pitch)


def on_head(profile: RobotProfile, camera: Camera, head: Pose) -> Camera:
    """A camera that is posed in the head's frame, as it stands in the room."""
    (x, y, z), (nx, ny, nz) = camera.pose.position, profile.neck
    pose, rest = _compose(head, camera.pose), (nx + x, ny + y, nz + z)
    return Camera(camera.width, camera.height, camera.focal, camera.centre, pose, rest)


def _compose(head: Pose, mount: Pose) -> Pose:
    if head.roll or mount.yaw or mount.pitch or mount.roll:
        return head.then(mount)
    # The usual case, on every frame: a tenth of the cost without matrices.
    (x, y, z), (hx, hy, hz) = mount.position, head.position
    cy, sy = math.cos(head.yaw), math.sin(head.yaw)
    cp, sp = math.cos(head.pitch), math.sin(head.pitch)
    ahead = cp * x + sp * z
    position = (hx + cy * ahead - sy * y, hy + sy * ahead + cy * y, hz + cp * z - sp * x)
    return Pose(position, head.yaw, head.pitch)
