import json
import os
import signal
import subprocess
import sys

import pytest

import nodalong
from nodalong import InputError, Recording
from nodalong.cli import operator
from nodalong.core.actions import Say
from nodalong.core.decisions import Command, Phase

REPORT = {"after_trial": [{"items": {"self_reported": {"text": "?", "choices": ["happy", "sad"]}}}]}
# Runs a visit, and dies without warning at the given moment of its second trial.
DYING = """
import os, signal, sys, nodalong
from nodalong.studies.visit import Visit
def die(*_): os.kill(os.getpid(), signal.SIGKILL)
with nodalong.open_visit(sys.argv[1]) as visit:
    visit.run_next()
    Visit._after = die
    visit.run_next([lambda tick, _: tick == int(sys.argv[2]) and die()])
"""
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and limits")


@pytest.fixture
def enrolled(design):
    def make(**changes):
        folder = design(**changes)
        nodalong.enroll(folder, {}, consent=True)
        return folder

    return make


def said(visit, take):
    commands = Recording(visit.folder / take.file_name).items(Command)
    return " ".join(c.action.text for c in commands if isinstance(c.action, Say))


def test_a_visit_follows_its_row_and_withholds_the_guess_while_collecting(enrolled):
    folder = enrolled(practice=1, baseline=True, collect_only=1, forms=REPORT)
    with nodalong.open_visit(folder) as visit:
        assert nodalong.run_visit(visit) is None
        takes = visit.log.takes
        assert [t.slot.kind for t in takes] == ["practice", "baseline", "trial", "trial"]
        assert [t.slot.condition for t in takes[2:]] == visit.study.design.orders[""][0]
        assert ["?" in said(visit, take) for take in takes] == [False, False, False, True]
        assert takes[2].labels["self_reported"] == takes[2].labels["instructed"]
    status = nodalong.study_status(folder)
    assert (status.trials, status.simulated) == (2, True)


def test_crossed_conditions_change_the_dialog_and_its_variables(enrolled, tmp_path):
    factors = {
        "tone": {
            "warm": {"variables": {"word": "Welcome"}},
            "cold": {"variables": {"word": "Halt"}},
        },
        "name": {"plain": {"variables": {"Who": "visitor"}}},
    }
    dialog = "variables: {word: '', who: ''}\nsteps:\n  - say: '{word}, {who}.'"
    (tmp_path / "hi.yaml").write_text(dialog)
    folder = enrolled(
        conditions={}, factors=factors, protocol="conversation", collect_only=0, dialog="../hi.yaml"
    )
    with nodalong.open_visit(folder) as visit:
        nodalong.run_visit(visit)
        heard = {take.slot.condition: said(visit, take) for take in visit.log.trials}
    assert heard == {"warm+plain": "Welcome, visitor.", "cold+plain": "Halt, visitor."}


def test_stopping_and_redoing_overwrite_nothing(enrolled):
    with nodalong.open_visit(enrolled()) as visit:
        stopped = visit.run_next([lambda _, item: isinstance(item, Phase) and visit.stop("fire")])
        assert stopped.dropped == "stopped: fire"
        first = visit.run_next()
        before = (visit.folder / first.file_name).read_bytes()
        with pytest.raises(InputError, match="reason"):
            visit.redo(1, " ")
        visit.redo(1, "someone walked in")
        again = visit.run_next()
    assert (again.slot.number, again.attempt) == (1, 3)
    assert visit.log.trials == [again]
    assert (visit.folder / first.file_name).read_bytes() == before


def test_a_trial_that_is_always_spoiled_is_given_up(enrolled):
    with nodalong.open_visit(enrolled(trials=1, repeat_after=["completed"], attempts=2)) as visit:
        nodalong.run_visit(visit)
        assert visit.progress().gaps == ["trial-01 was given up (2 takes were spoiled)"]


def test_the_operator_pauses_redoes_and_is_shown_the_gaps(enrolled, monkeypatch, capsys):
    typed = iter(
        ["p", "phone", "", "cross", "sad", "r", "", "sneezed", "", "happy", "s", "late", ""]
    )
    monkeypatch.setattr(operator, "ask", lambda _: next(typed))
    with nodalong.open_visit(enrolled(forms=REPORT)) as visit:
        operator.operate(visit, None)
    assert [(t.dropped, t.labels["self_reported"]) for t in visit.log.takes] == [
        ("redone: sneezed", "sad"),
        ("", "happy"),
    ]
    assert [(pause.reason, bool(pause.end)) for pause in visit.log.pauses] == [("phone", True)]
    assert "Before they leave:\n  trial-02 was given up (late)" in capsys.readouterr().err


def test_two_processes_cannot_run_one_participant(enrolled, cli):
    folder = enrolled()
    with nodalong.open_visit(folder):
        other = cli("study", "run", folder, "P01")
        with pytest.raises(InputError, match="another process"):
            nodalong.withdraw(folder, "P01")
    assert other.returncode == 2 and "another process" in other.stderr


def test_a_change_of_design_needs_a_reason_once_there_is_data(enrolled, design):
    with nodalong.open_visit(enrolled()) as visit:
        visit.run_next()
    assert nodalong.study_status(design(title="Renamed")).design_changes == []
    folder = design(rest_s=5, seed=3)
    assert "rest_s: 0 → 5" in nodalong.study_status(folder).design_changes
    with pytest.raises(InputError, match="--amend"), nodalong.open_visit(folder):
        pass
    with nodalong.open_visit(folder, amend="people were tired") as later:
        later.run_next()
    assert [take.design for take in later.log.trials] == [1, 2]
    assert later.slots == visit.slots
    page = nodalong.report_study(folder).report.read_text(encoding="utf-8")
    assert "people were tired" in page and "come from 2 designs" in page


def test_python_behaviours_run_and_are_part_of_the_design(enrolled, design):
    (design() / "own.py").write_text("def pick(stage): return 'one'")
    (design() / "own.yaml").write_text("steps: [{behaviour: 'own.py:pick', store: x}, say: '{x}']")
    folder = enrolled(protocol="conversation", collect_only=0, dialog="own.yaml", trials=1)
    with nodalong.open_visit(folder) as visit:
        assert visit.run_next().facts.variables["x"] == "one"
    rehearsed = nodalong.open_study(nodalong.rehearse_study(folder, jobs=1).study)
    assert [log.trials[0].facts.variables["x"] for _, log in rehearsed.visits()] == ["one"] * 2
    (folder / "own.py").write_text("def pick(stage): return 'two'")
    with pytest.raises(InputError, match=r"own\.py:pick.*--amend"), nodalong.open_visit(folder):
        pass


def test_simulated_and_real_trials_never_mix(enrolled, design, cli):
    with nodalong.open_visit(enrolled()) as visit:
        visit.run_next()
    folder = design(rig={"robot": "simulated"})  # With no sensors, a real person is at the keys.
    with nodalong.open_visit(folder) as visit:
        assert visit.next_slot().number == 1
        take = visit.run_next([lambda *_: visit.stop()])
    assert Recording(visit.folder / take.file_name).header.real_people
    status = nodalong.study_status(folder)
    assert (status.trials, status.simulated) == (0, False)
    with pytest.raises(InputError, match="real people"), nodalong.open_visit(design(), amend="x"):
        pass


@posix
@pytest.mark.parametrize(("tick", "kept"), [(70, 1), (-1, 2)], ids=["mid-trial", "before saving"])
def test_a_killed_visit_loses_no_finished_trial_and_resumes(enrolled, tick, kept):
    folder = enrolled()
    killed = subprocess.run([sys.executable, "-c", DYING, folder, str(tick)], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert nodalong.study_status(folder).trials == kept
    with nodalong.open_visit(folder) as visit:
        nodalong.run_visit(visit)
    assert [take.slot.number for take in visit.log.trials] == [1, 2]
    crashed = [take.facts for take in visit.log.takes if take.dropped.startswith("crashed")]
    assert [facts.duration_s >= tick / 30 - 1 for facts in crashed] == [True] * (2 - kept)


@posix
def test_a_full_disk_stops_the_trial_and_the_visit_goes_on_later(enrolled, cli):
    import resource

    folder = enrolled()
    full = subprocess.run(
        [sys.executable, "-B", "-m", "nodalong", "study", "run", folder, "--unattended"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert full.returncode == 1
    assert "cannot record to" in full.stderr and "Free some space" in full.stderr
    assert json.loads(cli("study", "run", folder, "--unattended", "--json").stdout)["trials"] == 2


def test_a_recording_that_has_gone_from_the_disk_is_a_gap(enrolled):
    folder = enrolled()
    with nodalong.open_visit(folder) as visit:
        nodalong.run_visit(visit)
        take = visit.log.trials[0]
        (visit.folder / take.file_name).unlink()
    gaps = nodalong.study_status(folder).participants[0].gaps
    assert f"the recording is missing in {take.slot.name}" in gaps


@pytest.mark.parametrize("kept_bytes", [0, 20, -200])
def test_a_recording_that_is_not_whole_is_a_gap(enrolled, kept_bytes):
    folder = enrolled()
    with nodalong.open_visit(folder) as visit:
        take = visit.run_next()
        path = visit.folder / take.file_name
    path.write_bytes(path.read_bytes()[:kept_bytes])
    gaps = nodalong.study_status(folder).participants[0].gaps
    assert f"the recording is unreadable or cut short in {take.slot.name}" in gaps


def test_a_damaged_visit_log_is_named_and_hides_nobody_else(enrolled, cli):
    folder = enrolled()
    nodalong.enroll(folder, {}, consent=True)
    for person in ("P02", "P01"):
        with nodalong.open_visit(folder, person) as visit:
            visit.run_next()
    (path := visit.folder / "visit.json").write_text('{"takes": [')
    shown, printed = cli("study", "status", folder), cli("study", "status", folder, "--json")
    assert shown.returncode == printed.returncode == 2
    assert f"{path} is damaged" in shown.stderr
    assert "?/2  the visit's log cannot be read" in shown.stdout and "1/2  next is" in shown.stdout
    people = json.loads(printed.stdout)["participants"]
    assert [(each["damaged"], each["trials"]) for each in people] == [(True, 0), (False, 1)]
    with pytest.raises(InputError, match="name the participant"), nodalong.open_visit(folder):
        pass
    report = nodalong.report_study(folder, jobs=1)
    assert report.trials == 1 and f"{path} is damaged" in report.notes[0]
    assert cli("study", "run", folder, "P02", "--unattended", "--json").returncode == 0
