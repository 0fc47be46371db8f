"""Teaching a cue, and using it on files, live and in scenarios. The people are simulated."""

import math
from pathlib import Path

import numpy as np
import pytest

import nodalong
from nodalong import InputError
from nodalong.api.live import RunConfiguration, plan_for
from nodalong.core.cues import Cue
from nodalong.core.geometry import Camera, Pose
from nodalong.core.percepts import Body, Face, Observation
from nodalong.core.samples import ColorFrame
from nodalong.core.skeleton import Joint
from nodalong.files.tables import write_table
from nodalong.perception.taught.model import CueSpotter
from nodalong.records.elan import Annotation, write_elan
from nodalong.rigs.detectors import detectors_of, open_detector
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from tests.api.test_analyze import ROBOT, in_empty_folder, table  # noqa: F401

LABELS = {"wave": "hand.wave", "raise_hand": "hand.raise", "nod": "none"}
TIMES = (np.arange(90) / 15).tolist()


def mover(kind, seed):
    script = PersonScript(route="stand", population="still", reactions=[{"at": 1, "do": kind}])
    person = SimulatedPerson(script, seed, ROBOT)
    return person, next(act for act in person.acts(9) if act.kind == kind)


def clip(path, kind, seed, mirrored=False):
    person, act = mover(kind, seed)
    joints = np.array([person.posture(time).joints for time in TIMES])
    names = [joint.name for joint in Joint]
    if mirrored:
        joints[..., 1] *= -1
        names = [
            n.replace("Left", "?").replace("Right", "Left").replace("?", "Right") for n in names
        ]
    rows = np.c_[TIMES, joints.reshape(len(TIMES), -1)].round(3).tolist()
    write_table(path, ["time_s", *(f"{name}_{axis}" for name in names for axis in "XYZ")], rows)
    return act


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("taught"), []
    for seed in range(5):
        for kind, label in LABELS.items():
            act = clip(folder / f"{kind}{seed}.csv", kind, seed)
            rows.append([f"{kind}{seed}.csv", label, f"P{seed}", act.time, act.end])
    write_table(folder / "labels.csv", ["file", "label", "person", "start_s", "end_s"], rows)
    return nodalong.teach(folder, folder / "hands.model", simulated=True)


def test_taught_cues_are_found_in_strangers_with_either_hand(taught, tmp_path):
    assert (taught.cues, taught.left_out) == (("hand.raise", "hand.wave"), "people")
    assert all(score.examples == 5 and score.f1 >= 0.75 for score in taught.scores.values())
    acts = {k: clip(tmp_path / f"in/{k}.csv", k, 20, mirrored=k == "wave") for k in LABELS}
    nodalong.analyze("in", "out", model=taught.model)
    found = {Path(row["file"]).stem: row for row in table("cues")}
    assert [row["cue"] for row in table("cues")] == ["hand.raise", "hand.wave"]
    for kind, row in found.items():
        span = float(row["start_s"]), float(row["end_s"])
        assert span == pytest.approx((acts[kind].time, acts[kind].end), abs=0.7)


def test_a_table_of_meanings_uses_a_taught_cue(taught):
    Path("wave.scenario.yaml").write_text(f"""
dialog: greeting
model: {taught.model}
settings: {{interpreter: {{meanings: {{rules: [{{means: agree, when: hand.wave}}]}}}}}}
people: [{{route: stand, stop: 2.6, population: still, reactions: [{{question: true, do: wave}}]}}]
expect:
  - {{cue: hand.wave, after: wave, within: 1}}
  - no_cue: hand.raise
  - said: glad
""")
    (scenario,) = nodalong.run_scenarios(["wave.scenario.yaml"], seeds=1, jobs=1).scenarios
    assert scenario.passed == 1, scenario


def test_a_live_rig_must_be_able_to_see_a_taught_cue(taught):
    with pytest.raises(InputError, match="no sensor of this rig can give any"):
        nodalong.run(model=taught.model)
    for sensor in "simulated-camera", "microphone":
        Path("rig.yaml").write_text(f"{{sensors: {{a: {sensor}}}, detectors: [{taught.model}]}}")
        with pytest.raises(InputError, match="no sensor of this rig can give any"):
            detectors_of(nodalong.load_rig("rig.yaml"))
    Path("rig.yaml").write_text("sensors: {body: simulated-kinect}")
    plan, rig = plan_for(None, "conversation", None, 0), nodalong.load_rig("rig.yaml")
    setup = RunConfiguration(plan, rig, False, taught.model, False).open(paced=False)
    setup.release()
    assert [detector.cues for detector in setup.detectors] == [taught.cues]


def test_doctor_warns_of_a_model_that_simulated_people_taught(taught, monkeypatch):
    monkeypatch.setattr("nodalong.api.doctor.check_machine", lambda out: [])
    monkeypatch.setattr("nodalong.api.doctor.check_devices", lambda *_: [])
    Path("rig.yaml").write_text(
        f"{{sensors: {{a: simulated-kinect}}, detectors: [{taught.model}]}}"
    )
    checks = nodalong.doctor(rig="rig.yaml").checks
    assert [check.status for check in checks if check.name == "detector"] == ["warn"]


def test_a_plain_wave_is_sure_enough_to_answer_without_a_check():
    class Model:
        cues, leads = ("hand.wave",), np.zeros((1, 2))

    spotter, scores = CueSpotter(Model, 1, 0.0), [-1, -1, -1, -0.5, 0.2, 0.8, 1, 1, 1]
    (begun,) = (d for t, s in enumerate(scores) for d in spotter.see(t / 7.5, np.array([s])))
    assert begun.confidence == 0.88


@pytest.mark.parametrize("changed", ["hands.npz", "own.py", "limits.py"])
def test_a_study_needs_an_amendment_to_change_what_its_rig_detects(taught, changed):
    Path("hands.npz").write_bytes(taught.model.read_bytes())
    Path("limits.py").write_text("LEAST = 1")
    Path("own.py").write_text(
        "def later():\n  import limits\nclass D:\n  cues = ['a.b']\n  detect = lambda *_: ()"
    )
    study = """
participants: 2
trials: 2
conditions: [a, b]
protocol: conversation
dialog: talk.yaml
rig: {sensors: {a: simulated-kinect}, detectors: [hands.npz, "own.py:D"]}
settings: {interpreter: {meanings: {rules: [{means: agree, when: hand.wave}]}}}
"""
    Path("talk.yaml").write_text("steps: [Hi]")
    Path("study.yaml").write_text(study.replace("hand.wave", "hand.wav"))
    with pytest.raises(InputError, match=r"hand\.wav.*hand\.wave"), nodalong.open_visit("."):
        pass
    Path("study.yaml").write_text(study)
    nodalong.enroll(".", {}, consent=True)
    with nodalong.open_visit(".") as visit:
        visit.run_next()
        Path(changed).write_bytes(Path(changed).read_bytes() + b"\n")
    with pytest.raises(InputError, match=f"{changed}.*--amend"), nodalong.open_visit("."):
        pass


def test_a_rehearsal_has_the_taught_models_of_the_studys_rig(taught):
    Path("study").mkdir()
    Path("study/talk.yaml").write_text("steps: [{ask: Are you well?, yes: Good., no: Sorry.}]")
    Path("study/study.yaml").write_text(f"""
participants: 1
trials: 1
conditions: [a]
protocol: conversation
dialog: talk.yaml
rig:
  sensors: {{a: kinect}}
  detectors: [{taught.model}]
  people:
    - {{route: stand, stop: 2.6, population: still, reactions: [{{question: true, do: wave}}]}}
settings: {{interpreter: {{meanings: {{rules: [{{means: agree, when: hand.wave}}]}}}}}}
""")
    nodalong.rehearse_study("study", jobs=1)
    (recording,) = Path("study-rehearsal").rglob("*.mcap")
    assert "hand.wave" in [cue.kind for cue in nodalong.Recording(recording).items(Cue)]


def test_a_webcams_skeleton_goes_to_the_face_on_it(taught, monkeypatch):
    person, _ = mover("wave", 20)

    class Decoder:
        def decode(self, frame):
            return [Body(frame.time, 1, person.posture(frame.time).joints)]

    monkeypatch.setattr("nodalong.perception.body.decoder.BodyDecoder", Decoder)
    detector, found = open_detector(str(taught.model), from_colour=True), []
    for time in TIMES:
        places = {4: (1.0, 1.0, 1.5), 7: person.state(time).position}
        faces = tuple(Face(time, number, place, 0, 0, 0, 0) for number, place in places.items())
        frame = ColorFrame("eye", time, Camera(1, 1, 1, (0, 0), Pose()), np.zeros((1, 1, 3)))
        found += detector.add_to(Observation("eye", time, faces), frame).percepts[2:]
    assert [(each.person, each.cue, each.ongoing) for each in found] == [
        (7, "hand.wave", True),
        (7, "hand.wave", False),
    ]


def test_a_cue_of_the_face_is_taught_from_elan_files(tmp_path):
    def circling(name, start):
        angles = [(0.2 * math.sin(9 * t), 0.2 * math.cos(9 * t)) for t in TIMES]
        rows = [
            [t, 700, *(a * (start < t < start + 2) for a in pair), 0]
            for t, pair in zip(TIMES, angles, strict=True)
        ]
        write_table(
            tmp_path / name, ["timestamp", "pose_Tz", "pose_Rx", "pose_Ry", "pose_Rz"], rows
        )

    for name, start in ("a", 0.7), ("b", 3), ("c", 2):
        circling(f"{name}.csv", start)
        tiers = {"head": [Annotation(start, start + 2, "Circling"), Annotation(5.5, 5.8, "cough")]}
        write_elan(tmp_path / f"{name}.eaf", tiers, name, video=Path(f"{name}.csv"))
    result = nodalong.teach(["a.eaf", "b.eaf"], "m.npz", names={"circling": "head.circle"})
    assert (result.part, result.people) == ("face", 2)
    nodalong.analyze("c.csv", "out", model="m.npz")
    (row,) = (row for row in table("cues") if row["cue"] == "head.circle")
    assert (float(row["start_s"]), float(row["end_s"])) == pytest.approx((2, 4), abs=0.3)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a.csv,wave,,", "line 2: 'wave' cannot be a cue"),
        ("a.csv,none,,", "no example of a cue"),
        ("gone.csv,hand.wave,,", "there is no file"),
        ("a.csv,hand.wave,3,1", "before its start"),
        ("a.csv,hand.wave,1,3\na.csv,hand.wave,100,103", "needs two examples or more, and has 1"),
    ],
)
def test_bad_labels_are_refused(tmp_path, rows, message):
    clip(tmp_path / "a.csv", "wave", 0)
    Path("labels.csv").write_text(f"file,label,start_s,end_s\n{rows}\n")
    with pytest.raises(InputError, match=message):
        nodalong.teach("labels.csv", "m.npz")
    with pytest.raises(InputError, match="is never replaced"):
        nodalong.teach("labels.csv", "a.csv")
