import json
from collections import Counter
from itertools import pairwise, permutations, product

import pytest
from scipy import stats
from typer.testing import CliRunner

import nodalong
from nodalong.cli.main import app
from nodalong.core.actions import Gesture, Say
from nodalong.core.decisions import Command
from nodalong.reports.study.methods_facts import design_facts
from nodalong.studies.schedules.allocation import allocate

TALK = {"protocol": "conversation", "dialog": "greeting", "collect_only": 0, "conditions": {}}
MIXED = TALK | {"between": {"robot": ["warm", "cold"]}, "within": {"topic": ["a", "b"]}}
RATING = {"items": {"y": {"text": "y", "min": 1, "max": 7}}}


def groups_of(folder):
    return [each.group for each in nodalong.study_status(folder).participants]


@pytest.mark.parametrize(("groups", "n", "strata"), list(product((2, 3), (2, 3, 4), (1, 2))))
def test_every_group_of_every_stratum_is_balanced(groups, n, strata):
    kinds = ["s", "t"] if strata > 1 else []
    size = groups * n * strata * 2
    made = nodalong.schedule([*"abcd"[:n]], size, seed=n, between=[*"xyz"[:groups]], strata=kinds)
    assert not made.notes and made.columns[-1] == "group"
    for stratum, group in product(kinds or [""], "xyz"[:groups]):
        orders = [
            row.conditions for row in made.rows if (row.stratum, row.group) == (stratum, group)
        ]
        assert set(Counter(each for order in orders for each in enumerate(order)).values()) == {2}
        pairs = Counter(pair for order in orders for pair in pairwise(order))
        assert pairs == dict.fromkeys(permutations("abcd"[:n], 2), 2)


def test_blocks_keep_groups_level_and_cannot_be_guessed():
    drawn = [allocate("xy", [""], [40], seed)[""] for seed in range(200)]
    leads = {2 * own[:at].count("x") - at for own in drawn for at in range(41)}
    assert leads == {-2, -1, 0, 1, 2} and len(set(map(tuple, drawn))) == 200
    assert all(70 < sum(own[at] == "x" for own in drawn) < 130 for at in range(40))
    for seed, size in product(range(20), range(6, 14)):
        before, after = (allocate("xyz", "st", sizes, seed) for sizes in ([size], [size, 24]))
        totals = Counter(before["s"] + before["t"]).values()
        assert max(totals) - min(totals) <= 1
        assert all(after[s][: len(before[s])] == before[s] for s in "st")
        assert all(Counter(after[s]) == dict.fromkeys("xyz", 4) for s in "st")


def test_a_schedule_may_have_groups_alone_and_says_when_they_differ():
    result = CliRunner().invoke(app, ["schedule", "--between=x,y", "--participants=5", "--json"])
    made = json.loads(result.stdout)
    assert sorted(Counter(row["group"] for row in made["rows"]).values()) == [2, 3]
    assert "Use 4 or 6 participants" in made["notes"][0]


def test_assignment_is_hidden_kept_and_inherited(design):
    folder = design(**MIXED, participants=16)
    for _ in range(16):
        nodalong.enroll(folder, {}, consent=True)
    first = groups_of(folder)
    stored = json.loads((folder / "designs/1.json").read_text())
    assert not stored["orders"] and list(stored["group_orders"][""]) == ["warm", "cold"]
    study = nodalong.open_study(folder)
    vacated = study.order_of(study.folder.participant("P03"))
    nodalong.withdraw(folder, "P03")
    assert study.order_of(nodalong.enroll(folder, {}, consent=True)) == vacated
    design(**MIXED, participants=22)
    assert groups_of(folder) == first[:2] + first[3:] + first[2:3]
    study.ledger.rehearsal = "yes"
    del study.orders
    rehearsed = [study.group_of(order) for order in study.orders[""]]
    assert rehearsed != first and sorted(rehearsed) == sorted(first)


def test_a_group_sets_the_manner_in_practice_too_and_it_replays(design):
    manner = {"speed": 1.5, "gestures": False}
    between = {"robot": {"stiff": {"manner": manner}, "usual": None}}
    folder = design(
        **TALK, between=between, trials=1, practice=1, rehearsal={"people": {"still": 1}}
    )
    for _ in range(2):
        with nodalong.open_visit(folder, nodalong.enroll(folder, {}, consent=True).id) as visit:
            path, stiff = (
                visit.folder / visit.run_next().file_name,
                visit.progress().group == "stiff",
            )
        actions = [command.action for command in nodalong.Recording(path).items(Command)]
        assert {a.speed for a in actions if isinstance(a, Say)} == {1.5 if stiff else 1}
        assert (Gesture in map(type, actions)) != stiff
        assert nodalong.Recording(path).summary.outcome == "completed"
        assert not stiff or nodalong.replay(path).identical


@pytest.mark.parametrize(
    ("changes", "kind"),
    [({"trials": 1}, "Between participants"), ({}, "Within participants"), (MIXED, "Mixed")],
)
def test_the_design_is_called_what_it_is(design, changes, kind):
    assert design_facts(nodalong.open_study(design(**changes)))["Design"].startswith(f"{kind}:")


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"analysis": {"primary": ["nod_per_min"]}}, "nods_per_min"),
        ({"rehearsal": {"effects": {"nods_per_min": {"hot": 1}}}}, "warm"),
        ({"rehearsal": {"effects": {"nods_per_min": {"warm+cold": 1}}}}, "two levels of one"),
        ({"between": {"topic": ["x", "y"]}}, "is taken"),
        ({"forms": {"after_visit": [RATING]}, "rehearsal": {"effects": {"y": {"a": 1}}}}, "once"),
    ],
)
def test_a_mistake_in_the_design_shows_at_once(design, changes, said):
    with pytest.raises(nodalong.InputError, match=said):
        nodalong.open_study(design(**MIXED | changes))


def test_power_is_the_analytic_one_and_drop_outs_lower_it(design):
    folder = design(**MIXED, participants=40, forms={"after_trial": [RATING]})
    effects = {"y": {"warm+b": 0.5}}
    (curve,) = nodalong.study_power(folder, effects, sizes=[40, 80]).curves
    for found, shift in zip(curve.effects, (20 / 24, 2.5, 2.5), strict=True):
        analytic = [
            stats.ncf.sf(stats.f.isf(0.05, 1, n - 2), 1, n - 2, shift * n / 40) for n in (40, 80)
        ]
        assert found.power == pytest.approx(analytic, abs=0.02)
    (halved,) = nodalong.study_power(folder, effects, sizes=[80], dropout=0.5).curves
    assert halved.effects[1].power[0] == pytest.approx(curve.effects[1].power[0], abs=0.03)
    assert "50%" in nodalong.preregister_study(folder).read_text(encoding="utf-8")
    design(**MIXED, participants=44, forms={"after_trial": [RATING]})
    assert "No power analysis" in nodalong.preregister_study(folder).read_text(encoding="utf-8")


def test_power_for_a_behaviour_goes_through_simulated_perception(design):
    folder = design(**TALK, between={"robot": ["near", "far"]}, trials=1, participants=12)
    (curve,) = nodalong.study_power(folder, {"distance_m": {"far": 4}}, pool=6, jobs=1).curves
    assert curve.simulated_perception and "simulated" in curve.basis
    assert curve.effects[0].at_planned > 0.9
    (null,) = nodalong.study_power(folder, {"distance_m": {"far": 0}}, pool=6, jobs=1).curves
    assert null.effects[0].at_planned < 0.1 and null.effects[0].needed is None
