import numpy as np
import pytest

from nodalong.core.seeds import stream
from nodalong.learning.voice.manners import SpeakingStyle, respoken
from nodalong.perception.voice.contours import contours_of
from tests.perception.voice.speakers import said


@pytest.mark.parametrize(("octaves", "duration"), [(0, 1), (0.6, 1.3), (-0.4, 0.8)])
def test_pitch_and_duration_change_independently(octaves, duration):
    samples = said("neutral")
    before = contours_of(samples)
    manner = SpeakingStyle((octaves, octaves), (1, 1), (duration, duration))
    again = respoken(samples, before, manner, stream(0))
    after = contours_of(again)
    rise = np.median(after.pitch[after.voiced]) - np.median(before.pitch[before.voiced])
    assert rise == pytest.approx(octaves, abs=0.06)
    assert len(again) / len(samples) == pytest.approx(duration, abs=0.02)
