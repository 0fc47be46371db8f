import csv
import json
import math
from pathlib import Path

import av
import numpy as np
import pytest
import tifffile
from msgspec.structs import replace
from PIL import Image

from nodalong.api.analyze import analyze
from nodalong.core.errors import InputError
from nodalong.core.geometry import Camera, Pose
from nodalong.core.seeds import stream
from nodalong.core.skeleton import Joint
from nodalong.files.models import ModelFile, save_model
from nodalong.files.tables import write_table
from nodalong.perception.recognisers import default_gait
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.scene import Scene
from nodalong.sim.sensors.camera import SimulatedCamera
from nodalong.sim.sensors.thermal_camera import SimulatedThermalCamera

ROBOT = (0.0, 0.0, 1.15)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(name, out="out"):
    with Path(out, f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def openface(path, seconds=4):
    """Face 0 is far and still. Face 1 is near, and shakes its head. Frame 5 has nobody."""
    columns = ["timestamp", "face_id", "success", "pose_Tz", "pose_Rx", "pose_Ry", "pose_Rz"]
    rows = []
    for frame in range(30 * seconds):
        time = frame / 30
        shake = 0.25 * math.sin(4 * math.pi * time) * (2 <= time < 3)
        rows.append([time, 0, int(frame != 5), 2000, 0.1, 0, 0, 0.0, 1.5])
        rows.append([time, 1, int(frame != 5), 700, 0, shake, 0, 3.0, 0.0])
    write_table(path, [*columns, "AU12_r", "AU04_r"], rows)
    return path


def skeleton(path, **script):
    person = SimulatedPerson(PersonScript(**script), 0, ROBOT)
    columns = ["time_s"] + [f"{joint.name}_{axis}" for joint in Joint for axis in "XYZ"]
    times = (np.arange(150) / 30).tolist()
    write_table(path, columns, [[t, *person.posture(t).joints.ravel().tolist()] for t in times])
    return path


def filming(sensor, width, height, **script):
    person = SimulatedPerson(PersonScript(route="stand", stop=0.8, **script), 0, ROBOT)
    camera = Camera.with_field_of_view(width, height, 0.9, Pose(ROBOT, 0, -0.45))
    return sensor("eye", Scene([person]), lambda: camera, stream(0))


def video(path, images):
    with av.open(path, "w") as container:
        track = container.add_stream("mpeg4", 15, width=640, height=480, bit_rate=6_000_000)
        for image in images:
            container.mux(track.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
        container.mux(track.encode(None))
    return path


def test_a_table_of_faces_gives_all_three_tables(tmp_path):
    analyze(openface(tmp_path / "talk.csv").name, "out")
    near, far = table("summary")
    assert list(near)[:3] == ["file", "person", "emotion"]
    assert (near["file"], near["person"], far["person"]) == ("talk.csv", "1", "0")
    assert float(near["smile"]) > 0.5 > float(far["smile"])
    assert float(far["pitch_deg"]) == pytest.approx(math.degrees(0.1), abs=0.01)
    assert near["emotion"] == near["p_happy"] == near["nose_c"] == ""

    frames = table("frames")
    assert len(frames) == 2 * 119 + 1
    assert (frames[0]["AU04"], frames[1]["AU12"]) == ("1.5", "3")
    (nobody,) = [row for row in frames if not row["person"]]
    assert (float(nobody["time_s"]), nobody["smile"]) == (pytest.approx(5 / 30, abs=1e-5), "")

    (shake,) = [row for row in table("cues") if row["cue"] == "shake"]
    assert shake["person"] == "1"
    assert 1.8 < float(shake["start_s"]) < float(shake["detected_s"]) < 3.5
    assert float(shake["end_s"]) == pytest.approx(3, abs=0.2)
    (smile,) = [row for row in table("cues") if row["cue"] == "smile"]
    assert float(smile["start_s"]) == 0 < float(smile["detected_s"]) < 0.5
    assert float(smile["end_s"]) == pytest.approx(119 / 30, abs=1e-3)


def test_a_video_and_a_still_of_a_smile_and_a_video_of_nobody(tmp_path):
    sensor = filming(SimulatedCamera, 640, 480, reactions=[{"at": 0.5, "do": "smile", "hold": 5}])
    images = [sensor.read(frame / 15).color for frame in range(24)]
    Image.fromarray(images[-1]).save("still.png")
    video("smile.mp4", images)
    video("wall.mp4", [np.full_like(images[0], 120)] * 3)
    result = analyze(["smile.mp4", "wall.mp4", "still.png"], "out")
    assert (result.files, result.people, result.failed) == (3, 2, {})
    _, wall, still = table("summary")
    assert (wall["file"], wall["person"], still["person"]) == ("wall.mp4", "", "1")
    assert float(still["smile"]) > 0.5
    assert [row["person"] for row in table("frames")] == ["1"] * 24 + [""] * 3 + ["1"]
    (smile,) = [row for row in table("cues") if row["cue"] == "smile"]
    assert float(smile["start_s"]) == pytest.approx(0.7, abs=0.25)
    page = result.report.read_text(encoding="utf-8")
    assert page.count('alt="" src="data:image/jpeg') == 4 + 1 + 1
    assert page.count('alt="The face of person 1"') == 3  # In two rows, and over one timeline.


def test_only_someone_who_walks_gets_a_gait_emotion(tmp_path):
    walk, stand = skeleton(tmp_path / "walk.csv"), skeleton(tmp_path / "stand.csv", route="stand")
    analyze([walk, stand], "out")
    walker, stander = table("summary")
    scores = [float(walker[f"p_{label}"]) for label in ("neutral", "happy", "angry", "sad")]
    assert (sum(scores), walker["emotion_from"]) == (pytest.approx(1, abs=1e-3), "gait")
    assert (stander["person"], stander["emotion"], stander["p_sad"]) == ("1", "", "")
    with pytest.raises(InputError, match=r"stand\.csv shows nobody walking"):
        analyze(walk, "out", baseline=stand)


def test_a_baseline_and_a_named_model_are_used(tmp_path, caplog):
    walk = skeleton(tmp_path / "walk.csv", emotion="sad")
    analyze(walk, "alone")
    analyze(walk, "compared", baseline=walk)
    (alone,), (compared,) = table("summary", "alone"), table("summary", "compared")
    assert compared["emotion"] == "neutral"
    assert float(compared["p_neutral"]) > float(alone["p_neutral"])

    shipped = default_gait().model
    card = replace(shipped.card, real_data=False)
    save_model(tmp_path / "mine.npz", ModelFile(card, shipped.arrays))
    result = analyze(walk, "named", model="mine.npz")
    assert "fitted to simulated people" in result.report.read_text(encoding="utf-8")
    assert "mine.npz was fitted to simulated people" in caplog.text


def test_a_thermal_sequence_gives_temperatures_and_no_emotion():
    sensor = filming(SimulatedThermalCamera, 320, 240)
    pages = [(sensor.read(n / 8).celsius * 100 + 27315).astype(np.uint16) for n in range(8)]
    tifffile.imwrite("heat.tif", np.stack(pages), photometric="minisblack")
    analyze("heat.tif", "out", rate=8)
    (row,) = table("summary")
    assert 28 < float(row["nose_c"]) < 37
    assert (row["emotion"], table("frames")[-1]["time_s"]) == ("", "0.875")


def test_folders_are_read_in_order_and_results_are_never_read_back(tmp_path):
    for name in ("b/take 10.csv", "b/take 2.csv", "a/take 2.csv"):
        openface(tmp_path / "data" / name, seconds=1)
    (tmp_path / "data/notes.md").write_text("Not data.")
    (tmp_path / "data/b/._take 2.csv").write_bytes(b"\0\5")
    for out in ("data/results", "data/results", "data", "data"):
        assert not analyze(["data", "data/a/take 2.csv"], out).failed
        names = [row["file"] for row in table("summary", out)][::2]
        assert names == ["data/a/take 2.csv", "data/b/take 2.csv", "data/b/take 10.csv"]


@pytest.mark.parametrize("given", ["data", "data/frames.csv"])
def test_an_input_is_never_overwritten(tmp_path, given):
    before = openface(tmp_path / "data/frames.csv", seconds=1).read_bytes()
    with pytest.raises(InputError, match="would replace the input"):
        analyze(given, "data")
    assert (tmp_path / "data/frames.csv").read_bytes() == before


def test_a_mistyped_name_leaves_earlier_results(tmp_path):
    analyze(openface(tmp_path / "talk.csv", seconds=1), "out")
    assert list(analyze("takl.csv", "out").failed) == ["takl.csv"]
    assert len(table("summary")) == 2


def test_bad_files_are_named_and_the_rest_is_written(tmp_path, cli):
    good = openface(tmp_path / "=é & co.csv", seconds=1).name
    (tmp_path / "rowless.csv").write_text("timestamp,pose_Rx,pose_Ry,pose_Rz\n")
    (tmp_path / "shopping.csv").write_text("item,price\nmilk,2\n")
    (tmp_path / "broken.png").write_bytes(b"\x89PNG and no more")
    (tmp_path / "nothing").mkdir()
    bad = ["rowless.csv", "shopping.csv", "broken.png", "nothing", "gone.mp4"]
    done = cli("analyze", *bad, good, "--out", "out", "--json")
    assert done.returncode == 2
    assert list(json.loads(done.stdout)["failed"]) == bad
    assert all(f"error: {name}" in done.stderr for name in bad)
    assert {row["file"] for row in table("summary")} == {f"'{good}"}
    assert "=é &amp; co.csv" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
