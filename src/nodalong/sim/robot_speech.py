"""The robot's own speech, which every microphone in the room also picks up."""

from typing import NamedTuple


class RobotLine(NamedTuple):
    text: str
    start: float
    end: float


class RobotSpeechLog:
    """A `Listener` that only keeps the robot's lines."""

    def __init__(self) -> None:
        self.lines: list[RobotLine] = []

    def hear(self, text: str, start: float, end: float) -> None:
        self.lines.append(RobotLine(text, start, end))

    def hear_cut(self, time: float) -> None:
        self.lines[-1] = self.lines[-1]._replace(end=time)

    def see(self, gesture: str, start: float, end: float) -> None:
        """Its motors are not simulated as sound."""
