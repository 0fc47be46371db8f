import pytest

import nodalong
from nodalong.files.sound import RATE
from nodalong.learning.voice import network
from tests.files.test_sound import write
from tests.perception.voice.speakers import block, said


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("speech")
    for emotion in ("anger", "sadness"):
        (folder / emotion).mkdir()
        for speaker in range(6):
            samples = said({"anger": "angry", "sadness": "sad"}[emotion], speaker)
            write(folder / emotion / f"speaker{speaker}.flac", [samples], RATE, "flac")
    return folder


def test_the_papers_method_learns_from_a_folder_of_sound(corpus, tmp_path):
    trained = nodalong.train(
        "voice-gmm", corpus, tmp_path / "gmm.npz", options={"components": 4}, folds=2
    )
    assert (trained.labels, trained.evaluation.split) == (("angry", "sad"), "person")
    assert trained.uar > 0.8
    stranger = nodalong.Episode(sound=block(said("angry", 20)))
    assert nodalong.load_recogniser(trained.model).judge(stranger).label == "angry"


@pytest.mark.parametrize(("networks", "manners"), [(0, 0), (1, 0), (1, 1)])
def test_the_default_method_learns_too(corpus, monkeypatch, networks, manners):
    monkeypatch.setattr(network, "_BATCHES", 60)
    options = {"rooms": 1, "networks": networks, "manners": manners}
    assert nodalong.evaluate("voice-prosody", corpus, options=options, folds=2).uar > 0.8
