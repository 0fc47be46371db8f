import gc
import tracemalloc

import numpy as np
import pytest

import nodalong
from nodalong.core.clock import Clock
from nodalong.core.decisions import Outcome
from nodalong.core.errors import DeviceError
from nodalong.core.inbox import SensorEnded
from nodalong.core.percepts import Face, Observation
from nodalong.core.rig import Rig
from nodalong.hardware.loss import loss
from nodalong.perception.pipeline import Perception
from nodalong.runtime import open_day
from nodalong.runtime.loop import run_trial
from nodalong.runtime.open_day import OpenDay
from nodalong.runtime.plan import Plan
from nodalong.runtime.protocols.conversation import Conversation
from nodalong.runtime.setup import Setup
from nodalong.sim.pepper.robot import SimulatedPepper
from nodalong.sim.sensors.clocked import ClockedSensor


def serve(open_rig, visitors, folder=None, dialog="greeting", show=None):
    recordings = []
    plan = Plan(nodalong.load_dialog(dialog) if isinstance(dialog, str) else dialog)
    return OpenDay(open_rig, plan, folder, recordings.append, show).serve(visitors), recordings


def test_each_of_a_crowd_has_one_turn_that_replays_by_itself(examples, unhurried, tmp_path):
    day, paths = serve(lambda: unhurried(examples / "open-day.yaml"), 3, tmp_path / "day")
    outcomes = [next(nodalong.Recording(path).items(Outcome)) for path in paths]
    assert [outcome.variables["answer"] for outcome in outcomes] == ["yes", "no", "pleased"]
    assert day.outcomes == {"completed": 3}
    assert all(nodalong.replay(path).identical for path in paths)


def test_an_empty_hour_leaves_no_file_and_nothing_carries_over(rig, unhurried, tmp_path):
    path = rig(
        "sensors: {camera: simulated-camera}\npeople:\n"
        "  - {name: a, start: 2, stays: 5}\n  - {name: b, start: 2, enters: 140}"
    )
    dialog = nodalong.Dialog(variables={"n": "0"}, steps=[{"count": "n"}, "Guest {n}."])
    _, paths = serve(lambda: unhurried(path), 2, tmp_path / "day", dialog)
    assert sorted((tmp_path / "day").iterdir()) == paths
    assert [nodalong.replay(path).said[0].text for path in paths] == ["Guest 1."] * 2


def test_a_lost_rig_is_opened_again_until_it_is_back(examples, unhurried, monkeypatch):
    monkeypatch.setattr(open_day, "_FIRST_PAUSE_S", 0.001)
    attempts = []

    def open_rig():
        attempts.append(setup := unhurried(examples / "open-day.yaml"))
        if len(attempts) == 1:
            lost = SensorEnded("camera", 1, "unplugged")
            setup.rig.clock.timeout(1).callbacks.append(lambda _: setup.inbox.put(lost))
        elif len(attempts) < 4:
            raise DeviceError("still unplugged.")
        return setup

    day, _ = serve(open_rig, 2)
    assert (day.outcomes, day.reconnections) == ({"sensor_lost": 1, "completed": 1}, 1)


def test_a_robot_that_is_lost_after_the_first_visitor_is_opened_again(
    examples, unhurried, monkeypatch
):
    monkeypatch.setattr(open_day, "_FIRST_PAUSE_S", 0.001)
    setups = []

    def open_rig():
        setups.append(unhurried(examples / "open-day.yaml"))
        return setups[-1]

    def lose(line):
        if line.who == "outcome":
            setups[0].inbox.put(loss(setups[0].rig.clock.now, "it fell"))

    day, _ = serve(open_rig, 2, show=lose)
    assert (day.outcomes, day.reconnections) == ({"completed": 2}, 1)


def test_memory_does_not_grow_with_the_visitors(rig, unhurried, monkeypatch):
    monkeypatch.setattr("nodalong.runtime.handover._PASSED_OVER_S", 0.1)
    path, sizes = rig("sensors: {camera: simulated-camera}\npeople: [{route: stand}]"), []

    def measure(line):
        if line.who == "outcome":
            sizes.append(None)
            if len(sizes) == 5:
                tracemalloc.start()
            if len(sizes) in (15, 45):
                gc.collect()
                sizes[-1] = tracemalloc.get_traced_memory()[0]

    try:
        serve(lambda: unhurried(path), 45, dialog=nodalong.Dialog(steps=["Hi."]), show=measure)
    finally:
        tracemalloc.stop()
    assert sizes[44] - sizes[14] < 30 * 2000


@pytest.mark.parametrize("height", [0.95, 1.9])
def test_a_child_and_a_tall_visitor_are_both_found_by_the_head_camera(height):
    robot, head = SimulatedPepper(), (1.0, 0.0, height)

    class Eyes(ClockedSensor):
        def read(self, time):
            _, row, _ = robot.camera().project(np.array(head))
            seen = (Face(time, 1, head, 0, 0, 0, 0),) if 50 < row < 430 else ()
            return Observation(self.name, time, seen)

    setup = Setup(Rig(Clock(), [Eyes("camera", 30)], robot), Perception(), False, False)
    outcome = run_trial(setup, Plan(nodalong.load_dialog("greeting"), Conversation(wait_s=10)))
    assert outcome.name == "completed"
