import csv
import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

from nodalong.cli.main import app

DOCS = Path(__file__).parents[2] / "docs"


def follow(page, study):
    """Run a page's blocks in order, and give what its commands print."""
    printed = ""
    blocks = re.findall(r"```(\w+)\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    for language, text in blocks:
        if language == "yaml":
            Path(study, "study.yaml").write_text(text)
        elif language == "python":
            exec(text, {})
        else:
            for line in text.splitlines():
                result = CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
                assert result.exit_code == 0, result.output
                printed += result.output
    return printed


def test_the_tutorial_runs_as_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    printed = follow("tutorial.md", "walks")
    assert "stand" in capsys.readouterr().out
    assert "P01: 2 of 2 trials. Nothing is missing." in printed
    assert "hybrid.npz was trained on their data" in printed
    assert Path("walks/report/ethics.html").exists()
    assert "6 of 8" in Path("walks-rehearsal/report/report.html").read_text(encoding="utf-8")


def test_a_mixed_experiment_goes_from_nothing_to_its_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = follow("experiment.md", "talk")
    assert re.search("80% power for robot needs 4[246] participants", printed)
    with Path("talk-rehearsal/report/tables/anova.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["role"] == "primary"]
    found = {(row["measure"], row["effect"]) for row in rows if float(row["p_gg"]) < 0.005}
    assert found == {("likeability", "robot"), ("distance_m", "topic")}
    results = Path("talk-rehearsal/report/results.txt").read_text(encoding="utf-8")
    assert "we analysed 16 (8 lively, 8 reserved)" in results
    test = re.search(r"robot was significant, F\(1, 14\) = [\d.]+", results)[0]
    assert " ".join(printed.split()).count(test) == 2  # The report and `stats` agree.
    assert "People like the lively" in Path("talk/planning/preregistration.html").read_text("utf-8")
