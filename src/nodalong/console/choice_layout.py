"""How a question's choices are laid out. A scale that wraps onto a second row is misread."""

from typing import NamedTuple

from nodalong.studies.scoring import SKIPPED, Item

_PADDING_CH = 1.5


class ChoiceLayout(NamedTuple):
    """The choices of one question, by their stored values.

    `steps` are bare numbers in one row, with the words for its ends, the `poles`, beneath. The
    `worded` ones stand in a row if it has `row_ch` characters of room, and otherwise in a column.
    """

    steps: list[str]
    poles: list[str]
    worded: list[str]
    row_ch: float


def choice_layout(item: Item) -> ChoiceLayout:
    steps = [value for value in item.choices if value != SKIPPED]
    numbered = item.span and steps[1:-1] and all(item.choices[v] == v for v in steps[1:-1])
    steps = steps if numbered else []
    poles = [item.choices[end].removeprefix(end).strip() for end in steps[:1] + steps[-1:]]
    worded = [value for value in item.choices if value not in steps]
    longest = (max(map(len, item.choices[value].split()), default=0) for value in worded)
    return ChoiceLayout(steps, poles, worded, sum(word + _PADDING_CH for word in longest))
