"""One trial as one page: what the robot saw, what it made of that, and what it did."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from nodalong.core.actions import Gesture, Say
from nodalong.core.cues import Meaning
from nodalong.core.decisions import Outcome, Phase, Step
from nodalong.core.inbox import OperatorInput
from nodalong.core.percepts import (
    SMILE_THRESHOLD,
    Body,
    EmotionScores,
    Face,
    FaceTemperature,
    Heard,
    Observation,
)
from nodalong.core.skeleton import PARENTS
from nodalong.core.truth import TrueState
from nodalong.files.output import write_output
from nodalong.records.recording.media import PackedFrame
from nodalong.records.recording.reader import Recording
from nodalong.reports import interaction, transcript
from nodalong.reports.charts import Lane, SpanLane, Timeline, stack
from nodalong.reports.emotions import EmotionHistory
from nodalong.reports.lanes import PersonSeries, cue_lane, distance_lane, track_lanes
from nodalong.reports.page import rendered, write_page
from nodalong.reports.player import HOLD_SECONDS, Player
from nodalong.runtime.transcript import why_it_ended
from nodalong.runtime.whole_cues import whole_cues

MAX_PEOPLE_AT_ONCE = 3  # Who get lanes of their own. The player shows everybody.
_AFTER_JUDGING = ("respond", "leave")


def write_trial_report(recording_path: Path, html_path: Path) -> None:
    """Write a recording's report as one HTML file that needs no other."""
    write_output(Path(html_path), rendered("trial.html", **trial_values(recording_path)))


def report_on(recording: Path) -> Path:
    """Write the report of a new recording beside it, where `next_recording` left the name free."""
    write_page(report := recording.with_suffix(".html"), "trial.html", **trial_values(recording))
    interaction.write_items(recording)
    return report


def trial_values(
    recording_path: Path,
    filmed: bool = True,
    first_lanes: Sequence[Lane] = (),
    moment: float | None = None,
) -> dict[str, Any]:
    """What `trial.html` shows. The video takes longest to make. The page opens at `moment`."""
    recording = Recording(recording_path)
    trial = _Trial(recording)
    player = trial.player
    still = min(
        player.frame_at(trial.telling_moment() if moment is None else moment), player.count - 1
    )
    film = player.film(recording.items(PackedFrame), still) if filmed else None
    history, judged_by = EmotionHistory(trial.emotions), trial.judging_moment()
    given = (event for event in trial.events if isinstance(event, OperatorInput))
    outcome = next((each for each in reversed(trial.events) if isinstance(each, Outcome)), None)
    return {
        "recording": recording,
        "interventions": sum(each.kind != "stop" for each in given),
        "steps": [event for event in trial.events if isinstance(event, Step)],
        "outcome": outcome,
        "reason": why_it_ended(outcome) if outcome else "",
        "timeline": Timeline(trial.end, [*first_lanes, *trial.lanes(), *history.lanes(trial.end)]),
        "lines": transcript.transcript(trial.events, trial.speech + trial.gestures + trial.screen),
        "choices": trial.choices,
        "showings": trial.showings,
        "logged": interaction.item_rows(trial.events),
        "operator": interaction.operator_rows(trial.events),
        "acts": transcript.truth_lane(trial.events).spans,
        "emotions": history.verdicts(judged_by),
        "parts": history.parts(judged_by),
        "judged_by": judged_by,
        "guessed": judged_by < trial.end and any(_is_phase(e, "stand") for e in trial.events),
        "film": film,
        "player": {
            "views": player.views,
            "rate": float(player.rate),
            "duration": trial.end,
            "opensAt": float(still / player.rate),
            "hold": HOLD_SECONDS,
            "smileThreshold": SMILE_THRESHOLD,
            "parents": PARENTS,
            "marks": player.marks(),
            "speech": trial.speech,
        },
    }


class _Trial:
    """A recording sorted out for its report, in one pass."""

    def __init__(self, recording: Recording) -> None:
        self.end = recording.summary.duration
        self.player = Player(self.end, recording.header.sensors)
        self.events: list[object] = []
        self._cues = whole_cues(recording)
        self.emotions: list[EmotionScores] = []
        self._people: dict[str, PersonSeries] = {}
        self._truths: dict[str, PersonSeries] = {}
        for _, item in recording.entries(media=True):
            if isinstance(item, Observation):
                self._observe(item)
            elif isinstance(item, PackedFrame):
                self.player.add(item)
            elif isinstance(item, TrueState):
                _track(self._truths, item.name).add(item)
            else:
                self.events.append(item)
        self.speech = transcript.performed(self.events, Say, self.end)
        self.choices = transcript.choices(self.events, self.speech)
        self.showings = interaction.showings(self.events, self.end)
        self.screen = [each.span() for each in self.showings]
        self.gestures = transcript.performed(self.events, Gesture, self.end)

    def _observe(self, observation: Observation) -> None:
        self.player.add(observation)
        for percept in observation.percepts:
            if isinstance(percept, Face | FaceTemperature | Body):
                _track(self._people, str(percept.person)).add(percept)
            elif isinstance(percept, EmotionScores):
                self.emotions.append(percept)
            elif isinstance(percept, Heard):
                self.events.append(percept)

    def telling_moment(self) -> float:
        """Where the page opens: at the first answer, or else while somebody is in view."""
        meant = [event.time for event in self.events if isinstance(event, Meaning)]
        answered = (each for each in self.choices if each.heard or " meant " in each.reason)
        answers = chain((each.time for each in chain(answered, self.choices)), meant)
        present = ((track.start + track.end) / 2 for track in self._people.values())
        return max(0.0, next(answers, next(present, 0.0)))

    def judging_moment(self) -> float:
        """When the robot responded to what it saw in a walk-up, or else the end."""
        phases = (event for event in self.events if isinstance(event, Phase))
        return next((phase.time for phase in phases if phase.name in _AFTER_JUDGING), self.end)

    def lanes(self) -> Iterator[Lane]:
        yield transcript.phase_lane(self.events, self.end)
        yield SpanLane("Speech", self.speech)
        yield SpanLane("Gestures", self.gestures)
        if self.screen:
            yield SpanLane("Screen", self.screen)
        yield transcript.meaning_lane(self.events)
        yield cue_lane(self._cues)
        yield transcript.truth_lane(self.events)
        yield from self._people_lanes()

    def _people_lanes(self) -> Iterator[Lane]:
        rows = stack(self._people.values())[:MAX_PEOPLE_AT_ONCE]
        # Ground truth knows names and perception knows ids. With one person, they must match.
        truths = list(self._truths.values()) if len(self._truths) == 1 else []
        for row in rows:
            names = ", ".join(track.name for track in row[:3]) + ("…" if row[3:] else "")
            whose = f", person {names}" if len(rows) > 1 else ""
            yield from track_lanes(row, truths, whose)
            yield distance_lane(row, whose)


def _is_phase(event: object, name: str) -> bool:
    return isinstance(event, Phase) and event.name == name


def _track(tracks: dict[str, PersonSeries], name: str) -> PersonSeries:
    return tracks.get(name) or tracks.setdefault(name, PersonSeries(name))
