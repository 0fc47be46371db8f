import struct
import zlib
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from nodalong.core.errors import InputError
from nodalong.files.media import read_image, read_video

GREY = np.tile(np.linspace(0, 255, 33).astype(np.uint8), (21, 1))


def write_video(
    path, milliseconds, *, codec="libx264", size=(48, 64), rotation=0, mirror=False, options=None
):
    """Noise, with a white square at the top left."""
    rng = np.random.default_rng(0)
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, 25, height=size[0], width=size[1])
        stream.codec_context.time_base = Fraction(1, 1000)
        if rotation or mirror:
            stream.set_display_rotation(rotation, hflip=mirror)
        for stamp in milliseconds:
            color = rng.integers(0, 90, (*size, 3), np.uint8)
            color[:16, :16] = 255
            frame = av.VideoFrame.from_ndarray(color)
            frame.pts, frame.time_base = stamp, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def test_frames_keep_their_own_uneven_times(tmp_path, caplog):
    path = write_video(tmp_path / "café take 1.mkv", [500, 540, 700, 720, 1500])
    assert [frame.time for frame in read_video(path)] == pytest.approx([0, 0.04, 0.2, 0.22, 1])
    assert not caplog.records


def test_a_stream_without_timestamps_runs_at_its_frame_rate(tmp_path):
    path = write_video(tmp_path / "raw.h264", [0, 40, 80])
    assert [frame.time for frame in read_video(path)] == pytest.approx([0, 0.04, 0.08])


@pytest.mark.parametrize(("rotation", "corner"), [(-90, (4, -4)), (90, (-4, 4)), (180, (-4, -4))])
def test_a_phones_rotation_is_honoured(tmp_path, rotation, corner):
    """FFmpeg counts anticlockwise, so a phone held upright writes -90."""
    for frame in read_video(write_video(tmp_path / "phone.mp4", [0, 40], rotation=rotation)):
        assert frame.color[corner].min() > 200
        assert frame.color.shape[:2] == (frame.camera.height, frame.camera.width)


@pytest.mark.parametrize(("rotation", "corner"), [(0, (4, -4)), (-90, (4, 4)), (90, (-4, -4))])
def test_a_mirrored_selfie_is_shown_as_a_player_would(tmp_path, rotation, corner):
    path = write_video(tmp_path / "selfie.mp4", [0], rotation=rotation, mirror=True)
    assert next(read_video(path)).color[corner].min() > 200


def test_odd_sizes_are_kept(tmp_path):
    path = write_video(tmp_path / "odd.mkv", [0], codec="ffv1", size=(37, 51))
    assert next(read_video(path)).color.shape == (37, 51, 3)


@pytest.mark.parametrize("name", ["cut.mkv", "cut.mp4", "cut.avi"])
def test_a_video_cut_short_gives_what_it_has_and_says_so(tmp_path, caplog, capfd, name):
    options = {"movflags": "faststart"} if name == "cut.mp4" else None
    path = write_video(
        tmp_path / name, range(0, 2000, 40), codec="mpeg4", size=(192, 256), options=options
    )
    assert len(list(read_video(path))) == 50
    assert not caplog.records
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert 0 < len(list(read_video(path))) < 50
    assert f"{name} is damaged or cut short" in caplog.text
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "No such file"), (b"", "empty"), (b"words\n" * 999, "damaged")]
)
def test_missing_empty_and_corrupt_files_are_named(tmp_path, content, cause):
    for name, read in (("a.mp4", lambda path: next(read_video(path))), ("a.jpg", read_image)):
        if content is not None:
            (tmp_path / name).write_bytes(content)
        with pytest.raises(InputError, match=f"{name}.*{cause}"):
            read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("grey.png", GREY),
        ("alpha.png", np.dstack([GREY] * 3 + [np.full_like(GREY, 255)])),
        ("sixteen bits.png", GREY.astype(np.uint16) * 257),
        ("twelve bits.tif", (GREY * (4095 / 255)).round().astype(np.uint16)),
        ("flöat.tif", GREY / np.float32(255)),
    ],
)
def test_every_kind_of_pixel_gives_the_same_picture(tmp_path, name, pixels):
    Image.fromarray(pixels).save(tmp_path / name)
    np.testing.assert_array_equal(read_image(tmp_path / name).color, np.dstack([GREY] * 3))


def test_transparent_pixels_are_white(tmp_path):
    Image.new("RGBA", (3, 3), (9, 9, 9, 0)).save(tmp_path / "clear.png")
    assert read_image(tmp_path / "clear.png").color.min() == 255


def test_exif_orientation_is_honoured(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # Turn clockwise to view.
    Image.fromarray(GREY).save(tmp_path / "phone.jpg", exif=exif)
    color = read_image(tmp_path / "phone.jpg").color
    assert color.shape == (33, 21, 3)
    assert color[0].max() < 20 and color[-1].min() > 235


@pytest.mark.parametrize("side", [12_000, 60_000])
def test_an_enormous_image_is_refused_from_its_header(tmp_path, side):
    path = tmp_path / "huge.png"
    Image.fromarray(GREY).save(path)
    content = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    path.write_bytes(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])
    with pytest.raises(InputError, match="limit of 120 megapixels"):
        read_image(path)


def test_a_phones_heic_is_opened_and_a_damaged_one_is_named(tmp_path):
    path = tmp_path / "a.HEIC"
    path.write_bytes(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(40))
    with pytest.raises(InputError, match="damaged or cut short"):
        read_image(path)
    assert Image.registered_extensions()[".heic"] == "HEIF"
