"""ELAN annotation files."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from pympi import Eaf  # type: ignore[import-untyped]

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SHORTEST_MS = 40  # ELAN has no instants, so an event lasts about a frame.


class Annotation(NamedTuple):
    start: float
    end: float
    text: str


def write_elan(
    path: Path, tiers: Mapping[str, Iterable[Annotation]], participant: str, date: str = ""
) -> None:
    """With a `date`, the same tiers always give the same file."""
    document = Eaf(author="nodalong")
    document.adocument["DATE"] = date or document.adocument["DATE"]
    document.remove_tier("default")
    for name, annotations in tiers.items():
        document.add_tier(name, part=participant)
        for start, end, text in _apart(annotations):
            document.add_annotation(name, start, end, _NOT_XML.sub("", text))
    path.parent.mkdir(parents=True, exist_ok=True)
    document.to_file(str(path))


def _apart(annotations: Iterable[Annotation]) -> Iterator[tuple[int, int, str]]:
    """In milliseconds. A tier allows no overlap, so each ends where the next one starts."""
    ordered = sorted(annotations)
    free = 0
    for index, (began, ended, text) in enumerate(ordered, 1):
        start = max(round(began * 1000), free)
        end = max(round(ended * 1000), start + _SHORTEST_MS)
        if index < len(ordered):
            end = min(end, round(ordered[index].start * 1000))
        free = max(end, start + 1)
        yield start, free, text
