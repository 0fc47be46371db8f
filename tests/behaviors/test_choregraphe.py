import math

import pytest

import nodalong
from nodalong.api.live import plan_for
from nodalong.behaviors.gestures.choregraphe import read_animation
from nodalong.behaviors.gestures.library import gesture
from nodalong.core.animation import Animation
from nodalong.core.profile import PEPPER
from nodalong.rigs.building import build
from nodalong.runtime.loop import run_trial

QIANIM = """<?xml version="1.0" encoding="utf-8"?>
<Animation typeVersion="2.0">
  <ActuatorCurve actuator="HeadPitch" mute="0" unit="degree" fps="25">
    <Key frame="25" value="-10"><Tangent side="right" abscissaParam="5" ordinateParam="8"/></Key>
    <Key frame="50" value="10"><Tangent side="left" abscissaParam="-15" ordinateParam="0"/></Key>
  </ActuatorCurve>
  <ActuatorCurve actuator="HipPitch" mute="false" unit="radian" fps="10">
    <Key frame="10" value="-0.2"/>
  </ActuatorCurve>
  <ActuatorCurve actuator="LHand" unit="dimensionless" fps="25"><Key frame="25" value="0.9"/></ActuatorCurve>
  <ActuatorCurve actuator="HeadYaw" mute="true" unit="degree" fps="25"><Key frame="9" value="50"/></ActuatorCurve>
</Animation>
"""  # noqa: E501
TIMELINE = """<Box><script><content>open("ran", "w")</content></script><Timeline fps="20">
<ActuatorList><ActuatorCurve actuator="RShoulderPitch" unit="0">
<Key frame="20" value="{}"/><Key frame="40" value="60"/><Key frame="60" value="90"/>
</ActuatorCurve></ActuatorList></Timeline></Box>"""
XAR = f"""<ChoregrapheProject xmlns="urn:any"><Timeline enable="0">
{TIMELINE.format(30)}{TIMELINE.format(0)}</Timeline></ChoregrapheProject>"""
EXPORT = """open("ran", "w")
print "Python 2"
names.append("LHand")
times.append([ 0.8, 1.6])
keys.append([[ 0.00416, [3, -0.2, 0.0], [3, 0.2, 0.0]], [ 0.01, [3, -0.2, 0.0], [3, 0.0, 0.0]]])
names.append("HeadYaw")
times.append([2])
keys.append([0.5])
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def dialog_with(name, content, entry=None):
        (folder := tmp_path / "tour").mkdir(exist_ok=True)
        (folder / name).write_text(content)
        (folder / "d.yaml").write_text(f"gestures:\n  own: {entry or name}\nsteps: [gesture: own]")
        return nodalong.load_dialog(folder / "d.yaml")

    yield dialog_with
    assert not list(tmp_path.rglob("ran"))


def degrees(animation, joint, *times):
    return [math.degrees(animation.angle(joint, time)) for time in times]


def test_a_qianim_plays_as_drawn_and_then_the_head_returns_to_its_gaze(load):
    animation = Animation(PEPPER)
    animation.look_at(-9, (1.0, 0.0, 1.7))
    (gaze,) = degrees(animation, "HeadPitch", 0)
    end = animation.play(0, gesture("own", load("a.qianim", QIANIM).gestures), 1)
    # Half way along a Bézier curve, time and angle are each (a + 3b + 3c + d) / 8.
    wanted = [gaze, -10, (-10 - 6 + 30 + 10) / 8, 10, gaze - math.degrees(0.2)]
    middle = (1 + 3 * 1.2 + 3 * 1.4 + 2) / 8
    assert degrees(animation, "HeadPitch", 0, 1, middle, 2, end) == pytest.approx(wanted, abs=0.01)
    assert (animation.angle("LHand", 1), animation.angle("HeadYaw", 1)) == (pytest.approx(0.9), 0)


def test_a_timeline_is_chosen_and_passes_through_its_keys_without_halting(load, caplog):
    animation = Animation(PEPPER)
    animation.play(0, gesture("own", load("b.xar", XAR).gestures), 1)
    assert "2 timelines" in caplog.text
    assert degrees(animation, "RShoulderPitch", 1, 1.99, 3) == pytest.approx(
        [30, 59.7, 90], abs=0.01
    )
    second = load("b.xar", XAR, "{file: b.xar, timeline: 2}").gestures["own"]
    assert second.curves["RShoulderPitch"][0].angle == 0


def test_an_export_to_python_is_read_and_never_run(load):
    curves = load("c.py", EXPORT).gestures["own"].curves
    assert curves["LHand"][0].angle == pytest.approx(0.238, abs=0.001)
    assert curves["HeadYaw"] == ((2, 0.5, None, None),)


def test_a_recording_replays_without_the_file(load, tmp_path):
    plan = plan_for(load("a.qianim", QIANIM), "conversation", None, 0)
    (tmp_path / "tour/a.qianim").unlink()
    person = {"route": "stand", "population": "still"}
    rig = nodalong.RigFile(sensors={"camera": "simulated-camera"}, people=[person])
    outcome = run_trial(build(rig, seed=0, paced=False), plan, tmp_path / "a.mcap")
    assert outcome.name == "completed" and nodalong.replay(tmp_path / "a.mcap").identical


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.qianim", '{"actuators": []}', "not the XML"),
        ("a.qianim", QIANIM.replace('"50"', '"20"'), "order of time"),
        ("a.qianim", QIANIM.replace('"-10"', '"nan"'), "numbers"),
        ("a.qianim", QIANIM.replace('"50"', '"5000"'), "limit of 120 s"),
        ("a.qianim", QIANIM.replace('actuator="', 'actuator="Tail'), "no joint of pepper"),
        ("a.xar", "<ChoregrapheProject/>", "no motion curves"),
        ("a.py", "names.append(joint)", "plain numbers"),
        ("a.txt", "", r"\.qianim"),
    ],
)
def test_a_bad_file_is_refused_with_the_dialogs_line(load, name, content, cause):
    with pytest.raises(nodalong.InputError, match=f"line 2.*{cause}"):
        load(name, content)


def test_a_file_past_the_limit_is_not_parsed(tmp_path):
    (path := tmp_path / "a.xar").write_bytes(b" " * 10_000_001)
    with pytest.raises(nodalong.InputError, match="10 MB"):
        read_animation(path)
