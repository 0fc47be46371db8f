import json
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest

import nodalong
from nodalong.core.decisions import Outcome, SensorState
from nodalong.core.inbox import SensorEnded
from nodalong.core.profile import PEPPER
from nodalong.core.samples import ColorFrame, ThermalFrame
from nodalong.reports.monitor import Monitor
from nodalong.rigs.building import simulate
from nodalong.rigs.rig_file import World


def asking(state):
    return "glance" in state and state["glance"]["phase"] == "respond"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_trial_in_order(study, client_of, number):
    nodalong.enroll(study, {"hand": "left"}, consent=True)
    command = [sys.executable, "-m", "nodalong", "console", study, "--port", "0", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            client = client_of(process.stdout.readline().strip())
            assert client.origin.startswith("http://127.0.0.1:")
            client.do("start", participant="P01")
            client.state_when(lambda state: state["state"] == "running")
        finally:
            process.send_signal(number)
    assert process.returncode == 0
    recording = nodalong.Recording(next(study.rglob("*.mcap")))
    assert recording.complete and recording.summary.outcome == "stopped"
    assert nodalong.study_status(study).participants[0].next.name == "trial-01"


def test_a_played_person_is_perceived_while_a_browser_hangs(study, tmp_path, client_of):
    (tmp_path / "runs").mkdir()
    person = {"route": "stand", "reactions": [{"question": True, "do": "shake"}]}
    rig = nodalong.RigFile(
        sensors={"ears": "simulated-ears", "c": "simulated-camera"}, people=[person]
    )
    options = nodalong.RunOptions(study / "ready.yaml", rig)
    with nodalong.serve_console(tmp_path / "runs", options=options) as serving:
        client = client_of(serving.url)
        host = client.origin.removeprefix("http://")
        with socket.create_connection(host.split(":")) as hung:
            asked = f"GET /live?token={client.token} HTTP/1.1\r\nHost: {host}\r\n\r\n"
            hung.sendall(asked.encode() * 20 + b"GET /sta")
            assert client.do("inject", kind="cue", value="nod").status == 400
            assert client.do("start", played="on").status == 200
            assert "still running" in client.do("start").text
            client.state_when(asking)
            for kind, value in [("cue", "wink"), ("stop", ""), ("say", " "), ("say", "x" * 501)]:
                assert client.do("inject", kind=kind, value=value).status == 400
            assert "run-001" in client.get("/review").text  # These two come from a second process.
            assert "no recording" in client.get("/review/trial", recording="none.mcap").text
            client.do("play", kind="words", value="yes")
            lines = client.state_when(lambda state: state["state"] == "over")["glance"]["lines"]
        assert "Review it" in client.get("/panel").text
    assert "operator" not in [who for _, who, _ in lines]
    [outcome] = nodalong.Recording(tmp_path / "runs" / "run-001.mcap").items(Outcome)
    assert outcome.variables["answer"] == "yes"


def test_a_pause_at_once_ends_the_take_and_frees_the_participant(study, client):
    assert "consent" in json.loads(client.do("enrol", **{"answer:hand": "left"}).text)["error"]
    client.do("enrol", consent="yes", **{"answer:hand": "left"})
    client.do("start", participant="P01")
    client.do("pause", participant="P01", reason="Fire drill")
    panel = client.get("/panel").text
    assert "Paused. Next" in panel and "stopped: Fire drill" in panel
    assert nodalong.withdraw(study, "P01").participant == "P01"


def test_a_changed_design_waits_for_a_reason(study, recorded, client):
    (study / "ready.yaml").write_text("steps: [{say: Hello.}]")
    assert client.do("start", participant="P01").status == 400
    assert 'data-do="amend"' in client.get("/panel", participant="P01").text
    assert client.do("amend", participant="P01", reason="Shorter").status == 200
    assert nodalong.open_study(study).designs[-1].reason == "Shorter"


def test_the_monitor_pictures_every_view_once_and_tells_of_a_frozen_sensor():
    setup, lens = simulate(World([]), 0, "percepts"), PEPPER.camera
    monitor, shape = Monitor(setup), (lens.height, lens.width)
    colour, depth = np.zeros((*shape, 3), np.uint8), np.full((24, 32), 900, np.uint16)
    setup.newest["camera"] = ColorFrame("camera", 1.0, lens, colour, depth)
    setup.newest["thermal"] = ThermalFrame("thermal", 1.0, lens, np.full(shape, 30, np.float32))
    monitor(30, SensorState(1.0, "camera", "frozen"))
    monitor(30, SensorEnded("kinect", 1.0, "unplugged"))
    monitor.end()
    glance = monitor.glance()
    assert [each.kind for each in glance.pictures] == ["camera", "depth", "thermal"]
    failing = {each.sensor: each.state for each in glance.health if each.state != "working"}
    assert failing == {"camera": "frozen", "kinect": "lost"}
    again = monitor.glance(len(glance.lines), 0, pictured=1.0)
    assert glance.lines and not (again.lines or again.pictures)
