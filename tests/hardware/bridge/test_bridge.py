import socket
import threading
from contextlib import ExitStack

import numpy as np
import pytest
import zmq

from nodalong.core.clock import RealTimeClock
from nodalong.core.errors import DeviceError, InputError
from nodalong.core.geometry import Camera, Pose
from nodalong.core.inbox import SensorEnded
from nodalong.core.percepts import Face, Heard, Observation
from nodalong.core.samples import ColorFrame, Skeleton, SkeletonFrame
from nodalong.hardware.bridge import link
from nodalong.hardware.bridge.client import BridgedSensor
from nodalong.hardware.bridge.keys import Address, keys_for, make_keys
from nodalong.hardware.bridge.messages import VERSION
from nodalong.hardware.bridge.server import BridgeServer
from nodalong.rigs.building import build
from nodalong.rigs.rig_file import RigFile
from tests.hardware.listening import PATIENCE, listening

SERVED = Pose((1.0, 2.0, 1.0), yaw=0.5, pitch=0.2)
CAMERA = Camera(64, 48, 50.0, (32.0, 24.0), SERVED.then(Pose((0.0, -0.05, 0.0))))
JOINTS = np.arange(75.0).reshape(25, 3) / 25


class Puppet:
    """Emits what the test hands it, on a clock that began an hour before the rig's."""

    rate, pose = 30.0, SERVED

    def __init__(self, name="kinect", real_people=True):
        self.name, self.real_people = name, real_people
        self.prepared = threading.Event()

    def start(self, clock, emit):
        self.now, self.emit = clock.stamp, emit

    def prepare(self):
        self.prepared.set()

    def stop(self):
        pass


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack):
    def serve(*sensors, address="127.0.0.1:0", age=3600, **options):
        server = BridgeServer(sensors, address, **options)
        stack.callback(server.stop)
        clock = RealTimeClock()
        clock.real_start -= age
        server.start(clock)
        return server

    return serve


@pytest.fixture
def listen(stack):
    def listen(sensor, puppet):
        """Returns once the rig is pulling, which `prepare` arriving shows."""
        sensor.prepare()
        heard = stack.enter_context(listening(sensor))
        assert puppet.prepared.wait(PATIENCE)
        return heard

    return listen


@pytest.fixture
def keys(tmp_path):
    for name in "lab", "other":
        make_keys(tmp_path / name)
    return {"lab": tmp_path / "lab", "other": tmp_path / "other", None: None}


@pytest.mark.parametrize("key", [None, "lab"])
def test_a_frame_arrives_whole_under_the_rigs_name_and_clock(serve, listen, keys, key):
    puppet = Puppet(real_people=bool(key))
    sensor = BridgedSensor("ours", serve(puppet, keys=keys[key]).url, keys=keys[key])
    assert (sensor.rate, sensor.real_people) == (30.0, bool(key))
    heard = listen(sensor, puppet)
    heard.clock.real_start -= 60
    color = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
    before, captured, after = heard.clock.stamp(), puppet.now() - 0.5, heard.clock.stamp()
    puppet.emit(ColorFrame("kinect", captured, CAMERA, color, np.full((4, 8), 1234, np.uint16)))
    frame = heard.next()
    assert (frame.sensor, frame.camera) == ("ours", CAMERA)
    assert np.array_equal(frame.color, color) and (frame.depth == 1234).all()
    error = sensor.probe.round_trip / 2 + 0.05
    assert before - 0.5 - error < frame.time < after - 0.5 + error


def test_the_rigs_pose_overrules_the_bridges(serve, listen):
    puppet, pose = Puppet(), Pose((0.0, -0.35, 1.2), yaw=-0.3, roll=0.1)
    heard = listen(BridgedSensor("kinect", serve(puppet).url, pose), puppet)
    heard.clock.real_start -= 60
    now, room = puppet.now(), SERVED.to_parent(JOINTS)
    puppet.emit(SkeletonFrame("kinect", now, (Skeleton(2**63, room),)))
    puppet.emit(ColorFrame("kinect", now, CAMERA, np.zeros((48, 64, 3), np.uint8)))
    puppet.emit(Observation("kinect", now, (Face(now - 0.1, 1, tuple(room[3]), 0, 0, 0, 0),)))
    (skeleton,), frame, seen = heard.next().skeletons, heard.next(), heard.next()
    assert skeleton.track == 2**63
    assert skeleton.joints == pytest.approx(pose.to_parent(JOINTS))
    assert frame.camera.project(skeleton.joints[5:]) == pytest.approx(CAMERA.project(room[5:]))
    assert seen.percepts[0].position == pytest.approx(skeleton.joints[3])
    assert seen.percepts[0].time == pytest.approx(seen.time - 0.1)


def test_a_pose_that_cannot_be_applied_is_not_ignored(serve, listen):
    puppet = Puppet()
    puppet.pose = None
    heard = listen(BridgedSensor("kinect", serve(puppet).url, Pose()), puppet)
    heard.clock.real_start -= 60
    puppet.emit(SkeletonFrame("kinect", puppet.now(), (Skeleton(1, JOINTS),)))
    assert "does not say where it stands" in heard.next().failure


def test_a_devices_failure_reaches_this_rig_and_the_next(serve, listen):
    puppet = Puppet()
    server = serve(puppet)
    heard = listen(BridgedSensor("kinect", server.url), puppet)
    puppet.emit(SensorEnded("kinect", puppet.now(), "it was unplugged"))
    assert heard.next().failure == "it was unplugged"
    with pytest.raises(DeviceError, match="it was unplugged"):
        BridgedSensor("kinect", server.url)


@pytest.mark.parametrize("real_people", [False, True])
def test_a_restarted_bridge_is_met_again_unless_its_people_became_real(serve, listen, real_people):
    first, second = Puppet(real_people=False), Puppet(real_people=real_people)
    server = serve(first)
    sensor = BridgedSensor("kinect", server.url)
    heard = listen(sensor, first)
    server.stop()
    serve(second, address=server.url, age=7200)
    if real_people:
        assert "now shows real people" in heard.next().failure
        return
    sensor.prepare()
    assert second.prepared.wait(PATIENCE)
    before = heard.clock.stamp()
    second.emit(Observation("kinect", second.now(), (Heard(second.now(), None, "yes"),)))
    seen = heard.next()
    assert seen.percepts[0].words == "yes"
    assert sensor.probe.offset == pytest.approx(second.now() - link.perf_counter(), abs=5)
    assert before - 0.05 < seen.time <= heard.clock.stamp()


@pytest.mark.parametrize(
    ("theirs", "ours", "cause"),
    [("lab", "other", "other keys"), ("lab", None, "needs keys"), (None, "lab", "or none")],
)
def test_wrong_keys_are_refused(serve, keys, theirs, ours, cause):
    url = serve(Puppet(), keys=keys[theirs]).url
    with pytest.raises(DeviceError, match=cause):
        BridgedSensor("kinect", url, keys=keys[ours])


def test_knowing_the_bridges_key_is_not_enough(serve, keys, monkeypatch):
    url = serve(Puppet(), keys=keys["lab"]).url
    lab, other = (keys_for(Address(), keys[name]) for name in ("lab", "other"))
    monkeypatch.setattr(link, "keys_for", lambda *_: type(lab)(1, lab.bridge, other.rig))
    with pytest.raises(DeviceError, match="other keys"):
        BridgedSensor("kinect", url)


def test_an_address_where_nothing_answers_is_refused(monkeypatch):
    monkeypatch.setattr(link, "CONNECT_S", 0.05)
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        with pytest.raises(DeviceError, match="no bridge answers"):
            BridgedSensor("kinect", f"127.0.0.1:{taken.getsockname()[1]}")


def test_a_wrong_name_is_answered_with_those_served(serve):
    url = serve(Puppet(), Puppet("thermal")).url
    with pytest.raises(InputError, match="Did you mean 'thermal'"):
        BridgedSensor("termal", url)


def test_a_port_in_use_is_named(serve):
    url = serve(Puppet()).url
    with pytest.raises(DeviceError, match="cannot listen"):
        BridgeServer([], url)


def test_another_version_is_named_and_the_bridge_carries_on(serve, monkeypatch):
    url = serve(Puppet()).url
    with monkeypatch.context() as patch:
        patch.setattr(link, "VERSION", b"nodalong-bridge/0")
        with pytest.raises(DeviceError, match="same version"):
            BridgedSensor("kinect", url)
    with zmq.Context() as context, context.socket(zmq.DEALER) as dealer:
        dealer.rcvtimeo, dealer.linger = PATIENCE * 1000, 0
        dealer.connect(url)
        dealer.send_multipart([VERSION, b"\xc1 not a request"])
        assert b"malformed" in dealer.recv_multipart()[1]
    BridgedSensor("kinect", url).stop()


@pytest.mark.parametrize("host", ["0.0.0.0", "192.0.2.1", "lab-pc", "127.0.0.1.example"])
def test_only_loopback_does_without_keys(host):
    with pytest.raises(InputError, match="needs keys"):
        keys_for(Address.parse(host), None)


def test_addresses_as_people_type_them():
    assert Address.parse(" TCP://localhost:81/ ") == ("127.0.0.1", 81)
    assert Address.parse("lab-pc") == ("lab-pc", 9570)
    for wrong in "", "http://a:1", "a:99999", "ipc:///a", "*:1":
        with pytest.raises(InputError, match="tcp://HOST:PORT"):
            Address.parse(wrong)


def test_keys_are_never_replaced_and_a_wrong_file_is_named(keys):
    with pytest.raises(InputError, match="exists already"):
        make_keys(keys["lab"])
    keys["lab"].write_text('{"version": 2}')
    with pytest.raises(InputError, match="lab holds no bridge keys"):
        keys_for(Address(), keys["lab"])


@pytest.mark.parametrize("films", [False, True])
def test_the_face_networks_load_before_a_trial_only_if_the_bridge_sends_images(serve, films):
    server = serve(puppet := Puppet())
    puppet.emit(SkeletonFrame("kinect", puppet.now(), ()))
    if films:
        puppet.emit(ColorFrame("kinect", puppet.now(), CAMERA, np.zeros((48, 64, 3), np.uint8)))
    setup = build(RigFile(sensors={"kinect": {"kind": "bridge", "url": server.url}}), seed=0)
    setup.release()
    assert bool(setup.perception.model_hashes) == films
