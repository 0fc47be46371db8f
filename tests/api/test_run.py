"""`run` in real time, with the stand-in and the bridge in processes of their own."""

import json
import signal
import subprocess
import sys

import av
import pytest

import nodalong
from nodalong.core.decisions import Phase
from nodalong.rigs.simulator import Simulator, usual_stand
from nodalong.sim.people.script import PersonScript

pytest.importorskip("qi")

WALK = {"kind": "walk-up", "start_m": 3.2, "stand_s": 0.2, "leave_s": 0, "prompt": "Walk."}
WALKER = {"start": 3.2, "walks": {"hears": "walk"}, "reactions": [{"question": True, "say": "yes"}]}
STORY = f"steps: [{{say: Once upon a time a story went {'on and ' * 20}on}}]"


@pytest.fixture
def launch(tmp_path):
    started = []

    def start(*arguments):
        words, pipe = [sys.executable, "-m", "nodalong", *map(str, arguments)], subprocess.PIPE
        started.append(subprocess.Popen(words, stdout=pipe, stderr=pipe, text=True, cwd=tmp_path))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def line_with(word, process):
    return next(line for line in process.stderr if word in line)


def test_the_walk_up_over_qi_and_the_bridge_ends_as_in_simulation_and_replays(launch, tmp_path):
    (tmp_path / "ask.yaml").write_text("steps: [{ask: 'Fine?', store: answer}]")
    scenario = {"dialog": "ask.yaml", "protocol": WALK, "people": [WALKER]}
    scenario |= {"sensors": ["kinect", "ears"], "expect": [{"outcome": "completed"}]}
    (path := tmp_path / "walk.scenario.yaml").write_text(json.dumps(scenario))
    standin = launch("standin", "--port", 0, "--bridge-port", 0, "--scenario", path)
    assert nodalong.run_scenarios([path], seeds=1, jobs=1).passed == 1
    robot, bridge = standin.stdout.readline(), standin.stdout.readline()
    sensors = {"kinect": {"kind": "bridge", "url": bridge}, "ears": "pepper-words"}
    rig = nodalong.RigFile(robot=robot, sensors=sensors)
    result = nodalong.run(tmp_path / "ask.yaml", rig=rig, protocol=WALK, out=tmp_path)
    assert (result.outcome, result.variables["answer"]) == ("completed", "yes")
    phases = [phase.name for phase in nodalong.Recording(result.recording).items(Phase)]
    assert phases == ["prompt", "walk", "stand", "respond", "leave"]
    assert nodalong.replay(result.recording).identical


@pytest.fixture
def video(tmp_path):
    """Half a minute of a simulated face, at five frames a second."""
    simulator = Simulator([PersonScript(route="stand", stop=1.6)], 0, rendered=True)
    frame = simulator.sensor("camera", "camera", usual_stand("camera")).read(1.0).color
    simulator.robot.stop()
    with av.open(str(tmp_path / "face.mp4"), "w") as container:
        stream = container.add_stream("libx264", 5, {"preset": "ultrafast"}, width=640, height=480)
        for _ in range(150):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame)))
        container.mux(stream.encode())
    return tmp_path / "face.mp4"


@pytest.mark.parametrize(
    ("victim", "blow", "outcome", "status"),
    [("standin", "SIGSTOP", "robot_failed", 1), ("run", "SIGTERM", "stopped", 0)],
)
def test_a_blow_in_mid_sentence_gives_a_named_outcome_and_a_recording_that_replays(
    launch, video, tmp_path, victim, blow, outcome, status
):
    (tmp_path / "story.yaml").write_text(STORY)
    standin = launch("standin", "--port", 0, "--log", "calls")
    url = standin.stdout.readline().strip()
    run = launch("run", "story.yaml", "--robot", url, "--camera", video, "--json")
    line_with("Once upon", run)
    {"standin": standin, "run": run}[victim].send_signal(getattr(signal, blow))
    result = json.loads(run.stdout.read())
    assert (result["outcome"], run.wait()) == (outcome, status)
    assert result["said"][0]["cut_off"]
    assert nodalong.replay(result["recording"]).identical
    afterwards = (tmp_path / "calls").read_text().partition("Once upon")[2]
    assert victim != "run" or ("stopAll" in afterwards and "ALLeds.reset" in afterwards)


def test_a_robot_that_is_lost_with_nothing_to_do_is_named_and_not_its_sensor(launch, tmp_path):
    standin, sensors = launch("standin", "--port", 0), {"ears": "pepper-words"}
    rig = nodalong.RigFile(robot=(url := standin.stdout.readline().strip()), sensors=sensors)
    dialog = nodalong.Dialog(steps=[{"wait": 20}])
    result = nodalong.run(dialog, rig=rig, out=tmp_path, show=lambda _: standin.kill())
    assert (result.outcome, url in result.reason) == ("robot_failed", True)
    assert nodalong.replay(result.recording).identical


def test_a_wrong_address_fails_in_one_line_and_leaves_no_recording(cli, tmp_path):
    done = cli("run", "--robot", "tcp://127.0.0.1:1")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert not list(tmp_path.rglob("*.mcap"))
