"""What the participant's page shows now. It knows of nothing else, so it can give nothing away."""

import secrets
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from nodalong.core.errors import InputError

HOLD_S = 1.0  # How long a request for news is held, which makes it the page's heartbeat.
SILENT_S = 3.0


class AnswersAmiss(InputError):
    """A form was sent back with these `items` unanswered or wrongly answered."""

    def __init__(self, message: str, items: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.items = items


@dataclass(eq=False)
class PageView:
    """`content` goes to the browser as JSON. `answer` is given what comes back, and may refuse it.

    A view takes one answer. `seen` is called each time that a browser has drawn it.
    """

    content: dict[str, Any] = field(default_factory=dict)
    picture: Callable[[], bytes] | None = None
    seen: Callable[[], None] = lambda: None
    answer: Callable[[Any], None] | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(8))


class ScreenPage:
    """Holds the present view for the server. Any thread may call it."""

    def __init__(self) -> None:
        self.url = ""
        self.view = PageView()
        self._changed = threading.Condition()
        self._answering = threading.Lock()
        self._asked = -SILENT_S

    @property
    def connected(self) -> bool:
        return time.monotonic() - self._asked < SILENT_S

    def show(self, view: PageView, instead_of: PageView | None = None) -> None:
        """With `instead_of`, only if that view is still there."""
        with self._changed:
            if instead_of in (None, self.view):
                self.view = view
                self._changed.notify_all()

    def news(self, had: str) -> dict[str, Any]:
        self._asked = time.monotonic()
        with self._changed:
            self._changed.wait_for(lambda: self.view.id != had, HOLD_S)
            view = self.view
        if view.id == had:
            return {"id": had}
        open_to_answers = {"picture": bool(view.picture), "open": bool(view.answer)}
        return view.content | {"id": view.id} | open_to_answers

    def take_answer(self, view_id: str, given: Any) -> None:
        """A second touch, or one meant for an earlier view, does nothing."""
        with self._answering:
            if (view := self.view).id != view_id or view.answer is None:
                raise InputError("That is no longer asked.")
            view.answer(given)
            view.answer = None
