import csv
import json
import shutil

import pytest

import nodalong
from nodalong.studies.forms import Form, bundled_forms, completed, failed_checks

FORMS = bundled_forms()
RATING = {
    "imported": True,
    "scale": [1, 2, 3],
    "skip": "Does not fit",
    "items": {"a": {"left": "dull", "right": "fun"}, "b": "B", "c": {"text": "Say 2", "expect": 2}},
    "scores": {"fun": {"items": ["a"], "reversed": ["b"], "least": 1}},
}
DESIGN = {
    "participants": 3,
    "trials": 2,
    "conditions": ["x", "y"],
    "protocol": "conversation",
    "dialog": "hello.yaml",
    "forms": {"after_trial": [RATING]},
}
HEADER = (
    "ResponseId,Status,Name,participant,trial,Q1,b,c\nResponse ID,Status,Name,Who,Trial,Q,Q,Q\n"
)


def scores(name, answer):
    form = FORMS[name]
    found = completed((form,), {key: answer(n) for n, key in enumerate(form.items, 1)})
    return [found[key] for key in form.scores]


def test_the_bundled_keys_score_as_their_sources_say():
    assert scores("sus", lambda n: 5 if n % 2 else 1) == [100]
    assert scores("sus", lambda n: 4 if n % 2 else 3) == [2.5 * (5 * 3 + 5 * 2)]
    assert scores("tipi", lambda n: 7 if n in (1, 2) else 4) == [5.5, 2.5, 4, 4, 4]
    assert scores("nasa-tlx", lambda n: 60 if n == 4 else 0) == [10]
    assert scores("nars", lambda n: 5) == [30, 25, 3]
    assert scores("godspeed", lambda n: 5 if n == 4 else 2) == [2.6, 2.5, 2, 2, 2]
    assert scores("rosas", lambda n: (n + 5) // 6) == [1, 2, 3]
    assert scores("mdmt", lambda n: "does not fit" if n == 1 else n % 4) == [5 / 3, 1.5, 1.5, 1.5]
    keys_only = {name for name, form in FORMS.items() if form.unworded == list(form.items)}
    assert keys_only == {"godspeed", "rosas", "nars", "mdmt"}


def test_poles_skips_and_checks():
    form = Form.model_validate(RATING)
    assert list(form.questions["a"].choices.values()) == ["1 dull", "2", "3 fun", "Does not fit"]
    answers = completed((form,), {"a": "Fun", "b": "does not fit", "c": 1})
    assert (answers["fun"], failed_checks((form,), answers)) == (6, ["c"])
    assert "fun" not in completed((form,), {"a": "skipped", "b": "skipped"})


def test_a_key_is_shuffled_for_each_occasion_and_never_shown_to_real_people(design):
    forms = {"after_trial": [{"use": "godspeed", "only": ["likeability"]}]}
    study = nodalong.open_study(design(forms=forms))
    orders = [tuple(study.forms("after_trial", who, "1")[0].items) for who in "ABCDA"]
    assert len(set(orders)) > 2 and orders[0] == orders[-1]
    assert sorted(orders[0]) == [f"likeability_{n}" for n in range(1, 6)]
    study = nodalong.open_study(design(forms=forms, rig={"sensors": {"camera": "webcam"}}))
    with pytest.raises(nodalong.InputError, match="lacks the wording of likeability_1"):
        study.require_worded()


@pytest.fixture(scope="module")
def visited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    (folder / "study.yaml").write_text(json.dumps(DESIGN))
    (folder / "hello.yaml").write_text("steps: [Hi.]")
    for code in ("007", "k2", "k3"):
        person = nodalong.enroll(folder, {}, consent=True, code=code)
        with nodalong.open_visit(folder, person.id) as visit:
            visit.run_next(), visit.run_next()
            assert not visit.awaiting_report()
    return folder


@pytest.fixture
def study(visited, tmp_path):
    return shutil.copytree(visited, tmp_path / "study")


def imported(study, lines, header=HEADER, **options):
    (table := study.parent / "survey.csv").write_text(header + lines)
    return nodalong.import_answers(study, table, columns={"Q1": "a"}, **options)


def stored(study):
    visits = nodalong.open_study(study).visits()
    return {(p.id, t.slot.number): t.answers for p, log in visits for t in log.trials if t.answers}


def test_a_survey_is_imported_once_and_without_names(study):
    assert "answers still to import" in nodalong.study_status(study).participants[0].gaps[0]
    lines = (
        "R1,0,Ada,p01,1,fun,1,2\nR2,0,Ada,P01,2,2,Does not fit,2\nR3,Survey Preview,,P02,1,1,1,2\n"
    )
    assert imported(study, lines).answers == 6
    assert {key: answers["fun"] for key, answers in stored(study).items()} == {
        ("P01", 1): 6,
        ("P01", 2): 4,
    }
    assert imported(study, lines).answers == 0
    assert not any(b"Ada" in path.read_bytes() for path in study.rglob("*.json"))
    assert not nodalong.study_status(study).participants[0].gaps


def test_a_wrong_line_stores_nothing_and_a_change_needs_asking_for(study):
    with pytest.raises(nodalong.InputError, match=r"line 4: a: '9' is not an answer"):
        imported(study, "R1,0,,P01,1,1,1,2\nR2,0,,P02,1,9,1,2\n")
    with pytest.raises(nodalong.InputError, match="is P01, but the code is that of P02"):
        imported(study, "P01,k2,1,1\n", "participant,code,trial,Q1\n")
    assert not stored(study)
    imported(study, "7,x,1\n", "code,condition,Q1\n")
    with pytest.raises(nodalong.InputError, match="--replace"):
        imported(study, "7,x,3\n", "code,condition,Q1\n")
    with pytest.raises(nodalong.InputError, match="line 3"):
        imported(study, "7,x,3\n7,x,2\n", "code,condition,Q1\n", replace=True)
    with pytest.raises(nodalong.InputError, match="column `trial`"):
        imported(study, "7,3\n", "code,Q1\n")
    imported(study, "7,x,3\n", "code,condition,Q1\n", replace=True)
    assert list(stored(study).values()) == [{"a": 3, "fun": 6}]


def test_an_import_brings_back_nobody_who_withdrew_or_declined(study):
    nodalong.withdraw(study, "P01")
    (roster := study.parent / "roster.csv").write_text("code,consent\nk2,no\n")
    nodalong.import_roster(study, roster)
    lines = "P01,,1,1,yes\n,007,1,1,yes\nP02,,1,1,yes\nP03,,1,1,no\n"
    done = imported(study, lines, "participant,code,trial,Q1,consent\n")
    assert (sorted(done.left_out), stored(study)) == ([2, 3, 4, 5], {})
    assert not (study / "participants/P01").exists()


def test_a_failed_check_leaves_someone_out_by_name_and_a_withdrawal_erases_the_rest(study):
    imported(
        study,
        "".join(f"R,0,,P0{n},{t},{t},1,{1 if n == 2 else 2}\n" for n in (1, 2, 3) for t in (1, 2)),
    )
    made = nodalong.report_study(study, jobs=1)
    assert "The statistics leave out P02, who failed attention checks." in made.notes
    report = made.report.parent
    assert "P02,failed attention checks" in (report / "tables/unanalysed.csv").read_text()
    assert "P02,all,,,failed attention checks" in (report / "tables/exclusions.csv").read_text()
    with (nodalong.export_study(study, jobs=1).exports / "analysis.csv").open() as file:
        assert {row["participant"] for row in csv.DictReader(file)} == {"P01", "P03"}
    assert not nodalong.withdraw(study, "P03").mentions
    assert not report.exists() and not (study / "exports").exists()


@pytest.mark.parametrize("name", ["participant.json", "simulated/visit.json"])
def test_one_damaged_file_stops_nobody_elses_import(study, name, caplog):
    whole = (path := study / "participants/P02" / name).read_bytes()
    path.write_bytes(whole[:20])
    lines = "R1,0,,P01,1,1,1,2\nR2,0,,P02,1,1,1,2\nR3,0,,P03,1,1,1,2\n"
    done = imported(study, lines)
    assert (done.participants, list(done.left_out)) == (["P01", "P03"], [4])
    assert f"{path} is damaged" in caplog.text and path.read_bytes() == whole[:20]
    path.write_bytes(whole)
    assert imported(study, lines).answers == 3


def test_a_withdrawal_erases_what_stats_wrote_about_them_among_the_results(study, tmp_path):
    inner, outside = study / "exports/mine", tmp_path / "elsewhere"
    for out, people in (inner / "a", "123"), (inner / "b", "124"), (outside, "123"):
        (table := tmp_path / "y.csv").write_text(
            "participant,y\n" + "".join(f"P0{n},{n}\n" for n in people)
        )
        nodalong.stats(table, "y", out=out)
    (inner / "a/notes.txt").write_text("Mine.")
    (study / "exports/link").symlink_to(outside)
    assert not nodalong.withdraw(study, "P03").mentions
    assert [path.name for path in (inner / "a").rglob("*")] == ["notes.txt"]
    assert (inner / "b/statistics.html").exists() and (outside / "analysis.csv").exists()
