"""Studies with items, and with a wizard."""

import csv
import json

import pytest
from PIL import Image

import nodalong
from nodalong.studies.study import Study

PANEL = {
    "panel": {
        "Finish": {"key": "e", "end": "completed"},
        "Greet": {"key": "1", "say": "Hello.", "gesture": "wave"},
        "Rules": {"key": "2", "show": "Be kind"},
    }
}


def study_of(folder, **keys):
    study = {"participants": 2, "trials": 2, "conditions": ["a", "b"], **keys}
    (folder / "study.yaml").write_text(json.dumps(study))
    (folder / "panel.yaml").write_text(json.dumps(PANEL))
    return folder


def exported(folder, name):
    nodalong.enroll(folder, {}, consent=True)
    with nodalong.open_visit(folder, "P01") as visit:
        assert [visit.run_next().facts.outcome for _ in range(2)] == ["completed"] * 2
    nodalong.export_study(folder, jobs=1)
    (path,) = folder.rglob(name)
    return list(csv.DictReader(path.read_text().splitlines()))


def test_a_study_with_no_dialog_is_rehearsed_and_its_inputs_are_exported(tmp_path):
    rows = exported(study_of(tmp_path, wizard="panel.yaml"), "operator.csv")
    assert [row["value"] for row in rows] == ["Greet", "Rules", "Finish"] * 2
    assert all(0 <= float(row["delay_s"]) < 0.1 for row in rows if row["value"] != "Finish")
    assert 2 < float(rows[1]["reaction_s"]) < 4  # From the end of the greeting.


def test_each_item_is_a_row_of_the_export(tmp_path):
    rows = exported(study_of(tmp_path, dialog="quiz", protocol="conversation"), "items.csv")
    assert [row["trial"] + row["row"] for row in rows] == ["11", "12", "13", "21", "22", "23"]
    for row in rows:
        assert (row["participant"], row["how"], row["question"]) == ("P01", "touch", row["prompt"])
        assert row["correct"] == ("yes" if row["answer"] == row["right"] else "no")
        assert 0.5 < float(row["response_s"]) < 8


def test_a_panel_joins_the_dialog_and_a_bystander_never_inherits_a_trial(tmp_path):
    study = Study(study_of(tmp_path, wizard="panel.yaml", dialog="greeting"))
    plan = study.plan(study.slots(["a"])[0], 0, {})
    assert plan.dialog.steps and list(plan.dialog.panel) == ["Finish", "Greet", "Rules"]
    assert plan.settings.interpreter.largest_party == 1


def test_a_picture_that_a_condition_names_must_exist(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    shows = {"variables": {"art": "a.png"}, "steps": [{"show": {"picture": "{art}"}}]}
    (tmp_path / "d.yaml").write_text(json.dumps(shows))
    conditions = {"a": {}, "b": {"variables": {"art": "b.png"}}}
    with pytest.raises(nodalong.InputError, match=r"b\.png"):
        Study(study_of(tmp_path, dialog="d.yaml", conditions=conditions))
