import math
from time import monotonic

import numpy as np
import pytest

from nodalong.core.actions import Listen, LookAt, Say
from nodalong.core.geometry import Camera
from nodalong.core.percepts import Heard
from nodalong.core.profile import PEPPER
from nodalong.core.samples import ColorFrame
from nodalong.hardware.pepper import naoqi
from nodalong.hardware.pepper.camera import PepperCamera, registered
from nodalong.hardware.pepper.microphone import PepperMicrophone
from nodalong.hardware.pepper.words import PepperWords
from nodalong.sim.people.script import PersonScript
from nodalong.sim.standin import video


@pytest.fixture
def captures(standin, monkeypatch):
    """The true pose at each capture. Its number is the picture's grey level."""
    poses = []

    def pixels(frame, space):
        poses.append(frame.camera.pose)
        if space == naoqi.LUMA:
            return np.full(frame.color.shape[:2], round((len(poses) - 1) * 255 / 219), "u1")
        return np.full((frame.camera.height, frame.camera.width, 2), (15 + len(poses), 128), "u1")

    monkeypatch.setattr(video, "_pixels", pixels)
    return lambda frame: poses[round(int(frame.color[0, 0, 0]) * 219 / 255)]


def test_a_frame_has_the_pose_of_its_capture_and_not_of_its_arrival(driver, captures, monkeypatch):
    camera = PepperCamera("camera", driver.robot, width=160)
    image = video._image
    # A slow network: each frame arrives when the head has moved on.
    monkeypatch.setattr(video, "_image", lambda *a: camera.stopping.wait(0.15) or image(*a))
    next_frame = driver.sense(camera, ColorFrame)
    next_frame()
    driver.robot.perform(1, LookAt((0.0, 1.0, 1.2)))
    frames = [next_frame() for _ in range(5)]
    errors = [abs(frame.camera.pose.yaw - captures(frame).yaw) for frame in frames]
    assert np.ptp([frame.camera.pose.yaw for frame in frames]) > 0.05
    assert np.median(errors) < 0.02
    assert np.diff([frame.time for frame in frames]).min() > 0.1


def test_depth_shows_the_person_where_the_colour_camera_does(serve, drive):
    standin = serve([PersonScript(route="stand")])
    driver = drive(standin.url)
    camera = PepperCamera("camera", driver.robot, depth=True, width=320)
    next_frame = driver.sense(camera, ColorFrame)
    frame = next(
        f for f in (next_frame() for _ in range(50)) if f.depth is not None and f.time > 0.3
    )
    assert frame.color.shape == (240, 320, 3)
    rows, columns = frame.depth.shape
    assert 700 < frame.depth[rows // 2, columns // 2] < 950  # The chest.
    camera.stop()
    assert standin.video.getSubscribers() == []


def test_registration_moves_a_near_surface_by_its_parallax():
    ranger = Camera.with_field_of_view(320, 240, math.radians(58), naoqi.DEPTH_MOUNT)
    view = Camera.with_field_of_view(240, 180, math.radians(56.3), PEPPER.camera.pose)
    wall = np.full((240, 320), 3000, np.uint16)
    wall[100:140, 140:180] = 800
    depth = registered(wall, ranger, view)
    rows, columns = np.nonzero((depth > 0) & (depth < 1000))
    column, row, ahead = view.project(np.array(ranger.unproject(160, 120, 0.8)))
    assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx((column, row), abs=0.6)
    patch = depth[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    assert (patch == round(1000 * ahead)).all()


def test_handles_left_by_crashes_are_cleared_and_other_programs_keep_theirs(standin, driver):
    for name in ["theirs", *["nodalong-camera"] * 6]:
        assert standin.video.subscribeCamera(name, 0, 0, naoqi.YUV422, 5)
    PepperCamera("camera", driver.robot, width=160)
    driver.robot.stop()
    assert standin.video.getSubscribers() == ["theirs_0"]


def test_words_of_the_vocabulary_are_heard(serve, drive):
    reaction = {"question": True, "say": "Tea, ta", "delay": 0.3}
    person = PersonScript(route="stand", traits={"leaving": 0, "silence": 0}, reactions=[reaction])
    driver = drive(serve([person]).url)
    next_words = driver.sense(PepperWords("ears", driver.robot))
    driver.do(1, Listen(("yes",)))
    driver.do(2, Listen(("coffee", "tea")))
    driver.do(3, Say("Hm?"))
    percepts = (percept for seen in iter(next_words, None) for percept in seen.percepts)
    assert next(percept.words for percept in percepts if isinstance(percept, Heard)) == "tea"


def test_doubtful_words_and_all_that_come_while_the_robot_speaks_are_dropped(
    standin, driver, until
):
    next_words = driver.sense(words := PepperWords("ears", driver.robot))
    driver.robot.perform(1, Say("Do you know the way? " * 50))
    until(lambda: driver.robot.voice.speaking)
    words.deliver(("WordRecognized", monotonic(), ["<...> no <...>", 0.55]))
    driver.robot.cancel(1)
    until(lambda: not driver.robot.voice.speaking)
    for guess in ([], ["", -3.0], ["no", 0.1], ["stop", 0.8, "no", 0.5]):
        words.deliver(("WordRecognized", monotonic() + 1, guess))
    assert [heard.words for heard in next_words().percepts] == ["stop"]


def test_the_microphone_hears_the_room_and_then_the_robot(standin, driver):
    next_block = driver.sense(PepperMicrophone("microphone", driver.robot))
    block = next_block()
    assert (block.rate, block.samples.dtype) == (16_000, np.float32)
    assert 0 < block.samples.std() < 0.02
    driver.robot.perform(1, Say("Hello there, how are you?"))
    assert any(next_block().samples.std() > 5 * block.samples.std() for _ in range(30))
    driver.robot.stop()
    assert not standin.audio.subscribers.names
