import json

import pytest

import nodalong


def test_with_no_rig_the_machine_is_checked(cli):
    done = cli("doctor", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"]) == (0, True)
    assert {"assets", "models", "disk", "dialog"} <= {check["name"] for check in report["checks"]}


def test_every_problem_is_found_at_once_and_has_a_remedy(rig, tmp_path):
    path = rig(
        "sensors:\n"
        "  gone: parts.py:unplugged\n"
        "  good: parts.py:Noise\n"
        "  slow: {kind: parts.py:Noise, options: {rate: 5}}\n"
        "  stuck: {kind: parts.py:Noise, options: {frozen: [0, 99]}}\n"
    )
    (tmp_path / "file").touch()
    found = nodalong.doctor(rig=path, out=tmp_path / "file" / "runs", seconds=1)
    failures = {check.name: check for check in found.checks if check.status == "fail"}
    assert (found.ok, failures.keys()) == (False, {"disk", "gone", "slow", "stuck"})
    assert (
        "5.0 a second" in failures["slow"].found and "too slow for nods" in failures["slow"].found
    )
    assert (failures["gone"].found, failures["gone"].remedy) == ("it is unplugged", "Plug it in.")
    assert all(check.remedy for check in found.checks if check.status != "ok")


def test_a_robot_is_asked_for_its_version_battery_and_the_dialogs_language():
    pytest.importorskip("qi")
    with nodalong.standin() as serving:
        dialog = nodalong.Dialog(language="cy", steps=["Shwmae."])
        found = nodalong.doctor(dialog, rig=nodalong.RigFile(robot=serving.url))
    checks = {check.name: check for check in found.checks}
    assert "NAOqi 2.5" in checks["robot"].found
    assert checks["robot clock"].found.startswith("offset corrected to within ")
    assert [checks[name].status for name in ("battery", "speech")] == ["ok", "fail"]
