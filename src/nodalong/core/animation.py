"""Gestures and gaze as joint angles over time, the same for a simulated robot and a real one."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from nodalong.core.actions import Gesture, Handles
from nodalong.core.geometry import Point, bearing
from nodalong.core.profile import RobotProfile

_GAZE_LAG_S = 0.2  # A guess at a head that follows promptly without jerking.
_LAGS_TO_REST = 8  # By then the gaze is within a three-thousandth of its move.
_RETURN_S = 0.6
_PEAK_SPEED = 1.5  # Of a smoothstep, against its mean speed.


class _Knot(NamedTuple):
    time: float
    angle: float
    handles: Handles | None = None


class _Curve:
    """Eases from knot to knot, or follows their Bézier handles, and holds the last."""

    def __init__(self, knots: list[_Knot], owner: int = 0) -> None:
        self.times, self.angles, self._handles = zip(*knots, strict=True)
        self.owner = owner

    def at(self, time: float) -> float:
        if time >= self.times[-1]:
            return float(self.angles[-1])
        after = max(bisect_right(self.times, time), 1)
        start, end = self.times[after - 1], self.times[after]
        part = max(time - start, 0.0) / (end - start)
        origin, goal = self.angles[after - 1], self.angles[after]
        leaving, arriving = self._handles[after - 1], self._handles[after]
        if not (leaving or arriving):
            return float(origin + (goal - origin) * part * part * (3 - 2 * part))
        late, rise = leaving[2:] if leaving else ((end - start) / 3, 0.0)
        early, fall = arriving[:2] if arriving else ((start - end) / 3, 0.0)
        along = _solved(part, late / (end - start), 1 + early / (end - start))
        return _bezier(along, origin, origin + rise, goal + fall, goal)


def _bezier(along: float, a: float, b: float, c: float, d: float) -> float:
    left = 1 - along
    return left**3 * a + 3 * left * along * (left * b + along * c) + along**3 * d


def _solved(part: float, first: float, second: float) -> float:
    """How far along a Bézier curve from 0 to 1, with these handles, its value is `part`."""
    if abs(first - 1 / 3) + abs(second - 2 / 3) < 1e-4:
        return part
    first, second, along = min(max(first, 0.0), 1.0), min(max(second, 0.0), 1.0), 0.5
    for halving in range(2, 16):
        along += math.copysign(0.5**halving, part - _bezier(along, 0.0, first, second, 1.0))
    return along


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

    @property
    def rests_from(self) -> float:
        return self._since + _LAGS_TO_REST * self._lag

    def at(self, time: float) -> float:
        age = (time - self._since) / self._lag if time > self._since else 0.0
        return self._goal + self._gap * math.exp(-age) if age < _LAGS_TO_REST else self._goal


class Animation:
    """Where each joint should be at any moment, within the profile's limits and speeds."""

    def __init__(self, profile: RobotProfile) -> None:
        self._profile = profile
        self._limits = profile.joints
        self._curves = {
            name: _Curve([_Knot(0.0, joint.rest)]) for name, joint in self._limits.items()
        }
        self._head = profile.pan, profile.tilt
        self._gazing = _Curve([_Knot(0.0, 1.0)])  # How much of the gaze reaches the head.
        # With the range that is safe wherever the other joint is, which spares most of the work.
        self._coupled = {
            name: (limits, max(row[1] for row in limits.table), min(row[2] for row in limits.table))
            for name, limits in profile.coupled.items()
            if limits.by in self._limits
        }
        self._yaw = _Gaze(self._limits[self._profile.pan].speed)
        self._pitch = _Gaze(self._limits[self._profile.tilt].speed)
        self._leaning = [name for name in ("HipPitch", "KneePitch") if name in self._limits]
        carrying = profile.pan, profile.tilt, "KneePitch", "HipPitch", "HipRoll"
        self._under_head = [name for name in carrying if name in self._limits]
        self.head_changes = 0  # Counts the gestures and gazes that have moved the head.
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
        self._note_rest()

    def play(self, time: float, gesture: Gesture, owner: int) -> float:
        """Start a gesture, and return when it will end. Moves that are too fast are slowed."""
        end = time + max((frame.time for frame in gesture.keyframes), default=0.0)
        moves: dict[str, list[_Knot]] = {}
        for frame in gesture.keyframes:
            for name, angle in frame.angles.items():
                moves.setdefault(name, []).append(_Knot(frame.time, angle, frame.handles.get(name)))
        if head := [name for name in self._head if name in moves]:
            self._share_head(time, {name: moves[name] for name in head}, gesture.absolute, owner)
        return max([end, *(self._move(name, time, knots, owner) for name, knots in moves.items())])

    def release(self, time: float, owner: int) -> None:
        """Return to rest the joints that a gesture still holds."""
        if self._gazing.owner == owner:
            self._share_head(time, {}, False, 0)
        for name, curve in self._curves.items():
            if curve.owner == owner:
                self._move(name, time, [_Knot(_RETURN_S, self._limits[name].rest)], 0)

    def moved_by(self, owner: int) -> set[str]:
        """The joints that a gesture still holds, with those that make up for them."""
        moved = {name for name, curve in self._curves.items() if curve.owner == owner}
        return moved | {self._profile.tilt} if moved.intersection(self._leaning) else moved

    def end_of(self, name: str) -> float:
        """When gestures are done with a joint."""
        names = [name, *self._leaning] if name == self._profile.tilt else [name]
        return float(max(self._curves[each].times[-1] for each in names))

    @property
    def gaze_counts_from(self) -> float:
        """When the head begins to follow the gaze again, after an absolute gesture."""
        return float(self._gazing.times[-2:][0])

    def angle(self, name: str, time: float) -> float:
        angle = self._curves[name].at(time)
        if name == self._profile.pan:
            angle += self._gazing.at(time) * self._yaw.at(time)
        elif name == self._profile.tilt:
            gazing = self._gazing.at(time)
            angle += gazing * self._pitch.at(time)
            # The head makes up for a lean, so that a bow does not lose sight of the person.
            for joint in self._leaning:
                angle += gazing * self._curves[joint].at(time)
        return self._limited(name, angle, time)

    def head_angles(self, time: float) -> dict[str, float]:
        """Only the joints that carry the head. Between gestures, only the gaze moves them."""
        if time < self._head_moves_until:
            return {name: self.angle(name, time) for name in self._under_head}
        pan, tilt = self._head
        angles = self._at_rest.copy()
        angles[pan] = self._limits[pan].clamp(angles[pan] + self._yaw.at(time))
        angles[tilt] = self._limited(tilt, angles[tilt] + self._pitch.at(time), time)
        return angles

    def angles(self, time: float) -> dict[str, float]:
        return {name: self.angle(name, time) for name in self._curves}

    def _limited(self, name: str, angle: float, time: float) -> float:
        if (coupled := self._coupled.get(name)) and not coupled[1] <= angle <= coupled[2]:
            angle = coupled[0].clamp(angle, self.angle(coupled[0].by, time))
        return self._limits[name].clamp(angle)

    def _share_head(
        self, time: float, moves: dict[str, list[_Knot]], absolute: bool, owner: int
    ) -> None:
        """Fade the gaze out for absolute `moves`, which get a way back to it. Or fade it in."""
        knots, last = [_Knot(time, self._gazing.at(time))], 0.0
        if absolute:
            first = max(min(move[0].time for move in moves.values()), _GAZE_LAG_S)
            last = max(first, *(move[-1].time for move in moves.values())) + 1e-6
            knots += [_Knot(time + first, 0.0), _Knot(time + last, 0.0)]
            for name, move in moves.items():
                move += [
                    _Knot(last, move[-1].angle),
                    _Knot(last + _RETURN_S, self._limits[name].rest),
                ]
        self._gazing = _Curve([*knots, _Knot(time + last + _RETURN_S, 1.0)], owner)

    def _move(self, name: str, time: float, knots: Iterable[_Knot], owner: int) -> float:
        curve = [_Knot(time, self._curves[name].at(time))]
        for offset, angle, handles in knots:
            shortest = _PEAK_SPEED * abs(angle - curve[-1].angle) / self._limits[name].speed
            curve.append(
                _Knot(max(time + offset, curve[-1].time + shortest + 1e-6), angle, handles)
            )
        self._curves[name] = _Curve(curve, owner)
        if name in self._under_head:
            self._note_rest()
        return curve[-1].time

    def _note_rest(self) -> None:
        """When the joints under the head will have stopped, and where, before any gaze."""
        last = {name: self._curves[name].angles[-1] for name in self._under_head}
        curves = self._gazing, *(self._curves[name] for name in last)
        self._head_moves_until = max(curve.times[-1] for curve in curves)
        gaze = self._yaw.rests_from, self._pitch.rests_from
        self.head_rests_from = max(self._head_moves_until, *gaze)
        self.head_changes += 1
        self._at_rest = {name: self._limits[name].clamp(angle) for name, angle in last.items()}
        pan, tilt = self._head
        self._at_rest |= {pan: last[pan], tilt: sum(last[name] for name in (tilt, *self._leaning))}
