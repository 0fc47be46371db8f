"""What is written before a study: its power curves and its preregistration sheet."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import msgspec
from markupsafe import Markup

from nodalong.files.atomic import write_atomically
from nodalong.files.output import OutputFolder
from nodalong.records.dates import now
from nodalong.records.study.audit import audit
from nodalong.reports.page import write_page
from nodalong.reports.study.figures import power_plot
from nodalong.reports.study.methods_facts import design_facts
from nodalong.reports.study.sheet import Sheet
from nodalong.studies.measures import measures_of, parts_of, primary_measures
from nodalong.studies.power import TARGET, PowerCurve
from nodalong.studies.study import Study
from nodalong.studies.study_file import Condition

FOLDER = "planning"


class SavedPower(msgspec.Struct):
    """The last power analysis, with the fingerprint of the design that it is for."""

    design: str
    curves: list[PowerCurve]


def write_power(study: Study, curves: Sequence[PowerCurve]) -> list[Path]:
    output = OutputFolder(study.folder.path / FOLDER)
    rows: list[dict[str, object]] = [
        {"measure": curve.measure, "effect": each.effect, "participants": size, "power": power}
        | {"dropout": curve.dropout, "basis": curve.basis}
        for curve in curves
        for each in curve.effects
        for size, power in zip(curve.sizes, each.power, strict=True)
    ]
    with output.replacing(whole=False) as draft:
        Sheet(rows).save(draft / "power.csv")
        saved = SavedPower(_fingerprint(study, "hypotheses", "primary"), list(curves))
        write_atomically(draft / "power.json", msgspec.json.encode(saved))
        for curve in curves:
            name = "".join(letter if letter.isalnum() else "_" for letter in curve.measure[:80])
            write_atomically(draft / f"power-{name}.svg", _figure(curve).encode(errors="replace"))
    return list(output.placed.values())


def saved_power(study: Study) -> list[PowerCurve]:
    """Nothing, unless it was worked out for the design as it stands, and is as it was written."""
    for path in OutputFolder(study.folder.path / FOLDER).own_files():
        if path.suffix == ".json":
            saved = msgspec.json.decode(path.read_bytes(), type=SavedPower)
            if saved.design == _fingerprint(study, "hypotheses", "primary"):
                return saved.curves
    return []


def write_preregistration(study: Study, curves: Sequence[PowerCurve]) -> Path:
    spec, output = study.spec, OutputFolder(study.folder.path / FOLDER)
    found, primary = audit(study.folder, thorough=False), primary_measures(spec, study.dialogs)
    items = [pair for _, forms in spec.forms for form in forms for pair in form.items.items()]
    levels: list[dict[str, object]] = [
        {"factor": factor, "level": name, "what_it_sets": _settings(level)}
        for factor, own in spec.all_factors.items()
        for name, level in own.items()
    ]
    with output.replacing(whole=False) as draft:
        write_page(
            draft / "preregistration.html",
            "study_preregistration.html",
            study=study,
            date=now()[:10],
            trials=0 if found.simulated else sum(len(visit.log.trials) for visit in found.visits),
            primary=primary,
            facts=design_facts(study, with_seed=False),
            conditions=Sheet(levels),
            checks=[key for key, item in items if item.expect is not None],
            curves=[(curve, _figure(curve), _summary(curve)) for curve in curves],
            others=[name for name in measures_of(spec) if name not in {m.name for m in primary}],
            named=parts_of(study.dialogs.values()),
            fingerprint=_fingerprint(study),
        )
    return output.placed["preregistration.html"]


def _settings(level: Condition) -> str:
    given = level.model_dump(exclude_defaults=True)
    flat = {
        key: value
        for name, part in given.items()
        for key, value in (part if isinstance(part, dict) else {name: part}).items()
    }
    return "; ".join(f"{key}: {value}" for key, value in flat.items())


def _figure(curve: PowerCurve) -> Markup:
    caption = f"Power for {curve.measure}" + " (simulated perception)" * curve.simulated_perception
    lines = {each.effect: each.power for each in curve.effects}
    return power_plot(caption, curve.sizes, lines, TARGET, curve.planned)


def _summary(curve: PowerCurve) -> Sheet:
    rows: list[dict[str, object]] = [
        {"effect": each.effect, "power": each.at_planned, "needed_for_80%": each.needed}
        for each in curve.effects
        if each.planted
    ]
    return Sheet(rows, ("effect", "power"), ("power",))


def _fingerprint(study: Study, *ignored: str) -> str:
    design = study.design
    analysis = {key: value for key, value in design.study["analysis"].items() if key not in ignored}
    parts = design.study | {"analysis": analysis, "title": ""}, design.dialogs, design.files
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]
