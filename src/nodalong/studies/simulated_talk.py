"""How a simulated participant behaves in a study's own dialog: their answers and their habits."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from nodalong.behaviors.dialog.cases import alternatives
from nodalong.behaviors.dialog.dialog import Dialog, walk
from nodalong.behaviors.dialog.markup import marked, unmarked
from nodalong.behaviors.dialog.steps import AskOpenStep, AskStep
from nodalong.behaviors.dialog.survey import needs_free_speech
from nodalong.behaviors.dialog.text import filled, is_question, sentences
from nodalong.core.seeds import stream
from nodalong.sim.people.script import Reaction, Response


class Habit(NamedTuple):
    """How people vary in one respect. `sd` is negative where more of it lowers the measure."""

    mean: float
    sd: float
    lowest: float
    highest: float

    def at(self, standing: float) -> float:
        return min(max(self.mean + self.sd * standing, self.lowest), self.highest)


# The habit behind each behavioural measure. All are guesses. Rates add to a listener's own.
HABITS = {
    "nods_per_min": Habit(5.0, 2.0, 0.0, 30.0),
    "smiles_per_min": Habit(3.0, 1.2, 0.0, 15.0),
    "smiling_share": Habit(2.5, 0.8, 0.6, 10.0),  # Seconds for which a smile is held.
    "looking_share": Habit(2.0, -0.8, 0.0, 12.0),  # Looks away in a minute.
    "response_latency_s": Habit(0.6, 0.25, -0.3, 4.0),
    "distance_m": Habit(1.1, 0.15, 0.55, 2.5),
    "talking_share": Habit(8.0, 3.0, 1.0, 40.0),  # Words in a spoken answer.
    "interruptions": Habit(2.0, 0.8, 0.0, 12.0),  # Puzzled remarks in a minute.
}
_HABITS_FROM_S, _HABITS_UNTIL_S = 2.0, 900.0
_SHORTEST_GAP_S = 1.5
_YES_SHARE, _SPOKEN_SHARE = 0.6, 0.25  # Guesses.
_MOVEMENTS: dict[str, Response] = {
    "yes": "nod",
    "no": "shake",
    "pleased": "smile",
    "confused": "tilt",
    "disengaged": "look_away",
}
_USUAL_WORDS = 8
_FILLER = "that is how it seems to me when I think about it"


def answers_to(dialog: Dialog, seed: int, words: int | None) -> list[Reaction]:
    """A rule for each question, which draws one of its branches. `words` has them all spoken.

    The person knows the questions by their words alone. One that comes again and again, as in a
    loop, gets the other answers in turn.
    """
    rules = []
    for place in walk(*dialog.roots()):
        step, rng = place.step, stream(seed, "answer", place.path)
        if isinstance(step, AskStep):
            replies, wordings = list(_replies(step, dialog, rng, words)), step.ask + step.again
        elif isinstance(step, AskOpenStep):
            replies, wordings = [((), _own_words(step, rng, words))], step.ask_open + step.again
        else:
            continue
        for phrase, asking in filter(None, (_cue_of(w, dialog.language) for w in wordings)):
            for at, (do, say) in enumerate(replies):
                times = 2 if at < len(replies) - 1 else None
                rules.append(
                    Reaction(hears=(phrase,), question=asking, do=do, say=say, times=times)
                )
    # One question may hold the words of another.
    rules.sort(key=lambda rule: -len(rule.hears[0]))
    other: Response = "nod" if stream(seed, "answer").random() < _YES_SHARE else "shake"
    remark = _padded("well", words or _USUAL_WORDS) if words or needs_free_speech(dialog) else None
    return [*rules, Reaction(question=True, do=(other,), say=remark)]


def habitual(habits: Mapping[str, float], seed: int) -> list[Reaction]:
    """Nods, smiles, looks and remarks at random moments, for those of the `habits` given."""
    hold = habits.get("smiling_share", HABITS["smiling_share"].mean)
    kinds = {
        "nods_per_min": Reaction(at=0, do=("nod",)),
        "smiles_per_min": Reaction(at=0, do=("smile",), hold=hold),
        "looking_share": Reaction(at=0, do=("look_away",), hold=2.0),
        "interruptions": Reaction(at=0, do=("tilt",), say="Pardon"),
    }
    return [
        reaction.model_copy(update={"at": time})
        for name, reaction in kinds.items()
        if name in habits
        for time in _moments(habits[name], HABITS[name].highest, stream(seed, "habit", name))
    ]


def _moments(rate: float, highest: float, rng: np.random.Generator) -> list[float]:
    """A higher rate keeps the moments of a lower one, so that two runs differ in little else."""
    gaps = _SHORTEST_GAP_S + rng.exponential(60 / highest - _SHORTEST_GAP_S, round(20 * highest))
    times = _HABITS_FROM_S - _SHORTEST_GAP_S + np.cumsum(gaps)
    kept = (rng.uniform(0, highest, len(times)) < rate) & (times < _HABITS_UNTIL_S)
    return [float(time) for time in times[kept]]


def _replies(
    step: AskStep, dialog: Dialog, rng: np.random.Generator, words: int | None
) -> Iterator[tuple[tuple[Response, ...], str | None]]:
    names = [branch.name for branch in step.branches() if branch.name != "silence"]
    usual = {"yes": _YES_SHARE, "no": 1 - _YES_SHARE}
    weights = np.array([usual.get(name, 0.1 if name in _MOVEMENTS else 0.5) for name in names])
    spoken = rng.random() < _SPOKEN_SHARE or words is not None
    for at in rng.choice(len(names), len(names), replace=False, p=weights / weights.sum()):
        name = names[at]
        phrases = getattr(dialog.all_phrases(), name) if name in usual else ()
        if name not in _MOVEMENTS:
            yield (), _padded(name, words or 1)
        else:
            yield (
                (_MOVEMENTS[name],),
                _padded(phrases[0], words or 1) if spoken and phrases else None,
            )


def _own_words(step: AskOpenStep, rng: np.random.Generator, words: int | None) -> str:
    if step.words:
        return _padded(alternatives(list(step.words)[rng.integers(len(step.words))])[0], words or 1)
    if step.pick:
        return "My name is Alex" if step.pick == "name" else str(rng.integers(1, 10))
    return _padded("well", words or _USUAL_WORDS)


def _padded(answer: str, words: int) -> str:
    return " ".join([answer, *(_FILLER.split() * 4)[: words - 1]])


def _cue_of(line: str, language: str) -> tuple[str, bool] | None:
    """The longest fixed words of the sentence that is answered, and whether it has a ?."""
    said = sentences(unmarked(marked(line)), language) or ("",)
    sentence = next(filter(is_question, reversed(said)), said[-1])
    phrase = max(filled(sentence, lambda _: "\0").split("\0"), key=len)
    return (phrase.strip(), is_question(sentence)) if re.search(r"[^\W_]", phrase) else None
