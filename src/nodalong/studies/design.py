"""A study's design: its file with everything that the file names, and how two designs differ."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.loading import dialog_path, load_dialog
from nodalong.behaviors.dialog.pictures import require_pictures
from nodalong.core.errors import InputError, unknown_name
from nodalong.files.strict import spelled
from nodalong.files.yaml import Document, Strict, load_yaml, validated
from nodalong.records.study.entries import Design
from nodalong.rigs.rig_file import RigFile, load_rig
from nodalong.studies.materials import code_in, listed_files, short_hash
from nodalong.studies.measures import planted_effects, primary_measures
from nodalong.studies.schedules.allocation import allocate
from nodalong.studies.schedules.schedule import JOINER, make_schedule
from nodalong.studies.study_file import StudyFile

# These change nothing that a participant meets.
_NOT_DESIGN = ("title", "analysis", "rehearsal")
# Where a device is found changes from day to day, and may hold a password.
_ADDRESSES: Any = {
    "robot": {"url"},
    "sensors": {"__all__": {"url", "index", "keys", "device"}},
    "screen": {"host", "port"},
}


def read_design(path: Path) -> tuple[StudyFile, Design, dict[str, Dialog]]:
    """The design has no schedule yet, and no number. Only the dialogs lead to users' code."""
    folder = path.parent
    spec = Document(path).validate(StudyFile, {"folder": folder})
    conditions = spec.all_conditions().values()
    names = dict.fromkeys([spec.dialog, *(c.dialog for c in conditions if c.dialog)])
    files = [c.induction.file for c in conditions if c.induction and c.induction.file]
    try:
        panel = [dialog_path(spec.wizard, folder)] if spec.wizard else []
        dialogs = {n: load_dialog(dialog_path(n, folder), panel) for n in names}
        if panel and not dialogs[spec.dialog].panel:
            raise InputError(f"{panel[0]} has no `panel`")
        for condition in conditions:
            dialog = dialogs[condition.dialog or spec.dialog]
            declared = dialog.variables
            require_pictures(dialog, spec.settings.variables | condition.variables)
            for key in (k for k in condition.variables if spelled(k, declared) not in declared):
                raise unknown_name("variable of the dialog", key, declared)
        primary_measures(spec, dialogs)
        planted_effects(spec, spec.rehearsal.effects)
        hashes = {name: short_hash(folder / name) for name in filter(None, [*files, spec.model])}
        hashes |= listed_files(spec, folder)
        hashes |= {
            f"{name}, {step.behaviour}": short_hash(source)
            for name, dialog in dialogs.items()
            for step, source in code_in(dialog)
        }
        rig = load_yaml(folder / spec.rig, RigFile) if isinstance(spec.rig, str) else spec.rig
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    parts = rig and rig.model_dump(mode="json", exclude=_ADDRESSES, exclude_defaults=True)
    stored = {name: dialog.model_dump(mode="json") for name, dialog in dialogs.items()}
    return spec, Design(spec.model_dump(mode="json") | {"rig": parts}, stored, hashes), dialogs


def rig_of(spec: StudyFile, folder: Path) -> RigFile | None:
    if isinstance(spec.rig, str):
        return load_rig(folder / spec.rig)
    return spec.rig and spec.rig.within(folder)


def add_schedule(design: Design, spec: StudyFile, earlier_sizes: list[int]) -> None:
    conditions, strata, groups = spec.within_conditions(), spec.all_strata(), [*spec.all_groups()]
    schedule = make_schedule(
        conditions, spec.participants, spec.trials, spec.seed, strata, groups, earlier_sizes
    )
    design.notes = list(schedule.notes)
    orders: dict[str, dict[str, list[list[str]]]] = {s: {g: [] for g in groups} for s in strata}
    for row in schedule.rows:
        cells = [JOINER.join(filter(None, (row.group, name))) for name in row.conditions]
        orders[row.stratum][row.group].append(cells)
    if spec.between:
        design.group_orders, design.sizes = orders, [*earlier_sizes, spec.participants]
    else:
        design.orders = {stratum: own[""] for stratum, own in orders.items()}


def orders_of(design: Design, spec: StudyFile, rehearsal: bool) -> dict[str, list[list[str]]]:
    """By stratum, then place. A rehearsal draws its own assignment, and so gives none away."""
    if not design.group_orders:
        return design.orders
    stored = design.group_orders
    groups, orders = list(next(iter(stored.values()))), {}
    assigned = allocate(groups, list(stored), design.sizes, spec.seed, "rehearsal" * rehearsal)
    for stratum, own in stored.items():
        waiting = {group: iter(rows) for group, rows in own.items()}
        orders[stratum] = [next(waiting[group]) for group in assigned[stratum]]
    return orders


def changes(old: Design, new: Design) -> list[str]:
    """One line for each setting that differs.

    A key that came with an upgrade in the middle of a study is no change, while it has its default.
    """
    if _compared(old) == _compared(new):
        return []
    return list(_differences(_compared(_with_defaults(old)), _compared(new), ""))


def _compared(design: Design) -> dict[str, Any]:
    study = {key: value for key, value in design.study.items() if key not in _NOT_DESIGN}
    return study | {"dialogs": design.dialogs, "files": design.files}  # Hashes, for the names.


def _with_defaults(design: Design) -> Design:
    def filled(data: dict[str, Any], model: type[Strict]) -> dict[str, Any]:
        return validated(data, model, f"designs/{design.number}.json").model_dump(mode="json")

    study = {key: value for key, value in design.study.items() if key not in (*_NOT_DESIGN, "rig")}
    dialogs = {name: filled(dialog, Dialog) for name, dialog in design.dialogs.items()}
    # The rig is stored without its defaults in the first place.
    return Design(
        filled(study, StudyFile) | {"rig": design.study.get("rig")}, dialogs, design.files
    )


def _differences(old: Any, new: Any, place: str) -> Iterator[str]:
    if old == new:
        return
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = dict(enumerate(old, 1)), dict(enumerate(new, 1))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _differences(old.get(key), new.get(key), f"{place}.{key}".lstrip("."))
    else:
        yield f"{place}: {_brief(old)} → {_brief(new)}"


def _brief(value: Any) -> str:
    text = "nothing" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
    return text if len(text) <= 60 else f"{text[:59]}…"
