"""Gestures and gaze as joint angles over time, the same for a simulated robot and a real one."""

import math
from bisect import bisect_right
from collections.abc import Iterable

from nodalong.core.actions import Gesture
from nodalong.core.geometry import Point, bearing
from nodalong.core.profile import RobotProfile

_GAZE_LAG_S = 0.2  # A guess at a head that follows promptly without jerking.
_RETURN_S = 0.6
_PEAK_SPEED = 1.5  # Of a smoothstep, against its mean speed.


class _Curve:
    """Eases from knot to knot, and holds the last."""

    def __init__(self, times: list[float], angles: list[float], owner: int = 0) -> None:
        self.times, self.angles, self.owner = times, angles, owner

    def at(self, time: float) -> float:
        if time >= self.times[-1]:
            return self.angles[-1]
        after = max(bisect_right(self.times, time), 1)
        start, end = self.times[after - 1], self.times[after]
        part = max(time - start, 0.0) / (end - start)
        origin = self.angles[after - 1]
        return origin + (self.angles[after] - origin) * part * part * (3 - 2 * part)


class _Gaze:
    """One head joint closing in on its goal."""

    def __init__(self, speed: float) -> None:
        self._speed = speed
        self._since = self._goal = self._gap = 0.0
        self._lag = _GAZE_LAG_S

    def aim(self, time: float, goal: float) -> None:
        self._gap = self.at(time) - goal
        self._since, self._goal = time, goal
        self._lag = max(_GAZE_LAG_S, abs(self._gap) / self._speed)

    def at(self, time: float) -> float:
        age = (time - self._since) / self._lag if time > self._since else 0.0
        return self._goal + self._gap * math.exp(-age) if age < 12 else self._goal


class Animation:
    """Where each joint should be at any moment, within the profile's limits and speeds."""

    def __init__(self, profile: RobotProfile) -> None:
        self._profile = profile
        self._limits = profile.joints
        self._curves = {name: _Curve([0.0], [joint.rest]) for name, joint in self._limits.items()}
        self._yaw = _Gaze(self._limits[self._profile.pan].speed)
        self._pitch = _Gaze(self._limits[self._profile.tilt].speed)
        self._leaning = [name for name in ("HipPitch", "KneePitch") if name in self._limits]
        carrying = profile.pan, profile.tilt, "KneePitch", "HipPitch", "HipRoll"
        self._under_head = [name for name in carrying if name in self._limits]
        self._note_rest()

    def look_at(self, time: float, target: Point | None) -> None:
        yaw = pitch = 0.0
        if target is not None:
            yaw, pitch = bearing(self._profile.neck, target)
            # The camera sits above the neck, so the head lifts less than the bearing says.
            height = self._profile.camera.pose.position[2]
            pitch += math.asin(height / max(math.dist(self._profile.neck, target), 2 * height))
        self._yaw.aim(time, self._limits[self._profile.pan].clamp(yaw))
        self._pitch.aim(time, self._limits[self._profile.tilt].clamp(pitch))

    def play(self, time: float, gesture: Gesture, owner: int) -> float:
        """Start a gesture, and return when it will end. Moves that are too fast are slowed."""
        end = time
        for name in {name for frame in gesture.keyframes for name in frame.angles}:
            knots = [(f.time, f.angles[name]) for f in gesture.keyframes if name in f.angles]
            end = max(end, self._move(name, time, knots, owner))
        return end

    def release(self, time: float, owner: int) -> None:
        """Return to rest the joints that a gesture still holds."""
        for name, curve in self._curves.items():
            if curve.owner == owner:
                self._move(name, time, [(_RETURN_S, self._limits[name].rest)], 0)

    def angle(self, name: str, time: float) -> float:
        angle = self._curves[name].at(time)
        if name == self._profile.pan:
            angle += self._yaw.at(time)
        elif name == self._profile.tilt:
            angle += self._pitch.at(time)
            # The head makes up for a lean, so that a bow does not lose sight of the person.
            for joint in self._leaning:
                angle += self._curves[joint].at(time)
        return self._limits[name].clamp(angle)

    def head_angles(self, time: float) -> dict[str, float]:
        """Only the joints that carry the head. Between gestures, only the gaze moves them."""
        if time < self._head_moves_until:
            return {name: self.angle(name, time) for name in self._under_head}
        pan, tilt, limits = self._profile.pan, self._profile.tilt, self._limits
        angles = self._at_rest.copy()
        angles[pan] = limits[pan].clamp(angles[pan] + self._yaw.at(time))
        angles[tilt] = limits[tilt].clamp(angles[tilt] + self._pitch.at(time))
        return angles

    def angles(self, time: float) -> dict[str, float]:
        return {name: self.angle(name, time) for name in self._curves}

    def _move(
        self, name: str, time: float, knots: Iterable[tuple[float, float]], owner: int
    ) -> float:
        times, angles = [time], [self._curves[name].at(time)]
        for offset, angle in knots:
            shortest = _PEAK_SPEED * abs(angle - angles[-1]) / self._limits[name].speed
            times.append(max(time + offset, times[-1] + shortest + 1e-6))
            angles.append(angle)
        self._curves[name] = _Curve(times, angles, owner)
        if name in self._under_head:
            self._note_rest()
        return times[-1]

    def _note_rest(self) -> None:
        """When the joints under the head will have stopped, and where, before any gaze."""
        last = {name: self._curves[name].angles[-1] for name in self._under_head}
        self._head_moves_until = max(self._curves[name].times[-1] for name in last)
        self._at_rest = {name: self._limits[name].clamp(angle) for name, angle in last.items()}
        pan, tilt = self._profile.pan, self._profile.tilt
        self._at_rest |= {pan: last[pan], tilt: sum(last[name] for name in (tilt, *self._leaning))}
