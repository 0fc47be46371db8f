import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from nodalong import InputError, check, draw, draw_interpreter, init_study, load_dialog, schema
from nodalong.api import steps as s

ROOT = Path(__file__).parents[3]
AWKWARD = 'Say "<b>" & \\ #1; end'


def test_check_lists_every_problem_and_sets_the_status(cli, tmp_path):
    (tmp_path / "bad.yaml").write_text("steps:\n- gesture: wav\n- do: bye\n")
    done = cli("check", "bad.yaml", "--json")
    assert done.returncode == 1
    assert [problem["where"] for problem in json.loads(done.stdout)["problems"]] == [
        "bad.yaml, line 2",
        "bad.yaml, line 3",
    ]
    done = cli("check", "gone.yaml", "greeting")
    assert (done.returncode, "greeting: no problems" in done.stderr) == (2, True)


def test_scenario_and_study_files_are_checked_as_what_they_are(tmp_path):
    init_study(tmp_path)
    study, scenario = tmp_path / "study.yaml", tmp_path / "a.scenario.yaml"
    scenario.write_text("dialog: greeting\npeople: [{}]\nexpect: [{said: Hello}]\n")
    assert check(study) == check(scenario) == []
    for file, key in (study, "participants"), (scenario, "people"):
        file.write_text(file.read_text().replace(f"{key}:", f"{key[:-2]}:", 1))
        with pytest.raises(InputError, match=f"{file.name}, line .*{key}"):
            check(file)


def test_a_dialog_pasted_from_a_web_page_loads_and_keeps_its_words(tmp_path):
    typed = "steps:\n~~-~say:~Oui~!\n~~~~gesture:~wave\n".replace("~", "\N{NO-BREAK SPACE}")
    (tmp_path / "pasted.yaml").write_text(typed, encoding="utf-8")
    (step,) = load_dialog(tmp_path / "pasted.yaml").steps
    assert (step.say, step.gesture) == (("Oui\N{NO-BREAK SPACE}!",), "wave")


def test_draw_takes_the_format_from_the_file_name(cli, tmp_path):
    assert cli("draw", "greeting", "--out", "tree.svg").returncode == 0
    assert "good day" in "".join(ElementTree.parse(tmp_path / "tree.svg").getroot().itertext())


def test_text_stays_text_in_drawings():
    dialog = s.dialog(AWKWARD)
    assert AWKWARD in "".join(ElementTree.fromstring(draw(dialog, "svg")).itertext())
    assert r"Say \"<b>\" & \\ #1; end" in draw(dialog, "dot")
    assert "Say #34;#60;b#62;#34; #38; \\ #35;1; end" in draw(dialog, "mermaid")


def test_the_state_machines_are_drawn():
    assert "report_nod" in "".join(ElementTree.fromstring(draw_interpreter("svg")).itertext())


def test_schemas_are_written(cli, tmp_path):
    assert cli("schema", "--out", "schemas").returncode == 0
    written = json.loads((tmp_path / "schemas/dialog.schema.json").read_text())
    assert {"yes", "silence"} <= written["$defs"]["AskStep"]["properties"].keys()


@pytest.mark.parametrize(
    ("kind", "pattern"),
    [
        ("dialog", "src/**/dialog/bundled/*.yaml"),
        ("dialog", "src/**/scaffold/dialog.yaml"),
        ("meanings", "src/**/tables/*.yaml"),
        ("scenario", "src/**/*.scenario.yaml"),
        ("study", "src/**/study.yaml"),
        ("form", "src/**/bundled/forms/*.yaml"),
        ("settings", "examples/rigs/*.settings.yaml"),
        ("rig", "examples/rigs/lab.yaml"),
    ],
)
def test_the_bundled_files_fit_their_schemas_and_a_wrong_key_does_not(kind, pattern):
    validator = Draft202012Validator(schema(kind))
    contents = [YAML(typ="safe").load(path) for path in ROOT.glob(pattern)]
    assert contents
    for content in contents:
        validator.validate(content)
    assert not validator.is_valid(contents[0] | {"colour": "red"})
