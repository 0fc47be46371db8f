import shlex
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import nodalong
from nodalong.files.models import shipped_model
from nodalong.records.recording.reader import Recording

NODDER = """dialog: greeting
people: [{route: stand, population: still, reactions: [{question: true, do: nod}]}]
"""


@pytest.fixture
def broken(tmp_path):
    """A new dialog whose yes and no have been swapped."""
    dialog, _ = nodalong.new(tmp_path / "my tour")
    text = dialog.read_text().replace(" yes:", " was:").replace(" no:", " yes:")
    dialog.write_text(text.replace(" was:", " no:"))
    return dialog.parent


def test_every_bundled_scenario_passes_on_twenty_seeds():
    result = nodalong.run_scenarios(seeds=20, jobs=1)
    assert len(result.scenarios) >= 20
    assert [str(run) for each in result.scenarios if not each.ok for run in each.failed_runs] == []
    assert result.failed < 0.05 * result.passed


def test_a_lasting_smile_is_an_answer_once_the_question_has_been_repeated(tmp_path):
    (tmp_path / "a.scenario.yaml").write_text(
        "dialog: greeting\n"
        "people: [{route: stand, population: still, reactions: [{at: 0, do: smile, hold: 60}]}]\n"
        "expect: [{said: good day, times: 2}, said: lovely smile, never_said: Never mind]\n"
    )
    assert nodalong.run_scenarios(tmp_path, seeds=2, jobs=1).failed == 0


def test_a_recording_names_the_shake_model(tmp_path):
    nodalong.run_scenarios("nod", seeds=1, jobs=1, out=tmp_path)
    (path,) = tmp_path.glob("*.mcap")
    assert Recording(path).header.models["shake"] == shipped_model("shake").sha256


def test_a_new_dialog_passes_its_scenario_and_its_untried_branches_are_named(tmp_path):
    nodalong.new(tmp_path)
    result = nodalong.run_scenarios(tmp_path, jobs=1)
    assert result.ok and result.passed + result.failed == 5
    assert result.unreached == {"dialog": ["main/2-ask/no", "main/2-ask/silence"]}
    with pytest.raises(nodalong.InputError, match="already exists"):
        nodalong.new(tmp_path)


def test_a_broken_dialog_fails_with_a_timeline_and_a_command_that_repeats_it(broken, cli, tmp_path):
    done = cli("test", broken, "--seeds", 2, "--junit", "results.xml")
    assert done.returncode == 1
    assert "Running: 2 of 2" in done.stderr
    assert "never_said: Another time" in done.stdout and "visitor: nod" in done.stdout
    assert len(ElementTree.parse(tmp_path / "results.xml").findall(".//failure")) == 2

    failure, _, rest = done.stdout.partition("repeat with: nodalong ")
    again = cli(*shlex.split(rest.partition("\n")[0]))
    assert again.stdout.startswith(failure)
    kept = sorted((tmp_path / "runs").glob("[!.]*"))
    assert [(path.stem == "index", path.suffix) for path in kept] == [
        (True, ".html"),
        (False, ".html"),
        (False, ".mcap"),
    ]


def test_a_failure_is_printed_whatever_the_encoding_of_the_pipe(cli, tmp_path, monkeypatch):
    (tmp_path / "a.scenario.yaml").write_text(NODDER + "expect: [said: だめ]\n", encoding="utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "0 passed, 1 failed" in cli("test", "a.scenario.yaml", "--seed", 0).stdout


def test_a_folder_is_refused_for_the_junit_file(tmp_path):
    with pytest.raises(nodalong.InputError, match="is a folder"):
        nodalong.run_scenarios("nod", junit=tmp_path)


def test_pytest_collects_scenario_files(broken):
    nodalong.new(broken.with_name("sound"))
    command = [sys.executable, "-m", "pytest", "-q", "--scenario-seeds", "1"]
    done = subprocess.run(command, cwd=broken.parent, capture_output=True, text=True, check=False)
    assert "1 failed, 1 passed" in done.stdout


def test_results_do_not_depend_on_the_number_of_processes():
    names = ["nod", "story-puzzled"]
    assert nodalong.run_scenarios(names, jobs=1) == nodalong.run_scenarios(names, jobs=2)


@pytest.mark.parametrize(
    ("expectation", "holds"),
    [
        ("said: wonderful! i am GLAD", True),
        ("said: lad", False),
        ("never_said: [sorry, glad]", False),
        ("in_order: [Hello, Goodbye]", True),
        ("in_order: [Goodbye, Hello]", False),
        ("in_order: [Hello, Hello]", False),
        ("{said: Goodbye, within: 30}", True),
        ("{said: Goodbye, within: 2}", False),
        ("{said: Goodbye, after: glad to hear it, within: 1}", True),
        ("{said: Hello, after: nod}", False),
        ("{said: Wonderful, after: shake}", False),
        ("{said: Hello, times: 2}", False),
        ("cut_off: Hello", False),
        ("gesture: wave", True),
        ("gesture: bow", False),
        ("cue: nod", True),
        ("no_cue: nod", False),
        ("variables: {answer: yes}", True),
        ("variables: {answer: no}", False),
        ("outcome: [no_show, Completed]", True),
        ("outcome: no_show", False),
    ],
)
def test_each_expectation_can_hold_and_can_fail(tmp_path, expectation, holds):
    (tmp_path / "one.yaml").write_text(f"{NODDER}expect:\n  - {expectation}")
    assert nodalong.run_scenarios(tmp_path / "one.yaml", seeds=1).passed == holds


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("expect: []", "line 3"),
        ("expect: [{within: 2}]", "exactly one of"),
        ("expect: [{said: a}]\nprotocol: stroll", "conversation, walk-up"),
        ("expect: [{said: a}]\nfaults: [{kind: occlusion, sensor: radar}]", "camera, ears"),
    ],
)
def test_a_mistake_in_a_scenario_is_named(tmp_path, rest, message):
    (tmp_path / "one.yaml").write_text(NODDER + rest)
    with pytest.raises(nodalong.InputError, match=message):
        nodalong.run_scenarios(tmp_path / "one.yaml")


def test_a_recording_becomes_a_scenario_that_catches_a_changed_threshold(tmp_path):
    recording = nodalong.demo(out=tmp_path, answer="nod", fidelity="percepts").recording
    (scenario,) = nodalong.new(tmp_path / "regressions", recording=recording)
    assert nodalong.run_scenarios(scenario).passed == 1
    scenario.write_text(scenario.read_text() + "settings: {interpreter: {nod_deg: 40}}\n")
    assert nodalong.run_scenarios(scenario).failed == 1


def test_a_table_of_meanings_is_found_beside_the_file_that_names_it(tmp_path):
    (tmp_path / "contrary.yaml").write_text("rules: [{means: disagree, when: nod}]")
    rest = "settings: {interpreter: {meanings: contrary.yaml}}\nexpect: [{said: I am sorry}]"
    (tmp_path / "one.yaml").write_text(NODDER + rest)
    assert nodalong.run_scenarios(tmp_path / "one.yaml", seeds=1).passed == 1
