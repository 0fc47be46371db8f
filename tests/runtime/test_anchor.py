from itertools import chain, repeat
from types import SimpleNamespace

from nodalong.runtime import trial_recorder


def test_a_pause_between_two_readings_does_not_shift_the_anchor(monkeypatch):
    now, pauses = [0.0], chain([0.005], repeat(0.0))

    def stamp():
        before = now[0]
        now[0] += next(pauses)
        return before

    clocks = SimpleNamespace(monotonic=lambda: 100 + now[0], time=lambda: 1000 + now[0])
    monkeypatch.setattr(trial_recorder, "time", clocks)
    anchor = trial_recorder._anchor(SimpleNamespace(paced=True, stamp=stamp), 0.0)
    assert (anchor.utc_s, anchor.monotonic_s) == (1000, 100)
