"""The simulated parts of a rig."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from nodalong.core.actions import Action, Progress
from nodalong.core.clock import Clock
from nodalong.core.geometry import Camera
from nodalong.core.profile import PEPPER, RobotProfile
from nodalong.core.rig import Robot, Sensor
from nodalong.core.seeds import stream
from nodalong.records.recording.media import FramePacker
from nodalong.records.recording.messages import Item
from nodalong.rigs.head_tracks import read_head_track
from nodalong.rigs.rig_file import SensorName
from nodalong.runtime.setup import GroundTruth
from nodalong.sim.faults import Fault, light_of
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.people.touching import ScreenUser
from nodalong.sim.pepper.body import PepperBody, has_physics
from nodalong.sim.pepper.robot import SimulatedPepper
from nodalong.sim.robot_speech import RobotSpeechLog
from nodalong.sim.sensors.kinect import DEFAULT_KINECT_POSE, SimulatedKinect
from nodalong.sim.sensors.percept_ears import SimulatedEars, WordSpotting
from nodalong.sim.sensors.percept_faces import SimulatedFaces
from nodalong.sim.sensors.percept_speech import SimulatedTranscriber
from nodalong.sim.sensors.percept_temperatures import SimulatedFaceTemperatures
from nodalong.sim.sensors.percept_voices import SimulatedVoices
from nodalong.sim.sensors.placement import THERMAL_CAMERA

if TYPE_CHECKING:
    from nodalong.sim.scene import Scene
    from nodalong.sim.spectator import Spectator


_KINECT = Camera.with_field_of_view(512, 424, math.radians(70), DEFAULT_KINECT_POSE)
_OVERVIEW_RATE = 10  # It divides every tick rate.
_OVERVIEW_QUANTISER = 22  # It is only looked at, never perceived.


class MirroredRobot:
    """A real robot among simulated people.

    Each action also goes to a simulated `twin`, which is what the people hear and see.
    """

    def __init__(self, robot: Robot, twin: Robot) -> None:
        self.profile, self.body = robot.profile, robot.body
        self._robot, self._twin = robot, twin

    def start(self, clock: Clock, report: Callable[[Progress], None]) -> None:
        self._twin.start(clock, lambda _: None)
        self._robot.start(clock, report)

    def perform(self, action_id: int, action: Action) -> None:
        self._robot.perform(action_id, action)
        self._twin.perform(action_id, action)

    def cancel(self, action_id: int) -> None:
        self._robot.cancel(action_id)
        self._twin.cancel(action_id)

    def stop(self) -> None:
        self._robot.stop()
        self._twin.stop()


class SensorMount(NamedTuple):
    """A sensor's lens and pose, which is in the head's frame or else the room's."""

    camera: Camera
    on_head: bool = False


def usual_stand(kind: SensorName, profile: RobotProfile = PEPPER) -> SensorMount:
    if kind == "camera":
        return SensorMount(profile.camera, on_head=True)
    return SensorMount(THERMAL_CAMERA if kind == "thermal" else _KINECT)


class Simulator:
    """The simulated people, robot and room of one trial, and sensors that look at them."""

    def __init__(
        self,
        scripts: Sequence[PersonScript],
        seed: int,
        rendered: bool,
        faults: Sequence[Fault] = (),
        profile: RobotProfile = PEPPER,
        free_speech: bool = False,
    ) -> None:
        self._free_speech = free_speech
        viewpoint = SimulatedPepper(profile=profile).camera().viewpoint
        scripts = [script.with_tracks(read_head_track) for script in scripts]
        self.people = [SimulatedPerson(script, seed, viewpoint) for script in scripts]
        pairs = zip(self.people, scripts, strict=True)
        self.screen_users = [
            ScreenUser(who, script, seed) for who, script in pairs if script.screen
        ]
        body = _physical_body() if rendered and profile is PEPPER else None
        self._overheard = RobotSpeechLog()
        self.robot = SimulatedPepper([*self.people, self._overheard], body, profile)
        self.image_sizes: dict[str, tuple[int, int]] = {}
        self._seed, self._light = seed, light_of(faults)
        self._scene = _scene(self.people, self.robot, self._light) if rendered else None

    def sensor(self, name: str, kind: SensorName, stand: SensorMount) -> Sensor:
        people, rng, lens = self.people, stream(self._seed, "sensor", name), stand.camera
        if kind == "kinect":
            return SimulatedKinect(name, people, lens.pose, rng)
        if kind == "ears" and self._free_speech:
            return SimulatedTranscriber(
                name, people, self._overheard, rng, lambda: self.robot.listening
            )
        if kind == "ears":
            spotting = WordSpotting(lambda: self.robot.vocabulary, self._overheard)
            return SimulatedEars(name, people, rng, spotting)
        if kind == "microphone" and self._scene:
            from nodalong.sim.sensors.microphone import SimulatedMicrophone

            return SimulatedMicrophone(name, people, self._overheard, rng, self._free_speech)
        if kind == "microphone":
            return SimulatedVoices(name, people, self._overheard, rng)
        self.image_sizes[name] = lens.width, lens.height
        camera = partial(self.robot.mounted, lens) if stand.on_head else lambda: lens
        if self._scene:
            from nodalong.sim.sensors.camera import SimulatedCamera
            from nodalong.sim.sensors.thermal_camera import SimulatedThermalCamera

            rendering = SimulatedCamera if kind == "camera" else SimulatedThermalCamera
            return rendering(name, self._scene, camera, rng)
        if kind == "camera":
            return SimulatedFaces(name, people, camera, rng, light=self._light, depth=True)
        return SimulatedFaceTemperatures(name, people, camera, rng)

    def witness(self) -> GroundTruth:
        spectator = _spectator(self._scene) if self._scene else None
        return _SimulatedTruth(self.people, spectator, FramePacker(True, _OVERVIEW_QUANTISER))


def _physical_body() -> PepperBody | None:
    if not has_physics():
        return None
    from nodalong.sim.pepper.physical import QibulletBody

    return QibulletBody()


def _scene(
    people: Sequence[SimulatedPerson], pepper: SimulatedPepper, light: Callable[[float], float]
) -> "Scene":
    from nodalong.sim.scene import Scene

    return Scene(people, pepper, light=light)


def _spectator(scene: "Scene") -> "Spectator":
    from nodalong.sim.spectator import Spectator

    return Spectator(scene)


@dataclass(frozen=True)
class _SimulatedTruth:
    people: Sequence[SimulatedPerson]
    spectator: "Spectator | None"
    film: FramePacker

    def at(self, tick: int, now: float) -> Iterator[Item]:
        yield from filter(None, (person.state(now) for person in self.people))
        due = round(now * _OVERVIEW_RATE, 6).is_integer()
        if due and self.spectator and (frame := self.spectator.look(now)):
            yield self.film.pack(frame)

    def in_the_end(self, now: float) -> Iterator[Item]:
        for person in self.people:
            yield from person.acts(now)
