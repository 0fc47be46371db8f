"""What happened in one run, in the terms that expectations use."""

import re
from bisect import bisect_right
from itertools import accumulate, pairwise

from nodalong.behaviors.dialog.listening import TURN_OVER
from nodalong.core.actions import Gesture
from nodalong.core.decisions import Command, Outcome, Step
from nodalong.core.percepts import Face, Observation
from nodalong.core.truth import TrueAct
from nodalong.records.recording.messages import Item
from nodalong.runtime.transcript import Line, Transcript, Utterance

_ANSWERS = ("nod", "shake", "smile", "head_up", "say", "play")


class History:
    """A watcher of the loop."""

    def __init__(self) -> None:
        self.transcript = Transcript()
        self.outcome = Outcome(0.0, "unfinished", "the recording ends first")
        self.acts: list[TrueAct] = []
        self.gestures: list[tuple[float, str]] = []
        self.paths: set[str] = set()
        self._turn_ends: list[float] = []

    def __call__(self, tick: int, item: Item) -> None:
        if type(item) is Observation:
            percepts = item.percepts
            if percepts and (percepts[1:] or type(percepts[0]) is not Face):  # Most say nothing.
                self.transcript(tick, item)
            return
        self.transcript(tick, item)
        match item:
            case TrueAct():
                self.acts.append(item)
            case Command(action=Gesture(name=name)):
                self.gestures.append((item.time, name))
            case Step():
                self.paths.add(item.path)
                self._turn_ends += [item.time] * (item.reason == TURN_OVER)
            case Outcome():
                self.outcome = item

    def saying(self, words: str) -> list[Utterance]:
        """The sentences in which the robot began these words, which may run on into the next."""
        said = self.transcript.said
        texts = [_plain(utterance.text) + " " for utterance in said]
        ends = list(accumulate(map(len, texts)))
        # Whole words only, so that "no" is not found in "know". Some scripts have no spaces.
        pattern = rf"(?<![a-zà-ÿа-я0-9]){re.escape(_plain(words))}(?![a-zà-ÿа-я0-9])"
        return [said[bisect_right(ends, m.start())] for m in re.finditer(pattern, "".join(texts))]

    def timeline(self) -> list[Line]:
        """The transcript, with what the people really did."""
        done = [
            Line(act.time, "(truth)", f"{act.name}: {act.kind} {act.words}".strip())
            for act in self.acts
        ]
        return sorted(self.transcript.lines + done, key=lambda line: line.time)

    def reply_latencies(self) -> list[float]:
        """Seconds to the robot's next words, from an answer's onset or the question's end."""
        latencies = []
        said = self.transcript.said
        for question, reply in pairwise(said):
            if question.text.endswith(("?", "？")) and question.end_s is not None:
                onsets = [act.time for act in self.acts if act.kind in _ANSWERS]
                if any(question.end_s < t <= reply.start_s for t in self._turn_ends):
                    ends = (a.end for a in self.acts if a.words and a.end < reply.start_s)
                    onsets = [max(ends, default=0.0)]  # An open answer counts from its end.
                if answers := [t for t in onsets if question.start_s < t < reply.start_s]:
                    latencies.append(reply.start_s - max(min(answers), question.end_s))
        return latencies


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())
