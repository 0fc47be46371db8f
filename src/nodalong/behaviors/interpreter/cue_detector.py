"""Reads one person's face, frame by frame, for cues and expressions."""

import math
from collections import deque
from collections.abc import Callable

from nodalong.behaviors.interpreter.angle import DEGREE, KEPT, Angle
from nodalong.behaviors.interpreter.clarity import AXES, ClarityJudge, HeadHistory, fitted_odds
from nodalong.behaviors.interpreter.hold import RELEASE, Hold
from nodalong.behaviors.interpreter.meanings import ONGOING, Evidence, Sign
from nodalong.behaviors.interpreter.nod import Nod
from nodalong.behaviors.interpreter.oscillation import Context
from nodalong.behaviors.interpreter.settings import InterpreterSettings
from nodalong.behaviors.interpreter.shake import Shake
from nodalong.behaviors.interpreter.shake_scorer import ShakeJudge, is_shake
from nodalong.behaviors.interpreter.table import action_unit
from nodalong.behaviors.situation import Clarity, LipState, at_face_value
from nodalong.core.cues import Meaning
from nodalong.core.emotions import EMOTIONS
from nodalong.core.percepts import EmotionScores, Face

SETTLING = 10.0  # Seconds in which a new posture becomes the resting one.
EXPRESSION_LAG = 0.08  # Seconds of smoothing.
# Beyond these, a pose is never taken for rest: someone may be turned away when first seen.
REST_YAW, REST_PITCH, REST_ROLL = 15 * DEGREE, 20 * DEGREE, 6 * DEGREE
SHORTEST_INTERVAL = 0.002  # Frames that are closer than this are one frame.
FOLLOWED = 1.2  # Seconds after a cue for which its movement may add to the evidence.
LONGEST_FOLLOWED = 3.0  # The same, while the head or the lips go on moving.
STOPPED, LATEST = 0.5, 1.6  # Seconds of rest that end a run, and of a run that are judged.
SMALLEST_REPEAT = 1.5  # Degrees.
HOPELESS = -9.0  # Log odds from which no movement recovers.
# Lips' motion that few silent faces pass: simulated ones at rest, and real ones that nod.
STIRRING_LIPS, SPEAKING_LIPS = 0.19, 0.45


class Level:
    """A smoothed value, as how many times `threshold` it is from where it rests."""

    def __init__(self, value: float, threshold: float, limit: float) -> None:
        self._value, self._threshold, self._limit = value, threshold, limit
        self.settle()

    def settle(self) -> None:
        """Take the present value for rest."""
        self._rest = min(max(self._value, -self._limit), self._limit)

    def update(self, value: float, gain: float, settling: float) -> float:
        self._value += gain * (value - self._value)
        offset = self._value - self._rest
        level = offset / self._threshold
        # If a held posture soon became rest, coming back from it would read as its opposite.
        if abs(level) > RELEASE and abs(self._value) > abs(self._rest):
            settling /= 10
        if -self._limit < (rest := self._rest + settling * offset) < self._limit:
            self._rest = rest
        return level


class CueDetector:
    """Reports to `evidence`. It starts from the person's `first` face."""

    def __init__(
        self,
        first: Face,
        settings: InterpreterSettings,
        evidence: Evidence,
        is_walking: Callable[[], bool],
        judge: ShakeJudge = is_shake,
        clarity: ClarityJudge = fitted_odds,
        history: HeadHistory | None = None,
    ) -> None:
        self.time = first.time
        self._evidence, self._longest_gap = evidence, settings.longest_gap
        self._yaw, self._pitch = Angle(first.time, first.yaw), Angle(first.time, first.pitch)
        self._faces = deque([first], maxlen=KEPT)
        self._is_walking = is_walking
        self.history, self._judge_clarity = history or HeadHistory(), clarity
        self.history.add(first)
        self._judged = ("", 0.0, 0.0), 0.0  # The latest question to the judge, and its answer.
        context = Context(settings, evidence, self._faces, self.history, is_walking, self._odds)
        self._nod, self._shake = Nod(self._pitch, context), Shake(self._yaw, context, judge)

        self._turn = Level(first.yaw, settings.look_away_deg * DEGREE, REST_YAW)
        self._bow = Level(first.pitch, settings.head_up_deg * DEGREE, REST_PITCH)
        self._lean = Level(_lean_of(first), settings.tilt_deg * DEGREE, REST_ROLL)
        self._smile_score = first.smile
        self._settings = settings
        self._away = Hold("look_away", settings.look_away_hold, evidence)
        self._up = Hold("head_up", settings.posture_hold, evidence)
        self._down = Hold("head_down", settings.posture_hold, evidence)
        self._tilt = Hold("tilt", settings.posture_hold, evidence)
        self._smile = Hold("smile", settings.expression_hold, evidence)
        self._turned, self._is_lost = 0.0, False
        named = {name for rule in settings.meanings.rules for name in rule.when + rule.unless}
        self._units = {
            name: Hold(name, settings.expression_hold, evidence)
            for name in sorted(named)
            if action_unit(name)
        }
        self._unit_levels: dict[str, Level] = {}
        self._emotion: str | None = None
        self._read_holds(first, 0.0)

    def moving_since(self) -> float | None:
        start = min(self._nod.moving_since(), self._shake.moving_since())
        if self._up.state == "rising":  # In some tables it is an answer.
            start = min(start, self._up.since)
        return start if start < math.inf else None

    def clarity(self, meaning: Meaning) -> Clarity:
        """Judge a meaning by its head movement. The operator's word needs no judging."""
        kind = next((cue for cue in meaning.cues if cue in AXES), None)
        if kind is None or self._evidence.signs[kind].given:
            return at_face_value(meaning)
        run = {"nod": self._nod, "shake": self._shake}.get(kind)
        until = run.lively_until(meaning.start) if run else meaning.time
        age, goes_on = self.time - meaning.time, self.time < until + STOPPED
        # Of a long run, the latest part is judged: a gesture may follow on from a stray movement.
        start = meaning.start if age < FOLLOWED else max(meaning.start, self.time - LATEST)
        odds = self._odds(kind, start)
        lips: LipState = "still"
        swings = [math.inf] * 4
        if meaning.kind in ("agree", "disagree") and (odds > HOPELESS or age > 0):
            swings = self.history.swings(kind, meaning.start)
            lips, lips_go_on = self._lips(meaning.start)
            goes_on |= lips_go_on
        over = odds <= HOPELESS or age >= (LONGEST_FOLLOWED if goes_on else FOLLOWED)
        repeated = swings[3] >= max(0.25 * swings[1], SMALLEST_REPEAT)
        return Clarity(odds, over or self._is_lost, lips, sum(swings) / 2, repeated, until)

    def _lips(self, start: float) -> tuple[LipState, bool]:
        """What the lips have done since `start`, and whether they go on speaking."""
        if (motion := self.history.lip_motion(start)) is None:
            return "unseen", False
        before, since, lately = motion
        if since > SPEAKING_LIPS:
            return "speaking", lately > STIRRING_LIPS
        return "stirring" if since > max(STIRRING_LIPS, before) else "still", False

    def _odds(self, kind: str, start: float) -> float:
        if self._judged[0] != (asked := (kind, start, self.time)):
            self._judged = asked, self._judge_clarity(kind, self.history.features(kind, start))
        return self._judged[1]

    @property
    def looks_away(self) -> bool:
        return self._away.state == "held"

    def see(self, face: Face) -> None:
        time, interval = face.time, face.time - self.time
        if interval < SHORTEST_INTERVAL:
            return
        if interval > self._longest_gap:
            self.miss(time)
            self._yaw.restart(time, face.yaw)
            self._pitch.restart(time, face.pitch)
            interval = self._longest_gap
        self.time = time
        self._faces.append(face)
        self.history.add(face)
        self._is_lost = False
        turned = self._yaw.update(time, interval, face.yaw)
        bowed = self._pitch.update(time, interval, face.pitch)
        self._shake.update(time, turned)
        self._nod.update(time, bowed)
        self._read_holds(face, interval)

    def miss(self, now: float) -> None:
        """The face is lost. Judge what was seen; only a look away goes on out of sight."""
        self._is_lost = True
        for angle, oscillation in (self._yaw, self._shake), (self._pitch, self._nod):
            oscillation.update(now, angle.finish())
            oscillation.rest(now)
        for hold in self._up, self._down, self._tilt, self._smile, *self._units.values():
            hold.update(self.time, 0.0)  # It ended when it was last seen.
            hold.update(now, 0.0)
        self._away.update(now, self._turned)
        self._show_emotion(None, now, 0.0)

    def see_emotion(self, scores: EmotionScores, now: float) -> None:
        label = scores.label if scores.label in EMOTIONS else None
        self._show_emotion(label, now, scores.scores.get(scores.label, 1.0))

    def _show_emotion(self, label: str | None, now: float, confidence: float) -> None:
        if label != self._emotion:
            if self._emotion:
                self._evidence.set_end(self._emotion, now)
            if label:
                self._evidence.report(label, Sign(now, ONGOING, confidence), now)
            self._emotion = label

    def _read_holds(self, face: Face, interval: float) -> None:
        time, settings = face.time, self._settings
        gain, settling = interval / (interval + EXPRESSION_LAG), interval / SETTLING
        self._turned = turned = abs(self._turn.update(face.yaw, gain, settling))
        bow = self._bow.update(face.pitch, gain, settling)
        lean = self._lean.update(_lean_of(face), gain, settling)
        # Part of a nod, a shake or a turn is no posture of its own.
        if (
            self._nod.state == "reported"
            or self._shake.state == "reported"
            or (turned >= 1 and max(abs(bow), abs(lean)) < 1.3 * turned)
        ):
            bow = lean = 0.0
        # A walker looks up and down to see the way, and so rests wherever the head is.
        if abs(bow) > RELEASE and self._is_walking():
            self._bow.settle()
            bow = 0.0
        self._away.update(time, turned)
        self._up.update(time, -bow)
        self._down.update(time, bow * settings.head_up_deg / settings.head_down_deg)
        self._tilt.update(time, abs(lean))
        self._smile_score += gain * (face.smile - self._smile_score)
        self._smile.update(time, self._smile_score / settings.smile)
        if face.action_units:
            for name, hold in self._units.items():
                value = face.action_units.get(name, 0.0)
                if name not in self._unit_levels:
                    self._unit_levels[name] = Level(value, settings.action_unit, math.inf)
                hold.update(time, self._unit_levels[name].update(value, gain, settling))


def _lean_of(face: Face) -> float:
    """No neck tilts past 65°, so beyond that it is the camera that is on its side."""
    return face.roll if abs(face.roll) < 65 * DEGREE else math.remainder(face.roll, math.pi / 2)
