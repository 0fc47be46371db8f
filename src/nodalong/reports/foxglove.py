"""A recording in Foxglove's schemas, which Lichtblick, Foxglove and Rerun show as pictures."""

import math
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from typing import IO, Any

import msgspec
import numpy as np
from mcap.writer import Writer

from nodalong.core.errors import MissingExtraError
from nodalong.core.geometry import Box, Camera, Point, bearing, rotation_from
from nodalong.core.percepts import Body, Face, FaceTemperature, Observation
from nodalong.core.skeleton import PARENTS
from nodalong.records.recording.media import PackedFrame, PackedSound, to_jpeg, unpack, unpack_sound
from nodalong.records.recording.reader import Recording
from nodalong.reports.marks import picture_of
from nodalong.runtime.transcript import Line, Transcript

_ROOM = "room"
_OPTICAL = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # A viewer's camera looks along its z.
_GREEN = {"r": 0.2, "g": 0.9, "b": 0.5, "a": 1.0}
_WHITE, _SHADE = {"r": 1.0, "g": 1.0, "b": 1.0, "a": 1.0}, {"a": 0.6}
_UPRIGHT = {"orientation": {"w": 1.0}}
_SHOWN = {"nanos": 400_000_000}  # How long a person stays in the scene after their last sighting.
_HEAD_M = 0.2


def write_foxglove(recording: Recording, file: IO[bytes]) -> None:
    """Each message has its time of capture: in UTC if the trial was live, and else from zero."""
    anchor = recording.header.anchor
    export = FoxgloveWriter(file, anchor.utc_s if anchor else 0.0)
    transcript = Transcript(export.line)
    for tick, item in recording.entries(media=True):
        transcript(tick, item)
        match item:
            case PackedFrame():
                export.picture(item)
            case PackedSound():
                export.sound(item)
            case Observation():
                export.people(item)
    export.finish()


class FoxgloveWriter:
    """Writes items as Protocol Buffers, with each schema once."""

    def __init__(self, file: IO[bytes], zero_s: float) -> None:
        self._zero = round(1e6 * zero_s) * 1000
        self._schemas: dict[str, tuple[Any, int]] = {}
        self._channels: dict[str, int] = {}
        self._drawn_on: set[str] = set()
        self._writer = Writer(file)
        self._writer.start()

    def finish(self) -> None:
        self._writer.finish()

    def line(self, line: Line) -> None:
        self._add("/transcript", "Log", line.time, level="INFO", name=line.who, message=line.text)

    def picture(self, frame: PackedFrame) -> None:
        name, camera, time = frame.sensor, frame.camera, frame.time
        jpeg = frame.jpeg or to_jpeg(picture_of(unpack(frame), (camera.width, camera.height)))
        self._drawn_on.add(name)
        self._add(
            f"/{name}/image", "CompressedImage", time, frame_id=name, data=jpeg, format="jpeg"
        )
        self._add(f"/{name}/calibration", "CameraCalibration", time, frame_id=name, **_lens(camera))
        rotation = _quaternion(camera.pose.rotation @ _OPTICAL)
        placed = {"translation": _xyz(camera.pose.position), "rotation": rotation}
        self._add(
            "/tf", "FrameTransform", time, parent_frame_id=_ROOM, child_frame_id=name, **placed
        )

    def sound(self, sound: PackedSound) -> None:
        samples = np.rint(32768 * unpack_sound(sound).samples).astype("<i2")
        form = {"format": "pcm-s16", "sample_rate": sound.rate, "number_of_channels": 1}
        start = sound.time - len(samples) / sound.rate
        self._add(f"/{sound.sensor}/sound", "RawAudio", start, data=samples.tobytes(), **form)

    def people(self, seen: Observation) -> None:
        stamp = {"timestamp": self._stamp(seen.time)}
        faces = [each for each in seen.percepts if type(each) is Face]
        outlines = [stamp | outline for outline in _outlines(seen)]
        if outlines or seen.sensor in self._drawn_on:  # An empty one clears the last.
            self._drawn_on.add(seen.sensor)
            labels = [stamp | _label(face, face.box) for face in faces if face.box]
            topic = f"/{seen.sensor}/overlay"
            self._add(topic, "ImageAnnotations", seen.time, points=outlines, texts=labels)
        bodies = [_skeleton(each) for each in seen.percepts if type(each) is Body]
        if shapes := [*map(_head, faces), *bodies]:
            shared = stamp | {"frame_id": _ROOM, "lifetime": _SHOWN}
            entities = [shared | shape for shape in shapes]
            self._add(f"/{seen.sensor}/people", "SceneUpdate", seen.time, entities=entities)
        for face in faces:
            angles = zip(("yaw", "pitch", "roll"), (face.yaw, face.pitch, face.roll), strict=True)
            plot = {f"{name}_deg": math.degrees(angle) for name, angle in angles}
            data = msgspec.json.encode(plot | {"smile": face.smile})
            self._write(f"/person{face.person}/head", "json", 0, face.time, data)

    def _add(self, topic: str, schema: str, time: float, **fields: Any) -> None:
        if schema not in self._schemas:
            kind, described = _message_type(schema)
            number = self._writer.register_schema(f"foxglove.{schema}", "protobuf", described)
            self._schemas[schema] = kind, number
        kind, number = self._schemas[schema]
        if "timestamp" in kind.DESCRIPTOR.fields_by_name:
            fields["timestamp"] = self._stamp(time)
        self._write(topic, "protobuf", number, time, kind(**fields).SerializeToString())

    def _write(self, topic: str, encoding: str, schema: int, time: float, data: bytes) -> None:
        if topic not in self._channels:
            self._channels[topic] = self._writer.register_channel(topic, encoding, schema)
        self._writer.add_message(self._channels[topic], ns := self._nanoseconds(time), data, ns)

    def _nanoseconds(self, time: float) -> int:
        return max(self._zero + round(1e9 * time), 0)

    def _stamp(self, time: float) -> dict[str, int]:
        seconds, nanos = divmod(self._nanoseconds(time), 10**9)
        return {"seconds": seconds, "nanos": nanos}


def _message_type(name: str) -> tuple[Any, bytes]:
    """Its class, and its description with all that it imports."""
    try:
        kind = getattr(import_module(f"foxglove_schemas_protobuf.{name}_pb2"), name)
    except ImportError:
        raise MissingExtraError("The export for viewers", "viewers") from None
    described = import_module("google.protobuf.descriptor_pb2").FileDescriptorSet()

    def add(file: Any) -> None:
        if all(each.name != file.name for each in described.file):
            for imported in file.dependencies:
                add(imported)
            file.CopyToProto(described.file.add())

    add(kind.DESCRIPTOR.file)
    return kind, described.SerializeToString()


def _lens(camera: Camera) -> dict[str, Any]:
    (x, y), focal = camera.centre, camera.focal
    return {
        "width": camera.width,
        "height": camera.height,
        "distortion_model": "plumb_bob",
        "D": [0] * 5,
        "K": [focal, 0, x, 0, focal, y, 0, 0, 1],
        "R": [1, 0, 0, 0, 1, 0, 0, 0, 1],
        "P": [focal, 0, x, 0, 0, focal, y, 0, 0, 0, 1, 0],
    }


def _outlines(seen: Observation) -> Iterator[dict[str, Any]]:
    for percept in seen.percepts:
        if type(percept) is FaceTemperature:
            yield from map(_box, percept.regions or ())
        elif type(percept) is Face:
            if percept.box:
                yield _box(percept.box)
            if percept.landmarks is not None:
                dots = _pixels(percept.landmarks[np.isfinite(percept.landmarks).all(1)].tolist())
                yield {"type": "POINTS", "points": dots, "outline_color": _WHITE, "thickness": 1}


def _box(box: Box) -> dict[str, Any]:
    left, top, right, bottom = box[0], box[1], box[0] + box[2], box[1] + box[3]
    corners = _pixels([(left, top), (right, top), (right, bottom), (left, bottom)])
    return {"type": "LINE_LOOP", "points": corners, "outline_color": _GREEN, "thickness": 2}


def _label(face: Face, box: Box) -> dict[str, Any]:
    look = {"font_size": 16, "text_color": _WHITE, "background_color": _SHADE}
    return {"position": _pixels([box[:2]])[0], "text": f"person {face.person}", **look}


def _head(face: Face) -> dict[str, Any]:
    """A ball with an arrow. Angles count from facing the sensor, taken to be above the origin."""
    facing = rotation_from(*bearing(face.position, (0.0, 0.0, 1.15)), 0.0)
    rotation = _quaternion(facing @ rotation_from(face.yaw, face.pitch, face.roll))
    shape = {"pose": {"position": _xyz(face.position), "orientation": rotation}, "color": _GREEN}
    arrow = {
        "shaft_length": 0.25,
        "shaft_diameter": 0.02,
        "head_length": 0.06,
        "head_diameter": 0.05,
    }
    ball = {"size": _xyz((_HEAD_M, _HEAD_M, _HEAD_M))}
    return {"id": f"head {face.person}", "spheres": [shape | ball], "arrows": [shape | arrow]}


def _skeleton(body: Body) -> dict[str, Any]:
    bones = np.stack([body.joints, body.joints[list(PARENTS)]], 1)[1:]
    ends = bones[np.isfinite(bones).all((1, 2))].reshape(-1, 3).tolist()
    lines = {"type": "LINE_LIST", "pose": _UPRIGHT, "thickness": 0.02, "color": _GREEN}
    return {"id": f"body {body.person}", "lines": [lines | {"points": list(map(_xyz, ends))}]}


def _pixels(points: Iterable[Sequence[float]]) -> list[dict[str, float]]:
    return [{"x": x, "y": y} for x, y in points]


def _xyz(point: Point) -> dict[str, float]:
    return dict(zip("xyz", point, strict=True))


def _quaternion(matrix: Any) -> dict[str, float]:
    from scipy.spatial.transform import Rotation

    return dict(zip("xyzw", Rotation.from_matrix(matrix).as_quat().tolist(), strict=True))
