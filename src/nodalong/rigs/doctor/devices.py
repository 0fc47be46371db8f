"""Opening each device of a rig in turn, so that one failure hides no other."""

from collections.abc import Iterator
from contextlib import ExitStack

from nodalong.core.clock import RealTimeClock
from nodalong.core.errors import NodalongError
from nodalong.core.naoqi import language_name
from nodalong.core.rig import Robot, Sensor, device_of
from nodalong.hardware.bridge.client import BridgedSensor
from nodalong.hardware.pepper.robot import Pepper
from nodalong.rigs.building import robot_for, sensor_for
from nodalong.rigs.devices import profile_of
from nodalong.rigs.doctor.check import Check, failed, judged
from nodalong.rigs.doctor.streams import Stream
from nodalong.rigs.rig_file import RigFile
from nodalong.rigs.simulator import Simulator
from nodalong.runtime.watchdog import START_UP_S

_LOW_BATTERY, _FLAT_BATTERY = 30, 10
_QUIET_PERCENT = 20
_SLOW_TRIP_S = 0.04
_STEP_S = 0.05
_SEE_RIG = "Check the device, and its entry in the rig file."


def check_devices(rig: RigFile, language: str, seconds: float) -> list[Check]:
    """Sensors are measured together, for `seconds`, since they share a cable or a network."""
    checks: list[Check] = []
    simulator = Simulator((), 0, False, profile=profile_of(rig.robot))
    with ExitStack() as opened:
        robot: Robot | None = None
        try:
            robot = robot_for(rig, simulator)
            opened.callback(robot.stop)
            listens = any(entry.kind == "pepper-words" for entry in rig.sensors.values())
            checks += _robot(robot, language, listens)
        except NodalongError as error:
            checks.append(failed("robot", error, "Check its address, and that it is switched on."))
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
        return checks + list(_measure(rig, sensors, seconds))


def _measure(rig: RigFile, sensors: list[Sensor], seconds: float) -> Iterator[Check]:
    if not sensors:
        return
    clock = RealTimeClock()
    streams = [Stream(sensor, clock, rig.sensors[sensor.name].may_repeat) for sensor in sensors]
    for sensor, stream in zip(sensors, streams, strict=True):
        sensor.start(clock, stream.take)
    while clock.now < START_UP_S and not all(stream.has_begun for stream in streams):
        clock.run(clock.now + _STEP_S)
    clock.run(clock.now + seconds)
    for sensor in sensors:
        sensor.stop()
    for sensor, stream in zip(sensors, streams, strict=True):
        yield from stream.checks()
        if isinstance(device := device_of(sensor), BridgedSensor):
            yield _clock(f"{sensor.name} clock", device.probe.round_trip)


def _robot(robot: Robot, language: str, listens: bool) -> Iterator[Check]:
    if not isinstance(robot, Pepper):
        yield Check("robot", "ok", f"{robot.profile.name}, with the body {robot.body}")
        return
    link = robot.link
    health = link.health()
    yield Check("robot", "ok", f"NAOqi {health.version or 'of unknown version'} at {link.url}")
    yield _clock("robot clock", health.round_trip_s, link.clock_offset is not None)
    if (charge := health.battery_percent) is not None:
        low, flat = charge < _LOW_BATTERY, charge < _FLAT_BATTERY
        yield judged("battery", f"{charge}%", "Charge the robot.", warn=low, fail=flat)
    if (volume := health.volume_percent) is not None:
        quiet, remedy = volume < _QUIET_PERCENT, "Turn it up on the robot's web page."
        yield judged("volume", f"{volume}%", remedy, warn=quiet, fail=volume == 0)
    yield _language("speech", language, health.speaks)
    if listens:
        yield _language("word recognition", language, health.understands)


def _clock(name: str, round_trip: float, tells_time: bool = True) -> Check:
    """The offset is taken out of every reading, so only its uncertainty matters."""
    matched = f"offset corrected to within {500 * round_trip:.1f} ms"
    found = f"{matched if tells_time else 'offset unknown'}, round trip {1000 * round_trip:.1f} ms"
    return judged(name, found, "Use a cable and not Wi-Fi.", warn=round_trip > _SLOW_TRIP_S)


def _language(name: str, code: str, installed: list[str] | None) -> Check:
    wanted = language_name(code)
    if installed is None:
        return Check(name, "warn", "the robot lists no languages", "Try the dialog beforehand.")
    if wanted in installed:
        return Check(name, "ok", f"the robot has {wanted}, the dialog's language")
    found = f"the dialog is in {wanted}, and the robot has {', '.join(installed) or 'none'}"
    return Check(name, "fail", found, f"Install {wanted}, or change the dialog's `language`.")
