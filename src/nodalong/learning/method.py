"""What a method is. Other packages make one and name it in the entry points `nodalong.methods`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np
from pydantic import Field, ValidationError

from nodalong.core.errors import InputError, unknown_name
from nodalong.core.value import Array
from nodalong.files.yaml import Strict
from nodalong.perception.emotion import Recogniser


class Options(Strict):
    """A method's settings. Subclasses add fields, each with a default and a description."""


class SvmOptions(Options):
    cost: float = Field(default=1.0, gt=0, le=1e6, description="The penalty C for a margin error")


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """What a method is fitted to.

    For each example: what the recogniser measured, an index into `labels`, and its person.
    """

    features: Sequence[Any]
    targets: Array
    people: Array
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Method:
    """A way to fit a recogniser. `fit` returns the arrays that `recogniser` is built from.

    `needs` names a module that fitting imports, and the extra that installs it.
    """

    name: str
    summary: str
    recogniser: type[Recogniser[Any]]
    fit: Callable[[TrainingSet, Any, np.random.Generator], Mapping[str, Array]]
    options: type[Options] = Options
    needs: tuple[str, str] | None = None

    @property
    def missing_extra(self) -> str | None:
        return self.needs[1] if self.needs and find_spec(self.needs[0]) is None else None

    def configured(self, given: Mapping[str, object]) -> Options:
        """The defaults with `given` in their place. Values may be text, as users type them."""
        values = {name.replace("-", "_"): value for name, value in given.items()}
        for name in values.keys() - self.options.model_fields.keys():
            raise unknown_name(f"option of {self.name}", name, self.options.model_fields)
        try:
            return self.options.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            name = ".".join(map(str, first["loc"]))
            raise InputError(f"option {name}={first['input']}: {first['msg']}") from error
