"""One trial on a thread of its own, which other threads may watch, steer and stop."""

import logging
import math
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from nodalong.behaviors.dialog.survey import model_steps
from nodalong.console.wording import on_page
from nodalong.core.cues import CUE_KINDS
from nodalong.core.decisions import Phase
from nodalong.core.emotions import EMOTIONS, WALK_UP_EMOTIONS, Emotion
from nodalong.core.errors import InputError, NodalongError, choice
from nodalong.core.inbox import OperatorInput
from nodalong.records.recording.messages import Item
from nodalong.reports.monitor import Monitor
from nodalong.rigs.screen import Screen
from nodalong.runtime.loop import Watcher
from nodalong.runtime.plan import Plan
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.runtime.setup import Setup
from nodalong.sim.people.script import Response

log = logging.getLogger(__name__)

MAX_LINE = 500
_CATCH_UP_S = 0.2
Injected: TypeAlias = Literal["cue", "words", "emotion", "say", "press", "cut", "approve", "reject"]
# It runs the trial, and returns the recording and a line on how it went.
Work: TypeAlias = Callable[["Session"], tuple[Path, str]]


class Session:
    """One trial on a thread of its own.

    `monitor` is there from the first tick. With `played`, simulated people wait for `play`.
    """

    def __init__(self, title: str, plan: Plan, participant: str = "", played: bool = False) -> None:
        self.id = uuid.uuid4().hex
        self.title, self.plan, self.participant = title, plan, participant
        self.setup: Setup | None = None
        self.monitor: Monitor | None = None
        self.recording: Path | None = None
        self.result = self.error = ""
        self.ended_at: float | None = None
        self.has_judged = False  # In a walk-up, an emotion then comes too late.
        self._played = played
        self._tick, self._due = 0, -math.inf
        self._stop: str | None = None
        self._acts: deque[tuple[tuple[Response, ...], str | None]] = deque()
        self._over = threading.Event()

    @property
    def state(self) -> Literal["preparing", "running", "stopping", "over"]:
        if self._over.is_set():
            return "over"
        if self._stop is not None:
            return "stopping"
        return "running" if self.monitor else "preparing"

    @property
    def emotions(self) -> tuple[Emotion, ...]:
        """Those that the protocol can act on."""
        return WALK_UP_EMOTIONS if isinstance(self.plan.protocol, WalkUp) else EMOTIONS

    @property
    def screen_url(self) -> str:
        """Of the participant's page, once the rig is open and if it has one."""
        parts = self.setup.rig.accessories if self.setup else ()
        return next((part.url for part in parts if isinstance(part, Screen)), "")

    @property
    def needs_approvals(self) -> bool:
        return any(getattr(step, "approve", False) for step in model_steps(self.plan.dialog))

    def begin(self, work: Work) -> None:
        threading.Thread(target=self._run, args=(work,), name="trial", daemon=True).start()

    def watcher(self, built: Callable[[], Setup | None]) -> Watcher:
        """For the loop. `built` is asked for the rig at the first tick."""

        def watch(tick: int, item: Item) -> None:
            if self.monitor is None and (setup := built()):
                self._attach(setup)
            if self.setup and self.monitor:
                self._keep_pace(self.setup, tick)
                self.monitor(tick, item)
            if isinstance(self.plan.protocol, WalkUp) and type(item) is Phase:
                self.has_judged = item.name in ("respond", "leave")
            while self._acts and self.setup and self.setup.witness:
                self.setup.witness.people[0].act(self.setup.rig.clock.now, *self._acts.popleft())

        return watch

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the trial is over, its recording closed and its rig released."""
        return self._over.wait(seconds)

    def stop(self, reason: str = "") -> None:
        """It is heeded even while the rig is being prepared."""
        self._stop = reason
        if setup := self.setup:
            setup.inbox.put(OperatorInput(float(setup.rig.clock.now), "stop", reason))

    def inject(self, kind: str, value: str = "") -> None:
        """Give an input, which is recorded as the operator's.

        It is a `cue`, `words`, an `emotion`, a line to `say`, the label of a button to `press`, or
        the order to `cut` a line off, or to `approve` or `reject` a generated one.
        """
        chosen: Injected = choice("kind of input", kind, get_args(Injected))
        if chosen == "cue":
            value = choice("cue", value, CUE_KINDS)
        elif chosen == "emotion":
            value = value and choice("emotion", value, self.emotions)
            if self.has_judged:
                raise InputError("That is too late: the robot has already made its guess.")
        elif chosen == "press":
            value = choice("button", value, tuple(self.plan.dialog.panel))
        else:
            value = "" if chosen in ("cut", "approve", "reject") else _spoken(value)
        setup = self._running()
        setup.inbox.put(OperatorInput(float(setup.rig.clock.now), chosen, value))

    def play(self, kind: str, value: str) -> None:
        """Have the simulated person make a `cue` or speak `words`, for the sensors to perceive."""
        if not ((witness := self._running().witness) and witness.people):
            raise InputError("there is no simulated person to play on this rig")
        if choice("kind of act", kind, ("cue", "words")) == "words":
            self._acts.append(((), _spoken(value)))
        else:
            response: Response = choice("act", value, get_args(Response))
            self._acts.append(((response,), None))

    def _keep_pace(self, setup: Setup, tick: int) -> None:
        """Hold a free clock back to real time.

        On a slow machine a simulation then slows down, where a paced one would lose its frames.
        """
        if tick != self._tick and not setup.rig.clock.paced:
            now = time.monotonic()
            self._due = max(self._due + (tick - self._tick) / setup.tick_rate, now - _CATCH_UP_S)
            self._tick = tick
            time.sleep(max(0.0, self._due - now))

    def _running(self) -> Setup:
        if self.state != "running" or self.setup is None:
            raise InputError("no trial is running")
        return self.setup

    def _attach(self, setup: Setup) -> None:
        for person in setup.witness.people[:1] if setup.witness else ():
            person.played = self._played
        self.setup, self.monitor = setup, Monitor(setup)
        if self._stop is not None:
            self.stop(self._stop)

    def _run(self, work: Work) -> None:
        try:
            self.recording, self.result = work(self)
            log.info("%s: %s", self.title, self.result)
        except NodalongError as error:
            self.error = on_page(error)
            log.error("error: %s", error)
        except Exception as error:
            self.error = f"the trial failed ({error!r}). The terminal has the details."
            log.exception("%s failed", self.title)
        finally:
            if self.monitor:
                self.monitor.end()
            self.ended_at = time.monotonic()
            self._over.set()


def _spoken(text: str) -> str:
    if not (text := " ".join(text.split())):
        raise InputError("type some words first")
    if len(text) > MAX_LINE:
        raise InputError(f"that is over the limit of {MAX_LINE} characters")
    return text
