"""An ELAN file for each video, and for each other file that has cues."""

import os
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path

from nodalong.records.elan import Tiers, cue_tiers, without_overlaps, write_elan
from nodalong.reports.analysis import FileFindings

ELAN_FOLDER = "elan"


def write_elan_files(draft: Path, out: Path, files: Mapping[Path, FileFindings]) -> bool:
    """Write them in `draft`, with links that hold once they are moved to `out`. False if none."""
    coded = {
        Path(os.path.abspath(path)): file  # noqa: PTH100 (a link keeps its own name)
        for path, file in files.items()
        if file.kind == "video" or (file.kind != "image" and any(p.cues for p in file.people))
    }
    for path, name in _names(list(coded)).items():
        tiers: Tiers = {}
        participants: dict[str, str] = {}
        for person in coded[path].people:
            number = str(person.summary["person"])
            for channel, annotations in without_overlaps(cue_tiers(person.cues)).items():
                tiers[tier := f"person {number} {channel}"] = annotations
                participants[tier] = number
        # With the video's own date, the same results give the same file.
        date = datetime.fromtimestamp(int(path.stat().st_mtime), UTC).isoformat()
        video = path if coded[path].kind == "video" else None
        write_elan(draft / name, tiers, participants, date, video=video, folder=(out / name).parent)
    return bool(coded)


def _names(paths: list[Path]) -> dict[Path, Path]:
    """Named as their files. Of two with one name, each keeps the folders that tell them apart."""
    names = {path: Path(f"{path.stem}.eaf") for path in paths}
    for whole in False, True:
        counts = Counter(str(name).casefold() for name in names.values())
        if alike := [path for path in paths if counts[str(names[path]).casefold()] > 1]:
            levels = zip(*(path.parent.parts for path in alike), strict=False)
            shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
            for path in alike:
                folders = path.parent.parts[max(shared, 1) :]
                names[path] = Path(*folders, f"{path.name if whole else path.stem}.eaf")
    return {path: ELAN_FOLDER / name for path, name in names.items()}
