"""What `analyze` offers for coding: thresholds, detectors, ELAN files, cores and going on."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from pympi import Eaf

from nodalong import DeviceError, InputError, analyze
from nodalong.api.analysis import batches
from tests.api.test_analyze import in_empty_folder, openface, table, video  # noqa: F401

DETECTOR = """
from pathlib import Path
from nodalong.core.percepts import Detection

class Timed:
    cues = ("lab.timed",)

    def detect(self, seen, sample):
        if seen.time == 0:
            with Path(__file__).with_name("calls").open("a") as calls:
                calls.write("x")
        if seen.time > 3 and Path(__file__).with_name("broken").exists():
            raise ValueError("cut short")
        if 0.5 <= seen.time <= 1.5:
            yield Detection(seen.time, 1, "lab.timed", 0.4)
"""
WARNS = """
import logging, multiprocessing

class Warns(Timed):
    def detect(self, seen, sample):
        if seen.time == 0:
            away = multiprocessing.parent_process() is not None
            logging.getLogger("nodalong.lab").warning("in a worker: %s", away)
        return super().detect(seen, sample)
"""


def spans(kind):
    rows = (row for row in table("cues") if row["cue"] == kind)
    return [(float(row["start_s"]), float(row["end_s"]), float(row["detected_s"])) for row in rows]


def test_settings_and_detectors_are_used(tmp_path):
    Path("lab.py").write_text(DETECTOR)
    Path("settings.yaml").write_text("interpreter: {expression_hold: 1.0}")
    talk = openface(tmp_path / "talk.csv")
    analyze(talk, "out", settings="settings.yaml", detectors="lab.py:Timed")
    assert spans("lab.timed") == [(0.4, 1.5, 0.5)]
    assert spans("smile") == [pytest.approx((0, 3.97, 1), abs=0.04)]
    document = Eaf("out/elan/talk.eaf")
    assert document.get_annotation_data_for_tier("person 1 lab") == [(400, 1500, "lab.timed")]
    with pytest.raises(InputError, match="Did you mean 'Timed'"):
        analyze(talk, "out", detectors=["lab.py:Timd"])


def test_each_video_gets_an_elan_file_that_finds_it(tmp_path):
    video("a.mp4", [np.zeros((480, 640, 3), np.uint8)] * 2)
    for name in ("P1/cam.mp4", "P2/cam.mp4", "P2/cam.mov", "P2/side.mp4"):
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy("a.mp4", tmp_path / "in" / name)
    folder = analyze("in", "out", jobs=1).elan
    links = {
        path.relative_to(folder).as_posix(): path.parent
        / Eaf(str(path)).media_descriptors[0]["RELATIVE_MEDIA_URL"]
        for path in folder.rglob("*.eaf")
    }
    assert len({link.resolve(strict=True) for link in links.values()}) == 4
    assert links["side.eaf"].samefile("in/P2/side.mp4")
    assert links["P1/cam.eaf"].samefile("in/P1/cam.mp4")


def test_a_run_that_is_cut_short_goes_on_and_cores_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "_BATCH_FILES", 1)
    Path("lab.py").write_text(DETECTOR)
    for name, seconds in ("a", 2), ("b", 2), ("c", 4):
        openface(tmp_path / f"in/{name}.csv", seconds)
    Path("broken").touch()
    with pytest.raises(DeviceError, match="cut short"):
        analyze("in", "out", detectors="lab.py:Timed", jobs=1)
    Path("broken").unlink()
    Path("calls").unlink()
    openface(tmp_path / "in/b.csv", 1)
    analyze("in", "out", detectors="lab.py:Timed", jobs=1)
    assert Path("calls").read_text() == "xx"  # The one that changed, and the one that was cut.
    assert not Path("out", batches.PROGRESS).exists()
    analyze("in", "whole", detectors="lab.py:Timed", jobs=2)
    for name in ("summary.csv", "frames.csv", "cues.csv", "report.html", "elan/c.eaf"):
        assert Path("out", name).read_bytes() == Path("whole", name).read_bytes()


def test_the_command_shares_files_among_workers_and_tells_each_warning_once(tmp_path, cli):
    Path("lab.py").write_text(DETECTOR + WARNS)
    for name in "ab":
        with openface(tmp_path / f"in/{name}.csv", 1).open("a") as file:
            file.write((" " * 1000 + "\n") * 2200)  # Large enough for a batch of its own.
    done = cli("analyze", "in", "--out", "out", "--detector", "lab.py:Warns", "--jobs", 2)
    assert (done.returncode, done.stderr.count("in a worker: True")) == (0, 2)
    assert len(spans("lab.timed")) == 2
