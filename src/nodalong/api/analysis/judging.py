"""Choosing the recogniser for a person's evidence."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from nodalong.api.analysis.sources import Moment, Source, open_source
from nodalong.core.emotions import UNSURE
from nodalong.core.errors import InputError
from nodalong.core.percepts import Body, EmotionScores, Face
from nodalong.core.samples import AudioBlock, ColorFrame
from nodalong.core.skeleton import Motion
from nodalong.files.models import Card
from nodalong.perception.appraisal import motion_of
from nodalong.perception.emotion import DEPTH, POSE, Episode, Recogniser
from nodalong.perception.expression.reading import ExpressionReader, read_still
from nodalong.perception.recognisers import RecogniserSet, default_gait, load_recogniser
from nodalong.records.readers import ReadOptions

log = logging.getLogger(__name__)


class FileRecognisers:
    """The user's `model` judges its own modality, and the shipped ones judge the rest."""

    def __init__(self, model: Path | None, baseline: Motion | None) -> None:
        named = load_recogniser(model) if model else None
        if named and named.modality in (DEPTH, POSE):
            raise InputError(f"{model} reads depth, which only a rig gives. Use it with `run`.")
        self._panel = RecogniserSet(named)
        self._baseline = baseline
        self.used: list[Recogniser[Any]] = []

    def with_expressions(self, source: Source) -> Iterator[Moment]:
        """The source's moments, with an expression for each face in a picture."""
        reader = None
        for time, percepts, frame in source.moments:
            found: list[EmotionScores | None] = []
            for face in percepts:
                if isinstance(face, Face) and isinstance(frame, ColorFrame):
                    if source.kind == "image":
                        found.append(read_still(self._panel.face, frame, face, source.cropped))
                    else:
                        reader = reader or ExpressionReader(self._panel.face)
                        found.append(reader.read(frame, face))
            if any(found):
                self._use(self._panel.face)
            yield Moment(time, [*percepts, *filter(None, found)], frame)

    def utterances(self, sound: Iterable[AudioBlock]) -> Iterator[tuple[float, EmotionScores]]:
        """The start of each, and its scores, which are timed at its end."""
        blocks = iter(sound)
        if first := next(blocks, None):  # A file without sound loads no voice model.
            from nodalong.perception.voice.decoder import spoken_in

            for spoken in spoken_in(chain([first], blocks), self._panel.voice):
                self._use(self._panel.voice)
                yield spoken

    def __call__(self, person: int, time: float, episode: Episode) -> list[EmotionScores]:
        """The verdicts of the recognisers that judge a walk or a stand as a whole."""
        episode, verdicts = replace(episode, baseline=self._baseline), []
        for recogniser in self._panel.of_episodes:
            if judgement := recogniser.judge(episode):
                self._use(recogniser)
                verdicts.append(EmotionScores(time, person, recogniser.modality, *judgement))
        return verdicts

    def warn_if_idle(self, used: Sequence[Card]) -> None:
        """`used` are the cards of the models that judged anyone, in whichever process."""
        named = self._panel.named
        if named and named.model.card not in used:
            log.warning("no file had evidence for the %s model to judge", named.modality)
        elif self._baseline and not any(
            each.model.card in used for each in self._panel.of_episodes
        ):
            log.warning("no file had a walk to compare with the baseline. A video needs --body.")

    def _use(self, recogniser: Recogniser[Any]) -> None:
        if recogniser not in self.used:
            self.used.append(recogniser)


def overall(judged: Sequence[EmotionScores]) -> EmotionScores:
    """One modality's mean scores. Unsure moments count only if there are no others.

    The details are those of the moment that shows the label best.
    """
    sure = [each for each in judged if each.label != UNSURE]
    counted, last = sure or judged, judged[-1]
    scores = {k: sum(each.scores[k] for each in counted) / len(counted) for k in last.scores}
    label = max(scores, key=scores.__getitem__) if sure else UNSURE
    clearest = max(counted, key=lambda each: each.scores.get(label, 0.0))
    return EmotionScores(last.time, last.person, last.modality, label, scores, clearest.details)


def read_baseline(path: Path, options: ReadOptions) -> Motion:
    """The walk of whoever is seen longest in a skeleton file or a video."""
    people: dict[int, list[Body]] = {}
    for moment in open_source(path, options, cropped=False, body=True).moments:
        for percept in moment.percepts:
            if isinstance(percept, Body):
                people.setdefault(percept.person, []).append(percept)
    motion = motion_of(max(people.values(), key=len, default=[]))
    if motion is None or default_gait().judge(Episode(motion)) is None:
        raise InputError(f"{path} shows nobody walking, so it cannot be a baseline")
    return motion
