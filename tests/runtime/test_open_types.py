"""Results on actions, other actuators and robots, everyone present, and true ends."""

import dataclasses
import threading
import time

import pytest

import nodalong
from nodalong import InputError, Recording
from nodalong.api import steps
from nodalong.core.actions import Compute, Gesture, Progress
from nodalong.core.clock import Clock
from nodalong.core.cues import Cue, CueEnd
from nodalong.core.decisions import Command
from nodalong.core.percepts import Heard, Observation, VoiceActivity
from nodalong.core.profile import PEPPER, JointLimits, RobotProfile
from nodalong.core.truth import TrueAct
from nodalong.rigs.building import build, simulate
from nodalong.rigs.rig_file import World
from nodalong.runtime.loop import run_trial
from nodalong.runtime.plan import Plan
from nodalong.sim.people.script import PersonScript
from nodalong.sim.pepper.robot import SimulatedPepper

STANDING = PersonScript(route="stand")
DRAW = """
import random, time
from pathlib import Path
import nodalong

def draw(seconds):
    with Path(__file__).with_name("calls.txt").open("a") as calls:
        calls.write("x")
    time.sleep(seconds)
    return (random.random(), 1 / seconds)

def pick(stage, seconds):
    try:
        number, _ = yield from stage.compute(draw, seconds)
    except nodalong.ComputeError as error:
        return str(error)
    return number
"""
LAMP = """
from nodalong.core.geometry import Camera, Pose
from nodalong.core.profile import JointLimits, RobotProfile
from nodalong.sim.pepper.robot import SimulatedPepper

joints = {"pan": JointLimits(-1.5, 1.5, 3.0), "tilt": JointLimits(-0.7, 0.1, 3.0)}
lens = Camera.with_field_of_view(640, 480, 1.0, Pose())
LAMP = RobotProfile("lamp", joints, (0.0, 0.0, 1.2), lens)
DARK = RobotProfile("dark", joints, (0.0, 0.0, 1.2), lens, actions=("Say", "Listen"))

def robot(profile):
    return SimulatedPepper(profile=profile)
"""


def trial(dialog, recording=None, people=(STANDING,), watchers=()):
    setup = simulate(World(people, sensors=("camera", "ears")), 0, "percepts")
    return run_trial(setup, Plan(dialog), recording, watchers)


@pytest.mark.parametrize(
    ("seconds", "timeout", "said"), [(0.2, 60, "0."), (0, 60, "ZeroDivision"), (2, 0.1, "timeout")]
)
def test_work_on_another_thread_replays_without_being_done_again(tmp_path, seconds, timeout, said):
    (tmp_path / "own.py").write_text(DRAW)
    step = f"behaviour: 'own.py:pick', args: {{seconds: {seconds}}}, timeout: {timeout}, store: n"
    (dialog := tmp_path / "d.yaml").write_text(f"steps: [{{{step}}}, say: 'It is {{n}}']")
    outcome = trial(nodalong.load_dialog(dialog), tmp_path / "a.mcap")
    replayed = nodalong.replay(tmp_path / "a.mcap", dialog=dialog)
    assert outcome.variables["n"].startswith(said)
    assert replayed.identical and replayed.said[0].text == f"It is {outcome.variables['n']}"
    assert (tmp_path / "calls.txt").read_text() == "x"


def test_the_loop_goes_on_while_that_work_does():
    seen, go_on = [], threading.Event()

    def wait_for_frames(stage):
        seen.clear()
        return (yield from stage.compute(go_on.wait, 20))

    def watch(tick, item):
        seen.extend([item] * isinstance(item, Observation))
        if len(seen) == 5 and any(isinstance(each, Compute) for each in asked):
            go_on.set()
        asked.extend([item.action] if isinstance(item, Command) else [])

    asked = []
    dialog = steps.dialog(steps.behaviour(wait_for_frames, store="went_on"))
    assert trial(dialog, watchers=[watch]).variables["went_on"] == "yes"


@pytest.fixture
def lamp(tmp_path):
    def write(profile):
        (tmp_path / "lamp.py").write_text(LAMP)
        robot = f"robot: {{kind: 'lamp.py:robot', profile: 'lamp.py:{profile}'}}\n"
        people = "people: [{route: stand, reactions: [{question: true, do: nod}]}]\n"
        (rig := tmp_path / "rig.yaml").write_text(robot + people + "sensors: {c: simulated-camera}")
        return rig

    return write


def test_a_robot_with_pan_and_tilt_holds_the_greeting(lamp, tmp_path):
    setup = build(nodalong.load_rig(lamp("LAMP")), seed=0)
    setup = dataclasses.replace(setup, rig=dataclasses.replace(setup.rig, clock=Clock()))
    outcome = run_trial(setup, Plan(nodalong.load_dialog("greeting")), tmp_path / "a.mcap")
    actions = [command.action for command in Recording(tmp_path / "a.mcap").items(Command)]
    poses = [frame.angles for a in actions if isinstance(a, Gesture) for frame in a.keyframes]
    assert outcome.name == "completed" and nodalong.replay(tmp_path / "a.mcap").identical
    assert max(pose.get("tilt", 0) for pose in poses) == 0.1


def test_a_head_joint_with_an_unusual_name_must_be_named():
    joints = {"j1": JointLimits(-1, 1, 1), "tilt": JointLimits(-1, 1, 1)}
    with pytest.raises(InputError, match=r"needs `pan=`.*j1, tilt"):
        RobotProfile("odd", joints, PEPPER.neck, PEPPER.camera)
    assert RobotProfile("odd", joints, PEPPER.neck, PEPPER.camera, pan="j1").tilt == "tilt"


def test_an_action_that_nothing_offers_fails_check_doctor_and_run(lamp, tmp_path):
    (dialog := tmp_path / "d.yaml").write_text("steps:\n  - Hello.\n  - eyes: red")
    assert nodalong.check(dialog, rig=lamp("LAMP")) == []
    (problem,) = nodalong.check(dialog, rig=(rig := lamp("DARK")))
    assert "line 3" in problem.where and "needs Eyes" in problem.message
    checks = nodalong.doctor(dialog, rig=rig, seconds=0.1, out=tmp_path).checks
    assert [check.status for check in checks if check.name == "dialog"] == ["fail"]
    with pytest.raises(InputError, match="needs Eyes"):
        nodalong.run(dialog, rig=rig, out=None)


def test_an_accessory_takes_the_actions_that_it_offers():
    class Light(SimulatedPepper):
        offers = ("Eyes",)

    light, setup = Light(), simulate(World([STANDING]), 0, "percepts")
    setup = dataclasses.replace(setup, rig=dataclasses.replace(setup.rig, accessories=[light]))
    robot, shown = setup.rig.robot, []
    dialog = steps.dialog(steps.eyes((1, 0, 0)), "Hello.")
    run_trial(setup, Plan(dialog), None, [lambda *_: shown.append((robot.eyes(), light.eyes()))])
    assert {robot for robot, _ in shown} == {(1, 1, 1)} and ((1, 1, 1), (1, 0, 0)) in shown


def test_the_simulated_robot_fails_an_action_that_it_does_not_know():
    robot, reports = SimulatedPepper(), []
    robot.start(Clock(), reports.append)
    robot.perform(1, Compute("anything"))
    assert reports == [Progress(0, 1, "failed", "nothing here offers Compute")]


def test_a_behaviour_sees_everyone_and_when_speech_goes_on():
    def look(stage):
        stage.listen(("can",))
        yield from stage.sleep(1)
        stage.store("people", " ".join(str(each.engaged) for each in stage.situation.people))
        while stage.situation.speaking_since is None:
            yield
        began = stage.situation.speaking_since
        while stage.situation.speaking_since is not None:
            yield
        return stage.now - began > 0.5

    talker = PersonScript(route="stand", reactions=[{"hears": "talk", "say": "I can", "delay": 2}])
    other = PersonScript(name="other", route="stand", stop=(2.4, 0.7))
    heard = []
    dialog = steps.dialog("Please talk.", steps.behaviour(look, store="spoke"), steps.wait(1))
    dialog = dialog.model_copy(update={"variables": {"people": ""}})

    def watch(tick, item):
        percepts = item.percepts if isinstance(item, Observation) else ()
        heard.extend(each for each in percepts if isinstance(each, Heard | VoiceActivity))

    outcome = trial(dialog, people=[talker, other], watchers=[watch])
    assert (outcome.variables["people"], outcome.variables["spoke"]) == ("True False", "yes")
    start, stop, words = heard
    assert (words.start, words.end) == (start.time, stop.time) and words.time > stop.time


@pytest.mark.parametrize("kind", ["smile", "nod", "shake"])
def test_each_cue_is_announced_once_and_its_true_end_follows(tmp_path, kind):
    person = PersonScript(
        route="stand", population="still", reactions=[{"hears": "now", "do": kind}]
    )
    trial(steps.dialog("Do it now.", steps.wait(9)), tmp_path / "a.mcap", [person])
    recording = Recording(tmp_path / "a.mcap")
    cues, ends = list(recording.items(Cue)), list(recording.items(CueEnd))
    assert sorted((c.kind, c.start) for c in cues) == sorted((e.kind, e.start) for e in ends)
    cue, end, act = (
        next(each for each in items if each.kind == kind)
        for items in (cues, ends, recording.items(TrueAct))
    )
    assert cue.end <= end.end == pytest.approx(act.end, abs=0.5)


def test_a_live_header_ties_the_trials_time_to_utc(tmp_path):
    setup, stamps = build(World([STANDING]).rig(), seed=0), []

    def watch(tick, item):
        if tick > 10:
            stamps.append((setup.rig.clock.stamp(), time.time(), time.monotonic()))
            setup.ask_to_stop()

    run_trial(setup, Plan(steps.dialog("Hello.")), tmp_path / "a.mcap", [watch])
    anchor = Recording(tmp_path / "a.mcap").header.anchor
    assert min(abs(anchor.utc_s + rig - utc) for rig, utc, _ in stamps) < 0.001
    assert min(abs(anchor.monotonic_s + rig - steady) for rig, _, steady in stamps) < 0.001
