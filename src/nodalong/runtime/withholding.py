"""Keeping a person's words out of all that is stored, when `transcripts` is off."""

import re
from collections.abc import Callable
from functools import cached_property

from msgspec.structs import replace

from nodalong.behaviors.dialog import steps as s
from nodalong.behaviors.dialog.custom import BEHAVIOUR_FAILED
from nodalong.behaviors.dialog.dialog import walk
from nodalong.behaviors.dialog.expressions import number
from nodalong.behaviors.dialog.listening import TURN_OVER
from nodalong.behaviors.dialog.markup import marked, spoken
from nodalong.behaviors.dialog.survey import lines_of
from nodalong.behaviors.dialog.text import filled, sentences
from nodalong.behaviors.dialog.variables import MODEL_RESULTS, quotes, spoken_variables
from nodalong.core.actions import Action, Compute, Generate, Listen, Progress, Say, Show
from nodalong.core.decisions import Command, LoggedRow, Outcome, Step
from nodalong.core.inbox import OperatorInput
from nodalong.core.percepts import Heard, Observation
from nodalong.core.truth import TrueAct
from nodalong.files.strict import folded
from nodalong.records.recording.messages import Item
from nodalong.runtime.plan import Plan

WITHHELD = "(not stored)"
_NEVER_QUOTING = (TURN_OVER, *(f"{result}: " for result in MODEL_RESULTS))


class WordWithholder:
    """Gives each item without any text that the person, an operator or a model came up with.

    Times, cues, branches, picked numbers and choices stay. So do lines that the dialog has written
    out. One that says a name back is stored as it was written, with its braces.
    """

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._spoken = spoken_variables(plan.dialog)
        self._steps = {place.path: place.step for place in walk(*plan.dialog.roots())}
        self._jobs: set[int] = set()

    def __call__(self, item: Item) -> Item:
        match item:
            case Observation() if any(type(percept) is Heard for percept in item.percepts):
                percepts = (
                    replace(p, words=p.words and WITHHELD) if isinstance(p, Heard) else p
                    for p in item.percepts
                )
                return replace(item, percepts=tuple(percepts))
            case TrueAct() if item.words:
                return replace(item, words=WITHHELD)
            case OperatorInput(kind="words" | "say"):
                return replace(item, value=WITHHELD)
            case Command():
                if isinstance(item.action, Compute):
                    self._jobs.add(item.action_id)
                return replace(item, action=self._action(item.action))
            case Progress() if item.action_id in self._jobs:
                return replace(item, result=None, reason=item.reason and WITHHELD)
            case Progress(result=str()):
                return replace(item, result=None)
            case Step() if not item.reason.startswith(_NEVER_QUOTING):
                return replace(item, reason="")
            case LoggedRow():
                return self._row(item)
            case Outcome():
                return self.outcome(item)
        return item

    def outcome(self, outcome: Outcome) -> Outcome:
        variables = {
            name: WITHHELD if value and folded(name) in self._spoken else value
            for name, value in outcome.variables.items()
        }
        reason = WITHHELD if outcome.name == BEHAVIOUR_FAILED else outcome.reason
        return replace(outcome, reason=reason, variables=variables)

    def _action(self, action: Action) -> Action:
        match action:
            case Say() if action.text not in self._lines:
                return Say(self._written(action.text), action.language, action.speed, action.pitch)
            case Show() if self._shows_words:
                buttons = (WITHHELD,) * len(action.buttons)
                return replace(action, text=action.text and WITHHELD, buttons=buttons)
            case Listen():
                return replace(action, vocabulary=(WITHHELD,) * bool(action.vocabulary))
            case Generate():
                return replace(action, messages=())
        return action

    def _written(self, sentence: str) -> str:
        if sentence in self._lines:
            return sentence
        fitting = (line for line, form in self._lines.items() if form.fullmatch(sentence))
        return max(fitting, key=len, default=WITHHELD)

    def _row(self, row: LoggedRow) -> LoggedRow:
        step, answer = self._steps.get(row.path), row.answer
        written = step.log if isinstance(step, s.LogStep) else {}
        hidden = {name: WITHHELD for name, line in written.items() if quotes(line, self._spoken)}
        if answer:
            listed = {branch.name for each in self._steps.values() for branch in each.branches()}
            plain = answer.answer in ("", *listed) or number(answer.answer) is not None
            question = " ".join(map(self._written, sentences(answer.question)))
            answer = replace(answer, question=question, answer=answer.answer if plain else WITHHELD)
        return replace(row, values=row.values | hidden, answer=answer)

    @cached_property
    def _shows_words(self) -> bool:
        """Whether the screen or a question's own answers can hold what the person said."""
        lines = [content.text for x in self._steps.values() if (content := s.content_of(x))]
        lines += [case for step in self._steps.values() for case in getattr(step, "words", ())]
        python = any(isinstance(step, s.BehaviourStep) for step in self._steps.values())
        return python or any(quotes(line, self._spoken) for line in lines)

    @cached_property
    def _lines(self) -> dict[str, re.Pattern[str]]:
        """Each written sentence, and what it can become once its braces are filled."""
        plan, dialog = self._plan, self._plan.dialog
        given = {folded(k): v for k, v in (dialog.variables | plan.settings.variables).items()}
        known = {name: value for name, value in given.items() if name not in self._spoken}
        lines = [
            *lines_of(dialog),
            *(getattr(plan.protocol, k, "") for k in ("prompt", "farewell")),
        ]
        lines += [filled(line, lambda n: known.get(folded(n), f"{{{n}}}")) for line in lines]
        parts = (
            part for line in lines for part in (line, *sentences(marked(line), dialog.language))
        )
        texts = (spoken(part, dialog.language).text for part in parts)
        return {
            text: re.compile(".*".join(map(re.escape, re.split(r"\{[^{}]*\}", text))))
            for text in texts
            if text.count("{") <= 3  # More could take long to match.
        }


def as_stored(watcher: Callable[[int, Item], None], plan: Plan) -> Callable[[int, Item], None]:
    """Tell a watcher no more than the recording holds, since another program may store it."""
    if plan.settings.transcripts:
        return watcher
    withholder = WordWithholder(plan)
    return lambda tick, item: watcher(tick, withholder(item))
