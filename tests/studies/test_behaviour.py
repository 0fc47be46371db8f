import csv
import json
from datetime import datetime
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

import nodalong
from nodalong.core.actions import Progress, Say
from nodalong.core.cues import Cue, CueEnd
from nodalong.core.decisions import Command, Outcome, Phase, Step
from nodalong.core.inbox import OperatorInput
from nodalong.core.percepts import Face, Observation, VoiceActivity
from nodalong.records.recording import writer
from nodalong.records.recording.header import ClockAnchor
from nodalong.reports.study.figures import grid
from nodalong.studies.behaviour import BehaviourLog

DIALOG = {
    "parts": {"story": [{"do": "aside"}], "aside": ["Once."]},
    "steps": [{"do": "story"}, {"ask": "Tea or {drink}?", "name": "offer", "retries": 0,
              "timeout": 2, "store": "choice", "words": {"tea": "Tea.", "milk": "Milk."}}],
    "variables": {"drink": "milk"},
}  # fmt: skip


def faces(start, end, person=1, x=1.5):
    times = (start + n / 10 for n in range(round(10 * (end - start)) + 1))
    return [Observation("camera", t, (Face(t, person, (x, 0, 1.6), 0, 0, 0, 0),)) for t in times]


def cue(kind, start, end, person=1):
    return [
        Cue(start + 0.5, person, kind, start, start + 0.5, 1),
        CueEnd(end, person, kind, start, end),
    ]


def said(number, text, start, end):
    return [
        Command(start, number, Say(text)),
        Progress(start, number, "running"),
        Progress(end, number, "done"),
    ]


def voice(start, end):
    return [
        Observation(
            "ears", end, (VoiceActivity(start, None, True), VoiceActivity(end, None, False))
        )
    ]


def measured(*items):
    """A minute: the story takes the first half, and the question the second."""
    steps = [Step(0, "main/1-do"), Step(0, "story"), Step(0, "story/1-do"), Step(0, "aside")]
    steps += [Step(0, "aside/1-say"), Step(30, "main/offer"), Step(40, "main/offer/tea")]
    log = BehaviourLog()
    for item in (
        Phase(0, "respond"),
        Cue(0, 1, "arrive", 0, 0, 1),
        *steps,
        *items,
        Outcome(60, ""),
    ):
        log(round(30 * item.time), item)
    return log.measure(nodalong.Dialog.model_validate(DIALOG), 0.2).parts


def test_each_measure_is_what_was_done():
    parts = measured(
        *faces(0, 60), *faces(0, 60, person=2, x=3),
        *cue("nod", 5, 6), *cue("nod", 50, 51), *cue("smile", 10, 16), *cue("look_away", 42, 45),
        *said(1, "Once.", 1, 20), *said(2, "Tea or milk?", 31, 33),
        *voice(8, 11), *voice(33.75, 36.75),
        OperatorInput(20.5, "cue", "nod"), *cue("nod", 20, 21),
    )  # fmt: skip
    assert parts[""] == pytest.approx(
        {"duration_s": 60, "seen_share": 1, "response_latency_s": 0.75, "nods_per_min": 2}
        | {"smiles_per_min": 1, "smiling_share": 0.1, "looking_share": 0.95, "talking_share": 0.1}
        | {"distance_m": 1.5, "interruptions": 1, "questions": 1, "unanswered": 0}
    )
    assert parts["story"] == parts["aside"]
    assert (parts["story"]["smiling_share"], parts["story"]["response_latency_s"]) == (0.2, None)
    assert (parts["offer"]["looking_share"], parts["offer"]["interruptions"]) == (0.9, 0)


def test_someone_unseen_has_no_values_and_rates_are_of_the_time_seen():
    parts = measured(
        *faces(0, 10), *faces(12, 22, person=7), *faces(0, 60, 2, 3), *cue("nod", 5, 6)
    )
    assert (parts[""]["seen_share"], parts[""]["nods_per_min"]) == pytest.approx((1 / 3, 3))
    empty = {name for name, value in parts["offer"].items() if value is None}
    assert parts["offer"].keys() - empty == {"duration_s", "seen_share", "questions", "unanswered"}


def talk(design, **changes):
    study = {"protocol": "conversation", "dialog": "talk.yaml", "collect_only": 0}
    folder = design(**study | {"conditions": ["a", "b"]} | changes)
    (folder / "talk.yaml").write_text(json.dumps(DIALOG))
    return folder


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def test_rehearsed_people_answer_in_words_and_the_walk_ups_columns_are_gone(design):
    done = nodalong.rehearse_study(talk(design, rehearsal={"people": {"still": 1}}), jobs=1)
    assert (done.questions, done.unanswered) == (4, 0)
    trials = rows_of(nodalong.export_study(done.study, jobs=1).exports / "trials.csv")
    assert {row["dialog_choice"] for row in trials} == {"tea", "milk"}
    assert not trials[0].keys() & {"instructed", "guess", "guess_told", "confirmed"}


def test_the_rigs_people_are_rehearsed_and_their_silence_is_reported(design):
    mute = {"route": "stand", "stop": 2, "reactions": [{"question": True, "do": "nothing"}]}
    rig = {"sensors": {"camera": "simulated-camera"}, "people": [mute]}
    done = nodalong.rehearse_study(talk(design, rig=rig), jobs=1)
    assert done.unreached == {"talk.yaml": ["main/offer/tea", "main/offer/milk"]}
    report = nodalong.report_study(done.study, jobs=1).report
    assert "4 of 4 questions got no answer, in 4 of 4 trials" in report.read_text(encoding="utf-8")
    assert [row["answered"] for row in rows_of(report.parent / "tables/by-condition.csv")] == [
        "0"
    ] * 2
    distances = {row["distance_m"] for row in rows_of(report.parent / "tables/trials.csv")}
    assert all(1.6 < float(metres) < 2.4 for metres in distances)


def test_the_wizard_template_rehearses_with_its_parts_and_latencies(tmp_path):
    nodalong.init_study(tmp_path / "oz", "wizard")
    file = tmp_path / "oz" / "study.yaml"
    file.write_text(file.read_text("utf-8").replace("participants: 40", "participants: 4"), "utf-8")
    made = nodalong.report_study(nodalong.rehearse_study(file.parent, jobs=1).study, jobs=1)
    assert "between-participants ANOVA (N = 4)" in made.results["felt_heard"]
    rows = rows_of(made.report.parent / "tables/behaviour.csv")
    assert {row["part"] for row in rows} == {"", "story", "follow-up"}
    assert any(row["response_latency_s"] for row in rows if row["part"] == "story")


def test_events_have_true_ends_and_utc(design, monkeypatch):
    smile = {"at": 1, "do": "smile", "hold": 3}
    cast = [{"route": "stand", "population": "still", "reactions": [smile]}]
    folder, opened = talk(design, rehearsal={"cast": cast}), writer.Recorder.__init__

    def anchored(self, path, header, *more, **options):
        opened(self, path, replace(header, anchor=ClockAnchor(1e9 + 0.125, 0)), *more, **options)

    monkeypatch.setattr(writer.Recorder, "__init__", anchored)
    with nodalong.open_visit(folder, nodalong.enroll(folder, {}, consent=True).id) as visit:
        visit.run_next()
    exports = nodalong.export_study(folder, jobs=1).exports
    assert rows_of(exports / "trials.csv")[0]["started_utc"] == "2001-09-09T01:46:40.125Z"
    (event,) = (row for row in rows_of(exports / "events.csv") if row["value"] == "smile")
    assert float(event["end_s"]) > float(event["detected_s"]) + 2
    seconds = datetime.fromisoformat(event["end_utc"]).timestamp() - 1e9 - 0.125
    assert seconds == pytest.approx(float(event["end_s"]), abs=1e-5)


def test_a_long_axis_title_fits_in_its_figure():
    title = "instructed or corrected"
    figure = ElementTree.fromstring(grid("C", (title, "abc"), ("judged", "a"), [[1]] * 3))
    (text,) = (each for each in figure if each.text == title)
    middle, half = float(text.get("transform").split()[1].rstrip(")")), 3.2 * len(title)
    assert middle - half > 16 and middle + half < float(figure.get("height"))
