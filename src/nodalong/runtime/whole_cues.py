"""A recording's cues from their true start to their true end, whichever release made it."""

import math
from itertools import groupby

from msgspec.structs import replace

from nodalong.behaviors.interpreter.interpreter import Interpreter
from nodalong.core.cues import Cue, CueEnd, with_ends
from nodalong.core.inbox import OperatorInput
from nodalong.core.percepts import Observation
from nodalong.files.yaml import validated
from nodalong.records.recording.reader import Recording
from nodalong.runtime.settings import Settings

_INSTANTS = ("arrive", "leave")


def whole_cues(recording: Recording) -> list[Cue]:
    """The cues that the robot saw, in order. `time` is still when each was detected.

    An older recording stores no ends, and one that crashed lacks the last. Those come from its
    percepts. No cue is added or taken away, even if today's detectors would decide otherwise.
    """
    items = list(recording.items(Cue, CueEnd))
    ends = [item for item in items if isinstance(item, CueEnd)]
    cues = with_ends((item for item in items if isinstance(item, Cue)), ends)
    ended = {(each.person, each.kind, each.start) for each in ends}
    unended = [
        index
        for index, cue in enumerate(cues)
        if (cue.person, cue.kind, cue.start) not in ended
        and cue.kind not in _INSTANTS
        and cue.start < cue.end  # The operator's cues have no length.
    ]
    again = _read_again(recording) if unended else []
    for index in unended:
        cue = cues[index]
        same = (a.end for a in again if a.kind == cue.kind and _overlap(a, cue))
        following = (later.start for later in cues[index + 1 :] if later.kind == cue.kind)
        end = min(max(same, default=cue.end), next(following, math.inf))
        cues[index] = replace(cue, end=max(cue.end, end))
    return cues


def _overlap(one: Cue, other: Cue) -> bool:
    return one.start <= other.end and other.start <= one.end


def _read_again(recording: Recording) -> list[Cue]:
    header = recording.header
    settings = validated(header.settings, Settings, str(recording.path)).interpreter
    interpreter = Interpreter(settings, walkers_only=header.protocol.get("kind") == "walk-up")
    cues: list[Cue] = []
    ends: list[CueEnd] = []
    now = 0.0
    for tick, entries in groupby(recording.entries(), key=lambda entry: entry[0]):
        now, items = tick / header.tick_rate, [item for _, item in entries]
        percepts = [p for item in items if isinstance(item, Observation) for p in item.percepts]
        given = [item for item in items if isinstance(item, OperatorInput)]
        situation = interpreter.update(now, percepts, given)
        cues += situation.cues
        ends += situation.cue_ends
    return with_ends(cues, [*ends, *interpreter.finish(now)])
