from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import resample_poly
from sklearn.mixture import GaussianMixture

from benchmarks.nonspeech import KINDS, TIMES, nonspeech, tone
from nodalong import Episode, default_voice
from nodalong.core.seeds import stream
from nodalong.files.sound import RATE
from nodalong.perception.classifiers.gaussian import Mixtures
from nodalong.perception.voice.contours import contours_of
from nodalong.perception.voice.paper import SUB_BAND_DEPTHS, sub_band_powers
from nodalong.perception.voice.speech import _accompaniment
from tests.perception.voice.speakers import block, said


def judge(samples, rate=RATE):
    return default_voice().judge(Episode(sound=block(samples, rate)))


@pytest.mark.parametrize("lowest", [75, 140, 300])
def test_pitch_follows_a_glide(lowest):
    hertz = lowest * 1.15**TIMES
    contours = contours_of(np.pad(tone(hertz, 12), (0, RATE)).astype(np.float32))
    assert contours.voiced[5:395].all()
    assert not contours.voiced[410:].any()
    assert 100 * 2 ** contours.pitch[5:395] == pytest.approx(hertz[::160][5:395], rel=0.015)


def test_sub_bands_keep_the_energy_and_rise_in_frequency():
    widths = 8000 / 2.0 ** np.array(SUB_BAND_DEPTHS)
    assert widths.sum() == 8000
    frames = np.sin(2 * np.pi * np.outer(widths.cumsum() - widths / 2, TIMES[:384])) * np.hanning(
        384
    )
    powers = sub_band_powers(frames)
    assert powers.argmax(1).tolist() == list(range(len(widths)))
    assert powers @ (384 * widths / 8000) == pytest.approx((frames**2).sum(1), rel=1e-4)


def test_mixtures_agree_with_scikit_learn():
    frames = stream(0).gamma(2, size=(200, 3))
    fitted = GaussianMixture(3, covariance_type="diag", random_state=0).fit(frames)
    ours = Mixtures(fitted.weights_[None], fitted.means_[None], fitted.covariances_[None])
    assert ours.log_likelihoods(frames) == pytest.approx([fitted.score(frames)])


@pytest.mark.parametrize("emotion", ["neutral", "angry"])
def test_level_offset_and_sample_rate_do_not_change_the_answer(emotion):
    samples = said(emotion)
    expected = judge(samples).scores
    assert judge(samples / 50 + 0.01).scores == pytest.approx(expected, abs=0.005)
    for rate in (8000, 44100):
        resampled = resample_poly(samples, rate, RATE)
        assert judge(resampled, rate).scores == pytest.approx(expected, abs=0.1)


def test_speech_unlike_any_that_was_fitted_is_unsure():
    voice = default_voice()
    heard = voice.measure(Episode(sound=block(said("angry"))), {})
    assert voice.decide(heard).label != "unsure"
    centre = voice.model.arrays["linear/centre"]
    odd = replace(heard, statistics=centre + 3 * (heard.statistics - centre))
    assert voice.decide(odd).label == "unsure"


@pytest.mark.parametrize("kind", KINDS)
def test_other_sounds_have_no_emotion(kind):
    assert judge(nonspeech(kind, stream(0, kind), in_a_room=False)) is None


@pytest.mark.parametrize("samples", [[], [0.5], np.zeros(RATE), np.ones(RATE), [np.nan] * RATE])
def test_nothing_has_no_emotion(samples):
    assert judge(samples) is None


def test_calm_speakers_are_seldom_heard_as_sad():
    answers = [judge(said("neutral", seed)) for seed in range(12)]
    assert [answer.label for answer in answers].count("sad") <= 2


@pytest.mark.parametrize(
    ("pitch", "lead_db", "band"), [(70, 6, True), (200, -8, True), (200, 20, False)]
)
def test_a_pitch_that_is_a_bass_line_or_no_louder_than_the_rest_is_a_band(pitch, lead_db, band):
    times = np.arange(3 * RATE) / RATE
    playing = np.sin(2 * np.pi * 2 * times) > 0
    notes = sum(np.sin(2 * np.pi * n * pitch * times) / n for n in range(1, 8))
    drums = resample_poly(stream(0).normal(size=len(times) // 4), 4, 1)
    drums *= notes[playing].std() / drums.std() * 10 ** (-lead_db / 20) * (times > 0.5)
    contours = contours_of(np.float32(np.where(playing, notes, drums)))
    assert _accompaniment(contours, np.flatnonzero(contours.voiced)) == band
