"""A camera on a robot's head, in the small grey images that come over Wi-Fi."""

import math

import cv2
import numpy as np
from msgspec.structs import replace

from nodalong.behaviors.interpreter.interpreter import cues_in
from nodalong.core.geometry import Camera, Pose
from nodalong.core.seeds import stream
from nodalong.perception.face.decoder import FaceDecoder
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.scene import Scene
from nodalong.sim.sensors.camera import SimulatedCamera

EYES = (0.0, 0.0, 1.15)


def nods_seen(reactions, sweep_deg):
    """The robot nods from 0.5 s on, and each frame's pose is that of 10 ms before."""

    def camera(width, time):
        bow = sweep_deg * math.sin(4 * max(time - 0.5, 0)) ** 2
        pose = Pose(EYES, pitch=math.radians(bow - 24))
        return Camera.with_field_of_view(width, width * 3 // 4, math.radians(57), pose)

    script = PersonScript(route="stand", population="still", reactions=reactions)
    scene, decoder, faces = Scene([SimulatedPerson(script, 0, EYES)]), FaceDecoder(), []
    sensor = SimulatedCamera("c", scene, lambda: camera(320, time), stream(0, "c"), depth=False)
    for time in np.arange(0, 2.5, 1 / 19).tolist():
        frame = sensor.read(time)
        grey = cv2.resize(cv2.cvtColor(frame.color, cv2.COLOR_RGB2GRAY), (640, 480))
        color = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
        faces += decoder.decode(replace(frame, color=color, camera=camera(640, time - 0.01)))
    assert len(faces) > 40
    return sum(cue.kind == "nod" for cue in cues_in(faces))


def test_the_robots_own_nod_is_not_taken_for_the_persons():
    assert nods_seen([], sweep_deg=12) == 0


def test_a_person_who_nods_is_seen_while_the_robots_head_moves():
    assert nods_seen([{"at": 0.9, "do": "nod"}], sweep_deg=4) == 1
