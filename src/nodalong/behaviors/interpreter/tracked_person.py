"""Where one tracked person is, where they are going and which way they face."""

import math
from collections import deque

from nodalong.core.geometry import Point
from nodalong.core.percepts import Body, EmotionScores, Face
from nodalong.core.skeleton import Joint

FACE_LEADS = 0.3  # Seconds for which a face's position is preferred to the body's.
TRAIL = 0.7  # Seconds over which velocity is measured.
WALKWAY, A_WALK = 0.4, 0.8  # Metres to either side of straight ahead, and toward the robot.
IN_LINE = 0.3  # Metres to either side of the line from the robot through somebody.
DISTANCE_LAG = 0.15  # Seconds of smoothing, since range from a face's size is noisy.


class TrackedPerson:
    def __init__(self, track: int, time: float) -> None:
        self.track = track
        self.first_seen = self.last_seen = time
        # The tick that last brought news of them. A slow sensor's capture times are always old.
        self.last_news = time
        self.position: Point = (0.0, 0.0, 0.0)
        self.distance = math.inf
        self.furthest = 0.0
        self.face: Face | None = None
        self.emotion: EmotionScores | None = None
        self.dismissed = False  # The operator said that they have left.
        self.mouth: deque[tuple[float, float]] = deque(maxlen=240)  # Times, and how open it was.
        self._body: Body | None = None
        self._trail: deque[tuple[float, float, float]] = deque(maxlen=64)

    def see_face(self, face: Face, now: float) -> None:
        if not self._has_face(face.time) and self._body:
            self._shift_trail(face.position)
        self.face = face
        if units := face.action_units:
            self.mouth.append((face.time, units.get("AU25", 0.0) + units.get("AU26", 0.0)))
        self._move(face.time, face.position, now)

    def see_body(self, body: Body, now: float) -> None:
        self._body = body
        if self._has_face(body.time):
            return
        for joint in Joint.Head, Joint.Neck, Joint.SpineShoulder, Joint.SpineMid:
            x, y, z = body.joints[joint].tolist()
            if math.isfinite(x + y + z):
                if self.face:
                    self.face = None
                    self._shift_trail((x, y, z))
                self._move(body.time, (x, y, z), now)
                return

    @property
    def beside(self) -> bool:
        return abs(self.position[1]) > WALKWAY

    @property
    def walked_up(self) -> bool:
        return self.furthest - self.distance >= A_WALK

    def apart_from(self, other: "TrackedPerson") -> float:
        return math.dist(self.position[:2], other.position[:2])

    def queues_behind(self, other: "TrackedPerson") -> bool:
        (x, y, _), (ahead, left, _) = self.position, other.position
        across = abs(x * left - y * ahead) / max(math.hypot(ahead, left), IN_LINE)
        return across < IN_LINE and self.distance > other.distance

    def velocity(self) -> tuple[float, float]:
        """Speed over the floor, and the part of it that is toward the robot."""
        recent = [point for point in self._trail if point[0] >= self.last_seen - TRAIL]
        half = len(recent) // 2
        if not half:
            return 0.0, 0.0
        early, late = zip(*recent[:half], strict=True), zip(*recent[-half:], strict=True)
        time, x, y = (sum(b) - sum(a) for a, b in zip(early, late, strict=True))
        heading = math.atan2(self.position[1], self.position[0])
        return math.hypot(x, y) / time, -(x * math.cos(heading) + y * math.sin(heading)) / time

    def turned(self) -> float:
        """The angle by which the face, or else the chest, points away from the robot."""
        if self.face:
            return abs(self.face.yaw)
        assert self._body is not None
        left, right = self._body.joints[[Joint.ShoulderLeft, Joint.ShoulderRight]].tolist()
        chest = math.atan2(right[0] - left[0], left[1] - right[1])
        to_robot = math.atan2(-self.position[1], -self.position[0])
        return 0.0 if math.isnan(chest) else abs(math.remainder(chest - to_robot, math.tau))

    def _has_face(self, time: float) -> bool:
        return self.face is not None and time - self.face.time < FACE_LEADS

    def _move(self, time: float, position: Point, now: float) -> None:
        x, y, _ = position
        if not self._trail:
            self.distance = math.hypot(x, y)
        elif (interval := time - self.last_seen) > 0:
            gain = interval / (interval + DISTANCE_LAG)
            self.distance += gain * (math.hypot(x, y) - self.distance)
        else:
            return
        self.last_seen, self.last_news, self.position = time, now, position
        if self.distance > self.furthest:
            self.furthest = self.distance
        self._trail.append((time, x, y))

    def _shift_trail(self, position: Point) -> None:
        """Two sensors disagree a little about one place. Changing over is not a step."""
        x, y = position[0] - self.position[0], position[1] - self.position[1]
        self._trail = deque(((t, a + x, b + y) for t, a, b in self._trail), maxlen=64)
