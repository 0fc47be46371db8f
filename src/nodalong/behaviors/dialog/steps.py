"""The steps of a dialog, as data. Each is named by its first key."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, TypeAlias, get_args

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    JsonValue,
    Tag,
    ValidationInfo,
    model_validator,
)

from nodalong.behaviors.dialog.text import alternatives
from nodalong.core.errors import unknown_name
from nodalong.files.strict import Strict, folded
from nodalong.files.yaml import validated


def _as_wordings(typed: Any) -> Any:
    if isinstance(typed, dict):
        raise ValueError("put text that begins with { in quotes")
    return (str(typed),) if isinstance(typed, str | int | float) else typed


Location: TypeAlias = tuple[str | int, ...]
Line: TypeAlias = Annotated[str, Field(min_length=1, max_length=5000)]
Wordings: TypeAlias = Annotated[
    tuple[Line, ...], BeforeValidator(_as_wordings, json_schema_input_type=str | list[str])
]
Name: TypeAlias = Annotated[str, Field(pattern=r"^\w[\w -]*$", max_length=80)]
Ratio: TypeAlias = Annotated[float, Field(ge=0.5, le=2)]
Seconds: TypeAlias = Annotated[float, Field(ge=0, le=3600)]
Level: TypeAlias = Annotated[float, Field(ge=0, le=1)]
Color: TypeAlias = Literal[
    "white", "off", "red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink"
]
Direction: TypeAlias = Literal["partner", "ahead", "left", "right", "up", "down"]


class Branch(NamedTuple):
    """Steps that run in order. `location` is where they stand within their step or file."""

    name: str
    location: Location
    steps: "tuple[DialogStep, ...]"


class DialogStep(Strict):
    kind: ClassVar[str]
    name: Name | None = Field(default=None, description="Names this step in paths and drawings.")

    @classmethod
    def of(cls, value: Any, /, **options: Any) -> Self:
        """Make the step from Python, with the keys of its YAML form as options."""
        return validated({cls.kind: value, **options}, cls, f"{cls.kind}()")

    def branches(self) -> Iterator[Branch]:
        return iter(())


class Speech(DialogStep):
    gesture: str | None = Field(default=None, description="A gesture to make while speaking.")
    speed: Ratio | None = Field(default=None, description="1 is the voice's usual speed.")
    pitch: Ratio | None = Field(default=None, description="1 is the voice's usual pitch.")
    interruptible: bool = Field(default=True, description="Whether feedback is acted on.")


class SayStep(Speech):
    """Speak a line, or one of several wordings."""

    kind = "say"
    say: Wordings = Field(min_length=1)


class AskStep(Speech):
    """Put a question, and take the branch of the answer."""

    kind = "ask"
    ask: Wordings = Field(min_length=1)
    yes: "Steps | None" = None
    no: "Steps | None" = None
    pleased: "Steps | None" = None
    confused: "Steps | None" = None
    disengaged: "Steps | None" = None
    words: "dict[Line, Steps]" = Field(default={}, description="Commas separate synonyms.")
    silence: "Steps" = Field(default=(), description="Taken when the retries are used up.")
    timeout: Seconds | Literal["never"] = Field(default=5.0, description="Seconds to wait.")
    retries: int = Field(default=1, ge=0, le=20, description="How often to ask again.")
    again: Wordings = Field(default=(), description="The wording of a retry.")
    early: Seconds = Field(default=1.0, description="A nod counts this long before the end.")
    strict: bool = Field(default=False, description="For consent: a yes must be given twice.")
    store: Name | None = Field(default=None, description="A variable for the answer.")

    def branches(self) -> Iterator[Branch]:
        for answer in ("yes", "no", "pleased", "confused", "disengaged"):
            steps = getattr(self, answer)
            if steps is not None or (answer in ("yes", "no") and not self.words):
                yield Branch(answer, (answer,), steps or ())
        for case, steps in self.words.items():
            yield Branch(alternatives(case)[0], ("words", case), steps)
        if self.timeout != "never":
            yield Branch("silence", ("silence",), self.silence)


class GestureStep(DialogStep):
    """Make a gesture."""

    kind = "gesture"
    gesture: str
    background: bool = Field(default=False, description="Go on without waiting for its end.")


class LookStep(DialogStep):
    """Look in a direction, or at a point in the room, until the next `look: partner`."""

    kind = "look"
    look: Direction | tuple[float, float, float]


class EyesStep(DialogStep):
    """Colour the eyes, by name or with red, green and blue from 0 to 1."""

    kind = "eyes"
    eyes: Color | tuple[Level, Level, Level]


class VoiceSettings(Strict):
    speed: Ratio = 1.0
    pitch: Ratio = 1.0


class VoiceStep(DialogStep):
    """Set the voice for the lines that follow."""

    kind = "voice"
    voice: VoiceSettings = VoiceSettings.model_construct()


class WaitStep(DialogStep):
    """Do nothing for some seconds."""

    kind = "wait"
    wait: Seconds


class SetStep(DialogStep):
    """Give variables new values."""

    kind = "set"
    set: dict[Name, str]


class CountStep(DialogStep):
    """Add one to a variable."""

    kind = "count"
    count: Name


class Cases(DialogStep):
    when: "dict[str, Steps]" = Field(default={}, description="The first case that fits is taken.")
    otherwise: "Steps | None" = None

    def branches(self) -> Iterator[Branch]:
        for case, steps in self.when.items():
            yield Branch(case or "empty", ("when", case), steps)
        if self.otherwise is not None:
            yield Branch("otherwise", ("otherwise",), self.otherwise)


class ChooseStep(Cases):
    """Branch on a variable, partner.emotion, partner.engaged or partner.distance."""

    kind = "choose"
    choose: str


class VaryStep(DialogStep):
    """Take one of several lists of steps, drawn under the seed."""

    kind = "vary"
    vary: "tuple[Steps, ...]" = Field(min_length=1)

    def branches(self) -> Iterator[Branch]:
        return (Branch(str(i + 1), ("vary", i), steps) for i, steps in enumerate(self.vary))


class RepeatStep(DialogStep):
    """Run steps again and again."""

    kind = "repeat"
    repeat: "Steps" = Field(min_length=1)
    times: int | None = Field(default=None, ge=1, le=10_000, description="The most rounds.")
    until: dict[str, str] = Field(default={}, description="Stop once these variables all fit.")

    def branches(self) -> Iterator[Branch]:
        yield Branch("round", ("repeat",), self.repeat)


class DoStep(DialogStep):
    """Run a part."""

    kind = "do"
    do: Name
    args: dict[Name, str] = Field(default={}, description="Variables set while the part runs.")


class BehaviourStep(Cases):
    """Run Python: `file.py:name` beside the dialog, or the name of an installed behaviour."""

    kind = "behaviour"
    behaviour: str
    args: dict[str, JsonValue] = Field(default={}, description="Its keyword arguments.")
    timeout: Seconds = Field(default=60.0, description="Then its result is `timeout`.")
    store: Name | None = Field(default=None, description="A variable for its result.")
    # The dialog's folder or the code itself. Never stored, so a recording cannot lead to code.
    _origin: Path | Callable[..., Any] | None = None

    @classmethod
    def of(cls, value: Any, /, **options: Any) -> Self:
        step = super().of(getattr(value, "__name__", value), **options)
        step._origin = value if callable(value) else Path.cwd()
        return step

    @model_validator(mode="after")
    def _remember_folder(self, info: ValidationInfo) -> Self:
        if isinstance(info.context, dict) and "folder" in info.context:
            self._origin = info.context["folder"]
        return self


class EndStep(DialogStep):
    """End the dialog with a named outcome."""

    kind = "end"
    end: Name = "completed"


@cache
def _kinds() -> list[str]:
    return [get_args(member)[0].kind for member in get_args(get_args(_Tagged)[0])]


def _kind(step: Any) -> str:
    if isinstance(step, DialogStep):
        return step.kind
    keys = [folded(str(key)) for key in step]
    kinds = [key for key in keys if key in _kinds()]
    if len(kinds) > 1 and "gesture" in kinds:
        kinds.remove("gesture")
    if len(kinds) > 1:
        raise ValueError(f"one step cannot both {kinds[0]} and {kinds[1]}. Begin each with '- '")
    if not kinds:
        raise ValueError(str(unknown_name("step", next(iter(keys), ""), _kinds())))
    return kinds[0]


def _as_step(step: Any) -> Any:
    if isinstance(step, str | int | float):
        return {"end": None} if folded(str(step)) == "end" else {"say": step}
    if not isinstance(step, dict | DialogStep):
        raise ValueError("a step should be a line to say, or begin with a key such as 'say:'")
    _kind(step)
    return step


def _as_list(steps: Any) -> Any:
    if steps is None:
        return ()
    return steps if isinstance(steps, list | tuple) else (steps,)


# The brackets keep tags out of the locations of errors.
_Tagged: TypeAlias = Annotated[
    Annotated[SayStep, Tag("[say]")]
    | Annotated[AskStep, Tag("[ask]")]
    | Annotated[GestureStep, Tag("[gesture]")]
    | Annotated[LookStep, Tag("[look]")]
    | Annotated[EyesStep, Tag("[eyes]")]
    | Annotated[VoiceStep, Tag("[voice]")]
    | Annotated[WaitStep, Tag("[wait]")]
    | Annotated[SetStep, Tag("[set]")]
    | Annotated[CountStep, Tag("[count]")]
    | Annotated[ChooseStep, Tag("[choose]")]
    | Annotated[VaryStep, Tag("[vary]")]
    | Annotated[RepeatStep, Tag("[repeat]")]
    | Annotated[DoStep, Tag("[do]")]
    | Annotated[BehaviourStep, Tag("[behaviour]")]
    | Annotated[EndStep, Tag("[end]")],
    Discriminator(lambda step: f"[{_kind(step)}]"),
]
_Typed: TypeAlias = Annotated[
    _Tagged, BeforeValidator(_as_step, json_schema_input_type=_Tagged | str)
]
Steps: TypeAlias = Annotated[
    tuple[_Typed, ...], BeforeValidator(_as_list, json_schema_input_type=list[_Typed] | _Typed)
]
