"""Where the robot's attention is, as the dialog, the gaze and the interpreter all need to know."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from nodalong.core.geometry import Point


@dataclass(slots=True)
class Focus:
    """One trial's focus. It follows from decisions alone, so a replay reaches it again."""

    held: bool = False  # A `look` step has taken the gaze off the people,
    target: Point | None = None  # and put it here. None is straight ahead.
    aim: Point | None = None  # Where the head was last sent.
    coming: Point | None = None  # Someone who is walking up to join the partner.
    asking: bool = False
    addressee: int | None = None  # A member of the party who is to be the partner for now.
    open_floor: bool = False  # Any member of the party may answer.

    @contextmanager
    def question(self, open_floor: bool = False) -> Iterator[None]:
        before = self.asking, self.open_floor
        self.asking, self.open_floor = True, open_floor
        try:
            yield
        finally:
            self.asking, self.open_floor = before

    def release(self) -> None:
        self.held = self.asking = self.open_floor = False
        self.addressee = None
