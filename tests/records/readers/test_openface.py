import pytest

from nodalong import InputError
from nodalong.records.readers import ReadOptions, read_file

FULL = """\
frame, face_id, timestamp, confidence, success, pose_Tx, pose_Ty, pose_Tz, pose_Rx, pose_Ry, pose_Rz, AU06_r, AU12_r
1, 0, 0.000, 0.98, 1, 100, 50, 800, 0.1, 0.2, 0.3, 1.5, 2.6
1, 1, 0.000, 0.93, 1, -200, 0, 900, 0, 0, 0, 0, 0.2
2, 0, 0.040, 0.98, 0, 0, 0, 0, 0, 0, 0, 0, 0
3, 0, 0.080, 0.10, 1, 100, 50, 800, 0.9, 0.9, 0.9, 0, 0
"""  # noqa: E501


@pytest.fixture
def read(tmp_path):
    def save_and_read(content):
        (tmp_path / "faces.csv").write_text(content)
        return read_file(tmp_path / "faces.csv")

    return save_and_read


def test_signs_and_units_become_ours(read):
    face = read(FULL).faces[0]
    assert (face.yaw, face.pitch, face.roll) == (-0.2, 0.1, -0.3)
    assert face.position == (0.8, -0.1, -0.05)
    assert face.action_units == {"AU06": 1.5, "AU12": 2.6}


def test_failed_and_doubtful_frames_have_nobody(read):
    tracks = read(FULL)
    assert [(face.time, face.person) for face in tracks.faces] == [(0, 0), (0, 1)]
    assert tracks.times.tolist() == [0, 0.04, 0.08]


def test_the_smile_follows_au12(read):
    tracks = read(FULL)
    assert tracks.has_smile
    assert [face.smile >= 0.5 for face in tracks.faces] == [True, False]


def test_a_spreadsheet_may_have_saved_it(read):
    saved = "Session 1\n" + FULL.replace(",", ";").replace(".", ",").upper()
    assert read(saved).faces == read(FULL).faces


def test_a_lost_face_may_be_nan_as_windows_prints_it(read):
    assert len(read(FULL + "4, 0, 0.120, 0, 0, 0, 0, 0, -nan(ind), -nan, nan, 0, 0\n").faces) == 2


def test_frames_are_counted_when_every_timestamp_is_zero(read):
    rows = "".join(f"{frame}, 0.000, 0.1, 0, 0\n" for frame in (1, 2, 4))
    tracks = read("frame, timestamp, pose_Rx, pose_Ry, pose_Rz\n" + rows)
    assert [face.time for face in tracks.faces] == [0, 1 / 30, 3 / 30]


def test_the_faces_of_a_still_image_are_different_people(read):
    tracks = read("face, confidence, pose_Rx, pose_Ry, pose_Rz\n0, 1, 0, 0, 0\n1, 1, 0.2, 0, 0\n")
    assert [(face.time, face.person) for face in tracks.faces] == [(0, 0), (0, 1)]


def test_pose_alone_is_enough(read, caplog):
    tracks = read("pose_Rx,pose_Ry,pose_Rz\n0,0,0\n0.1,0,0\n")
    assert [face.time for face in tracks.faces] == [0, 1 / 30]
    assert not tracks.has_smile
    assert "30 frames/s" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FULL.splitlines()[0], "no rows"),
        ("pose_Rx,pose_Ry\n0,0\n", "pose_Rz"),
        ("frame,AU12_r\n1,0.5\n", "no column 'pose_Rx'"),
        ("pose_Rx,pose_Ry,pose_Rz\n12,20,5\n", "radians"),
    ],
)
def test_refusals_name_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("stamped", "given", "taken"),
    [
        (1000, 25, 25),
        (1000, None, 30),
        (90_000, 25, 25),
        (1, 25, 25),
        (1, None, 1),
        (60, 25, 60),
        (120, None, 120),
    ],
)
def test_stamps_that_no_camera_gives_yield_to_the_rate(tmp_path, caplog, stamped, given, taken):
    rows = "".join(f"{n + 1},{n / stamped:.3f},0,0,0\n" for n in range(300))
    (tmp_path / "a.csv").write_text("frame,timestamp,pose_Rx,pose_Ry,pose_Rz\n" + rows)
    times = read_file(tmp_path / "a.csv", ReadOptions(given)).times
    assert times[-1] == pytest.approx(299 / taken, abs=0.001)
    assert bool(caplog.text) == (stamped != 120)
