import errno
import json
import subprocess
import sys

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.reader import make_reader
from mcap.writer import Writer

from nodalong.core.actions import LookAt, Progress, Say
from nodalong.core.cues import Cue
from nodalong.core.decisions import Command, Outcome
from nodalong.core.errors import DeviceError, InputError
from nodalong.core.geometry import Camera, Pose
from nodalong.core.percepts import Body, Face, Observation
from nodalong.core.samples import ColorFrame, ThermalFrame
from nodalong.core.truth import TrueState
from nodalong.records.recording.header import Header, SensorInfo, Summary
from nodalong.records.recording.media import pack, unpack
from nodalong.records.recording.reader import Recording
from nodalong.records.recording.writer import Recorder

HEADER = Header(7, {}, {"é": [1]}, {}, {}, "kinematic", (SensorInfo("eye", 30),), 30, False, True)
CAMERA = Camera.with_field_of_view(64, 48, 1.0, Pose())
CUE = Cue(0.1, 1, "nod", 0.0, 0.1, 0.9)


def record(path, entries, header=HEADER):
    with Recorder(path, header) as recorder:
        for tick, item in entries:
            recorder.write(tick, item)
    return path


def states(count):
    return [
        (n, TrueState(n / 30, "a", (n / 7, 0.0, 1.6), 0.1, 0.2, 0.3, 0.4)) for n in range(count)
    ]


def test_items_come_back_in_order_with_media_only_when_asked(tmp_path):
    frame = pack(ColorFrame("eye", 0.0, CAMERA, np.zeros((48, 64, 3), np.uint8)))
    entries = [
        (0, Command(0.0, 1, Say("Grüß dich"))),
        (0, frame),
        (0, Command(0.0, 2, LookAt(None))),
        (3, Progress(0.1, 1, "done")),
        (3, CUE),
        (45, Outcome(1.5, "completed")),
    ]
    recording = Recording(record(tmp_path / "a.mcap", entries))
    assert recording.header == HEADER
    assert (recording.complete, recording.summary) == (True, Summary("completed", 1.5, 6))
    assert list(recording.entries(media=True)) == entries
    assert list(recording.entries()) == entries[:1] + entries[2:]
    assert list(recording.items(Cue)) == [CUE]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(["f4", "f8", ">f8"]))
def test_numbers_and_arrays_are_exact(tmp_path_factory, number, dtype):
    joints = np.random.default_rng(0).normal(size=(3, 25)).astype(dtype).T
    joints[4] = np.nan
    face = Face(number, np.int64(1), (np.float32(0.1), 0, 0), np.float64(number), 0, 0, 0)
    item = Observation("eye", 0.0, (face, Body(0.0, 1, joints)))
    path = record(tmp_path_factory.mktemp("exact") / "a.mcap", [(0, item)])
    (back,) = Recording(path).items(Observation)
    assert back.percepts[0] == face
    np.testing.assert_array_equal(back.percepts[1].joints, joints, strict=True)


def test_a_nan_is_refused_before_it_spoils_the_file(tmp_path):
    with pytest.raises(msgspec.ValidationError, match="confidence"):
        record(tmp_path / "a.mcap", [(0, CUE), (1, Cue(0.1, 1, "nod", 0, 0, float("nan")))])
    recording = Recording(tmp_path / "a.mcap")
    assert (recording.complete, list(recording.entries())) == (False, [(0, CUE)])


def test_depth_and_temperature_are_lossless_and_colour_is_close():
    rng = np.random.default_rng(0)
    color = np.full((48, 64, 3), (200, 90, 30), np.uint8)
    depth = rng.integers(0, 8000, (24, 32), dtype=np.uint16)
    celsius = rng.normal(30, 3, (48, 64)).astype(np.float32)
    back = unpack(pack(ColorFrame("eye", 0.5, CAMERA, color, depth)))
    assert np.abs(back.color.astype(int) - color).max() <= 3
    np.testing.assert_array_equal(back.depth, depth, strict=True)
    tenths, holed = celsius.round(1), np.where(celsius > 36, np.nan, celsius)
    nudged = tenths.copy()
    nudged[1, 1] = tenths[0, 0] + 0.01
    for image in (celsius, tenths, tenths - 40, tenths * 3, holed, nudged):
        heat = unpack(pack(ThermalFrame("heat", 0.5, CAMERA, image)))
        np.testing.assert_array_equal(heat.celsius, image, strict=True)
    assert len(pack(ThermalFrame("heat", 0.5, CAMERA, tenths)).celsius.zstd) < tenths.size


@pytest.mark.parametrize("distinct", [1, 256, 257])
def test_depth_in_steps_comes_back_exactly_and_in_under_a_byte_a_pixel(distinct):
    steps = np.arange(240 * 320).reshape(240, 320) * distinct // (240 * 320)
    depth = (65535 - 31 * steps).astype(np.uint16)
    packed = pack(ColorFrame("eye", 0.5, CAMERA, np.zeros((48, 64, 3), np.uint8), depth))
    np.testing.assert_array_equal(unpack(packed).depth, depth, strict=True)
    assert (packed.depth.palette is not None) == (distinct <= 256)
    assert len(packed.depth.zstd) < depth.size


def test_the_stock_reader_opens_it(tmp_path):
    with record(tmp_path / "a.mcap", [*states(3), (3, CUE)]).open("rb") as file:
        ((schema, channel, message),) = make_reader(file, validate_crcs=True).iter_messages(
            ["/cue"]
        )
    assert json.loads(message.data)["kind"] == "nod"
    assert (message.log_time, message.sequence) == (100_000_000, 3)
    assert "confidence" in json.loads(channel.metadata["jsonschema"])["$defs"]["Cue"]["properties"]
    assert schema is None and channel.message_encoding == "json"  # What Lichtblick can plot.


def test_an_existing_file_is_left_alone(tmp_path):
    (tmp_path / "a.mcap").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        record(tmp_path / "a.mcap", [])
    assert (tmp_path / "a.mcap").read_text() == "mine"


def test_a_killed_process_loses_under_a_second(tmp_path):
    script = """if True:
        import os, sys
        from nodalong.core.decisions import Phase
        from nodalong.records.recording.header import Header
        from nodalong.records.recording.writer import Recorder
        recorder = Recorder(sys.argv[1], Header(0, {}, {}, {}, {}, "", (), 30, False, False))
        for tick in range(104):
            recorder.write(tick, Phase(tick / 30, "walk"))
        assert not {"cv2", "av"} & set(sys.modules)
        os._exit(0)
    """
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.mcap"], check=True)
    recording = Recording(tmp_path / "a.mcap")
    assert not recording.complete
    assert recording.summary.duration > 103 / 30 - 1


def test_a_file_cut_anywhere_gives_what_came_before(tmp_path):
    entries = states(60)
    whole = record(tmp_path / "a.mcap", entries).read_bytes()
    counts = set()
    past_the_header = whole.index(b"crc32") + 30
    for size in range(past_the_header, len(whole), 23):
        (tmp_path / "cut.mcap").write_bytes(whole[:size])
        recording = Recording(tmp_path / "cut.mcap")
        got = list(recording.entries())
        assert (recording.complete, got) == (False, entries[: len(got)])
        counts.add(len(got))
    assert counts == {0, 15, 30, 45, 60}


def test_a_changed_byte_never_passes_as_other_data(tmp_path):
    entries = states(40)
    whole = record(tmp_path / "a.mcap", entries).read_bytes()
    refused = 0
    for position in range(0, len(whole), 7):
        spoilt = bytearray(whole)
        spoilt[position] ^= 0x55
        (tmp_path / "bad.mcap").write_bytes(spoilt)
        try:
            recording = Recording(tmp_path / "bad.mcap")
            assert (recording.header, list(recording.entries())) == (HEADER, entries)
        except InputError:
            refused += 1
    assert refused > 100


def test_other_files_are_named_in_one_line(tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "text").write_text("time,x\n0,1\n")
    foreign = Writer(str(tmp_path / "foreign"))
    foreign.start()
    foreign.finish()
    record(tmp_path / "newer", [], msgspec.structs.replace(HEADER, format_version=99))
    causes = {"empty": "empty", "text": "not a", "foreign": "not a", "newer": "Upgrade"}
    for name, cause in (causes | {"missing": "No such file"}).items():
        with pytest.raises(InputError, match=f"{name}.*{cause}"):
            Recording(tmp_path / name)


def test_a_full_disk_is_a_device_error(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with (
        pytest.raises(DeviceError, match=r"a\.mcap: No space left"),
        Recorder(tmp_path / "a.mcap", HEADER) as recorder,
    ):
        for tick, item in states(60):
            recorder.write(tick, item)
            if tick == 20:
                monkeypatch.setattr(Writer, "flush", full)
    assert list(Recording(tmp_path / "a.mcap").entries()) == states(15)


TIMES = st.floats(0, 1e5)
ITEMS = st.one_of(
    st.builds(Command, TIMES, st.integers(0, 2**31), st.builds(Say, st.text())),
    st.builds(Outcome, TIMES, st.text(), st.text(), st.dictionaries(st.text(), st.text())),
    st.builds(Observation, st.text(), TIMES),
    st.just(CUE),
)


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 200), ITEMS), min_size=1), st.floats(0, 1))
def test_any_items_come_back_and_a_cut_leaves_whole_ticks(tmp_path_factory, entries, share):
    entries.sort(key=lambda entry: entry[0])
    folder = tmp_path_factory.mktemp("any")
    path, header_only = record(folder / "a.mcap", entries), record(folder / "b.mcap", [])
    assert list(Recording(path).entries()) == entries
    assert Recording(path).summary.items == len(entries)
    content, least = path.read_bytes(), header_only.stat().st_size
    path.write_bytes(content[: least + int(share * (len(content) - least))])
    kept = list(Recording(path).entries())
    assert kept == [entry for entry in entries if kept and entry[0] <= kept[-1][0]]
