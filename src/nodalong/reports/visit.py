"""One visit as one page: each trial's timeline and transcript, with what reviewers added."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from nodalong.core.errors import InputError
from nodalong.records.listing import ListedRecording, inside, locate
from nodalong.records.recording.review import review_or_damage, snapshot_file
from nodalong.reports.page import rendered
from nodalong.reports.trial import trial_values


def visit_page(
    folder: Path, title: str, facts: Mapping[str, object], recordings: Sequence[ListedRecording]
) -> bytes:
    trials = [_trial(folder, shelved) for shelved in recordings]
    return rendered("visit.html", title=title, facts=facts, trials=trials)


def _trial(folder: Path, shelved: ListedRecording) -> dict[str, object]:
    try:
        path = locate(folder, shelved.name)
        (review, damage), values = review_or_damage(path), trial_values(path, filmed=False)
    except InputError as error:
        return {"shelved": shelved, "problem": str(error)}
    files = {each.number: snapshot_file(path, each.number) for each in review.remarks}
    pictures = {n: f.read_bytes() for n, f in files.items() if f.is_file() and inside(folder, f)}
    del values["player"]  # Its marks are most of a trial's memory.
    remarks = {"review": review, "damage": damage, "pictures": pictures}
    return values | remarks | {"shelved": shelved, "problem": ""}
