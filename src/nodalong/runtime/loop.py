"""The loop that runs trials, on any rig."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import TypeAlias

from nodalong.core.clock import RealTimeClock
from nodalong.core.decisions import Cancel, Command, Decision, Outcome
from nodalong.core.geometry import Point
from nodalong.core.handles import Encoder
from nodalong.core.inbox import Input, Lapse, OperatorInput, SensorEnded
from nodalong.core.rig import Illustrating
from nodalong.core.threads import one_opencv_thread
from nodalong.records.recording.messages import Item
from nodalong.runtime.dispatch import Dispatcher
from nodalong.runtime.engine import Engine
from nodalong.runtime.feed import Feed, ThreadedFeed
from nodalong.runtime.handover import NextVisitorFilter
from nodalong.runtime.interrupt import signals_call
from nodalong.runtime.plan import Plan
from nodalong.runtime.setup import Setup
from nodalong.runtime.trial_recorder import TrialRecorder
from nodalong.runtime.withholding import as_stored

Watcher: TypeAlias = Callable[[int, Item], None]

LATE_S = 0.1
_AFTER_SENSORS_S = 1e-6  # So that a frame captured on a tick is handled in that tick.


def run_trial(
    setup: Setup, plan: Plan, recording: Path | None = None, watchers: Sequence[Watcher] = ()
) -> Outcome:
    """Run to an outcome, and release the rig whatever happens.

    Watchers are given every input and decision with its tick, on the decision thread.
    """
    with running(setup) as loop:
        return loop.trial(plan, recording, watchers)


@contextmanager
def running(setup: Setup) -> Iterator["Loop"]:
    """Start the rig for one trial or several, and release it whatever happens."""
    rig = setup.rig
    with one_opencv_thread(), ExitStack() as stack:
        if rig.clock.paced:
            stack.enter_context(signals_call(setup.ask_to_stop))
        feed = (ThreadedFeed if rig.clock.paced else Feed)(setup)
        stack.callback(feed.close)
        stack.callback(setup.release)
        dispatcher = Dispatcher(rig, setup.inbox.put, feed.lines)
        setup.prepare()
        rig.clock.begin()
        dispatcher.start()
        for sensor in rig.sensors:
            sensor.start(rig.clock, feed.emit)
        yield Loop(setup, feed, dispatcher)


class Loop:
    """Runs trials, tick by tick, on a rig that is already running.

    `over` is set once the operator has said stop, or a video has ended.
    """

    def __init__(self, setup: Setup, feed: Feed, dispatcher: Dispatcher) -> None:
        self.over = False
        self._setup, self._feed, self._dispatcher = setup, feed, dispatcher
        self._handover = NextVisitorFilter()
        self._backlog: list[Input] = []
        self._next_tick = self._actions = 0
        self._last_party: list[Point] = []

    def trial(
        self, plan: Plan, recording: Path | None = None, watchers: Sequence[Watcher] = ()
    ) -> Outcome:
        setup = self._setup
        if self._next_tick:
            setup.prepare()
            first = max(self._next_tick, math.ceil(setup.rig.clock.stamp() * setup.tick_rate))
            self._handover.begin(first / setup.tick_rate, self._actions, self._last_party)
            self._next_tick = first
        for part in setup.rig.accessories:
            if isinstance(part, Illustrating):
                part.take_pictures(plan.dialog._picture_files)
        if setup.broadcast and isinstance(clock := setup.rig.clock, RealTimeClock):
            sender = setup.broadcast.watcher(clock.real_start + self._handover.since)
            watchers = [as_stored(sender, plan), *watchers]
        with ExitStack() as stack:
            if recording:
                watchers = [
                    TrialRecorder(recording, setup, plan, stack, self._handover.since),
                    *watchers,
                ]
            return self._tick(plan, watchers, witnessed=recording is not None)

    def _tick(self, plan: Plan, watchers: Sequence[Watcher], witnessed: bool) -> Outcome:
        setup, feed, first = self._setup, self._feed, self._next_tick
        clock, rate = setup.rig.clock, setup.tick_rate
        witness = None if first else setup.witness  # It tells time from the rig's start.
        decisions: list[Decision] = []
        engine = Engine(plan, setup.sensors, setup.rig.robot.profile, decisions.append)
        for tick in count():
            now, rig_time = tick / rate, (first + tick) / rate
            if self._dispatcher.jobs and not clock.paced:
                self._dispatcher.await_jobs(1 / rate)  # Real work takes real time.
            clock.advance(rig_time + _AFTER_SENSORS_S)
            inputs = self._due_by(rig_time) if clock.paced else setup.inbox.drain()
            if first:
                inputs = self._handover.adapt(inputs)
            engine.step(now, inputs)
            if decisions:
                self._carry_out(decisions, engine.encoder)
            items: list[Item] = [*feed.media(), *inputs, *decisions]
            decisions.clear()
            if witness and witnessed:
                items += witness.at(tick, now)
            if witness and engine.outcome:
                items += witness.in_the_end(now)
            for watcher in watchers:
                for item in items:
                    watcher(tick, item)
            if engine.outcome:
                break
        assert engine.outcome is not None
        self._next_tick = first + tick + 1
        self._last_party = [member.position for member in engine.party]
        return engine.outcome

    def _due_by(self, rig_time: float) -> list[Input]:
        """While the loop catches up, what came meanwhile waits for the tick it belongs to.

        It holds nothing else up: simulated sensors lag with the loop, and would seem silent.
        """
        waiting, self._backlog = [*self._backlog, *self._setup.inbox.drain()], []
        late = self._setup.rig.clock.stamp() - rig_time > LATE_S
        inputs: list[Input] = [Lapse("", rig_time, "late")] if late else []
        for item in waiting:
            if late and item.time > rig_time and not _is_a_stop(item):
                self._backlog.append(item)
            else:
                inputs.append(item)
                self.over |= _is_the_end(item)
        return inputs

    def _carry_out(self, decisions: Sequence[Decision], encoder: Encoder) -> None:
        earlier = self._handover.actions
        for decision in decisions:
            if isinstance(decision, Command):
                self._actions = earlier + decision.action_id
                job = encoder.job_of(decision.action_id)
                self._dispatcher.perform(self._actions, decision.action, job)
            elif isinstance(decision, Cancel):
                self._dispatcher.cancel(earlier + decision.action_id)


def _is_the_end(item: Input) -> bool:
    return not item.failure if isinstance(item, SensorEnded) else _is_a_stop(item)


def _is_a_stop(item: Input) -> bool:
    return isinstance(item, OperatorInput) and item.kind == "stop"
