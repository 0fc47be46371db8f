"""Emotion over time: what each modality said, and its part in the fused estimate."""

from collections import Counter
from collections.abc import Iterator, Sequence

from nodalong.core.percepts import FUSED, EmotionScores
from nodalong.perception.fusion import EmotionFusion
from nodalong.reports.charts import Lane, SpanLane, Trace, TraceLane
from nodalong.reports.transcript import emotion_spans

_NOTABLE = 0.15  # A label that never reaches this score is not drawn.


class EmotionHistory:
    """Emotion over a trial.

    It is of the person who was judged most often. Parts are worked out again from the judgements.
    """

    def __init__(self, judged: Sequence[EmotionScores]) -> None:
        counts = Counter(each.person for each in judged)
        person = max(counts, key=counts.__getitem__, default=None)
        self._series: dict[str, list[EmotionScores]] = {}
        self._parts: dict[float, dict[str, float]] = {}
        fusion = EmotionFusion()
        for each in (each for each in judged if each.person == person):
            self._series.setdefault(each.modality, []).append(each)
            if each.modality != FUSED:
                fusion.add(each)
            elif estimate := fusion.estimate(each.time):
                self._parts[each.time] = estimate.parts
        self._series = dict(sorted(self._series.items(), key=lambda item: item[0] != FUSED))

    def verdicts(self, time: float) -> list[EmotionScores]:
        """Each modality's last judgement by that time."""
        earlier = ([e for e in judged if e.time <= time] for judged in self._series.values())
        return [judged[-1] for judged in earlier if judged]

    def parts(self, time: float) -> dict[str, float]:
        return next((parts for at, parts in reversed(self._parts.items()) if at <= time), {})

    def lanes(self, end: float) -> Iterator[Lane]:
        for modality, judged in self._series.items():
            yield from emotion_lanes(judged, end)
            if modality == FUSED and len(self._series) > 2:
                traces = _held(list(self._parts), list(self._parts.values()), end, 0.0)
                yield TraceLane("Parts in the fused estimate", traces, 0, 1)


def emotion_lanes(judged: Sequence[EmotionScores], end: float) -> Iterator[Lane]:
    """One modality's label from each change to the next, and its scores."""
    modality = judged[0].modality
    yield SpanLane(f"Emotion, {modality}", emotion_spans(judged, end), unbroken=True)
    if len(judged) > 1:
        times, scores = [each.time for each in judged], [each.scores for each in judged]
        yield TraceLane(f"Scores, {modality}", _held(times, scores, end, _NOTABLE), 0, 1)


def _held(
    times: list[float], rows: list[dict[str, float]], end: float, least: float
) -> list[Trace]:
    """A trace for each name that reaches `least`. The last row stands until the `end`."""
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {name: [row.get(name, 0.0) for row in [*rows, rows[-1]]] for name in names}
    return [
        Trace(name, name, [*times, end], values, gap=end + 1)
        for name, values in columns.items()
        if max(values) >= least
    ]
