import io
import json

import pytest
from PIL import Image

import nodalong
from nodalong.learning.sources.recordings import from_recordings
from nodalong.learning.sources.study import from_study

MARKUP = "</textarea><img src=x onerror=alert(1)> & “é”"


def png():
    Image.new("RGB", (4, 4)).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def test_a_corrected_label_reaches_training_and_the_recording_is_unaltered(study, recorded):
    def labels():
        found = [*from_study(study, None).examples, *from_recordings([recorded], None)]
        return {example.label for example in found}

    before, instructed = recorded.read_bytes(), labels()
    for given, used in [("Angry", {"angry"}), ("unsure", {""}), ("", instructed)]:
        nodalong.correct_label(recorded, given)
        assert labels() == used
    assert recorded.read_bytes() == before
    with pytest.raises(nodalong.InputError, match="Did you mean 'angry'"):
        nodalong.correct_label(recorded, "angy")


def test_notes_stay_text_on_every_page(study, recorded, client):
    name = recorded.relative_to(study).as_posix()
    assert client.do("note", recording=name, time=1.5, text=MARKUP).status == 200
    assert client.do("redo", participant="P01", trial="1", reason=MARKUP).status == 200
    pages = [
        client.get("/review/trial", recording=name),
        client.get("/review/remarks", recording=name),
        client.get("/review/export", visit="P01"),
        client.get("/review", visit="P01"),
        client.get("/panel", participant="P01"),
    ]
    for page in pages:
        assert "&lt;img src=x" in page.text and "<img src=x" not in page.text
    assert "&lt;b&gt;Moods" in client.get("/").text


def test_a_walk_up_plays_back_with_its_emotion_and_its_reasons(tmp_path, client_of):
    nodalong.init_study(study := tmp_path / "walks")
    design = study / "study.yaml"
    design.write_text(design.read_text().replace("collect_only: 16", "collect_only: 0"))
    nodalong.enroll(study, {"sex": "male", "extraversion": 20}, consent=True)
    with nodalong.open_visit(study) as visit:
        name = (visit.folder / visit.run_next().file_name).relative_to(study).as_posix()
    with nodalong.serve_console(study) as serving:
        page = client_of(serving.url).get("/review/trial", recording=name).text
    assert "Emotion, fused" in page and '"reason":"emotion is' in page


def test_a_damaged_review_or_a_lost_recording_is_named_in_the_list(recorded, client):
    nodalong.add_note(recorded, 1, "x")
    (recorded.with_suffix(".review") / "review.json").write_text("{")
    page = client.get("/review", visit="P01")
    assert page.status == 200 and "review.json is damaged" in page.text
    recorded.unlink()
    page = client.get("/review", visit="P01")
    assert page.status == 200 and "has no recording" in page.text


def test_a_withdrawal_erases_what_reviewers_added(study, recorded):
    copy = study / "best.mcap"
    copy.write_bytes(recorded.read_bytes())
    for recording in (recorded, copy):
        nodalong.add_note(recording, 1, "secret", png())
    assert len(list(study.rglob("*.png"))) == 2
    nodalong.withdraw(study, "P01")
    assert not [*study.rglob("*.png"), *study.rglob("*.review")]


def test_an_erased_note_takes_its_snapshot_and_its_number_with_it(study, recorded):
    first = nodalong.add_note(recorded, 1, snapshot=png())
    nodalong.remove_note(recorded, first.number)
    second = nodalong.add_note(recorded, 2, "later")
    assert nodalong.review_of(recorded).remarks == [second]
    assert second.number != first.number and not list(study.rglob("*.png"))


def test_undo_brings_back_an_erased_note_whole_and_touches_no_other(study, recorded, client):
    name = recorded.relative_to(study).as_posix()
    first = nodalong.add_note(recorded, 1, MARKUP, png())
    client.do("remove-note", recording=name, number=1)
    second = nodalong.add_note(recorded, 2, "From a script, meanwhile")
    nodalong.correct_label(recorded, "sad")
    assert not list(study.rglob("*.png"))
    assert client.do("undo-note", recording=name, change="saved 2").status == 409
    for status in (200, 409):  # A second click undoes nothing more.
        assert client.do("undo-note", recording=name, change="erased 1").status == status
    review = nodalong.review_of(recorded)
    assert (review.remarks, review.label, review.format_version) == ([first, second], "sad", 1)
    assert [file.read_bytes() for file in study.rglob("*.png")] == [png()]

    client.do("remove-note", recording=name, number=1)
    nodalong.withdraw(study, "P01")
    assert client.do("undo-note", recording=name, change="erased 1").status == 400
    assert not list(study.rglob("*.review"))


def test_bad_notes_and_newer_reviews_are_refused(recorded):
    for bad in [(1, " "), (float("nan"), "x"), (1, "x" * 10_001), (1, "", b"<svg>")]:
        with pytest.raises(nodalong.InputError):
            nodalong.add_note(recorded, *bad)
    nodalong.add_note(recorded, 1, "x")
    file = recorded.with_suffix(".review") / "review.json"
    file.write_text(json.dumps({"format_version": 2, "remarks": "otherwise"}))
    with pytest.raises(nodalong.InputError, match="Upgrade"):
        nodalong.add_note(recorded, 1, "y")
