"""Autonomous life, the LEDs, and what the robot says about itself."""

import threading
from typing import Literal, TypeAlias, get_args

from nodalong.sim.standin.motion import ALMotion

Ability: TypeAlias = Literal[
    "AutonomousBlinking",
    "BackgroundMovement",
    "BasicAwareness",
    "ListeningMovement",
    "SpeakingMovement",
]
Group: TypeAlias = Literal["FaceLeds", "EarLeds", "ChestLeds", "AllLeds"]
_WHITE = 0xFFFFFF


class ALAutonomousLife:
    """The robot's own behaviour.

    It starts solitary, as a robot does. Its abilities are only switches: they move nothing.
    """

    def __init__(self, motion: ALMotion) -> None:
        self.state = "solitary"
        self.abilities: set[str] = set(get_args(Ability))
        self._motion = motion

    def getState(self) -> str:
        return self.state

    def setState(self, state: Literal["solitary", "interactive", "safeguard", "disabled"]) -> None:
        if (self.state, state) == ("interactive", "solitary"):
            raise ValueError("life cannot be sent from interactive to solitary")
        self.state = state
        if state in ("solitary", "interactive"):
            self.abilities = set(get_args(Ability))
            self._motion.wakeUp()
        else:
            self.abilities = {"SpeakingMovement"}
            self._motion.rest()

    def getAutonomousAbilityEnabled(self, name: Ability) -> bool:
        return name in self.abilities

    def setAutonomousAbilityEnabled(self, name: Ability | Literal["All"], on: bool) -> None:
        names = set(get_args(Ability)) if name == "All" else {name}
        self.abilities = self.abilities | names if on else self.abilities - names


class ALBasicAwareness:
    def __init__(self, life: ALAutonomousLife) -> None:
        self._life = life

    def isEnabled(self) -> bool:
        return self._life.getAutonomousAbilityEnabled("BasicAwareness")

    def setEnabled(self, on: bool) -> None:
        self._life.setAutonomousAbilityEnabled("BasicAwareness", on)


class ALLeds:
    def __init__(self, closing: threading.Event) -> None:
        self.eyes = _WHITE
        self._closing = closing

    def fadeRGB(self, group: Group, *rest: int | float) -> None:
        """Takes 0x00RRGGBB and seconds, or red, green, blue and seconds."""
        match rest:
            case (int(color), seconds) if 0 <= color <= _WHITE and seconds >= 0:
                pass
            case (red, green, blue, seconds) if min(rest) >= 0 and max(red, green, blue) <= 1:
                color = round(255 * red) << 16 | round(255 * green) << 8 | round(255 * blue)
            case _:
                raise ValueError("it takes 0x00RRGGBB, or three levels from 0 to 1, then seconds")
        self._light(group, color)
        self._closing.wait(seconds)

    def reset(self, group: Group) -> None:
        self._light(group, _WHITE)

    def _light(self, group: Group, color: int) -> None:
        if group in ("FaceLeds", "AllLeds"):
            self.eyes = color


class ALBehaviorManager:
    """A few of the animations that Pepper comes with. Each is the same wave of an arm here."""

    def __init__(self, motion: ALMotion) -> None:
        self.running: set[str] = set()
        self._motion = motion

    def getInstalledBehaviors(self) -> list[str]:
        names = "Hey_1", "Yes_1", "No_1", "BowShort_1"
        return [f"animations/Stand/Gestures/{name}" for name in names]

    def isBehaviorInstalled(self, name: str) -> bool:
        return name in self.getInstalledBehaviors()

    def runBehavior(self, name: str) -> None:
        if not self.isBehaviorInstalled(name):
            raise ValueError(f"{name} is not installed")
        self.running.add(name)
        try:
            self._motion.angleInterpolation("RShoulderPitch", [0.3, 1.2], [0.8, 1.6], True)
        finally:
            self.running.discard(name)

    def stopBehavior(self, name: str) -> None:
        if name in self.running:
            self._motion.killTasksUsingResources(["RShoulderPitch"])


class ALSystem:
    def __init__(self, version: str) -> None:
        self._version = version

    def systemVersion(self) -> str:
        return f"{self._version}.0-standin"

    def robotName(self) -> str:
        return "standin"


class ALBattery:
    def getBatteryCharge(self) -> int:
        return 100
