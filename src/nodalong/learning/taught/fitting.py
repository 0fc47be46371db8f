"""Fitting cues to examples that may be whole clips, and scoring them on people left out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nodalong.core.percepts import Detection
from nodalong.core.seeds import stream
from nodalong.core.value import Array
from nodalong.learning.taught.examples import NONE, CueExample
from nodalong.perception.taught.features import WINDOW_S, Part, at_rest, features_of
from nodalong.perception.taught.model import GAMMA, CueModel, CueSpotter, squared_distances

_TELLING = 11  # The fewest windows that are taken from an example of a cue.
_MOST_OTHERS, _MOST_OF_A_CUE, _INVENTED = 6000, 1500, 600
_FOLDS = 5
_ROUNDS = 2
# Squared distances within which no window is invented. Real other movements bound a cue better.
_FAR, _FAR_WITHOUT_NONE = 1.2, 0.5


@dataclass(frozen=True)
class CueScore:
    """How many of a cue's `examples` were `found`, and how many others gave `false_alarms`."""

    examples: int
    found: int
    false_alarms: int
    precision: float
    recall: float
    f1: float


def fit_cues(examples: Sequence[CueExample], part: Part, seed: int = 0) -> CueModel:
    from sklearn.svm import SVC

    rng = stream(seed, "teach")
    cues = tuple(sorted({each.label for each in examples} - {NONE}))
    rest = [features_of(at_rest(5), part)] if part == "body" else []
    blocks = []
    for cue in cues:
        own = [each for each in examples if each.label == cue]
        others = [e.features[0, e.inside] for e in examples if e.label != cue] + rest
        unlike = _at_most(np.vstack(others), _MOST_OTHERS, rng)
        pairs = zip(own, _telling(own, unlike), strict=True)
        telling = np.vstack([rows for each, mask in pairs for rows in each.features[:, mask]])
        blocks.append(_with_swapped_postures(_at_most(telling, _MOST_OF_A_CUE, rng), rng))
    plain = [e.features[n, n::3] for e in examples if e.label == NONE for n in range(3)]
    seen = np.vstack([each.features[0] for each in examples])
    invented = _invented(seen, blocks, _FAR if plain else _FAR_WITHOUT_NONE, rng)
    blocks.append(np.vstack([*rest, _at_most(np.vstack([*plain, invented]), _MOST_OTHERS, rng)]))
    # The rest of a cue's clips may still show it, but surely shows none of the other cues.
    for cue in cues:
        whole = np.vstack([e.features[0, e.inside] for e in examples if e.label == cue])
        blocks.append(_at_most(whole, _MOST_OF_A_CUE, rng))

    features = np.vstack(blocks)
    labels = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    weights, bias = np.zeros((len(features), len(cues))), np.zeros(len(cues))
    for index in range(len(cues)):
        rows = np.flatnonzero(labels != len(cues) + 1 + index)
        machine = SVC(C=3, gamma=GAMMA, class_weight={True: 3})
        machine.fit(features[rows], labels[rows] == index)
        weights[rows[machine.support_], index] = machine.dual_coef_[0]
        bias[index] = machine.intercept_[0]
    used, leads = weights.any(axis=1), np.tile([WINDOW_S, 0.0], (len(cues), 1))
    return _with_leads(CueModel(cues, part, features[used], weights[used], bias, leads), examples)


def scores_left_out(
    examples: Sequence[CueExample], part: Part, seed: int = 0
) -> dict[str, CueScore]:
    """Each example is judged by a model that saw nothing of its person.

    A cue that only one person shows has no score.
    """
    people = sorted({each.person for each in examples})
    shown, found, alarms = Counter[str](), Counter[str](), Counter[str]()
    for fold in range(min(_FOLDS, len(people))):
        left_out = people[fold::_FOLDS]
        taught = [each for each in examples if each.person not in left_out]
        if len({each.label for each in taught}) < 2:
            continue
        model = fit_cues(taught, part, seed)
        for each in (each for each in examples if each.person in left_out):
            given = {cue.cue for cue in spotted(model, each)}
            shown.update({each.label} & set(model.cues))
            found.update(given & {each.label})
            alarms.update(given - {each.label})
    return {cue: score_of(shown[cue], found[cue], alarms[cue]) for cue in sorted(shown)}


def score_of(examples: int, found: int, false_alarms: int) -> CueScore:
    given = found + false_alarms
    shares = found / max(given, 1), found / examples, 2 * found / (given + examples)
    return CueScore(examples, found, false_alarms, *(round(share, 3) for share in shares))


def spotted(model: CueModel, example: CueExample) -> list[Detection]:
    """The cues that the detector would give, each with its end."""
    spotter = CueSpotter(model, 0, float(example.ends[0]) - WINDOW_S)
    scores = zip(example.ends.tolist(), model.scores(example.features[0]), strict=True)
    found = [each for time, row in scores for each in spotter.see(time, row)] + spotter.finish()
    return [each for each in found if not each.ongoing]


def _telling(examples: Sequence[CueExample], unlike: Array) -> list[Array]:
    """Which windows show the cue: those like its other examples, and unlike everything else.

    A clip also holds standing, and raising the arm, which other movements have too. Each round
    compares an example with what the round before chose of the others.
    """
    chosen = [each.inside for each in examples]
    distinct = [
        np.sqrt(np.sort(squared_distances(each.features[0], unlike), axis=1)[:, :3].mean(axis=1))
        for each in examples
    ]
    for _ in range(_ROUNDS):
        alike = [each.features[0, mask] for each, mask in zip(examples, chosen, strict=True)]
        for index, each in enumerate(examples):
            others = (alike[index + 1 :] + alike[:index])[:30]
            apart = [np.sqrt(squared_distances(each.features[0], o).min(axis=1)) for o in others]
            merit = distinct[index] / (np.median(apart, axis=0) + 0.3 if others else 1)
            chosen[index] = _best_run(merit, each)
    return chosen


def _best_run(merit: Array, example: CueExample) -> Array:
    """Windows one after another. Half of them count, if the cue's own start and end were marked."""
    inside = example.inside
    count = min(max(_TELLING, int(inside.sum()) // 2 if example.timed else 0), len(merit))
    first = np.convolve(merit * inside, np.ones(count), "valid").argmax()
    places = np.arange(len(merit))
    return np.asarray(inside & (places >= first) & (places < first + count))


def _with_swapped_postures(features: Array, rng: np.random.Generator) -> Array:
    """If one person waves high and another widely, a third may do both."""
    posture = features.shape[1] // 4
    swapped = np.hstack([features[:, :posture], rng.permutation(features)[:, posture:]])
    return np.vstack([features, swapped])


def _invented(seen: Array, cues: Sequence[Array], far: float, rng: np.random.Generator) -> Array:
    """Windows that are far from every cue, so that a movement that nobody showed gives none."""
    posture = seen.shape[1] // 4
    windows = rng.choice(seen, _INVENTED)
    windows[:, :posture] = rng.choice(seen, _INVENTED)[:, :posture]
    windows[:, :posture] += rng.normal(0, seen[:, :posture].std(axis=0), (_INVENTED, posture))
    # The cues' own postures, nudged, bound them closely. So does the rest of their own clips.
    known = np.vstack(cues)
    nudged = rng.choice(known, _INVENTED)
    nudged[:, :posture] += rng.normal(0, seen[:, :posture].std(axis=0), (_INVENTED, posture))
    windows = np.vstack([windows, nudged, rng.choice(seen, _INVENTED)])
    return np.asarray(windows[squared_distances(windows, known).min(axis=1) > far])


def _with_leads(model: CueModel, examples: Sequence[CueExample]) -> CueModel:
    """Where starts and ends were marked, the model's own are moved to agree with them."""
    leads = model.leads.copy()
    for index, cue in enumerate(model.cues):
        errors = [
            (found[0].start - each.start, found[-1].time - each.end)
            for each in examples
            if each.timed and each.label == cue
            if (found := [one for one in spotted(model, each) if one.cue == cue])
        ]
        if errors:
            leads[index] = (leads[index] + np.median(errors, axis=0)).clip(0, (2, WINDOW_S))
    return replace(model, leads=leads)


def _at_most(rows: Array, most: int, rng: np.random.Generator) -> Array:
    return rows if len(rows) <= most else rng.choice(rows, most, replace=False)
