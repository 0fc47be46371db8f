"""Exporting a study: tidy CSV, an R script, and an ELAN file for each trial."""

import os
import shutil
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from nodalong.core.actions import Gesture, Say
from nodalong.core.cues import Cue, CueEnd, Meaning, with_ends
from nodalong.core.decisions import Attribution, Outcome
from nodalong.core.inbox import OperatorInput
from nodalong.core.percepts import FUSED, EmotionScores, Heard, Observation
from nodalong.files.atomic import write_atomically
from nodalong.files.output import OutputFolder
from nodalong.records.elan import Annotation, Tiers, cue_tiers, without_overlaps, write_elan
from nodalong.records.recording.messages import Item
from nodalong.records.recording.reader import Recording
from nodalong.reports.film import film_beside
from nodalong.reports.interaction import Row, item_rows, operator_rows, showings
from nodalong.reports.study.findings import StudyFindings
from nodalong.reports.study.readings import TrialReading, reading_of, utc_at, whole_entries
from nodalong.reports.study.sheet import Sheet
from nodalong.reports.study.tidy import StudyData
from nodalong.reports.transcript import emotion_spans, meaning_lane, performed, phase_lane, speakers
from nodalong.runtime.parallel import run_all

_TRIAL_COLUMNS = ("participant", "trial", "condition")
_EVENT_COLUMNS = ("channel", "start_s", "end_s", "value", "detected_s", "start_utc", "end_utc")
_FURTHER = {"items": item_rows, "operator": operator_rows}  # Written only if they have rows.


def write_exports(data: StudyData, jobs: int | None, videos: bool) -> list[Path]:
    """Returns the tables, the script and the ELAN folder."""
    output = OutputFolder(data.study.folder.exports)
    with output.replacing() as draft:
        tables = _write(data, draft.absolute(), jobs, videos)
    return [output.placed[name] for name in tables] + [output.path / "elan"] * bool(data.trials)


def _write(data: StudyData, out: Path, jobs: int | None, videos: bool) -> list[str]:
    folder = data.study.folder.path.absolute()
    tasks = [
        (p.id, folder / data.recording(p.id, take), out / f"elan/{p.id}-{take.slot.name}.eaf")
        for p, take in data.trials
    ]
    linked_from = None if videos else data.study.folder.exports.resolve() / "elan"
    export = partial(_export, data.study.spec.analysis.least_seen, linked_from)
    exported = list(run_all(export, tasks, jobs=jobs))
    data.keep_readings([reading for _, reading in exported])
    columns = _TRIAL_COLUMNS + _EVENT_COLUMNS
    tables: dict[str, list[Row]] = {name: [] for name in ("events", *_FURTHER)}
    for (person, take), (own, _) in zip(data.trials, exported, strict=True):
        cells = person.id, take.slot.number, take.slot.condition
        for name, rows in own.items():
            tables[name] += [dict(zip(_TRIAL_COLUMNS, cells, strict=True)) | row for row in rows]
    findings = StudyFindings(data)
    sheets = {
        "participants": data.participant_sheet(),
        "trials": data.trial_sheet(),
        "exclusions": data.exclusion_sheet(),
        "answers": data.answer_sheet(),
        "events": Sheet(tables["events"], columns),
        "behaviour": data.behaviour_sheet(),
        "analysis": findings.sheet(),
    }
    sheets |= {name: Sheet(tables[name]) for name in _FURTHER if tables[name]}
    for name, sheet in sheets.items():
        sheet.save(out / f"{name}.csv")
    write_atomically(out / "analysis.R", findings.script().encode())
    return [*(f"{name}.csv" for name in sheets), "analysis.R"]


def _video(recording: Recording, out: Path, linked_from: Path | None) -> Path | None:
    """The link for the ELAN file `out`. Exports are passed on, so a copy must be asked for."""
    if (film := film_beside(recording)) is None:
        return None
    if linked_from:
        return Path(os.path.relpath(film.resolve(), linked_from))
    out.parent.mkdir(exist_ok=True)
    return Path(shutil.copyfile(film, out.with_suffix(".mp4")).name)


def _export(
    least_seen: float, linked_from: Path | None, task: tuple[str, Path, Path]
) -> tuple[dict[str, list[Row]], TrialReading]:
    """Write one trial's ELAN file, and give its tables and its measures."""
    person, path, out = task
    entries = list(whole_entries(recording := Recording(path)))
    header, items = recording.header, [item for _, item in entries]
    ends = [item for item in items if isinstance(item, CueEnd)]
    cues = with_ends((item for item in items if isinstance(item, Cue)), ends)
    several = len({each.person for each in items if isinstance(each, Cue | Attribution)}) > 1
    others, channels = tiers_in(items, several), _by_person(cues) if several else cue_tiers(cues)
    video = _video(recording, out, linked_from)
    date = utc_at(header, 0.0) or header.started_at
    write_elan(out, _joined(others, without_overlaps(channels)), person, date, video=video)
    detected = {(cue.start, cue.kind): round(cue.time, 3) for cue in cues}
    tiers, rows = _joined(others, channels), list[Row]()
    for start, end, tier, text in sorted((*a[:2], t, a.text) for t in tiers for a in tiers[t]):
        noticed = detected.get((start, text)) if tier in channels else None
        start, end = round(start, 3), round(end, 3)
        channel, _, whose = tier.partition("@")
        cells = channel, start, end, text, noticed, utc_at(header, start), utc_at(header, end)
        rows.append(dict(zip(_EVENT_COLUMNS, cells, strict=True)))
        rows[-1] |= {"person": whose} if whose else {}
    events = _events(items)
    further = {name: rows_of(events) for name, rows_of in _FURTHER.items()}
    return {"events": rows} | further, reading_of(header, entries, least_seen)


def _by_person(cues: list[Cue]) -> Tiers:
    """Where there were several people, each has tiers of their own, such as `head@2`."""
    people = sorted({cue.person for cue in cues})
    own = {person: cue_tiers([cue for cue in cues if cue.person == person]) for person in people}
    return {f"{name}@{person}": tier for person in own for name, tier in own[person].items()}


def _joined(some: Tiers, others: Tiers) -> Tiers:
    """A lab's own cue, such as `speech.laugh`, may share a tier's name."""
    return {name: some.get(name, []) + others.get(name, []) for name in some | others}


def _events(items: Iterable[Item]) -> list[object]:
    events: list[object] = []
    for item in items:
        if isinstance(item, Observation):
            events += [p for p in item.percepts if isinstance(p, Heard | EmotionScores)]
        else:
            events.append(item)
    return events


def tiers_in(items: Iterable[Item], several: bool = False) -> Tiers:
    """All but the cues. With `several` people, words and meanings go to each one's own tiers."""
    events = _events(items)
    end = max((event.time for event in events if isinstance(event, Outcome)), default=0.0)
    judged = [e for e in events if isinstance(e, EmotionScores) and e.modality == FUSED]
    spans = {
        "phase": phase_lane(events, end).spans,
        "robot speech": performed(events, Say, end),
        "robot gesture": performed(events, Gesture, end),
        "meaning": meaning_lane(events).spans,
        "emotion": emotion_spans(judged, end) if judged else [],
    }
    if several:
        meanings = [event for event in events if isinstance(event, Meaning)]
        del spans["meaning"]
        for person in sorted({meaning.person for meaning in meanings}):
            own = [meaning for meaning in meanings if meaning.person == person]
            spans[f"meaning@{person}"] = meaning_lane(own).spans
    if shown := showings(events, end):
        spans["screen"] = [each.span() for each in shown]
    tiers = {
        name: [Annotation(s.start, s.end, s.text) for s in lane if s.detail != "never began"]
        for name, lane in spans.items()
    }
    tiers |= {"speech": [], "operator": []}
    whose = speakers(events) if several else {}
    for event in events:
        if isinstance(event, Heard):
            spoken = (event.time if at is None else at for at in (event.start, event.end))
            key = event.time, event.start
            tier = tiers.setdefault(f"speech@{whose[key]}" if key in whose else "speech", [])
            tier.append(Annotation(next(spoken), next(spoken), event.words))
        elif isinstance(event, OperatorInput):
            text = f"{event.kind} {event.value}".strip()
            tiers["operator"].append(Annotation(event.time, event.time, text))
    return tiers
