"""What a reviewer adds to a recording. It lies in a folder beside it, and never alters it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock

from nodalong.core.errors import DamagedFileError, InputError
from nodalong.files.atomic import write_atomically

FORMAT_VERSION = 1
SUFFIX = ".review"
_FILE = "review.json"


class Remark(msgspec.Struct, frozen=True):
    """A note, or a snapshot, about the moment `time_s` of the trial."""

    number: int
    time_s: float
    made_at: str
    text: str = ""
    snapshot: bool = False


class Review(msgspec.Struct):
    """A reviewer's label and remarks.

    `label` replaces the recording's own in training. `issued` counts every remark ever made.
    """

    format_version: int = FORMAT_VERSION
    label: str = ""
    issued: int = 0
    remarks: list[Remark] = []


class _Versioned(msgspec.Struct):
    format_version: int


def review_folder(recording: Path) -> Path:
    return recording.with_suffix(SUFFIX)


def snapshot_file(recording: Path, number: int) -> Path:
    return review_folder(recording) / f"snapshot-{number}.png"


def review_of(recording: Path) -> Review:
    path = review_folder(recording) / _FILE
    if not path.exists():
        return Review()
    try:
        content = path.read_bytes()
        version = msgspec.json.decode(content, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise InputError(f"{path} has review format {version}. Upgrade nodalong to open it.")
        return msgspec.json.decode(content, type=Review)
    except (OSError, UnicodeError, RecursionError, msgspec.DecodeError) as error:
        raise DamagedFileError(
            f"{path} is damaged ({error}). Restore it from a backup, or delete it."
        ) from error


def review_or_damage(recording: Path) -> tuple[Review, str]:
    """The review, or an empty one and what is wrong with it."""
    try:
        return review_of(recording), ""
    except DamagedFileError as error:
        return Review(), str(error)


@contextmanager
def revising(recording: Path) -> Iterator[Review]:
    """Change the review within the block. Other writers wait, so no note is lost."""
    folder = review_folder(recording)
    folder.mkdir(exist_ok=True)
    with FileLock(folder / ".lock"):
        review = review_of(recording)
        yield review
        write_atomically(folder / _FILE, msgspec.json.format(msgspec.json.encode(review), indent=1))
