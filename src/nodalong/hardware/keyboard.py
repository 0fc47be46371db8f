"""Playing the person from the keyboard."""

import select
import sys
import threading
import time
from collections.abc import Iterable

from nodalong.core.clock import Clock
from nodalong.core.cues import CUE_KINDS, CueKind
from nodalong.core.inbox import Inbox, OperatorInput

KEYS: dict[str, CueKind] = {
    "y": "nod",
    "n": "shake",
    "s": "smile",
    "t": "tilt",
    "u": "head_up",
    "d": "head_down",
    "a": "look_away",
    "l": "leave",
}
HELP = (
    "Play the person: type a letter or some words to say, then Enter.\n  "
    + ", ".join(f"{key} {cue.replace('_', ' ')}" for key, cue in KEYS.items())
    + ", q quit"
)
APPROVAL_HELP = "Type + and Enter to approve a generated line, or - to reject it."


def take_keys(lines: Iterable[str], clock: Clock, inbox: Inbox, arrives: bool = True) -> None:
    """Each typed line is what the person does next. With `arrives`, they are there at once."""

    def read() -> None:
        for line in lines:
            if typed := line.strip():
                inbox.put(_input_for(typed, clock.stamp()))

    if arrives:
        inbox.put(OperatorInput(0.0, "cue", "arrive"))
    # Started from the clock, so that no key is stamped before the trial has begun.
    reader = threading.Thread(target=read, name="keyboard", daemon=True)
    clock.timeout(0.1).callbacks.append(lambda _: reader.start())


def typed_line(wait: float = 0.0) -> str | None:
    """A line from the terminal, if one comes in time. No reader stays behind to take the next."""
    if sys.platform == "win32":
        import msvcrt

        until = time.monotonic() + wait
        while not msvcrt.kbhit() and time.monotonic() < until:
            time.sleep(0.05)
        return msvcrt.getwche() if msvcrt.kbhit() else None
    ready, _, _ = select.select([sys.stdin], [], [], wait)
    return (sys.stdin.readline() or None) if ready else None


def verdict_in(typed: str, now: float) -> OperatorInput | None:
    if typed.strip() not in ("+", "-"):
        return None
    return OperatorInput(now, "approve" if "+" in typed else "reject")


def _input_for(typed: str, now: float) -> OperatorInput:
    name = typed.casefold().replace(" ", "_")
    if name == "q":
        return OperatorInput(now, "stop")
    if name in KEYS or name in CUE_KINDS:
        return OperatorInput(now, "cue", KEYS.get(name, name))
    return verdict_in(typed, now) or OperatorInput(now, "words", typed)
