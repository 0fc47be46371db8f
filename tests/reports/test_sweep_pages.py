import re

import pytest

import nodalong

SCENARIO = """
dialog: greeting
people: [{route: stand, population: still, reactions: [{question: true, do: nod}]}]
faults: [{kind: dropped_frames, chance: 0.1, start: 1, end: 2}, {kind: echo}]
expect: [{outcome: completed}, {in_order: ["<b>never said</b>"]}, {never_said: Goodbye}]
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    (folder / "broken.scenario.yaml").write_text(SCENARIO)
    nodalong.run_scenarios(folder, seeds=2, jobs=1, out=folder / "runs")
    return folder / "runs"


def test_the_index_groups_failures_and_shows_rates_and_coverage(out):
    index = (out / "index.html").read_text(encoding="utf-8")
    assert "<h1>Failed" in index and "2 runs failed" in index and "0–66%" in index
    assert 'href="broken-seed1-001.html"' in index and "<b>never" not in index
    assert '"cue">2</span> <b>yes' in index and '"sensor">0</span> <b>no' in index
    # Two runs that broke it at different moments have one cause.
    assert len(re.findall(r"It happened at [\d.]+ to [\d.]+ s\..*nod meant agree", index)) == 1


def test_a_failed_runs_page_says_why_and_how_to_repeat_it(out):
    page = (out / "broken-seed1-001.html").read_text(encoding="utf-8")
    assert "<h1>Failed" in page and "&lt;b&gt;never said" in page and "--seed 1</code>" in page
    assert "dropped frames (chance: 0.1) from 1.0 to 2.0 s" in page
    assert ">echo" not in page  # Only the stand-in plays that fault.
    assert "nod at" in page and "Why the robot said this" in page
    # The scenario lists the later failure first.
    early, late = map(float, re.findall(r"<b>At ([\d.]+) s:", page))
    assert early < late and float(re.search(r'"opensAt": ?([\d.]+)', page)[1]) < early


def test_a_scenario_from_a_recording_leaves_its_files_too(out, tmp_path):
    nodalong.new(tmp_path, recording=out / "broken-seed0-001.mcap")
    nodalong.run_scenarios(tmp_path, jobs=1, out=tmp_path / "runs")
    (recording,) = (tmp_path / "runs").glob("*.mcap")
    assert nodalong.replay(recording).identical
    assert "Coverage of greeting" in (tmp_path / "runs/index.html").read_text(encoding="utf-8")
    assert "<h1>Passed" in recording.with_suffix(".html").read_text(encoding="utf-8")
