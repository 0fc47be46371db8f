"""The page and tables that say where two codings differ."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from nodalong.core.errors import InputError
from nodalong.core.value import Array
from nodalong.files.container import open_container
from nodalong.files.media import VIDEO_SUFFIXES, read_video
from nodalong.files.tables import write_table
from nodalong.learning.agreement import CodedPair, Disagreement, LabelAgreement
from nodalong.records.recording.media import to_jpeg
from nodalong.reports.charts import Span, SpanLane, Timeline
from nodalong.reports.marks import picture_of
from nodalong.reports.page import write_page

log = logging.getLogger(__name__)

FILES = ("agreement.html", "agreement.csv", "disagreements.csv")
MAX_ROWS, MAX_PICTURED, MAX_VIDEOS, MAX_SPANS = 1000, 150, 60, 1500  # The tables have everything.
_STILLS, _STILL_HEIGHT = 4, 120
_COLUMNS = ("file", "person", "kind", "first", "first_start_s", "first_end_s")
_COLUMNS_OF_SECOND = ("second", "second_start_s", "second_end_s")


@dataclass(frozen=True)
class ComparedVideo:
    """One video's two codings, and where they differ."""

    pair: CodedPair
    video: Path | None
    disagreements: Sequence[Disagreement]

    def timeline(self) -> Timeline:
        lanes = []
        for title, side in ("First", "first"), ("Second", "second"):
            differing = {id(getattr(each, side)) for each in self.disagreements}
            spans = [
                Span(e.start, e.end, e.label, "sensor" if id(e) in differing else "cue", e.person)
                for e in getattr(self.pair, side)[:MAX_SPANS]
            ]
            lanes.append(SpanLane(title, spans))
        return Timeline(self.pair.duration, lanes)


def length_of(video: Path) -> float:
    """In seconds, or 0 if the file does not say."""
    import av

    try:
        with open_container(video) as container:
            return (container.duration or 0) / av.time_base
    except (av.FFmpegError, InputError):
        return 0.0


def write_agreement(
    folder: Path,
    sides: tuple[str, str],
    videos: Sequence[ComparedVideo],
    labels: Mapping[str, LabelAgreement],
    overall: LabelAgreement,
    kappas: tuple[float | None, float | None],
    table: Array,
    method: Mapping[str, object],
) -> None:
    page, figures, differences = (folder / name for name in FILES)
    columns = [
        "label",
        *(field.name for field in fields(overall)),
        "event_kappa",
        "event_kappa_linked",
    ]
    rows = [[name, *astuple(each), None, None] for name, each in labels.items()]
    write_table(figures, columns, [*rows, ["all", *astuple(overall), *kappas]])
    listed = [each for video in videos for each in video.disagreements]
    write_table(differences, _COLUMNS + _COLUMNS_OF_SECOND, map(_row, listed))
    sections, shown = [], 0
    for video in videos[:MAX_VIDEOS]:
        own = video.disagreements[: MAX_ROWS - shown]
        stills = _stills(video.video, own[: max(MAX_PICTURED - shown, 0)])
        sections.append((video, [(each, stills.get(n, [])) for n, each in enumerate(own)]))
        shown += len(own)
    write_page(
        page,
        "agreement.html",
        sides=sides,
        labels=labels,
        overall=overall,
        kappas=kappas,
        table=table.tolist(),
        sections=sections,
        total=len(listed),
        not_shown=len(listed) - shown,
        **method,
    )


def _row(each: Disagreement) -> list[object]:
    row: list[object] = [
        each.file,
        next(e.person for e in (each.first, each.second) if e),
        each.kind,
    ]
    for event in each.first, each.second:
        row += (event.label, round(event.start, 3), round(event.end, 3)) if event else [None] * 3
    return row


def _stills(
    video: Path | None, listed: Sequence[Disagreement]
) -> dict[int, list[tuple[float, bytes]]]:
    """A few frames spread over each disagreement, with their times."""
    stills: dict[int, list[tuple[float, bytes]]] = {}
    if not video or not listed or video.suffix.lower() not in VIDEO_SUFFIXES:
        return stills
    wanted = sorted(((t, n) for n, each in enumerate(listed) for t in _moments(each)), reverse=True)
    try:
        for frame in read_video(video):
            while wanted and wanted[-1][0] <= frame.time + 0.02:
                width = max(1, round(_STILL_HEIGHT * frame.camera.width / frame.camera.height))
                jpeg = to_jpeg(picture_of(frame, (width, _STILL_HEIGHT)), 70)
                stills.setdefault(wanted.pop()[1], []).append((frame.time, jpeg))
            if not wanted:
                break
    except InputError as error:
        log.warning("%s, so the page has no pictures of it", error)
    return stills


def _moments(each: Disagreement) -> Iterator[float]:
    start, end = each.span
    middle, length = (start + end) / 2, max(end - start, 0.6)
    return (middle + length * ((n + 0.5) / _STILLS - 0.5) for n in range(_STILLS))
