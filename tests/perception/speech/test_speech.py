"""The smallest Whisper, on Piper's voices."""

import csv
import sys
import threading
import wave
from functools import cache
from importlib.util import find_spec

import numpy as np
import pytest

import nodalong
from benchmarks.nonspeech import nonspeech
from nodalong.api import steps
from nodalong.core.actions import Listen
from nodalong.core.clock import Clock
from nodalong.core.inbox import OperatorInput
from nodalong.core.percepts import Heard, VoiceActivity
from nodalong.core.samples import AudioBlock
from nodalong.files.sound import RATE
from nodalong.perception.speech.live import SpeechDecoder, without_echo
from nodalong.perception.speech.recogniser import load_speech_recogniser
from nodalong.perception.speech.transcription import transcribed
from nodalong.perception.speech.whisper import text_of, tidied
from nodalong.rigs.building import build
from nodalong.rigs.rig_file import RigFile
from nodalong.runtime.loop import run_trial
from nodalong.runtime.plan import Plan
from nodalong.sim.piper import rendered

pytestmark = pytest.mark.skipif(not find_spec("ctranslate2"), reason="needs the speech extra")


@cache
def voice(words="The kitchen window is open."):
    return 0.3 * rendered("john", words)


def quiet(seconds):
    return np.random.default_rng(0).normal(0, 0.001, int(seconds * RATE)).astype(np.float32)


def write(path, *parts):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((np.concatenate(parts) * 32767).astype("<i2").tobytes())
    return path


class Counter:
    """A recogniser that gives each sound's length."""

    def __init__(self):
        self.called = threading.Event()

    def knows(self, language):
        return True

    def transcribe(self, samples, language):
        self.called.set()
        return f"{len(samples) / RATE:.2f}", 1.0


def hear(sound, *, robot=(0, 0), listening=True, rate=RATE, decoder=None):
    decoder = decoder or SpeechDecoder(Counter(), threaded=False)
    decoder.start(Clock(), lambda _: None)
    decoder.perform(1, Listen((), "en", listening))
    percepts, size = [], rate // 25
    for start in range(0, len(sound), size):
        block = AudioBlock("mic", (start + size) / rate, rate, sound[start : start + size])
        percepts += decoder.decode(block, "Hello." if robot[0] <= block.time < robot[1] else None)
    return percepts


def test_analyze_writes_each_phrase_with_its_times(tmp_path):
    said = write(tmp_path / "a.wav", quiet(1), voice(), quiet(2), voice("Good morning."), quiet(1))
    files = [said, write(tmp_path / "b.wav", quiet(1))]
    options = {"transcribe": True, "recogniser": "Tiny", "language": "en-GB", "jobs": 1}
    with nodalong.analyze(files, tmp_path / "out", **options).speech.open(newline="") as file:
        first, second = csv.DictReader(file)
    assert list(first) == ["file", "person", "start_s", "end_s", "text"]
    assert "kitchen window" in first["text"].lower() and "morning" in second["text"].lower()
    times = float(first["start_s"]), float(first["end_s"])
    assert times == pytest.approx((1, 1 + len(voice()) / RATE), abs=0.2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recogniser": "bse"}, "Did you mean 'base'"),
        ({"recogniser": "."}, "holds no Whisper model"),
        ({"recogniser": "tiny", "language": "Klingon"}, "no language"),
        ({"language": "en", "transcribe": False}, "go with --transcribe"),
    ],
)
def test_a_missing_model_or_language_is_named_before_the_work(tmp_path, options, message):
    with pytest.raises(nodalong.InputError, match=message):
        nodalong.analyze(tmp_path / "a.wav", tmp_path / "out", **{"transcribe": True} | options)


def test_a_damaged_model_and_a_missing_extra_are_named(tmp_path, monkeypatch):
    for name in ("model.bin", "tokenizer.json"):
        (tmp_path / name).write_text("{")
    with pytest.raises(nodalong.InputError, match="no usable Whisper model"):
        load_speech_recogniser(str(tmp_path))
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    with pytest.raises(nodalong.NodalongError, match="speech extra"):
        load_speech_recogniser(str(tmp_path))


def test_tokens_become_text_in_any_script():
    assert text_of(["ĠGr", "Ã¼", "ÃŁ", "e", ",", "Ġ", "æĹ", "¥", "ĠÃŃ"]) == " Grüße, 日 í"
    assert text_of(["æĹ"]) == "\ufffd"


def test_silence_noise_and_music_give_no_words():
    rng = np.random.default_rng(0)
    sounds = [nonspeech(kind, rng, True) for kind in ("noise", "hum", "melody", "band")]
    sound = np.concatenate([np.zeros(RATE, np.float32), *sounds])
    blocks = [AudioBlock("", len(sound) / RATE, RATE, sound)]
    assert list(transcribed(blocks, load_speech_recogniser("tiny"), "en")) == []
    assert [tidied(t) for t in (" [Music] ♪", "no, no, no, no, no", "no, no")] == [
        "",
        "no",
        "no, no",
    ]


def test_a_short_pause_stays_within_a_phrase_at_any_rate():
    sound = np.concatenate([quiet(0.5), voice(), quiet(0.33), voice(), quiet(1)])
    for percepts in (hear(sound), hear(sound.repeat(3), rate=3 * RATE)):
        *activity, heard = percepts
        assert [each.speaking for each in activity] == [True, False, True, False]
        assert heard.time - heard.end == pytest.approx(0.47, abs=0.06)
        assert heard.end - heard.start == pytest.approx(len(sound) / RATE - 1.5, abs=0.2)


def test_recognition_starts_before_the_phrase_is_over():
    decoder = SpeechDecoder(recogniser := Counter(), threaded=True)
    recogniser.called.clear()
    percepts = hear(np.concatenate([quiet(0.5), voice(), quiet(0.36)]), decoder=decoder)
    assert recogniser.called.wait(20) and {type(each) for each in percepts} == {VoiceActivity}
    decoder.stop()


def test_unbroken_speech_is_cut_to_fit_the_window_and_none_is_lost():
    sound = np.concatenate([quiet(0.5), *[voice()] * 22, quiet(1)])
    heard = [each for each in hear(sound) if isinstance(each, Heard)]
    assert len(heard) >= 2 and max(float(each.words) for each in heard) <= 14.1
    assert sum(float(each.words) for each in heard) > len(sound) / RATE - 1.5


def test_the_robot_s_voice_and_talk_between_questions_give_no_words():
    sound = np.concatenate([quiet(0.5), voice(), quiet(1)])
    assert hear(sound, robot=(0.4, 0.4 + len(voice()) / RATE)) == []
    assert {type(each) for each in hear(sound, listening=False)} == {VoiceActivity}
    assert without_echo("your name? Anna.", "What is your name?") == "Anna."
    assert without_echo("Tea.", "Tea or coffee?") == "Tea."


def run_with_a_microphone(recogniser):
    person = {"population": "still", "reactions": [{"question": True, "say": "My name is David."}]}
    rig = RigFile(
        sensors={"microphone": "simulated-microphone"},
        people=[person | {"route": "stand"}],
        recogniser=recogniser,
        fidelity="sensors",
    )
    setup = build(rig, seed=0, paced=False, keep_media=False)
    setup.inbox.put(OperatorInput(0.0, "cue", "arrive"))
    ask = steps.ask_open("What is your name?", pick="name", store="name", transcript="all")
    return run_trial(setup, Plan(steps.dialog(ask)))


def test_a_simulated_speaker_is_understood_through_the_room():
    assert run_with_a_microphone("tiny").variables == {"name": "David", "all": "My name is David."}


def test_a_lab_s_own_recogniser_that_breaks_ends_the_trial_by_name(tmp_path):
    (tmp_path / "own.py").write_text(
        "class Own:\n"
        "    def knows(self, language): return True\n"
        "    def transcribe(self, samples, language): raise MemoryError\n"
    )
    outcome = run_with_a_microphone(f"{tmp_path}/own.py:Own")
    assert outcome.name == "sensor_lost" and "recogniser failed" in outcome.reason
