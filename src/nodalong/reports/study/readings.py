"""What a study's results take from each trial's recording."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.core.cues import CueEnd
from nodalong.core.decisions import Outcome, Step
from nodalong.files.yaml import validated
from nodalong.records.recording.header import Header
from nodalong.records.recording.messages import Item
from nodalong.records.recording.reader import Recording
from nodalong.runtime.whole_cues import whole_cues
from nodalong.studies.behaviour import BehaviourLog, TrialBehaviour


class TrialReading(NamedTuple):
    """What is taken from a trial's recording."""

    behaviour: TrialBehaviour
    started_utc: str


def reading_of(
    header: Header, entries: Iterable[tuple[int, Item]], least_seen: float
) -> TrialReading:
    watcher = BehaviourLog()
    for tick, item in entries:
        watcher(tick, item)
    dialog = _dialog_in(msgspec.json.encode(header.dialog))
    return TrialReading(watcher.measure(dialog, least_seen), utc_at(header, 0.0))


@lru_cache(maxsize=64)
def _dialog_in(stored: bytes) -> Dialog:
    return validated(msgspec.json.decode(stored), Dialog, "the recording's dialog")


def utc_at(header: Header, time: float) -> str:
    """To the millisecond. Empty for a simulation that ran freely, and for an older recording."""
    if header.anchor is None:
        return ""
    moment = datetime.fromtimestamp(round(header.anchor.utc_s + time, 3), UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def read_trial(least_seen: float, steps_only: bool, path: Path) -> TrialReading:
    recording = Recording(path)
    steps: Iterator[Item] = recording.items(Step, Outcome)
    entries = enumerate(steps) if steps_only else whole_entries(recording)
    return reading_of(recording.header, entries, least_seen)


def whole_entries(recording: Recording) -> Iterable[tuple[int, Item]]:
    """An older recording stores no cue's end, so those follow the rest."""
    yield from recording.entries(truth=False)
    for cue in () if recording.header.cue_ends else whole_cues(recording):
        yield 0, CueEnd(cue.time, cue.person, cue.kind, cue.start, cue.end)
