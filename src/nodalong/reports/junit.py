"""Scenario results as JUnit XML, which CI servers read."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from nodalong.files.output import write_output
from nodalong.scenarios.sweep import SweepResult


def write_junit(result: SweepResult, path: Path) -> None:
    """A suite for each scenario, and a case for each seed."""
    root = Element("testsuites", _counts(result.passed, result.failed), name="nodalong")
    for scenario in result.scenarios:
        counts = _counts(scenario.passed, scenario.failed)
        suite = SubElement(root, "testsuite", counts, name=scenario.name)
        failed = {run.seed: run for run in scenario.failed_runs}
        for seed in scenario.seeds:
            case = SubElement(suite, "testcase", classname=scenario.name, name=f"seed {seed}")
            if seed in failed:
                text = re.sub(r"[\x00-\x08\x0b-\x1f]", " ", str(failed[seed]))  # XML has no such.
                SubElement(case, "failure", message=text.partition("\n")[0]).text = text
    indent(root)
    write_output(path, tostring(root, encoding="utf-8", xml_declaration=True))


def _counts(passed: int, failed: int) -> dict[str, str]:
    return {"tests": str(passed + failed), "failures": str(failed), "errors": "0"}
