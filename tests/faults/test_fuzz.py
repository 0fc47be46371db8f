"""Every parser gives a result or one line of refusal, however its file is damaged.

For a longer search: FUZZ_ROUNDS=500 FUZZ_SEED=1 pytest tests/faults/test_fuzz.py
"""

import io
import os
import random
import re
import shutil
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import nodalong
from nodalong.behaviors.dialog.loading import dialog_path
from nodalong.core.geometry import Camera
from nodalong.core.percepts import Body, Face, Observation
from nodalong.core.samples import AudioBlock, ColorFrame, ThermalFrame
from nodalong.core.skeleton import Joint
from nodalong.files.models import SHIPPED
from nodalong.files.yaml import load_yaml
from nodalong.hardware.bridge import wire
from nodalong.hardware.bridge.messages import Batch
from nodalong.learning.depth.sources import depth_dataset
from nodalong.records.codings import read_codings
from nodalong.runtime.settings import Settings
from nodalong.scenarios.scenario import BUNDLED, load_scenarios
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from tests.api.test_agreement import AGGREGATED, EVENTS, PROJECT, TABULAR, elan
from tests.behaviors.test_choregraphe import EXPORT, QIANIM, XAR
from tests.records.readers.test_head_table import ANGLES
from tests.records.readers.test_openface import FULL
from tests.records.readers.test_skeletons import azure_kinect, bvh, kinectron
from tests.records.readers.test_thermal_files import IMAGES, LAYOUTS

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "15"))
SEED = os.environ.get("FUZZ_SEED", "0")
FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"
RIGS = Path(__file__).parents[2] / "examples" / "rigs"
WORDS = [
    *b"0 -1 1e999 1e308 -1e-320 nan inf 99999999999999999999 1,5 null true [] {} [[1]]".split(),
    *b"x \" ' ; : , { } * &a *a ! <<: .. / ~ \\ .nan .inf 0x1".split(),
    *(b"", b" ", b"\n", b"\r", b"\t", b"\0", b"\xff", "é²٣".encode(), b'"a\\nb"', b"x" * 300),
]
EXTREMES = [b"\0" * 4, b"\xff" * 4, b"\xff\xff\xff\x7f", struct.pack("<d", 1e308), b"\1", b"\x80"]


def damaged(content, rng):
    """A word, a line or a few bytes are changed, lost or doubled. Bytes, if it is not text."""
    start = rng.randrange(min(len(content), rng.choice([64, 400, len(content)])))
    if rng.random() < 0.1:
        return content[:start]
    if not content.isascii() and b"\0" in content:
        start = rng.choice([start, start, len(content) - 1 - start])
        patch = rng.choice([*EXTREMES, rng.randbytes(1), rng.randbytes(2)])
        return content[:start] + patch + content[start + len(patch) :]
    pattern = rng.choice([rb"[\w.-]+", rb"-?[\d.]+", rb"(?<=: ).+", rb".*\n", rb"\W"])
    found = rng.choice([*re.finditer(pattern, content)] or [re.match(b"", content)])
    new = rng.choice([rng.choice(WORDS)] * 4 + [b"", found[0] * 2])
    if rng.random() < 0.15 and found[0].strip():
        return content.replace(found[0], new)
    return content[: found.start()] + new + content[found.end() :]


def walk():
    person = SimulatedPerson(PersonScript(), 1, (0.0, 0.0, 1.2))
    return np.array([person.posture(2 + n / 30).joints for n in range(3)]).round(3)


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(name, content):
    return lambda folder: (
        path := saved(folder / name, content()),
        lambda: nodalong.read_file(path),
    )


def animation(name, content):
    def make(folder):
        dialog = saved(folder / "d.yaml", f"gestures: {{own: {name}}}\nsteps: [gesture: own]")
        return saved(folder / name, content), lambda: nodalong.load_dialog(dialog)

    return make


def skeleton_table():
    header = ["time", "person", *(f"{joint.name}_{axis}" for joint in Joint for axis in "XYZ")]
    rows = [[n / 30, 1, *body.ravel()] for n, body in enumerate(walk())]
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *rows])


def thermal_tiff():
    first, *rest = map(Image.fromarray, np.rint(IMAGES * 100 + 27315).astype(np.uint16))
    first.save(file := io.BytesIO(), "TIFF", save_all=True, append_images=rest)
    return file.getvalue()


def labels(folder):
    saved(folder / "a.bvh", bvh())
    saved(folder / "b.bvh", bvh())
    rows = "file,label,person,baseline\na.bvh,happy,P1,b.bvh\nb.bvh,sad,P2,\n"
    return saved(folder / "labels.csv", rows), lambda: nodalong.load_dataset(folder)


def roster(folder):
    design = "{participants: 2, trials: 2, conditions: [happy, sad], strata: {sex: [f, m]}, forms: "
    form = "{enrolment: [{items: {sex: {text: a, choices: [f, m]}, age: {text: b, min: 18}}}]}}"
    saved(folder / "study.yaml", design + form)
    path = saved(folder / "roster.csv", "code,consent,sex,age\nA1,yes,f,20\nA2,no,m,31.5\n")

    def enrol():
        shutil.rmtree(folder / "participants", ignore_errors=True)
        (folder / "ledger.json").unlink(missing_ok=True)
        nodalong.import_roster(folder, path)

    return path, enrol


def tidy_table(folder):
    rows = (f"P{n // 2},{'ab'[n // 2 % 2]},{'xy'[n % 2]},{n * n % 7}.5\n" for n in range(12))
    path = saved(folder / "data.csv", "participant,g,w,y\n" + "".join(rows))
    return path, lambda: nodalong.stats(path, "y", between="g", within="w")


def survey(folder):
    saved(folder / "hi.yaml", "steps: [Hi.]")
    design = "{participants: 1, trials: 1, conditions: [a], protocol: conversation, dialog: hi.yaml"
    saved(folder / "study.yaml", design + ", forms: {after_trial: [{use: sus, imported: true}]}}")
    with nodalong.open_visit(folder, nodalong.enroll(folder, {}, consent=True).id) as visit:
        visit.run_next()
    path = saved(folder / "survey.csv", "participant,trial,condition,sus_1,sus_2\nP01,1,a,4,2\n")
    return path, lambda: nodalong.import_answers(folder, path, replace=True)


def every_example(dataset):
    return [example.load() for example in dataset.examples]


def bosphorus(folder):
    x, y = np.meshgrid(np.linspace(-40, 40, 5), np.linspace(-40, 40, 5))
    columns = np.stack([x, y, -1500 - abs(x), x, y]).ravel()
    scan = struct.pack("<HHdH1sI", 5, 5, -1e9, 1, b"a", len(columns)) + columns.tobytes()
    path = saved(folder / "bs000_N_N_0.bnt", scan)
    return path, lambda: every_example(depth_dataset(folder, 0))


def biwi(name):
    def make(folder):
        saved(folder / "depth.cal", "575 0 20\n0 575 15\n0 0 1\n")
        saved(folder / "frame_1_pose.txt", "1 0 0\n0 1 0\n0 0 1\n\n0 0 900\n")
        runs = struct.pack("<ii40h", 40, 40, *[900] * 40) * 15
        saved(folder / "frame_1_depth.bin", struct.pack("<ii", 40, 30) + runs)
        return folder / name, lambda: every_example(depth_dataset(folder, 0))

    return make


def ck(folder):
    for sequence in ("001", "002"):
        for frame in (1, 2):
            saved(folder / "S005" / sequence / f"S005_{sequence}_{frame:08}.png", "x")
        path = saved(folder / f"S005_{sequence}_00000002_emotion.txt", "   3.0000000e+00\n")
    return path, lambda: nodalong.load_dataset(folder)


def typed(source, load):
    def make(folder):
        path = saved(folder / source.name, re.sub(rb"(?m)(^| +)#.*", b"", source.read_bytes()))
        return path, lambda: load(path)

    return make


def quiz_part(name):
    def make(folder):
        source = dialog_path("quiz")
        shutil.copytree(source.with_suffix(""), folder / "quiz")
        dialog = saved(folder / source.name, source.read_bytes())
        return folder / name, lambda: nodalong.check(dialog)

    return make


def study_file(folder):
    nodalong.init_study(folder)
    return typed(folder / "study.yaml", nodalong.study_status)(folder)


def copied(name, part, load):
    def make(folder):
        shutil.copytree(FIXTURES, folder, dirs_exist_ok=True)
        return next((folder / name).glob(part)) if part else folder / name, lambda: load(
            folder / name
        )

    return make


def whole_recording(path):
    recording = nodalong.Recording(path)
    return recording.summary, list(recording.entries(media=True))


def model_part(name):
    """The damage is inside the archive, where its checksums do not catch it."""

    def make(folder):
        with zipfile.ZipFile(SHIPPED / "gait-stride.npz") as archive:
            parts = {each: archive.read(each) for each in archive.namelist()}
        chosen = next(each for each in parts if each.startswith(name))
        path = saved(folder / "part", parts[chosen])

        def load():
            with zipfile.ZipFile(folder / "model.npz", "w") as archive:
                for each, content in (parts | {chosen: path.read_bytes()}).items():
                    archive.writestr(each, content)
            nodalong.load_recogniser(folder / "model.npz")

        return path, load

    return make


def bridge_reply(folder):
    camera = Camera(4, 3, 5.0, (2.0, 1.5))
    readings = (
        ColorFrame("a", 0.0, camera, np.zeros((3, 4, 3), np.uint8), np.zeros((3, 4), np.uint16)),
        ThermalFrame("a", 0.0, camera, np.zeros((3, 4), np.float32)),
        AudioBlock("a", 0.0, 16000, np.zeros(4, np.float32)),
        Observation("a", 0.0, (Face(0.0, 1, (1, 0, 1), 0, 0, 0, 0), Body(0.0, 1, walk()[0]))),
    )
    path = saved(folder / "reply", wire.encode(Batch("run", 1, 0, readings)))

    def decode():
        try:
            wire.decode_reply(path.read_bytes())
        except ValueError as error:  # The link makes a DeviceError of it.
            raise nodalong.InputError(str(error)) from error

    return path, decode


def coding(name, text):
    def make(folder):
        if text:
            saved(folder / name, text.encode())
        else:
            elan(folder / name, EVENTS, Path("talk.mp4"))
        return folder / name, lambda: read_codings(folder / name)

    return make


PARSERS = {
    "ELAN": coding("a.eaf", ""),
    "BORIS project": coding("a.boris", PROJECT),
    "BORIS aggregated": coding("a.csv", AGGREGATED),
    "BORIS tabular": coding("a.tsv", TABULAR),
    "skeleton table": read("a.csv", skeleton_table),
    "BVH": read("a.bvh", bvh),
    "skeleton JSON": read("a.json", lambda: kinectron(walk())),
    "Azure Kinect": read("a.json", lambda: azure_kinect(walk())),
    "OpenFace": read("a.csv", lambda: FULL),
    "head angles": read("a.csv", lambda: ANGLES),
    "thermal grids": read("a.csv", lambda: LAYOUTS["captions"]),
    "thermal rows": read("a.csv", lambda: LAYOUTS["with times"]),
    "thermal TIFF": read("a.tif", thermal_tiff),
    "qianim": animation("a.qianim", QIANIM),
    "xar": animation("a.xar", XAR),
    "exported motion": animation("a.py", EXPORT),
    "labels": labels,
    "roster": roster,
    "tidy table": tidy_table,
    "survey": survey,
    "Bosphorus": bosphorus,
    "Biwi depth": biwi("frame_1_depth.bin"),
    "Biwi lens": biwi("depth.cal"),
    "Biwi pose": biwi("frame_1_pose.txt"),
    "CK+": ck,
    "dialog": typed(dialog_path("walk-up", Path()), nodalong.load_dialog),
    "quiz": quiz_part("quiz.yaml"),
    "items": quiz_part("quiz/items.csv"),
    "picture": quiz_part("quiz/dots.png"),
    "panel": typed(dialog_path("guide"), nodalong.check),
    "scenario": typed(BUNDLED / "poor-network.scenario.yaml", lambda p: load_scenarios([p])),
    "rig": typed(RIGS / "lab.yaml", nodalong.load_rig),
    "interview": typed(dialog_path("interview", Path()), nodalong.load_dialog),
    "scripted model": typed(BUNDLED / "interview.scenario.yaml", lambda p: load_scenarios([p])),
    "settings": typed(RIGS / "hand-wave.settings.yaml", lambda p: load_yaml(p, Settings)),
    "study file": study_file,
    "model": copied("model.npz", "", nodalong.load_recogniser),
    "model version": model_part("format_version"),
    "model card": model_part("card"),
    "model array": model_part("arrays"),
    "recording": copied("trial.mcap", "", whole_recording),
    "ledger": copied("study", "ledger.json", nodalong.study_status),
    "design": copied("study", "designs/1.json", nodalong.study_status),
    "participant": copied("study", "*/*/participant.json", nodalong.study_status),
    "visit log": copied("study", "*/*/*/visit.json", nodalong.study_status),
    "bridge reply": bridge_reply,
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("parser", PARSERS)
def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path, parser):
    path, load = PARSERS[parser](tmp_path)
    whole, rng = path.read_bytes(), random.Random(parser + SEED)
    load()
    for _ in range(ROUNDS):
        path.write_bytes(damaged(whole, rng))
        try:
            load()
        except nodalong.InputError as error:
            assert len(str(error).splitlines()) == 1
