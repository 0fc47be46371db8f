"""A trial as a reader would tell it: who said and did what, and when."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec

from nodalong.behaviors.dialog.variables import MODEL_RESULTS
from nodalong.core.actions import Compute, Generate, Gesture, Progress, Say, Show, is_loss
from nodalong.core.cues import Cue, Meaning
from nodalong.core.decisions import AWAITING_APPROVAL, Command, Outcome, Phase, SensorState, Step
from nodalong.core.inbox import OperatorInput, SensorNote
from nodalong.core.percepts import FUSED, EmotionScores, Heard, Observation
from nodalong.records.recording.messages import Item

_WORTH_TELLING = (AWAITING_APPROVAL, *(f"{result}: " for result in MODEL_RESULTS))


class Line(NamedTuple):
    time: float
    who: str
    text: str

    def __str__(self) -> str:
        return f"{self.time:6.1f} s  {self.who:<8}  {self.text}"


class Utterance(msgspec.Struct):
    text: str
    start_s: float
    end_s: float | None = None
    cut_off: bool = False


class SeenCue(msgspec.Struct, frozen=True):
    cue: str
    person: int
    start_s: float
    end_s: float
    detected_s: float
    confidence: float


def why_it_ended(outcome: Outcome) -> str:
    """Without the path of an `end` step, since what was said before shows how it was reached."""
    return "the dialog ended it" if outcome.reason.startswith("reached ") else outcome.reason


class Transcript:
    """A watcher of the loop. `show` is given each line as it happens."""

    def __init__(self, show: Callable[[Line], None] | None = None) -> None:
        self.lines: list[Line] = []
        self.said: list[Utterance] = []
        self.cues: list[SeenCue] = []
        self._show = show
        self._asked: dict[int, Say | Gesture] = {}
        self._speaking: dict[int, Utterance] = {}
        self._requests: set[int] = set()  # Their failures are not the robot's.
        self._computing: dict[int, str] = {}
        self._shown: dict[int, Show] = {}
        self._screen_fault = ""
        self._people: set[int] = set()
        self._emotions: dict[int, str] = {}

    def __call__(self, tick: int, item: Item) -> None:
        match item:
            case Observation():
                for percept in item.percepts:
                    if isinstance(percept, Heard | EmotionScores):
                        self._perceive(percept)
            case Command(action=Say() | Gesture() as action):
                self._asked[item.action_id] = action
            case Command(action=Generate()):
                self._requests.add(item.action_id)
            case Command(action=Compute(name=name)):
                self._computing[item.action_id] = name
            case Progress() if item.action_id in self._computing:
                if item.status == "failed":
                    name = self._computing[item.action_id]
                    self._add(item.time, "compute", f"{name} failed: {item.reason}")
            case Command(action=Show() as shown):
                self._shown[item.action_id] = shown
                parts = shown.picture, shown.text, *(f"[{label}]" for label in shown.buttons)
                self._add(item.time, "screen", " ".join(filter(None, parts)) or "(blank)")
            case Progress() if item.action_id in self._shown:
                self._follow_screen(item)
            case Progress() if not is_loss(item):
                self._follow(item)
            case Cue():
                seen = SeenCue(
                    item.kind, item.person, item.start, item.end, item.time, item.confidence
                )
                self.cues.append(seen)
                self._add(item.time, self._who(item.person), item.kind.replace("_", " "))
            case Meaning():
                self._add(item.time, "", f"taken to mean {item.kind}")
            case OperatorInput(kind="words"):
                self._add(item.time, "operator", f'"{item.value}"')
            case OperatorInput(kind="say"):
                self._add(item.time, "operator", f'has the robot say "{item.value}"')
            case OperatorInput(kind="press"):
                self._add(item.time, "operator", f"presses {item.value}")
            case OperatorInput(kind="cut"):
                self._add(item.time, "operator", "cuts the line off")
            case OperatorInput(kind="emotion"):
                self._add(item.time, "operator", f"emotion is {item.value or 'as measured'}")
            case OperatorInput(kind="approve" | "reject"):
                self._add(item.time, "operator", f"{item.kind}s the line")
            case Step() if item.reason.startswith(_WORTH_TELLING):
                self._add(item.time, "", item.reason)
            case Phase():
                self._add(item.time, "phase", item.name)
            case SensorState():
                self._add(item.time, "sensor", f"{item.sensor} is {item.state}")
            case SensorNote():
                self._add(item.time, "sensor", f"{item.sensor}: {item.text}")
            case Outcome():
                for utterance in self._speaking.values():
                    utterance.end_s, utterance.cut_off = item.time, True
                words = item.name, why_it_ended(item)
                self._add(item.time, "outcome", ": ".join(filter(None, words)))

    def _perceive(self, percept: Heard | EmotionScores) -> None:
        if isinstance(percept, Heard):
            if percept.words:
                self._add(percept.time, "person", f'"{percept.words}"')
        elif percept.modality == FUSED and self._emotions.get(percept.person) != percept.label:
            self._emotions[percept.person] = percept.label
            self._add(percept.time, "emotion", percept.label)

    def _who(self, person: int) -> str:
        """People are told apart once a second one has done something."""
        self._people.add(person)
        return f"person {person}" if len(self._people) > 1 else "person"

    def _follow_screen(self, report: Progress) -> None:
        if report.status not in ("done", "cancelled") and report.reason != self._screen_fault:
            self._screen_fault = report.reason
            self._add(report.time, "screen", report.reason or "the screen is connected again")
        buttons = self._shown[report.action_id].buttons
        if type(report.result) is int and report.result in range(len(buttons)):
            self._add(report.time, "person", f"touches {buttons[report.result]}")

    def _follow(self, report: Progress) -> None:
        action = self._asked.pop(report.action_id, None)
        if report.status == "failed" and report.action_id not in self._requests:
            self._add(report.time, "robot", f"failed: {report.reason}")
        if report.status != "running":
            if utterance := self._speaking.pop(report.action_id, None):
                utterance.end_s, utterance.cut_off = report.time, report.status != "done"
                if utterance.cut_off:
                    self._add(report.time, "robot", "(breaks off)")
        elif isinstance(action, Say):
            self.said.append(Utterance(action.text, report.time))
            self._speaking[report.action_id] = self.said[-1]
            self._add(report.time, "robot", f'"{action.text}"')
        elif action:
            self._add(report.time, "robot", f"({action.name})")

    def _add(self, time: float, who: str, text: str) -> None:
        self.lines.append(Line(time, who, text))
        if self._show:
            self._show(self.lines[-1])
