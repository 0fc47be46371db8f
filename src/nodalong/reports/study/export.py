"""Exporting a study: tidy CSV, an R script, and an ELAN file for each trial."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TypeAlias

from nodalong.core.actions import Gesture, Say
from nodalong.core.cues import Cue, CueEnd
from nodalong.core.inbox import OperatorInput
from nodalong.core.percepts import FUSED, EmotionScores, Heard, Observation
from nodalong.files.atomic import write_atomically
from nodalong.files.output import OutputFolder
from nodalong.records.elan import Annotation, write_elan
from nodalong.records.recording.header import Header
from nodalong.records.recording.messages import Item
from nodalong.records.recording.reader import Recording
from nodalong.reports.study.findings import StudyFindings
from nodalong.reports.study.sheet import Sheet
from nodalong.reports.study.tidy import StudyData, TrialReading, reading_of, utc_at, whole_entries
from nodalong.reports.transcript import emotion_spans, meaning_lane, performed, phase_lane
from nodalong.runtime.parallel import run_all

Tiers: TypeAlias = dict[str, list[Annotation]]

# Cues that can overlap have tiers of their own.
_CUE_TIERS = {"smile": "smile", "look_away": "gaze", "arrive": "presence", "leave": "presence"}
_EVENT_COLUMNS = ("participant", "trial", "condition", "channel", "start_s", "end_s", "value")
_UTC_COLUMNS = ("start_utc", "end_utc")


def write_exports(data: StudyData, jobs: int | None) -> list[Path]:
    """Returns the tables and the ELAN folder."""
    output = OutputFolder(data.study.folder.exports)
    with output.replacing() as draft:
        tables = _write(data, draft.absolute(), jobs)
    return [output.placed[name] for name in tables] + [output.path / "elan"] * bool(data.trials)


def _write(data: StudyData, out: Path, jobs: int | None) -> list[str]:
    folder = data.study.folder.path.absolute()
    tasks = [
        (p.id, folder / data.recording(p.id, take), out / f"elan/{p.id}-{take.slot.name}.eaf")
        for p, take in data.trials
    ]
    events: list[dict[str, object]] = []
    readings = []
    exported = run_all(partial(_export, data.study.spec.analysis.least_seen), tasks, jobs=jobs)
    for (person, take), (tiers, header, reading) in zip(data.trials, exported, strict=True):
        readings.append(reading)
        which = person.id, take.slot.number, take.slot.condition
        timed = sorted((*each[:2], tier, each.text) for tier in tiers for each in tiers[tier])
        events += [
            dict(zip(_EVENT_COLUMNS, (*which, tier, round(a, 3), round(b, 3), text), strict=True))
            | {"start_utc": utc_at(header, a), "end_utc": utc_at(header, b)}
            for a, b, tier, text in timed
        ]
    data.keep_readings(readings)
    findings = StudyFindings(data)
    sheets = {
        "participants": data.participant_sheet(),
        "trials": data.trial_sheet(),
        "exclusions": data.exclusion_sheet(),
        "answers": data.answer_sheet(),
        "events": Sheet(events, _EVENT_COLUMNS + _UTC_COLUMNS),
        "behaviour": data.behaviour_sheet(),
        "analysis": findings.sheet(),
    }
    for name, sheet in sheets.items():
        sheet.save(out / f"{name}.csv")
    write_atomically(out / "analysis.R", findings.script().encode())
    return [*(f"{name}.csv" for name in sheets), "analysis.R"]


def tiers_in(entries: Iterable[tuple[int, Item]], end: float) -> Tiers:
    events: list[object] = []
    for _, item in entries:
        if isinstance(item, Observation):
            events += [p for p in item.percepts if isinstance(p, Heard | EmotionScores)]
        else:
            events.append(item)
    ends = {(e.person, e.kind, e.start): e.end for e in events if isinstance(e, CueEnd)}
    judged = [e for e in events if isinstance(e, EmotionScores) and e.modality == FUSED]
    spans = {
        "phase": phase_lane(events, end).spans,
        "robot speech": performed(events, Say, end),
        "robot gesture": performed(events, Gesture, end),
        "meaning": meaning_lane(events).spans,
        "emotion": emotion_spans(judged, end) if judged else [],
    }
    tiers = {
        name: [Annotation(s.start, s.end, s.text) for s in lane if s.detail != "never began"]
        for name, lane in spans.items()
    }
    tiers |= {name: [] for name in ("head", *_CUE_TIERS.values(), "speech", "operator")}
    for event in events:
        if isinstance(event, Cue):
            ended = ends.get((event.person, event.kind, event.start), event.end)
            cue = Annotation(event.start, ended, event.kind)
            tiers[_CUE_TIERS.get(event.kind, "head")].append(cue)
        elif isinstance(event, Heard):
            tiers["speech"].append(Annotation(event.time, event.time, event.words))
        elif isinstance(event, OperatorInput):
            text = f"{event.kind} {event.value}".strip()
            tiers["operator"].append(Annotation(event.time, event.time, text))
    return tiers


def _export(least_seen: float, task: tuple[str, Path, Path]) -> tuple[Tiers, Header, TrialReading]:
    person, path, out = task
    entries = list(whole_entries(recording := Recording(path)))
    header, tiers = recording.header, tiers_in(entries, recording.summary.duration)
    write_elan(out, tiers, person, utc_at(header, 0.0) or header.started_at)
    return tiers, header, reading_of(header, entries, least_seen)
