import pytest
from msgspec.structs import replace

import nodalong
from nodalong.core.cues import Cue
from nodalong.records.recording.writer import Recorder


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return nodalong.demo(
        out=tmp_path_factory.mktemp("runs"), answer="nod", fidelity="percepts"
    ).recording


def test_a_recording_whose_decisions_were_altered_fails_and_says_where(recording, tmp_path, cli):
    original = nodalong.Recording(recording)
    nod = next(cue for cue in original.items(Cue) if cue.kind == "nod")
    with Recorder(tmp_path / "altered.mcap", original.header) as altered:
        for tick, item in original.entries():
            altered.write(tick, replace(item, kind="shake") if item == nod else item)
    done = cli("replay", "altered.mcap")
    assert done.returncode == 1
    assert f"differs at {nod.time:.2f} s" in done.stdout
    assert "recorded: Cue (kind 'shake')\n  replayed: Cue (kind 'nod')" in done.stdout


def test_a_higher_threshold_shows_the_nod_missed_and_the_question_put_again(recording, tmp_path):
    (tmp_path / "strict.yaml").write_text("interpreter: {nod_deg: 40}")
    result = nodalong.replay(recording, settings=tmp_path / "strict.yaml")
    assert not result.identical
    assert any(line.startswith("-") and line.endswith("nod") for line in result.changes)
    assert any(line.startswith("+") and "Just nod" in line for line in result.changes)


def test_a_reworded_dialog_is_timed_by_the_simulated_robot(recording, tmp_path):
    (tmp_path / "short.yaml").write_text("steps: [{say: One. Two.}]")
    one, two = nodalong.replay(recording, dialog=tmp_path / "short.yaml").said[-2:]
    assert (one.text, two.text) == ("One.", "Two.")
    assert one.start_s < one.end_s <= two.start_s


def test_a_recording_cut_by_a_crash_replays_as_far_as_it_goes(recording, tmp_path):
    content = recording.read_bytes()
    (tmp_path / "cut.mcap").write_bytes(content[: len(content) * 3 // 4])
    result = nodalong.replay(tmp_path / "cut.mcap")
    assert result.identical and not result.complete
    assert 0 < result.decisions < nodalong.replay(recording).decisions


def test_perceiving_without_images_says_why_it_cannot(recording):
    with pytest.raises(nodalong.InputError, match="--keep-media"):
        nodalong.replay(recording, perceive=True)
