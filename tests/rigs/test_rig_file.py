import math

import pytest

import nodalong
from nodalong.core.errors import InputError
from nodalong.rigs.rig_file import rig_from


def kinds(rig):
    return {name: sensor.kind for name, sensor in rig.sensors.items()}


def test_every_example_loads_and_survives_being_stored(examples):
    paths = [path for path in examples.glob("*.yaml") if "settings" not in path.name]
    assert len(paths) >= 6
    for loaded in map(nodalong.load_rig, paths):
        assert nodalong.RigFile.model_validate(loaded.model_dump(mode="json")) == loaded


def test_a_file_as_people_type_it_with_paths_from_its_own_folder(rig, tmp_path):
    loaded = nodalong.load_rig(
        rig("Sensors:\n  cam: {Kind: Video, path: a.mp4, pose: {yaw deg: '1,5'}}\n  2: Webcam")
    )
    assert kinds(loaded) == {"cam": "video", "2": "webcam"}
    assert loaded.sensors["cam"].path == str(tmp_path / "a.mp4")
    assert loaded.sensors["cam"].pose.pose().yaw == math.radians(1.5)


@pytest.mark.parametrize("typed", ["127.0.0.1", "127.0.0.1:9559"])
def test_a_robot_may_be_given_by_its_host_alone(rig, typed):
    assert nodalong.load_rig(rig(f"robot: {typed}")).robot.url == "tcp://127.0.0.1:9559"


def test_sensors_that_share_a_bridge_are_asked_for_by_name():
    one, other = ({"kind": "bridge", "url": f"127.0.0.1:{port}"} for port in (1, 2))
    rig = nodalong.RigFile(sensors={"a": one, "b": one | {"sensor": "heat"}, "c": other})
    assert [entry.sensor for entry in rig.sensors.values()] == ["a", "heat", None]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sensors:\n  a: webcam\n  b: kinekt", r"line 3.*Did you mean 'kinect'"),
        ("sensors:\n  a: {kind: optris}", "line 2.*needs the key 'xml'"),
        ("sensors:\n  a: {kind: webcam, url: x}", "takes no key 'url'"),
        ("sensors:\n  a: pepper-camera", "the robot needs a `url`"),
        ("sensors:\n  a: {kind: webcam, mount: head}", "head cannot carry it"),
        ("sensors:\n  a: {kind: webcam, pose: {position: [0, 0, 1150]}}", "line 2.*100"),
        ("sensors:\n  scene: webcam", "another name"),
        ("robot: tcps://nao:secret@127.0.0.1", "^(?!.*secret@).*takes no login"),
        ("robot: nao:secret@127.0.0.1:9503", "^(?!.*secret@).*takes no login"),
        ("robot: simulatd", "Did you mean 'simulated'"),
        ("detectors: [wave]", "unknown detector 'wave'"),
        ("version: 2", "version"),
    ],
)
def test_a_mistake_is_named_with_its_line(rig, text, cause):
    with pytest.raises(InputError, match=cause):
        nodalong.load_rig(rig(text))


def test_an_address_alone_brings_the_robots_own_senses_and_a_camera_replaces_its_eyes(examples):
    url = "tcp://127.0.0.1:9559"
    assert kinds(rig_from(None, url, None)) == {"camera": "pepper-camera", "ears": "pepper-words"}
    assert kinds(rig_from(None, url, "1")) == {"camera": "webcam", "ears": "pepper-words"}
    lab = rig_from(examples / "lab.yaml", "tcp://127.0.0.1:1", "a.mp4")
    assert lab.robot.url == "tcp://127.0.0.1:1"
    assert list(kinds(lab).values()) == ["video", "pepper-words", "bridge", "optris"]
