"""A robot that runs NAOqi 2.5 or 2.9, with nothing installed on it.

It has no call that drives the base or lifts collision protection.
"""

import atexit
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from time import monotonic
from typing import Protocol

from nodalong.core.actions import Action, Eyes, Gesture, Listen, LookAt, Progress, Say, not_offered
from nodalong.core.clock import Clock
from nodalong.core.errors import DeviceError
from nodalong.core.geometry import Camera
from nodalong.core.kinematics import on_head
from nodalong.core.naoqi import TRIAL_EVENT
from nodalong.core.profile import PEPPER, RobotProfile
from nodalong.hardware.pepper.actions import ActionQueue, ActionTracker
from nodalong.hardware.pepper.autonomy import Autonomy
from nodalong.hardware.pepper.joints import JointReadings
from nodalong.hardware.pepper.limbs import Limbs
from nodalong.hardware.pepper.link import SLOW_CALL_S, PepperLink
from nodalong.hardware.pepper.motors import MotorWatch, overheating
from nodalong.hardware.pepper.speech import PepperSpeech

_PATIENCE_S = 1.6  # With a heartbeat's 0.2 s, the robot is missed before its camera is, at 2 s.
_TO_REST_SPEED, _HOLD_SPEED = 0.15, 0.3
_FADE_S = 0.1


@contextmanager
def on_any_exit(action: Callable[[], None]) -> Iterator[None]:
    """Within the block, `kill` and a closed terminal unwind the program, and exit runs `action`."""
    with ExitStack() as stack:
        stack.callback(atexit.unregister, atexit.register(action))
        for number in (signal.SIGTERM, signal.SIGHUP):
            if _on_main_thread() and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, _leave)
                stack.callback(_restore, number)
        yield


def _leave(number: int, _: object) -> None:
    sys.exit(128 + number)


def _restore(number: int) -> None:
    if _on_main_thread() and signal.getsignal(number) is _leave:
        signal.signal(number, signal.SIG_DFL)


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


class WordRecogniser(Protocol):
    """What carries out `Listen`. Both methods are called on one thread, and may block."""

    def listen(self, action: Listen) -> None: ...

    def keep_pace(self) -> None:
        """The robot has begun or ended a line."""


class Pepper:
    """The constructor takes the robot from its autonomous life and brings it to rest, which takes
    seconds. `stop` halts it, stops its sensors, gives everything back and closes the link."""

    def __init__(self, link: PepperLink, profile: RobotProfile = PEPPER) -> None:
        self.link, self.profile = link, profile
        self.body = f"{profile.name} over qi"
        self.voice = PepperSpeech(link, self._tell_ears)
        self.ears: WordRecogniser | None = None  # `PepperWords` sets this.
        self._actions = ActionTracker(Clock(), lambda progress: None)
        self._stopping = threading.Lock()
        # `stop` unwinds these in this order.
        self._halt, self._workers, self._sensors, self._undo = (ExitStack() for _ in range(4))
        self._undo.enter_context(on_any_exit(self.stop))
        self._undo.callback(link.close)
        try:
            self._take_over()
        except BaseException:
            self.stop()
            raise

    def start(self, clock: Clock, report: Callable[[Progress], None]) -> None:
        actions = self._actions = ActionTracker(clock, report)
        self.link.watch(actions.lose, _PATIENCE_S)
        self._announce("started")
        self._limbs = Limbs(self.link, self.profile, self.joints, actions)
        self._queues = {kind: ActionQueue(kind.__name__, actions) for kind in (Say, Eyes, Listen)}
        for queue in self._queues.values():
            self._workers.callback(queue.close)
        self._workers.callback(MotorWatch(self.link, self.profile, actions.lose).close)
        self._halt.callback(self._limbs.close)
        self._halt.callback(actions.finish_all, "cancelled")
        self._halt.callback(self._limbs.halt)

    def perform(self, action_id: int, action: Action) -> None:
        self._actions.open(action_id)
        if self.link.failure:
            self._actions.tell(action_id, "failed", self.link.failure)
            return
        match action:
            case Say():
                self._queues[Say].add(action_id, lambda: self._say(action_id, action))
            case Eyes():
                self._queues[Eyes].add(action_id, lambda: self._light(action))
            case Listen():
                self._queues[Listen].add(action_id, lambda: self._listen(action))
            case Gesture():
                self._limbs.play(action_id, action)
            case LookAt():
                self._limbs.look_at(action.target)
                self._actions.tell(action_id, "done")
            case _:
                self._actions.tell(action_id, "failed", not_offered(0, action_id, action).reason)

    def cancel(self, action_id: int) -> None:
        if action_id in self._actions:
            self._limbs.release(action_id)
            self._actions.tell(action_id, "cancelled")

    def stop(self) -> None:
        with self._stopping, self._undo, self._sensors, self._workers:
            self._halt.close()

    def attach(self, stop: Callable[[], None]) -> None:
        """Have one of the robot's sensors stopped while the link is still open."""
        self._sensors.callback(stop)

    def camera(self) -> Camera:
        return self.mounted(self.profile.camera)

    def mounted(self, camera: Camera, at: float | None = None) -> Camera:
        """Where a camera that is posed in the head's frame is now, or was `at` a monotonic time."""
        return on_head(self.profile, camera, self.joints.head(at or monotonic()))

    def _take_over(self) -> None:
        link, names = self.link, list(self.profile.joints)
        self.joints = JointReadings(link, self.profile)  # Refused if the profile is another's.
        self._undo.callback(self.joints.close)
        if hot := overheating(link, self.profile):
            raise DeviceError(hot)
        autonomy = Autonomy(link)
        self._undo.callback(autonomy.give_back)
        autonomy.take()
        self._undo.callback(link.settle, ["ALLeds.reset", "FaceLeds"])
        self._undo.callback(self._announce, "ended")
        self._halt.callback(self._hold)
        self._announce("ready")
        link.call("ALTextToSpeech.stopAll")  # Its own dialog, or a crashed trial, may be speaking.
        rest = [float(joint.rest) for joint in self.profile.joints.values()]
        method = "ALMotion.angleInterpolationWithSpeed"
        link.call(method, names, rest, _TO_REST_SPEED, deadline=SLOW_CALL_S)
        self.joints.read()

    def _hold(self) -> None:
        """A kill leaves alone what `setAngles` began, and a joint that lags would go on."""
        link, limits = self.link, self.profile.joints
        if link.settle(["ALMotion.killTasksUsingResources", list(limits)]):
            with suppress(DeviceError):
                angles = [limits[name].clamp(angle) for name, angle in self.joints.read().items()]
                link.call("ALMotion.setAngles", list(limits), angles, _HOLD_SPEED)

    def _listen(self, action: Listen) -> None:
        if self.ears:
            self.ears.listen(action)

    def _tell_ears(self) -> None:
        if self.ears:
            self._queues[Listen].add(None, self.ears.keep_pace)

    def _announce(self, phase: str) -> None:
        self.link.send("ALMemory.raiseEvent", TRIAL_EVENT, phase)

    def _say(self, action_id: int, line: Say) -> None:
        self._actions.tell(action_id, "running")
        if action_id in self._actions:  # A stop may have come since the queue looked.
            self.voice.say(line, lambda: action_id in self._actions)

    def _light(self, eyes: Eyes) -> None:
        red, green, blue = (round(255 * min(max(level, 0.0), 1.0)) for level in eyes.color)
        self.link.call("ALLeds.fadeRGB", "FaceLeds", red << 16 | green << 8 | blue, _FADE_S)
