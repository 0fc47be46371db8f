"""One row of the checkup's table."""

from typing import Literal, TypeAlias

import msgspec

Status: TypeAlias = Literal["ok", "warn", "fail"]


class Check(msgspec.Struct, frozen=True):
    """A `warn` lets a trial go ahead, and a `fail` does not. Both have a `remedy`."""

    name: str
    status: Status
    found: str
    remedy: str = ""


def judged(name: str, found: str, remedy: str, *, warn: bool = False, fail: bool = False) -> Check:
    if fail or warn:
        return Check(name, "fail" if fail else "warn", found, remedy)
    return Check(name, "ok", found)


def failed(name: str, error: Exception | str, otherwise: str) -> Check:
    """An error's message gives its cause, and usually what to do in the sentences after that."""
    cause, _, remedy = str(error).partition(". ")
    return Check(name, "fail", cause.rstrip("."), remedy or otherwise)
