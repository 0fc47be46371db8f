"""What one person has shown lately, and the meanings that a table gives it."""

import math
from dataclasses import dataclass

from nodalong.behaviors.interpreter.table import MeaningTable, Rule
from nodalong.core.cues import Cue, CueEnd, Meaning, MeaningKind, is_cue
from nodalong.core.percepts import Detection

ONGOING = math.inf


@dataclass(slots=True)
class Sign:
    """The latest showing of a cue, an emotion or an action unit."""

    start: float
    end: float
    confidence: float
    given: bool = False  # By the operator, who cannot hold it.
    reported: float = 0.0

    def lasts_until(self, time: float) -> bool:
        return max(self.end, self.reported) >= time


class Evidence:
    """Detectors report here. `cues` and `ends` hold those that have not been collected yet."""

    def __init__(self, person: int) -> None:
        self.person = person
        self.cues: list[Cue] = []
        self.ends: list[CueEnd] = []
        self.signs: dict[str, Sign] = {}
        self._unfinished: dict[str, Sign] = {}
        self.changed = False

    def report(self, name: str, sign: Sign, now: float, lasting: bool = False) -> None:
        """A sign that began before the last of its name was over is that one, and is dropped.

        A cue ends with its sign, unless it is `lasting`. Its detector then calls `finish`.
        """
        last = self.signs.get(name)
        if last and sign.start < last.end and not sign.given:
            return
        self.signs[name], sign.reported = sign, now
        self.changed = True
        if is_cue(name):
            end = min(sign.end, now)
            self.cues.append(
                Cue(now, self.person, name, sign.start, end, round(sign.confidence, 2))
            )
            if earlier := self._unfinished.get(name):
                self.finish(name, earlier, min(earlier.end, sign.start), now)
            self._unfinished[name] = sign
            if not lasting:
                self.finish(name, sign, end, now)

    def finish(self, name: str, sign: Sign, end: float, now: float) -> None:
        if self._unfinished.get(name) is sign:
            del self._unfinished[name]
            self.ends.append(CueEnd(now, self.person, name, sign.start, max(end, sign.start)))
            self.changed = True

    def detect(self, found: Detection, now: float) -> None:
        """Report a detector's cue, or end the one that it said was going on."""
        sign = self._unfinished.get(found.cue)
        if sign is None or sign.start != found.start:
            if sign and found.start > sign.start:  # Its end never came.
                sign.end = min(sign.end, found.start)
            sign = Sign(found.start, ONGOING if found.ongoing else found.time, found.confidence)
            self.report(found.cue, sign, now, lasting=found.ongoing)
        elif not found.ongoing:
            sign.end = found.time
            self.finish(found.cue, sign, found.time, now)

    def finish_all(self, last_seen: float, now: float) -> None:
        for name, sign in list(self._unfinished.items()):
            self.finish(name, sign, min(sign.end, last_seen, now), now)

    def set_end(self, name: str, end: float) -> None:
        self.signs[name].end = end
        self.changed = True


class MeaningMatcher:
    """Applies a table of meanings to one person's evidence.

    Needs an update only when the evidence has changed, or at `due`. `ongoing` has the meanings
    whose signs the person is still showing.
    """

    def __init__(self, table: MeaningTable, evidence: Evidence) -> None:
        self.due = math.inf
        self.ongoing: tuple[Meaning, ...] = ()
        self._table, self._evidence = table, evidence
        self._latest: dict[MeaningKind, tuple[Meaning, list[Sign]]] = {}
        self._spent: dict[MeaningKind, set[tuple[str, float]]] = {}

    def update(self, now: float) -> tuple[Meaning, ...]:
        self._evidence.changed = False
        self.due = math.inf
        new = tuple(filter(None, (self._apply(rule, now) for rule in self._table.rules)))
        self.ongoing = tuple(
            meaning
            for meaning, signs in self._latest.values()
            if all(sign.end == ONGOING for sign in signs)
        )
        return new

    def _apply(self, rule: Rule, now: float) -> Meaning | None:
        known, recent = self._evidence.signs, now - self._table.memory
        signs = [known[n] for n in rule.when if n in known and known[n].lasts_until(recent)]
        if len(signs) < len(rule.when):
            return None
        # One showing of a cue gives each meaning once, whichever rules it satisfies.
        cues = tuple(name for name in rule.when if is_cue(name))
        showings = {(name, known[name].start) for name in cues or rule.when}
        spent = self._spent.setdefault(rule.means, set())
        if showings <= spent:
            return None
        if rule.held and not any(sign.given for sign in signs):
            ripe = max(sign.start for sign in signs) + rule.held
            if min(sign.end for sign in signs) < ripe:
                return None
            if now < ripe:
                self.due = min(self.due, ripe)
                return None
        if against := [
            known[n] for n in rule.unless if n in known and known[n].lasts_until(recent)
        ]:
            self.due = min(self.due, max(sign.end for sign in against) + self._table.memory)
            return None
        spent |= showings
        start, confidence = min(s.start for s in signs), min(s.confidence for s in signs)
        meaning = Meaning(now, self._evidence.person, rule.means, start, round(confidence, 2), cues)
        self._latest[rule.means] = meaning, signs
        return meaning
