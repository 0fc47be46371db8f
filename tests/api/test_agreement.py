"""Agreement between codings, against counts made by brute force and by scikit-learn."""

import json
from pathlib import Path

import numpy as np
import pytest
from pympi import Eaf
from sklearn.metrics import cohen_kappa_score

import nodalong
from nodalong import InputError
from nodalong.learning.agreement import CodedPair, cohen_kappa, event_kappa, frame_table
from nodalong.learning.taught.labels import read_marks
from nodalong.records.codings import CodedEvent, read_codings
from nodalong.records.elan import Annotation, write_elan
from tests.api.test_analyze import in_empty_folder, openface, table, video  # noqa: F401

EVENTS = [("nod", 1.0, 2.0), ("smile", 1.5, 6.0), ("cough", 7.0, 7.0)]
AGGREGATED = """Observation id,Media file name,Subject,Behavior,Behavior type,Start (s),Stop (s)
one,C:\\films\\talk.mp4,Ada,nod,STATE,1.000,2.000
one,C:\\films\\talk.mp4,Ada,smile,STATE,1.500,6.000
one,C:\\films\\talk.mp4,Ada,cough,POINT,7.000,7.000
"""
TABULAR = """Observation id\tSubject\tBehavior\tModifier #1\tBehavior type\tTime\tMedia file name
one\tAda\tnod\t\tSTART\t1,000\ttalk.mp4
one\tAda\tsmile\twide\tSTART\t1,5\ttalk.mp4
one\tAda\tnod\t\tSTOP\t2,000\ttalk.mp4
one\tAda\tsmile\twide\tSTOP\t6,000\ttalk.mp4
one\tAda\tcough\t\tPOINT\t7,000\ttalk.mp4
"""
PROJECT = json.dumps(
    {
        "behaviors_conf": {
            code: {"code": code, "type": "State event" if start < end else "Point event"}
            for code, start, end in EVENTS
        },
        "observations": {
            "one": {
                "file": {"1": ["/films/talk.mp4"], "2": []},
                "events": [[t, "Ada", code, "", ""] for code, *ts in EVENTS for t in set(ts)],
            }
        },
    }
)


def elan(name, events, video=None):
    tiers = {f"t{n}": [Annotation(start, end, text)] for n, (text, start, end) in enumerate(events)}
    write_elan(Path(name), tiers, "Ada", video=video)
    return name


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", AGGREGATED), ("a.tsv", TABULAR), ("a.boris", PROJECT)]
)
def test_boris_files_are_read(name, text):
    Path(name).write_text(text)
    Path("talk.mp4").touch()
    (coding,) = read_codings(Path(name))
    assert coding.events == [CodedEvent(*event, "Ada") for event in EVENTS]
    assert coding.name == "talk" and coding.video.samefile("talk.mp4")


def test_elans_offset_references_and_empty_annotations_are_read():
    document = Eaf()
    document.add_linked_file("file:///gone/talk.mp4", None, "video/mp4", 500)
    document.add_linguistic_type("about", "Symbolic_Association", timealignable=False)
    document.add_tier("nod")
    document.add_tier("size", "about", "nod")
    document.add_annotation("nod", 1000, 2000, "")
    document.add_ref_annotation("size", "nod", 1500, "large")
    document.to_file("a.eaf")
    (coding,) = read_codings(Path("a.eaf"))
    assert [event[:3] for event in coding.events] == [("nod", 1.5, 2.5), ("large", 1.5, 2.5)]


def test_two_coders_differ_in_each_way_and_the_page_shows_where():
    film = Path(video("talk.mp4", [np.full((480, 640, 3), 90, np.uint8)] * 15))
    both = [("nod", 0, 1), ("smile", 0.1, 1), ("nod", 20, 21)]
    first = [*both, ("<b>", 0.2, 0.4), ("nod", 6, 7), ("smile", 9, 10), ("nod", 30.3, 30.3)]
    second = [*both, ("Nod", 4, 5), ("shake", 6, 7.1), ("smile", 9, 12), ("nod", 29, 30)]
    result = nodalong.agreement(elan("a.eaf", first, film), elan("b.eaf", second), "out")
    nods = result.labels["nod"]
    assert (nods.first, nods.second, nods.matched, nods.precision) == (4, 4, 3, 0.75)
    kinds = [row["kind"] for row in table("disagreements")]
    assert kinds == ["first only", "second only", "label", "timing"]
    assert result.event_kappa < result.event_kappa_linked < 1
    page = result.report.read_text(encoding="utf-8")
    assert page.count("data:image/jpeg") == 4 and "<b><b>" not in page
    same = nodalong.agreement("a.eaf", "a.eaf", "out")
    assert (same.event_kappa, same.overall.frame_kappa, same.disagreements) == (1, 1, 0)


def test_our_cues_are_compared_on_what_the_coder_coded(tmp_path, cli):
    openface(tmp_path / "in/talk.csv")
    openface(tmp_path / "in/uncoded.csv", 1)
    nodalong.analyze("in", "out")
    elan("coder/talk.eaf", [("No", 2, 3), ("nod", 0.5, 1), ("scratch", 0, 1)])
    done = cli("agreement", "out", "coder", "--map", "no=shake", "--person", "1=Ada", "--json")
    labels = json.loads(done.stdout)["labels"]
    assert {name: each["recall"] for name, each in labels.items()} == {"nod": 0, "shake": 1}
    assert labels["shake"]["frame_kappa"] > 0.8 and "uncoded" in done.stderr


def test_frame_kappa_is_cohens():
    rng = np.random.default_rng(0)
    spans = [np.sort(rng.integers(0, 40, (6, 2)) + np.arange(6)[:, None] * 30) for _ in "ab"]
    spans = [side + np.array([0, 1]) for side in spans]
    events = [[CodedEvent("x", a / 10, b / 10) for a, b in side] for side in spans]
    frames = [[any(a <= n < b for a, b in side) for n in range(250)] for side in spans]
    found = cohen_kappa(frame_table([CodedPair("v", *events, 25)], "x", 0.1))
    assert found == pytest.approx(cohen_kappa_score(*frames), abs=1e-4)


def test_event_kappa_is_zero_for_a_table_made_by_chance_alone():
    chance = np.outer([1, 2, 3], [4, 2, 1])
    chance[-1, -1] = 0
    assert event_kappa(chance) == pytest.approx(0, abs=1e-4)
    # By chance, each label meets itself twice, so kappa is (8 - 4) / (12 - 4).
    assert event_kappa(np.array([[4, 0, 1], [0, 4, 1], [1, 1, 0]])) == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (TABULAR.replace("STOP", "POINT"), {}, "line 2: this behavior starts and never stops"),
        (AGGREGATED.replace("6.000", "0.5"), {}, "line 3: an event cannot run from 1.5 s"),
        ("label,start_s\nwink,1\n", {}, "no label in common"),
        (AGGREGATED, {"labels": ["cuogh"]}, "Did you mean 'cough'"),
        (AGGREGATED, {"frame": 0}, "--frame must be"),
    ],
)
def test_what_cannot_be_compared_is_refused(text, options, message):
    Path("b.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        nodalong.agreement(elan("a.eaf", EVENTS), "b.csv", **options)


def test_videos_with_one_name_are_told_apart():
    for person in "P01", "P02":
        for folder in f"videos/{person}", "one", "other":
            Path(folder).mkdir(parents=True, exist_ok=True)
        (film := Path(f"videos/{person}/cam.mp4").absolute()).touch()
        elan(f"one/{person}.eaf", EVENTS[:2], film)
        elan(f"other/{person}.eaf", EVENTS[:1], film)
    nodalong.agreement("one", "other", "out", duration=10)
    assert [row["file"] for row in table("disagreements")] == ["P01/cam", "P02/cam"]


def test_a_corrected_file_outranks_the_later_analysis_beside_it():
    Path("coded").mkdir()
    (film := Path("cam.mp4").absolute()).touch()
    elan("coded/cam.eaf", [("hand.wave", 1, 2)], film)
    elan("coded/cam.new.eaf", [("hand.wave", 5, 6)], film)
    (marks,) = read_marks([Path("coded")], {}).values()
    assert [mark.start for mark in marks] == [1]
    assert nodalong.agreement("coded", "coded/cam.eaf", "out", duration=10).disagreements == 0
