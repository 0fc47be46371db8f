"""Notes, snapshots and corrected labels. They lie beside a recording, which is never altered."""

import io
import math
from pathlib import Path
from typing import NamedTuple

from nodalong.core.emotions import EMOTIONS, UNSURE
from nodalong.core.errors import DamagedFileError, InputError, choice
from nodalong.files.atomic import write_atomically
from nodalong.records.dates import now
from nodalong.records.listing import UNNAMED, inside, shelf, visit_on
from nodalong.records.recording.reader import Recording
from nodalong.records.recording.review import Remark, review_folder, revising, snapshot_file
from nodalong.records.study.folder import StudyFolder, is_study
from nodalong.reports.visit import visit_page

MAX_NOTE = 10_000
MAX_SNAPSHOT_SIDE = 8192
CORRECTIONS = (*EMOTIONS, UNSURE)


def add_note(
    recording: Path | str, time_s: float, text: str = "", snapshot: bytes | None = None
) -> Remark:
    """Remark on a moment of a trial, with words, a PNG `snapshot`, or both."""
    path, text = Recording(Path(recording)).path, text.strip().replace("\r\n", "\n")
    if not (text or snapshot):
        raise InputError("the note is empty")
    if len(text) > MAX_NOTE:
        raise InputError(f"the note is over the limit of {MAX_NOTE:,} characters")
    if not 0 <= time_s < math.inf:
        raise InputError(f"{time_s} is not a time in the trial")
    if snapshot:
        _check_png(snapshot)
    with revising(path) as review:
        review.issued += 1
        remark = Remark(review.issued, round(time_s, 3), now(), text, bool(snapshot))
        if snapshot:
            write_atomically(snapshot_file(path, remark.number), snapshot)
        review.remarks.append(remark)
    return remark


class ErasedNote(NamedTuple):
    """All that `restore_note` needs to put a remark back. No copy of it stays on disk."""

    remark: Remark
    snapshot: bytes | None


def remove_note(recording: Path | str, number: int) -> ErasedNote | None:
    """Erase a remark and its snapshot, and return them. None if there was no such remark."""
    path = Recording(Path(recording)).path
    file = snapshot_file(path, number)
    with revising(path) as review:
        found = next((remark for remark in review.remarks if remark.number == number), None)
        picture = (
            file.read_bytes() if file.is_file() and inside(review_folder(path), file) else None
        )
        review.remarks = [remark for remark in review.remarks if remark is not found]
    file.unlink(missing_ok=True)  # Only now, so that a failed write loses nothing.
    return ErasedNote(found, picture) if found else None


def restore_note(recording: Path | str, erased: ErasedNote) -> None:
    """Undo `remove_note`. The remark has its old number and date, and later changes stay."""
    path, remark = Recording(Path(recording)).path, erased.remark
    with revising(path) as review:
        if any(each.number == remark.number for each in review.remarks):
            raise InputError(f"{path.name} already has a note numbered {remark.number}")
        if erased.snapshot:
            write_atomically(snapshot_file(path, remark.number), erased.snapshot)
        review.issued = max(review.issued, remark.number)
        review.remarks = sorted([*review.remarks, remark], key=lambda each: each.number)


def correct_label(recording: Path | str, label: str) -> None:
    """Have `train` and `evaluate` use this label. `unsure` leaves the trial out, and "" undoes."""
    chosen = label and choice("label", label, CORRECTIONS)
    with revising(Recording(Path(recording)).path) as review:
        review.label = chosen


def visit_report(folder: Path | str, visit: str) -> bytes:
    """One HTML page that needs no other file. `visit` is a participant, or one recording's path."""
    folder = Path(folder)
    visits = shelf(folder)
    for person, held in visits.items():
        if alone := [each for each in held if each.name == visit]:
            title = alone[0].title if person == UNNAMED else f"{person}, {alone[0].title}"
            return visit_page(folder, title, _about(folder, person), alone)
    recordings = visit_on(visits, visit)
    return visit_page(folder, visit, _about(folder, visit), recordings)


def _about(folder: Path, visit: str) -> dict[str, object]:
    if not is_study(folder):
        return {}
    study = StudyFolder(folder)
    try:
        person, log = study.participant(visit), study.log(visit, study.ledger().simulated)
    except DamagedFileError as error:
        return {"Damaged": str(error)}
    facts = {
        "Study": study.name,
        "Stratum": person.stratum,
        "Consented": person.consented_at[:10],
        "Excluded": person.excluded,
        "Pauses": "; ".join(pause.reason or "no reason given" for pause in log.pauses),
    }
    return {**{k: v for k, v in facts.items() if v}, **person.answers, **(log.answers or {})}


def _check_png(content: bytes) -> None:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(content), formats=["PNG"]) as image:
            side = max(image.size)
            image.verify()
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError("the snapshot is not a PNG image") from error
    if side > MAX_SNAPSHOT_SIDE:
        raise InputError(f"the snapshot is over the limit of {MAX_SNAPSHOT_SIDE} pixels a side")
