import dataclasses
import threading

import pytest

import nodalong
from nodalong.core.clock import Clock
from nodalong.core.decisions import SensorState
from nodalong.core.geometry import Pose
from nodalong.core.inbox import Lapse
from nodalong.core.percepts import Observation
from nodalong.runtime.feed import Feed, ThreadedFeed
from nodalong.runtime.loop import run_trial, running
from nodalong.runtime.plan import Plan
from nodalong.runtime.protocols.conversation import Conversation
from tests.files.test_media import write_video
from tests.rigs.parts import Hum, Noise


@pytest.fixture
def watch(rig, unhurried, tmp_path, monkeypatch):
    """Wait ten seconds for nobody, and return the outcome and the sensor's recorded states."""

    def run(options):
        setup = unhurried(rig(f"sensors: {{eye: {{kind: parts.py:Noise, options: {options}}}}}"))
        monkeypatch.setattr(setup.perception, "observe", lambda r: Observation(r.sensor, r.time))
        plan = Plan(nodalong.load_dialog("greeting"), Conversation(wait_s=10))
        outcome = run_trial(setup, plan, tmp_path / "a.mcap")
        assert nodalong.replay(tmp_path / "a.mcap").identical
        return outcome, list(nodalong.Recording(tmp_path / "a.mcap").items(SensorState))

    return run


@pytest.mark.parametrize("fault", ["silent", "frozen"])
def test_a_hiccup_is_named_within_a_second_and_the_trial_goes_on(watch, fault):
    outcome, (noticed, recovered) = watch({fault: [1, 2.5]})
    assert (noticed.sensor, noticed.state, recovered.state) == ("eye", fault, "working")
    assert 1.5 < noticed.time < 2 and 2.5 <= recovered.time < 2.7
    assert outcome.name == "no_show"


@pytest.mark.parametrize(("fault", "by"), [("silent", 3.2), ("frozen", 7.2)])
def test_a_sensor_that_stays_so_ends_the_trial_by_name(watch, fault, by):
    outcome, _ = watch({fault: [1, 99]})
    assert (outcome.name, outcome.reason.split()[0]) == ("sensor_lost", "eye")
    assert outcome.time < by


def test_a_thermal_shutter_is_no_fault_and_is_worked_before_the_trial(watch, tmp_path):
    outcome, states = watch({"heat": True, "frozen": [1, 4], "diary": str(tmp_path / "diary")})
    assert (outcome.name, states) == ("no_show", [])
    assert (tmp_path / "diary").read_text().split() == ["prepared", "started", "stopped"]


class Outrun(Clock):
    """The clock of a machine that needs five seconds to simulate one."""

    paced = True

    def stamp(self):
        return 5.0 * self.now


@pytest.fixture
def slowly(rig, unhurried, monkeypatch):
    """Wait eight seconds for nobody, with a shutter in the second one. `act` is done at 4 s."""
    monkeypatch.setattr("nodalong.runtime.loop.ThreadedFeed", Feed)
    options = {"heat": True, "frozen": [1, 2]}
    setup = unhurried(rig(f"sensors: {{eye: {{kind: parts.py:Noise, options: {options}}}}}"))
    setup = dataclasses.replace(setup, rig=dataclasses.replace(setup.rig, clock=Outrun()))
    monkeypatch.setattr(setup.perception, "observe", lambda r: Observation(r.sensor, r.time))

    def run(act):
        items = []
        setup.rig.clock.timeout(4).callbacks.append(lambda _: act(setup))
        plan = Plan(nodalong.Dialog(), Conversation(wait_s=8))
        outcome = run_trial(setup, plan, None, [lambda _, item: items.append(item)])
        assert not [item for item in items if isinstance(item, SensorState)]
        return outcome

    return run


def test_a_slow_machine_loses_no_simulated_sensor_even_behind_a_real_one(slowly):
    outcome = slowly(lambda setup: setup.inbox.put(Observation("real", setup.rig.clock.stamp())))
    assert outcome.name == "no_show"


def test_a_slow_machine_stops_at_once(slowly):
    outcome = slowly(lambda setup: setup.ask_to_stop())
    assert (outcome.name, outcome.time) == ("stopped", 4)


def test_the_shutter_is_worked_again_for_each_trial_of_a_day(rig, unhurried, tmp_path):
    options = {"heat": True, "diary": str(tmp_path / "diary")}
    setup = unhurried(rig(f"sensors: {{eye: {{kind: parts.py:Noise, options: {options}}}}}"))
    with running(setup) as loop:
        for _ in range(3):
            loop.trial(Plan(nodalong.Dialog(), Conversation(wait_s=0.1)))
    assert (tmp_path / "diary").read_text().count("prepared") == 3


def test_a_film_of_a_still_scene_is_no_fault(rig, unhurried, tmp_path):
    write_video(tmp_path / "a.mkv", [0, 40])
    setup = unhurried(rig("sensors: {film: {kind: video, path: a.mkv}}"))
    feed, still = ThreadedFeed(setup), Noise("film", Pose()).read(0)
    for second in range(1, 4):
        setup.rig.clock.run(second)
        feed.emit(still)
    feed.close()
    setup.release()
    assert not [item for item in setup.inbox.drain() if getattr(item, "kind", "") == "frozen"]


def test_slow_perception_skips_to_the_newest_image_and_loses_no_sound(rig, unhurried, monkeypatch):
    setup = unhurried(rig("version: 1"))
    busy, resume, done = threading.Event(), threading.Event(), threading.Semaphore(0)

    def observe(reading):
        busy.set()
        resume.wait(20)
        done.release()
        return Observation(reading.sensor, reading.time)

    monkeypatch.setattr(setup.perception, "observe", observe)
    feed, eye, ear = ThreadedFeed(setup), Noise("eye", Pose()), Hum("ear", Pose())
    feed.emit(eye.read(0))
    busy.wait(20)
    for time in 1, 2, 3:
        setup.rig.clock.run(time)
        feed.emit(eye.read(time))
        feed.emit(ear.read(time))
    resume.set()
    assert all(done.acquire(timeout=20) for _ in range(5))
    feed.close()
    items = setup.inbox.drain()
    seen = [(item.sensor, item.time) for item in items if isinstance(item, Observation)]
    assert seen == [("eye", 0), ("eye", 3), ("ear", 1), ("ear", 2), ("ear", 3)]
    lapses = [(item.sensor, item.kind) for item in items if isinstance(item, Lapse)]
    assert (lapses.count(("eye", "dropped")), lapses.count(("ear", "queued"))) == (2, 3)


def test_a_failing_watcher_still_gives_the_rig_back(rig, unhurried, tmp_path):
    text = f"sensors: {{a: {{kind: parts.py:Noise, options: {{diary: '{tmp_path}/diary'}}}}}}"
    with pytest.raises(ZeroDivisionError):
        run_trial(unhurried(rig(text)), Plan(nodalong.Dialog()), None, [lambda *_: 1 / 0])
    assert (tmp_path / "diary").read_text().split()[-1] == "stopped"
