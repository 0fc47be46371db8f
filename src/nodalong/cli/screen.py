"""Waiting at a terminal while the participant answers on their screen."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from nodalong.cli.output import tell
from nodalong.core.errors import DeviceError

if TYPE_CHECKING:
    from nodalong.api.form_screen import FormScreen
    from nodalong.studies.study import Study

_POLL_S, _CLEARING_S = 0.2, 3.0


def reply_on_screen(
    study: "Study", put: Callable[["FormScreen", Callable[[Any], None]], None]
) -> Any:
    """None if the rig has no screen, it cannot be opened, or the operator takes the form back."""
    if not (study.rig and study.rig.screen):
        return None
    from nodalong.api.form_screen import FormScreen

    try:
        screen = FormScreen(study)
    except DeviceError as error:
        tell(f"warning: {error}")
        return None
    reply, cleared = Future[Any](), threading.Event()
    try:
        put(screen, reply.set_result)
        tell(f"\nWaiting for the screen at {screen.page.url} (Ctrl-C asks here instead)")
        while not reply.done():
            wait([reply], _POLL_S)  # Windows cannot interrupt a wait with no limit.
    except KeyboardInterrupt:
        screen.take_back()
        return reply.result() if reply.done() else None
    screen.thank(cleared.set)
    # The command may end next, and their answers must not stay in view.
    with suppress(KeyboardInterrupt):
        cleared.wait(_CLEARING_S)
    return reply.result()
