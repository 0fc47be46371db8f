"""Weighing what a person did and said after a question: take it, ignore it, or check it."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from nodalong.behaviors.dialog.stage import Stage
from nodalong.behaviors.dialog.words import Reading, Vocabulary
from nodalong.behaviors.situation import Clarity
from nodalong.core.cues import Meaning
from nodalong.core.percepts import Heard

# Seconds. Kihara, Fukushima and Naemura (2016) found that a nod most often begins 0.3 s after
# the end of a phrase, and 95% of nods between 0.78 s before it and 1.4 s after.
REACTION = 0.3
SLOW_REACTION = 1.4  # So a nod this soon after a sentence may be about that sentence.
# The other times are guesses.
SETTLE = 0.6  # A smile, a tilt or an unclear movement waits this long for something clearer.
LATE = 1.0  # An answer may begin this long after the robot has begun to ask again.
POLL = 0.1  # Between looks at a movement that goes on, or at someone who is speaking.
TOGETHER = 0.4  # A movement this near to speech goes with it.
WORDS_FOLLOW = 1.2  # The longest from the end of speech to its words.
USUAL_SPEECH = 2.0  # How long words took, if nothing tells.
LONGEST_WAIT = 4.0  # For the words of someone who goes on speaking.
AUDIBLE = 0.4  # A recogniser's confidence, also a guess.

# Log odds.
TAKE, CHECK = 1.0, -2.0
CONFIRM = 0.0  # For the same gesture again, after a check.
SPEAKING = 2.0  # What a movement loses if it went with speech that gave no answer.

ANSWERS = {"agree": "yes", "disagree": "no"}
_AFTER_THE_QUESTION = ("yes", "pleased", "disengaged")  # Before it, these are backchannel.


def reason_for(meaning: Meaning) -> str:
    cues = " and ".join(meaning.cues).replace("_", " ") or "a cue"
    return f"{cues} at {meaning.start:.1f} s meant {meaning.kind}"


class Answer(NamedTuple):
    """A branch that the person may have chosen. One that is not `sure` is checked with them."""

    branch: str
    start: float
    time: float
    reason: str
    sure: bool = True
    source: Meaning | Heard | None = None  # None for a touch.


@dataclass(slots=True)
class _Movement:
    meaning: Meaning
    answer: Answer
    clarity: Clarity
    judged: float  # When, for the last time.


class _Utterance(NamedTuple):
    start: float
    heard: Heard
    reading: Reading | None


class AnswerWeigher:
    """Gathers the evidence for the answer to one question, through its retries and checks.

    Give it the news with `see` and `hear`, and tell it how far the question has got. It must be
    asked for its `clear` answer again by `due`.
    """

    def __init__(
        self, stage: Stage, wanted: Collection[str], vocabulary: Vocabulary, strict: bool
    ) -> None:
        self.due = math.inf
        self.checking: Answer | None = None
        # A shake, a tilt or a word counts from the start of the step.
        self.begins = max(stage.now, stage.spoke_until + REACTION)
        # A nod or a smile counts from `opens`, or within the window of the try before.
        self.opens = math.inf
        self._last_window = (math.inf, math.inf)
        self._ends: list[float] = []  # Of each time that the question was put.
        self._stage, self._wanted, self._vocabulary = stage, wanted, vocabulary
        self._strict = strict
        self._movements: list[_Movement] = []
        self._expressions: list[Answer] = []
        self._utterances: list[_Utterance] = []

    def asked(self, end: float, opens: float) -> None:
        self._ends.append(end)
        self.opens = opens

    def ask_again(self) -> None:
        self._last_window = (self.opens, self._stage.now + LATE)
        self.opens, self.checking = math.inf, None
        self._expressions = [each for each in self._expressions if each.branch in self._wanted]
        self._utterances = [each._replace(reading=None) for each in self._utterances]
        self._movements = [each for each in self._movements if not each.clarity.settled]

    def check(self, answer: Answer) -> None:
        """Weigh only what follows. If strict, not even a late answer to the try before."""
        self.ask_again()
        self.checking = answer
        self._movements.clear()
        self._expressions.clear()
        if self._strict:
            self._last_window = (math.inf, math.inf)

    def restart(self) -> None:
        """Forget all so far, since the robot has spoken of something else."""
        self.begins = self._stage.now
        self._movements.clear()
        self._expressions.clear()
        self._utterances.clear()

    def see(self, meaning: Meaning) -> None:
        branch = ANSWERS.get(meaning.kind, meaning.kind)
        answer = Answer(branch, meaning.start, meaning.time, reason_for(meaning), True, meaning)
        if meaning.kind in ANSWERS and meaning.cues != ("smile",):
            clarity = self._stage.situation.clarity(meaning)
            self._movements.append(_Movement(meaning, answer, clarity, self._stage.now))
        else:
            self._expressions.append(answer)

    def hear(self, heard: Heard) -> None:
        start, end = heard.start, heard.end
        speech = self._stage.situation.last_speech
        if start is None and speech and heard.time - speech[1] < WORDS_FOLLOW:
            start, end = speech
        seconds = None if start is None or end is None else end - start
        audible = heard.confidence >= AUDIBLE
        reading = self._vocabulary.read(heard.words, seconds) if audible else None
        if reading and heard.person is None and not self._anyone_will_do():
            # It is asked again, and then only an answer that is seen to be theirs will do.
            reading = None if self.checking else reading._replace(certainty="doubtful")
        start = heard.time - USUAL_SPEECH if start is None else start
        self._utterances.append(_Utterance(start, heard, reading))

    def clear(self) -> Answer | None:
        """An answer that needs no more waiting. Words outrank movement."""
        self.due = math.inf
        for movement in self._movements:
            self._follow(movement)
        if spoken := self._spoken():
            return spoken if spoken.sure and spoken.branch in self._wanted else None
        # The latest, since someone who nods and then shakes has changed their mind.
        for movement in reversed(self._movements):
            again = self.checking and self.checking.branch == movement.answer.branch
            if self._odds(movement) >= (CONFIRM if again and not self._strict else TAKE):
                return movement.answer
        return None

    def unclear(self, heeded: Collection[str]) -> tuple[Answer, float] | None:
        """The best of the rest, and until when to wait for better.

        It is an expression or a word among those `heeded`, or else an answer to check.
        """
        asked = self._ends[-1] + SLOW_REACTION
        spoken = self._spoken()
        if spoken and spoken.branch in heeded and (spoken.sure or not self.checking):
            return spoken, spoken.time
        likely = [each for each in self._movements if self._odds(each) >= CHECK]
        if likely and not self.checking:
            best = max(likely, key=self._odds)
            waited = max(best.answer.time + SETTLE, best.judged, asked)
            return best.answer._replace(sure=False), waited
        refused = any(each.answer.branch == "no" for each in likely)
        shown = [
            each
            for each in self._expressions
            if each.branch in heeded
            and self._is_in_time(each.branch, each.start)
            and not (refused and each.branch in _AFTER_THE_QUESTION)
        ]
        if first := min(shown, key=lambda answer: answer.branch != "yes", default=None):
            return first, max(first.time + SETTLE, asked)
        return None

    def awaits_words(self) -> bool:
        """Whether the person is speaking, or has spoken and the words have not come yet."""
        situation = self._stage.situation
        if situation.speaking_since is not None:
            return True
        if situation.last_speech is None:
            return False
        start, end = situation.last_speech
        came = any(each.heard.time > start for each in self._utterances)
        return not came and situation.now < end + WORDS_FOLLOW

    def _anyone_will_do(self) -> bool:
        situation = self._stage.situation
        all_of_party = bool(situation.party) and all(other.engaged for other in situation.others)
        return self._stage.focus.open_floor and all_of_party

    def _follow(self, movement: _Movement) -> None:
        now = self._stage.now
        if not movement.clarity.settled and now >= movement.judged + POLL:
            movement.clarity = self._stage.situation.clarity(movement.meaning)
            movement.judged = now
        if not movement.clarity.settled:
            self.due = min(self.due, movement.judged + POLL)
        elif self._is_waiting(movement):
            self.due = min(self.due, now + POLL)

    def _spoken(self) -> Answer | None:
        for start, heard, reading in reversed(self._utterances):
            if not reading or not self._is_in_time(reading.branch, heard.time):
                continue
            if heard.end is not None and heard.end < self.begins:
                continue
            reason = f"heard {heard.words!r} at {heard.time:.1f} s"
            reason += " from someone" * (heard.person is None)
            shown = [
                each.answer
                for each in self._movements
                if each.answer.time > start - TOGETHER and each.clarity.odds >= TAKE
                if each.clarity.repeated
            ]
            earlier = None if self._strict else self.checking
            agreed = any(each.branch == reading.branch for each in (*shown, earlier) if each)
            sure = reading.certainty == "sure" or (reading.certainty == "likely" and agreed)
            if shown and not agreed and not self.checking and reading.branch in ("yes", "no"):
                sure, reason = False, f"{reason}, but {shown[-1].reason}"
            return Answer(reading.branch, start, heard.time, reason, sure, heard)
        return None

    def _odds(self, movement: _Movement) -> float:
        """The log odds that this movement is the answer."""
        answer, clarity = movement.answer, movement.clarity
        if answer.branch not in self._wanted or not self._is_in_time(answer.branch, answer.start):
            return -math.inf
        with_it = [each for each in self._utterances if each.heard.time > answer.start - TOGETHER]
        if any(each.reading for each in with_it) or self._is_waiting(movement):
            return -math.inf
        odds = clarity.odds + self._timing(answer.start)
        if with_it or clarity.lips_moved or self._was_speaking(answer):
            odds -= SPEAKING
            if answer.branch == "yes" and not clarity.repeated:  # Any word may come with a bob.
                return min(odds, CHECK)
        return odds

    def _timing(self, start: float) -> float:
        """What a movement loses by beginning long before or after the end of the question."""
        return 0.0

    def _was_speaking(self, answer: Answer) -> bool:
        situation = self._stage.situation
        if situation.speaking_since is not None:
            return situation.speaking_since < answer.time + TOGETHER
        start, end = situation.last_speech or (math.inf, math.inf)
        return start < answer.time + TOGETHER and end > answer.start - TOGETHER

    def _is_waiting(self, movement: _Movement) -> bool:
        answer = movement.answer
        patient = self._stage.now < answer.time + LONGEST_WAIT
        return patient and self._was_speaking(answer) and self.awaits_words()

    def _is_in_time(self, branch: str, start: float) -> bool:
        if branch not in _AFTER_THE_QUESTION:
            return start >= self.begins
        return start >= self.opens or self._last_window[0] <= start <= self._last_window[1]
