"""The papers' face methods, on simulated people."""

import csv
import json
from itertools import permutations

import cv2
import numpy as np
import pytest
from PIL import Image

import nodalong
from benchmarks.compound_faces import Poser
from nodalong.core.errors import InputError
from nodalong.files.models import save_model
from nodalong.learning.dataset import Dataset, Example
from nodalong.learning.faces.methods import METHODS
from nodalong.learning.harness import Harness
from nodalong.learning.registry import method_named
from nodalong.learning.sources.loading import DataOptions
from nodalong.perception.classical.clm import Tracker, shipped_clm
from nodalong.perception.classical.icv import ADVERBS, Shapes
from nodalong.perception.classical.shapes import Similarity, grey, mesh_points
from nodalong.perception.emotion import Episode, Portrait
from nodalong.perception.expression.reading import ExpressionReader
from nodalong.perception.expression.views import framing
from nodalong.perception.face.mesh import FaceMesh
from nodalong.perception.face.stills import faces_in
from nodalong.perception.recognisers import RecogniserSet, load_recogniser
from training.clm import point_error
from training.face_data import still

LABELS = ("neutral", "happy", "angry", "surprised")
NEAREST = ("pca-distance", "ica-distance", "gabor-distance")


@pytest.fixture(scope="module")
def posers():
    network = FaceMesh()
    return [Poser(number, network) for number in range(7)]


@pytest.fixture(scope="module")
def faces(posers):
    return [{label: poser.pose(label, label) for label in LABELS} for poser in posers]


def fitted(name, faces, labels=LABELS, **options):
    examples = [
        Example(label, label, str(person), lambda episode=episodes[label]: episode)
        for person, episodes in enumerate(faces)
        for label in labels
    ]
    method = method_named(name)
    return Harness(method, method.configured(options), Dataset("faces", examples)).fit()


def opened(model, folder):
    save_model(folder / "model.npz", model)
    return load_recogniser(folder / "model.npz")


def write_crop(path, episode, size):
    path.parent.mkdir(parents=True, exist_ok=True)
    box = Similarity.of(framing(episode.face.landmarks))
    Image.fromarray(grey(box.view(episode.face.color, 1.0, size))).save(path)


@pytest.mark.parametrize("name", [m.name for m in METHODS if m.name not in NEAREST])
def test_each_svm_tells_a_strangers_smile_from_surprise(name, faces, tmp_path):
    labels = ("happy", "surprised")
    recogniser = opened(fitted(name, faces[:5], labels), tmp_path)
    right = [recogniser.judge(face[label]).label == label for face in faces[5:] for label in labels]
    assert sum(right) >= (3 if name == "clm" else 4)
    assert recogniser.judge(Episode()) is None


@pytest.mark.parametrize("name", NEAREST)
def test_the_nearest_face_gives_the_label_and_the_mean_neutral_one_the_score(name, faces, tmp_path):
    recogniser = opened(fitted(name, faces[:1]), tmp_path)
    judged = {label: recogniser.judge(faces[0][label]) for label in LABELS}
    assert [judgement.label for judgement in judged.values()] == [*LABELS]
    scores = [judgement.details["from_neutral"] for judgement in judged.values()]
    assert scores[0] < 0.01 < min(scores[1:])
    without = opened(fitted(name, faces[:1], LABELS[1:]), tmp_path)
    assert without.judge(faces[0]["happy"]).details is None


def test_angry_brows_over_an_open_mouth_are_surprisingly_angry(posers, faces, tmp_path):
    recogniser = opened(fitted("complementary", faces[:5]), tmp_path)
    # Either half may dominate, and each names the other.
    pairs = [recogniser.judge(p.pose("angry", "surprised")).details["compound"] for p in posers]
    assert sum(pair in ("surprisingly angry", "angrily surprised") for pair in pairs) > 3
    assert recogniser.judge(faces[5]["happy"]).details == {"compound": "happy"}


def test_the_second_emotion_is_read_from_the_half_that_the_first_leaves_free():
    emotions, base = [*ADVERBS], shipped_clm().base

    def face(upper, lower, above=1.0, below=1.0):
        """Each emotion moves a point of the brows and a point of the lips of its own."""
        points = base.copy()
        points[17 + emotions.index(upper)] += 0.05j * above
        points[48 + emotions.index(lower)] += 0.05j * below
        return Shapes(points, base)

    method = method_named("complementary")
    data = Dataset("points", [Example(name, name, None, Episode) for name in emotions])
    model = Harness(method, method.options(), data, 0, [face(e, e) for e in emotions]).fit()
    decide = method.recogniser(model).decide
    for first, second in permutations(emotions, 2):
        above = first in ("angry", "fearful", "sad")
        shapes = face(first, second, below=0.7) if above else face(second, first, above=0.7)
        assert decide(shapes).details == {"compound": f"{ADVERBS[second]} {first}"}
    assert decide(face("angry", "fearful", below=0.7)).details == {"compound": "fearfully angry"}


def test_without_a_persons_neutral_face_the_mean_one_serves(faces, tmp_path):
    alone = [{label: Episode(face=e.face) for label, e in each.items()} for each in faces]
    for data in (faces, alone):
        recogniser = opened(fitted("icv-svm", data[:5], ("neutral", "happy")), tmp_path)
        assert recogniser.judge(alone[5]["happy"]).label == "happy"
        assert recogniser.judge(faces[5]["neutral"]).label == "neutral"


def test_the_clm_follows_a_face_that_grows_and_rolls_and_then_loses_it(faces):
    face, tracker = faces[0]["neutral"].face, Tracker()
    points = mesh_points(face.landmarks)
    for step in range(8):
        matrix = cv2.getRotationMatrix2D(
            (points.mean().real, points.mean().imag), 5 * step, 1.06**step
        )
        moved = (1, 1j) @ matrix @ [points.real, points.imag, np.ones(68)]
        found = tracker.track(cv2.warpAffine(face.color, matrix, face.color.shape[1::-1]))
        assert point_error(found, moved) < 0.1
    assert tracker.track(np.full((120, 160, 3), 128, np.uint8)) is None


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_a_blank_image_or_a_face_out_of_frame_gives_finite_features(method, faces):
    face = faces[0]["happy"].face
    settings = method.options().model_dump() | {"points": "clm"}
    for portrait in (
        Portrait(0 * face.color, face.landmarks),
        Portrait(face.color, face.landmarks - 700),
    ):
        features = method.recogniser.measure(Episode(face=portrait), settings)
        parts = features if isinstance(features, tuple) else [features]
        assert all(np.isfinite(part).all() for part in parts if part is not None)


def test_a_model_of_grey_thumbnails_replaces_the_default(faces, tmp_path):
    for person, episodes in enumerate(faces):
        for label in ("neutral", "happy"):
            write_crop(tmp_path / "faces" / label / f"P{person}.png", episodes[label], 48)
    model, options = tmp_path / "model.npz", DataOptions(cropped=True)
    assert (
        nodalong.train("complementary", tmp_path / "faces", model, data_options=options).uar > 0.7
    )
    nodalong.analyze([tmp_path / "faces/happy/P0.png"], tmp_path / "out", cropped=True, model=model)
    for table in ("summary.csv", "frames.csv"):
        (row,) = csv.DictReader((tmp_path / "out" / table).read_text().splitlines())
        assert (row["emotion"], row["compound"], row["p_sad"]) == ("happy", "happy", "")


def test_a_camera_is_read_by_the_named_model(faces, tmp_path):
    panel = RecogniserSet(
        opened(fitted("complementary", faces[1:], ("neutral", "happy")), tmp_path)
    )
    frame = still(faces[0]["happy"].face.color)
    live = ExpressionReader(panel.face).read(frame, faces_in(frame)[0])
    assert (live.label, live.details) == ("happy", {"compound": "happy"})


def test_compare_sets_our_rates_beside_icvs(faces, cli, tmp_path):
    codes = {"neutral": "NE", "happy": "HA", "surprised": "SU"}
    for person, episodes in zip(("KA", "KL", "KM", "KR", "MK"), faces, strict=False):
        for label, code in codes.items():
            write_crop(tmp_path / "jaffe" / f"{person}.{code}1.7.tiff", episodes[label], 128)
    result = cli("compare", "jaffe", "icv-svm", "default-face", "--cropped", "--json")
    compared = json.loads(result.stdout)
    assert (compared["data"], compared["examples"], compared["people"]) == ("JAFFE", 10, 5)
    assert compared["published"]["happy"] == 0.87
    for method in compared["methods"]:
        assert [*method["recalls"]] == ["happy", "surprised"]
        assert method["uar"] >= 0.8

    for path in (tmp_path / "jaffe").glob("*.SU*"):
        path.unlink()
    two = nodalong.compare(tmp_path / "jaffe", ["icv-svm"], data_options=DataOptions(cropped=True))
    assert [*two.methods[0].recalls] == ["neutral", "happy"]


def test_compare_refuses_what_no_method_knows(tmp_path):
    with pytest.raises(InputError, match="unknown face method 'gait-svm'"):
        nodalong.compare(tmp_path, ["gait-svm"])
    with pytest.raises(InputError, match="unknown option 'grid'"):
        nodalong.compare(tmp_path, ["icv-svm"], options={"grid": 2})


def test_simulated_walkers_have_no_face_and_cropping_is_not_suggested():
    with pytest.raises(InputError, match=r"shows no face$"):
        nodalong.compare("simulated:2x4")
    with pytest.raises(InputError, match=r"no face evidence in any example$"):
        nodalong.evaluate("default-face", "simulated:2x4")
