"""Every parser gives a result or one line of refusal, however its file or message is damaged.

For a longer search: FUZZ_ROUNDS=500 FUZZ_SEED=1 pytest tests/faults/test_fuzz.py
"""

import http.client
import io
import json
import os
import random
import re
import shutil
import struct
import zipfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import urlencode

import av
import msgspec
import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

import nodalong
from nodalong.api.analysis.batches import PROGRESS, SavedResults
from nodalong.api.form_screen import FormScreen
from nodalong.api.pytest_plugin import _is_ours
from nodalong.api.review import add_note
from nodalong.api.study import open_study
from nodalong.behaviors.dialog.loading import dialog_path
from nodalong.behaviors.dialog.prompts import choice_in, speakable
from nodalong.behaviors.dialog.steps import AskStep
from nodalong.behaviors.dialog.words import Vocabulary
from nodalong.behaviors.interpreter.table import load_table
from nodalong.behaviors.turns.picking import name_in, number_in, preferred_in
from nodalong.core.actions import Generate
from nodalong.core.geometry import Camera, Pose
from nodalong.core.percepts import Body, Face, Observation
from nodalong.core.samples import AudioBlock, ColorFrame, ThermalFrame
from nodalong.core.skeleton import Joint
from nodalong.files.media import read_image, read_video
from nodalong.files.models import SHIPPED, TAUGHT, Card, ModelFile, save_model
from nodalong.files.output import LIST, write_output
from nodalong.files.yaml import load_yaml
from nodalong.hardware.bridge import wire
from nodalong.hardware.bridge.keys import Address, keys_for, make_keys
from nodalong.hardware.bridge.messages import Batch, Pull
from nodalong.hardware.language_model import LanguageModelClient, ModelFailure
from nodalong.hardware.optris import _configuration
from nodalong.hardware.screen.server import _application
from nodalong.learning.depth.sources import depth_dataset
from nodalong.learning.taught.labels import read_marks
from nodalong.perception.speech.live import without_echo
from nodalong.perception.speech.whisper import tidied
from nodalong.perception.taught.features import at_rest, features_of
from nodalong.perception.taught.model import load_cue_model
from nodalong.records.codings import read_codings
from nodalong.records.recording.media import FramePacker, unpack
from nodalong.records.recording.review import review_folder, review_of
from nodalong.records.recording.video import VideoPacket
from nodalong.rigs.building import build, speech_decoder
from nodalong.rigs.calibration.stills import POINTS, read_cameras, read_points, write_stills
from nodalong.rigs.head_tracks import read_head_track
from nodalong.runtime.settings import Settings
from nodalong.scenarios.scenario import BUNDLED, load_scenarios
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.studies.forms import Form, bundled_form, completed
from tests.api.test_agreement import AGGREGATED, EVENTS, PROJECT, TABULAR, elan
from tests.behaviors.test_choregraphe import EXPORT, QIANIM, XAR
from tests.console.conftest import DIALOG, STUDY, Client
from tests.hardware.test_language_model import events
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
    *(b"#" * 80, b"[" * 3000, b"9" * 5000, b"\\ud800", b"%00", b"~x-y/z", b'"a\\0"'),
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


def written(name, content, load):
    return lambda folder: (path := saved(folder / name, content), lambda: load(path))


def read(name, content):
    def whole(path):
        return list(getattr(nodalong.read_file(path), "frames", ()))  # Thermal ones come lazily.

    return lambda folder: (path := saved(folder / name, content()), lambda: whole(path))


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


def study_file(template, name="study.yaml"):
    def make(folder):
        nodalong.init_study(folder, template)
        return typed(folder / name, lambda _: nodalong.study_status(folder))(folder)

    return make


def copied(name, part, load, fixtures=FIXTURES):
    def make(folder):
        shutil.copytree(fixtures, folder, dirs_exist_ok=True)
        return next((folder / name).glob(part)) if part else folder / name, lambda: load(
            folder / name
        )

    return make


def whole_recording(path):
    recording = nodalong.Recording(path)
    return recording.summary, list(recording.entries(media=True))


def packed_frame(part):
    """The damage is inside one message, where the recording's checksums do not catch it."""

    def make(folder):
        color = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
        frame = ColorFrame(
            "a", 0.0, Camera(16, 16, 20.0, (8.0, 8.0)), color, color[..., 0] * np.uint16(9)
        )
        packed = FramePacker(compact=True).pack(frame)
        stored = {"h264": packed.h264.data, "depth": packed.depth.zstd}
        path = saved(folder / part, stored[part])

        def load():
            parts = stored | {part: path.read_bytes()}
            depth = replace(packed.depth, zstd=parts["depth"])
            unpack(replace(packed, h264=VideoPacket(parts["h264"], True), depth=depth))

        return path, load

    return make


def wide_table():
    """Most of its columns are cut out before they are parsed."""
    header, *rows = FULL.strip().splitlines()
    extra = range(4 * header.count(","))
    names = "".join(f", eye_lmk_X_{n}" for n in extra)
    return header + names + "\n" + "".join(row + ", 1.5" * len(extra) + "\n" for row in rows)


def taught_model(folder):
    support = features_of(at_rest(1), "body")
    arrays = {"support": support, "weights": np.ones((1, 1)), "bias": np.zeros(1)}
    card = Card(
        method=TAUGHT,
        data="",
        terms="",
        real_data=False,
        labels=("hand.wave",),
        settings={"part": "body"},
    )
    save_model(folder / "cues.npz", ModelFile(card, arrays | {"leads": np.ones((1, 2))}))
    return folder / "cues.npz"


def model_part(name, source=lambda _: SHIPPED / "gait-stride.npz", read=nodalong.load_recogniser):
    """The damage is inside the archive, where its checksums do not catch it."""

    def make(folder):
        with zipfile.ZipFile(source(folder)) as archive:
            parts = {each: archive.read(each) for each in archive.namelist()}
        chosen = next(each for each in parts if each.startswith(name))
        path = saved(folder / "part", parts[chosen])

        def load():
            with zipfile.ZipFile(folder / "model.npz", "w") as archive:
                for each, content in (parts | {chosen: path.read_bytes()}).items():
                    archive.writestr(each, content)
            read(folder / "model.npz")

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


def played_head(folder):
    script = PersonScript(route="stand", motion=str(path := saved(folder / "a.csv", ANGLES)))

    def play():
        person = SimulatedPerson(script.with_tracks(read_head_track), 0, (0.0, 0.0, 1.2))
        assert all(np.isfinite(person.posture(time).joints).all() for time in (0.0, 0.05, 1.0))

    return path, play


def taught_labels(name):
    def make(folder):
        saved(folder / "a.csv", "file,label,person,start_s,end_s\nt.mp4,hand.wave,P1,1,2.5\n")
        elan(folder / "a.eaf", [("hand.wave", 1, 2), ("none", 3, 4)], saved(folder / "t.mp4", "x"))
        return folder / name, lambda: read_marks([folder / name], {})

    return make


def review(folder):
    add_note(recording := Path(shutil.copy(FIXTURES / "trial.mcap", folder)), 1.0, "A nod.")
    return next(review_folder(recording).glob("*.json")), lambda: review_of(recording)


def own_files(folder):
    write_output(folder / "a.txt", b"a")

    def write():
        (folder / "a.txt").unlink()
        write_output(folder / "a.txt", b"b")

    return folder / LIST, write


def unfinished_analysis(folder):
    table = saved(folder / "a.csv", ANGLES)

    def analyze():
        with patch.object(SavedResults, "erase"):  # As if the run were killed at its end.
            return nodalong.analyze([table], folder / "out", jobs=1).frames.read_bytes()

    def resume():
        assert analyze() == frames

    frames = analyze()
    return next((folder / "out" / PROGRESS).iterdir()), resume


def calibration(name):
    def make(folder):
        camera = Camera(40, 30, 50.0, (20.0, 15.0))
        color = ColorFrame("a", 0.0, camera, np.zeros((30, 40, 3), np.uint8))
        write_stills(folder, color, ThermalFrame("b", 0.0, camera, np.eye(30, 40)), Pose())
        rows = "".join(f"{4 * n},{n * n % 30},{4 * n},{n * n % 30},1.{n}\n" for n in range(8))
        saved(folder / POINTS, (folder / POINTS).read_bytes().decode("utf-8-sig") + rows)
        return next(folder.glob(name)), lambda: read_points(folder, read_cameras(folder))

    return make


def bridge_keys(folder):
    make_keys(path := folder / "keys.json")
    return path, lambda: keys_for(Address(), path)


def bridge_request(folder):
    path = saved(folder / "request", wire.encode(Pull("camera", "run", 3)))

    def decode():
        with suppress(msgspec.DecodeError, ValueError):  # The bridge answers with a refusal.
            wire.decode_request(path.read_bytes())

    return path, decode


def media(name):
    def make(folder):
        noise = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
        if name.endswith(".jpg"):
            Image.fromarray(noise).save(path := folder / name)
            return path, lambda: read_image(path)
        with av.open(path := folder / name, "w") as container:
            video = container.add_stream("mjpeg", 10, width=16, height=16, pix_fmt="yuvj420p")
            tracks = [container.add_stream("pcm_s16le", 800, layout="mono") for _ in range(2)]
            container.mux(video.encode(av.VideoFrame.from_ndarray(noise, "rgb24")))
            for track in tracks:
                sound = av.AudioFrame.from_ndarray(
                    noise.reshape(1, -1) * np.int16(99), "s16", "mono"
                )
                sound.sample_rate = 800
                container.mux(track.encode(sound))
        return path, lambda: (nodalong.read_clip(path), list(read_video(path)))

    return make


def model_reply(kind, body):
    """A server's whole HTTP answer, through the client and on to speech or a choice."""

    def make(folder):
        path = saved(
            folder / "reply", b"HTTP/1.1 200 OK\r\nContent-Type: %b\r\n\r\n%b" % (kind, body)
        )
        client = LanguageModelClient("http://127.0.0.1/v1", "default", "NO_KEY", {})

        def connection(_):
            link, reply = http.client.HTTPConnection("127.0.0.1"), io.BytesIO(path.read_bytes())
            link.sock = SimpleNamespace(sendall=len, close=tuple, makefile=lambda _: reply)
            return link

        def ask():
            try:
                with patch.object(client, "_connection", connection):
                    text = client.complete(Generate((("user", "Hi"),), 20), 1.0)
            except ModelFailure as failure:  # The dialog says its fallback.
                raise nodalong.InputError(str(failure)) from failure
            " ".join(speakable(text, True, 40, "en")[0]).encode()
            choice_in(text, ("tea", "coffee"))

        return path, ask

    return make


def heard_words(words):
    def make(folder):
        path, phrases = saved(folder / "words", words), nodalong.Dialog(steps=["Hi."]).all_phrases()
        question = Vocabulary(AskStep(ask="Tea?", yes="Good.", no="Pity."), phrases, "en")

        def understand():
            text = without_echo(tidied(path.read_bytes().decode(errors="replace")), "Tea or not?")
            name_in(text, "en"), number_in(text, "en"), number_in(text, "de")
            question.read(text, 2.0), list(preferred_in(text, "en", ["tea", "coffee"]))

        return path, understand

    return make


def small_study(folder):
    saved(folder / "ready.yaml", json.dumps(DIALOG))
    saved(folder / "study.yaml", json.dumps(STUDY))
    return folder


def screen_answers(folder):
    screen = FormScreen(open_study(small_study(folder)))
    items = {"age": {"text": "Age", "min": 18}, "hand": {"text": "Hand", "choices": ["left", "no"]}}
    form = Form.model_validate({"items": items | {"more": {"text": "More?"}}})
    path = saved(folder / "body", '{"answers": {"age": "20.5", "hand": "left", "more": "No."}}')
    client = _application(screen.page, "token").test_client()

    def post():
        screen.ask([form], lambda answers: msgspec.json.encode(completed([form], answers)))
        address = f"/token/answer/{screen.page.view.id}"
        reply = client.post(address, data=path.read_bytes(), content_type="application/json")
        screen.take_back()
        assert reply.status_code in (200, 400)
        return reply.status_code

    return path, post


def opened_rig(path):
    build(nodalong.load_rig(path), seed=0, paced=False).release()


HEARING = '{sensors: {microphone: microphone}, recogniser: "NAME"}'
FORMS = 'conditions: [sad], forms: {enrolment: ["NAME"]}}'
OPTRIS = "<imager><framerate>32.0</framerate><fov>33</fov></imager>"
MEANINGS = (
    "memory: 1.0\nrules:\n- {means: agree, when: [hand.wave, AU04], unless: smile, held: 0.5}"
)
COMPLETION = json.dumps({"choices": [{"message": {"content": '{"choice": "tea"}'}}]}).encode()
STREAMED = events("<think>Hm.</think>Hel", "lo, 2 of you.", " Tea?") + b"data: [DONE]\n"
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
    "wide OpenFace": read("a.csv", wide_table),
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
    "study file": study_file("walk-up"),
    "experiment": study_file("conversation"),
    "wizard's panel": study_file("wizard", "panel.yaml"),
    "form": typed(bundled_form("tipi"), lambda p: load_yaml(p, Form)),
    "meanings": written("a.yaml", MEANINGS, load_table),
    "touching person": typed(
        BUNDLED / "quiz-by-touch.scenario.yaml", lambda p: load_scenarios([p])
    ),
    "speech rig": typed(RIGS / "interview.yaml", nodalong.load_rig),
    "played head": played_head,
    "plug-in's look": written("a.scenario.yaml", "# A nod.\ndialog: a\nexpect: []\n", _is_ours),
    "taught table": taught_labels("a.csv"),
    "taught ELAN": taught_labels("a.eaf"),
    "taught card": model_part("card", taught_model, load_cue_model),
    "taught array": model_part("arrays", taught_model, load_cue_model),
    "review": review,
    "own files": own_files,
    "unfinished analysis": unfinished_analysis,
    "calibration cameras": calibration("c*.json"),
    "calibration points": calibration(POINTS),
    "Optris": written("a.xml", OPTRIS, _configuration),
    "photograph": media("a.jpg"),
    "video with two tracks": media("a.mkv"),
    "model": copied("model.npz", "", nodalong.load_recogniser),
    "model version": model_part("format_version"),
    "model card": model_part("card"),
    "model array": model_part("arrays"),
    "recording": copied("trial.mcap", "", whole_recording),
    "recording 2": copied("rarities.mcap", "", whole_recording, FIXTURES.with_name("format-2")),
    "H.264 picture": packed_frame("h264"),
    "indexed depth": packed_frame("depth"),
    "ledger": copied("study", "ledger.json", nodalong.study_status),
    "design": copied("study", "designs/1.json", nodalong.study_status),
    "participant": copied("study", "*/*/participant.json", nodalong.study_status),
    "visit log": copied("study", "*/*/*/visit.json", nodalong.study_status),
    "bridge reply": bridge_reply,
    "bridge request": bridge_request,
    "bridge keys": bridge_keys,
    "model's reply": model_reply(b"application/json", COMPLETION),
    "model's stream": model_reply(b"text/event-stream", STREAMED),
    "heard name": heard_words("Um, yes. My name is Anna de Vries, and tea rather than coffee."),
    "heard number": heard_words("No, not 2.5, I think one hundred and 3, or 1,000."),
    "screen's answers": screen_answers,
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


@pytest.mark.parametrize(
    "parser",
    [
        "review",
        "ledger",
        "own files",
        "bridge keys",
        "calibration cameras",
        "BORIS project",
        "screen's answers",
    ],
)
def test_json_that_is_nested_too_deeply_is_read_or_refused(tmp_path, parser):
    path, load = PARSERS[parser](tmp_path)
    path.write_bytes(path.read_bytes().replace(b"{", b'{"deep": ' + b"[" * 3000, 1))
    with suppress(nodalong.InputError):
        load()


@pytest.mark.parametrize(
    "name", ["x" * 300, "~no-such-user/a", "a\0"], ids=["long", "home", "null"]
)
@pytest.mark.parametrize(
    ("load", "text"),
    [
        (nodalong.load_dialog, '{include: ["NAME"], steps: [Hi.]}'),
        (nodalong.load_dialog, 'steps: [behaviour: "NAME.py:A"]'),
        (nodalong.load_dialog, '{gestures: {own: "NAME.qianim"}, steps: [Hi.]}'),
        (opened_rig, 'detectors: ["NAME.py:A"]'),
        (opened_rig, 'sensors: {camera: {kind: video, path: "NAME"}}'),
        (lambda p: speech_decoder(nodalong.load_rig(p), "en", threaded=False), HEARING),
        (lambda p: nodalong.study_status(p.parent), "{participants: 1, trials: 1, " + FORMS),
    ],
)
def test_a_name_that_no_file_can_have_is_refused(tmp_path, load, text, name):
    path = saved(tmp_path / "study.yaml", text.replace("NAME", json.dumps(name)[1:-1]))
    with pytest.raises(nodalong.InputError, match=r"xxx|no-such-user|single quotes"):
        load(path)


@pytest.mark.parametrize(
    ("parser", "change"),
    [
        ("calibration cameras", lambda text: text.replace(b"50.0", b"0")),
        ("calibration cameras", lambda text: text.replace(b"20.0", b"1e308")),
        ("thermal rows", lambda text: re.sub(rb"[^,]+\s*$", b"1e308", text)),
        ("taught array", lambda array: array[:-8] + b"\x7f" * 8),
    ],
)
def test_impossible_numbers_are_refused(tmp_path, parser, change):
    path, load = PARSERS[parser](tmp_path)
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(nodalong.InputError):
        load()


def test_half_of_an_emoji_does_not_lose_a_form(tmp_path):
    path, post = screen_answers(tmp_path)
    path.write_bytes(path.read_bytes().replace(b"No.", rb"No \ud83d"))
    assert post() == 200


@pytest.mark.parametrize(
    ("action", "fields"),
    [
        ("enrol", {"consent": "yes", "code": "A1", "answer:hand": "left"}),
        ("note", {"recording": "trial.mcap", "time": "1.5", "text": "A nod."}),
        ("label", {"recording": "trial.mcap", "label": "happy"}),
    ],
)
def test_a_damaged_form_is_taken_or_refused_by_the_console(tmp_path, action, fields):
    shutil.copy(FIXTURES / "trial.mcap", tmp_path)
    whole, rng = urlencode(fields).encode(), random.Random(action + SEED)
    with nodalong.serve_console(small_study(tmp_path) if action == "enrol" else tmp_path) as served:
        client = Client(served.url)
        assert client.get(f"/do/{action}", body=whole).status == 200
        for _ in range(ROUNDS):
            body = damaged(whole, rng)
            assert client.get(f"/do/{action}", body=body).status in (200, 400), body
