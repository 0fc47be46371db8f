"""The settings of the behaviors, as `--settings FILE` gives them."""

from pydantic import Field

from nodalong.behaviors.interpreter.settings import InterpreterSettings
from nodalong.behaviors.manner import Manner
from nodalong.files.yaml import Strict


class Settings(Strict):
    interpreter: InterpreterSettings = Field(default_factory=InterpreterSettings)
    variables: dict[str, str] = Field(default={}, description="Starting values for the dialog.")
    manner: Manner = Field(default_factory=Manner, description="The voice and gestures.")
    sensor_timeout_s: float = Field(
        default=2.0, gt=0, description="A longer silence is a lost sensor."
    )
    frozen_timeout_s: float = Field(
        default=6.0, gt=0, description="And so is a longer frozen picture."
    )
    transcripts: bool = Field(default=True, description="Store what people say, as text.")
    longest_trial_s: float = Field(default=3600.0, gt=0)


def amended(settings: Settings, given: Settings) -> Settings:
    """What `given` names is changed, and the rest stays as it was."""
    thresholds = {
        name: value
        for name, value in given.interpreter
        if name in given.interpreter.model_fields_set
    }
    changes = {name: value for name, value in given if name in given.model_fields_set}
    changes["interpreter"] = settings.interpreter.model_copy(update=thresholds)
    changes["variables"] = settings.variables | given.variables
    return settings.model_copy(update=changes)
