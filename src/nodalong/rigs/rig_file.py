"""The rig file: a robot and its sensors, and where each one stands."""

import ipaddress
import math
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias, get_args

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from nodalong.behaviors.dialog.checker import uses_screen
from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.core.errors import InputError, unknown_name
from nodalong.core.geometry import Pose
from nodalong.files.paths import expanded
from nodalong.files.strict import spelled
from nodalong.files.yaml import Strict, load_yaml, validated
from nodalong.hardware.pepper.address import robot_url
from nodalong.rigs import parts
from nodalong.rigs.conversing import (
    LanguageModel,
    LanguageModelEntry,
    check_recogniser,
    recogniser_within,
    simulated_hearing,
)
from nodalong.sim.faults import Fault
from nodalong.sim.people.script import PersonScript

MAX_SENSORS = 16
# The keys that each kind needs, and those that it may have, besides `mount`, `pose` and `lens`.
SENSOR_KINDS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "webcam": ((), ("index",)),
    "video": (("path",), ()),
    "pepper-camera": ((), ("depth", "width")),
    "pepper-words": ((), ("confidence",)),
    "pepper-microphone": ((), ()),
    "kinect": ((), ("color",)),
    "realsense": ((), ("serial",)),
    "optris": (("xml",), ("library",)),
    "microphone": ((), ("device",)),
    "recorded-microphone": (("path",), ()),
    "bridge": (("url",), ("sensor", "keys", "compress")),
    "simulated-camera": ((), ()),
    "simulated-kinect": ((), ()),
    "simulated-thermal": ((), ()),
    "simulated-ears": ((), ()),
    "simulated-microphone": ((), ()),
}
ROBOT_KINDS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "simulated": ((), ()),
    "pepper": (("url",), ()),
}
COLOUR_KINDS = ("webcam", "video", "pepper-camera", "realsense", "simulated-camera")
SIMULATED = "simulated"

Fidelity: TypeAlias = Literal["sensors", "percepts"]
SensorName: TypeAlias = Literal["camera", "kinect", "thermal", "ears", "microphone"]
ALL_SENSORS: tuple[SensorName, ...] = get_args(SensorName)
Metres: TypeAlias = Annotated[float, Field(ge=-100, le=100)]
Degrees: TypeAlias = Annotated[float, Field(ge=-360, le=360)]
_Name: TypeAlias = Annotated[str, StringConstraints(min_length=1, max_length=40)]


def _known(role: str, built_in: Collection[str]) -> AfterValidator:
    def check(typed: str) -> str:
        if (kind := spelled(typed, built_in)) not in built_in:
            parts.check_name(kind, role, built_in)
        return kind

    return AfterValidator(check)


def _is_an_address(typed: str) -> bool:
    """As pepper.local and HOST:9559 are, but not FILE.py:NAME or a misspelt kind."""
    return ".py:" not in typed and any(mark in typed for mark in ".:@")


class Placement(Strict):
    """x is ahead of the robot, y to its left and z up. Yaw turns left, and pitch down."""

    position: tuple[Metres, Metres, Metres] = (0.0, 0.0, 0.0)
    yaw_deg: Degrees = 0.0
    pitch_deg: Degrees = 0.0
    roll_deg: Degrees = 0.0

    @classmethod
    def of(cls, pose: Pose) -> Self:
        """To the millimetre and the hundredth of a degree."""
        x, y, z = (round(metres, 3) + 0.0 for metres in pose.position)
        angles = pose.yaw, pose.pitch, pose.roll
        yaw, pitch, roll = (round(math.degrees(angle), 2) + 0.0 for angle in angles)
        return cls(position=(x, y, z), yaw_deg=yaw, pitch_deg=pitch, roll_deg=roll)

    def pose(self) -> Pose:
        return Pose(
            self.position, *map(math.radians, (self.yaw_deg, self.pitch_deg, self.roll_deg))
        )


class _Part(Strict):
    kind: str = Field(description="A built-in kind, FILE.py:NAME, or an installed entry point.")
    options: dict[str, Any] = Field(
        default={}, description="Keyword arguments for another lab's part."
    )

    def given(self, *keys: str) -> dict[str, Any]:
        """Those of these keys that have a value."""
        return {key: getattr(self, key) for key in keys if getattr(self, key) not in (None, {})}

    def _check(self, kinds: dict[str, tuple[tuple[str, ...], tuple[str, ...]]]) -> None:
        needed, optional = kinds.get(self.kind, ((), ("options",)))
        particular = {"options", *(key for keys in kinds.values() for key in keys[0] + keys[1])}
        given = set(self.given(*particular))
        if missing := sorted(set(needed) - given):
            raise ValueError(f"the kind {self.kind} needs the key {missing[0]!r}")
        if stray := sorted(given - {*needed, *optional}):
            raise ValueError(f"the kind {self.kind} takes no key {stray[0]!r}")


class RobotEntry(_Part):
    kind: Annotated[str, _known("robot", ROBOT_KINDS)] = SIMULATED
    url: Annotated[str, AfterValidator(robot_url)] | None = Field(
        default=None, description="tcp://HOST:9559, or tcps://HOST:9503 on NAOqi 2.9."
    )
    profile: str = Field(
        default="pepper", description="Its joints and camera: pepper, or FILE.py:NAME."
    )

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = {"url" if _is_an_address(given) else "kind": given}
        named = isinstance(given, dict) and {spelled(str(key), ("url", "kind")) for key in given}
        pepper = named and "url" in named and "kind" not in named
        return given | {"kind": "pepper"} if pepper else given

    @model_validator(mode="after")
    def _keys_suit_the_kind(self) -> Self:
        self._check(ROBOT_KINDS)
        return self


class SensorEntry(_Part):
    kind: Annotated[str, _known("sensor", SENSOR_KINDS)]
    mount: Literal["room", "head"] | None = Field(
        default=None, description="What `pose` is measured from."
    )
    pose: Placement | None = None
    field_of_view_deg: float | None = Field(
        default=None, gt=5, lt=170, description="From side to side."
    )
    index: int | None = Field(default=None, ge=0, description="Which webcam. 0 is the first.")
    path: str | None = Field(default=None, description="A video or sound file.")
    depth: bool | None = Field(default=None, description="Add Pepper's depth camera.")
    width: Literal[160, 320, 640, 1280] | None = Field(
        default=None, description="Of Pepper's images. Without it, the link decides."
    )
    confidence: float | None = Field(
        default=None, ge=0, le=1, description="Less sure words are dropped."
    )
    color: bool | None = Field(
        default=None, description="A Kinect's images, besides its skeletons."
    )
    serial: str | None = Field(default=None, description="Which RealSense.")
    xml: str | None = Field(default=None, description="An Optris's own configuration.")
    library: str | None = Field(
        default=None, description="Optris's library, if it is not installed."
    )
    device: int | str | None = Field(
        default=None, description="A microphone's number, or its name."
    )
    url: str | None = Field(default=None, description="A bridge, as tcp://HOST:PORT.")
    sensor: str | None = Field(
        default=None, description="The bridge's name for it, if that differs."
    )
    keys: str | None = Field(default=None, description="The bridge's file of keys.")
    compress: bool | None = Field(default=None, description="Send the bridge's images compressed.")

    @model_validator(mode="before")
    @classmethod
    def _kind_alone(cls, given: Any) -> Any:
        return {"kind": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _keys_suit_the_kind(self) -> Self:
        self._check(SENSOR_KINDS)
        if self.mount == "head" and self.kind == "simulated-kinect":
            raise ValueError("a simulated Kinect stands in the room, and not on the head")
        lens = self.field_of_view_deg and self.kind != "pepper-camera"
        if self.of_the_robot and (self.pose or self.mount or lens):
            raise ValueError(f"{self.kind} is part of the robot, whose profile says where it is")
        return self

    @property
    def of_the_robot(self) -> bool:
        return self.kind in SENSOR_KINDS and self.kind.startswith("pepper")

    @property
    def needs_the_robot(self) -> bool:
        return self.of_the_robot or self.on_head

    @property
    def may_repeat(self) -> bool:
        """A film of a still scene may hold one picture for long."""
        return self.kind == "video"

    @property
    def on_head(self) -> bool:
        usually = self.kind in ("pepper-camera", "simulated-camera")
        return self.mount == "head" if self.mount else usually

    @property
    def simulated(self) -> bool:
        return self.kind in SENSOR_KINDS and self.kind.startswith(SIMULATED)


class ScreenEntry(Strict):
    kind: Literal["browser", "pepper"] = "browser"
    host: str = Field(
        default="127.0.0.1", description="This computer's address, as the tablet reaches it."
    )
    port: int = Field(default=0, ge=0, le=65535, description="0 picks a free one.")

    @model_validator(mode="before")
    @classmethod
    def _kind_alone(cls, given: Any) -> Any:
        return {"kind": spelled(given, ("browser", "pepper"))} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _is_one_address(self) -> Self:
        with suppress(ValueError):
            if not ipaddress.ip_address(self.host).is_unspecified:
                return self
        raise ValueError(f"host must be one IP address of this computer, and not {self.host!r}")


def _told_apart(sensors: dict[str, SensorEntry]) -> dict[str, SensorEntry]:
    """Entries that share a bridge go by name, or each would be given its only sensor."""
    urls = Counter(entry.url for entry in sensors.values() if entry.url)
    shared = {name: entry for name, entry in sensors.items() if urls[entry.url or ""] > 1}
    return sensors | {
        name: entry.model_copy(update={"sensor": entry.sensor or name})
        for name, entry in shared.items()
    }


class LslEntry(Strict):
    """Lab Streaming Layer. Its streams can be read by any machine on the local network."""

    name: _Name = Field(default="nodalong", description="What each stream's name begins with.")
    wait_s: float = Field(default=10, ge=0, le=600, description="For a recorder, before a trial.")


class RigFile(Strict):
    """The default is the simulated Pepper with no sensors, played from the keyboard."""

    version: Literal[1] = 1
    robot: RobotEntry = Field(default_factory=RobotEntry)
    sensors: Annotated[
        dict[_Name, SensorEntry], Field(max_length=MAX_SENSORS), AfterValidator(_told_apart)
    ] = Field(default={})
    screen: ScreenEntry | None = Field(default=None, description="The participant's page.")
    detectors: tuple[Annotated[str, _known("detector", ())], ...] = Field(
        default=(), description="Each FILE.py:NAME or an entry point."
    )
    recogniser: str | None = Field(
        default=None,
        min_length=1,
        description="For free speech: tiny, base, small, a folder, FILE.py:NAME or external.",
    )
    language_model: LanguageModel | None = None
    fidelity: Fidelity = Field(
        default="percepts", description="Whether simulated cameras render images."
    )
    people: tuple[PersonScript, ...] = Field(default=(), description="Whom simulated sensors see.")
    faults: tuple[Fault, ...] = Field(default=(), description="Applied on purpose, to any part.")
    lsl: LslEntry | bool = Field(default=False, description="Send events to EEG and eye trackers.")

    @model_validator(mode="after")
    def _parts_fit_together(self) -> Self:
        for name, sensor in self.sensors.items():
            if name == "scene":
                raise ValueError("the report's view of the room is `scene`, so take another name")
            if sensor.of_the_robot and self.robot.kind != "pepper":
                raise ValueError(f"{name} is a {sensor.kind}, so the robot needs a `url`")
            if sensor.mount == "head" and self.robot.kind == SIMULATED and not sensor.simulated:
                raise ValueError(f"{name} is real, so a simulated robot's head cannot carry it")
        check_recogniser(
            self.recogniser, [sensor.kind for sensor in self.sensors.values()], SENSOR_KINDS
        )
        if self.screen and self.screen.kind == "pepper" and self.robot.kind != "pepper":
            raise ValueError("the screen is Pepper's tablet, so the robot needs a `url`")
        _check_faults(self.faults, self.sensors)
        return self

    @property
    def has_screen(self) -> bool:
        """Where only simulated people are seen, there is always one."""
        simulated = [sensor.simulated for sensor in self.sensors.values()]
        return self.screen is not None or (bool(simulated) and all(simulated))

    def showing(self, dialog: Dialog) -> Self:
        """With a page on loopback, if the dialog needs a screen."""
        wanted = self.screen is None and uses_screen(dialog)
        return self.model_copy(update={"screen": ScreenEntry()}) if wanted else self

    @property
    def has_simulated_sensors(self) -> bool:
        return any(sensor.simulated for sensor in self.sensors.values())

    def within(self, folder: Path) -> Self:
        """This rig, with the files that it names taken to be relative to `folder`."""
        folder = folder.resolve()
        robot = {key: parts.within(getattr(self.robot, key), folder) for key in ("kind", "profile")}
        sensors = {name: _within(sensor, folder) for name, sensor in self.sensors.items()}
        detectors = tuple(parts.within(detector, folder) for detector in self.detectors)
        changes: dict[str, Any] = {"robot": self.robot.model_copy(update=robot), "sensors": sensors}
        changes["recogniser"] = self.recogniser and recogniser_within(self.recogniser, folder)
        return self.model_copy(update=changes | {"detectors": detectors})


def _check_faults(faults: Sequence[Fault], sensors: Collection[str]) -> None:
    for fault in faults:
        if fault.sensor and fault.sensor not in sensors:
            raise unknown_name("sensor", fault.sensor, sensors)


@dataclass(frozen=True)
class World:
    """People, faults and sensors, as a short way to give a rig that is wholly simulated."""

    people: Sequence[PersonScript]
    faults: Sequence[Fault] = ()
    sensors: Sequence[SensorName] = ALL_SENSORS
    free_speech: bool = False
    language_model: LanguageModelEntry | None = None

    def __post_init__(self) -> None:
        names = [person.name for person in self.people]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f"two people are called {twice[0]!r}. Give each a name of their own.")
        _check_faults(self.faults, self.sensors)

    def rig(self, fidelity: Fidelity = "percepts") -> RigFile:
        own = {"people": tuple(self.people), "faults": tuple(self.faults), "fidelity": fidelity}
        sensors, recogniser = simulated_hearing(self.sensors, self.free_speech, fidelity)
        talk = {"recogniser": recogniser, "language_model": self.language_model}
        return _simulated(sensors).model_copy(update={**own, **talk})


@cache
def _simulated(sensors: tuple[str, ...]) -> RigFile:
    return RigFile.model_validate({"sensors": {name: f"{SIMULATED}-{name}" for name in sensors}})


def _within(sensor: SensorEntry, folder: Path) -> SensorEntry:
    paths = sensor.given("path", "xml", "library", "keys")
    changes = {key: str(folder / expanded(path)) for key, path in paths.items()}
    return sensor.model_copy(update=changes | {"kind": parts.within(sensor.kind, folder)})


def load_rig(path: Path | str) -> RigFile:
    """Read and check a rig file. No device is opened, and none of its Python files is run."""
    return load_yaml(path, RigFile).within(Path(path).parent)


def rig_from(
    rig: RigFile | Path | str | None, robot: str | None, camera: int | Path | str | None
) -> RigFile:
    """A `robot` with no rig brings its word recognition, and its camera unless one is given."""
    base = RigFile() if rig is None else rig if isinstance(rig, RigFile) else load_rig(rig)
    data: dict[str, Any] = dict(base)
    sensors = data["sensors"] = dict(base.sensors)
    if robot is not None:
        data["robot"] = {"kind": "pepper", "url": robot_url(robot), "profile": base.robot.profile}
        if rig is None:
            sensors |= {"camera": "pepper-camera", "ears": "pepper-words"}
    if camera is not None:
        cameras = [name for name, entry in base.sensors.items() if entry.kind in COLOUR_KINDS]
        name = "camera" if "camera" in sensors or not cameras else cameras[0]
        fixed = base.sensors.get(name)
        pose = fixed.pose if fixed and not fixed.on_head else None
        sensors[name] = _source(camera) | {"pose": pose}
    return validated(data, RigFile, str(rig) if isinstance(rig, Path | str) else "the rig")


def _source(camera: int | Path | str) -> dict[str, Any]:
    if isinstance(camera, Path) or not str(camera).strip().isdecimal():
        return {"kind": "video", "path": str(camera)}
    return {"kind": "webcam", "index": int(camera)}
