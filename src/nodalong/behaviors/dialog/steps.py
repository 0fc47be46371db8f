"""The steps of a dialog, as data. Each is named by its first key."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias, get_args

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    JsonValue,
    Tag,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from nodalong.behaviors.dialog.cases import alternatives
from nodalong.behaviors.dialog.item_table import rows_of, table_fault
from nodalong.behaviors.dialog.step_base import (
    Branch,
    Color,
    Content,
    DialogStep,
    Direction,
    Level,
    Line,
    Name,
    Ratio,
    ScreenContent,
    Seconds,
    Speech,
    Wordings,
)
from nodalong.behaviors.dialog.step_syntax import as_list, as_step, kind_of
from nodalong.files.strict import Strict, folded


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
    buttons: bool | Annotated[tuple[Line, ...], Field(max_length=12)] = Field(
        default=False, description="Show a button for each answer, or these buttons."
    )
    to: Literal["partner", "anyone", "each"] = Field(
        default="partner", description="Who in a party may answer."
    )

    @model_validator(mode="after")
    def _buttons_are_the_answers(self) -> Self:
        """A question that names no answers has one for each of its buttons."""
        if isinstance(self.buttons, bool) or self.words or (self.yes, self.no) != (None, None):
            return self
        if sorted(map(folded, self.buttons)) == ["no", "yes"]:
            return self
        return self.model_copy(update={"words": dict.fromkeys(self.buttons, ())})

    def branches(self) -> Iterator[Branch]:
        for answer in ("yes", "no", "pleased", "confused", "disengaged"):
            steps = getattr(self, answer)
            if steps is not None or (answer in ("yes", "no") and not self.words):
                yield Branch(answer, (answer,), steps or ())
        for case, steps in self.words.items():
            yield Branch(alternatives(case)[0], ("words", case), steps)
        if self.timeout != "never":
            yield Branch("silence", ("silence",), self.silence)


class ShowStep(DialogStep):
    """Put text or a picture on the screen, until the next. With neither, clear it."""

    kind = "show"
    show: Content = ScreenContent.model_construct()


def content_of(step: DialogStep) -> ScreenContent | None:
    return step.show if isinstance(step, Speech | ShowStep) else None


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


class EachStep(DialogStep):
    """Run steps for each row of a table, whose columns are variables, or each of the party."""

    kind = "each"
    each: Annotated[
        Literal["party"] | tuple[dict[Name, str], ...],
        WithJsonSchema({"type": ["string", "array"]}),
    ]
    steps: "Steps" = Field(min_length=1)
    shuffle: bool = Field(default=False, description="Take the rows in an order set by the seed.")
    sample: int | None = Field(default=None, ge=1, description="Draw only so many, shuffled.")

    @model_validator(mode="before")
    @classmethod
    def _read(cls, given: Any, info: ValidationInfo) -> Any:
        """The rows stand in for the file's name, so that a recording holds them."""
        name = given.get("each") if isinstance(given, dict) else None
        if not isinstance(name, str) or name == "party":
            return given
        if not (isinstance(info.context, dict) and "folder" in info.context):
            raise ValueError("only a dialog file can name a table. Give the rows")
        used = re.findall(r"\{(\w[\w -]*)\}", str(given.get("steps")))
        return given | {"each": rows_of(info.context["folder"] / name, used)}

    @classmethod
    def of(cls, value: Any, /, **options: Any) -> Self:
        named = isinstance(value, str | Path) and value != "party"
        return super().of(rows_of(Path(value), ()) if named else value, **options)

    @model_validator(mode="after")
    def _rows_suffice(self) -> Self:
        if fault := table_fault(self.rows):
            raise ValueError(fault)
        if self.each == "party" and (self.shuffle or self.sample):
            raise ValueError("only a table can be shuffled or sampled")
        if self.sample and self.sample > len(self.rows):
            raise ValueError(f"sample is {self.sample}, and the table has {len(self.rows)} rows")
        return self

    @property
    def rows(self) -> tuple[dict[str, str], ...]:
        return ({},) if self.each == "party" else self.each

    def branches(self) -> Iterator[Branch]:
        yield Branch("member" if self.each == "party" else "row", ("steps",), self.steps)


class LogStep(DialogStep):
    """Write a row: the item's columns, the latest answer with its time, and these values."""

    kind = "log"
    log: dict[Name, str] = {}


class Listening(Speech):
    timeout: Seconds = Field(default=8.0, description="Seconds to wait for them to begin.")
    pause: float = Field(default=1.2, ge=0.45, le=10, description="The silence that ends a turn.")
    longest: float = Field(default=120.0, ge=1, le=1800, description="Seconds that they may talk.")


class AskOpenStep(Listening):
    """Put a question that is answered in the person's own words."""

    kind = "ask_open"
    ask_open: Wordings = Field(min_length=1)
    pick: Literal["name", "number"] | None = Field(default=None, description="What to pick out.")
    words: "dict[Line, Steps]" = Field(default={}, description="Or choices to pick out.")
    store: Name | None = Field(default=None, description="For what is picked, or else all of it.")
    transcript: Name | None = Field(default=None, description="A variable for all that was said.")
    retries: int = Field(default=1, ge=0, le=20, description="How often to ask again.")
    again: Wordings = Field(default=(), description="The wording of a retry.")
    answered: "Steps" = ()
    unclear: "Steps" = Field(default=(), description="They spoke, and nothing could be picked.")
    silence: "Steps" = ()
    too_long: "Steps | None" = Field(default=None, description="Otherwise it counts as an answer.")

    @model_validator(mode="after")
    def _one_thing_to_pick(self) -> Self:
        if self.words and (self.pick or self.answered):
            raise ValueError("a question with `words` takes neither `pick` nor `answered`")
        return self

    def branches(self) -> Iterator[Branch]:
        for case, steps in self.words.items():
            yield Branch(alternatives(case)[0], ("words", case), steps)
        taken = {"answered": not self.words, "unclear": self.words or self.pick or self.unclear}
        for name in ("answered", "unclear", "silence", "too_long"):
            if taken.get(name, getattr(self, name) is not None):
                yield Branch(name, (name,), getattr(self, name))


class ModelStep(DialogStep):
    deadline: float = Field(default=4.0, gt=0, le=60, description="Seconds to wait for the model.")
    optional: bool = Field(default=False, description="Allow a rig with no language model.")
    store: Name | None = Field(default=None, description="A variable for the line or the choice.")
    result: Name | None = Field(default=None, description="A variable for how it went.")


class Generated(ModelStep, Speech):
    fallback: Wordings = Field(min_length=1, description="Said if the model gives nothing.")
    max_words: int = Field(default=40, ge=3, le=300, description="The most words in a line.")
    approve: bool = Field(default=False, description="The operator must approve each line.")


class ReplyStep(Generated):
    """Say what a language model writes, given this instruction and the conversation so far."""

    kind = "reply"
    reply: Line


class ChatStep(Generated, Listening):
    """Let a language model speak and listen by turns, under this instruction."""

    kind = "chat"
    chat: Line
    turns: int = Field(default=2, ge=1, le=50, description="How often the person may answer.")


class DecideStep(ModelStep, Cases):
    """Take the branch that a language model chooses, or `otherwise` if it fails."""

    kind = "decide"
    decide: Line
    when: "dict[str, Steps]" = Field(min_length=2, max_length=50)
    otherwise: "Steps" = ()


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
    | Annotated[ShowStep, Tag("[show]")]
    | Annotated[EachStep, Tag("[each]")]
    | Annotated[LogStep, Tag("[log]")]
    | Annotated[AskOpenStep, Tag("[ask_open]")]
    | Annotated[ReplyStep, Tag("[reply]")]
    | Annotated[ChatStep, Tag("[chat]")]
    | Annotated[DecideStep, Tag("[decide]")]
    | Annotated[DoStep, Tag("[do]")]
    | Annotated[BehaviourStep, Tag("[behaviour]")]
    | Annotated[EndStep, Tag("[end]")],
    Discriminator(lambda step: f"[{kind_of(step, _kinds())}]"),
]
_Typed: TypeAlias = Annotated[
    _Tagged,
    BeforeValidator(lambda step: as_step(step, _kinds()), json_schema_input_type=_Tagged | str),
]
Steps: TypeAlias = Annotated[
    tuple[_Typed, ...], BeforeValidator(as_list, json_schema_input_type=list[_Typed] | _Typed)
]
