"""The files that a study's trials depend on: those that it lists, and those that its code names."""

import ast
import glob
import inspect
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from nodalong.behaviors.dialog.custom import code_of
from nodalong.behaviors.dialog.dialog import Dialog, walk
from nodalong.behaviors.dialog.steps import BehaviourStep
from nodalong.core.errors import InputError
from nodalong.files.output import hash_of
from nodalong.records.study.folder import STUDY_FILE
from nodalong.rigs.parts import is_model
from nodalong.rigs.rig_file import RigFile
from nodalong.studies.study_file import StudyFile

# What nodalong keeps in a study's folder.
_OWN = (STUDY_FILE, "ledger.json", "designs", "participants", "report", "exports", "__pycache__")


def short_hash(path: Path) -> str:
    if not (digest := hash_of(path)):
        raise InputError(f"{path}: there is no such file, or it cannot be read")
    return digest[:16]


def code_in(dialog: Dialog) -> Iterator[tuple[BehaviourStep, Path]]:
    """Each Python behaviour with the file that defines it."""
    for place in walk(*dialog.roots()):
        if isinstance(step := place.step, BehaviourStep):
            if (file := step.behaviour.rpartition(":")[0]) and isinstance(step._origin, Path):
                yield step, step._origin / file
            elif installed := getattr(inspect.getmodule(code_of(step)), "__file__", None):
                yield step, Path(installed)


def listed_files(spec: StudyFile, folder: Path) -> dict[str, str]:
    hashes: dict[str, str] = {}
    for pattern in spec.files:
        if not (found := list(_matching(folder, pattern, whole_folders=True))):
            raise InputError(f"files: there is no {folder / pattern}")
        hashes |= {_name(file, folder): short_hash(file) for file in found}
    return hashes


def noticed_files(spec: StudyFile, dialogs: Iterable[Dialog], folder: Path) -> dict[str, str]:
    """Files beside a dialog or its code, whose names the code, its `args` or a variable hold."""
    variables = [spec.settings.variables, *(c.variables for c in spec.all_conditions().values())]
    files: set[Path] = set()
    defining: set[Path] = set()
    for dialog in dialogs:
        for step, source in code_in(dialog):
            if isinstance(step._origin, Path) and ":" in step.behaviour:
                given = list(_texts([step.args, dialog.variables, *variables]))
                _gather(source, given, {folder, step._origin, source.parent}, files)
                defining.add(source.resolve())
    return {_name(file, folder): hash_of(file)[:16] for file in sorted(files - defining)}


def rig_files(rig: RigFile, folder: Path) -> dict[str, str]:
    """A rig's taught models, the files that define other labs' parts, and what those name."""
    kinds = [rig.robot.kind, rig.robot.profile, *(sensor.kind for sensor in rig.sensors.values())]
    files = {Path(name).resolve() for name in rig.detectors if is_model(name)}
    for reference in (*kinds, *rig.detectors, rig.recogniser or ""):
        if (source := Path(reference.rpartition(":")[0])).suffix == ".py":
            files.add(source.resolve())
            _gather(source, [], {source.parent}, files)
    return {_name(file, folder): hash_of(file)[:16] for file in sorted(files)}


def _gather(source: Path, given: list[str], folders: set[Path], files: set[Path]) -> None:
    try:
        patterns = [*given, *_patterns(ast.parse(source.read_bytes()))]
    except (OSError, SyntaxError, ValueError):
        return
    # A path is often built in parts, as in HERE / "items" / "easy.csv".
    names = [p for p in patterns if p.isidentifier()]
    below = {f / name for f in folders for name in names if name not in _OWN}
    for folder in folders | set(filter(os.path.isdir, below)):
        for pattern in (p for p in patterns if Path(p).suffix and not Path(p).anchor):
            for file in {found.resolve() for found in _matching(folder, pattern)} - files:
                files.add(file)
                if file.suffix == ".py":
                    _gather(file, [], folders, files)


def _patterns(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Constant(value=str(text)):
                yield text
            case ast.JoinedStr(values=parts):
                yield "".join(str(p.value) if isinstance(p, ast.Constant) else "*" for p in parts)
            case ast.alias(name=module) | ast.ImportFrom(module=str(module)):
                yield module.replace(".", "/") + ".py"


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _matching(folder: Path, pattern: str, whole_folders: bool = False) -> Iterator[Path]:
    with suppress(OSError, ValueError):  # Most text is no file's name.
        exact = [pattern] * (folder / pattern).exists()
        for name in exact or sorted(glob.glob(pattern, root_dir=folder)):  # noqa: PTH207
            path = folder / name
            inside = sorted(path.rglob("[!.]*")) if whole_folders and path.is_dir() else [path]
            for file in filter(Path.is_file, inside):
                parts = Path(os.path.relpath(file, folder)).parts
                if parts[0] not in _OWN and "__pycache__" not in parts:
                    yield file


def _name(file: Path, folder: Path) -> str:
    return Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()


@cache
def written_files() -> set[str]:
    """From the first call on, the names of the files that this process opens for writing."""
    written: set[str] = set()

    def note(event: str, args: tuple[Any, ...]) -> None:
        opened = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
        if opened or event in ("os.rename", "sqlite3.connect"):
            path = args[event == "os.rename"]
            if not isinstance(path, int):
                written.add(Path(os.fsdecode(path)).name)

    sys.addaudithook(note)
    return written
