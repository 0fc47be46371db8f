import numpy as np
import pytest
from PIL import Image

from nodalong import InputError
from nodalong.records.readers import is_thermal_tiff, read_file


def warm_spot(column):
    rows, columns = np.mgrid[:40, :30]
    return (22 + 12 * np.exp(-((rows - 12) ** 2 + (columns - column) ** 2) / 60)).round(2)


IMAGES = np.array([warm_spot(column) for column in (12, 13, 14)])


def grid(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


LAYOUTS = {
    "stacked": grid(IMAGES.reshape(-1, 30)),
    "empty lines": "\n".join(map(grid, IMAGES)),
    "captions": "".join(f"Frame {n}\n{grid(image)}" for n, image in enumerate(IMAGES)),
    "decimal commas": "\n".join(map(grid, IMAGES)).replace(",", ";").replace(".", ","),
    "a frame a row": grid(IMAGES.reshape(3, -1)),
    "with times": grid([["time_s", *range(1200)], *np.c_[np.arange(3) / 9, IMAGES.reshape(3, -1)]]),
}


def assert_is_the_sequence(sequence):
    np.testing.assert_allclose([frame.celsius for frame in sequence.frames], IMAGES, atol=0.006)
    np.testing.assert_allclose([frame.time for frame in sequence.frames], np.arange(3) / 9)


@pytest.fixture
def tiff(tmp_path):
    centikelvin = np.rint(IMAGES * 100 + 27315).astype(np.uint16)
    first, *rest = map(Image.fromarray, centikelvin)
    first.save(tmp_path / "a.tif", save_all=True, append_images=rest, compression="tiff_lzw")
    return tmp_path / "a.tif"


def test_tiff_in_centikelvin(tiff, caplog):
    assert is_thermal_tiff(tiff)
    assert_is_the_sequence(read_file(tiff))
    assert "assuming 9 frames/s" in caplog.text


@pytest.mark.parametrize("layout", LAYOUTS)
def test_tables_in_celsius(tmp_path, layout):
    (tmp_path / "a.csv").write_text(LAYOUTS[layout])
    assert_is_the_sequence(read_file(tmp_path / "a.csv"))


def test_one_grid_with_an_empty_row_is_one_frame(tmp_path):
    (tmp_path / "a.csv").write_text(grid(IMAGES[0, :20]) + "\n" + grid(IMAGES[0, 20:]))
    assert [frame.celsius.shape for frame in read_file(tmp_path / "a.csv").frames] == [(40, 30)]


def test_a_16_bit_photograph_is_not_thermal(tmp_path):
    ramp = np.linspace(0, 60000, 900, dtype=np.uint16).reshape(30, 30)
    Image.fromarray(ramp).save(tmp_path / "a.tif")
    assert not is_thermal_tiff(tmp_path / "a.tif")
    with pytest.raises(InputError, match="centikelvin"):
        read_file(tmp_path / "a.tif")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("length", [0, 6, 100, 1000])
def test_a_tiff_that_is_cut_short_is_named(tiff, length):
    tiff.write_bytes(tiff.read_bytes()[:length])
    with pytest.raises(InputError, match=r"a\.tif"):
        read_file(tiff)


def stored(path, pages):
    first, *rest = map(Image.fromarray, pages)
    first.save(path, save_all=True, append_images=rest)
    return path


@pytest.mark.parametrize("room", [0, 7])
@pytest.mark.parametrize(
    ("step", "zero"),
    [
        (0.04, -273.15),
        (0.1, -273.15),
        (1 / 64, -273.15),
        (0.1, -100),
        (0.01, 0),
        (1, 0),
        (1, -273.15),
    ],
)
def test_the_values_tell_a_tiffs_scale(tmp_path, caplog, step, zero, room):
    celsius = np.maximum([np.full_like(IMAGES[0], 22), *IMAGES], 22 + room)
    values = (celsius - zero) / step
    pages = values.astype(np.float32) if step == 1 else np.rint(values).astype(np.uint16)
    path = stored(tmp_path / "a.tif", pages)
    assert is_thermal_tiff(path)
    np.testing.assert_allclose([f.celsius for f in read_file(path).frames], celsius, atol=0.051)
    assert "read in steps of" in caplog.text


@pytest.mark.parametrize(
    ("gain", "zero", "kind"), [(1.8, 32, np.float32), (1000, 0, np.int32), (1000, 273150, np.int32)]
)
def test_a_32_bit_tiff_may_be_in_fahrenheit_or_thousandths(tmp_path, gain, zero, kind):
    path = stored(tmp_path / "a.tif", (IMAGES * gain + zero).astype(kind))
    assert is_thermal_tiff(path)
    np.testing.assert_allclose([f.celsius for f in read_file(path).frames], IMAGES, atol=0.01)


def test_raw_counts_are_refused_and_not_taken_for_a_photograph(tmp_path):
    path = stored(tmp_path / "a.tif", (IMAGES * 30 + 10_000).astype(np.uint16))
    assert is_thermal_tiff(path)
    with pytest.raises(InputError, match="known scale"):
        read_file(path)


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_a_deep_grey_photograph_is_not_heat(tmp_path, bits):
    ramp = np.linspace(0.05, 0.9, 1200).reshape(1, 40, 30) * 2**bits
    assert not is_thermal_tiff(stored(tmp_path / "a.tif", ramp.astype(np.uint16)))
