import csv

import av
import numpy as np
import pytest

import nodalong
from nodalong.api.analysis.findings import speaker_among
from nodalong.core.percepts import Face
from nodalong.files.sound import RATE
from tests.files.test_sound import write
from tests.perception.voice.speakers import in_quiet, said


def rows_of(path):
    with path.open(newline="", encoding="utf-8-sig") as table:
        return list(csv.DictReader(table))


def test_a_folder_of_sound_gives_a_row_for_each_file_and_utterance(tmp_path):
    (folder := tmp_path / "in").mkdir()
    twice = in_quiet(10, (0.5, said("angry")), (6, said("angry")))
    write(folder / "angry.flac", [twice, twice], RATE, "flac")
    write(folder / "quiet.wav", [in_quiet(2)], RATE, "pcm_s16le")
    (folder / "broken.mp3").write_text("not sound")
    result = nodalong.analyze(folder, tmp_path / "out")
    angry, quiet = rows_of(result.summary)
    assert (angry["person"], angry["emotion"], angry["emotion_from"]) == ("1", "angry", "voice")
    assert float(angry["start_s"]) == pytest.approx(0.5, abs=0.3)
    assert (quiet["person"], quiet["emotion"], quiet["p_angry"]) == ("", "", "")
    assert [row["emotion"] for row in rows_of(result.frames)] == ["angry", "angry"]
    assert list(result.failed) == [(folder / "broken.mp3").as_posix()]
    assert "No speech was heard" in (page := result.report.read_text(encoding="utf-8"))
    assert "0 utterances · 2.0 s" in page


def test_a_voice_out_of_view_in_a_video_is_a_person(tmp_path):
    with av.open(str(tmp_path / "dark.mkv"), "w") as container:
        video = container.add_stream("mpeg4", 2, width=64, height=48)
        track = container.add_stream("flac", RATE, layout="mono")
        for _ in range(8):
            container.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), np.uint8))))
        frame = av.AudioFrame.from_ndarray(said("angry")[None], format="fltp", layout="mono")
        frame.sample_rate, frame.pts = RATE, RATE
        container.mux([*video.encode(None), *track.encode(frame), *track.encode(None)])
    (row,) = rows_of(nodalong.analyze(tmp_path / "dark.mkv", tmp_path / "out").summary)
    assert (row["emotion"], row["emotion_from"]) == ("angry", "voice")
    assert float(row["start_s"]) == pytest.approx(1, abs=0.1)


def test_the_speaker_is_whoever_moves_their_mouth():
    def track(opening):
        return [
            Face(i / 10, 0, (1, 0, 1), 0, 0, 0, 0, action_units={"AU25": opening(i)})
            for i in range(40)
        ]

    faces = {1: track(lambda i: 3 if i < 20 else i % 2), 2: track(lambda i: i % 2 * (i < 20))}
    assert [speaker_among(faces, start, start + 1.5) for start in (0, 2, 5)] == [2, 1, None]


@pytest.mark.parametrize(("name", "codec"), [("a.webm", "libopus"), ("a.mp4", "aac")])
def test_a_video_file_with_no_picture_is_read_as_sound(tmp_path, name, codec):
    path = write(tmp_path / name, [said("neutral")], RATE, codec)
    analysis = nodalong.analyze(path, tmp_path / "out")
    assert (analysis.people, analysis.failed) == (1, {})
