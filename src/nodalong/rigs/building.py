"""The rig builder. It alone knows whether the people are real, and what follows from that."""

import math
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, cast

from msgspec.structs import replace

from nodalong.core.clock import Clock, RealTimeClock
from nodalong.core.errors import InputError
from nodalong.core.geometry import Camera, Pose
from nodalong.core.inbox import OperatorInput
from nodalong.core.profile import RobotProfile
from nodalong.core.rig import Positioned, Rig, Robot, Sensor, device_of
from nodalong.core.samples import AudioBlock, ColorFrame
from nodalong.core.seeds import stream
from nodalong.hardware.system_voice import VoicedRobot, system_voice
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.perception.pipeline import Perception
from nodalong.perception.recognisers import RecogniserSet
from nodalong.rigs.conversing import EXTERNAL, gives_sound
from nodalong.rigs.detectors import detectors_of
from nodalong.rigs.devices import open_lsl, open_robot, open_sensor, pose_of, profile_of
from nodalong.rigs.rig_file import (
    COLOUR_KINDS,
    SENSOR_KINDS,
    SIMULATED,
    Fidelity,
    RigFile,
    SensorEntry,
    SensorName,
    World,
)
from nodalong.rigs.screen import open_screen
from nodalong.rigs.simulator import MirroredRobot, SensorMount, Simulator, usual_stand
from nodalong.runtime.setup import Setup
from nodalong.sim.faults import with_faults, with_robot_faults
from nodalong.sim.people.script import PersonScript

if TYPE_CHECKING:
    from nodalong.perception.speech.live import SpeechDecoder


def build(
    rig: RigFile,
    *,
    seed: int,
    appraiser: EmotionEstimator | None = None,
    keep_media: bool | None = None,
    people: Sequence[PersonScript] = (),
    emotion: bool = False,
    aloud: bool = False,
    paced: bool = True,
    language: str = "en",
) -> Setup:
    """Open every device for one trial. If one fails, those already open are given back.

    `appraiser` holds a model that the user named. Without one, `emotion` asks for the shipped
    models. Simulated sensors see `people`, or else the rig's own. Real people's images and sound
    are stored only with `keep_media`, and rendered ones unless it is false.
    Without `paced`, a wholly simulated rig runs freely. A recogniser must know the `language`.
    """
    appraiser = appraiser or (EmotionEstimator() if emotion else None)
    profile = profile_of(rig.robot)
    detectors = detectors_of(rig)
    scripts = (people or rig.people) if rig.has_simulated_sensors else ()
    rendered = rig.fidelity == "sensors" and rig.has_simulated_sensors
    virtual = rig.robot.kind == SIMULATED and all(s.simulated for s in rig.sensors.values())
    served = rig.language_model and rig.language_model.url  # A real server takes real time.
    free = virtual and not (paced or served)
    speech = speech_decoder(rig, language, threaded=not free)
    model = rig.language_model.open() if rig.language_model else None
    broadcast = None if virtual and not paced else open_lsl(rig)
    with ExitStack() as opened:
        simulator = Simulator(scripts, seed, rendered, rig.faults, profile, bool(rig.recogniser))
        opened.callback(simulator.robot.stop)
        robot, sensors = _open_devices(rig, simulator, opened)
        # With no sensor at all, someone real is at the keyboard.
        real_people = not sensors or any(sensor.real_people for sensor in sensors)
        cameras, microphones = (_giving(kind, rig, sensors) for kind in (ColorFrame, AudioBlock))
        if appraiser and real_people:
            _refuse_simulated_models(appraiser.panel)
        clock = Clock() if free else RealTimeClock()
        screen = open_screen(rig, robot, simulator.screen_users)
        robot = _dressed(robot, simulator, aloud and clock.paced)
        sensors = [with_faults(s, rig.faults, stream(seed, "faults", s.name)) for s in sensors]
        setup = Setup(
            Rig(
                clock,
                sensors,
                with_robot_faults(robot, rig.faults, stream(seed, "faults", "robot")),
                [part for part in (speech, model, screen) if part],
            ),
            Perception(appraiser, cameras, microphones, speech, real_people=real_people),
            real_people,
            rendered and not real_people if keep_media is None else keep_media,
            simulator.image_sizes,
            simulator.witness() if rig.has_simulated_sensors else None,
            detectors=detectors,
            broadcast=broadcast,
            may_repeat=[name for name, entry in rig.sensors.items() if entry.may_repeat],
        )
        opened.pop_all()
    if rig.recogniser and {s.kind.endswith("microphone") for s in rig.sensors.values()} == {True}:
        setup.inbox.put(OperatorInput(0.0, "cue", "arrive"))  # Nothing could see them come.
    return setup


def simulate(
    world: World, seed: int, fidelity: Fidelity, appraiser: EmotionEstimator | None = None
) -> Setup:
    """Build a rig that is wholly simulated, and runs freely."""
    return build(world.rig(fidelity), seed=seed, appraiser=appraiser, paced=False)


def speech_decoder(rig: RigFile, language: str, *, threaded: bool) -> "SpeechDecoder | None":
    """Simulated ears need none, since they give words and no sound."""
    kinds = [s.kind for s in rig.sensors.values() if not s.simulated or rig.fidelity == "sensors"]
    if rig.recogniser in (None, EXTERNAL) or not any(gives_sound(k, SENSOR_KINDS) for k in kinds):
        return None
    from nodalong.perception.speech.live import SpeechDecoder
    from nodalong.perception.speech.recogniser import language_code, load_speech_recogniser

    recogniser = load_speech_recogniser(str(rig.recogniser))
    language_code(recogniser, language)
    return SpeechDecoder(recogniser, threaded=threaded)


def _open_devices(
    rig: RigFile, simulator: Simulator, opened: ExitStack
) -> tuple[Robot, list[Sensor]]:
    """What stands in the room comes first, so that a mistake there never makes the robot move."""
    sensors: dict[str, Sensor] = {}

    def add(names: Iterable[str], robot: Robot | None) -> None:
        for name in names:
            sensors[name] = sensor_for(name, rig.sensors[name], simulator, robot)
            opened.callback(sensors[name].stop)

    carried = [name for name, entry in rig.sensors.items() if entry.needs_the_robot]
    add((name for name in rig.sensors if name not in carried), None)
    robot = robot_for(rig, simulator)
    opened.callback(robot.stop)
    add(carried, robot)
    return robot, [sensors[name] for name in rig.sensors]


def robot_for(rig: RigFile, simulator: Simulator) -> Robot:
    twin = simulator.robot
    return twin if rig.robot.kind == SIMULATED else open_robot(rig.robot, twin.profile)


def sensor_for(name: str, entry: SensorEntry, simulator: Simulator, robot: Robot | None) -> Sensor:
    if entry.simulated:
        return simulator.sensor(name, _kind(entry), _stand(entry, simulator.robot.profile))
    return open_sensor(name, entry, robot)


def _refuse_simulated_models(panel: RecogniserSet) -> None:
    """A model fitted to simulated emotion never judges a real person, unless the user named it."""
    for recogniser in (*panel.of_episodes, panel.face, panel.voice):
        if recogniser is not panel.named and not (card := recogniser.model.card).real_data:
            problem = f"{card.method} was fitted to simulated people, and this rig sees real ones."
            raise InputError(
                f"{problem} Name a model with --model, or give --no-emotion.",
                on_page=f"{problem} Name a model in study.yaml, or when you start the console.",
            )


def _giving(kind: type, rig: RigFile, sensors: Sequence[Sensor]) -> list[str]:
    """Who sends images, or sound. Their models load before the trial, and its header names them."""

    def gives(entry: SensorEntry, sensor: Sensor) -> bool:
        if entry.kind == "bridge":
            from nodalong.hardware.bridge.client import BridgedSensor

            device = device_of(sensor)
            assert isinstance(device, BridgedSensor)
            return kind.__name__ in device.kinds
        if entry.simulated and rig.fidelity == "percepts":
            return False
        if kind is AudioBlock:
            return entry.kind.endswith("microphone")
        return bool(entry.color) or entry.kind in COLOUR_KINDS

    entries = zip(rig.sensors.items(), sensors, strict=True)
    return [name for (name, entry), sensor in entries if gives(entry, sensor)]


def _dressed(robot: Robot, simulator: Simulator, aloud: bool) -> Robot:
    if robot is not simulator.robot:
        return MirroredRobot(robot, simulator.robot) if simulator.people else robot
    program = system_voice() if aloud else None
    return VoicedRobot(robot, program) if program else robot


def placement_of(rig: RigFile, name: str, setup: Setup) -> Pose:
    """Where a built rig takes a sensor to be, in the room's frame or the head's."""
    entry, profile = rig.sensors[name], setup.rig.robot.profile
    if entry.simulated:
        return _stand(entry, profile).camera.pose
    device = device_of(next(sensor for sensor in setup.rig.sensors if sensor.name == name))
    # A bridge may know better than the default.
    return (device.pose if isinstance(device, Positioned) else None) or pose_of(entry, profile)


def _kind(entry: SensorEntry) -> SensorName:
    return cast(SensorName, entry.kind.removeprefix(f"{SIMULATED}-"))


def _stand(entry: SensorEntry, profile: RobotProfile) -> SensorMount:
    camera, on_head = usual_stand(_kind(entry), profile)
    pose = camera.pose if on_head == entry.on_head and not entry.pose else pose_of(entry, profile)
    if entry.field_of_view_deg:
        lens = math.radians(entry.field_of_view_deg)
        camera = Camera.with_field_of_view(camera.width, camera.height, lens, pose)
    return SensorMount(replace(camera, pose=pose), entry.on_head)
