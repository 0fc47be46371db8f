import csv
import math

import numpy as np
import pytest

import nodalong
from nodalong.records.readers import read_file

ANGLES = (
    "time_s,yaw_deg,pitch_deg,roll_deg,smile,AU25\n0,10,-5,2,0.7,1\n0.04,,,,,\n0.08,11,355,3,0,\n"
)


def read(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    return read_file(tmp_path / "a.csv")


def test_angles_smiles_and_action_units_are_read_and_an_empty_row_has_no_face(tmp_path):
    tracks = read(tmp_path, ANGLES)
    first, last = tracks.faces
    assert np.degrees([first.yaw, first.pitch, first.roll, last.pitch]) == pytest.approx(
        [10, -5, 2, -5]
    )
    assert (first.smile, first.action_units, last.action_units) == (0.7, {"AU25": 1}, None)
    assert tracks.times.tolist() == [0, 0.04, 0.08]


def test_a_heading_that_wraps_is_measured_from_its_usual_direction(tmp_path):
    faces = read(tmp_path, "time_s,yaw_deg,pitch_deg,roll_deg\n0,178,0,0\n1,-178,0,0\n").faces
    assert np.degrees([face.yaw for face in faces]) == pytest.approx([-2, 2])


def test_a_missing_angle_is_named(tmp_path):
    with pytest.raises(nodalong.InputError, match="no column 'pitch_deg'"):
        read(tmp_path, "time_s,yaw_deg\n0,1\n")
    with pytest.raises(nodalong.InputError, match="roll_deg is empty"):
        read(tmp_path, "time_s,yaw_deg,pitch_deg,roll_deg\n0,1,2,\n")


def test_analyze_finds_the_same_cues_again_in_its_own_frames(tmp_path):
    for name, column in ("nod", 1), ("shake", 0):
        rows = ["Time (s);Yaw (deg);Pitch (deg);Roll (deg)"]
        for time in np.arange(120) / 30:
            angles = [0, 0, 0]
            angles[column] = 8 * math.sin(4 * math.pi * time) * (1.5 < time < 2.5)
            rows.append(";".join(f"{value:.3f}" for value in (time, *angles)).replace(".", ","))
        (tmp_path / f"{name}.csv").write_text("\n".join(rows))
    first = nodalong.analyze([tmp_path / "nod.csv", tmp_path / "shake.csv"], tmp_path / "first")
    again = nodalong.analyze(first.frames, tmp_path / "again")
    for result in first, again:
        cues = [row["cue"] for row in csv.DictReader(result.cues.read_text().splitlines())]
        assert sorted(cue for cue in cues if cue != "arrive") == ["nod", "shake"]
    assert again.people == 2
