"""Joint readings, kept for long enough to place the head at the moment of a frame."""

import threading
from bisect import bisect_left, insort
from collections import deque
from contextlib import suppress
from time import monotonic

from nodalong.core.errors import DeviceError
from nodalong.core.geometry import Pose
from nodalong.core.kinematics import head_pose
from nodalong.core.profile import RobotProfile
from nodalong.hardware.pepper.link import Call, PepperLink

CYCLE_S = 0.02  # ALMotion's.
MOST_IN_FLIGHT = 12  # So that a stalled link ends in no flood.
_KEPT = 250


class JointReadings:
    """The robot's recent joint angles. Times are those of `time.monotonic`.

    It asks in each of ALMotion's cycles without waiting for the answer before, until `close`.
    """

    def __init__(self, link: PepperLink, profile: RobotProfile) -> None:
        self._link, self._profile = link, profile
        self._names = list(profile.joints)
        self._readings: list[tuple[float, list[float]]] = []
        self._answers: deque[tuple[float, float]] = deque(maxlen=_KEPT // 2)
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self.read()
        self._thread = threading.Thread(target=self._poll, name="joints", daemon=True)
        self._thread.start()

    def pace(self) -> tuple[float, list[float]]:
        """Answers a second, and the seconds that each took, of late. Commands fare the same."""
        answers = self._answers.copy()
        return len(answers) / max(monotonic() - answers[0][0], CYCLE_S), [
            took for _, took in answers
        ]

    def read(self) -> dict[str, float]:
        return dict(zip(self._names, self._keep(self._ask()), strict=True))

    def wait_for(self, time: float, patience: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._readings[-1][0] >= time, patience)

    def angles(self, time: float) -> dict[str, float]:
        """Interpolated between readings, and held before the first and after the last."""
        with self._changed:
            after = bisect_left(self._readings, time, key=lambda reading: reading[0])
            start, early = self._readings[max(after - 1, 0)]
            end, late = self._readings[min(after, len(self._readings) - 1)]
        part = (time - start) / (end - start) if end > start else 0.0
        return {n: a + part * (b - a) for n, a, b in zip(self._names, early, late, strict=True)}

    def head(self, time: float) -> Pose:
        return head_pose(self._profile, self.angles(time).__getitem__)

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _ask(self) -> Call:
        return self._link.send("ALMotion.getAngles", self._names, True)

    def _keep(self, call: Call) -> list[float]:
        angles: list[float] = self._link.result(call)
        # The request is small and travels fast. The answer may queue behind an image.
        time = min(call.sent + self._link.round_trip / 2, monotonic())
        self._answers.append((monotonic(), monotonic() - call.sent))
        with self._changed:
            insort(self._readings, (time, angles))
            del self._readings[:-_KEPT]
            self._changed.notify_all()
        return angles

    def _poll(self) -> None:
        flying: deque[Call] = deque()
        due = monotonic()
        while not self._closing.is_set() and not self._link.failure:
            with suppress(DeviceError):  # The heartbeat and `MotorWatch` say what is wrong.
                if (now := monotonic()) >= due:
                    due = max(due + CYCLE_S, now + CYCLE_S / 2)
                    if len(flying) < MOST_IN_FLIGHT:
                        flying.append(self._ask())
                elif not flying:
                    self._closing.wait(due - now)
                else:
                    flying[0].future.wait(1 + int(1000 * (due - now)))
                while flying and flying[0].future.isFinished():
                    self._keep(flying.popleft())
