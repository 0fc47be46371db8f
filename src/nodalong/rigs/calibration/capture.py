"""Taking from a rig what a calibration needs. Nothing of it is recorded."""

import dataclasses
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.core.clock import Clock
from nodalong.core.errors import DeviceError
from nodalong.core.percepts import Face, Observation
from nodalong.core.rig import Reading, Sensor
from nodalong.core.samples import ColorFrame, SkeletonFrame, ThermalFrame
from nodalong.runtime.engine import DEVICE_FAILURES
from nodalong.runtime.loop import Watcher, run_trial
from nodalong.runtime.plan import Plan
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.runtime.setup import Setup
from nodalong.runtime.watchdog import START_UP_S

WALK = WalkUp(start_m=4.5, stand_s=1, leave_s=0, respond=False, farewell="")
_SETTLE_S, _STEP_S = 1.5, 0.05  # For a shutter, and for exposure.


class _Tapped:
    """Keeps a sensor's skeletons, and hides them from the robot, who would look at a phantom."""

    def __init__(self, sensor: Sensor, kept: list[SkeletonFrame]) -> None:
        self.name, self.rate, self.real_people = sensor.name, sensor.rate, sensor.real_people
        self._sensor, self._kept = sensor, kept

    def start(self, clock: Clock, emit: Callable[[Reading], None]) -> None:
        def tap(reading: Reading) -> None:
            if isinstance(reading, SkeletonFrame):
                self._kept.append(reading)
                reading = replace(reading, skeletons=())
            emit(reading)

        self._sensor.start(clock, tap)

    def stop(self) -> None:
        self._sensor.stop()


def capture_walk(
    setup: Setup, watchers: Sequence[Watcher] = ()
) -> tuple[dict[str, list[Face]], list[SkeletonFrame]]:
    """The robot asks for a walk. Each sensor's faces come back, and all skeletons."""
    faces: dict[str, list[Face]] = {sensor.name: [] for sensor in setup.rig.sensors}
    skeletons: list[SkeletonFrame] = []

    def keep(_: int, item: object) -> None:
        if isinstance(item, Observation):
            faces[item.sensor] += (seen for seen in item.percepts if isinstance(seen, Face))

    rig = dataclasses.replace(setup.rig, sensors=[_Tapped(s, skeletons) for s in setup.rig.sensors])
    tapped = dataclasses.replace(setup, rig=rig, keep_media=False)
    outcome = run_trial(tapped, Plan(Dialog(), WALK), None, [keep, *watchers])
    if outcome.name in (*DEVICE_FAILURES, "stopped"):
        raise DeviceError(f"the walk was cut short: {outcome.reason}")
    return faces, skeletons


def capture_stills(setup: Setup) -> tuple[ColorFrame, ThermalFrame]:
    """One picture each, of the same moment, from the first colour camera and thermal camera."""
    rig = setup.rig
    latest: dict[tuple[type, str], Reading] = {}

    def first(kind: type) -> Reading | None:
        return next(filter(None, (latest.get((kind, s.name)) for s in rig.sensors)), None)

    try:
        rig.clock.begin()
        rig.robot.start(rig.clock, lambda _: None)
        for sensor in rig.sensors:
            sensor.start(rig.clock, lambda new: latest.update({(type(new), new.sensor): new}))
        rig.clock.run(_SETTLE_S)
        while rig.clock.now < _SETTLE_S + START_UP_S:
            color, thermal = first(ColorFrame), first(ThermalFrame)
            if isinstance(color, ColorFrame) and isinstance(thermal, ThermalFrame):
                return color, thermal
            rig.clock.run(rig.clock.now + _STEP_S)
    finally:
        setup.release()
    missing = "thermal" if first(ColorFrame) else "colour"
    raise DeviceError(f"no {missing} image came. `nodalong doctor` shows what each sensor sends.")
