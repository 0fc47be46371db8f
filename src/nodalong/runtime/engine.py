"""The decision thread's work: one tick's inputs in, decisions out. It reads nothing else."""

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from nodalong.behaviors.dialog.survey import model_steps, needs_free_speech
from nodalong.behaviors.interpreter.interpreter import Interpreter
from nodalong.behaviors.situation import Partner
from nodalong.behaviors.turns.watch import SpeakerWatch
from nodalong.core.actions import Progress, is_loss
from nodalong.core.decisions import Decision, Outcome
from nodalong.core.handles import Encoder
from nodalong.core.inbox import Input, Lapse, OperatorInput, SensorEnded, SensorNote
from nodalong.core.percepts import Observation, Percept, VoiceActivity
from nodalong.core.profile import RobotProfile
from nodalong.records.recording.header import SensorInfo
from nodalong.runtime.plan import Plan
from nodalong.runtime.protocols.context import Ending, ProtocolContext
from nodalong.runtime.watchdog import Watchdog
from nodalong.runtime.withholding import WordWithholder
from nodalong.runtime.words_only import WordsOnlyNotice

# These outcomes are the rig's failures. Every other is something that a person did.
DEVICE_FAILURES = ("sensor_lost", "robot_failed")


class Engine:
    """Turns each tick's inputs into decisions, through the interpreter and the protocol."""

    def __init__(
        self,
        plan: Plan,
        sensors: Iterable[SensorInfo],
        profile: RobotProfile,
        decide: Callable[[Decision], None],
    ) -> None:
        self.outcome: Outcome | None = None
        settings = self._settings = plan.settings
        self._plan, self._decide = plan, decide
        walk_up = plan.protocol.kind == "walk-up"
        self.encoder = Encoder(decide, settings.manner.applied)
        self._watchdog = Watchdog(sensors, settings, decide)
        self._words_only = WordsOnlyNotice(plan.dialog)
        self._context = ProtocolContext(
            plan.dialog, settings.variables, plan.seed, profile, self.encoder, decide
        )
        focus = self._context.focus
        self._interpreter = Interpreter(settings.interpreter, walkers_only=walk_up, focus=focus)
        conversing = needs_free_speech(plan.dialog) or model_steps(plan.dialog)
        self._speaker = SpeakerWatch() if conversing else None
        self._protocol = plan.protocol.play(self._context)

    @property
    def party(self) -> tuple[Partner, ...]:
        situation = self._context.situation
        return situation.party or ((situation.partner,) if situation.partner else ())

    def step(self, now: float, inputs: Sequence[Input]) -> None:
        try:
            self._sense(now, inputs)
            if not self._context.is_held():
                next(self._protocol)
        except StopIteration:
            self._end(now, "completed", "")
        except Ending as ending:
            self._end(now, ending.outcome, ending.reason)

    def _sense(self, now: float, inputs: Sequence[Input]) -> None:
        percepts: list[Percept] = []
        reports: list[Progress] = []
        events: list[OperatorInput | SensorEnded] = []
        for item in inputs:
            if isinstance(item, Observation):
                percepts += item.percepts
                if item.percepts and type(item.percepts[0]) is VoiceActivity:
                    self._interpreter.microphones.add(item.sensor)
                self._watchdog.feed(item.sensor, now)
                if self._words_only.slow:
                    self._words_only.see(item, now)
            elif isinstance(item, SensorNote):
                self._words_only.note(item)
            elif isinstance(item, Progress):
                reports.append(item)
            elif isinstance(item, Lapse):
                self._watchdog.note(item, now)
            else:
                events.append(item)
        self.encoder.update(now, reports)
        for report in reports:
            if is_loss(report):
                raise Ending("robot_failed", report.reason)
        operator = [self._for_interpreter(event) for event in events] if events else ()
        situation = self._interpreter.update(now, percepts, operator)
        if self._speaker:
            signs = self._speaker.update(situation, percepts, operator)
            situation = replace(situation, speaker=signs)
        for cue in situation.cues:
            self._decide(cue)
        for meaning in situation.meanings:
            self._decide(meaning)
        for end in situation.cue_ends:
            self._decide(end)
        for other in situation.party_cues:
            self._decide(other)
        for attribution in self._interpreter.attributions:
            self._decide(attribution)
        self._context.see(situation)
        if self._words_only.slow and situation.partner and (line := self._words_only.due(now)):
            self._context.interject(line)
        if now > self._watchdog.due and (loss := self._watchdog.check(now)):
            raise Ending("sensor_lost", loss)
        if now >= self._settings.longest_trial_s:
            raise Ending("timed_out", f"the trial reached its limit of {now:.0f} s")

    def _for_interpreter(self, event: OperatorInput | SensorEnded) -> OperatorInput:
        if isinstance(event, OperatorInput):
            if event.kind == "stop":
                raise Ending("stopped", event.value or "the operator stopped the trial")
            if event.kind == "say":
                self._context.interject(event.value)
            elif event.kind == "press":
                self._context.press(event.value)
            elif event.kind == "cut":
                self._context.cut()
            elif event.kind == "emotion":
                self._context.overriding_emotion = event.value
            return event
        if event.failure:
            raise Ending("sensor_lost", f"{event.sensor}: {event.failure}")
        # The end of a video is the person leaving.
        self._watchdog.excuse(event.sensor)
        self._context.closed = True
        return OperatorInput(event.time, "cue", "leave")

    def _end(self, now: float, outcome: str, reason: str) -> None:
        for end in self._interpreter.finish(now):
            self._decide(end)
        self._context.clear()
        self.outcome = Outcome(now, outcome, reason, self._context.variables)
        if not self._settings.transcripts:  # Studies and open days store it too.
            self.outcome = WordWithholder(self._plan).outcome(self.outcome)
        self._decide(self.outcome)
