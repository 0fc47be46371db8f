"""Opening each device of a rig in turn, so that one failure hides no other."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.core.clock import RealTimeClock
from nodalong.core.errors import NodalongError
from nodalong.core.rig import Robot, Sensor, device_of
from nodalong.hardware.bridge.client import BridgedSensor
from nodalong.hardware.pepper.robot import Pepper
from nodalong.rigs.building import robot_for, sensor_for
from nodalong.rigs.devices import profile_of
from nodalong.rigs.doctor.check import Check, failed
from nodalong.rigs.doctor.pepper import PepperCheckup, clock_check
from nodalong.rigs.doctor.screen import check_screen
from nodalong.rigs.doctor.streams import Stream
from nodalong.rigs.rig_file import RigFile
from nodalong.rigs.simulator import Simulator
from nodalong.runtime.watchdog import START_UP_S

_STEP_S = 0.05
_SEE_RIG = "Check the device, and its entry in the rig file."


def check_devices(
    rig: RigFile, dialog: Dialog, seconds: float, facts: dict[str, Any]
) -> list[Check]:
    """All are measured together, for `seconds`, since they share a cable or a network.

    The figures behind the checks are added to `facts`.
    """
    checks: list[Check] = []
    simulator = Simulator((), 0, False, profile=profile_of(rig.robot))
    with ExitStack() as opened:
        robot: Robot | None = None
        pepper: PepperCheckup | None = None
        try:
            robot = robot_for(rig, simulator)
            opened.callback(robot.stop)
            if isinstance(robot, Pepper):
                listens = any(entry.kind == "pepper-words" for entry in rig.sensors.values())
                checks += (checkup := PepperCheckup(robot)).before(dialog, listens)
                pepper, facts["robot"] = checkup, checkup.facts
            else:
                found = f"{robot.profile.name}, with the body {robot.body}"
                checks.append(Check("robot", "ok", found))
        except NodalongError as error:
            checks.append(failed("robot", error, "Check its address, and that it is switched on."))
        if robot and rig.screen:
            checks.append(check_screen(rig, rig.screen, robot))
        sensors: list[Sensor] = []
        for name, entry in rig.sensors.items():
            if entry.needs_the_robot and robot is None:
                checks.append(Check(name, "fail", "needs the robot", "Reach the robot first."))
                continue
            try:
                sensors.append(sensor_for(name, entry, simulator, robot))
                opened.callback(sensors[-1].stop)
            except NodalongError as error:
                checks.append(failed(name, error, _SEE_RIG))
        return checks + list(_measure(rig, sensors, pepper, seconds, facts))


def _measure(
    rig: RigFile,
    sensors: list[Sensor],
    pepper: PepperCheckup | None,
    seconds: float,
    facts: dict[str, Any],
) -> Iterator[Check]:
    if not (sensors or pepper):
        return
    clock = RealTimeClock()
    streams = [Stream(sensor, clock, rig.sensors[sensor.name].may_repeat) for sensor in sensors]
    for sensor, stream in zip(sensors, streams, strict=True):
        sensor.start(clock, stream.take)
    while clock.now < START_UP_S and not all(stream.has_begun for stream in streams):
        clock.run(clock.now + _STEP_S)
    if pepper:
        pepper.start(clock)
    clock.run(clock.now + seconds)
    yield from pepper.after() if pepper else ()
    for sensor in sensors:
        sensor.stop()
    for sensor, stream in zip(sensors, streams, strict=True):
        yield from stream.checks()
        facts.setdefault("sensors", {})[sensor.name] = stream.facts()
        if isinstance(device := device_of(sensor), BridgedSensor):
            yield clock_check(f"{sensor.name} clock", device.probe.round_trip)
