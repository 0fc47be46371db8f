"""What was on the screen, the rows that a dialog logged, and what the operator put in."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from nodalong.core.actions import Eyes, Gesture, Progress, Say, Show
from nodalong.core.cues import Cue
from nodalong.core.decisions import Command, GivenAnswer, LoggedRow, Step
from nodalong.core.inbox import OperatorInput
from nodalong.core.percepts import Heard
from nodalong.files.output import write_output
from nodalong.files.tables import table_text
from nodalong.records.recording.reader import Recording
from nodalong.reports.charts import Span

Row = dict[str, object]
ITEM_COLUMNS = ("row", "step", "time_s", *GivenAnswer.__struct_fields__)
OPERATOR_COLUMNS = ("time_s", "input", "value", "reaction_s", "delay_s")
_STUDY_COLUMNS = ("participant", "trial", "condition")
_NOTICED = Say, Gesture, Show, Eyes
_SILENT_STEP = re.compile(r"/\d+-(look|wait|set|count|log|voice)$")


@dataclass
class ScreenSpell:
    """One thing on the screen, from when it was asked for until the next."""

    shown: Show
    start: float
    end: float
    thumbnail: str = ""  # A JPEG in base 64.
    touched: str = ""
    notes: list[tuple[float, str]] = field(default_factory=list)

    @property
    def text(self) -> str:
        buttons = " ".join(f"[{label}]" for label in self.shown.buttons)
        return " ".join(filter(None, [self.shown.picture, self.shown.text, buttons]))

    def span(self) -> Span:
        return Span(self.start, self.end, self.text, "screen", ", ".join(n for _, n in self.notes))


def showings(events: Iterable[object], end: float) -> list[ScreenSpell]:
    found: dict[int, ScreenSpell] = {}
    last: ScreenSpell | None = None
    for event in events:
        if isinstance(event, Command) and isinstance(event.action, Show):
            if last:
                last.end = event.time
            last = found[event.action_id] = ScreenSpell(event.action, event.time, end)
        elif isinstance(event, Progress) and (showing := found.get(event.action_id)):
            _follow(showing, event)
    return [each for each in found.values() if each.text]


def _follow(showing: ScreenSpell, report: Progress) -> None:
    if report.reason:
        showing.notes.append((report.time, report.reason))
    elif report.status == "running":
        if isinstance(report.result, str) and re.fullmatch(r"[A-Za-z0-9+/=]+", report.result):
            showing.thumbnail = report.result
        if showing.notes:
            showing.notes.append((report.time, "the screen is connected again"))
    elif type(report.result) is int and report.result in range(len(showing.shown.buttons)):
        showing.touched = showing.shown.buttons[report.result]
        showing.notes.append((report.time, f"touched {showing.touched}"))


def item_rows(events: Iterable[object]) -> list[Row]:
    """One for each time that a `log` step ran.

    A value whose name is taken by one of our own columns goes under `item_NAME`.
    """
    rows: list[Row] = []
    for event in events:
        if isinstance(event, LoggedRow):
            row: Row = {"row": len(rows) + 1, "step": event.path, "time_s": round(event.time, 3)}
            row |= msgspec.structs.asdict(event.answer or GivenAnswer(""))
            for name, value in event.values.items():
                taken = name.casefold() in (*ITEM_COLUMNS, *_STUDY_COLUMNS)
                row[f"item_{name}" if taken else name] = value
            rows.append(row)
    return rows


def write_items(recording: Path) -> None:
    """Beside the recording, as NAME.items.csv, if the dialog logged any."""
    if rows := item_rows(Recording(recording).items(LoggedRow)):
        columns = list(dict.fromkeys(name for row in rows for name in row))
        text = table_text(columns, ([row.get(name) for name in columns] for row in rows))
        write_output(recording.with_suffix(".items.csv"), text.encode(errors="replace"))


def operator_rows(events: Sequence[object]) -> list[Row]:
    """Each input with two delays.

    `reaction_s` is since the person's last cue, words or touch, or the end of the robot's last
    line. `delay_s` is from there on until the robot was seen or heard to act on it.
    """
    rows: list[Row] = []
    lines: set[int] = set()
    screens: set[int] = set()
    used: set[int] = set()
    pressed = _press_starts(events)
    last: float | None = None
    for index, event in enumerate(events):
        match event:
            case OperatorInput():
                if event.kind != "press":
                    acted = _acted_on(event, events[index + 1 :], used)
                else:
                    acted = _button_acted(events, pressed.get(index), pressed.values())
                waits = [(last, event.time), (event.time, acted)]
                delays = [
                    None if a is None or b is None else round(max(b - a, 0), 3) for a, b in waits
                ]
                cells = round(event.time, 3), event.kind, event.value, *delays
                rows.append(dict(zip(OPERATOR_COLUMNS, cells, strict=True)))
            case Command(action=Say()):
                lines.add(event.action_id)
            case Command(action=Show()):
                screens.add(event.action_id)
            case Progress(status="done" | "cancelled") if event.action_id in lines:
                last = event.time
            case Progress(status="done", result=int()) if event.action_id in screens:
                last = event.time
            case Cue() if event.start < event.time:  # The operator's own take no time.
                last = max(last or 0.0, event.start)
            case Heard():
                last = max(last or 0.0, event.end or event.time)
    return rows


def _press_starts(events: Sequence[object]) -> dict[int, int]:
    """For the index of each press, that of its button's start. A cut drops those that wait."""
    starts: dict[int, int] = {}
    waiting: list[tuple[int, str]] = []
    for index, event in enumerate(events):
        if isinstance(event, OperatorInput) and event.kind == "press":
            waiting.append((index, f"panel/{event.value}"))
        elif isinstance(event, OperatorInput) and event.kind == "cut":
            waiting.clear()
        elif isinstance(event, Step) and (own := [w for w in waiting if w[1] == event.path]):
            waiting.remove(own[0])
            starts[own[0][0]] = index
    return starts


def _button_acted(
    events: Sequence[object], start: int | None, starts: Iterable[int]
) -> float | None:
    """What follows the next button's start, or a last step such as `wait`, is not its doing."""
    if start is None:
        return None
    silent = False
    for index in range(start + 1, min((s for s in starts if s > start), default=len(events))):
        event = events[index]
        if isinstance(event, Step) and not event.path.startswith("main"):
            silent = bool(_SILENT_STEP.search(event.path))
        elif isinstance(event, Command) and isinstance(event.action, _NOTICED):
            return None if silent else _began(event, events[index:])
    return None


def _began(command: Command, later: Iterable[object]) -> float | None:
    for event in later:
        if (
            isinstance(event, Progress)
            and event.action_id == command.action_id
            and not event.reason
        ):
            return event.time if event.status in ("running", "done") else None
    return None


def _acted_on(given: OperatorInput, later: Sequence[object], used: set[int]) -> float | None:
    """`used` has the commands that earlier typed lines led to."""
    if given.kind == "stop":
        return given.time
    if given.kind == "cut":
        cuts = (e.time for e in later if isinstance(e, Progress) and e.status == "cancelled")
        return next((time for time in cuts if time < given.time + 2), None)
    for index, event in enumerate(later):
        if isinstance(event, Command) and isinstance(action := event.action, _NOTICED):
            if given.kind != "say":
                return _began(event, later[index:])
            if (
                isinstance(action, Say)
                and action.text == given.value
                and event.action_id not in used
            ):
                used.add(event.action_id)
                return _began(event, later[index:])
    return None
