"""Cues from their true start to their true end, and the ELAN files and videos that show them."""

from types import SimpleNamespace

import av
import numpy as np
import pytest
from pympi import Eaf

from nodalong import Interpreter, Recording, cues_in
from nodalong.api import steps
from nodalong.core.cues import Cue, CueEnd, with_ends
from nodalong.core.percepts import Detection, Face
from nodalong.core.samples import AudioBlock, ColorFrame
from nodalong.core.truth import TrueAct
from nodalong.files.media import assumed_camera, read_video
from nodalong.records.elan import cue_tiers, without_overlaps, write_elan
from nodalong.records.recording.header import SensorInfo
from nodalong.records.recording.media import PackedFrame, pack, pack_sound
from nodalong.reports.film import write_film
from nodalong.rigs.building import simulate
from nodalong.rigs.rig_file import World
from nodalong.runtime.loop import run_trial
from nodalong.runtime.plan import Plan
from nodalong.runtime.whole_cues import whole_cues
from nodalong.sim.people.script import PersonScript


def face(time, smile=0.0):
    return Face(time, 1, (1.0, 0.0, 1.5), 0.0, 0.0, 0.0, smile)


class WithoutEnds(Recording):
    def items(self, *kinds):
        return super().items(*(kind for kind in kinds if kind is not CueEnd))


def test_a_recording_without_ends_gets_them_from_its_percepts(tmp_path):
    person = PersonScript(route="stand", reactions=[{"hears": "now", "do": "smile", "hold": 5}])
    setup = simulate(World([person], sensors=["camera"]), 0, "percepts")
    run_trial(setup, Plan(steps.dialog("Do it now.", steps.wait(9))), path := tmp_path / "a.mcap")
    (act,) = (each for each in Recording(path).items(TrueAct) if each.kind == "smile")
    for recording in Recording(path), WithoutEnds(path):
        (smile,) = (cue for cue in whole_cues(recording) if cue.kind == "smile")
        assert (smile.start, smile.end) == pytest.approx((act.time, act.end), abs=0.6)
        assert smile.time < smile.start + 0.5


def test_a_smile_does_not_go_on_while_the_face_is_unseen():
    faces = [face(n / 30, 1.0) for n in (*range(61), *range(120, 151))]
    spans = [(cue.start, cue.end) for cue in cues_in(faces) if cue.kind == "smile"]
    assert spans == [(0, 2), (4, 5)]


def test_a_detector_can_tell_the_end_of_its_cue_later():
    interpreter, cues, ends = Interpreter(), [], []
    told = {60: Detection(2, 1, "hand.up", 1.5, ongoing=True), 125: Detection(4, 1, "hand.up", 1.5)}
    for n in range(150):
        situation = interpreter.update(n / 30, [face(n / 30), *filter(None, [told.get(n)])])
        cues += situation.cues
        ends += situation.cue_ends
    assert with_ends(cues, ends)[1:] == [Cue(2, 1, "hand.up", 1.5, 4, 1)]


def test_elan_files_keep_overlapping_cues_whole_and_link_their_video(tmp_path):
    cues = [Cue(1, 1, "tilt", 1, 6, 1), Cue(3, 1, "nod", 2, 3, 1), Cue(3, 1, "hand.wave", 2, 4, 1)]
    video = tmp_path / "films" / "é 1.mp4"
    write_elan(tmp_path / "a/a.eaf", without_overlaps(cue_tiers(cues)), "P01", video=video)
    document = Eaf(str(tmp_path / "a/a.eaf"))
    assert [document.get_annotation_data_for_tier(t) for t in ("head", "head 2", "hand")] == [
        [(1000, 6000, "tilt")],
        [(2000, 3000, "nod")],
        [(2000, 4000, "hand.wave")],
    ]
    (link,) = document.media_descriptors
    assert link["MEDIA_URL"] == f"file://{video}"
    assert (link["RELATIVE_MEDIA_URL"], link["MIME_TYPE"]) == ("../films/é 1.mp4", "video/mp4")


def test_a_film_keeps_the_trials_clock(tmp_path):
    pictures = [np.full((47, 63, 3), level, np.uint8) for level in (100, 200)]
    frames = [
        pack(ColorFrame("eye", time, assumed_camera(color), color))
        for time, color in zip((0.5, 1.3), pictures, strict=True)
    ]
    tone = np.sin(np.arange(8000, dtype=np.float32) / 5) / 2
    sound = [pack_sound(AudioBlock("ear", 1.5, 16000, tone), False)]
    recording = SimpleNamespace(
        header=SimpleNamespace(media=True, sensors=[SensorInfo("eye", 1)]),
        summary=SimpleNamespace(duration=2.0),
        items=lambda kind: iter(frames if kind is PackedFrame else sound),
    )
    assert write_film(recording, tmp_path / "a.mp4")
    levels = [round(frame.color.mean() / 100) for frame in read_video(tmp_path / "a.mp4")]
    assert levels == [0] * 15 + [1] * 24 + [2] * 22
    with av.open(tmp_path / "a.mp4") as container:
        loud = [f.time for f in container.decode(audio=0) if f.to_ndarray().std() > 0.2]
    assert (loud[0], loud[-1]) == pytest.approx((1.0, 1.45), abs=0.07)
