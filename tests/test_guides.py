"""The guides work as written, from an empty folder."""

import csv
import re
import shlex
from pathlib import Path

import typer
from typer.testing import CliRunner

import nodalong
from nodalong.cli.main import app
from nodalong.sim.sensors.camera import SimulatedCamera
from tests.api.test_analyze import filming, in_empty_folder, table, video  # noqa: F401
from tests.api.test_teach import clip

GUIDES = Path(__file__).parents[1] / "docs" / "guides"
CLI = typer.main.get_command(app)


def command_for(words):
    command = CLI
    for word in words:
        if hasattr(command, "get_command"):
            command = command.get_command(None, word)
            assert command, f"{word} is no command"
    return command


def blocks_of(guide):
    """Each code block, with the end of the text before it."""
    text = (GUIDES / f"{guide}.md").read_text(encoding="utf-8")
    for before, language, block in re.findall(r"(.*?)```(\w+)\n(.*?)```", text, re.DOTALL):
        yield " ".join(before.split()), language, block


def follow(guide, edit=lambda text: text):
    """Run a guide's blocks in order, and give what its commands print."""
    printed = ""
    for before, language, block in blocks_of(guide):
        if saved := re.search(r"ave this as `(\S+)`:$", before):
            Path(saved[1]).write_text(edit(block), encoding="utf-8")
        elif language == "python":
            exec(block, {})
        elif "<!-- The tests do not run this" not in before:
            for line in block.splitlines():
                printed += run(line, status=int("<!-- The tests expect status 1" in before))
    return printed


def run(line, status):
    _, *words = shlex.split(line, comments=True)
    if any(option.name == "jobs" for option in command_for(words).params):
        words += ["--jobs", "1"]
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_a_dialog_is_written_fails_its_test_and_is_fixed():
    printed = follow("dialog")
    assert "expected said: Wonderful, but it never happened" in printed
    assert Path("results/index.html").exists()
    assert re.search(r"slow +5/5", printed)


def test_an_open_conversation_is_tested():
    assert "5 passed, 0 failed" in follow("conversation")
    assert nodalong.load_rig("desk.yaml").language_model


def test_the_labs_rig_file_is_valid():
    (rig,) = (block for _, language, block in blocks_of("pepper") if language == "yaml")
    Path("lab.yaml").write_text(re.sub("HOST|KINECT-PC", "127.0.0.1", rig))
    assert set(nodalong.load_rig("lab.yaml").sensors) == {"camera", "ears", "kinect", "thermal"}


def test_a_video_is_analysed_and_compared_with_a_coder():
    smile = {"at": 0.1, "do": "smile", "hold": 5}
    camera = filming(SimulatedCamera, 640, 480, population="still", reactions=[smile])
    Path("videos").mkdir()
    video("videos/p01.mp4", [camera.read(frame / 15).color for frame in range(16)])
    follow("videos")
    assert Path("results/elan/p01.eaf").exists()
    assert {row["label"]: row["recall"] for row in table("agreement", "check")}["smile"] == "1"


def test_a_wave_is_taught_and_found():
    """Skeleton files stand in for the guide's videos, which are slow to make and to read."""
    for person in range(1, 6):
        clip(Path(f"clips/p{person}-wave.csv"), "wave", person)
        clip(Path(f"clips/p{person}-other.csv"), "raise_hand", person)
    clip(Path("videos/stranger.csv"), "wave", 9)
    follow("teach", edit=lambda text: text.replace(".mp4", ".csv"))
    assert [row["cue"] for row in table("cues", "results")] == ["hand.wave"]


def test_the_walk_up_study_runs_as_written(capsys):
    printed = follow("walk-up")
    assert "stand" in capsys.readouterr().out
    assert "P01: 2 of 2 trials. Nothing is missing." in printed
    assert "hybrid.npz was trained on their data" in printed
    assert Path("walks/report/ethics.html").exists()
    assert "6 of 8" in Path("walks-rehearsal/report/report.html").read_text(encoding="utf-8")


def test_a_mixed_experiment_goes_from_nothing_to_its_results():
    printed = follow("experiment")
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
