"""The qi library, and the events that nodalong raises on a robot."""

import os
import platform
import sys
from importlib import import_module
from typing import Any

from nodalong.core.errors import MissingExtraError, NodalongError

# Events in ALMemory, for anything on the robot that follows a trial. The stand-in's people do.
TRIAL_EVENT = "nodalong/Trial"  # ready, started or ended
GESTURE_EVENT = "nodalong/Gesture"  # [name, seconds]

_BUILDS = {("linux", "x86_64", (3, 11)), ("linux", "x86_64", (3, 12)), ("darwin", "arm64", (3, 12))}


def load_qi() -> Any:
    """The qi module, with its log switched off because it goes to standard output."""
    # Each blocking call to the stand-in holds a thread, and qi adds only two a second.
    for setting in ("QI_EVENTLOOP_THREAD_COUNT", "QI_EVENTLOOP_MIN_THREADS"):
        os.environ.setdefault(setting, "16")
    try:
        qi = import_module("qi")
    except ImportError:
        raise _lacking_qi(sys.platform, platform.machine(), sys.version_info[:2]) from None
    qi.logging.setLevel(qi.logging.SILENT)
    return qi


def _lacking_qi(system: str, machine: str, python: tuple[int, int]) -> NodalongError:
    if (system, machine, python) in _BUILDS:
        return MissingExtraError("Pepper, or its stand-in,", "pepper")
    return NodalongError(
        f"Pepper's library, qi, has no build for Python {python[0]}.{python[1]} on {system} "
        f"({machine}). Install nodalong with its pepper extra under Python 3.11 or 3.12 on Linux "
        "(x86-64), or under Python 3.12 on a Mac with Apple silicon."
    )
