import math

import msgspec
import numpy as np
import pytest

from benchmarks.face_rendered import BUILDS, gain, watch, wave
from nodalong.core.geometry import Pose
from nodalong.perception.face.decoder import FaceDecoder
from nodalong.sim.scene import Poster
from training.sitter import SMILE, Sitter, film, looking_at

LIGHT, DARK = BUILDS[0], BUILDS[-1]


def decoded(frames):
    decoder = FaceDecoder()
    return [decoder.decode(frame) for frame in frames]


def standing(x, y=0.0, build=LIGHT, **more):
    return Sitter(lambda _: (x, y), build=build, **more)


@pytest.mark.parametrize("build", [LIGHT, DARK])
@pytest.mark.parametrize("metres", [0.5, 4.0])
@pytest.mark.parametrize(("depth", "tolerance"), [(True, 0.04), (False, 0.2)])
def test_a_face_is_found_and_placed_near_and_far(build, metres, depth, tolerance):
    sitter = standing(metres, 0.1 * metres, build)
    ((face,),) = decoded(film([sitter], 1, rate=1, aim=looking_at(sitter), depth=depth))
    assert math.dist(face.position, sitter.head()) < 0.02 + tolerance * metres


@pytest.mark.parametrize("degrees", [(25, 0, 0), (0, 15, 0), (0, 0, 20), (-20, -12, -15)])
def test_angles_are_in_the_persons_own_frame_even_off_centre(degrees):
    sitter = standing(1.2, 0.4, degrees=lambda _: degrees)
    ((face,),) = decoded(film([sitter], 1, rate=1))
    assert np.degrees([face.yaw, face.pitch, face.roll]) == pytest.approx(degrees, abs=7)


def test_a_small_fast_nod_keeps_its_size_and_timing():
    times, _, pitch, *_ = watch(standing(1, degrees=lambda t: (0, 2 * wave(t, 5), 0)), 0.6)
    share, noise = gain(times, pitch, 2, 5)
    assert 0.75 < share < 1.35
    assert noise < 0.6


def test_the_robots_own_nod_and_shake_are_taken_out():
    _, yaw, pitch, *_ = watch(standing(1), 0.7, lambda t: (12 * wave(t, 1.5), 9 * wave(t, 2) - 18))
    assert np.ptp(yaw) < 2.5
    assert np.ptp(pitch) < 2


def test_a_smile_is_scored_and_is_not_a_nod():
    sitter = standing(1, build=DARK, face_units=lambda t: SMILE if 0.1 < t < 0.4 else {})
    times, _, pitch, smile, _ = watch(sitter, 0.6)
    assert np.array_equal(smile >= 0.5, (times > 0.1) & (times < 0.4))
    assert np.ptp(pitch) < 1.5


def test_an_empty_room_shows_no_face():
    assert decoded(film([], 1, rate=2)) == [[], []]


@pytest.mark.parametrize(("metres", "build"), [(1, LIGHT), (3, DARK)])
def test_the_back_of_a_head_is_no_face(metres, build):
    turning = standing(metres, build=build, body_turn=lambda t: math.pi * min(t, 1))
    frames = decoded(film([turning], 1.5, rate=12))
    assert frames[0]
    assert not any(frames[13:])


@pytest.mark.parametrize(("metres", "width"), [(1.0, 0.36), (2.5, 0.36), (2.5, 0.9)])
def test_depth_tells_a_poster_from_a_person(metres, width):
    poster = Poster(Pose((metres, 0.1, 1.5), yaw=math.pi + 0.2), width)
    frames = list(film([], 1, rate=5, posters=[poster]))
    assert all(decoded(msgspec.structs.replace(frame, depth=None) for frame in frames))
    assert not any(decoded(frames))


def test_a_face_too_near_for_the_depth_camera_is_still_reported():
    (frame,) = film([standing(1)], 1, rate=1)
    assert FaceDecoder().decode(msgspec.structs.replace(frame, depth=0 * frame.depth))


def test_people_keep_their_numbers_when_one_passes_behind_another():
    walker = Sitter(lambda t: (2.0, 0.6 - 0.8 * t), build=DARK)
    frames = decoded(film([standing(1.2), walker], 1.6, rate=15))
    near = {face.person for faces in frames for face in faces if face.position[0] < 1.6}
    far = {face.person for faces in frames for face in faces if face.position[0] >= 1.6}
    assert (near, far) == ({1}, {2})
    assert len(frames[0]) == len(frames[-1]) == 2


def test_a_number_outlasts_a_short_blackout_but_not_a_long_one():
    def light(time):
        return 0.0 if 0.4 < time < 1.4 or 1.9 < time < 5.9 else 1.0

    frames = decoded(film([standing(1)], 9, rate=2, light=light))
    numbers = [[face.person for face in faces] for faces in frames]
    assert numbers[:12] == [[1], [], [], [1], *[[]] * 8]
    assert numbers[-1] == [2]


def test_a_face_is_kept_when_the_camera_jumps():
    frames = decoded(film([standing(3)], 0.2, aim=lambda t: (18 * (-1) ** round(30 * t), -8)))
    assert [[face.person for face in faces] for faces in frames] == [[1]] * 6


def test_a_distant_newcomer_is_noticed_while_someone_is_followed():
    newcomer = Sitter(lambda t: (3.5, -1.2) if t > 0 else None, build=DARK)
    frames = decoded(film([standing(1), newcomer], 1.6, rate=6, aim=lambda _: (0, -10)))
    assert [len(frames[0]), len(frames[-1])] == [1, 2]


def test_the_networks_load_in_silence_and_are_named(capfd):
    assert {"face_landmark", "smile", "head"} <= FaceDecoder().model_hashes.keys()
    assert capfd.readouterr() == ("", "")
