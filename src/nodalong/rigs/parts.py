"""Other labs' robots, profiles, sensors and detectors: from a Python file or an entry point."""

from collections.abc import Iterable
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from nodalong.core.errors import InputError, NodalongError, unknown_name
from nodalong.files.paths import expanded, is_file
from nodalong.files.python import defined_in


def is_model(reference: str) -> bool:
    """Whether this names a model file, which can be a detector, and not code."""
    is_code = reference.rpartition(":")[2].isidentifier()
    return reference.lower().endswith(".npz") or (Path(reference).is_absolute() and not is_code)


def check_name(reference: str, role: str, built_in: Iterable[str]) -> None:
    if role == "detector" and is_model(reference):
        return
    if ":" not in reference and reference not in (installed := _installed(role).names):
        raise unknown_name(role, reference, [*built_in, *installed, "FILE.py:NAME"])


def within(reference: str, folder: Path) -> str:
    if is_model(reference):
        return str(folder / expanded(reference))
    file, colon, name = reference.rpartition(":")
    return f"{folder / expanded(file)}:{name}" if colon else reference


def find(reference: str, role: str, built_in: Iterable[str] = ()) -> Any:
    """The object that `FILE.py:NAME` or an entry point in the group `nodalong.ROLEs` names."""
    check_name(reference, role, built_in)
    file, colon, name = reference.rpartition(":")
    if not colon:
        return _installed(role)[name].load()
    if not is_file(path := Path(file)):
        raise InputError(f"there is no file {path}, which is named for a {role}")
    defined = defined_in(path)
    if name not in defined:
        raise unknown_name(f"{role} in {path.name}", name, (n for n in defined if n[0] != "_"))
    return defined[name]


def make(reference: str, role: str, *arguments: Any, **options: Any) -> Any:
    factory = find(reference, role)
    try:
        return factory(*arguments, **options)
    except (NodalongError, OSError):
        raise
    except Exception as error:
        raise InputError(f"{reference} raised {type(error).__name__}: {error}") from error


def _installed(role: str) -> Any:
    return entry_points(group=f"nodalong.{role}s")
