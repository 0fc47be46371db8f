"""State machines that are built once and shared by every person."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from transitions import Machine


class Edge(NamedTuple):
    """A transition of a state machine.

    `guard` and `action` name methods of the model. The first edge whose guard holds is taken.
    """

    source: str
    trigger: str
    dest: str
    guard: str | None = None
    action: str | None = None


class Chart:
    """A `transitions` machine whose state lives in the `state` of the model it is fired on."""

    def __init__(self, name: str, edges: Sequence[Edge]) -> None:
        self.name = name
        self.edges = tuple(edges)
        self.initial = edges[0].source
        self.states = sorted({state for edge in edges for state in (edge.source, edge.dest)})
        self._machine = Machine(
            model=None,
            states=self.states,
            initial=self.initial,
            auto_transitions=False,
        )
        for source, trigger, dest, guard, action in edges:
            self._machine.add_transition(trigger, source, dest, conditions=guard, after=action)

    def fire(self, model: Any, trigger: str) -> None:
        """Take the edge, if the model's state has one for this trigger."""
        event = self._machine.events.get(trigger)
        # `event.trigger` does the same, with logging and hooks that cost more than the detector.
        for edge in event.transitions.get(model.state, ()) if event else ():
            if not edge.conditions or getattr(model, str(edge.conditions[0].func))():
                model.state = edge.dest
                for action in edge.after:
                    getattr(model, str(action))()
                return
