import csv
import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from pympi import Eaf
from scipy.stats import binomtest

import nodalong
from nodalong.records.elan import Annotation, write_elan
from nodalong.reports.study.results import Results, wilson_interval
from nodalong.reports.study.tidy import StudyData
from nodalong.studies.visit import Visit

HOSTILE = "=1+1 <script>alert(1)</script>"
DESIGN = {
    "participants": 4,
    "trials": 2,
    "conditions": ["happy", "sad"],
    "protocol": {"kind": "walk-up", "stand_s": 2, "leave_s": 0},
    "collect_only": 1,
    "forms": {"after_trial": [{"items": {"self_reported": "Felt?"}}]},
    "analysis": {
        "methods": {"hybrid-forest": {"trees": 3}, "gait-svm": None},
        "compare": {"X": 0.8},
    },
}


@pytest.fixture(scope="module")
def rehearsed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results") / "walks"
    folder.mkdir()
    (folder / "study.yaml").write_text(json.dumps(DESIGN))
    return folder, nodalong.rehearse_study(folder, jobs=1)


@pytest.fixture
def study(rehearsed, tmp_path):
    return Path(shutil.copytree(rehearsed[1].study, tmp_path / "copy"))


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_rehearsal_leaves_the_study_untouched(rehearsed):
    folder, done = rehearsed
    assert [path.name for path in folder.iterdir()] == ["study.yaml"]
    assert (done.trials, done.participants) == (8, ["P01", "P02", "P03", "P04"])
    recorded = sum(nodalong.Recording(p).summary.duration for p in done.study.rglob("*.mcap"))
    assert done.simulated_s == pytest.approx(recorded, abs=0.1)
    assert done.lab_time.total_h * 3600 > done.simulated_s


def test_a_rehearsal_is_the_same_on_two_cores_and_on_a_cluster(design):
    distributed = pytest.importorskip("distributed")
    folder = design(rehearsal={"mishaps": 0.5})
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        ways = [{"jobs": 1}, {"jobs": 2}, {"scheduler": cluster.scheduler_address}]
        folders = {nodalong.rehearse_study(folder, **way).study for way in ways}
    first, second, third = (
        [(t.file_name, t.facts) for _, log in nodalong.open_study(f).visits() for t in log.takes]
        for f in folders
    )
    assert first == second == third and len(first) > 4


def test_the_report_agrees_with_evaluate_and_keeps_text_as_text(study):
    with nodalong.open_visit(study, "P01") as visit:
        visit.skip(2, HOSTILE)
    made = nodalong.report_study(study, jobs=1)
    alone = nodalong.evaluate("gait-svm", study, folds=4)
    assert (made.methods[1].uar, alone.examples, alone.simulated) == (alone.uar, 7, True)
    page = made.report.read_text(encoding="utf-8")
    assert "Everyone here is simulated" in page
    assert "<script>" not in page and "&lt;script&gt;" in page
    tables = made.report.parent / "tables"
    assert [r["people"] for r in rows_of(tables / "methods.csv")] == ["simulated", "simulated", ""]
    assert sum(int(row["count"]) for row in rows_of(tables / "carry-over.csv")) == 3
    figures = list(made.report.parent.glob("figures/*.svg"))
    assert len(figures) >= 6
    assert all(ElementTree.parse(path).getroot().tag.endswith("svg") for path in figures)


def test_a_report_reads_each_trial_once_for_its_measures_and_its_methods(study, monkeypatch):
    read, messages = [], nodalong.Recording._messages
    monkeypatch.setattr(
        nodalong.Recording, "_messages", lambda self: read.append(self.path) or messages(self)
    )
    made = nodalong.report_study(study, jobs=1)
    assert len(read) == len(set(read)) == 8 and all(each.uar is not None for each in made.methods)
    assert all(row["distance_m"] for row in rows_of(made.report.parent / "tables/trials.csv"))


def test_a_yes_to_an_unsure_robot_confirms_nothing(study):
    data = StudyData(nodalong.open_study(study))
    for person, take in data.trials:
        guess, answer = ("sad", "no") if person.id == "P01" else ("unsure", "yes")
        take.facts.variables.update(emotion=guess, confirmed=answer)
    assert [row["said_yes"] for row in Results(data, []).sheets["by-condition"].rows] == [0, 0]


def test_before_any_data_the_report_is_the_ethics_sheet(design):
    folder = design(conditions={"happy": {"prompt": "Skip to me!"}, "sad": None})
    made = nodalong.report_study(folder)
    lines = {r["line"]: r["when"] for r in rows_of(made.report.parent / "tables/lines.csv")}
    assert made.report.name == "ethics.html"
    assert (lines["Skip to me!"], lines["Please walk up to me."]) == ("happy", "sad")
    assert lines["You look angry today. Is that right?"] == "any trial"
    stored = {r["signal"]: r["stored"] for r in rows_of(made.report.parent / "tables/signals.csv")}
    assert (stored["Skeleton"], stored["Sound"]) == ("yes", "no")
    assert stored["Facial expression"] == stored["Emotion in the voice"] == "yes"
    nodalong.report_study(design(protocol="conversation", collect_only=0))
    stored = {r["signal"]: r["stored"] for r in rows_of(made.report.parent / "tables/signals.csv")}
    assert (stored["Action units"], stored["Facial expression"]) == ("yes", "no")


def test_each_kind_of_label_can_be_learned(study):
    with nodalong.open_visit(study, "P01") as visit:
        visit.redo(1, "again")
        visit.run_next()
        visit.report({"self_reported": "Anger"})
    nodalong.exclude(study, "P04", "knew the aim")
    kept = {p.id: log.trials for p, log in nodalong.open_study(study).visits()}
    told, felt = (
        nodalong.load_dataset(study, nodalong.DataOptions(label))
        for label in ("instructed", "self-reported")
    )
    assert (len(told.examples), told.people) == (6, ("P01", "P02", "P03"))
    assert (told.examples[0].label, felt.examples[0].label) == (
        kept["P01"][0].slot.condition,
        "angry",
    )
    with pytest.raises(nodalong.InputError, match="belongs to a study"):
        nodalong.load_dataset(study / "participants")
    take = kept["P02"][1]
    for guess, answer, label in (("sad", "yes", "sad"), ("sad", "no", ""), ("unsure", "yes", "")):
        take.facts.variables.update(emotion=guess, confirmed=answer)
        assert take.labels["confirmed"] == label


def test_exports_are_tidy_and_safe_in_a_spreadsheet(study):
    nodalong.exclude(study, "P04", HOSTILE)
    out = nodalong.export_study(study, jobs=1).exports
    assert [row["participant"] for row in rows_of(out / "trials.csv")] == sorted(
        ["P01", "P02", "P03"] * 2
    )
    assert rows_of(out / "exclusions.csv")[-1]["reason"] == f"'{HOSTILE}"
    document = Eaf(str(out / "elan/P01-trial-02.eaf"))
    phases = [text for *_, text in sorted(document.get_annotation_data_for_tier("phase"))]
    assert phases[:4] == ["prompt", "walk", "stand", "respond"]
    assert {"robot speech", "head", "emotion"} <= set(document.get_tier_names())


def test_annotations_on_a_tier_never_overlap(tmp_path):
    spans = [Annotation(0, 2, "a\x00<"), Annotation(1, 1, "b"), Annotation(1, 3, "c")]
    write_elan(tmp_path / "a.eaf", {"t": spans}, "P01")
    found = sorted(Eaf(str(tmp_path / "a.eaf")).get_annotation_data_for_tier("t"))
    assert found == [(0, 1000, "a<"), (1000, 1001, "b"), (1001, 3000, "c")]


def test_a_withdrawal_leaves_no_trace_and_names_the_models(study, tmp_path, design):
    model = tmp_path / "elsewhere" / "model.npz"
    nodalong.train("hybrid-forest", study, model, options={"trees": 3}, folds=0)
    nodalong.export_study(study, jobs=1)
    nodalong.report_study(study, jobs=1)
    (study / "notes-p01.txt").write_text("nervous")
    shutil.copy(next(study.glob("participants/P01/*/*.mcap")), study / "best.mcap")
    assert nodalong.withdraw(study, "P01").models == [model]
    for path in study.rglob("*"):
        assert "p01" not in path.name.lower()
        assert path.is_dir() or b'"P01"' not in path.read_bytes()
    assert not (study / "exports").exists() and not (study / "report").exists()
    assert nodalong.study_status(study).trials == 6

    folder = design(model=str(model), trials=1)
    nodalong.enroll(folder, {}, consent=True)
    with nodalong.open_visit(folder) as visit:
        header = nodalong.Recording(visit.folder / visit.run_next().file_name).header
    assert header.models["hybrid-forest"] == nodalong.load_recogniser(model).model.sha256


def test_a_withdrawal_takes_the_id_out_of_others_reasons_and_notes(design):
    folder = design(trials=1)
    for _ in range(2):
        nodalong.enroll(folder, {}, consent=True)
    with nodalong.open_visit(folder, "P02", amend="as P01 asked") as visit:
        nodalong.add_note(visit.folder / visit.run_next().file_name, 1, "p01 is in view")
        visit.skip(1, "P01 walked in, and P011")
        visit.pause("for P01")
    nodalong.exclude(folder, "P02", "talked to P01")
    (folder / "diary.txt").write_text("Tuesday: P01 came late")
    assert nodalong.withdraw(folder, "P01").mentions == [folder / "diary.txt"]
    assert nodalong.study_status(folder).participants[0].gaps == [
        "trial-01 was given up ([withdrawn] walked in, and P011)"
    ]


def test_the_wilson_interval_matches_scipy():
    expected = binomtest(16, 20).proportion_ci(method="wilson")
    assert wilson_interval(16, 20) == pytest.approx(tuple(expected), abs=1e-4)


def test_a_rehearsal_that_was_cut_short_goes_on(design, monkeypatch):
    folder = design()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Visit, "_after", lambda *_: 1 / 0)
        nodalong.rehearse_study(folder, jobs=1)
    (first,) = folder.parent.rglob("*.mcap")
    done = nodalong.rehearse_study(folder, jobs=1)
    assert first.is_relative_to(done.study)
    assert (done.trials, len(list(done.study.rglob("*.mcap")))) == (4, 4)
