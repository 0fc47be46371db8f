"""`nodalong standin`."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from nodalong.core.clock import RealTimeClock
from nodalong.core.errors import InputError
from nodalong.files.yaml import validated
from nodalong.sim.faults import Fault, FaultySensor
from nodalong.sim.sensors.clocked import ClockedSensor
from nodalong.sim.sensors.kinect import DEFAULT_KINECT_POSE, SimulatedKinect
from nodalong.sim.standin.room import Room, RoomSensor, RoomState
from nodalong.sim.standin.server import StandIn

_BRIDGED = ("kinect", "thermal")
_STEP_S = 0.1


@dataclass(frozen=True)
class RunningStandIn:
    url: str
    bridge: str | None
    robot: StandIn


@contextmanager
def standin(
    port: int = 0,
    *,
    scenario: Path | str | None = None,
    seed: int = 0,
    bridge_port: int | None = None,
    calls: Path | str | None = None,
    faults: Sequence[Fault | Mapping[str, object] | str] = (),
    naoqi: str = "2.5",
    without: Sequence[str] = (),
) -> Iterator[RunningStandIn]:
    """Within the block, serve a simulated Pepper over qi on loopback. Port 0 picks a free one.

    In front of it stands a visitor who nods at every question, or else the people of `scenario`,
    afresh for each trial. With `bridge_port`, the scenario's `kinect` and `thermal` are served
    over the bridge, or a `kinect` alone if it has neither. Each call is added to the file `calls`.

    `faults` are added to the scenario's. Each is a kind, such as `slow_link`, or a fault's keys.
    It offers what that version of `naoqi` does, `without` the services and methods so named.
    """
    added = [validated({"kind": f} if isinstance(f, str) else f, Fault, "fault") for f in faults]
    room, sensors = _room_of(scenario, seed, added)
    with ExitStack() as stack:
        file = stack.enter_context(Path(calls).open("a", encoding="utf-8")) if calls else None
        robot = StandIn(room, port, file, naoqi=naoqi, without=without)
        stack.callback(robot.close)
        bridge = None
        if bridge_port is not None:
            bridge = stack.enter_context(_bridge(room, sensors or ("kinect",), bridge_port))
        yield RunningStandIn(robot.url, bridge, robot)


def _room_of(
    address: Path | str | None, seed: int, faults: Sequence[Fault]
) -> tuple[Room, Sequence[str]]:
    if not address:
        return Room(seed=seed, faults=faults), ()
    from nodalong.scenarios.scenario import load_scenarios

    scenario, *others = load_scenarios([address])
    if others or scenario.recording:
        raise InputError(f"{address}: the stand-in needs one scenario, with simulated people")
    world = scenario.file.world(scenario.dialog)
    if world.free_speech:
        from nodalong.sim.piper import load_voices

        load_voices()
    room = Room(world.people, seed, [*world.faults, *faults], world.free_speech)
    return room, [name for name in world.sensors if name in _BRIDGED]


@contextmanager
def _bridge(room: Room, names: Sequence[str], port: int) -> Iterator[str]:
    from nodalong.hardware.bridge.server import BridgeServer
    from nodalong.sim.sensors.placement import THERMAL_CAMERA

    def kinect(visit: RoomState) -> ClockedSensor:
        return SimulatedKinect("kinect", visit.people, DEFAULT_KINECT_POSE, visit.rng("kinect"))

    def thermal(visit: RoomState) -> ClockedSensor:
        from nodalong.sim.sensors.thermal_camera import SimulatedThermalCamera

        rng = visit.rng("thermal")
        return SimulatedThermalCamera("thermal", visit.scene, lambda: THERMAL_CAMERA, rng)

    def keep_time() -> None:
        while not over.is_set():
            clock.run(clock.now + _STEP_S)

    seeing = (RoomSensor(room, kinect if name == "kinect" else thermal) for name in names)
    sensors = [FaultySensor(each, room.faults_of(each.name)) for each in seeing]
    poses = {"kinect": DEFAULT_KINECT_POSE, "thermal": THERMAL_CAMERA.pose}
    server = BridgeServer(sensors, f"127.0.0.1:{port}", poses=poses)
    clock, over = RealTimeClock(), threading.Event()
    thread = threading.Thread(target=keep_time, name="room", daemon=True)
    server.start(clock)
    thread.start()
    try:
        yield server.url
    finally:
        over.set()
        thread.join()
        server.stop()
