"""Addressing the members of a party one after another."""

from collections.abc import Callable

from nodalong.behaviors.dialog.stage import Stage, Waiting

MAX_TURNS = 40  # So that a crowd that keeps changing cannot hold the dialog for ever.


def in_turn(stage: Stage, turn: Callable[[], Waiting[None]]) -> Waiting[None]:
    """Run `turn` with each member as the partner, from left to right. Latecomers have one too."""
    first, before = stage.situation.partner, stage.focus.addressee
    if first is None:
        yield from turn()
        return
    done: set[int] = set()
    try:
        while len(done) < MAX_TURNS:
            situation = stage.situation
            members = situation.party or filter(None, [situation.partner])
            if (person := next((m.person for m in members if m.person not in done), None)) is None:
                break
            done.add(person)
            yield from address(stage, person)
            if (partner := stage.situation.partner) and partner.person == person:
                stage.focus.addressee = person
                # What they did during someone else's turn is not about their own.
                stage.heed_from = {kind: max(t, stage.now) for kind, t in stage.heed_from.items()}
                yield from turn()
        yield from address(stage, first.person)
    finally:
        stage.focus.addressee = before


def address(stage: Stage, person: int) -> Waiting[None]:
    """Make this member of the party the partner, which takes a tick."""
    if (partner := stage.situation.partner) and partner.person != person:
        before, stage.focus.addressee = stage.focus.addressee, person
        try:
            yield stage.now
        finally:
            stage.focus.addressee = before
