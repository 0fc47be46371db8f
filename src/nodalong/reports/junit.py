"""Scenario results as JUnit XML, which CI servers read."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from nodalong.files.output import write_output
from nodalong.scenarios.sweep import ScenarioResult, SweepResult


def write_junit(result: SweepResult, path: Path) -> None:
    """A suite for each scenario, and a case for each seed.

    A failure within the scenario's share counts as skipped, so that CI agrees with the exit status.
    """
    root = Element("testsuites", _counts(result.scenarios), name="nodalong")
    for scenario in result.scenarios:
        suite = SubElement(root, "testsuite", _counts([scenario]), name=scenario.name)
        failed = {run.seed: run for run in scenario.failed_runs}
        for seed in scenario.seeds:
            case = SubElement(suite, "testcase", classname=scenario.name, name=f"seed {seed}")
            if seed in failed:
                text = re.sub(r"[\x00-\x08\x0b-\x1f]", " ", str(failed[seed]))  # XML has no such.
                kind = "skipped" if scenario.ok else "failure"
                SubElement(case, kind, message=text.partition("\n")[0]).text = text
    indent(root)
    write_output(path, tostring(root, encoding="utf-8", xml_declaration=True))


def _counts(scenarios: list[ScenarioResult]) -> dict[str, str]:
    return {
        "tests": str(sum(len(scenario.seeds) for scenario in scenarios)),
        "failures": str(sum(scenario.failed for scenario in scenarios if not scenario.ok)),
        "skipped": str(sum(scenario.failed for scenario in scenarios if scenario.ok)),
        "errors": "0",
    }
