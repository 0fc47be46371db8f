"""The base of everything that passes between stages or into a recording."""

from typing import Any, TypeAlias

import msgspec
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


class Value(msgspec.Struct, frozen=True, tag=True, omit_defaults=True, gc=False):
    """An immutable value. Class and field names are part of the recording format.

    A scalar that was not measured is None, never NaN. Arrays may hold NaN. The garbage
    collector is spared these millions of objects, so a value must never refer to itself.
    """
