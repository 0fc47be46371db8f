"""Lets pytest collect `*.scenario.yaml` files. It loads the rest only when it finds one."""

import re
from collections.abc import Iterator
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("nodalong")
    group.addoption("--scenario-seeds", type=int, default=5, help="runs of each scenario")
    group.addoption("--scenario-fidelity", default="percepts", help="percepts or sensors")


def pytest_collect_file(parent: pytest.Collector, file_path: Path) -> pytest.Collector | None:
    if file_path.name.lower().endswith((".scenario.yaml", ".scenario.yml")) and _is_ours(file_path):
        return ScenarioCollector.from_parent(parent, path=file_path)
    return None


def _is_ours(path: Path) -> bool:
    """Other tools use the same suffix. The file is not parsed, so that a broken one still fails."""
    text = path.read_bytes().removeprefix(b"\xef\xbb\xbf").lower()
    before = rb"[{,]\s*" if re.match(rb"(\s|#.*|---)*+\{", text) else rb"^"
    keys = re.findall(before + rb"""["']?(dialog|recording|people|expect)["']? *:""", text, re.M)
    return len(set(keys)) > 1


class ScenarioCollector(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield ScenarioItem.from_parent(self, name=self.path.name.partition(".scenario")[0])


class ScenarioItem(pytest.Item):
    def runtest(self) -> None:
        if problem := self._problem():
            pytest.fail(problem, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"scenario {self.name}"

    def _problem(self) -> str | None:
        from nodalong.api.scenarios import run_scenarios
        from nodalong.core.errors import NodalongError

        seeds, fidelity = map(self.config.getoption, ("scenario_seeds", "scenario_fidelity"))
        try:
            (result,) = run_scenarios(self.path, seeds=seeds, fidelity=fidelity, jobs=1).scenarios
        except NodalongError as error:
            return str(error)
        if result.ok:
            return None
        first = result.failed_runs[0]
        return f"{result.failed} of {len(result.seeds)} runs failed. Seed {first.seed}: {first}"
