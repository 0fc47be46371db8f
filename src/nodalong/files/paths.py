"""Paths that users type. Here `pathlib` would raise for a mistake that deserves a plain message."""

import os
from pathlib import Path


def expanded(name: str) -> Path:
    """With `~` as the home folder. A `~name` that is nobody's home stays as it is."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def is_file(path: Path) -> bool:
    """A name that is too long for the system is no file."""
    return os.path.isfile(path)  # noqa: PTH113


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112
