"""How far the times that a real LSL inlet receives are from those in the recording.

    python -m benchmarks.lsl

liblsl talks on every interface, so this moves itself into a network namespace that has nothing but
loopback. That takes Linux and `unshare`. Without one it exits with status 77, and starts nothing.
"""

import fcntl
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

NO_NAMESPACE = 77
_ISOLATED = ["unshare", "--map-root-user", "--net"]
_SET_FLAGS, _UP = 0x8914, 0x1
_CONFIGURATION = """
[multicast]
ResolveScope = machine
MachineAddresses = {127.0.0.1}
[ports]
IPv6 = disable
[log]
level = -2
"""


def measure(folder: Path) -> dict[str, object]:
    (folder / "lsl_api.cfg").write_text(_CONFIGURATION)
    os.environ["LSLAPICFG"] = str(folder / "lsl_api.cfg")
    import pylsl

    import nodalong
    from nodalong.core.actions import Progress, Say
    from nodalong.core.cues import Cue
    from nodalong.core.decisions import Command, Outcome
    from nodalong.core.percepts import Face, Observation
    from nodalong.hardware.lsl import outlets_named

    inlets, rates = {}, []
    for part in outlets_named("nodalong").outlets:
        (found,) = pylsl.resolve_byprop("name", f"nodalong-{part}", timeout=20)
        rates.append(found.nominal_srate())
        inlets[part] = pylsl.StreamInlet(found)
        inlets[part].open_stream(20)
    person = {"route": "stand", "population": "still", "reactions": [{"at": 1, "do": "nod"}]}
    parts = {"sensors": {"camera": "simulated-camera"}, "people": [person], "lsl": True}
    dialog = nodalong.Dialog(steps=["Grüezi.", {"wait": 1.5}])
    done = nodalong.run(dialog, rig=nodalong.RigFile(**parts), out=folder, aloud=False)
    recording = nodalong.Recording(done.recording)
    lines = {each.action_id for each in recording.items(Command) if isinstance(each.action, Say)}
    faces = [p for seen in recording.items(Observation) for p in seen.percepts if type(p) is Face]
    wanted = {
        "head": [face.time for face in faces],
        "cues": [cue.start for cue in recording.items(Cue)],
        "lines": [each.time for each in recording.items(Progress) if each.action_id in lines],
        "phases": [0.0, *(each.time for each in recording.items(Outcome))],
    }
    got, errors = defaultdict(list), []
    for part, inlet in inlets.items():
        stamps = []
        while (sample := inlet.pull_sample(0.5))[0] is not None:
            got[part].append(sample[0][0])
            stamps.append(sample[1] - recording.header.anchor.monotonic_s)
        errors += [min(abs(stamp - time) for stamp in stamps) for time in wanted[part]]
    heads = len(got.pop("head"))
    figures = {"events": len(errors), "worst_ms": 1000 * max(errors), "nominal_rates": rates}
    return figures | {"faces": len(faces), "head_samples": heads, **got}


def main() -> int:
    if "--inside" not in sys.argv:
        if not shutil.which("unshare") or subprocess.run([*_ISOLATED, "true"]).returncode:
            return NO_NAMESPACE
        return subprocess.run(
            [*_ISOLATED, sys.executable, "-m", "benchmarks.lsl", "--inside"]
        ).returncode
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        return NO_NAMESPACE
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(measure(Path(folder)), ensure_ascii=False))
    return 0


if __name__ == "__main__":
    sys.exit(main())
