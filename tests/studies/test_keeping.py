"""What a study keeps, erases and counts when files are added, changed or damaged."""

import csv
import json
import os
import shutil
import subprocess
import sys

import pytest

import nodalong
from nodalong import InputError
from nodalong.core.inbox import OperatorInput
from nodalong.records.study import folder as storage
from nodalong.reports.study import export
from tests.studies.conftest import SMALL

TAKE = "participants/P01/simulated/trial-01-take-1"
TALK = {"protocol": "conversation", "collect_only": 0, "dialog": "quiz.yaml"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keeping")
    changes = {"participants": 3, "analysis": {"methods": {"gait-svm": None}}}
    (folder / "study.yaml").write_text(json.dumps(SMALL | changes | {"protocol": "walk-up"}))
    for _ in range(3):
        with nodalong.open_visit(folder, nodalong.enroll(folder, {}, consent=True).id) as visit:
            nodalong.run_visit(visit)
    return folder


@pytest.fixture
def study(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "study")


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write(path, text="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_coding_in_place_outlasts_exports_and_other_peoples_withdrawal(study):
    out = nodalong.export_study(study, jobs=1).exports
    own = [write(out / "elan/P02-trial-01.eaf"), write(study / "report/chapter.tex")]
    theirs = write(out / "elan/P01-trial-01.eaf")
    nodalong.export_study(study, jobs=1)
    nodalong.report_study(study, jobs=1)
    assert len(list(out.glob("elan/*"))) == 6 and theirs.read_text() == "mine"
    nodalong.withdraw(study, "P01")
    left = [p for name in ("exports", "report") for p in (study / name).rglob("*") if p.is_file()]
    assert left == own and {path.read_text() for path in own} == {"mine"}


def test_a_failed_export_leaves_the_last_one(study, monkeypatch):
    before = {p: p.read_bytes() for p in nodalong.export_study(study, jobs=1).files[:5]}
    monkeypatch.setattr(export, "tiers_in", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        nodalong.export_study(study, jobs=1)
    assert {path: path.read_bytes() for path in before} == before


def test_what_also_names_others_is_listed_and_kept(study):
    shared = ["video/P01-P04/P02.mp4", "pay P01-16.csv", "participants/P01/with P03.mp4"]
    shared += ["P01P02.mp4", "P01_02.mp4", "P01 vs P2.mp4", "without_P01.png", "report/k_p01.csv"]
    kept = [write(study / name) for name in shared] + [write(study / "P01.txt", "Met P02")]
    gone = [write(study / name) for name in ("video/P01-P04/P01.mp4", "video/p01/a.mp4")]
    planned, done = (nodalong.withdraw(study, "P01", dry_run=dry) for dry in (True, False))
    assert all(path.exists() for path in kept) and not any(path.exists() for path in gone)
    assert set(done.kept) == {kept[0].parent, *kept[1:]}
    assert planned.erased == done.erased and not any(path.exists() for path in done.erased)
    assert [each.participant for each in nodalong.study_status(study).participants] == [
        "P02",
        "P03",
    ]


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_a_withdrawal_erases_through_our_links_and_lists_the_others(study, tmp_path):
    drive, film = tmp_path / "drive", write(tmp_path / "films/a.mp4")
    write(drive / "exports/edited.csv", "P01,3\nP02,4")
    (study / "exports").symlink_to(drive / "exports")
    takes = (study / TAKE).parent
    takes.symlink_to(shutil.move(takes, drive / "takes"))
    (study / "P01 films").symlink_to(film.parent)
    nodalong.export_study(study, jobs=1)
    done = nodalong.withdraw(study, "P01")
    assert [path.name for path in drive.rglob("*") if path.is_file()] == ["edited.csv"]
    assert (done.mentions, done.kept) == ([study / "exports/edited.csv"], [study / "P01 films"])
    assert film.exists()


def test_a_withdrawal_reads_no_file_more_often_in_a_larger_study(design, tmp_path, monkeypatch):
    folder = design(participants=40, forms={"enrolment": [{"items": {"n": "Number"}}]})
    roster = write(tmp_path / "r.csv", "n\n" + "\n".join(map(str, range(40))))
    nodalong.import_roster(folder, roster, consent=True)
    read, reads = storage._read, []
    monkeypatch.setattr(storage, "_read", lambda *args: reads.append(args) or read(*args))
    nodalong.withdraw(folder, "P05")
    assert len(reads) < 20


def flip(path):
    content, times = bytearray(path.read_bytes()), path.stat()
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def cut(path):
    write(path, "") if not path.exists() else path.write_bytes(path.read_bytes()[:-200])


@pytest.mark.parametrize(
    ("name", "harm", "lost"),
    [
        (f"{TAKE}.mcap", flip, 1),
        (f"{TAKE}.mcap", cut, 1),
        (f"{TAKE}.review/review.json", cut, 1),
        ("participants/P01/simulated/visit.json", cut, 2),
        ("participants/P01/participant.json", cut, 2),
        ("designs/1.json", cut, 0),
        ("participants/P01/simulated/visit.json", os.remove, 2),
        ("participants/P01/participant.json", os.remove, 2),
        ("designs/1.json", os.remove, 0),
    ],
)
def test_one_damaged_file_is_named_and_hides_nothing_else(study, name, harm, lost):
    harm(study / name)
    status = nodalong.study_status(study)
    report, exported = nodalong.report_study(study, jobs=1), nodalong.export_study(study, jobs=1)
    assert status.trials == report.trials == exported.trials == 6 - lost
    assert len(rows_of(exported.exports / "trials.csv")) == 6 - lost
    assert len(nodalong.load_dataset(study).examples) == 6 - lost
    assert status.damage == report.notes == exported.notes and str(study / name) in status.damage[0]
    assert os.path.normpath(name) in report.report.read_text(encoding="utf-8")
    for person in ("P01", "P02"):
        assert b"Transcript" in nodalong.visit_report(study, person)
    nodalong.withdraw(study, "P01")
    assert not (study / "participants/P01").exists()


def test_damage_is_found_in_a_take_that_has_no_checksum(study):
    log = json.loads((path := (study / TAKE).with_name("visit.json")).read_text())
    path.write_text(json.dumps(log | {"takes": [t | {"checksum": None} for t in log["takes"]]}))
    content = (recording := study / f"{TAKE}.mcap").read_bytes()
    recording.write_bytes(content[:20_000] + bytes(20_000) + content[40_000:])
    assert nodalong.study_status(study).trials == 5


def test_corrections_and_omissions_are_listed_and_every_table_agrees(study):
    nodalong.correct_label(study / f"{TAKE}.mcap", "surprised")
    nodalong.correct_label(study / f"{TAKE}.mcap".replace("P01", "P02"), "unsure")
    report = nodalong.report_study(study, jobs=1)
    tables = {path.stem: rows_of(path) for path in report.report.parent.glob("tables/*.csv")}
    assert [(r["participant"], r["review"]) for r in tables["reviewed"]] == [
        ("P01", "surprised"),
        ("P02", "left out"),
    ]
    assert [row["reason"] for row in tables["exclusions"]] == ["left out in review"]
    for name in ("by-condition", "by-participant"):
        assert sum(int(row["trials"]) for row in tables[name]) == len(tables["trials"]) == 5
    for name in ("confusion-gait-svm", "confusion-robot"):
        assert "surprised" in [row.pop("instructed or corrected") for row in tables[name]]
        assert sum(int(count) for row in tables[name] for count in row.values()) == 5
    assert "1 label was corrected and 1 trial was left out" in report.notes[0]
    assert "surprised (1)" in report.report.read_text(encoding="utf-8")
    assert nodalong.study_status(study).trials == 5
    assert sum(int(row["count"]) for row in tables["positions"]) == 6  # As they were run.


def test_the_ethics_sheet_shows_what_python_may_fill_in_as_varying(design):
    write(design() / "own.py", "def mark(stage): stage.store('score', '3')")
    steps = "steps: [{behaviour: 'own.py:mark'}, say: 'You got {score}, {who}.']"
    write(design() / "quiz.yaml", "variables: {score: 0, who: x}\n" + steps)
    folder = design(**TALK, settings={"variables": {"who": "friend"}})
    lines = rows_of(nodalong.report_study(folder).report.parent / "tables/lines.csv")
    assert [row["line"] for row in lines[1:3]] == [
        "You got {score}, friend.",
        "You got {score}, {who}.",
    ]


QUIZ = """
from pathlib import Path
HERE = Path(__file__).parent
def ask(stage, table):
    with (HERE / "log.txt").open("a") as log:
        log.write((HERE / "items" / f"set-{1}.csv").read_text() + (HERE / table).read_text())
"""


@pytest.mark.parametrize("name", ["items/set-1.csv", "given.csv", "listed/deep/a.txt"])
def test_a_file_that_a_behaviour_reads_needs_an_amendment_to_change(design, name):
    for each in ("items/set-1.csv", "given.csv", "listed/deep/a.txt", "log.txt", "diary.txt"):
        write(design() / each)
    write(design() / "own.py", QUIZ)
    write(design() / "quiz.yaml", "steps: [{behaviour: 'own.py:ask', args: {table: given.csv}}]")
    folder = design(**TALK, trials=4, files=["listed"])
    nodalong.enroll(folder, {}, consent=True)
    with nodalong.open_visit(folder) as visit:
        visit.run_next()
        write(folder / "diary.txt", "It went well")
        edit = [[sys.executable, "-c", f"open({str(folder / name)!r}, 'w').write('changed')"]]
        take = visit.run_next([lambda *_: edit and subprocess.run(edit.pop(), check=True)])
        assert take.facts.outcome == "completed"
        with pytest.raises(InputError, match=name):
            visit.run_next()
    with pytest.raises(InputError, match=f"{name}.*--amend"), nodalong.open_visit(folder):
        pass
    with nodalong.open_visit(folder, amend="a typo") as visit:
        assert visit.run_next().design == 2
    assert nodalong.study_status(folder).design_changes == []


def test_a_model_of_simulated_people_is_announced_and_reported(finished, design, caplog):
    nodalong.train("gait-svm", finished, design() / "m.npz", folds=0)
    write(design() / "quiz.yaml", "steps: [Hi.]")
    folder = design(**TALK, model="m.npz", rig={"robot": "simulated"})
    nodalong.enroll(folder, {}, consent=True)
    with nodalong.open_visit(folder) as visit:
        assert "m.npz was fitted to simulated people" in caplog.text
        arrive = [OperatorInput(0, "cue", "arrive")]
        visit.run_next([lambda *_: arrive and visit.setup.inbox.put(arrive.pop())])
    page = nodalong.report_study(folder).report.read_text(encoding="utf-8")
    assert "judged real ones in 1 of 1 trials" in page
