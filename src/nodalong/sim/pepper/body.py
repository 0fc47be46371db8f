"""What moves the simulated Pepper, and the body that needs no physics."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import Protocol

from nodalong.core.animation import Animation
from nodalong.core.clock import Clock
from nodalong.core.geometry import Pose
from nodalong.core.kinematics import head_pose, leg_poses
from nodalong.core.profile import PEPPER, RobotProfile


class PepperBody(Protocol):
    """Follows an `Animation` as closely as it can, and tells where its links are in the room."""

    name: str

    def start(self, clock: Clock, animation: Animation) -> None: ...

    def stop(self) -> None: ...

    def angle(self, joint: str) -> float: ...

    def head(self) -> Pose: ...

    def links(self) -> Mapping[str, Pose]: ...


def has_physics() -> bool:
    """Whether the `sim` extra is installed."""
    return all(find_spec(name) for name in ("pybullet", "qibullet"))


class KinematicBody:
    name = "kinematic"

    def __init__(self, profile: RobotProfile = PEPPER) -> None:
        self._profile = profile
        self._clock = Clock()
        self._animation = Animation(profile)
        self._resting: tuple[int, Pose] | None = None  # Its head, until the next change.

    def start(self, clock: Clock, animation: Animation) -> None:
        self._clock, self._animation, self._resting = clock, animation, None

    def stop(self) -> None:
        """There is nothing to release."""

    def angle(self, joint: str) -> float:
        return self._animation.angle(joint, self._clock.now)

    def head(self) -> Pose:
        now, animation = self._clock.now, self._animation
        if self._resting and self._resting[0] == animation.head_changes:
            return self._resting[1]
        pose = head_pose(self._profile, animation.head_angles(now).__getitem__)
        if now > animation.head_rests_from:
            self._resting = animation.head_changes, pose
        return pose

    def links(self) -> dict[str, Pose]:
        links = leg_poses(self.angle("KneePitch"), self.angle("HipPitch"), self.angle("HipRoll"))
        links["Head"] = self.head()
        return links | self._arm(links["torso"], "L", 1) | self._arm(links["torso"], "R", -1)

    def _arm(self, torso: Pose, side: str, left: int) -> dict[str, Pose]:
        """Offsets are those of Pepper's URDF."""
        shoulder = Pose((-0.057, left * 0.14974, 0.22582), pitch=self.angle(f"{side}ShoulderPitch"))
        bicep = torso.then(shoulder).then(Pose(yaw=self.angle(f"{side}ShoulderRoll")))
        elbow = Pose((0.1812, left * 0.015, 0.0), 0.0, -0.157079, self.angle(f"{side}ElbowYaw"))
        forearm = bicep.then(elbow).then(Pose(yaw=self.angle(f"{side}ElbowRoll")))
        wrist = forearm.then(Pose((0.15, 0.0, 0.0), roll=self.angle(f"{side}WristYaw")))
        return {f"{side}Bicep": bicep, f"{side}ForeArm": forearm, f"{side.lower()}_wrist": wrist}
