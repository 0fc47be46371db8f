"""The simulated people who stand in for participants, and what befalls them."""

from collections.abc import Callable
from math import sqrt

import numpy as np

from nodalong.core.emotions import Emotion
from nodalong.core.seeds import stream
from nodalong.files.strict import spelled
from nodalong.records.study.entries import Answers, Slot
from nodalong.rigs.participant import participant
from nodalong.rigs.rig_file import ALL_SENSORS, SensorName, World
from nodalong.runtime.plan import Plan
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.sim.faults import Fault
from nodalong.sim.people.populations import Population
from nodalong.sim.people.script import PersonScript, ScreenRule, TraitSettings
from nodalong.studies.analysis_plan import Rehearsal
from nodalong.studies.forms import questions_in
from nodalong.studies.measures import Shifts, measures_of, planted_effects
from nodalong.studies.simulated_answers import made_up, rated
from nodalong.studies.simulated_talk import HABITS, answers_to, habitual
from nodalong.studies.study import Study

_ROUTES = ("turn_back", "stop_short", "absent")
_FAULTS = (
    {"kind": "lost_sensor", "sensor": "kinect", "start": 4},
    {"kind": "dropped_frames", "sensor": "camera"},
)
_GOLDEN = 0.6180339887  # Its multiples spread evenly, so each kind of person gets its share.
_FOR_TALK: tuple[SensorName, ...] = ("camera", "ears")


class SimulatedParticipant:
    """One participant's stand-in: the same body and habits in every trial.

    `shifts` are the planted effects, and by default those of the study's file.
    """

    def __init__(self, study: Study, seed: int, person: str, shifts: Shifts | None = None) -> None:
        spec = study.spec
        self._study, self._rehearsal, self._seed, self._person = study, spec.rehearsal, seed, person
        self._identity = int(stream(seed, person, "identity").integers(2**31))
        self._population = _population(spec.rehearsal, int(person[1:]))
        self._shifts = planted_effects(spec, spec.rehearsal.effects) if shifts is None else shifts

    def world(self, plan: Plan, slot: Slot, unlucky: bool = False) -> World:
        """If `unlucky`, then now and then they do not come all the way, or a sensor fails."""
        script, others = self._script(plan, slot), self._study.cast[1:]
        sensors = ALL_SENSORS if self._study.spec.infers_emotion else _FOR_TALK
        rng, faults = stream(plan.seed, "mishap"), []
        if unlucky and rng.random() < self._rehearsal.mishaps:
            if (drawn := int(rng.integers(len(_ROUTES) + len(_FAULTS)))) >= len(_ROUTES):
                fault = _FAULTS[drawn - len(_ROUTES)]
                where = {} if fault["sensor"] in sensors else {"sensor": "camera"}
                faults.append(Fault.model_validate(fault | where))
            elif isinstance(plan.protocol, WalkUp):
                script = script.model_copy(update={"route": _ROUTES[drawn], "stop": None})
            else:
                gone = {"route": "absent"} if _ROUTES[drawn] == "absent" else {"stays": 8.0}
                script = script.model_copy(update=gone)
        talk = self._study.hears_all_speech, self._rehearsal.language_model
        return World([script, *others], faults, sensors, *talk)

    def self_report(self, slot: Slot, seed: int) -> Answers:
        answers = self._answers("after_trial", slot, seed, stream(seed, "answers"))
        felt = self._emotion(slot, seed)
        item = questions_in(self._study.spec.forms.after_trial).get("self_reported")
        if item and (own := spelled(felt, item.choices)) in (item.choices or [felt]):
            answers["self_reported"] = own
        return answers

    def closing_answers(self, last: Slot) -> Answers:
        rng = stream(self._seed, self._person, "closing")
        return self._answers("after_visit", last, self._identity, rng)

    def _answers(self, moment: str, slot: Slot, seed: int, rng: np.random.Generator) -> Answers:
        forms = getattr(self._study.spec.forms, moment)
        names = {
            m.key: name for name, m in measures_of(self._study.spec).items() if m.source == moment
        }
        planted = [key for key, name in names.items() if name in self._shifts]
        standing, answers = self._standing(slot, seed), made_up(forms, rng)
        for form in forms:
            answers |= rated(form, planted, lambda key, gain: standing(names[key], gain), rng)
        return answers

    def _standing(self, slot: Slot, seed: int) -> Callable[[str, float], float]:
        """In SDs: part is the person's own, part is the trial's, and the rest is planted."""
        shared = self._rehearsal.correlation

        def of(measure: str, gain: float) -> float:
            own = stream(self._identity, "standing", measure).standard_normal()
            today = stream(seed, "today", measure).standard_normal()
            shift = self._shifts.get(measure, {}).get(slot.condition, 0.0)
            return sqrt(shared) * own + sqrt(1 - shared) * today + gain * shift

        return of

    def _emotion(self, slot: Slot, seed: int) -> Emotion:
        instructed = self._study.condition(slot).emotion
        moved = stream(seed, "induction").random() >= self._rehearsal.unmoved
        return instructed if instructed and moved else "neutral"

    def _script(self, plan: Plan, slot: Slot) -> PersonScript:
        """What the user has scripted wins. Their reactions replace the drawn answers."""
        given = self._study.cast[0] if self._study.cast else PersonScript()
        own = {key: value for key, value in given if value != getattr(PersonScript(), key)}
        own |= {"route": given.route} if self._study.cast else {}
        walk = plan.protocol
        active = [name for name in HABITS if name in self._shifts]
        active += ["distance_m"] * (not (isinstance(walk, WalkUp) or self._study.cast))
        active += ["smiles_per_min"] * ("smiling_share" in active)
        standing = self._standing(slot, plan.seed)
        habits = {name: HABITS[name].at(standing(name, 1.0)) for name in active}
        emotion = self._emotion(slot, plan.seed)
        if isinstance(walk, WalkUp):
            script = participant(walk, emotion, plan.seed)
        else:
            touches = (ScreenRule(press=("any",)),)
            script = PersonScript(
                name="participant", emotion=emotion, route="stand", screen=touches
            )
        if plan.dialog.name != "walk-up" or not isinstance(walk, WalkUp):
            words = round(habits["talking_share"]) if "talking_share" in habits else None
            drawn = answers_to(plan.dialog, plan.seed, words)
            # In a walk-up, a guess is still answered truly, and they still go at the farewell.
            rules = (*script.reactions[:1], *drawn, *script.reactions[2:])
            script = script.model_copy(update={"reactions": rules})
        traits = own.get("traits", TraitSettings())
        if "response_latency_s" in habits:
            traits = traits.model_copy(update={"reaction_time": habits["response_latency_s"]})
        changes: dict[str, object] = {"identity": self._identity, "population": self._population}
        changes |= {"stop": habits["distance_m"]} if "distance_m" in habits else {}
        changes |= own | {"traits": traits}
        changes["reactions"] = (
            *(given.reactions or script.reactions),
            *habitual(habits, plan.seed),
        )
        return script.model_copy(update=changes)


def _population(rehearsal: Rehearsal, number: int) -> Population:
    kinds, shares = list(rehearsal.people), np.cumsum(list(rehearsal.people.values()))
    return kinds[int(np.searchsorted(shares, (number - 1) * _GOLDEN % 1 * shares[-1], "right"))]
