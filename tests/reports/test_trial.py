import base64
import io
import json
import re

import av
import numpy as np
import pytest

from nodalong.core.actions import Compute, Progress, Say
from nodalong.core.cues import Cue, Meaning
from nodalong.core.decisions import Command, Outcome, Phase, Step
from nodalong.core.geometry import Camera, Pose
from nodalong.core.percepts import EmotionScores, Face, Heard, Observation
from nodalong.core.samples import ColorFrame, ThermalFrame
from nodalong.core.truth import TrueAct
from nodalong.records.recording.header import Header, SensorInfo
from nodalong.records.recording.media import pack
from nodalong.records.recording.writer import Recorder
from nodalong.reports.charts import Span
from nodalong.reports.transcript import choices, transcript
from nodalong.reports.trial import write_trial_report
from nodalong.runtime.transcript import Transcript

CAMERA = Camera.with_field_of_view(64, 48, 1.0, Pose())
HOSTILE = "</script><b>Ready?"
LANDMARKS = np.array([[10.0, 5.0], [30.0, 45.0], [20.0, 10.0]])
EVENTS = {
    0: [Phase(0, "stand"), Command(0, 1, Say(HOSTILE)), Command(0, 2, Say("Dropped"))],
    6: [Progress(0.2, 1, "running")],
    30: [Cue(1, 1, "nod", 0.6, 1, 0.9), Meaning(1, 1, "agree", 0.6, 0.9, ("nod",))],
    33: [Step(1.1, "ask/yes", "they agreed"), Progress(1.1, 1, "cancelled")],
    34: [Progress(1.1, 2, "cancelled"), TrueAct(0.5, "visitor", "nod", 1.2)],
    40: [Observation("kinect", 1.3, (EmotionScores(1.3, 1, "gait", "sad", {"sad": 0.8}),))],
    60: [Outcome(2, "left_early", "nobody is there")],
}


def record(path, media):
    sensors = (SensorInfo("camera", 30, (64, 48)),)
    with Recorder(path, Header(41, {}, {}, {}, {}, "kinematic", sensors, 30, False, media)) as out:
        for tick in range(61):
            time = tick / 30
            if media:
                grey = np.full((48, 64, 3), 4 * tick, np.uint8)
                out.write(tick, pack(ColorFrame("camera", time, CAMERA, grey)))
                out.write(tick, pack(ColorFrame("scene", time, CAMERA, 255 - grey)))
                out.write(tick, pack(ThermalFrame("thermal", time, CAMERA, np.full((48, 64), 30))))
            face = Face(time, 1, (1, 0, 1.6), 0, 0, 0, tick / 100, 1, (10, 5, 20, 40), LANDMARKS)
            for item in (Observation("camera", time, (face,)), *EVENTS.get(tick, ())):
                out.write(tick, item)
    return path


def report(recording):
    write_trial_report(recording, recording.with_suffix(".html"))
    page = recording.with_suffix(".html").read_text(encoding="utf-8")
    return page, json.loads(re.search(r'application/json">(.*?)</script>', page)[1])


def test_each_frame_of_the_video_matches_its_marks(tmp_path):
    page, player = report(record(tmp_path / "a.mcap", media=True))
    scene, camera, thermal = player["views"]
    assert (scene["kind"], camera["kind"], thermal["kind"]) == ("scene", "camera", "thermal")
    film = base64.b64decode(re.search(r'video/mp4;base64,([^"]+)', page)[1])
    with av.open(io.BytesIO(film)) as container:
        frames = [(frame.time, frame.to_ndarray(format="rgb24")) for frame in container.decode()]
    assert len(frames) == 31
    for index, (time, image) in enumerate(frames):
        (mark,) = player["marks"]["camera"][str(index)]
        assert time == pytest.approx(index / player["rate"])
        assert image[camera["tile"][1] + 24].mean() == pytest.approx(400 * mark["smile"], abs=3.5)


def test_without_media_there_are_landmarks_and_no_pictures(tmp_path):
    page, player = report(record(tmp_path / "a.mcap", media=False))
    assert "base64," not in page
    assert [view["tile"] for view in player["views"]] == [None, None]
    (mark,) = player["marks"]["camera"]["0"]
    points = np.frombuffer(base64.b64decode(mark["points"]), np.uint8).reshape(-1, 2) / 255
    np.testing.assert_allclose(
        mark["bounds"][:2] + points * mark["bounds"][2:], LANDMARKS, atol=0.1
    )


def test_the_page_tells_what_happened_and_needs_nothing_else(tmp_path):
    page, player = report(record(tmp_path / "a.mcap", media=False))
    spoken = [
        (line["text"], line["start"], line["end"], line["detail"]) for line in player["speech"]
    ]
    assert spoken == [(HOSTILE, 0.2, 1.1, "cut short"), ("Dropped", 0, 0, "never began")]
    for text in ("Left early", "they agreed", "from nod", "Ground truth", "Emotion, gait", ">41<"):
        assert text in page
    assert HOSTILE not in page
    assert not re.search(r"https?://", page)


def test_a_failed_computation_is_not_the_robots_failure():
    events = [Command(0, 1, Compute("draw")), Progress(1, 1, "failed", "ZeroDivisionError")]
    told = Transcript()
    for event in events:
        told(0, event)
    assert told.lines == [(1, "compute", "draw failed: ZeroDivisionError")]
    assert [(row.tone, row.text) for row in transcript(events, [])] == [("compute", "draw failed")]


def test_an_outcome_is_told_without_a_steps_path():
    ends = Outcome(1, "declined", "reached main/2-ask/no/2-end"), Outcome(2, "stopped", "Ctrl-C")
    assert [row.detail for row in transcript(ends, [])] == ["the dialog ended it", "Ctrl-C"]
    told = Transcript()
    for end in ends:
        told(0, end)
    assert [line.text for line in told.lines] == [
        "declined: the dialog ended it",
        "stopped: Ctrl-C",
    ]


def test_the_reasons_for_an_answer_leave_out_counting_and_repeats():
    steps = [
        Step(1, "main/1-choose/sad", "emotion is 'sad'"),
        Step(2, "main/3-repeat/round", "round 1"),
        Step(2, "check/1-choose/sad, angry", "emotion is 'sad'"),
        Step(2, "check/2-ask"),
        Heard(4, 1, "Pardon?"),
        Step(4, "check/2-ask", "the turn is over"),
        Step(5, "check/2-ask", "no answer: retry 1 of 2"),
        Step(8, "check/2-ask/yes", "nod at 7.5 s meant agree"),
    ]
    said = {1: "Hello.", 2: "Are you sad?", 5: "Please nod.", 8: "I thought so."}
    speech = [Span(at, at + 1, text, "speech") for at, text in said.items()]
    assert [(e.before, e.heard, e.branch, e.after) for e in choices(steps, speech)] == [
        ("", "", "sad", "Hello. Are you sad?"),
        ("Are you sad?", "Pardon?", "", "Please nod."),
        ("Please nod.", "", "yes", "I thought so."),
    ]
    nods = [Meaning(at + 0.4, 1, "agree", at, 0.6, ("nod",)) for at in (1.2, 3.1, 7.5)]
    assert [e.ignored for e in choices(steps + nods, speech)] == ["", "nod at 3.1 s", ""]


@pytest.mark.parametrize("kept", [0.1, 0.4])
def test_a_recording_that_was_cut_short_says_so(tmp_path, kept):
    whole = record(tmp_path / "a.mcap", media=True).read_bytes()
    (tmp_path / "cut.mcap").write_bytes(whole[: int(kept * len(whole))])
    page, player = report(tmp_path / "cut.mcap")
    assert "recording was cut short" in page
    assert player["duration"] < 2
