"""Weighing what a person did and said after a question: take it, ignore it, or check it."""

import math
from collections.abc import Collection, Sequence
from itertools import zip_longest
from typing import NamedTuple

from nodalong.behaviors.dialog.showing import POLL, Showing, reason_for
from nodalong.behaviors.dialog.stage import Stage
from nodalong.behaviors.dialog.words import Reading, Vocabulary
from nodalong.behaviors.situation import Situation
from nodalong.core.cues import Meaning
from nodalong.core.percepts import Heard

# Seconds. Kihara, Fukushima and Naemura (2016) found that a nod most often begins 0.3 s after
# the end of a phrase, and 95% of nods between 0.78 s before it and 1.4 s after.
REACTION = 0.3
EARLY = 0.78
SLOW_REACTION = 1.4  # So a nod this soon after a sentence may be about that sentence.
# The other times are guesses.
SETTLE = 0.6  # A smile, a tilt or an unclear movement waits this long for something clearer.
LATE = 1.0  # An answer may begin this long after the robot has begun to ask again.
GOING_ON = 0.5  # Nods that go on this long after the question may have become its answer.
TOGETHER = 0.4  # A movement this near to speech goes with it.
WORDS_FOLLOW = 1.2  # The longest from the end of speech to its words.
USUAL_SPEECH = 2.0  # How long words took, if nothing tells.
LONGEST_WAIT = 4.0  # For the words of someone who goes on speaking.
AUDIBLE = 0.4  # A recogniser's confidence, also a guess.

# Log odds, chosen with benchmarks/answers.py.
TAKE, CHECK = 3.0, -1.0
CONFIRM, TOGETHER_ENOUGH = -1.0, 1.0  # For the same gesture after a check, and for both together.
CONSENT = 1.0  # For a strict question's second nod, if it is plain and repeated, with still lips.
EXPRESSED = 1.0  # For a tilt or a shake that is taken for confusion.
ILL_TIMED = (
    1.5,
    3.0,
)  # What a movement loses for each second outside the usual times, and at most.
SPEAKING = 2.0  # What it loses if it went with speech that gave no answer.
# Degrees of vigour up to which a nod may be the bob that comes with any word, even with "no".
SLIGHT, BOB, BOB_IN_SPEECH = 8.0, 11.0, 24.0
PLAIN = 15.0  # From here a repeated nod is seldom a talker's.
CONTRADICTING = 12.0  # A smaller gesture does not put words in doubt.

ANSWERS = {"agree": "yes", "disagree": "no"}
_AFTER_THE_QUESTION = ("yes", "pleased", "disengaged")  # Before it, these are backchannel.


class Answer(NamedTuple):
    """A branch that the person may have chosen. One that is not `sure` is checked with them."""

    branch: str
    start: float
    time: float
    reason: str
    sure: bool = True
    source: Meaning | Heard | None = None  # None for a touch.


class _Movement(Showing):
    def __init__(self, meaning: Meaning, situation: Situation) -> None:
        super().__init__(meaning, situation)
        branch = ANSWERS.get(meaning.kind, meaning.kind)
        self.answer = Answer(
            branch, meaning.start, meaning.time, reason_for(meaning), True, meaning
        )


class _Utterance(NamedTuple):
    start: float
    heard: Heard
    reading: Reading | None
    in_part: bool  # The speech went on for longer than the words that were spotted.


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
        self._may_open = math.inf  # From here to `opens`, a nod may be backchannel, so is checked.
        self._first: _Movement | None = None  # The one that is being checked.
        self._unheard = False  # Whether it came with speech that gave no words.
        self._signs: set[str] = set()  # The branches of unplaced words, and of likely gestures.
        self._starts = [stage.now]  # Of each time that the question was put.
        self._ends: list[float] = []
        self._stage, self._wanted, self._vocabulary = stage, wanted, vocabulary
        self._strict = strict
        self._movements: list[_Movement] = []
        self._expressions: list[_Movement] = []
        self._utterances: list[_Utterance] = []

    def asked(self, end: float, early: float, backchannel_until: float) -> None:
        """The question has ended. It could be answered `early` seconds before."""
        self._ends.append(end)
        self.opens = min(max(end - early, backchannel_until), end)
        self._may_open = end - min(early, EARLY)

    def ask_again(self) -> None:
        self._starts.append(self._stage.now)
        self._last_window = (self.opens, self._stage.now + LATE)
        self.opens = self._may_open = math.inf
        self.checking, self._first, self._unheard = None, None, False
        self._expressions = [
            each for each in self._expressions if each.answer.branch in self._wanted
        ]
        self._utterances = [each._replace(reading=None) for each in self._utterances]
        self._movements = [each for each in self._movements if not each.clarity.settled]

    def check(self, answer: Answer) -> Sequence[str]:
        """Weigh only what follows, and give the wordings with which to lead up to the question."""
        first = next((each for each in self._movements if each.meaning is answer.source), None)
        unheard = first is not None and self._may_be_a_bob(first)
        in_part = any(each.heard is answer.source and each.in_part for each in self._utterances)
        self._signs |= self._gestured()
        self.ask_again()
        self.checking, self._first, self._unheard = answer, first, unheard
        self._movements.clear()
        self._expressions.clear()
        if self._strict:  # Not even a late answer to the try before will do.
            self._last_window = (math.inf, math.inf)
        phrases = self._stage.phrases
        return phrases.unheard if unheard else (in_part and phrases.briefly) or phrases.check

    def restart(self) -> None:
        """Forget all so far, since the robot has spoken of something else."""
        self.begins = self._stage.now
        self._movements.clear()
        self._expressions.clear()
        self._utterances.clear()

    def see(self, meaning: Meaning) -> None:
        is_gesture = meaning.kind in ANSWERS and meaning.cues != ("smile",)
        kept = self._movements if is_gesture else self._expressions
        kept.append(_Movement(meaning, self._stage.situation))

    def was_clear(self, meaning: Meaning) -> bool:
        return self._stage.situation.clarity(meaning).odds >= EXPRESSED

    def hear(self, heard: Heard) -> None:
        start, end = heard.start, heard.end
        speech = self._stage.situation.last_speech
        if start is None and speech and heard.time - speech[1] < WORDS_FOLLOW:
            start, end = speech
        seconds = None if start is None or end is None else end - start
        audible = heard.confidence >= AUDIBLE
        reading = self._vocabulary.read(heard.words, seconds) if audible else None
        in_part = bool(reading and reading.branch == "yes") and (
            reading != self._vocabulary.read(heard.words)
        )
        if reading and heard.person is None and not self._anyone_will_do():
            self._signs.add(reading.branch)
            if not self.checking:
                reading = reading._replace(certainty="doubtful")
            elif not self._must_be_theirs(reading):
                reading = None
        start = heard.time - USUAL_SPEECH if start is None else start
        self._utterances.append(_Utterance(start, heard, reading, in_part))

    def clear(self) -> Answer | None:
        """An answer that needs no more waiting. Words outrank movement."""
        self.due = math.inf
        for movement in (*self._movements, *self._expressions):
            if self._counts(movement) or not movement.clarity.settled:
                movement.follow(self._stage.situation)
                waiting = self._stage.now + POLL if self._is_waiting(movement) else math.inf
                self.due = min(self.due, movement.due, waiting)
        if spoken := self._spoken():
            return spoken if spoken.sure and spoken.branch in self._wanted else None
        # The latest, since someone who nods and then shakes has changed their mind.
        for movement in reversed(self._movements):
            answer = movement.answer
            enough = self._enough(movement)
            lenient = enough < TAKE and not self._strict
            if (
                (lenient or self._is_in_time(answer.branch, answer.start))
                and self._odds(movement) + self._timing(answer) >= enough
                and not self._may_be_a_bob(movement)
            ):
                return answer
        return None

    def unclear(self, heeded: Collection[str]) -> tuple[Answer, float] | None:
        """The best of the rest, and until when to wait for better.

        It is an expression or a word among those `heeded`, or else an answer to check.
        """
        asked = self._ends[-1] + SLOW_REACTION
        spoken = self._spoken()
        if spoken and spoken.branch in heeded and (spoken.sure or not self.checking):
            return spoken, spoken.time
        odds = {each: self._odds(each) + self._timing(each.answer) / 2 for each in self._movements}
        likely = [each for each in odds if odds[each] >= CHECK]
        if likely and not self.checking:
            best = max(likely, key=odds.__getitem__)
            waited = max(best.answer.time + SETTLE, asked)
            return best.answer._replace(sure=False), waited
        refused = any(each.answer.branch == "no" for each in likely)
        shown = [
            answer
            for answer in (each.answer for each in self._expressions if each.odds >= EXPRESSED)
            if answer.branch in heeded
            and self._is_in_time(answer.branch, answer.start)
            and not (refused and answer.branch in _AFTER_THE_QUESTION)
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

    def _must_be_theirs(self, reading: Reading) -> bool:
        """Real lips often hide a short word. It is enough that it came twice with nobody else near.

        Any sign of another answer rules that out, and consent must be seen to be theirs.
        """
        situation = self._stage.situation
        if situation.others or (self._strict and reading.branch != "no"):
            return False
        again = self.checking is not None and self.checking.branch == reading.branch
        return again and self._signs | self._gestured() == {reading.branch}

    def _gestured(self) -> set[str]:
        likely = (each for each in self._movements if each.odds >= CHECK and self._counts(each))
        return {each.answer.branch for each in likely}

    def _counts(self, movement: _Movement) -> bool:
        """Whether it came in time to be checked at least, or went on well past the question."""
        answer = movement.answer
        if self._is_in_time(answer.branch, answer.start) or answer.start >= self._may_open:
            return True
        return self.opens < math.inf and movement.until > self._ends[-1] + GOING_ON

    def _enough(self, movement: _Movement) -> float:
        """The same answer twice needs less evidence the second time."""
        if not self.checking or self.checking.branch != movement.answer.branch:
            return TAKE
        if self._strict:
            clarity = movement.clarity
            large = PLAIN <= clarity.vigour_deg < math.inf  # It is infinite if there is no track.
            plain = large and clarity.repeated and clarity.lips == "still"
            return CONSENT if plain and self._first else TAKE
        return max(CONFIRM, TOGETHER_ENOUGH - self._first.odds) if self._first else CHECK

    def _spoken(self) -> Answer | None:
        for start, heard, reading, _ in reversed(self._utterances):
            if not reading or not self._is_in_time(reading.branch, heard.time):
                continue
            if heard.end is not None and heard.end < self.begins:
                continue
            reason = f"heard {heard.words!r} at {heard.time:.1f} s"
            reason += " from someone" * (heard.person is None)
            shown = [
                each.answer
                for each in self._movements
                if each.answer.time > start - TOGETHER and each.odds >= TAKE
                if each.clarity.vigour_deg >= CONTRADICTING
            ]
            earlier = None if self._strict else self.checking
            agreed = any(each.branch == reading.branch for each in (*shown, earlier) if each)
            sure = reading.certainty == "sure" or (reading.certainty == "likely" and agreed)
            if shown and not agreed and not self.checking and reading.branch in ("yes", "no"):
                sure, reason = False, f"{reason}, but {shown[-1].reason}"
            return Answer(reading.branch, start, heard.time, reason, sure, heard)
        return None

    def _odds(self, movement: _Movement) -> float:
        """The log odds that this movement is the answer, apart from its timing."""
        answer = movement.answer
        if answer.branch not in self._wanted or not self._counts(movement):
            return -math.inf
        if any(each.reading for each in self._words_with(answer)) or self._is_waiting(movement):
            return -math.inf
        return movement.odds - (SPEAKING if self._spoke(movement) else 0.0)

    def _may_be_a_bob(self, movement: _Movement) -> bool:
        """Whether this may be the dip that comes with any word, even with "no"."""
        answer, clarity = movement.answer, movement.clarity
        if answer.branch != "yes":
            return False
        if self._may_hide_a_word(movement):
            return True
        spoke, stirred = self._spoke(movement), clarity.lips == "stirring"
        if self._unheard:  # They were asked to answer by head alone.
            return spoke or stirred or not clarity.settled
        if spoke:
            return clarity.vigour_deg < BOB_IN_SPEECH
        # With no sign of speech, a slight nod is only given time for one to come.
        slight = clarity.vigour_deg < (BOB if stirred else SLIGHT) and not clarity.repeated
        return slight and (stirred or not clarity.settled)

    def _may_hide_a_word(self, movement: _Movement) -> bool:
        """One small dip while the robot speaks, and so is deaf. For consent, at any time."""
        answer, clarity = movement.answer, movement.clarity
        if answer.branch != "yes" or clarity.repeated or clarity.vigour_deg >= BOB:
            return False
        spans = zip_longest(self._starts, self._ends, fillvalue=math.inf)
        deaf = any(start <= answer.start < end for start, end in spans)
        return deaf or (self._strict and self.checking is not None)

    def _spoke(self, movement: _Movement) -> bool:
        heard = self._was_speaking(movement.answer) or bool(self._words_with(movement.answer))
        return heard or movement.clarity.lips == "speaking"

    def _timing(self, answer: Answer) -> float:
        """What a movement loses by beginning long before or after the end of the question."""
        start = answer.start
        apart = (max(end - EARLY - start, start - end - SLOW_REACTION, 0.0) for end in self._ends)
        return -min(ILL_TIMED[0] * min(apart, default=math.inf), ILL_TIMED[1])

    def _words_with(self, answer: Answer) -> list[_Utterance]:
        return [each for each in self._utterances if each.heard.time > answer.start - TOGETHER]

    def _was_speaking(self, answer: Answer) -> bool:
        situation = self._stage.situation
        if situation.speaking_since is not None:
            return situation.speaking_since < answer.time + TOGETHER
        start, end = situation.last_speech or (math.inf, math.inf)
        return start < answer.time + TOGETHER and end > answer.start - TOGETHER

    def _is_waiting(self, movement: _Movement) -> bool:
        answer, clarity = movement.answer, movement.clarity
        if clarity.lips == "speaking" and not clarity.settled:
            return True
        patient = self._stage.now < answer.time + LONGEST_WAIT
        return patient and self._was_speaking(answer) and self.awaits_words()

    def _is_in_time(self, branch: str, start: float) -> bool:
        if branch not in _AFTER_THE_QUESTION:
            return start >= self.begins
        return start >= self.opens or self._last_window[0] <= start <= self._last_window[1]
