"""Where a simulated speaker pauses within a turn, and for how long."""

import math
import re

import numpy as np

# IFADV's pauses within turns (van Son and others 2008): a median of 0.53 s, and 16% over 1 s.
_MEDIAN, _SPREAD = 0.53, 0.64
_WORDS_A_PAUSE = 20
# Guesses.
_AT_A_MARK = 5  # How many times likelier a pause is after a comma or a full stop.
_FLUENT = 6  # An answer of so many words is said in one go.
_WRITTEN = re.compile(r"\[\s*pause\s+(\d+(?:\.\d+)?)\s*s?\s*\]", re.IGNORECASE)


def phrases_of(text: str, rng: np.random.Generator | None) -> list[tuple[str, float]]:
    """Each phrase and its pause. Without `rng`, or with any `[pause 1.5]`, none is drawn."""
    if len(parts := _WRITTEN.split(text)) > 1:
        return list(zip(map(str.strip, parts[::2]), [*map(float, parts[1::2]), 0.0], strict=True))
    words = text.split()
    if rng is None or len(words) <= _FLUENT:
        return [(text, 0.0)]
    weights = np.array([_AT_A_MARK if word[-1] in ",.;!?…" else 1 for word in words[:-1]])
    chances = weights / weights.mean() / _WORDS_A_PAUSE
    cuts = (np.flatnonzero(rng.random(len(chances)) < chances) + 1).tolist()
    pauses = [*rng.lognormal(math.log(_MEDIAN), _SPREAD, len(cuts)).tolist(), 0.0]
    bounds = zip([0, *cuts], [*cuts, len(words)], pauses, strict=True)
    return [(" ".join(words[first:last]), pause) for first, last, pause in bounds]
