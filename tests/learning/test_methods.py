from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import nodalong
from nodalong import Episode, InputError
from nodalong.core.errors import MissingExtraError
from nodalong.core.percepts import FaceTemperature
from nodalong.files.models import Card, ModelFile, save_model
from nodalong.learning.dataset import Dataset, Example
from nodalong.learning.registry import all_methods
from nodalong.perception.gait.spectra import angle_segments, log_spectra
from nodalong.perception.hybrid import BothFeatures
from tests.perception.gait.walker import STYLES, walk

QUICK = {
    "gait-stride": {},
    "gait-psd-forest": {"trees": 10},
    "gait-svm": {},
    "gait-hmm": {"states": 3, "iterations": 3},
    "gait-cnn": {"epochs": 80},
    "thermal-forest": {"trees": 10},
    "hybrid-forest": {"trees": 10},
}
NOSE = {"neutral": 33.0, "sad": 31.0, "angry": 35.0}


def temperatures(nose):
    return [FaceTemperature(t / 8, 1, (1, 0, 1.6), nose, 34.0, 34.0) for t in range(24)]


@pytest.fixture(scope="module")
def simulated():
    dataset = nodalong.load_dataset("simulated:4x4")
    return replace(dataset, examples=[replace(e, load=cache(e.load)) for e in dataset.examples])


@pytest.fixture(scope="module")
def separable():
    rng = np.random.default_rng(0)
    examples = []
    for person in "abcdef":
        for label, style in STYLES.items():
            own = {"period": 1.2, **style}
            own = {name: value * rng.normal(1, 0.02) for name, value in own.items()}
            episode = Episode(walk(**own), temperatures(rng.normal(NOSE[label], 0.2)))
            examples.append(Example(person + label, label, person, lambda e=episode: e))
    return Dataset("separable", examples)


@pytest.fixture(params=QUICK)
def method(request):
    return request.param


def test_every_method_trains_and_evaluates_on_simulated_people(method, simulated, tmp_path):
    trained = nodalong.train(method, simulated, tmp_path / "m", options=QUICK[method], folds=2)
    assert (trained.simulated, trained.evaluation.split) == (True, "person")
    assert np.sum(trained.evaluation.confusion, axis=1).tolist() == [4, 4, 4, 4]
    recogniser = nodalong.load_recogniser(trained.model)
    assert not recogniser.model.card.real_data
    assert recogniser.model.card.scores == {"uar_split_by_person": trained.uar}
    assert sum(recogniser.judge(simulated.examples[0].load()).scores.values()) == pytest.approx(1)
    assert recogniser.judge(Episode()) is None


def test_every_method_learns_labels_that_are_far_apart(method, separable):
    assert nodalong.evaluate(method, separable, options=QUICK[method], folds=2).uar > 0.9


def test_a_lab_can_fit_the_default_to_its_own_baselines(separable, tmp_path):
    model = nodalong.load_recogniser(nodalong.train("gait-stride", separable, tmp_path / "m").model)
    sad = walk(**STYLES["sad"])
    assert model.judge(Episode(sad, baseline=walk())).label == "sad"
    assert model.judge(Episode(sad, baseline=sad)).label == "neutral"


def test_the_hybrids_pairwise_forest_settles_a_disagreement(separable, tmp_path):
    # Angry people walk fast with a warm nose, sad ones slowly with a cold one, and neutral ones are
    # between. A fast walk with a cold nose is sad, though neither modality alone can know that.
    def person(name, label, style, nose):
        episode = Episode(walk(**STYLES[style]), temperatures(nose))
        return Example(name, label, name, lambda: episode)

    odd = [person(f"odd{i}", "sad", "angry", 31) for i in range(3)]
    fast = [person(f"fast{i}", "angry", "angry", 35) for i in range(6)]
    slow = [person(f"slow{i}", "sad", "sad", 31) for i in range(6)]
    neutral = [example for example in separable.examples if example.label == "neutral"]
    # The other way round, a slow walk with a warm nose is also sad, where the thermal forest errs.
    odd += [person(f"warm{i}", "sad", "sad", 35) for i in range(3)]
    data = Dataset("mixed", odd + fast + slow + neutral)
    trained = nodalong.train("hybrid-forest", data, tmp_path / "m", options={"trees": 30}, folds=0)
    hybrid = nodalong.load_recogniser(trained.model)
    for example, alone in ((odd[0], ["angry", "sad"]), (odd[-1], ["sad", "angry"])):
        episode = example.load()
        one_each = Episode(episode.motion), Episode(temperatures=episode.temperatures)
        assert [hybrid.judge(part).label for part in one_each] == alone
        assert hybrid.judge(episode).label == "sad"
        assert hybrid.judge(episode).scores["neutral"] == 0
    agreed = BothFeatures(
        log_spectra(angle_segments(walk(**STYLES["angry"]))), np.array([35.0, 34, 34])
    )
    assert hybrid.decide(agreed).label == "angry"


def test_the_hybrid_says_so_when_a_modality_was_never_recorded(separable):
    walks = [replace(e, load=lambda e=e: Episode(e.load().motion)) for e in separable.examples]
    with pytest.raises(InputError, match="use gait-psd-forest"):
        nodalong.evaluate("hybrid-forest", Dataset("walks", walks))
    with pytest.raises(InputError, match="no thermal evidence"):
        nodalong.evaluate("thermal-forest", Dataset("walks", walks))


def test_change_from_baseline_removes_each_persons_own_temperature():
    examples = []
    for own in range(8):
        for label, shift in (("neutral", 0.0), ("sad", -0.3)):
            usual = Episode(temperatures=temperatures(28.0 + own))
            episode = Episode(temperatures=temperatures(28.0 + own + shift)).against(usual)
            examples.append(Example("", label, f"P{own}", lambda e=episode: e))
    data, options = Dataset("noses", examples), {"trees": 10}
    assert nodalong.evaluate("thermal-forest", data, options=options).uar < 0.7
    assert nodalong.evaluate("thermal-forest", data, options=options | {"relative": "yes"}).uar == 1


def test_a_method_is_listed_without_its_extra(monkeypatch, separable):
    monkeypatch.setattr("nodalong.learning.method.find_spec", lambda name: None)
    assert {m.name: m.missing_extra for m in nodalong.methods()}["face-network"] == "train"
    with pytest.raises(MissingExtraError, match="train extra"):
        nodalong.evaluate("face-network", separable)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"tres": 3}, "Did you mean 'trees'"), ({"trees": "many"}, "trees=many")],
)
def test_wrong_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        all_methods()["gait-psd-forest"].configured(options)


@pytest.mark.parametrize(("name", "message"), [("gait-svm", "damaged"), ("else", "not an inst")])
def test_a_model_that_cannot_judge_is_refused(name, message, tmp_path):
    card = Card(method=name, data="", terms="", real_data=True)
    save_model(tmp_path / "m", ModelFile(card, {}))
    with pytest.raises(InputError, match=message):
        nodalong.load_recogniser(tmp_path / "m")


def test_the_documented_plugin_trains_and_its_model_loads(
    separable, tmp_path, monkeypatch, request, caplog
):
    page = (request.config.rootpath / "docs/reference/learning.md").read_text(encoding="utf-8")
    source = page.partition("## Adding a method")[2].partition("```python")[2].partition("```")[0]
    (tmp_path / "nose_method.py").write_text(source)
    (info := tmp_path / "nose-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: nose\nVersion: 1\n")
    entries = "[nodalong.methods]\nnose = nose_method:METHOD\nbroken = not_installed:METHOD\n"
    (info / "entry_points.txt").write_text(entries)
    monkeypatch.syspath_prepend(tmp_path)
    trained = nodalong.train("nose", separable, tmp_path / "m")
    assert trained.uar == 1
    judged = nodalong.load_recogniser(trained.model).judge(Episode(temperatures=temperatures(31)))
    assert judged.label == "sad"
    assert "broken" in caplog.text
