"""Joint readings, kept for long enough to place the head at the moment of a frame."""

import threading
from bisect import bisect_left, insort
from time import monotonic

from nodalong.core.geometry import Pose
from nodalong.core.kinematics import head_pose
from nodalong.core.profile import RobotProfile
from nodalong.hardware.pepper.link import PepperLink

_KEPT = 250


class JointReadings:
    """The robot's recent joint angles. Times are those of `time.monotonic`."""

    def __init__(self, link: PepperLink, profile: RobotProfile) -> None:
        self._link, self._profile = link, profile
        self._names = list(profile.joints)
        self._readings: list[tuple[float, list[float]]] = []
        self._lock = threading.Lock()
        self.read()

    @property
    def latest(self) -> float:
        return self._readings[-1][0]

    def read(self) -> None:
        call = self._link.send("ALMotion.getAngles", self._names, True)
        angles = self._link.result(call)
        # The request is small and travels fast. The answer may queue behind an image.
        time = min(call.sent + self._link.round_trip / 2, monotonic())
        with self._lock:
            insort(self._readings, (time, angles))
            del self._readings[:-_KEPT]

    def angles(self, time: float) -> dict[str, float]:
        """Interpolated between readings, and held before the first and after the last."""
        with self._lock:
            after = bisect_left(self._readings, time, key=lambda reading: reading[0])
            start, early = self._readings[max(after - 1, 0)]
            end, late = self._readings[min(after, len(self._readings) - 1)]
        part = (time - start) / (end - start) if end > start else 0.0
        return {n: a + part * (b - a) for n, a, b in zip(self._names, early, late, strict=True)}

    def head(self, time: float) -> Pose:
        return head_pose(self._profile, self.angles(time).__getitem__)
