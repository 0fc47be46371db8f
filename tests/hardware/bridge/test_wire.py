import io

import msgspec
import numpy as np
import pytest
import zstandard
from PIL import Image

from nodalong.core.geometry import Camera
from nodalong.core.inbox import SensorEnded
from nodalong.core.samples import AudioBlock, ColorFrame, Skeleton, SkeletonFrame, ThermalFrame
from nodalong.hardware.bridge import wire
from nodalong.hardware.bridge.messages import Batch
from nodalong.hardware.bridge.server import ReadingBuffer

CAMERA = Camera(320, 240, 300.0, (160.0, 120.0))
ROWS, COLUMNS = np.mgrid[:240, :320]
COLOR = np.dstack([ROWS, COLUMNS // 2, np.full_like(ROWS, 40)]).astype(np.uint8)


def batch(*readings):
    return Batch("run", 1, 0, readings)


def test_compression_loses_a_little_colour_and_nothing_else():
    depth, celsius = (ROWS * 9).astype(np.uint16), (COLUMNS / 10).astype(np.float32)
    sound = np.linspace(-1, 1, 1280, dtype=np.float32)[::2]
    sent = batch(
        ColorFrame("a", 0.0, CAMERA, COLOR, depth),
        ThermalFrame("a", 0.0, CAMERA, celsius),
        AudioBlock("a", 0.0, 16000, sound),
    )
    data = wire.encode(sent, compress=True)
    assert len(data) < len(wire.encode(sent)) / 10
    frame, thermal, block = wire.decode_reply(data).readings
    assert abs(frame.color.astype(int) - COLOR).mean() < 1.5
    assert np.array_equal(frame.depth, depth) and np.array_equal(thermal.celsius, celsius)
    assert np.array_equal(block.samples, sound)


def jpeg():
    Image.fromarray(COLOR).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (("|O", (1,), "raw", bytes(8)), "O"),
        (("<f4", (2**15, 2**15), "zstd", b""), "larger than 64 MiB"),
        (("<f4", (-1,), "raw", bytes(8)), ">= 0"),
        (("<f4", (2,), "zstd", zstandard.compress(bytes(10**6))), "size"),
        (("<f4", (2,), "zstd", b"not zstd"), "zstd"),
        (("|u1", (2, 2, 3), "jpeg", jpeg()), "not of the size"),
        (("|u1", (240, 320, 3), "jpeg", jpeg()[:900]), "truncated"),
        (("|u1", (2, 2, 3), "jpeg", b"not a picture"), "JPEG"),
    ],
    ids=range(8),
)
def test_an_array_that_is_not_what_it_declares_is_refused(array, cause):
    with pytest.raises(ValueError, match=cause):
        wire.decode_reply(msgspec.msgpack.encode(batch(AudioBlock("a", 0.0, 8000, array))))


@pytest.mark.parametrize(
    "reading",
    [
        ColorFrame("a", 0.0, CAMERA, COLOR[:100]),
        SkeletonFrame("a", 0.0, (Skeleton(1, np.zeros((20, 3))),)),
        SkeletonFrame("a", float("nan")),
    ],
)
def test_a_reading_of_the_wrong_shape_is_refused(reading):
    with pytest.raises(ValueError, match="wrong shape"):
        wire.decode_reply(wire.encode(batch(reading)))


def test_a_slow_rig_gets_the_newest_image_and_a_second_of_skeletons():
    shelf = ReadingBuffer()
    for time in np.arange(12) / 4:
        shelf.put(SkeletonFrame("a", time), time)
        shelf.put(ColorFrame("a", time, CAMERA, COLOR), time)
    last, skipped, readings = shelf.since(0, now=2.75)
    assert [one.time for one in readings if isinstance(one, ColorFrame)] == [2.75]
    assert [one.time for one in readings if isinstance(one, SkeletonFrame)] == [2, 2.25, 2.5, 2.75]
    assert (last, skipped) == (24, 19)
    shelf.put(end := SensorEnded("a", 3.0), 3.0)
    assert shelf.since(last, now=60.0) == (24, 0, (end,))
