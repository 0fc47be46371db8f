"""The interpreter's thresholds, in metres and seconds unless named `_deg`.

The timing of nods follows Kihara et al. (2016). The other defaults are guesses.
"""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from nodalong.behaviors.interpreter.table import MeaningTable, load_table
from nodalong.core.percepts import SMILE_THRESHOLD
from nodalong.files.yaml import Strict

Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(gt=0, le=1)]


class InterpreterSettings(Strict):
    meanings: MeaningTable = Field(
        default_factory=lambda: load_table("default"),
        description="default, turkish, a YAML file, or the table itself.",
    )

    nod_deg: Positive = Field(default=2.7, description="The smallest nod.")
    swing_deg: Positive = Field(default=0.8, description="The smallest of repeated swings.")
    noise_margin: Positive = Field(
        default=4.5, description="How many times the noise a swing must be."
    )
    nod_period: Positive = Field(default=0.5, description="The slowest cycle of a tiny nod.")
    longest_period: Positive = Field(default=1.2, description="The slowest cycle of any gesture.")
    walking_speed: Positive = Field(
        default=0.35, description="Above this, small swings are the gait's."
    )
    longest_gap: Positive = Field(
        default=0.4, description="A longer loss of the face ends a gesture."
    )

    head_up_deg: Positive = Field(
        default=10.0, description="From the resting pose, as are the next three."
    )
    head_down_deg: Positive = 12.0
    tilt_deg: Positive = 9.0
    look_away_deg: Positive = 25.0
    smile: Share = Field(default=SMILE_THRESHOLD, description="The score from which a face smiles.")
    action_unit: Positive = Field(
        default=1.0, description="The rise from rest, on the scale of 0 to 5."
    )
    posture_hold: Positive = Field(
        default=0.4, description="How long a raised, low or tilted head stays."
    )
    look_away_hold: Positive = 0.7
    expression_hold: Positive = Field(
        default=0.2, description="How long a smile or action unit stays."
    )

    notice_distance: Positive = Field(
        default=6.5, description="Someone walking up is a partner from here."
    )
    arrive_distance: Positive = 3.3
    arrive_hold: Positive = Field(
        default=0.3, description="How long someone is seen before they count."
    )
    approach_wait: Positive = Field(
        default=3.0, description="How long arrival waits for a walker to stop."
    )
    attentive_deg: Positive = Field(
        default=50.0, description="How far a new partner may be turned away."
    )
    leave_distance: Positive = 4.0
    retreat_distance: Positive = Field(
        default=1.5, description="Walking this far off is leaving, too."
    )
    leave_unseen: Positive = Field(
        default=3.0, description="How long a partner may be out of sight."
    )
    same_place: Positive = Field(
        default=0.6, description="A new id this near a lost partner is theirs."
    )
    onlooker_wait: float = Field(
        default=6.0, ge=0, description="Before someone who stands back to one side is greeted."
    )
    read_lips: bool = Field(default=True, description="Without it, all words are the partner's.")
    party_gap: Positive = Field(default=1.1, description="Between neighbours in a party.")
    largest_party: int | None = Field(
        default=None, ge=1, le=20, description="8, or in most studies 1."
    )

    @field_validator("meanings", mode="before")
    @classmethod
    def _load(cls, given: Any, info: ValidationInfo) -> Any:
        if isinstance(given, str) and Path(given).suffix and info.context:
            given = info.context["folder"] / given
        return load_table(given) if isinstance(given, str | Path) else given

    @model_validator(mode="after")
    def _leave_beyond_arrival(self) -> Self:
        if self.leave_distance <= self.arrive_distance:
            raise ValueError("leave_distance must be greater than arrive_distance")
        return self
