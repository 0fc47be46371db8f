"""Gestures, sent whole for the robot to interpolate, and gaze, sent in each of ALMotion's cycles.

Killing a call ends all of it. So each chain of joints has a call of its own, and when its plan
changes, that call is killed and the rest of the new plan is sent.
"""

import math
import threading
from collections import deque
from dataclasses import dataclass, field
from time import monotonic

from nodalong.core.actions import Gesture
from nodalong.core.animation import Animation
from nodalong.core.errors import DeviceError, unknown_name
from nodalong.core.geometry import Point
from nodalong.core.naoqi import GESTURE_EVENT
from nodalong.core.profile import RobotProfile
from nodalong.hardware.pepper.actions import ActionTracker
from nodalong.hardware.pepper.joints import CYCLE_S, MOST_IN_FLIGHT, JointReadings
from nodalong.hardware.pepper.link import Call, PepperLink
from nodalong.hardware.pepper.paths import joined, sampled

_SPEED = 0.6  # Of each joint's fastest. A guess that keeps a jump gentle after a network stall.
_STILL = 1e-4  # Radians.
_REAIM_S = 0.5  # Each new plan halts the head for a round trip, so gaze may not ask for many.


@dataclass(eq=False)
class _Chain:
    """Joints that move in one call. Its plan must be sent again once `stale_from` has passed."""

    names: list[str]
    stale_from: float = math.inf
    ends: float = -math.inf
    call: Call | None = None
    kill: Call | None = None


@dataclass
class _Playing:
    """A gesture under way. One that is `installed` runs on the robot, in that `call`."""

    end: float
    chains: list[_Chain] = field(default_factory=list)
    installed: str = ""
    call: Call | None = None
    cancelled: bool = False


class Limbs:
    """Moves the robot from a thread of its own, which never waits for an answer."""

    def __init__(
        self,
        link: PepperLink,
        profile: RobotProfile,
        readings: JointReadings,
        ledger: ActionTracker,
    ) -> None:
        self._link, self._profile, self._readings, self._ledger = link, profile, readings, ledger
        self._animation = Animation(profile)
        self._head = _Chain([profile.pan, profile.tilt])
        rest = [name for name in profile.joints if name not in self._head.names]
        sides = [[name for name in rest if name.startswith(side)] for side in "LR"]
        trunk = [name for name in rest if not name.startswith(("L", "R"))]
        self._chains = [self._head, *(_Chain(names) for names in (*sides, trunk) if names)]
        self._aimed = {name: self._animation.angle(name, 0.0) for name in self._head.names}
        self._aims: deque[Call] = deque()
        self._playing: dict[int, _Playing] = {}
        self._stop: Call | None = None
        self._lock = threading.RLock()
        self._news, self._halted = threading.Event(), False
        self._thread = threading.Thread(target=self._move, name="limbs", daemon=True)
        self._thread.start()

    def look_at(self, target: Point | None) -> None:
        with self._lock:
            self._animation.look_at(monotonic(), target)
            if (head := self._head).call:
                soonest = max(head.call.sent + _REAIM_S, self._animation.gaze_counts_from)
                head.stale_from = min(head.stale_from, soonest)

    def play(self, action_id: int, gesture: Gesture) -> None:
        named = {name for frame in gesture.keyframes for name in frame.angles}
        if missing := sorted(named - self._profile.joints.keys()):
            error = unknown_name("joint", missing[0], self._profile.joints)
            self._ledger.tell(action_id, "failed", str(error))
            return
        self._ledger.tell(action_id, "running")
        with self._lock:
            now = monotonic()
            for earlier in self._playing.values():
                earlier.cancelled |= bool(earlier.installed)
            end = self._animation.play(now, gesture, action_id)
            chains = self._chains if gesture.installed else self._moved_by(action_id)
            self._playing[action_id] = _Playing(end, self._outdate(chains), gesture.installed)
        self._link.send("ALMemory.raiseEvent", GESTURE_EVENT, [gesture.name, end - now])

    def release(self, action_id: int) -> None:
        with self._lock:
            if (playing := self._playing.get(action_id)) and playing.call:
                playing.cancelled = True
            elif self._playing.pop(action_id, None):
                self._outdate(self._moved_by(action_id))
                self._animation.release(monotonic(), action_id)

    def halt(self) -> None:
        self._halted = True
        self._news.set()

    def close(self) -> None:
        """End all that the robot is still carrying out. A kill can overtake the call it is for."""
        self._thread.join()
        names = list(self._profile.joints)
        calls = [chain.call for chain in self._chains if chain.call] + list(self._aims)
        calls += [playing.call for playing in self._playing.values() if playing.call]
        stops = [
            ["ALBehaviorManager.stopBehavior", p.installed]
            for p in self._playing.values()
            if p.call
        ]
        for _ in range(MOST_IN_FLIGHT):
            settled = self._link.settle(*stops, ["ALMotion.killTasksUsingResources", names])
            for call in calls if settled else ():
                call.future.wait(round(1000 * CYCLE_S))
            if not settled or all(call.future.isFinished() for call in calls):
                return

    def _moved_by(self, action_id: int) -> list[_Chain]:
        moved = self._animation.moved_by(action_id)
        return [chain for chain in self._chains if moved.intersection(chain.names)]

    def _outdate(self, chains: list[_Chain]) -> list[_Chain]:
        for chain in chains:
            chain.stale_from = -math.inf
        self._news.set()
        return chains

    def _move(self) -> None:
        while not self._halted and not self._link.failure:
            began = monotonic()
            self._news.clear()
            try:
                with self._lock:
                    self._cycle(began)
            except DeviceError as error:
                self._fail(list(self._playing), error)
            self._news.wait(began + CYCLE_S - monotonic())

    def _cycle(self, now: float) -> None:
        free = [chain for chain in self._chains if self._is_free(chain, now)]
        installed = [(i, playing) for i, playing in self._playing.items() if playing.installed]
        if installed:
            self._run_installed(*installed[0], ready=len(free) == len(self._chains))
        else:
            for chain in free:
                if chain.stale_from <= now:
                    self._send(chain)
            if self._head in free and not self._head.call:
                self._aim(now)
        for action_id, playing in list(self._playing.items()):
            carried_out = installed or all(_is_past(c, playing.end) for c in playing.chains)
            if now >= playing.end and carried_out and not playing.installed:
                del self._playing[action_id]
                self._ledger.tell(action_id, "done")

    def _is_free(self, chain: _Chain, now: float) -> bool:
        """Collect its answers, and kill a call that is out of date, again and again if need be."""
        if chain.kill and chain.kill.future.isFinished():
            chain.kill = None
        if (call := chain.call) and call.future.isFinished():
            chain.call = None
            try:
                self._link.result(call)
            except DeviceError as error:
                if chain.stale_from > now:  # A robot may answer a killed call with an error.
                    self._fail([i for i, p in self._playing.items() if chain in p.chains], error)
        if chain.call and not chain.kill and chain.stale_from <= now:
            chain.kill = self._link.send("ALMotion.killTasksUsingResources", chain.names)
        return not chain.call and not chain.kill

    def _send(self, chain: _Chain) -> None:
        start, end = monotonic(), max(map(self._animation.end_of, chain.names))
        paths = {name: sampled(self._animation, name, start, end) for name in chain.names}
        now = monotonic()
        arrival, angles = now + self._link.round_trip / 2, self._readings.angles(now)
        limits = self._profile.joints
        rows = [joined(path, arrival, angles[name], limits[name]) for name, path in paths.items()]
        times, goals = ([row[column] for row in rows] for column in (0, 1))
        chain.stale_from, chain.ends = math.inf, end
        chain.call = self._link.send("ALMotion.angleInterpolation", chain.names, goals, times, True)
        if chain is self._head:
            self._aimed = {name: row[-1] for name, row in zip(chain.names, goals, strict=True)}

    def _aim(self, now: float) -> None:
        while self._aims and self._aims[0].future.isFinished():
            self._link.result(self._aims.popleft())
        ahead = now + CYCLE_S + self._link.round_trip / 2
        goals = {name: self._animation.angle(name, ahead) for name in self._aimed}
        moved = {n: float(a) for n, a in goals.items() if abs(a - self._aimed[n]) > _STILL}
        if moved and len(self._aims) < MOST_IN_FLIGHT:
            method = "ALMotion.setAngles"
            self._aims.append(self._link.send(method, list(moved), list(moved.values()), _SPEED))
            self._aimed |= moved

    def _run_installed(self, action_id: int, playing: _Playing, ready: bool) -> None:
        """It has the whole body. Every chain stays out of date, and returns to its plan after."""
        self._outdate(self._chains)
        self._news.clear()
        if (call := playing.call) is None and not playing.cancelled:
            if ready:
                playing.call = self._link.send("ALBehaviorManager.runBehavior", playing.installed)
        elif call is None or call.future.isFinished():
            if call and not playing.cancelled:
                self._link.result(call)
            del self._playing[action_id]
            self._ledger.tell(action_id, "done")
        elif playing.cancelled and (self._stop is None or self._stop.future.isFinished()):
            self._stop = self._link.send("ALBehaviorManager.stopBehavior", playing.installed)

    def _fail(self, action_ids: list[int], error: DeviceError) -> None:
        with self._lock:
            for action_id in action_ids:
                self._playing.pop(action_id, None)
                self._ledger.tell(action_id, "failed", str(error))


def _is_past(chain: _Chain, time: float) -> bool:
    """Whether the robot has carried out the chain's plan up to then, or has a longer one."""
    return chain.stale_from > -math.inf and (chain.call is None or chain.ends > time)
