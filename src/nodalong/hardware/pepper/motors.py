"""Noticing a robot that is hot, limp or resting. It refuses no command, and just stays put."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from time import monotonic
from typing import NamedTuple

from nodalong.core.errors import DeviceError
from nodalong.core.profile import RobotProfile
from nodalong.hardware.pepper.link import PepperLink

_HOT = 1  # From this status of a joint on, the robot takes stiffness away.
_POLL_S, _POLLS_A_DIAGNOSIS = 0.1, 5
# Guesses.
_LIMP = 0.05
_WINDOW_S, _LAG_S = 2.5, 0.8
_TOLD, _FOLLOWED, _FAR = 0.14, 0.15, 0.5  # Radians, a share of those, and radians.


class JointSample(NamedTuple):
    """The robot's own command, after its collision protection, and what its sensors read."""

    time: float
    commanded: Sequence[float]
    measured: Sequence[float]


def temperatures(link: PepperLink, profile: RobotProfile, key: str = "Value") -> dict[str, float]:
    """°C, for each joint that tells. The `key` Status gives the robot's own diagnosis instead."""
    keys = [f"Device/SubDeviceList/{name}/Temperature/Sensor/{key}" for name in profile.joints]
    pairs = zip(profile.joints, link.ask("ALMemory.getListData", keys) or (), strict=False)
    return {name: float(value) for name, value in pairs if isinstance(value, int | float)}


def overheating(link: PepperLink, profile: RobotProfile) -> str:
    """What the robot says is too hot, with what to do. Empty if nothing is."""
    hot = [name for name, status in temperatures(link, profile, "Status").items() if status >= _HOT]
    if not hot:
        return ""
    celsius = temperatures(link, profile)
    name = max(hot, key=lambda each: celsius.get(each, 0))
    heat = f" at {celsius[name]:.0f} °C" if name in celsius else " overheated"
    return f"the robot is too hot, with {name}{heat}. Let it rest and cool."


def not_following(names: Sequence[str], samples: Sequence[JointSample]) -> list[str]:
    """The joints that were told to move and did not, or that hang far from where they should be."""
    told = [sample for sample in samples if sample.time < samples[-1].time - _LAG_S]
    found = []
    for index, name in enumerate(names if told else ()):
        commands = [sample.commanded[index] for sample in told]
        angles = [sample.measured[index] for sample in samples]
        span = max(commands) - min(commands)
        still = span > _TOLD and max(angles) - min(angles) < _FOLLOWED * span
        if still or all(abs(s.commanded[index] - s.measured[index]) > _FAR for s in samples):
            found.append(name)
    return found


class MotorWatch:
    """Tells `on_trouble` once, with the reason, when the robot can no longer move as it is told."""

    def __init__(
        self, link: PepperLink, profile: RobotProfile, on_trouble: Callable[[str], None]
    ) -> None:
        self._link, self._profile, self._on_trouble = link, profile, on_trouble
        # A hand may close on something, and goes slack when it has nothing to do.
        self._names = [name for name in profile.joints if not name.endswith("Hand")]
        self._samples: deque[JointSample] = deque()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="motors", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _watch(self) -> None:
        for poll in count():
            with suppress(DeviceError):  # A silent robot is the heartbeat's to report.
                trouble = "" if poll % _POLLS_A_DIAGNOSIS else self._diagnosed()
                if trouble := trouble or self._measured():
                    self._on_trouble(trouble)
                    return
            if self._closing.wait(_POLL_S) or self._link.failure:
                return

    def _diagnosed(self) -> str:
        """Stiffness is read first, so that whatever took it away has happened by the next calls."""
        link = self._link
        stiffnesses = zip(
            self._names, link.call("ALMotion.getStiffnesses", self._names), strict=True
        )
        limp = [name for name, stiffness in stiffnesses if stiffness < _LIMP]
        if hot := overheating(link, self._profile):
            return hot
        if not link.call("ALMotion.robotIsWakeUp"):
            return "the robot has gone to rest. Check its chest button and its battery."
        return self._about(limp, "gone limp") if limp else ""

    def _measured(self) -> str:
        link, samples = self._link, self._samples
        calls = [link.send("ALMotion.getAngles", self._names, sensed) for sensed in (False, True)]
        samples.append(JointSample(monotonic(), *map(link.result, calls)))
        while samples[0].time < samples[-1].time - _WINDOW_S:
            samples.popleft()
        stuck = not_following(self._names, list(samples))
        return (self._diagnosed() or self._about(stuck, "stopped following")) if stuck else ""

    def _about(self, joints: list[str], trouble: str) -> str:
        which = "joints" if len(joints) == len(self._names) else ", ".join(joints)
        return (
            f"the robot's {which} {'has' if len(joints) == 1 else 'have'} {trouble}"
            ". Check that nothing holds the robot, and that its motors are on and cool."
        )
