import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest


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
