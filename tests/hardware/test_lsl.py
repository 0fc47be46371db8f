import json
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

import nodalong
from nodalong.api.live import plan_for
from nodalong.core.inbox import OperatorInput
from nodalong.hardware.lsl import LslTrial
from nodalong.rigs.building import build
from nodalong.rigs.doctor import machine
from nodalong.runtime.loop import run_trial


@pytest.mark.skipif(not find_spec("pylsl") or sys.platform != "linux", reason="pylsl on Linux")
def test_a_real_inlet_gets_each_event_at_its_own_time():
    """liblsl is never loaded here: the script starts it where there is nothing but loopback."""
    words, root = [sys.executable, "-m", "benchmarks.lsl"], Path(__file__).parents[2]
    done = subprocess.run(words, cwd=root, capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip("there is no network namespace with loopback alone")
    assert done.returncode == 0, done.stderr
    got = json.loads(done.stdout)
    assert got["worst_ms"] < 1 and got["nominal_rates"] == [0] * 4
    assert got["lines"][:2] == ["say/start/Grüezi.", "say/end/Grüezi."]
    assert (got["phases"][0], got["phases"][-1]) == ("trial/start", "outcome/completed")
    assert got["cues"][0].startswith("arrive/start/") and got["head_samples"] == got["faces"] > 0


@pytest.mark.parametrize("transcripts", [True, False])
def test_the_streams_carry_no_words_that_the_recording_withholds(tmp_path, transcripts):
    sent = []
    outlet = SimpleNamespace(push_sample=lambda values, time: sent.append(str(values[0])))
    outlets = dict.fromkeys(("phases", "lines", "cues", "head"), outlet)
    (settings := tmp_path / "settings.yaml").write_text(f"transcripts: {transcripts}")
    broadcast = SimpleNamespace(watcher=lambda zero: LslTrial(outlets, zero))
    person = {"route": "stand", "population": "still"}
    rig = nodalong.RigFile(sensors={"camera": "simulated-camera"}, people=[person])
    setup = replace(build(rig, seed=0, paced=True), broadcast=broadcast)
    setup.inbox.put(OperatorInput(0.0, "say", "Priya!"))
    run_trial(setup, plan_for(nodalong.Dialog(steps=["Hi."]), "conversation", settings, 0))
    assert "say/start/Hi." in sent
    assert any("Priya" in each for each in sent) == transcripts


@pytest.mark.parametrize("installed", [True, False])
def test_doctor_fails_a_rig_that_asks_for_lsl_without_it(tmp_path, monkeypatch, installed):
    monkeypatch.setattr(machine, "find_spec", lambda module: installed)
    found = nodalong.doctor(rig=nodalong.RigFile(lsl=True), out=tmp_path)
    assert [c.status for c in found.checks if c.name == "lsl"] == ["ok" if installed else "fail"]
