"""What a study file says about its analysis and its rehearsal."""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BeforeValidator, Field

from nodalong.files.strict import Strict
from nodalong.files.yaml import validated
from nodalong.rigs.conversing import LanguageModelEntry
from nodalong.sim.people.populations import Population
from nodalong.sim.people.script import PersonScript

Share: TypeAlias = Annotated[float, Field(ge=0, le=1)]
Effects: TypeAlias = dict[str, dict[str, Annotated[float, Field(ge=-10, le=10)]]]


def _listed(given: Any) -> Any:
    return [name for name in given.split(",") if name.strip()] if isinstance(given, str) else given


class AnalysisSettings(Strict):
    primary: Annotated[tuple[str, ...], BeforeValidator(_listed)] = Field(
        default=(),
        description="The measures that the hypotheses are about. Others are exploratory.",
    )
    hypotheses: tuple[str, ...] = Field(default=(), description="For the preregistration sheet.")
    failed_checks: int = Field(
        default=0, ge=0, description="Someone who fails more attention checks is left out."
    )
    least_seen: Share = Field(
        default=0.2, description="Behaviour is measured if the person was seen for this share."
    )
    dropout: float = Field(default=0.0, ge=0, le=0.9, description="The share expected to be lost.")
    label: Literal["instructed", "self_reported", "confirmed"] = "instructed"
    methods: dict[str, dict[str, str] | None] = Field(
        default={}, description="Each with its options."
    )
    baseline: bool = Field(
        default=False, description="Measure each trial against the baseline walk."
    )
    compare: dict[str, Share] = Field(
        default={}, description="Published accuracies to show beside them."
    )


class Rehearsal(Strict):
    people: dict[Population, Annotated[float, Field(gt=0)]] = Field(
        default={"typical": 1}, min_length=1, description="Kinds of people, in proportion."
    )
    cast: tuple[PersonScript, ...] = Field(
        default=(), description="The participant, then any others. By default the rig's `people`."
    )
    free_speech: bool = Field(
        default=False, description="Without a rig, whether to rehearse with a speech recogniser."
    )
    language_model: LanguageModelEntry | None = Field(
        default=None, description="As in a scenario. The rig's own is never called in a rehearsal."
    )
    mishaps: Share = 0.0
    unmoved: Share = Field(
        default=0.0, description="The chance that an induction leaves someone neutral."
    )
    effects: Effects = Field(
        default={}, description="For each measure, the levels that shift it, and by how many SDs."
    )
    correlation: float = Field(
        default=0.5, ge=0, le=0.99, description="Between two trials of one person."
    )


def checked_effects(effects: Effects | None) -> Effects:
    """Those given in place of the study file's."""
    return validated({"effects": effects}, Rehearsal, "--effect").effects
