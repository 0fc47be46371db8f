"""Taking a robot from its autonomous life, and giving it back."""

import json
import logging
from contextlib import suppress
from typing import Any

from nodalong.core.errors import DeviceError
from nodalong.hardware.pepper.link import SLOW_CALL_S, CallRefused, PepperLink, Unavailable

log = logging.getLogger(__name__)

# What is owed is noted on the robot, so that the next trial can settle it after a crash.
_NOTE = "nodalong/Owed"
_ABILITIES = (
    "BasicAwareness",
    "BackgroundMovement",
    "ListeningMovement",
    "SpeakingMovement",
    "AutonomousBlinking",
)
# Each is a method, with a gap for get or set, and the name that it takes.
_SWITCHES = [
    *(("ALAutonomousLife.{}AutonomousAbilityEnabled", ability) for ability in _ABILITIES),
    *(
        (f"ALMotion.{{}}{habit}Enabled", chain)
        for habit in ("Breath", "IdlePosture")
        for chain in ("Head", "Arms", "Legs")
    ),
]
_SET_STATE = "ALAutonomousLife.setState"


class Autonomy:
    """Life is disabled outright. Left solitary, it would start its own dialog on seeing a face,
    and switch awareness back on, which turns Pepper's base."""

    def __init__(self, link: PepperLink) -> None:
        self._link = link
        self._owed: list[list[Any]] = []

    def take(self) -> None:
        link = self._link
        state = self._ask("ALAutonomousLife.getState")
        if state == "safeguard":
            raise DeviceError(
                "the robot is in its safeguard state, after a fall, a push or overheating. "
                "Stand it up, let it cool, and try again."
            )
        living = state in ("solitary", "interactive")
        self._owed = (not living and self._noted()) or self._as_found(living)
        link.call("ALMemory.insertData", _NOTE, json.dumps(self._owed))
        if living:
            link.call(_SET_STATE, "disabled", deadline=SLOW_CALL_S)
        for method, name in _SWITCHES:
            if self._ask(method.format("get"), name):
                link.call(method.format("set"), name, False)
        if not link.call("ALMotion.robotIsWakeUp"):
            log.info("Waking the robot, which takes some seconds.")
        link.call("ALMotion.wakeUp", deadline=SLOW_CALL_S)
        if not link.call("ALMotion.robotIsWakeUp"):
            raise DeviceError("the robot will not wake. Check its emergency button and its motors.")

    def give_back(self) -> None:
        owed, self._owed = self._owed, []
        if owed and self._link.settle(*owed):
            self._link.settle(["ALMemory.insertData", _NOTE, "[]"])
        elif owed:
            log.warning("The robot's autonomy was not given back. The next trial will do so.")

    def _as_found(self, living: bool) -> list[list[Any]]:
        """The calls that restore it. A change of state resets the switches, so it comes first."""
        calls: list[list[Any]] = [[_SET_STATE, "solitary"]] if living else []
        for method, name in _SWITCHES:
            if (on := self._ask(method.format("get"), name)) is not None:
                calls.append([method.format("set"), name, on])
        if not living and not self._link.call("ALMotion.robotIsWakeUp"):
            calls.append(["ALMotion.rest"])
        return calls

    def _noted(self) -> list[list[Any]]:
        """Anyone can write to the robot's memory, so only calls that could be owed are taken."""
        possible: list[list[Any]] = [[_SET_STATE, "solitary"], ["ALMotion.rest"]]
        possible += [[m.format("set"), name, on] for m, name in _SWITCHES for on in (False, True)]
        with suppress(CallRefused, RecursionError, TypeError, ValueError):
            noted = json.loads(self._link.call("ALMemory.getData", _NOTE))
            return [call for call in noted if call in possible]
        return []

    def _ask(self, method: str, *arguments: Any) -> Any:
        with suppress(Unavailable):
            return self._link.call(method, *arguments)
