"""Approving a language model's lines at the terminal, during a study's trial."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from nodalong.behaviors.dialog.generating import APPROVAL_S, READING_S
from nodalong.cli.output import tell
from nodalong.core.decisions import AWAITING_APPROVAL, Step
from nodalong.hardware.keyboard import APPROVAL_HELP, typed_line, verdict_in
from nodalong.records.recording.messages import Item
from nodalong.runtime.loop import Watcher
from nodalong.studies.visit import Visit

_POLL_S = 0.05


@contextmanager
def approving(visit: Visit) -> Iterator[Watcher]:
    """A watcher for one trial. The keyboard is free for the operator's menu afterwards."""
    over = threading.Event()

    def take(wait: float, after: float = 0.0) -> None:
        typed, setup = typed_line(wait), visit.setup
        if setup and (verdict := verdict_in(typed or "", setup.rig.clock.stamp() + after)):
            setup.inbox.put(verdict)

    def read() -> None:
        while not over.wait(_POLL_S):
            take(0.0)

    def watch(tick: int, item: Item) -> None:
        setup = visit.setup
        if setup and isinstance(item, Step) and item.reason.startswith(AWAITING_APPROVAL):
            tell(APPROVAL_HELP)
            if not setup.rig.clock.paced:  # Simulated time would run out before anyone could type.
                take(APPROVAL_S, 2 * READING_S)
        # Begun at once, so that a key pressed too early cannot approve a line unseen.
        if setup and setup.rig.clock.paced and reader.ident is None:
            reader.start()

    reader = threading.Thread(target=read, name="keyboard", daemon=True)
    try:
        yield watch
    finally:
        over.set()
        if reader.ident is not None:
            reader.join()
