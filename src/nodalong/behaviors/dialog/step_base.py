"""What every step is made of: the types of its keys, its branches, and its base classes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, TypeAlias

from pydantic import (
    BeforeValidator,
    Field,
    PrivateAttr,
    ValidationInfo,
    model_validator,
)

from nodalong.files.pictures import SUFFIXES
from nodalong.files.strict import Strict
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


class ScreenContent(Strict):
    text: Annotated[str, Field(max_length=5000)] = ""
    picture: str = Field(default="", description="A file, named from the dialog's folder.")
    _folder: Path = PrivateAttr(default_factory=Path)

    @model_validator(mode="after")
    def _remember_folder(self, info: ValidationInfo) -> Self:
        if isinstance(info.context, dict) and "folder" in info.context:
            self._folder = info.context["folder"]
        return self


def _as_content(typed: Any) -> Any:
    if isinstance(typed, str) and typed.strip().lower().endswith(SUFFIXES):
        return {"picture": typed}
    return {"text": str(typed)} if isinstance(typed, str | int | float) else typed


Content: TypeAlias = Annotated[
    ScreenContent, BeforeValidator(_as_content, json_schema_input_type=ScreenContent | str)
]


class Speech(DialogStep):
    show: Content | None = Field(default=None, description="What to put on the screen.")
    gesture: str | None = Field(default=None, description="A gesture to make while speaking.")
    speed: Ratio | None = Field(default=None, description="1 is the voice's usual speed.")
    pitch: Ratio | None = Field(default=None, description="1 is the voice's usual pitch.")
    interruptible: bool = Field(default=True, description="Whether feedback is acted on.")
