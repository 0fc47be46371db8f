import math
from xml.etree import ElementTree

import numpy as np
import pytest

import nodalong
from nodalong.rigs.head_tracks import read_head_track
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript

ROBOT = (0.0, 0.0, 1.15)


def table(path, seconds, yaw=lambda t: 0, pitch=lambda t: 0, jaw=lambda t: 0):
    times = np.arange(round(25 * seconds) + 1) / 25
    rows = (f"{t + 7},{yaw(t) - 40},{pitch(t) + 15},3,0.2,{jaw(t)}" for t in times)
    path.write_text("\n".join(["time_s,yaw_deg,pitch_deg,roll_deg,smile,AU26", *rows]))
    return str(path)


def person(**script):
    script = PersonScript.model_validate({"route": "stand", "population": "still"} | script)
    return SimulatedPerson(script.with_tracks(read_head_track), 0, ROBOT)


def nods(t):
    return 5 * (1 - math.cos(2 * math.pi * t / 0.5))


def test_motion_is_followed_and_turned_to_face_the_robot_and_never_jumps(tmp_path):
    someone = person(motion=table(tmp_path / "a.csv", 4, yaw=lambda t: 5 * t, jaw=lambda t: t))
    yaws = np.degrees([someone.state(frame / 30).yaw for frame in range(400)])
    assert yaws[[0, 60, 120, 180, 240]] == pytest.approx([-10, 0, 10, 0, -10], abs=0.2)
    assert np.abs(np.diff(yaws)).max() < 0.2
    assert someone.state(1).smile == pytest.approx(0.2)
    assert someone.head.recorded_units(3) == pytest.approx({"AU26": 3})
    assert someone.posture(3).face_units["jawOpen"] > someone.posture(1).face_units["jawOpen"] > 0


def test_a_played_movement_keeps_its_size_and_speed(tmp_path):
    file = table(tmp_path / "a.csv", 1, pitch=nods)
    player, twin = person(reactions=[{"at": 2, "play": file}]), person()
    for time in 1.9, 2.12, 2.24, 2.52, 2.76, 3.5:
        added = math.degrees(player.state(time).pitch - twin.state(time).pitch)
        assert added == pytest.approx(nods(time - 2) if 2 < time < 3 else 0, abs=0.01)
    assert [(a.kind, a.time, a.end) for a in player.acts(9)][-1] == ("play", 2, 3)


def scenario(folder, person, more=""):
    (folder / "a.scenario.yaml").write_text(
        f"dialog: greeting\npeople:\n  - {{route: stand, {person}}}\n"
        f"expect: [{{said: glad to hear it}}]\n{more}"
    )
    return folder / "a.scenario.yaml"


def test_a_scenario_finds_its_recording_beside_it_and_a_bad_one_is_named(tmp_path):
    table(tmp_path / "my nod.csv", 1, pitch=nods)
    file = scenario(tmp_path, "population: still, reactions: [{question: true, play: my nod.csv}]")
    assert nodalong.run_scenarios(file, seeds=2, jobs=1).passed == 2
    table(tmp_path / "my nod.csv", 0)
    with pytest.raises(nodalong.InputError, match=r"line 3: .*shows no head in motion"):
        nodalong.run_scenarios(file)
    with pytest.raises(nodalong.InputError, match=r"line 3: motion: there is no file 'b\.csv'"):
        nodalong.run_scenarios(scenario(tmp_path, "motion: b.csv"))


def test_a_scenario_is_ok_if_its_share_of_runs_pass(tmp_path):
    fickle = (
        "population: still, traits: {contrariness: 0.5}, reactions: [{question: true, do: nod}]"
    )
    strict = nodalong.run_scenarios(scenario(tmp_path, fickle), seeds=10, jobs=1)
    assert 1 < strict.passed < 10 and not strict.ok
    for extra, ok in (0, True), (1, False):
        file = scenario(tmp_path, fickle, f"must_pass: {10 * strict.passed + extra}%")
        result = nodalong.run_scenarios(file, seeds=10, jobs=1, junit=tmp_path / "r.xml")
        assert (result.ok, result.failed) == (ok, strict.failed)
        failures = ElementTree.parse(tmp_path / "r.xml").findall(".//failure")
        assert len(failures) == (0 if ok else strict.failed)
