"""The one YAML file that describes a study."""

from bisect import bisect_right
from itertools import product
from typing import Annotated, Any, Self, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from nodalong.behaviors.manner import Manner
from nodalong.core.emotions import EMOTIONS, Emotion
from nodalong.core.errors import unknown_name
from nodalong.files.strict import Strict, folded, spelled
from nodalong.records.study.entries import Answers
from nodalong.rigs.rig_file import RigFile
from nodalong.runtime.plan import TrialProtocol
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.runtime.settings import Settings
from nodalong.studies.analysis_plan import AnalysisSettings, Rehearsal
from nodalong.studies.forms import Forms, questions_in
from nodalong.studies.schedules.schedule import JOINER, crossed

Seconds: TypeAlias = Annotated[float, Field(ge=0, le=86_400)]
_COLUMNS = ("participant", "trial", "block", "stratum")


class Induction(Strict):
    """What the participant reads, sees or hears before a trial."""

    text: str = ""
    file: str = Field(default="", description="A picture, sound or video.")
    seconds: Seconds = 0.0

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"text": given} if isinstance(given, str) else given


class Condition(Strict):
    emotion: Emotion | None = Field(
        default=None, description="By default its name, if that is an emotion."
    )
    induction: Induction | None = None
    prompt: str | None = Field(default=None, description="In place of the walk-up's.")
    dialog: str | None = Field(default=None, description="In place of the study's.")
    variables: dict[str, str] = Field(default={}, description="Starting values for the dialog.")
    manner: Manner = Field(default=Manner(), description="The robot's voice and gestures.")


def _named(levels: Any) -> Any:
    """Conditions that change nothing may be listed by name alone."""
    if isinstance(levels, str):
        levels = levels.split(",")
    if isinstance(levels, list):
        names = [getattr(name, "text", str(name)).strip() for name in levels]
        return {name: {} for name in crossed([names], "conditions")}
    return {k: v or {} for k, v in levels.items()} if isinstance(levels, dict) else levels


Levels: TypeAlias = Annotated[dict[str, Condition], BeforeValidator(_named)]


class Stratifier(Strict):
    """The levels are answers to the question of the same name, unless they come `from` scores."""

    levels: tuple[str, ...] = Field(min_length=1)
    cuts: dict[str, tuple[float, ...]] = Field(
        default={},
        alias="from",
        description="For each score, where the second and later levels begin.",
    )

    @model_validator(mode="before")
    @classmethod
    def _in_full(cls, given: Any) -> Any:
        if isinstance(given, list):
            return {"levels": [getattr(level, "text", str(level)) for level in given]}
        if not isinstance(given, dict):
            return given
        return {
            key: {k: v if isinstance(v, list | tuple) else [v] for k, v in value.items()}
            if isinstance(value, dict)
            else value
            for key, value in given.items()
        }

    @model_validator(mode="after")
    def _cuts_fit(self) -> Self:
        for score, cuts in self.cuts.items():
            if len(cuts) != len(self.levels) - 1 or list(cuts) != sorted(cuts):
                raise ValueError(f"{score} needs {len(self.levels) - 1} rising cut-off(s)")
        return self

    def level_for(self, answers: Answers) -> str | None:
        """By the first of its scores that is among the answers."""
        for key, cuts in self.cuts.items():
            if (key := spelled(key, answers)) in answers:
                return self.levels[bisect_right(cuts, float(answers[key]))]
        return None


class Questionnaires(Strict):
    enrolment: Forms = ()
    after_trial: Forms = ()
    after_visit: Forms = ()

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        for _, forms in self:
            keys = [folded(key) for form in forms for key in (*form.items, *form.scores)]
            if twice := [key for key in keys if keys.count(key) > 1]:
                raise ValueError(f"two items or scores are called {twice[0]!r}")
        return self


class Record(Strict):
    media: bool = Field(
        default=False, description="Also keep images and sound, which identify people."
    )
    transcripts: bool = Field(default=True, description="Keep what people say, as text.")


class StudyFile(Strict):
    """A study: its conditions, protocol, dialog, rig, what is recorded and its questionnaires."""

    title: str = "Study"
    participants: int = Field(ge=1, le=100_000)
    trials: int = Field(ge=1, le=10_000, description="For each participant.")
    seed: int = Field(default=0, ge=0, lt=2**63)
    conditions: Levels = {}
    factors: dict[str, Levels] = Field(default={}, description="Crossed, in place of `conditions`.")
    within: dict[str, Levels] = Field(default={}, description="The same as `factors`.")
    between: dict[str, Levels] = Field(
        default={}, description="Factors of which each person meets one level, drawn by chance."
    )
    strata: dict[str, Stratifier] = {}
    protocol: TrialProtocol = WalkUp.model_validate({})
    dialog: str = "walk-up"
    wizard: str | None = Field(
        default=None, description="A file with a `panel`. With no `dialog`, it is all there is."
    )
    settings: Settings = Field(default_factory=lambda: Settings.model_validate({}))
    practice: int = Field(default=0, ge=0, le=100)
    baseline: bool = False
    collect_only: int = Field(
        default=0, ge=0, description="The first trials, in which no guess is told."
    )
    rest_s: Seconds = 0.0
    repeat_after: tuple[Annotated[str, AfterValidator(folded)], ...] = Field(
        default=("no_show", "turned_back", "stopped_short"),
        description="Outcomes that spoil a take.",
    )
    attempts: int = Field(
        default=3, ge=1, le=100, description="After so many of those a trial is given up."
    )
    rig: RigFile | str | None = Field(default=None, description="A rig file, or its contents.")
    model: str | None = Field(
        default=None, description="The emotion model that the robot judges with."
    )
    files: tuple[str, ...] = Field(
        default=(), description="Further files or folders that must not change unnoticed."
    )
    record: Record = Record()
    consent: str = "I agree to take part, and to be recorded."
    speech_consent: str = Field(
        default="",
        description="Replaces what the consent adds about free speech.",
    )
    retention: str = ""
    forms: Questionnaires = Questionnaires()
    analysis: AnalysisSettings = AnalysisSettings()
    rehearsal: Rehearsal = Rehearsal()

    @model_validator(mode="before")
    @classmethod
    def _wholly_wizarded(cls, given: Any) -> Any:
        named = given.items() if isinstance(given, dict) else ()
        keys = {folded(str(key)): value for key, value in named if value}
        if "wizard" not in keys or "dialog" in keys:
            return given
        given = {key: value for key, value in given.items() if folded(str(key)) != "dialog"}
        protocol = {} if "protocol" in keys else {"protocol": "conversation"}
        return given | protocol | {"dialog": keys["wizard"]}

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        given = sum(map(bool, (self.conditions, self.factors, self.within)))
        if given > 1 or not self.all_factors or not all(self.all_factors.values()):
            raise ValueError(
                "give either `conditions` or `factors` (or `within`), or `between` factors, "
                "each with at least one level"
            )
        names = [*map(folded, (*self.between, *self.within_factors)), *_COLUMNS]
        if twice := [name for name in map(folded, self.between) if names.count(name) > 1]:
            raise ValueError(f"the name {twice[0]!r} is taken. Give the between factor another.")
        if any(form.imported for form in self.forms.enrolment):
            raise ValueError("answers at enrolment come in with --roster, and are not `imported`")
        prompts = [c for c in self.all_conditions().values() if c.prompt is not None]
        if not isinstance(self.protocol, WalkUp) and (
            self.baseline or self.collect_only or prompts
        ):
            raise ValueError("baseline, collect_only and prompt need the walk-up protocol")
        questions = questions_in(self.forms.enrolment)
        for name, stratifier in self.strata.items():
            for key in (spelled(key, questions) for key in stratifier.cuts or [name]):
                if key not in questions:
                    raise unknown_name("enrolment question for strata", key, questions)
                if stratifier.cuts and not questions[key].span:
                    raise ValueError(f"strata: {key} is not a number, so it takes no cut-off")
        return self

    @property
    def keeps_transcripts(self) -> bool:
        return self.record.transcripts and self.settings.transcripts

    @property
    def infers_emotion(self) -> bool:
        """Only the walk-up does, and a study that names a model."""
        return bool(self.model) or isinstance(self.protocol, WalkUp)

    @property
    def within_factors(self) -> dict[str, Levels]:
        return (
            self.factors
            or self.within
            or ({"condition": self.conditions} if self.conditions else {})
        )

    @property
    def all_factors(self) -> dict[str, Levels]:
        return self.between | self.within_factors

    def all_conditions(self) -> dict[str, Condition]:
        """Every cell of the design. Its name has the between levels first."""
        return _cells(self.all_factors)

    def all_groups(self) -> dict[str, Condition]:
        """Without between factors, there is one group, whose name is empty."""
        return _cells(self.between)

    def within_conditions(self) -> tuple[str, ...]:
        return tuple(_cells(self.within_factors))

    def cell_levels(self) -> dict[str, dict[str, str]]:
        """For each cell, its level of each factor."""
        factors = self.all_factors
        levels = (dict(zip(factors, cell, strict=True)) for cell in product(*factors.values()))
        return {JOINER.join(each.values()): each for each in levels}

    def all_strata(self) -> tuple[str, ...]:
        return crossed([each.levels for each in self.strata.values()], "strata")


def _cells(factors: dict[str, Levels]) -> dict[str, Condition]:
    names = crossed([list(levels) for levels in factors.values()], "conditions")
    cells = product(*(levels.items() for levels in factors.values()))
    return dict(zip(names, map(_merged, cells), strict=True))


def _merged(levels: tuple[tuple[str, Condition], ...]) -> Condition:
    """A later factor's settings win, and variables and manners add up."""
    fields: dict[str, Any] = {}
    variables: dict[str, str] = {}
    manner = Manner()
    for name, level in levels:
        fields |= {"emotion": folded(name)} if folded(name) in EMOTIONS else {}
        fields |= {key: value for key, value in level if value is not None}
        variables |= level.variables
        manner = manner.amended(level.manner)
    return Condition().model_copy(update=fields | {"variables": variables, "manner": manner})
