"""The simulated Pepper as a `Robot`. It makes no sound, and its base does not move."""

from collections.abc import Callable, Mapping, Sequence

from nodalong.core.actions import (
    Action,
    Eyes,
    Gesture,
    Listen,
    LookAt,
    Progress,
    Say,
    Status,
    not_offered,
)
from nodalong.core.animation import Animation
from nodalong.core.clock import Clock
from nodalong.core.errors import unknown_name
from nodalong.core.geometry import Camera, Point, Pose
from nodalong.core.kinematics import on_head
from nodalong.core.profile import PEPPER, RobotProfile
from nodalong.sim.figure import Listener
from nodalong.sim.pepper.body import KinematicBody, PepperBody
from nodalong.sim.pepper.speech import speech_duration


class SimulatedPepper:
    def __init__(
        self,
        listeners: Sequence[Listener] = (),
        body: PepperBody | None = None,
        profile: RobotProfile = PEPPER,
    ) -> None:
        self.profile = profile
        self._body = body or KinematicBody(profile)
        self.body = self._body.name
        self.vocabulary: tuple[str, ...] = ()  # What its ears listen for.
        self.listening = False
        self._mounted: tuple[Pose, Camera, Camera] | None = None  # The last question, and answer.
        self._listeners = listeners
        self._animation = Animation(profile)
        self._eyes: Point = (1.0, 1.0, 1.0)
        self._lines: dict[int, Say] = {}  # The first is being spoken and the rest are waiting.
        self._gestures: set[int] = set()

    def start(self, clock: Clock, report: Callable[[Progress], None]) -> None:
        self._clock, self._report = clock, report
        self._body.start(clock, self._animation)

    def perform(self, action_id: int, action: Action) -> None:
        match action:
            case Say():
                self._lines[action_id] = action
                if len(self._lines) == 1:
                    self._speak_next()
                return
            case Gesture():
                self._play(action_id, action)
                return
            case LookAt():
                self._animation.look_at(self._clock.now, action.target)
            case Eyes():
                self._eyes = action.color
            case Listen():
                self.vocabulary = action.vocabulary
                self.listening = bool(action.vocabulary or action.free)
            case _:
                self._report(not_offered(self._clock.now, action_id, action))
                return
        self._tell(action_id, "done")

    def cancel(self, action_id: int) -> None:
        self._finish(action_id, "cancelled")

    def stop(self) -> None:
        for action_id in [*reversed(self._lines), *self._gestures]:
            self.cancel(action_id)
        self._body.stop()

    def camera(self) -> Camera:
        return self.mounted(self.profile.camera)

    def mounted(self, camera: Camera) -> Camera:
        """Where a camera that is posed in the head's frame is now."""
        head, last = self._body.head(), self._mounted
        if not (last and last[0] is head and last[1] is camera):
            last = self._mounted = head, camera, on_head(self.profile, camera, head)
        return last[2]

    def links(self) -> Mapping[str, Pose]:
        return self._body.links()

    def eyes(self) -> Point:
        return self._eyes

    def _speak_next(self) -> None:
        action_id, line = next(iter(self._lines.items()))
        end = self._clock.now + speech_duration(line)
        for listener in self._listeners:
            listener.hear(line.text, self._clock.now, end)
        self._run_until(action_id, end)

    def _play(self, action_id: int, gesture: Gesture) -> None:
        named = {name for frame in gesture.keyframes for name in frame.angles}
        if missing := sorted(named - self.profile.joints.keys()):
            error = unknown_name("joint", missing[0], self.profile.joints)
            self._tell(action_id, "failed", str(error))
            return
        end = self._animation.play(self._clock.now, gesture, action_id)
        self._gestures.add(action_id)
        for listener in self._listeners:
            listener.see(gesture.name, self._clock.now, end)
        self._run_until(action_id, end)

    def _run_until(self, action_id: int, end: float) -> None:
        self._tell(action_id, "running")
        timeout = self._clock.timeout(end - self._clock.now)
        timeout.callbacks.append(lambda _: self._finish(action_id, "done"))

    def _finish(self, action_id: int, status: Status) -> None:
        if action_id in self._gestures:
            self._gestures.remove(action_id)
            if status == "cancelled":
                self._animation.release(self._clock.now, action_id)
            self._tell(action_id, status)
        elif action_id in self._lines:
            self._finish_line(action_id, status)

    def _finish_line(self, action_id: int, status: Status) -> None:
        speaking = action_id == next(iter(self._lines))
        del self._lines[action_id]
        self._tell(action_id, status)
        if speaking and status == "cancelled":
            for listener in self._listeners:
                listener.hear_cut(self._clock.now)
        if speaking and self._lines:
            self._speak_next()

    def _tell(self, action_id: int, status: Status, reason: str = "") -> None:
        self._report(Progress(self._clock.now, action_id, status, reason))
