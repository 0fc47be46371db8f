"""Gestures and gaze, sent as joint angles in each of ALMotion's cycles.

The robot is never told more than the next instant, so it stands still as soon as the stream ends.
"""

import threading
from time import monotonic

from nodalong.core.actions import Gesture
from nodalong.core.animation import Animation
from nodalong.core.errors import DeviceError, unknown_name
from nodalong.core.geometry import Point
from nodalong.core.naoqi import GESTURE_EVENT
from nodalong.core.profile import RobotProfile
from nodalong.hardware.pepper.actions import ActionTracker
from nodalong.hardware.pepper.joints import JointReadings
from nodalong.hardware.pepper.link import PepperLink

_CYCLE_S = 0.02
_SPEED = 0.6  # Of each joint's fastest. A guess that keeps a jump gentle after a network stall.
_STILL = 1e-4  # Radians.


class Limbs:
    def __init__(
        self,
        link: PepperLink,
        profile: RobotProfile,
        readings: JointReadings,
        ledger: ActionTracker,
    ) -> None:
        self._link, self._profile, self._readings, self._ledger = link, profile, readings, ledger
        self._animation = Animation(profile)
        self._sent = self._animation.angles(0.0)
        self._ends: dict[int, float] = {}
        self._lock = threading.Lock()
        self._halted = threading.Event()
        self._thread = threading.Thread(target=self._stream, name="limbs", daemon=True)
        self._thread.start()

    def look_at(self, target: Point | None) -> None:
        with self._lock:
            self._animation.look_at(monotonic(), target)

    def play(self, action_id: int, gesture: Gesture) -> None:
        named = {name for frame in gesture.keyframes for name in frame.angles}
        if missing := sorted(named - self._profile.joints.keys()):
            error = unknown_name("joint", missing[0], self._profile.joints)
            self._ledger.tell(action_id, "failed", str(error))
            return
        self._ledger.tell(action_id, "running")
        with self._lock:
            now = monotonic()
            end = self._ends[action_id] = self._animation.play(now, gesture, action_id)
        self._link.send("ALMemory.raiseEvent", GESTURE_EVENT, [gesture.name, end - now])

    def release(self, action_id: int) -> None:
        with self._lock:
            if self._ends.pop(action_id, None) is not None:
                self._animation.release(monotonic(), action_id)

    def halt(self) -> None:
        self._halted.set()

    def close(self) -> None:
        self._thread.join()

    def _stream(self) -> None:
        began = monotonic()
        while not self._halted.wait(began + _CYCLE_S - monotonic()) and not self._link.failure:
            began = monotonic()
            try:
                self._cycle(began)
            except DeviceError as error:
                self._finish(float("inf"), str(error))

    def _cycle(self, now: float) -> None:
        with self._lock:
            goals = self._animation.angles(now + _CYCLE_S)
        moved = {n: float(a) for n, a in goals.items() if abs(a - self._sent[n]) > _STILL}
        if moved:
            self._link.call("ALMotion.setAngles", list(moved), list(moved.values()), _SPEED)
            self._sent |= moved
        self._readings.read()
        self._finish(now)

    def _finish(self, until: float, failure: str = "") -> None:
        with self._lock:
            over = [action_id for action_id, end in self._ends.items() if end <= until]
            for action_id in over:
                del self._ends[action_id]
        for action_id in over:
            self._ledger.tell(action_id, "failed" if failure else "done", failure)
