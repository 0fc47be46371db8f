import msgspec
import numpy as np
import pytest

from nodalong.core.errors import InputError
from nodalong.core.geometry import Camera
from nodalong.core.samples import ColorFrame, ThermalFrame
from nodalong.records.recording.header import Header
from nodalong.records.recording.media import FramePacker, PackedFrame, unpack
from nodalong.records.recording.reader import Recording
from nodalong.records.recording.video import KEY_EVERY, VideoPacket
from nodalong.records.recording.writer import Recorder

CAMERA = Camera(128, 48, 90.0, (64.0, 24.0))
HEADER = Header(0, {}, {}, {}, {}, "", (), 30, False, True)
PERSON = np.s_[10:, 40:90]


def moving(index, sensor="eye", size=(48, 128)):
    color = np.full((*size, 3), (200, 90, 30) if sensor == "eye" else (20, 90, 160), np.uint8)
    color[8:24, index : index + 16] //= 2
    return ColorFrame(sensor, index / 30, CAMERA, color)


def filmed(path, count):
    """Two cameras' frames in turn. Returns them as perception was given them."""
    packers, seen = {name: FramePacker(compact=True) for name in ("eye", "other")}, []
    with Recorder(path, HEADER) as recorder:
        for index in range(count):
            for name, packer in packers.items():
                packed, kept = packer.keep(moving(index, name))
                recorder.write(index, packed)
                seen.append(kept)
    return seen


def test_pictures_come_back_as_they_were_perceived_in_any_order(tmp_path):
    seen = filmed(tmp_path / "a.mcap", KEY_EVERY + 5)
    frames = list(Recording(tmp_path / "a.mcap").items(PackedFrame))
    assert sum(frame.h264.key for frame in frames) == 4
    for index in [*range(len(frames)), 7, 7, 3, 125, 50]:
        np.testing.assert_array_equal(unpack(frames[index]).color, seen[index].color)
    assert np.abs(seen[100].color.astype(int) - moving(50).color).mean() < 2


def test_a_recording_that_was_cut_has_every_picture_up_to_its_last_flush(tmp_path):
    seen = filmed(path := tmp_path / "a.mcap", 50)
    content = path.read_bytes()
    counts = set()
    for length in range(len(content) // 3, len(content), 500):
        path.write_bytes(content[:length])
        frames = list(Recording(path).items(PackedFrame))
        counts.add(len(frames))
        for frame, kept in zip(frames, seen, strict=False):
            np.testing.assert_array_equal(unpack(frame).color, kept.color)
    assert counts >= {60, 90, 100}


def test_a_camera_may_change_its_size_and_have_an_odd_one():
    packer = FramePacker(compact=True)
    for size in [(48, 128), (24, 64), (24, 64), (25, 64), (24, 64), (48, 128)]:
        packed, kept = packer.keep(frame := moving(0, size=size))
        assert np.abs(kept.color.astype(int) - frame.color).mean() < 3
        np.testing.assert_array_equal(unpack(packed).color, kept.color)


@pytest.mark.parametrize("spoil", [lambda data: data, lambda data: b"", lambda data: b"\1" * 40])
def test_a_picture_without_its_key_or_spoilt_is_named(spoil):
    packer = FramePacker(compact=True)
    *_, packed = (packer.pack(moving(index)) for index in range(4))
    alone = msgspec.structs.replace(packed, h264=VideoPacket(spoil(packed.h264.data), False))
    with pytest.raises(InputError, match=r"eye image at 0\.10 s is damaged"):
        unpack(alone)


def heat():
    celsius = np.full((48, 128), 22.0)
    celsius[PERSON], celsius[2, 100] = 33.0, 22.8
    celsius += np.random.default_rng(0).normal(0, 0.075, celsius.shape)
    return ThermalFrame("heat", 0.0, CAMERA, celsius.round(1).astype(np.float32))


def depths():
    steps = np.linspace(100, 60, 48)[:, None] + np.zeros(128)
    steps[PERSON], steps[:4, :10] = 300, np.inf
    steps += np.random.default_rng(0).normal(0, 0.5, steps.shape)
    depth = np.rint(1000 / (2.85e-3 * np.rint(steps))).astype(np.uint16)
    return msgspec.structs.replace(moving(0), depth=depth)


def test_only_the_empty_rooms_temperature_changes_and_by_its_noise():
    packed, kept = FramePacker(compact=True).keep(frame := heat())
    np.testing.assert_array_equal(unpack(packed).celsius, kept.celsius, strict=True)
    change = kept.celsius - frame.celsius
    assert not change[PERSON].any() and not change[2, 100]
    assert np.abs(change).max() < 0.301 and 0.04 < change.std() < 0.075
    assert len(packed.celsius.zstd) < 0.7 * len(FramePacker().pack(frame).celsius.zstd)


def test_only_the_empty_rooms_depth_changes_and_by_its_noise():
    packed, kept = FramePacker(compact=True).keep(frame := depths())
    np.testing.assert_array_equal(unpack(packed).depth, kept.depth, strict=True)
    np.testing.assert_array_equal(kept.depth[frame.depth < 2500], frame.depth[frame.depth < 2500])
    read = frame.depth > 0
    steps = (1000 / kept.depth[read] - 1000 / frame.depth[read]) / 2.85e-3
    assert np.abs(steps).max() < 3.1 and 0.2 < steps.std() < 0.6


def test_two_far_surfaces_are_not_merged_when_nothing_lies_between_them():
    depth = np.full((48, 128), 6000, np.uint16)
    depth[:, 40:46] = 4000
    _, kept = FramePacker(compact=True).keep(msgspec.structs.replace(moving(0), depth=depth))
    np.testing.assert_array_equal(kept.depth, depth)
