import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from nodalong import InputError
from nodalong.core.skeleton import Joint
from nodalong.files.tables import write_table
from nodalong.records.readers import ReadOptions, read_file
from nodalong.records.readers.joint_names import joints_named
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript

NAMES = [joint.name for joint in Joint]
TIMES = np.arange(40) / 30
KINECT_AXES = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]])
SIGNS = (-1000, -1000, 1000)
PLAIN_RIG = {"root": Joint.SpineBase, "neck": Joint.Neck, "head": Joint.Head} | {
    f"{name}_{side.lower()}": Joint[joint + side]
    for name, joint in [
        *((name.lower(), name) for name in ("Shoulder", "Elbow", "Hip", "Knee")),
        ("hand", "Wrist"),
        ("foot", "Ankle"),
    ]
    for side in ("Left", "Right")
}


@pytest.fixture(scope="module")
def walk():
    person = SimulatedPerson(PersonScript(), 1, (0.0, 0.0, 1.2))
    return np.array([person.posture(2 + time).joints for time in TIMES])


@pytest.fixture
def table(tmp_path):
    def save(points, names=NAMES, **extra):
        columns = [*extra, *(f"{name}_{axis}" for name in names for axis in "XYZ")]
        rows = np.column_stack([*extra.values(), points.reshape(len(points), -1)])
        write_table(tmp_path / "walk.csv", columns, rows.tolist())
        return tmp_path / "walk.csv"

    return save


def assert_same_walk(found, true):
    """Equal but for heading and origin, which a mirror image is not."""
    known = np.isfinite(found[..., 0])
    found, true = (j[known] - j[known].mean(0) for j in (found, true))
    turn, _ = Rotation.align_vectors(found, true)
    np.testing.assert_allclose(found, turn.apply(true), atol=0.02)
    assert turn.apply([0, 0, 1])[2] > 0.99


@pytest.mark.parametrize(
    "axes",
    [np.eye(3), KINECT_AXES, 1000 * KINECT_AXES, 100 * np.diag([1, -1, -1]), np.eye(3)[[0, 2, 1]]],
    ids=["ours", "kinect", "millimetres", "z down in cm", "left-handed"],
)
def test_axes_and_units_come_from_the_body(table, walk, axes):
    (motion,) = read_file(table(walk @ axes.T, time_s=TIMES)).people
    assert_same_walk(motion.joints, walk)
    np.testing.assert_allclose(motion.times, TIMES)


def test_a_root_centred_stride_in_arbitrary_units(table, walk, caplog):
    centred = walk - walk[:, :1]
    (motion,) = read_file(table(7 * centred[:, list(PLAIN_RIG.values())], PLAIN_RIG)).people
    assert set(np.flatnonzero(np.isfinite(motion.joints).all((0, 2)))) == set(PLAIN_RIG.values())
    sizes = [np.ptp(j[0, [Joint.Head, Joint.AnkleLeft], 2]) for j in (motion.joints, centred)]
    assert 1.3 < sizes[0] < 1.7
    assert_same_walk(motion.joints * sizes[1] / sizes[0], centred)
    assert "assuming 30 frames/s" in caplog.text


def test_the_rate_option_stands_in_for_times(table, walk, caplog):
    assert read_file(table(walk), ReadOptions(rate=10)).people[0].times[-1] == pytest.approx(3.9)
    assert not caplog.text


@pytest.mark.parametrize("stamps", [5e11 + 1e7 * TIMES, 1.7e12 + 1e3 * TIMES, (59.5 + TIMES) % 60])
def test_time_stamps_in_ticks_milliseconds_or_a_seconds_hand(table, walk, stamps):
    (motion,) = read_file(table(walk, timestamp=stamps)).people
    np.testing.assert_allclose(motion.times, TIMES, atol=0.01)


def test_empty_zero_garbage_and_untracked_joints_are_missing(table, walk):
    broken = walk.copy()
    broken[1, 3], broken[2, 4], broken[3, 5], broken[4, 7] = np.nan, 0, 1e39, 50
    states = np.where(np.arange(len(walk)) == 5, 0, 2)
    joints = read_file(table(broken, Neck_tracked=states)).people[0].joints
    missing = np.argwhere(np.isnan(joints[..., 0])).tolist()
    assert missing == [[1, 3], [2, 4], [3, 5], [4, 7], [5, 2]]


def test_a_header_that_contradicts_the_body_names_the_option(table, walk, caplog):
    wrong = NAMES[9:] + NAMES[:9]
    assert_same_walk(read_file(table(walk, wrong)).people[0].joints, walk)
    assert "--joint-order" in caplog.text
    path = table(walk[:, ::-1], wrong)
    with pytest.raises(InputError, match="--joint-order"):
        read_file(path)
    (motion,) = read_file(path, ReadOptions(joint_order=",".join(NAMES[::-1]))).people
    assert_same_walk(motion.joints, walk)


def test_a_table_without_legs_says_what_is_missing(table, walk):
    with pytest.raises(InputError, match="KneeLeft"):
        read_file(table(walk[:, :12], NAMES[:12]))


def test_interleaved_bodies_become_people_on_one_clock(table, walk):
    rows = [[body, np.add(body, (0, 2, 0))][: 1 + (n >= 20)] for n, body in enumerate(walk)]
    first, second = read_file(table(np.concatenate(rows))).people
    np.testing.assert_allclose(first.times, TIMES)
    np.testing.assert_allclose(second.times, TIMES[20:])
    assert_same_walk(first.joints, walk)


def test_somebody_who_comes_back_is_one_person(table, walk):
    (motion,) = read_file(table(np.r_[walk, walk], time_s=np.r_[TIMES, TIMES + 9])).people
    assert len(motion.times) == 80


def test_a_person_column_is_believed(table, walk):
    assert len(read_file(table(walk, person=np.arange(40) // 20)).people) == 2


def test_indexed_joints_without_a_header(tmp_path, walk):
    indexed = np.concatenate([np.tile(np.arange(25)[:, None], (40, 1, 1)), walk], axis=2)
    np.savetxt(tmp_path / "raw.csv", np.c_[TIMES, indexed.reshape(40, -1)], delimiter="\t")
    assert_same_walk(read_file(tmp_path / "raw.csv").people[0].joints, walk)


def kinectron(walk):
    keys = ("cameraX", "cameraY", "cameraZ")
    bodies = [[dict(zip(keys, j, strict=True)) for j in body] for body in walk.round(3).tolist()]
    return json.dumps([{"joints": b, "record_timestamp": 50 * n} for n, b in enumerate(bodies)])


def test_kinectron(tmp_path, walk):
    (tmp_path / "a.json").write_text(kinectron(walk @ KINECT_AXES.T))
    (motion,) = read_file(tmp_path / "a.json").people
    assert_same_walk(motion.joints, walk)
    assert motion.times[2] == 0.1


def azure_kinect(walk):
    """Millimetres, with y down. Its joints are named as in `HIP_LEFT`."""
    names = [re.sub("(?=Left|Right)", "_", name).upper() for name in NAMES]
    frames = [
        {
            "timestamp_usec": 200_000 + round(n * 1e6 / 30),
            "bodies": [{"body_id": 4, "joint_positions": (body[:, [1, 2, 0]] * SIGNS).tolist()}],
        }
        for n, body in enumerate(walk)
    ]
    return json.dumps({"joint_names": names, "frames": [*frames, {"bodies": []}]}, indent=1)


def test_azure_kinect(tmp_path, walk):
    (tmp_path / "take.json").write_text(azure_kinect(walk))
    (motion,) = read_file(tmp_path / "take.json").people
    assert_same_walk(motion.joints, walk)
    np.testing.assert_allclose(motion.times, TIMES, atol=1e-5)


@pytest.mark.parametrize(("name", "content"), [("a.json", b'{"a": 1}'), ("a.dng", b"II*\0\xff")])
def test_what_is_no_table_gets_no_advice_on_tables(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match="is not") as refusal:
        read_file(tmp_path / name)
    assert "CSV" not in str(refusal.value)


def bvh():
    """A T-pose in centimetres with y up, facing +z. Then the left thigh turns about x and y."""

    def chain(*bones):
        (name, offset), *rest = bones
        inner = chain(*rest) if rest else "End Site\n{\nOFFSET 0 0 12\n}\n"
        channels = "CHANNELS 3 Yrotation Xrotation Zrotation"
        return f"JOINT rig:{name}\n{{\nOFFSET {offset}\n{channels}\n{inner}}}\n"

    limbs = ""
    for side, x in (("Left", ""), ("Right", "-")):
        leg = {"UpLeg": f"{x}9 0 0", "Leg": "0 -42 0", "Foot": "0 -42 0"}
        arm = {"Shoulder": "0 50 0", "Arm": f"{x}17 0 0", "ForeArm": f"{x}30 0 0"}
        for limb in (leg, arm | {"Hand": f"{x}25 0 0"}):
            limbs += chain(*((side + name, offset) for name, offset in limb.items()))
    root = "ROOT Hips\n{\nOFFSET 0 90 0\nCHANNELS 3 Xposition Yposition Zposition\n"
    frames = f"0 90 0{' 0' * 42}\n0 90 10 90 -90{' 0' * 40}\n"
    return f"HIERARCHY\n{root}{limbs}}}\nMOTION\nFrames: 2\nFrame Time: 0.01\n{frames}"


def test_bvh_rotations_apply_in_the_order_of_the_channels(tmp_path):
    (tmp_path / "a.bvh").write_text(bvh())
    (motion,) = read_file(tmp_path / "a.bvh").people
    assert motion.times.tolist() == [0, 0.01]
    np.testing.assert_allclose(motion.joints[0, Joint.ShoulderLeft], [0, 0.17, 1.4], atol=1e-9)
    knees = motion.joints[:, Joint.KneeLeft]
    np.testing.assert_allclose(knees, [[0, 0.09, 0.48], [0.1, 0.51, 0.9]], atol=1e-9)


def test_a_bvh_that_is_cut_short_keeps_its_whole_frames(tmp_path, caplog):
    (tmp_path / "a.bvh").write_text(bvh()[:-20])
    assert len(read_file(tmp_path / "a.bvh").people[0].times) == 1
    assert "cut short" in caplog.text


@pytest.mark.parametrize(
    ("names", "joint", "chosen"),
    [
        ("Shoulder_L UpperArm_L LowerArm_L", Joint.ShoulderLeft, "UpperArm_L"),
        ("LeftCollar LeftShoulder LeftElbow", Joint.ShoulderLeft, "LeftShoulder"),
        ("lclavicle lhumerus lradius", Joint.ShoulderLeft, "lhumerus"),
        ("lhumerus lradius lwrist", Joint.ElbowLeft, "lradius"),
        ("rhipjoint rfemur rtibia", Joint.HipRight, "rfemur"),
        ("rfemur rtibia rfoot", Joint.KneeRight, "rtibia"),
        ("Foot_R Toes_R", Joint.AnkleRight, "Foot_R"),
        ("AnkleRight FootRight", Joint.FootRight, "FootRight"),
        ("LHipJoint LeftUpLeg LeftLeg", Joint.HipLeft, "LeftUpLeg"),
        ("Al_Hip Al_LShoulder Al_LUArm Al_RUArm", Joint.ShoulderLeft, "Al_LUArm"),
        ("Root C_B_Hip C_B_L_Thigh C_B_L_Calf C_B_R_Calf", Joint.KneeLeft, "C_B_L_Calf"),
        ("DEF-spine DEF-thigh.L DEF-shin.L DEF-shin.R", Joint.KneeRight, "DEF-shin.R"),
        ("pelvis lThighBend lThighTwist lShin", Joint.HipLeft, "lThighBend"),
        ("upperleg01.L upperleg02.L lowerleg01.L", Joint.KneeLeft, "lowerleg01.L"),
        ("MidHip RHip RKnee", Joint.KneeRight, "RKnee"),
    ],
)
def test_joint_names_of_common_rigs(names, joint, chosen):
    assert names.split()[joints_named(names.split())[joint]] == chosen


@pytest.mark.parametrize("content", ["", "Head_X,Head_Y\n", "a,b\n1,2\n", "[]", "HIERARCHY", "\0"])
def test_empty_and_unknown_files_are_named(tmp_path, content):
    (tmp_path / "odd.csv").write_text(content)
    with pytest.raises(InputError, match=r"odd\.csv"):
        read_file(tmp_path / "odd.csv")


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    st.integers(0, 2),
    st.floats(0, 1),
    st.integers(0, 400),
    st.sampled_from(["", "}", "\n", "1e999", "nan", ",", '"', "JOINT x\n", "-", "0"]),
)
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, walk, kind, place, length, insert):
    header = ",".join(["time", *(f"{name}_{axis}" for name in NAMES for axis in "XYZ")])
    rows = [",".join(map(str, row)) for row in np.c_[TIMES[:2], walk[:2].reshape(2, -1)].round(3)]
    content = (bvh(), kinectron(walk[:2]), "\n".join([header, *rows]))[kind]
    start = int(place * len(content))
    path = tmp_path_factory.getbasetemp() / "fuzz.txt"
    path.write_text(content[:start] + insert + content[start + length :])
    try:
        assert all((np.diff(motion.times) > 0).all() for motion in read_file(path).people)
    except InputError as error:
        assert "fuzz.txt" in str(error)


@pytest.mark.parametrize("stamp", [0.0, np.nan])
def test_a_time_column_that_never_changes_is_no_clock(table, walk, stamp, caplog):
    (motion,) = read_file(table(walk, time_s=np.full(len(walk), stamp))).people
    np.testing.assert_allclose(motion.times, TIMES)
    assert "assuming 30 frames/s" in caplog.text


def test_milliseconds_under_time_s_are_pointed_out(table, walk, caplog):
    read_file(table(walk, time_s=1000 * TIMES))
    assert "33.3 s apart" in caplog.text
