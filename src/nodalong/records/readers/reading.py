"""Telling the kinds of file apart by what is in them."""

from contextlib import closing, suppress
from pathlib import Path

from nodalong.core.errors import InputError
from nodalong.files.tables import Table, read_table
from nodalong.files.text import read_lines
from nodalong.records.readers.azure_kinect import read_azure_kinect
from nodalong.records.readers.bvh import read_bvh
from nodalong.records.readers.contents import Contents, ReadOptions
from nodalong.records.readers.head_table import is_head_table, read_head_table
from nodalong.records.readers.kinectron import MAX_JSON_CHARACTERS, read_kinectron
from nodalong.records.readers.openface import is_openface, read_openface
from nodalong.records.readers.skeleton_table import is_skeleton_table, read_skeleton_table
from nodalong.records.readers.thermal import (
    TIFF_SUFFIXES,
    is_thermal_table,
    read_thermal_table,
    read_thermal_tiff,
)

# Worth trying when a folder is searched. A file that is named outright may have any suffix.
SUFFIXES = (".bvh", ".csv", ".tsv", ".skl", ".json", ".gz", *TIFF_SUFFIXES)


def read_file(path: Path | str, options: ReadOptions | None = None) -> Contents:
    """Read skeletons, a thermal sequence or OpenFace tracks. Anything else is an `InputError`."""
    path, options = Path(path), options or ReadOptions()
    if path.suffix.lower() in TIFF_SUFFIXES:
        return read_thermal_tiff(path, options)
    if _is_binary(path):
        raise InputError(
            f"{path} is not text, and its name is not that of a video, an image or sound. "
            "See docs/reference/files.md for what is read."
        )
    with closing(read_lines(path, MAX_JSON_CHARACTERS)) as lines:
        opening = next((line.strip()[:20] for line in lines if line.strip()), "")
    if opening.upper().startswith("HIERARCHY"):
        return read_bvh(path, options)
    if opening.startswith("[") and opening[1:].lstrip()[:1] in "{]":
        return read_kinectron(path, options)
    if opening.startswith("{"):
        return read_azure_kinect(path, options)
    return _read_by_columns(read_table(path), options)


def _is_binary(path: Path) -> bool:
    """Tables, however they were saved, are left to the reader of text and its advice."""
    if path.suffix.lower() in (*SUFFIXES, ".txt", ".xls", ".xlsx", ".ods") or not path.is_file():
        return False
    with suppress(OSError), path.open("rb") as file:
        return b"\0" in file.read(512)
    return False


def _read_by_columns(table: Table, options: ReadOptions) -> Contents:
    if next(table.rows(), None) is None:
        raise InputError(f"{table.path} has no rows of data")
    if is_openface(table):
        return read_openface(table, options)
    if is_head_table(table) and not is_skeleton_table(table):
        return read_head_table(table, options)
    # Without a header, a skeleton is known only by its width, which a grid may share.
    if not (table.columns and is_skeleton_table(table)) and is_thermal_table(table):
        return read_thermal_table(table, options)
    if is_skeleton_table(table):
        return read_skeleton_table(table, options)
    raise InputError(
        f"{table.path} is not a skeleton table (columns such as Head_X), an OpenFace table "
        "(pose_Rx, pose_Ry, pose_Rz), a table of head angles (yaw_deg, pitch_deg, roll_deg) "
        "or a grid of temperatures in °C"
    )
