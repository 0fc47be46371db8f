"""The robot's manner: how it carries out whatever a dialog, a protocol or a wizard asks for."""

from msgspec.structs import replace
from pydantic import Field

from nodalong.core.actions import Action, Gesture, Say
from nodalong.files.strict import Strict

_SLOWEST, _FASTEST = 0.5, 2.0  # As for a dialog's own speed and pitch.


class Manner(Strict):
    """Changes every action alike, so that one dialog can serve several conditions."""

    speed: float = Field(
        default=1.0, ge=_SLOWEST, le=_FASTEST, description="Times each line's own."
    )
    pitch: float = Field(
        default=1.0, ge=_SLOWEST, le=_FASTEST, description="Times each line's own."
    )
    gestures: bool = Field(default=True, description="Whether the robot makes its gestures.")

    def applied(self, action: Action) -> Action | None:
        """The action in this manner, or None if it is left out."""
        if isinstance(action, Say) and (self.speed, self.pitch) != (1, 1):
            speed, pitch = (
                min(max(ratio, _SLOWEST), _FASTEST)
                for ratio in (action.speed * self.speed, action.pitch * self.pitch)
            )
            return replace(action, speed=speed, pitch=pitch)
        return None if isinstance(action, Gesture) and not self.gestures else action

    def amended(self, other: "Manner") -> "Manner":
        """With the keys that `other` changes from their defaults."""
        return self.model_copy(update=other.model_dump(exclude_defaults=True))
