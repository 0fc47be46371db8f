"""A robot that speaks at a steady pace, and a way to hand the dialog cues at chosen times."""

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.run import DialogRun
from nodalong.behaviors.situation import Situation
from nodalong.core.actions import Gesture, Progress, Say
from nodalong.core.cues import Meaning
from nodalong.core.decisions import Cancel
from nodalong.core.handles import Encoder
from nodalong.core.percepts import Heard

TICK = 0.1
SENTENCE = 2.0  # Seconds that any sentence takes.
MEANINGS = {
    "nod": "agree",
    "shake": "disagree",
    "smile": "pleased",
    "tilt": "confused",
    "look_away": "disengaged",
}


class Desk:
    def __init__(self, dialog, *, seed=0, variables=None, fails=(), hangs=()):
        if isinstance(dialog, list):
            dialog = Dialog(steps=dialog)
        self.now, self.partner, self.moving_since = 0.0, None, None
        self.state = {}  # Further fields of each situation.
        self.actions, self.cancelled, self.steps = [], [], []
        self._fails, self._hangs, self._ends, self._ticks = fails, hangs, {}, 0
        self.encoder = Encoder(self._receive)
        self.run = DialogRun(
            dialog, self.encoder, self.steps.append, seed=seed, variables=variables
        )
        self.tick()

    @property
    def said(self):
        return [action.text for action in self.of(Say)]

    def of(self, kind):
        return [action for action in self.actions if isinstance(action, kind)]

    def tick(self, **news):
        self.now = round(self._ticks * TICK, 6)
        self._ticks += 1
        due = [report for report in self._ends.values() if report.time <= self.now + 1e-6]
        for report in due:
            del self._ends[report.action_id]
        self.encoder.update(self.now, due)
        news |= self.state
        self.run.update(Situation(self.now, self.partner, moving_since=self.moving_since, **news))

    def wait(self, seconds):
        for _ in range(round(seconds / TICK)):
            self.tick()
        return self

    def after(self, text):
        """Go on until the robot has just finished the next sentence that holds `text`."""
        while not (self.said and text in self.said[-1] and self._speech_ends() > self.now):
            assert self.run.outcome is None, f"{text!r} was never said: {self.said}"
            self.tick()
        return self.wait(self._speech_ends() - self.now)

    def cue(self, kind, took=0.4, confidence=0.9):
        """Report, now, a cue that began `took` seconds ago."""
        now = self.now + TICK
        self.tick(meanings=(Meaning(now, 1, MEANINGS[kind], now - took, confidence, (kind,)),))
        return self

    def hear(self, words, confidence=1.0):
        self.tick(heard=(Heard(self.now + TICK, 1, words, confidence),))
        return self

    def speak(self):
        """The person starts to speak, or stops if they are speaking."""
        since = self.state.get("speaking_since")
        self.state["speaking_since"] = self.now if since is None else None
        self.state["last_speech"] = None if since is None else (since, self.now)
        return self

    def finish(self):
        while self.run.outcome is None:
            assert self.now < 1000, "the dialog hangs"
            self.tick()
        return self

    def _speech_ends(self):
        ends = [r.time for n, r in self._ends.items() if isinstance(self.actions[n - 1], Say)]
        return max(ends, default=0.0)

    def _receive(self, order):
        if isinstance(order, Cancel):
            self.cancelled.append(self.actions[order.action_id - 1])
            self._ends[order.action_id] = Progress(self.now, order.action_id, "cancelled")
            return
        action = order.action
        self.actions.append(action)
        takes = action.keyframes[-1].time if isinstance(action, Gesture) else 0.0
        end = self.now + (SENTENCE if isinstance(action, Say) else takes)
        status = "failed" if isinstance(action, self._fails) else "done"
        if not isinstance(action, self._hangs):
            self._ends[order.action_id] = Progress(end, order.action_id, status, "motor hot")
