"""The page that `analyze` writes for all of its files together."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from nodalong.core.cues import Cue
from nodalong.core.percepts import SMILE_THRESHOLD, EmotionScores
from nodalong.core.skeleton import PARENTS
from nodalong.files.media import IMAGE_SUFFIXES
from nodalong.files.models import Card
from nodalong.reports.charts import Timeline
from nodalong.reports.emotions import emotion_lanes
from nodalong.reports.lanes import PersonSeries, cue_lane, spoken, track_lanes
from nodalong.reports.page import write_page
from nodalong.reports.stills import Still

# Limits that keep the page quick to open. The tables have everything.
MAX_ROWS = 1000
MAX_SECTIONS = 60
MAX_IMAGES = 200
MAX_PEOPLE = 6
MAX_FACES = 60  # In a file's own section. The summary has one in every row.
_STILLS_PER_FILE = 8
_NOBODY: Sequence["PersonFindings | None"] = (None,)


@dataclass(frozen=True)
class PersonFindings:
    """What `analyze` found of one person. `summary` is the person's row of the summary table.

    `emotion` is fused from the modalities' `verdicts`, in which each has its share of the `parts`.
    `series` holds the judgements over time of those that have more than one.
    """

    summary: dict[str, Any]
    track: PersonSeries
    cues: Sequence[Cue]
    emotion: EmotionScores | None
    verdicts: Sequence[EmotionScores]
    parts: Mapping[str, float]
    series: Mapping[str, Sequence[EmotionScores]]

    def timeline(self, duration: float) -> Timeline:
        lanes = track_lanes([self.track])
        lanes = [lane for lane in lanes if lane.title != "Smile" or "smile" in self.summary]
        emotions = (emotion_lanes(judged, self.track.end) for judged in self.series.values())
        return Timeline(duration, [cue_lane(self.cues), *lanes, *chain(*emotions)])

    @property
    def cue_counts(self) -> str:
        counts = Counter(spoken(cue.kind) for cue in self.cues)
        return ", ".join(kind + (f" ×{n}" if n > 1 else "") for kind, n in counts.items())


@dataclass(frozen=True)
class FileFindings:
    name: str
    kind: str
    frames: int
    duration: float
    people: Sequence[PersonFindings]
    stills: Sequence[Still]
    faces: Mapping[int, bytes]  # A JPEG of each person.


def stills_for(files: Iterable[Path]) -> Iterator[int]:
    """How many stills to keep of each file. None are needed once the page is full."""
    room = {True: MAX_IMAGES, False: MAX_SECTIONS}
    for file in files:
        room[kind := file.suffix.lower() in IMAGE_SUFFIXES] -= 1
        yield _STILLS_PER_FILE if room[kind] >= 0 else 0


class AnalysisReport:
    def __init__(self) -> None:
        self.files: list[FileFindings] = []
        self._images: list[FileFindings] = []
        self._sections: list[FileFindings] = []

    def add(self, findings: FileFindings) -> None:
        self.files.append(findings)
        place = self._place(findings.kind)
        if place is not None and (findings.stills or findings.kind != "image"):
            place.append(findings)

    def write(self, path: Path, failures: Mapping[str, str], models: Sequence[Card]) -> None:
        rows = [(file, person) for file in self.files for person in file.people or _NOBODY]
        shown = self._sections + self._images
        write_page(
            path,
            "analysis.html",
            files=self.files,
            failures=failures,
            models=models,
            rows=rows[:MAX_ROWS],
            rows_left_out=len(rows[MAX_ROWS:]),
            columns={name for _, person in rows if person for name in person.summary},
            sections=self._sections,
            images=self._images,
            anchors={file.name: f"file-{index}" for index, file in enumerate(shown)},
            max_people=MAX_PEOPLE,
            max_faces=MAX_FACES,
            constants={"smileThreshold": SMILE_THRESHOLD, "parents": PARENTS},
        )

    def _place(self, kind: str) -> list[FileFindings] | None:
        if kind == "image":
            return self._images if len(self._images) < MAX_IMAGES else None
        return self._sections if len(self._sections) < MAX_SECTIONS else None
