import json
import shlex

import numpy as np
import pytest

import nodalong
from nodalong import DataOptions, Episode, InputError, load_dataset
from nodalong.core.decisions import Phase
from nodalong.core.percepts import Body, FaceTemperature, Observation
from nodalong.files.models import load_model
from nodalong.learning.dataset import Example
from nodalong.learning.harness import folds_of
from nodalong.learning.scores import score
from nodalong.perception.emotion import Judgement
from nodalong.records.recording.header import Header
from nodalong.records.recording.writer import Recorder
from tests.perception.gait.walker import STYLES, held, save, walk


def said(label, definite=True):
    return Judgement(label if definite else "unsure", {"a": 0.0, "b": 0.0} | {label: 1.0})


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Three people's walks, in a folder for each label."""
    folder = tmp_path_factory.mktemp("lab")
    for label, style in STYLES.items():
        for number, name in enumerate(("ann", "bo", "cy")):
            save(folder / label.title() / f"{name}_{label}.csv", walk(2.0 + number / 5, **style))
    (folder / "Sad" / "._ann_sad.csv").write_bytes(b"\0\5")
    return folder


def table(lab, path, header="file,label,person", line="{file},{label},{name}"):
    rows = [
        line.format(file=file, label=file.parent.name, name=file.stem.partition("_")[0], lab=lab)
        for file in sorted(lab.glob("*/[a-z]*.csv"))
    ]
    path.write_text("\n".join([header, *rows]))
    return path


def record(path, labels, real=False):
    header = Header(0, {}, {}, {}, {}, "kinematic", (), 30.0, real, False, labels)
    motion, bystander = walk(), held(walk(), 0, 3).joints[0]
    with Recorder(path, header) as recorder:
        for phase, nose in (("prompt", 20.0), ("walk", 25.0), ("stand", 33.0), ("leave", 40.0)):
            recorder.write(0, Phase(0.0, phase))
            for time, joints in zip(motion.times.tolist(), motion.joints, strict=True):
                face = FaceTemperature(time, 2, (1, 0, 1.6), nose, 34.0, 34.0)
                seen = (Body(time, 1, bystander), Body(time, 2, joints), face)
                recorder.write(0, Observation("all", time, seen))


def test_folds_hold_whole_people_and_everyone_once():
    examples = [Example(str(i), "ab"[i % 2], "pP"[i % 2] + str(i % 7), Episode) for i in range(50)]
    folds = folds_of(examples, 3, seed=1)
    assert sorted(row for fold in folds for row in fold) == list(range(50))
    assert sorted(len({row % 7 for row in fold}) for fold in folds) == [2, 2, 3]
    assert len(folds_of(examples, 99, seed=1)) == 7


def test_uar_weighs_labels_alike_and_counts_nothing_to_judge_as_a_miss():
    examples = [Example(str(i), label, None, Episode) for i, label in enumerate("aaaabb")]
    scores = score(examples, [said("a"), said("a", False), said("a"), None, said("a"), said("b")])
    assert (scores.uar, scores.accuracy, scores.definite) == pytest.approx((5 / 8, 4 / 6, 4 / 6))
    assert scores.confusion == [[3, 0, 1], [1, 1, 0]]


def test_the_interval_resamples_people_not_examples():
    def interval(person_of):
        examples = [Example("", "ab"[i % 2], person_of(i), Episode) for i in range(200)]
        return score(examples, [said("ab"[(i + (i < 100)) % 2]) for i in range(200)]).interval

    assert interval(lambda i: f"P{i // 50}") == pytest.approx((0, 1))
    assert interval(lambda i: f"P{i}") == pytest.approx((0.43, 0.57), abs=0.015)
    assert interval(lambda i: f"P{i // 2 % 2}") is None  # Both score 50%, which is no certainty.


def test_label_folders_say_that_people_are_unknown(lab, caplog):
    result = nodalong.evaluate("gait-stride", lab)
    assert (result.split, result.folds, result.uar) == ("file", 3, 1)
    assert result.labels == ("neutral", "angry", "sad")
    assert "split by file" in caplog.text


def test_chance_gives_a_model_no_credit_for_labels_that_it_does_not_know(lab, tmp_path):
    labels = table(lab, tmp_path / "t.csv")
    labels.write_text(labels.read_text().replace(",Sad,", ",bored,"))
    assert nodalong.evaluate("default-gait", labels).chance == pytest.approx(2 / 3 * 1 / 4)


@pytest.mark.parametrize(
    ("name", "pattern", "person"),
    [
        ("ann/1.csv", None, "ann"),
        ("walk_P07_2.csv", None, "P07"),
        ("Subject-3.csv", None, "Subject-3"),
        ("steps12.csv", None, None),
        ("day2/ann_1.csv", r"/(\w+)_", "ann"),
    ],
)
def test_people_are_found_in_paths(name, pattern, person, tmp_path):
    (path := tmp_path / "sad" / name).parent.mkdir(parents=True)
    path.touch()
    assert load_dataset(tmp_path, DataOptions(person=pattern)).examples[0].person == person


def test_a_table_names_people_and_baselines(lab, tmp_path):
    header = "My study\nSubject ID;Emotion;Filename;Baseline"
    line = "{name}; {label} ;{file};{lab}/Sad/{name}_sad.csv"
    dataset = load_dataset(table(lab, tmp_path / "t.csv", header, line))
    assert (dataset.people, dataset.real_people) == (("ann", "bo", "cy"), True)
    sad = [example for example in dataset.examples if example.label == "sad"]
    assert [nodalong.default_gait().judge(e.load()).label for e in sad] == ["neutral"] * 3


def test_a_neutral_walk_that_serves_as_a_baseline_is_not_scored(lab, tmp_path):
    dataset = load_dataset(table(lab, tmp_path / "t.csv"), DataOptions(baseline=True))
    assert {example.label for example in dataset.examples} == {"angry", "sad"}
    assert all(len(e.load().baseline.times) == len(e.load().motion.times) for e in dataset.examples)


def test_a_missing_file_is_named_with_its_line(tmp_path):
    (tmp_path / "labels.csv").write_text("file,label\ngone.csv,sad\n")
    with pytest.raises(InputError, match=r"line 2: there is no file .*gone\.csv"):
        load_dataset(tmp_path)


def test_recordings_give_the_walk_the_stand_and_the_chosen_label(tmp_path):
    labels = {"participant": "P01", "instructed": "sad", "self_reported": " Anger."}
    record(tmp_path / "1.mcap", labels)
    record(tmp_path / "2.mcap", {"participant": "P02", "instructed": "happy"})
    dataset = load_dataset(tmp_path)
    assert ([e.label for e in dataset.examples], dataset.real_people) == (["sad", "happy"], False)
    episode = dataset.examples[0].load()
    np.testing.assert_allclose(episode.motion.joints, walk().joints, atol=2e-3)
    assert {face.nose for face in episode.temperatures} == {33.0}
    (reported,) = load_dataset(tmp_path, DataOptions(label="self-reported")).examples
    assert (reported.label, reported.person) == ("angry", "P01")
    record(tmp_path / "3.mcap", labels, real=True)
    with pytest.raises(InputError, match="one kind"):
        load_dataset(tmp_path)


def test_recordings_without_labels_take_their_folders(tmp_path):
    (tmp_path / "sad").mkdir()
    record(tmp_path / "sad" / "P03.mcap", {}, real=True)
    (example,) = load_dataset(tmp_path).examples
    assert (example.label, example.person) == ("sad", "P03")


def test_training_replaces_a_model_and_nothing_else(lab, tmp_path):
    labels = table(lab, tmp_path / "t.csv")
    for precious in (labels, lab / "Sad" / "bo_sad.csv"):
        before = precious.read_bytes()
        with pytest.raises(InputError, match="not a model"):
            nodalong.train("gait-stride", labels, precious)
        assert precious.read_bytes() == before
    for odds in (1, 2):
        nodalong.train("gait-stride", labels, tmp_path / "m.npz", options={"least-odds": odds})
    assert load_model(tmp_path / "m.npz").card.settings["least_odds"] == 2


@pytest.mark.parametrize("data", ["simulated:3", "simulated:0x4", "simulated:9999x9999", "nowhere"])
def test_data_that_cannot_be_had_is_refused(data):
    with pytest.raises(InputError, match=data):
        load_dataset(data)


def test_the_commands(cli, lab, tmp_path):
    listed = json.loads(cli("methods", "--json").stdout)["methods"]
    assert {"gait-cnn", "hybrid-forest"} < {method["name"] for method in listed}
    table(lab, tmp_path / "t.csv")
    done = cli("train", "gait-stride", "t.csv", "--out", "m.npz", "-o", "least_score=0.5")
    assert "9 real examples of 3 people, 3 folds, split by person" in done.stdout
    model = load_model(tmp_path / "m.npz")
    assert cli(*shlex.split(model.card.command)[1:]).returncode == 0
    assert load_model(tmp_path / "m.npz").sha256 == model.sha256
    done = cli("evaluate", "m.npz", "t.csv", "--json")
    result = json.loads(done.stdout)
    assert (result["uar"], result["seen_people"]) == (1, ["ann", "bo", "cy"])
    assert "fitted to 3 of these 3 people" in done.stderr
    wrong = cli("evaluate", "gait-forest", "t.csv")
    assert (wrong.returncode, "gait-psd-forest" in wrong.stderr) == (2, True)
