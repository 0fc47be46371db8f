"""Offering a Python object as a NAOqi service that checks its arguments and logs its calls."""

import inspect
import json
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Annotated, Any, TextIO, TypeAlias

from pydantic import ConfigDict, Field, ValidationError, validate_call

from nodalong.core.naoqi import load_qi

Seconds: TypeAlias = Annotated[float, Field(ge=0, le=3600)]
Fraction: TypeAlias = Annotated[float, Field(ge=0, le=1)]

# Without a declared type, qi would turn the pixels into text.
_RETURN_TYPES = {"getImageRemote": "(iiiiiiriffff)"}
_LAST_CALL_S = 2.0
_STRICT = ConfigDict(strict=True, allow_inf_nan=False)


class CallLog:
    """Writes a line of JSON for each call, as it arrives, and one more if it is refused."""

    def __init__(self, file: TextIO | None) -> None:
        self._file, self._began = file, monotonic()
        self._lock = threading.Condition()
        self._under_way = 0

    @contextmanager
    def serving(self, call: str, arguments: tuple[Any, ...]) -> Iterator[None]:
        with self._lock:
            self._under_way += 1
        try:
            self.write(call, arguments=arguments)
            yield
        finally:
            with self._lock:
                self._under_way -= 1
                self._lock.notify_all()

    def write(self, call: str, **details: object) -> None:
        with self._lock:
            if self._file:
                entry = {"time": round(monotonic() - self._began, 3), "call": call, **details}
                print(json.dumps(entry, default=repr), file=self._file, flush=True)

    def close(self) -> None:
        """Wait for the calls under way, because Python aborts if it exits beneath one."""
        with self._lock:
            self._lock.wait_for(lambda: not self._under_way, _LAST_CALL_S)
            self._file = None


def methods_of(service: object) -> dict[str, Callable[..., Any]]:
    """Methods whose names have no underscore are NAOqi's, and the class's name is the service's."""
    methods = inspect.getmembers(service, inspect.ismethod)
    return {f"{type(service).__name__}.{name}": m for name, m in methods if "_" not in name}


def exposed(
    service: object, journal: CallLog, on_call: Callable[[], None], without: Collection[str] = ()
) -> object:
    qi, kind = load_qi(), type(service).__name__

    def offer(name: str, method: Callable[..., Any]) -> Any:
        checked = validate_call(config=_STRICT)(method)

        def serve(_: object, *arguments: Any) -> Any:
            on_call()
            try:
                with journal.serving(f"{kind}.{name}", arguments):
                    return checked(*arguments)
            except ValidationError as error:
                first = error.errors()[0]
                refusal = f"argument {first['loc'][0]}: {first['msg']}"
            except Exception as error:
                refusal = str(error)
            journal.write(f"{kind}.{name}", refused=refusal)
            raise RuntimeError(refusal)

        return qi.bind(_RETURN_TYPES.get(name), qi.AnyArguments, name)(serve)

    methods = (method for call, method in methods_of(service).items() if call not in without)
    offered = {method.__name__: offer(method.__name__, method) for method in methods}
    # Otherwise `stopAll` would wait behind `say`.
    return qi.multiThreaded()(type(kind, (), offered))()
