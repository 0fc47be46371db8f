import json
import shutil
import subprocess

import numpy as np
import pytest
from mcap.reader import make_reader

import nodalong
from nodalong.core.decisions import Phase
from nodalong.core.geometry import Camera, Pose
from nodalong.core.percepts import Body, Face, Observation
from nodalong.core.samples import AudioBlock, ColorFrame, ThermalFrame
from nodalong.records.recording.header import ClockAnchor, Header
from nodalong.records.recording.media import pack, pack_sound
from nodalong.records.recording.writer import Recorder

pytest.importorskip("foxglove_schemas_protobuf")
from google.protobuf import descriptor_pb2, message_factory

CAMERA = Camera(64, 48, 60.0, (32.0, 24.0), Pose((0.0, 0.0, 1.2), yaw=0.3, pitch=-0.2))


def record(path, labels=None):
    anchor = ClockAnchor(1_800_000_000.1234, 5.0)
    header = Header(0, {}, {}, {}, {}, "", (), 30, True, True, labels or {}, anchor=anchor)
    joints = np.ones((25, 3))
    joints[24] = np.nan
    face = Face(1.0, 7, (1, 0, 1.6), 0, 0.1, 0, 0.5, box=(4, 6, 20, 30), landmarks=np.ones((5, 2)))
    with Recorder(path, header) as recorder:
        for item in (
            Phase(0.5, "stand"),
            pack(ColorFrame("camera", 1.0, CAMERA, np.zeros((48, 64, 3), "u1"))),
            pack(ThermalFrame("heat", 1.0, CAMERA, np.full((48, 64), 30, "f4"))),
            pack_sound(AudioBlock("ear", 1.0, 16000, np.zeros(160, "f4")), False),
            Observation("camera", 1.0, (face, Body(1.0, 7, joints))),
        ):
            recorder.write(33, item)
    return path


def decoded(path):
    """By the schemas in the file alone, as a viewer must."""
    with path.open("rb") as file:
        for schema, channel, message in make_reader(file).iter_messages():
            if schema is None:
                yield channel.topic, json.loads(message.data)
                continue
            files = descriptor_pb2.FileDescriptorSet.FromString(schema.data).file
            kind = message_factory.GetMessages(files)[schema.name]
            yield channel.topic, kind.FromString(message.data)


def test_pictures_overlays_and_skeletons_have_their_capture_time_in_utc(tmp_path):
    from scipy.spatial.transform import Rotation

    got = dict(decoded(nodalong.export_recording(record(tmp_path / "a.mcap"), tmp_path / "out")))
    image, overlay, placed = got["/camera/image"], got["/camera/overlay"], got["/tf"].rotation
    assert (image.timestamp.seconds, image.timestamp.nanos) == (1_800_000_001, 123_400_000)
    assert image.data[:2] == got["/heat/image"].data[:2] == b"\xff\xd8"
    assert [(p.x, p.y) for p in overlay.points[0].points][::2] == [(4, 6), (24, 36)]
    ahead = Rotation.from_quat([placed.x, placed.y, placed.z, placed.w]).apply([0, 0, 1])
    assert CAMERA.project(ahead + CAMERA.pose.position)[:2] == pytest.approx(CAMERA.centre)
    assert len(got["/camera/people"].entities[1].lines[0].points) == 2 * 23
    assert got["/person7/head"]["pitch_deg"] == pytest.approx(5.73, abs=0.01)
    assert (got["/transcript"].message, len(got["/ear/sound"].data)) == ("stand", 320)


def test_the_recording_itself_is_never_replaced(tmp_path):
    with pytest.raises(nodalong.InputError, match="never replaced"):
        nodalong.export_recording(path := record(tmp_path / "a.mcap"), path)


def test_a_participants_export_goes_where_a_withdrawal_erases_it(tmp_path):
    (tmp_path / "study.yaml").touch()
    (home := tmp_path / "participants" / "P01").mkdir(parents=True)
    path = nodalong.export_recording(record(home / "a.mcap", {"participant": "P01"}))
    assert path == tmp_path / "exports" / "P01-a.foxglove.mcap"


@pytest.mark.skipif(not shutil.which("rerun"), reason="rerun-sdk has the converter")
def test_reruns_converter_finds_the_pictures(tmp_path):
    path = nodalong.export_recording(record(tmp_path / "a.mcap"), tmp_path)
    subprocess.run(["rerun", "mcap", "convert", path, "-o", tmp_path / "a.rrd"], check=True)
    printed = subprocess.check_output(["rerun", "rrd", "print", tmp_path / "a.rrd"], text=True)
    assert all(name in printed for name in ("EncodedImage", "Transform3D", "TextLog"))
