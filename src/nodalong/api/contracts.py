"""What every robot and sensor must do. Call these from the tests of your own part.

    def test_my_camera():
        check_sensor(lambda: MyCamera("camera", Pose()))

Each check opens the part twice, uses it for a second or two, and raises `BrokenContract`.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from itertools import pairwise

import numpy as np

from nodalong.core.actions import Action, Eyes, Gesture, Keyframe, Listen, LookAt, Progress, Say
from nodalong.core.clock import Clock, RealTimeClock
from nodalong.core.inbox import SensorEnded, SensorNote
from nodalong.core.percepts import Observation
from nodalong.core.rig import Reading, Robot, Sensor
from nodalong.core.samples import AudioBlock, ColorFrame, SkeletonFrame, ThermalFrame
from nodalong.records.recording.messages import codec_of

_PATIENCE_S = 15.0
_AT_ONCE_S = 1.0  # Generous, for a busy machine. A call that waits for speech takes far longer.
_STEP_S, _SETTLE_S = 0.01, 0.2
_READINGS = 5
_LONG_LINE = "This line goes on for long enough to be cut off well before it comes to its end. " * 3


class BrokenContract(AssertionError):
    """Says what the part should have done."""


def check_sensor(open_sensor: Callable[[], Sensor], clock: Clock | None = None) -> None:
    """A simulated sensor may be given a free `clock`, which saves the wait."""
    clock = clock or RealTimeClock()
    _check_unused(open_sensor())
    readings: list[Reading] = []
    with ExitStack() as stack:
        stack.callback((sensor := open_sensor()).stop)
        _require(sensor.name and isinstance(sensor.name, str), "have a name")
        _require(0 <= sensor.rate < math.inf, "have a rate, or 0 if it reports only on events")
        _require(isinstance(sensor.real_people, bool), "say whether it sees real people")
        clock.begin()
        _at_once("start", lambda: sensor.start(clock, readings.append))
        _wait(clock, lambda: len(readings) >= _READINGS or not sensor.rate, "send readings")
        _pass(clock, _SETTLE_S)
        sensor.stop()
        sent, now = len(readings), clock.stamp()
        _pass(clock, _SETTLE_S)
        _require(len(readings) == sent, "send nothing once it has stopped")
    times = defaultdict(list)
    for reading in readings:
        _check_reading(reading)
        _require(reading.sensor == sensor.name, "put its own name on each reading")
        _require(-1 < reading.time <= now + 0.05, "stamp readings by the clock that it is given")
        times[type(reading)].append(reading.time)
    _require(all(a <= b for t in times.values() for a, b in pairwise(t)), "keep readings in order")


def check_robot(open_robot: Callable[[], Robot], clock: Clock | None = None) -> None:
    """The robot speaks a few words and turns its head a little."""
    clock = clock or RealTimeClock()
    _check_unused(open_robot())
    with ExitStack() as stack:
        stack.callback((robot := open_robot()).stop)
        _require(robot.body and robot.profile.joints, "have a body and a profile")
        bench = _RobotProbe(robot, clock)
        _check_every_action(bench)
        _check_cancelling(bench)
        last = bench.perform(Say(_LONG_LINE))
        bench.until(last, "running")
        robot.stop()
        _pass(clock, _SETTLE_S)
        _require(bench.statuses(last)[-1] == "cancelled", "cancel what is under way when stopped")
        bench.require_one_end_each()


class _RobotProbe:
    def __init__(self, robot: Robot, clock: Clock) -> None:
        self.robot, self.clock = robot, clock
        self.reports: list[Progress] = []
        self._count = 0
        clock.begin()
        _at_once("start", lambda: robot.start(clock, self.reports.append))

    def perform(self, action: Action) -> int:
        self._count += 1
        _at_once("perform", lambda: self.robot.perform(self._count, action))
        return self._count

    def statuses(self, action_id: int) -> list[str]:
        return [report.status for report in self.reports if report.action_id == action_id]

    def until(self, action_id: int, status: str) -> None:
        def reached() -> bool:
            return status in (told := self.statuses(action_id)) or "failed" in told

        _wait(self.clock, reached, f"report action {action_id} as {status}")
        reasons = "".join(r.reason for r in self.reports if r.action_id == action_id)
        _require(status in self.statuses(action_id), f"carry out action {action_id}: {reasons}")

    def require_one_end_each(self) -> None:
        for action_id in range(1, self._count + 1):
            told = self.statuses(action_id)
            once = told and told[-1] != "running" and told[:-1] in ([], ["running"])
            _require(once, f"report each action finished exactly once, and not {told}")


def _check_every_action(bench: _RobotProbe) -> None:
    pan = bench.robot.profile.pan
    turn = Gesture("turn", (Keyframe(0.2, {pan: 0.1}), Keyframe(0.4, {pan: 0.0})))
    lasting = [bench.perform(action) for action in (Say("One."), Say("Two."), turn)]
    brief: list[Action] = [LookAt((2.0, 0.0, 1.5)), LookAt(None), Eyes((0, 1, 0)), Listen(("yes",))]
    brief = [each for each in brief if type(each).__name__ in bench.robot.profile.actions]
    for action_id in [*lasting, *map(bench.perform, brief)]:
        bench.until(action_id, "done")
    _require(all(bench.statuses(i)[0] == "running" for i in lasting), "report when it begins")
    order = [(report.action_id, report.status) for report in bench.reports]
    in_turn = order.index((lasting[0], "done")) < order.index((lasting[1], "running"))
    _require(in_turn, "speak one line after another")
    bench.robot.cancel(lasting[0])
    wrong = bench.perform(Gesture("wrong", (Keyframe(0.2, {"NoSuchJoint": 0.0}),)))
    bench.until(wrong, "failed")


def _check_cancelling(bench: _RobotProbe) -> None:
    speaking, waiting, kept = map(bench.perform, (Say(_LONG_LINE), Say(_LONG_LINE), Say("Done.")))
    moving = bench.perform(Gesture("slow", (Keyframe(30.0, {bench.robot.profile.pan: 0.1}),)))
    bench.until(speaking, "running")
    for action_id in waiting, moving, speaking:
        _at_once("cancel", lambda: bench.robot.cancel(action_id))  # noqa: B023
        bench.until(action_id, "cancelled")
    _require(bench.statuses(waiting) == ["cancelled"], "never begin a line that was cancelled")
    bench.until(kept, "done")


def _check_unused(part: Sensor | Robot) -> None:
    """Stopping is safe twice and without a start, and lets the part be opened again."""
    part.stop()
    part.stop()


def _check_reading(reading: Reading) -> None:
    match reading:
        case ColorFrame(color=color, depth=depth, camera=camera):
            shaped = color.shape == (camera.height, camera.width, 3)
            _require(shaped and color.dtype == np.uint8, "give RGB uint8 of its camera's size")
            _require(depth is None or depth.dtype == np.uint16, "give depth as uint16 millimetres")
        case ThermalFrame(celsius=celsius, camera=camera):
            shaped = celsius.shape == (camera.height, camera.width)
            _require(shaped and celsius.dtype == np.float32, "give float32 of its camera's size")
            _require(-40 < np.nanmedian(celsius) < 100, "give temperatures in °C")
        case SkeletonFrame(skeletons=skeletons):
            _require(all(s.joints.shape == (25, 3) for s in skeletons), "give joints as (25, 3)")
            _require(not any((abs(s.joints) > 100).any() for s in skeletons), "measure in metres")
        case AudioBlock(samples=samples):
            mono = samples.ndim == 1 and samples.dtype == np.float32
            _require(mono and abs(samples).max(initial=0) <= 1, "give mono float32 from -1 to 1")
        case Observation():
            _require(_can_be_recorded(reading), "give percepts of plain, finite values")
        case SensorNote(text=text):
            _require(text, "put each note into words")
        case SensorEnded(failure=failure):
            _require(not failure, f"keep working: {failure}")
        case _:
            _require(False, f"send samples or observations, and not {type(reading).__name__}")


def _can_be_recorded(observation: Observation) -> bool:
    codec = codec_of(Observation)
    try:
        codec.decode(codec.encode(observation))
    except (ValueError, TypeError, NotImplementedError):
        return False
    return True


def _require(held: object, duty: str) -> None:
    if not held:
        raise BrokenContract(f"it must {duty}")


def _at_once(name: str, call: Callable[[], None]) -> None:
    began = time.monotonic()
    call()
    _require(time.monotonic() - began < _AT_ONCE_S, f"return from `{name}` at once")


def _wait(clock: Clock, reached: Callable[[], bool], duty: str) -> None:
    deadline = clock.stamp() + _PATIENCE_S
    while not reached():
        _require(clock.now < deadline, duty)
        clock.run(clock.now + _STEP_S)


def _pass(clock: Clock, seconds: float) -> None:
    clock.run(max(clock.stamp(), clock.now) + seconds)
