"""The plain protocol: wait for someone, then hold the dialog with them."""

from typing import Literal

from pydantic import Field

from nodalong.files.yaml import Strict
from nodalong.runtime.protocols.context import Ending, ProtocolContext, Ticks


class Conversation(Strict):
    kind: Literal["conversation"] = "conversation"
    wait_s: float = Field(default=60.0, gt=0, description="How long to wait for someone to come.")

    def play(self, context: ProtocolContext) -> Ticks:
        if context.wholly_wizarded:  # The wizard says when it begins and ends.
            context.enter("respond")
            yield from context.leave_to_wizard()
            return
        while True:
            context.enter("wait")
            deadline = context.now + self.wait_s
            while not ((partner := context.situation.partner) and partner.engaged):
                if context.closed or context.now >= deadline:
                    raise Ending("no_show", "nobody came")
                yield
            context.enter("respond")
            if (yield from context.converse(partner)):
                return
            yield
