import pytest

import nodalong

CAMERA = "sensors: {camera: 'parts.py:Ticker'}\n"
LOST = "faults: [{kind: lost_sensor, sensor: camera, start: 0.3}]\n"


def test_a_fault_strikes_a_device_on_a_thread_of_its_own(rig):
    late = "{kind: late_frames, delay: 0.1}, "
    done = nodalong.run(rig=rig(CAMERA + LOST.replace("[", f"[{late}")), out=None)
    assert (done.outcome, done.reason) == (
        "sensor_lost",
        "camera: the sensor was lost (a simulated fault)",
    )


def test_a_fault_must_name_a_sensor_of_the_rig(rig):
    with pytest.raises(nodalong.InputError, match="unknown sensor 'camera'"):
        nodalong.load_rig(rig(LOST))


@pytest.mark.parametrize(
    ("faults", "outcome"),
    [(LOST, "sensor_lost"), ("faults: [{kind: failing_robot, chance: 1}]", "robot_failed")],
)
def test_the_stand_in_plays_a_scenarios_faults(tmp_path, faults, outcome):
    pytest.importorskip("qi")
    rest = "dialog: greeting\npeople: [{route: stand}]\nexpect: [{outcome: completed}]\n"
    (scenario := tmp_path / "a.scenario.yaml").write_text(rest + faults)
    with nodalong.standin(scenario=scenario) as serving:
        done = nodalong.run(robot=serving.url, out=None)
    assert done.outcome == outcome and "a simulated fault" in done.reason
