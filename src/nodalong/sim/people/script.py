"""One simulated person, as a scenario file describes them."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Literal, Self, TypeAlias, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PrivateAttr,
    StringConstraints,
    ValidationInfo,
    model_validator,
)

from nodalong.core.emotions import Emotion
from nodalong.files.paths import expanded, is_file
from nodalong.files.strict import Strict, spelled
from nodalong.sim.people.playback import HeadTrack
from nodalong.sim.people.populations import Population

Response: TypeAlias = Literal[
    "nod",
    "shake",
    "smile",
    "tilt",
    "head_up",
    "head_down",
    "look_away",
    "wave",
    "raise_hand",
    "leave",
    "nothing",
    "truth",
]
Route: TypeAlias = Literal[
    "approach", "stand", "turn_back", "stop_short", "leave_early", "pass_by", "bystander", "absent"
]


def _listed(value: object) -> object:
    """One item needs no brackets."""
    return value if isinstance(value, list | tuple) else [getattr(value, "text", str(value))]


def _spelling(choices: object) -> BeforeValidator:
    return BeforeValidator(lambda value: spelled(str(value), get_args(choices)))


def _has_a_word(phrase: str) -> str:
    if not any(letter.isalnum() for letter in phrase):
        raise ValueError(f"{phrase!r} has no word in it. For any question, use `question: true`")
    return phrase


def _clear_of_the_robot(place: tuple[float, float]) -> tuple[float, float]:
    if math.hypot(*place) < 0.3:
        raise ValueError("a place must be at least 0.3 m from the robot")
    return place


def _beside_its_file(name: str, info: ValidationInfo) -> str:
    folder = (info.context or {}).get("folder", Path())
    if not is_file(path := folder / expanded(name)):
        raise ValueError(f"there is no file {name!r}")
    return str(path.resolve())


T = TypeVar("T")
Several: TypeAlias = Annotated[tuple[T, ...], BeforeValidator(_listed)]
Emotions: TypeAlias = Several[Annotated[Emotion, _spelling(Emotion)]]
Responses: TypeAlias = Several[Annotated[Response, _spelling(Response)]]
Words: TypeAlias = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Phrase: TypeAlias = Annotated[Words, AfterValidator(_has_a_word)]
HeadFile: TypeAlias = Annotated[Words, AfterValidator(_beside_its_file)]
Chance: TypeAlias = Annotated[float, Field(ge=0, le=1)]
Seconds: TypeAlias = Annotated[float, Field(ge=0, le=86_400)]
Ratio: TypeAlias = Annotated[float, Field(ge=0.25, le=2.5)]
Degrees: TypeAlias = Annotated[float, Field(gt=0, le=90)]
Delay: TypeAlias = Annotated[float, Field(ge=-10, le=600)]
Metres: TypeAlias = Annotated[float, Field(ge=-30, le=30)]
Place: TypeAlias = (
    Annotated[float, Field(ge=0.3, le=30)]
    | Annotated[tuple[Metres, Metres], AfterValidator(_clear_of_the_robot)]
)


class TraitSettings(Strict):
    """Traits to fix, in place of those that the population would draw."""

    gesture_size_deg: Degrees | None = Field(default=None, description="The depth of a usual nod.")
    gesture_speed: Ratio | None = None
    walking_speed: Ratio | None = None
    reaction_time: Delay | None = Field(
        default=None, description="Mean seconds from the end of a line."
    )
    restlessness: float | None = Field(
        default=None, ge=0, le=3, description="The size of the head's own motion. 1 is as real."
    )
    irregularity: float | None = Field(
        default=None, ge=0, le=2, description="How slow, uneven and off-axis gestures are."
    )
    ambiguity: Chance | None = Field(
        default=None, description="That the face is as hard to read as a real one."
    )
    fidgeting: float | None = Field(default=None, ge=0, le=120, description="Head shifts a minute.")
    expressiveness: float | None = Field(
        default=None, ge=0, le=3, description="How far emotion shows."
    )
    clarity: float | None = Field(default=None, ge=1, le=3, description="Growth when asked again.")
    backchannel: Chance | None = Field(default=None, description="Of nodding along to a statement.")
    smiling: Chance | None = Field(default=None, description="Of smiling at a statement.")
    silence: Chance | None = Field(
        default=None, description="Of not reacting to a line or gesture."
    )
    leaving: Chance | None = Field(default=None, description="Of walking out at a question.")
    contrariness: Chance | None = Field(default=None, description="Of swapping a nod and a shake.")


class OnHearing(Strict):
    hears: Several[Phrase] = Field(min_length=1)


class Reaction(Strict):
    """When something happens, do something. Of a person's rules, the first that fits is used."""

    hears: Several[Phrase] = Field(
        default=(), description="A line has any of these words or phrases."
    )
    question: bool = Field(default=False, description="A line has a question mark.")
    sees: Several[Words] = Field(default=(), description="The robot begins any of these gestures.")
    at: Seconds | None = Field(default=None, description="Unprompted, at this time.")
    if_emotion: Emotions = ()
    times: int | None = Field(default=None, ge=1, description="Use the rule only so many times.")

    do: Responses = Field(default=(), description="These all start together.")
    say: Words | None = None
    play: HeadFile | None = Field(default=None, description="A recorded movement of a real head.")
    during: bool = Field(
        default=False, description="Count the delay from the line's start, not its end."
    )
    delay: Delay | None = None
    size_deg: Degrees | None = None
    cycles: int | None = Field(default=None, ge=1, le=30)
    hold: float | None = Field(
        default=None, gt=0, le=600, description="Seconds to keep a smile or pose."
    )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if [bool(self.hears or self.question), bool(self.sees), self.at is not None].count(
            True
        ) != 1:
            raise ValueError("a reaction needs one trigger: hears or question, sees, or at")
        if not (self.do or self.say or self.play):
            raise ValueError(
                "a reaction needs `do`, `say` or `play`. To ignore a line, use `do: nothing`"
            )
        return self


class ScreenRule(Strict):
    """When buttons appear, touch one. Of a person's rules, the first that fits is used."""

    press: Several[Words] = Field(min_length=1, description="Labels, or `any`.")
    reads: Several[Phrase] = Field(default=(), description="The screen has any of these words.")
    delay: Seconds | None = Field(default=None, description="By default, the time to read it.")
    times: int | None = Field(default=None, ge=1, description="Use the rule only so many times.")


class PersonScript(Strict):
    """A place is metres straight ahead of the robot, or [ahead, to the robot's left]."""

    name: Words = "visitor"
    emotion: Emotion = "neutral"
    identity: int | None = Field(
        default=None, ge=0, description="Keeps the same person across seeds."
    )
    population: Population = "typical"
    misheard: Chance | None = Field(
        default=None, description="The share of their words that free speech gets wrong."
    )
    traits: TraitSettings = TraitSettings()
    motion: HeadFile | None = Field(
        default=None, description="A recording of a real head, in place of their own motion."
    )

    route: Route = "approach"
    start: Place | None = Field(default=None, description="6 m for an approach.")
    stop: Place | None = Field(default=None, description="1 m for an approach.")
    enters: Seconds = Field(default=0.0, description="Until this time they are out of the room.")
    walks: Seconds | OnHearing = Field(
        default=0.5, description="Seconds after entering, or a prompt."
    )
    stays: Seconds | None = Field(default=None, description="Seconds from stopping to walking out.")

    reactions: tuple[Reaction, ...] = ()
    screen: tuple[ScreenRule, ...] = ()

    _tracks: Mapping[str, HeadTrack] = PrivateAttr(default={})

    def with_tracks(self, read: Callable[[Path], HeadTrack]) -> Self:
        """This person with the files of `motion` and `play` read, which `sim` cannot do itself."""
        files = [self.motion, *(reaction.play for reaction in self.reactions)]
        if not (unread := [file for file in files if file and file not in self._tracks]):
            return self
        loaded = self.model_copy()
        loaded._tracks = {**self._tracks, **{file: read(Path(file)) for file in unread}}
        return loaded

    def track(self, file: str) -> HeadTrack:
        return self._tracks[file]
