"""Whether the participant's page is served, and whether a tablet or browser has it open."""

import time

from nodalong.core.errors import NodalongError
from nodalong.core.rig import Robot
from nodalong.rigs.doctor.check import Check, failed, judged
from nodalong.rigs.rig_file import RigFile, ScreenEntry
from nodalong.rigs.screen import open_screen, page_of

_TABLET_S = 5.0


def check_screen(rig: RigFile, entry: ScreenEntry, robot: Robot) -> Check:
    try:
        open_screen(rig, robot, ())
    except NodalongError as error:
        return failed("screen", error, "Check its entry in the rig file.")
    page = page_of(entry)
    if entry.kind == "browser":
        return Check("screen", "ok", f"served on {entry.host}. Each run prints its link")
    deadline = time.monotonic() + _TABLET_S
    while not page.connected and time.monotonic() < deadline:
        time.sleep(0.05)
    found = (
        f"the tablet has {'opened' if page.connected else 'not opened'} the page on {entry.host}"
    )
    remedy = "Join the tablet's own Wi-Fi to this network, and give this computer's `host`."
    return judged("screen", found, remedy, warn=not page.connected)
