"""A withdrawn person's pseudonym, where someone typed it into text that is not theirs."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from nodalong.core.errors import InputError
from nodalong.records.recording.review import review_of, revising
from nodalong.records.study.folder import StudyFolder, number_of

_STAND_IN = "[withdrawn]"
_LARGEST_TEXT = 20_000_000  # Bytes.
_ANYONE = re.compile(r"(?<![a-z])p([0-9]{2,})(?![0-9])", re.IGNORECASE)
# As in P01-16 or P01 and 2. It may be a trial's number, but erasing must not guess.
_SEVERAL = re.compile(
    r"p[0-9]{2,}(?:[\W_]|to|and|vs|with)+(p?)([0-9]{1,3})(?![0-9])", re.IGNORECASE
)
_ALL_BUT = re.compile(
    r"(?<![a-z])(without|except|excl\w*|minus|but|not?|wo)[\W_]*p\d\d", re.IGNORECASE
)
OTHERS = "others"


def token_of(person: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9]){re.escape(person)}(?![0-9])", re.IGNORECASE)


def named_in(name: str) -> set[str]:
    """The pseudonyms that a file's name holds, with `OTHERS` if it may stand for more people."""
    first = {f"P{digits}" for digits in _ANYONE.findall(name)}
    lowest = min(map(number_of, first), default=0)
    several = any(p or int(digits) > lowest for p, digits in _SEVERAL.findall(name))
    return first | {OTHERS} if first and (several or _ALL_BUT.search(name)) else first


def mentioned_in(path: Path) -> set[str]:
    """The pseudonyms in a text file. Any other file has none."""
    if path.suffix == ".mcap" or not path.is_file():
        return set()
    try:
        with path.open("rb") as file:
            content = b"" if b"\0" in file.peek() else file.read(_LARGEST_TEXT)
    except OSError:
        return set()
    return {f"P{digits}" for digits in _ANYONE.findall(content.decode(errors="replace"))}


def redact(folder: StudyFolder, person: str, files: Iterable[Path]) -> None:
    """Take it out of the reasons and notes among `files`. The caller holds the study's lock."""
    clean = partial(token_of(person).sub, _STAND_IN)
    for design in folder.designs(damage=[]):
        if clean(design.reason) != design.reason:
            folder.save_design(replace(design, reason=clean(design.reason)))
    homes = {part for file in files for part in file.relative_to(folder.path).parts[1:2]}
    for other in homes.intersection(folder.ids()) - {person}:
        # Files that are damaged or in use are left, and the withdrawal names them.
        with suppress(InputError), folder.lock_person(other):
            _redact_person(folder, other, clean)


def _redact_person(folder: StudyFolder, other: str, clean: Callable[[str], str]) -> None:
    participant = folder.participant(other)
    if clean(participant.excluded) != participant.excluded:
        folder.save_participant(replace(participant, excluded=clean(participant.excluded)))
    for simulated in (True, False):
        log = folder.log(other, simulated)
        cleaned = replace(
            log,
            takes=[replace(take, dropped=clean(take.dropped)) for take in log.takes],
            pauses=[replace(pause, reason=clean(pause.reason)) for pause in log.pauses],
            waived={slot: clean(reason) for slot, reason in log.waived.items()},
        )
        if cleaned != log:
            folder.save_log(other, simulated, cleaned)
        for take in log.takes:
            _redact_notes(folder.takes_folder(other, simulated) / take.file_name, clean)


def _redact_notes(recording: Path, clean: Callable[[str], str]) -> None:
    if any(clean(remark.text) != remark.text for remark in review_of(recording).remarks):
        with revising(recording) as review:
            review.remarks = [replace(each, text=clean(each.text)) for each in review.remarks]
