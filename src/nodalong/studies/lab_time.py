"""How long a study keeps the lab busy, from its trials and what goes on between them."""

from statistics import fmean

import msgspec

from nodalong.records.study.entries import VisitLog
from nodalong.studies.forms import Forms
from nodalong.studies.study import Study

# Guesses.
_WELCOME_S = 15 * 60  # Greeting, consent and debriefing.
_ITEM_S = 8
_RESET_S = 20  # Walking back to the mark, and starting the next trial.
AFTERNOON_S = 4 * 3600


class LabTime(msgspec.Struct, frozen=True):
    """How long a study takes. `afternoons` are of four hours, with no visit split between two."""

    visit_min: float
    longest_visit_min: float
    total_h: float
    afternoons: int


def lab_time(study: Study, logs: list[VisitLog]) -> LabTime:
    """For the whole study, judging by these finished visits."""
    visits = [_visit_s(study, log) for log in logs]
    mean, people = fmean(visits), study.spec.participants
    afternoons = -(-people // max(int(AFTERNOON_S // mean), 1))
    hours = round(mean * people / 3600, 1)
    return LabTime(round(mean / 60, 1), round(max(visits) / 60, 1), hours, afternoons)


def _visit_s(study: Study, log: VisitLog) -> float:
    forms = study.spec.forms
    seconds = _WELCOME_S + _filling_s(forms.enrolment + forms.after_visit)
    for take in log.takes:
        condition = study.conditions.get(take.slot.condition)
        seconds += condition.induction.seconds if condition and condition.induction else 0
        seconds += _RESET_S + (take.facts.duration_s if take.facts else 0)
    return seconds + len(log.trials) * (_filling_s(forms.after_trial) + study.spec.rest_s)


def _filling_s(forms: Forms) -> float:
    return _ITEM_S * sum(len(form.items) for form in forms)
