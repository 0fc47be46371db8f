"""The statistics of any tidy table."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from nodalong.core.errors import InputError, choice
from nodalong.files.atomic import write_atomically
from nodalong.files.output import OutputFolder
from nodalong.reports.page import write_page
from nodalong.reports.study.presentation import DETAILS, TITLES, Presented, joined_sheets
from nodalong.reports.study.r_script import RAnalysis, r_script
from nodalong.reports.study.sheet import MAX_ROWS, Sheet
from nodalong.studies.statistics.inference import Inference, add_order_effects, infer
from nodalong.studies.statistics.reliability import reliability
from nodalong.studies.statistics.sample import cell_means
from nodalong.studies.statistics.table import ScaleKey, TidyTable, read_tidy


def stats(
    table: Path | str,
    measure: str,
    *,
    between: Sequence[str] | str = (),
    within: Sequence[str] | str = (),
    keep: Mapping[str, Sequence[str] | str] | None = None,
    items: Sequence[str] | str = (),
    reverse: Sequence[str] | str = (),
    scale: tuple[float, float] | None = None,
    order: str | None = None,
    out: Path | str | None = None,
) -> Inference:
    """Test one measure of a table that has a `participant` column and a column for each factor.

    `keep` filters the rows by their values. With `items`, the measure is their mean, after those
    in `reverse` are turned round on the `scale`. `order` is the column that numbers each person's
    trials. `out` is a folder for a page, tables and an R script. Without factors, there is no test.
    """
    across, inside, turned = _names(between), _names(within), _names(reverse)
    columns = list(dict.fromkeys(_names(items)))
    known = {name.casefold() for name in columns}
    columns += [name for name in turned if name.casefold() not in known]
    if turned and scale is None:
        raise InputError("to reverse items, give the scale's ends, as in --scale 1 5")
    if scale and not scale[0] < scale[1]:
        raise InputError("give the scale's lowest answer, and then its highest")
    key = ScaleKey(columns or [measure], [choice("item", name, columns) for name in turned], scale)
    filters = {name: _names(values) for name, values in (keep or {}).items()}
    tidy = read_tidy(Path(table), key, across, inside, filters, order)
    sides = [{name: tidy.levels[name] for name in side} for side in (across, inside)]
    found = infer(measure, sample := cell_means(tidy.measurements, *sides))
    if found.problem and (across or inside):
        lacking = [f" {who} has {why}." for who, why in found.left_out.items()]
        hints = [f" {hint}" for hint in tidy.hints(inside)]
        raise InputError(f"{table}: {found.problem}" + "".join(lacking[:3] + hints))
    found.notes += tidy.notes
    if order:
        add_order_effects(found, tidy.measurements, *sides)
    if len(columns) > 1:
        found.reliability = reliability(measure, columns, list(key.reversed), tidy.keyed)
    presented = Presented(found, sample)
    if out is not None:
        _write(Path(out), presented, tidy, Path(table).name, order is not None)
    return found


def _names(given: Sequence[str] | str) -> list[str]:
    return [given] if isinstance(given, str) else [str(name) for name in given]


def _write(out: Path, each: Presented, tidy: TidyTable, table: str, ordered: bool) -> None:
    measure, scale = each.found.measure, each.found.reliability
    items = [f"{measure}.{name}" for name in scale.items] if scale else []
    rows: list[dict[str, object]] = [
        {"participant": person, **levels, measure: value} | dict(zip(items, keyed, strict=False))
        for (person, levels, value), keyed in zip(
            tidy.measurements, tidy.keyed.tolist(), strict=True
        )
    ]
    sides = each.sample.between, each.sample.within
    plan = RAnalysis(measure, "", *sides, dict.fromkeys(items, False), ordered=ordered)
    output = OutputFolder(out)
    output.require_free(["analysis.csv"])  # The script must read this table, and no other.
    with output.replacing(whole=False) as draft:
        Sheet(rows).save(draft / "analysis.csv")
        write_atomically(draft / "analysis.R", r_script([plan]).encode())
        for name, sheet in joined_sheets([each]).items():
            sheet.save(draft / "tables" / f"{name}.csv")
        if each.figure:
            write_atomically(draft / "figures/people.svg", each.figure.encode(errors="replace"))
        shown = {"titles": TITLES, "details": DETAILS, "max_rows": MAX_ROWS}
        write_page(draft / "statistics.html", "statistics.html", each=each, table=table, **shown)
