"""Writing a study's report and its ethics sheet, with their figures and tables as files."""

from pathlib import Path

from nodalong.files.atomic import write_atomically
from nodalong.files.output import OutputFolder
from nodalong.reports.page import write_page
from nodalong.reports.study.coverage import DialogCoverage
from nodalong.reports.study.ethics import line_sheet, signal_sheet
from nodalong.reports.study.findings import StudyFindings
from nodalong.reports.study.methods_facts import data_facts, design_facts
from nodalong.reports.study.presentation import DETAILS, TITLES, joined_sheets
from nodalong.reports.study.results import Results
from nodalong.reports.study.sheet import MAX_ROWS, Sheet
from nodalong.reports.study.tidy import StudyData
from nodalong.studies.lab_time import lab_time
from nodalong.studies.progress import status_of


def write_report(data: StudyData, results: Results | None, findings: StudyFindings) -> Path:
    """Without results, the report is the ethics sheet."""
    output = OutputFolder(data.study.folder.report)
    with output.replacing() as draft:
        page = _write_ethics(data, draft)
        if results:
            page = _write_results(data, results, findings, draft)
    return output.placed[page.name]


def _write_ethics(data: StudyData, out: Path) -> Path:
    study = data.study
    sheets = {"lines": line_sheet(study), "signals": signal_sheet(study)}
    _save(sheets, out)
    facts = design_facts(study)
    write_page(out / "ethics.html", "study_ethics.html", study=study, sheets=sheets, facts=facts)
    return out / "ethics.html"


def _write_results(data: StudyData, results: Results, findings: StudyFindings, out: Path) -> Path:
    study, status = data.study, status_of(data.study, data.audit)
    facts = design_facts(study) | data_facts(data)
    finished = [log for _, log in data.included if len(log.trials) >= study.spec.trials]
    sheets = results.sheets | {"facts": Sheet([{"fact": k, "value": v} for k, v in facts.items()])}
    coverage, figures = DialogCoverage(data), dict(results.figures)
    if data.trials:
        reasons: list[dict[str, object]] = [
            {"participant": p, "reason": r} for p, r in findings.left_out
        ]
        sheets |= joined_sheets(findings.presented) | {
            "unanalysed": Sheet(reasons, ("participant", "reason")),
            "behaviour": data.behaviour_sheet(),
            "questions": coverage.question_sheet(),
            "unreached": coverage.branch_sheet(),
        }
        drawn = enumerate((each.figure for each in findings.presented), 1)
        figures |= {f"measure-{number}": figure for number, figure in drawn if figure}
        write_atomically(out / "results.txt", findings.results_section().encode(errors="replace"))
    _save(sheets, out)
    for name, figure in figures.items():
        write_atomically(out / "figures" / f"{name}.svg", figure.encode(errors="replace"))
    write_page(
        out / "report.html",
        "study.html",
        study=study,
        data=data,
        status=status,
        results=results,
        sheets=sheets,
        figures=results.figures,
        facts=facts,
        lab_time=lab_time(study, finished) if finished and data.ledger.rehearsal else None,
        max_rows=MAX_ROWS,
        findings=findings,
        coverage=coverage,
        titles=TITLES,
        details=DETAILS,
    )
    return out / "report.html"


def _save(sheets: dict[str, Sheet], out: Path) -> None:
    for name, sheet in sheets.items():
        sheet.save(out / "tables" / f"{name}.csv")
