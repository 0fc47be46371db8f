import pytest

from nodalong.core.emotions import EMOTIONS, WALK_UP_EMOTIONS
from nodalong.core.percepts import FUSED, EmotionScores, Face, Observation
from nodalong.core.samples import AudioBlock
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.perception.fusion import EmotionFusion, fuse
from nodalong.perception.pipeline import Perception
from nodalong.reports.emotions import EmotionHistory


def says(modality, label, score=0.8, time=0.0, sure=True):
    labels = EMOTIONS if modality == "face" else WALK_UP_EMOTIONS
    scores = dict.fromkeys(labels, (1 - score) / (len(labels) - 1)) | {label: score}
    return EmotionScores(time, 1, modality, label if sure else "unsure", scores)


def running(*judged):
    fusion = EmotionFusion()
    for each in judged:
        fusion.add(each)
    return fusion


def test_one_modality_alone_is_passed_on_as_it_is():
    gait = says("gait", "sad")
    assert fuse([gait]) == ("sad", gait.scores, {"gait": 1.0})
    assert fuse([says("gait", "sad", sure=False)]).label == "unsure"


def test_agreement_is_surer_than_either_and_a_close_vote_is_unsure():
    assert fuse([says("voice", "sad", 0.6), says("gait", "sad", 0.6)]).scores["sad"] > 0.65
    split = fuse([says("face", "neutral", 0.6), says("voice", "angry"), says("gait", "angry")])
    assert (max(split.scores, key=split.scores.get), split.label) == ("angry", "unsure")
    assert [sum(split.scores.values()), sum(split.parts.values())] == pytest.approx([1, 1])


def test_a_label_that_only_the_face_knows_is_not_vetoed():
    assert fuse([says("face", "surprised"), says("gait", "happy")]).label == "surprised"


def test_an_unreliable_modality_yields_however_high_its_score():
    fused = fuse([says("face", "angry", 0.99, sure=False), says("gait", "sad", 0.7)])
    assert fused.label == "sad"
    assert fused.parts["face"] < 0.3


def test_a_level_voice_does_not_overrule_a_smile():
    face = says("face", "happy")
    face.scores.update(dict.fromkeys(EMOTIONS, 0.0), happy=0.75, neutral=0.25)
    assert fuse([face, says("voice", "neutral", 0.95)]).label == "happy"


def test_a_hybrid_does_not_count_the_walk_twice():
    assert fuse([says("hybrid", "sad"), says("gait", "sad")]).parts == {"hybrid": 1.0}


def test_a_stale_face_gives_way_to_the_walk_and_in_the_end_all_is_forgotten():
    fusion = running(says("gait", "sad"), says("face", "happy", 0.95))
    assert [fusion.estimate(t).label for t in (0, 5, 200)] == ["happy", "sad", "unsure"]
    assert fusion.estimate(1000) is None


def test_a_passing_look_does_not_move_the_estimate_but_a_lasting_one_does():
    fusion, labels = running(says("face", "neutral", 0.95)), []
    for step in range(1, 20):
        fusion.add(says("face", "happy", 0.95, step / 10))
        labels.append(fusion.estimate(step / 10).label)
    assert set(labels[:4]) == {"neutral"}
    assert labels[-1] == "happy"


def seen(perception, seconds):
    found = []
    for time in (step / 4 for step in range(4 * seconds)):
        percepts = Face(time, 1, (1.0, 0.0, 1.6), 0, 0, 0, 0), says("face", "sad", time=time)
        found += perception.observe(Observation("camera", time, percepts)).percepts
    return [each for each in found if isinstance(each, EmotionScores)]


def test_emotion_reaches_the_dialog_only_with_an_appraiser():
    fused = [each for each in seen(Perception(EmotionEstimator()), 2) if each.modality == FUSED]
    assert [each.label for each in fused] == ["sad"] * 3
    assert seen(Perception(), 2) == []


def test_a_voice_belongs_to_the_nearest_person(monkeypatch):
    def decode(self, block, robot_speaking):
        return [] if robot_speaking else [says("voice", "angry", time=block.time)]

    monkeypatch.setattr("nodalong.perception.voice.decoder.VoiceDecoder.decode", decode)
    perception = Perception(EmotionEstimator())
    assert perception.observe(AudioBlock("microphone", 0.0, 16000, None)).percepts == ()
    faces = tuple(Face(0.0, n, place, 0, 0, 0, 0) for n, place in enumerate([(3, 2, 2), (1, 0, 2)]))
    _, near = perception.observe(Observation("camera", 0.0, faces)).percepts
    (voice,) = perception.observe(AudioBlock("microphone", 0.1, 16000, None)).percepts
    assert (voice.person, voice.label) == (near.person, "angry")
    perception.robot_speaking = True
    assert perception.observe(AudioBlock("microphone", 0.2, 16000, None)).percepts == ()


def test_the_report_shows_each_modalitys_part():
    fused = EmotionScores(0.0, 1, FUSED, "sad", {"sad": 1.0})
    history = EmotionHistory([says("gait", "sad"), says("face", "sad"), fused])
    assert history.parts(1.0) == pytest.approx({"gait": 0.7 / 1.7, "face": 1 / 1.7})
    assert "Parts in the fused estimate" in [lane.title for lane in history.lanes(2.0)]
