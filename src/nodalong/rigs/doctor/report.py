"""The file that a lab can send on. It holds figures and names, and no text that a check quoted."""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from nodalong.core.errors import NodalongError
from nodalong.files.output import write_output
from nodalong.rigs.devices import profile_of
from nodalong.rigs.doctor.check import Check
from nodalong.rigs.doctor.pepper import survey
from nodalong.rigs.rig_file import RigFile


def write_report(path: Path, rig: RigFile, checks: Sequence[Check], facts: dict[str, Any]) -> None:
    """What a check found may quote an address or a path, so only its status is kept."""
    robot = facts.get("robot", {})
    if rig.robot.kind == "pepper":
        try:
            robot = survey(str(rig.robot.url), profile_of(rig.robot)) | robot
        except NodalongError:
            robot |= {"services": None}  # The checks have said why.
    report = {
        "format_version": 1,
        "nodalong": version("nodalong"),
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "checks": [{"name": check.name, "status": check.status} for check in checks],
        "sensors": facts.get("sensors", {}),
        "robot": robot,
    }
    write_output(path, msgspec.json.format(msgspec.json.encode(report, enc_hook=float)) + b"\n")
