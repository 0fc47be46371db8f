import csv
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import nodalong
from nodalong.core.emotions import WALK_UP_EMOTIONS
from nodalong.core.percepts import EmotionScores, Face
from nodalong.core.seeds import stream
from nodalong.learning.dataset import Dataset, Example
from nodalong.learning.sources.simulated import walk_up
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.perception.emotion import Episode, Judgement, Portrait
from nodalong.perception.expression.reading import ExpressionReader
from nodalong.perception.expression.views import framing
from nodalong.perception.face.decoder import FaceDecoder
from nodalong.perception.pipeline import Perception
from nodalong.sim.figure import Build
from nodalong.sim.people.appearance import Expression
from training.sitter import Sitter, film, looking_at

LIGHT, DARK = Build(skin_tone=0.05, style=3), Build(1.62, 0.1, skin_tone=0.95, style=4)


@cache
def photograph(emotion, build=LIGHT, metres=0.9, yaw=0, light=1.0):
    face = Expression(emotion, 1.2, stream(0, "blinks"))
    units = face.face_units(0.0, face.resting_smile, 0.0)
    sitter = Sitter(lambda _: (metres, 0.0), lambda _: (yaw, 0, 0), lambda _: units, build)
    return next(film([sitter], 1, aim=looking_at(sitter), depth=False, light=lambda _: light))


def expression_in(frame, recogniser=None):
    percepts = Perception(EmotionEstimator(recogniser)).observe(frame).percepts
    return next(p for p in percepts if isinstance(p, EmotionScores) and p.modality == "face")


@cache
def portrait(emotion, build):
    frame = photograph(emotion, build)
    return Portrait(frame.color, FaceDecoder().decode(frame)[0].landmarks)


@pytest.mark.parametrize(("build", "light"), [(LIGHT, 1.0), (DARK, 1.0), (LIGHT, 0.2)])
def test_rendered_expressions_are_read(build, light):
    read = [expression_in(photograph(e, build, light=light)).label for e in WALK_UP_EMOTIONS]
    assert tuple(read) == WALK_UP_EMOTIONS


@pytest.mark.parametrize("how", [{"metres": 4.5}, {"yaw": 62}])
def test_a_tiny_or_turned_face_is_unsure_but_has_scores(how):
    judged = expression_in(photograph("happy", **how))
    assert judged.label == "unsure"
    assert sum(judged.scores.values()) == pytest.approx(1)


def labels_over(happy, gap=lambda _: 0.0):
    """What three seconds read as, given the score of happy and the lips' gap by time."""
    reader, labels = ExpressionReader(SimpleNamespace(judge=lambda _: judgement)), set()
    for time in np.arange(90) / 30:
        judgement = Judgement("happy", {"neutral": 1 - happy(time), "happy": happy(time)})
        landmarks = np.zeros((468, 2))
        landmarks[263, 0], landmarks[14, 1] = 100, 100 * gap(time)
        face = Face(time, 1, (1, 0, 0), 0, 0, 0, 0, landmarks=landmarks)
        labels.add(reader.read(SimpleNamespace(color=None), face).label)
    return labels


def test_a_brief_expression_is_reported_but_flicker_and_speech_are_not():
    def brief(time):
        return 0.95 * (1.5 < time < 1.8)

    assert labels_over(brief) == {"neutral", "happy"}
    assert labels_over(lambda t: 0.48 + 0.15 * np.sin(20 * t)) == {"neutral"}
    assert labels_over(brief, gap=lambda t: 0.15 * np.sin(4.5 * np.pi * t) ** 2) == {"neutral"}


@pytest.fixture(scope="module")
def crops(tmp_path_factory):
    """A folder for each label, of 48-pixel grey faces of two people."""
    folder = tmp_path_factory.mktemp("faces")
    for emotion in WALK_UP_EMOTIONS:
        (folder / emotion).mkdir()
        for number, build in enumerate((LIGHT, DARK)):
            seen = portrait(emotion, build)
            x, y, side, _ = framing(seen.landmarks)
            box = x - side / 2, y - side / 2, x + side / 2, y + side / 2
            crop = Image.fromarray(seen.color).convert("L").resize((48, 48), box=box)
            crop.save(folder / emotion / f"p{number}.png")
    return folder


def analyzed(path, out, **options):
    with nodalong.analyze(path, out, cropped=True, **options).frames.open(
        encoding="utf-8-sig"
    ) as f:
        return list(csv.DictReader(f))


def test_cropped_faces_are_read_alike_by_analyze_and_evaluate(crops, tmp_path):
    rows = analyzed(crops, tmp_path)
    right = np.mean([row["file"].split("/")[-2] == row["emotion"] for row in rows])
    result = nodalong.evaluate(
        "default-face", crops, data_options=nodalong.DataOptions(cropped=True)
    )
    assert result.accuracy == right >= 0.75
    assert all(row["AU12"] and row["p_contempt"] for row in rows)


def test_a_blank_image_has_no_expression(tmp_path):
    Image.new("L", (48, 48), 90).save(tmp_path / "blank.png")
    assert analyzed(tmp_path / "blank.png", tmp_path / "out")[0]["emotion"] == "unsure"


def test_a_tuned_network_replaces_the_default_in_analyze_and_live(crops, tmp_path):
    pytest.importorskip("torch")
    names = {"happy": "glad", "sad": "glum"}
    rows = [f"{path},{names[e]}" for e in names for path in (crops / e).iterdir()]
    (tmp_path / "labels.csv").write_text("\n".join(["file,label", *rows]))
    how = {"data_options": nodalong.DataOptions(cropped=True), "options": {"epochs": 2}, "folds": 0}
    model = nodalong.train("face-network", tmp_path / "labels.csv", tmp_path / "m.npz", **how).model
    assert {row["emotion"] for row in analyzed(crops / "sad", tmp_path, model=model)} == {"glum"}
    assert expression_in(photograph("happy"), nodalong.load_recogniser(model)).label == "glad"


def test_feature_fusion_judges_whichever_modalities_are_present(tmp_path):
    def example(emotion, build):
        walk = walk_up(emotion, build.style, 0)
        episode = Episode(walk.motion, walk.temperatures, face=portrait(emotion, build))
        return Example(f"{emotion}{build.style}", emotion, str(build.style), lambda: episode)

    examples = [example(e, build) for e in ("angry", "sad") for build in (LIGHT, DARK)]
    data = Dataset("simulated", examples, real_people=False)
    fusion = nodalong.load_recogniser(
        nodalong.train("feature-fusion", data, tmp_path / "m", folds=0).model
    )
    for each in examples:
        whole = each.load()
        parts = whole, Episode(whole.motion), Episode(face=whole.face)
        assert {fusion.judge(part).label for part in parts} == {each.label}
    assert fusion.judge(Episode()) is None
