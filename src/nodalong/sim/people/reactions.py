"""Choosing what to do about a line or a gesture, from its words and timing alone."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from nodalong.core.emotions import EMOTIONS, Emotion
from nodalong.sim.people.movements import GestureStyle
from nodalong.sim.people.populations import Traits
from nodalong.sim.people.script import Reaction, Response

_SYNONYMS: dict[Emotion, tuple[str, ...]] = {
    "neutral": ("calm",),
    "happy": ("cheerful", "glad"),
    "angry": ("annoyed",),
    "sad": ("unhappy",),
    "fearful": ("afraid", "scared"),
    "contempt": ("contemptuous",),
}
_QUESTION = re.compile(r"[^.!?。！？؟]*[?？؟]")
_UNSPACED = "\u0e00"  # From Thai on, scripts may run their words together.
_OPPOSITE: dict[Response, Response] = {"nod": "shake", "shake": "nod"}
# With the spread between people, 95% of delays fall in -0.78 to 1.4 s (Kihara et al. 2016).
_DELAY_SPREAD = 0.48
_MEMORY = 30.0  # Seconds within which the same question counts as asked again. A guess.
# Against an answering nod: 0.4 in German and 0.9 in Russian (Bauer, Kuder, Schulder and Schepens).
_BACKCHANNEL_SIZE = 0.6
# With its rise and fall, a smile then lasts 3.1 s, and a tenth over 8 s (Bodur et al. 2021).
_SMILE_HOLD, _SMILE_SPREAD = 2.1, 0.95


class Intention(NamedTuple):
    start: float
    responses: tuple[Response, ...]
    words: str | None
    manner: GestureStyle
    play: str | None = None


def mentions(text: str, phrases: Iterable[str]) -> bool:
    """Whether any phrase is in the text as whole words, whatever the case and punctuation."""
    plain = _plain(text)
    return any(_plain(phrase) in plain and _pattern(phrase).search(plain) for phrase in phrases)


@lru_cache(maxsize=1024)
def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


@lru_cache(maxsize=1024)
def _pattern(phrase: str) -> re.Pattern[str]:
    words = _plain(phrase)
    edge = r"\b" if words < _UNSPACED else ""
    return re.compile(edge + re.escape(words) + edge)


class Reactor:
    """One person's rules and their memory of what has been said."""

    def __init__(
        self, rules: Sequence[Reaction], emotion: Emotion, traits: Traits, rng: np.random.Generator
    ) -> None:
        self._rules = [rule for rule in rules if emotion in (rule.if_emotion or EMOTIONS)]
        self._emotion = emotion
        self._traits = traits
        self._rng = rng
        self._uses: Counter[int] = Counter()
        self._named_rightly = False
        self._asked: tuple[float, int | None, set[str]] = (-np.inf, None, set())
        self._repeats = 0

    def unprompted(self) -> list[Intention]:
        return [
            self._intend(rule, rule.at + (rule.delay or 0.0), 1.0)
            for rule in self._rules
            if rule.at is not None
        ]

    def hear(self, text: str, start: float, end: float) -> Intention | None:
        named = [name for name in EMOTIONS if mentions(text, (name, *_SYNONYMS.get(name, ())))]
        if named:
            self._named_rightly = self._emotion in named
        question = " ".join(_QUESTION.findall(text))
        if question and self._happens(self._traits.leaving):
            return Intention(end + 0.5, ("leave",), None, GestureStyle())
        index = self._first(
            (rule.hears or rule.question)
            and (question or not rule.question)
            and (not rule.hears or mentions(text, rule.hears))
            for rule in self._rules
        )
        if index is None and not question:
            return self._backchannel(start, end)
        repeats = self._count_repeats(index, question, end)
        return None if index is None else self._react(index, start, end, repeats)

    def forget(self) -> None:
        """An emotion named before a walk was an instruction, and not a guess."""
        self._named_rightly = False

    def see(self, gesture: str, start: float, end: float) -> Intention | None:
        index = self._first(gesture in rule.sees for rule in self._rules)
        return None if index is None else self._react(index, start, end, 0)

    def _first(self, fits: Iterable[object]) -> int | None:
        for index, (rule, fit) in enumerate(zip(self._rules, fits, strict=True)):
            if fit and self._uses[index] != rule.times:
                return index
        return None

    def _count_repeats(self, index: int | None, question: str, time: float) -> int:
        """A question is the same if it has the same cue words or shares half of its own."""
        if not question:
            return 0
        then, last_index, last_words = self._asked
        words = set(_plain(question).split())
        same_cue = index is not None and index == last_index and self._rules[index].hears
        alike = 2 * len(words & last_words) > min(len(words), len(last_words))
        self._repeats = self._repeats + 1 if time - then < _MEMORY and (same_cue or alike) else 0
        self._asked = (time, index, words)
        return self._repeats

    def _react(self, index: int, start: float, end: float, repeats: int) -> Intention | None:
        if self._happens(self._traits.silence):
            return None
        self._uses[index] += 1
        rule = self._rules[index]
        if rule.during:
            moment = start + (0.4 * (end - start) if rule.delay is None else max(rule.delay, 0.0))
        elif rule.delay is not None:
            moment = max(end + rule.delay, start)
        else:
            # Someone who was not understood waits for the end, and so does someone who speaks.
            moment = self._natural_moment(start, end, patient=bool(repeats or rule.say))
        return self._intend(rule, moment, self._traits.clarity ** min(repeats, 2))

    def _natural_moment(self, start: float, end: float, *, patient: bool) -> float:
        delay = self._traits.reaction_time + _DELAY_SPREAD * self._rng.standard_normal()
        # Nobody can answer before most of a line has been said.
        return end + max(delay, 0.2 if patient else max(-0.4 * (end - start), -1.0))

    def _intend(self, rule: Reaction, moment: float, emphasis: float) -> Intention:
        truth: Response = "nod" if self._named_rightly else "shake"
        responses = tuple(truth if response == "truth" else response for response in rule.do)
        if self._happens(self._traits.contrariness):
            responses = tuple(_OPPOSITE.get(response, response) for response in responses)
        manner = GestureStyle(rule.size_deg, rule.cycles, rule.hold, emphasis)
        return Intention(moment, responses, rule.say, manner, rule.play)

    def _backchannel(self, start: float, end: float) -> Intention | None:
        if self._happens(self._traits.backchannel):
            size = _BACKCHANNEL_SIZE * self._traits.gesture_size_deg
            moment = self._natural_moment(start, end, patient=False)
            return Intention(moment, ("nod",), None, GestureStyle(size_deg=size))
        if self._emotion in ("neutral", "happy") and self._happens(self._traits.smiling):
            hold = _SMILE_HOLD * self._rng.lognormal(0.0, _SMILE_SPREAD)
            moment = self._natural_moment(start, end, patient=False)
            return Intention(moment, ("smile",), None, GestureStyle(hold=hold))
        return None

    def _happens(self, chance: float) -> bool:
        return chance > 0 and self._rng.random() < chance
