import pytest

import nodalong
from nodalong import InputError
from nodalong.records.study.folder import StudyFolder

FORMS = {"enrolment": [{"items": {"job": "Job"}}]}


@pytest.fixture
def folder(design):
    return design(participants=8, forms=FORMS)


@pytest.fixture
def load(folder, tmp_path):
    def load(*lines):
        (tmp_path / "roster.csv").write_text("\n".join(lines), encoding="utf-8")
        found = nodalong.import_roster(folder, tmp_path / "roster.csv")
        return [person.answers["job"] for person in found.values()]

    return load


def jobs(folder):
    return [p.answers["job"] for p in StudyFolder(folder).participants() if not p.excluded]


@pytest.mark.parametrize("column", ["code", "Full name", "E-mail", "ResponseId", "room"])
def test_a_roster_grows_without_repeating_or_reviving_anyone(folder, load, column):
    rows = [f"{column},job,consent", "aa,nurse,yes", "bb,cook,yes", "cc,cook,yes"]
    assert load(*rows) == ["nurse", "cook", "cook"]
    nodalong.withdraw(folder, "P01")
    assert load(rows[0], "dd,clerk,yes", *reversed(rows[1:]), "ee,cook,yes") == ["clerk", "cook"]
    assert sorted(jobs(folder)) == ["clerk", "cook", "cook", "cook"]
    assert not any(b"nurse" in p.read_bytes() for p in folder.rglob("*") if p.is_file())


@pytest.mark.parametrize("column", ["code", "name"])
def test_a_persons_last_word_counts(load, column):
    lines = ["a,nurse,yes", "b,cook,no", "c,vet,yes", " A ,,no", "b,cook,yes", "c,vet,"]
    assert load(f"{column},job,consent", *lines) == ["cook", "vet"]


@pytest.mark.parametrize("column", ["code", "name", "room"])
def test_a_consent_that_changes_to_no_holds_for_good(folder, load, column):
    header = f"{column},job,consent"
    load(header, "a,nurse,yes", "b,cook,yes")
    with pytest.raises(InputError, match="line 4: no answer to job"):
        load(header, "a,nurse,No", "b,cook,yes", "c,,yes")
    with pytest.raises(InputError, match="nobody new"):
        load(header, "a,nurse,yes", "b,cook,yes")
    with pytest.raises(InputError, match="no longer consent"), nodalong.open_visit(folder, "P01"):
        pass
    exported = nodalong.export_study(folder, jobs=1).files
    assert [b"nurse" in path.read_bytes() for path in exported] == [False] * 8


def test_a_refusal_stops_a_visit_that_is_open(folder, load):
    load("code,job,consent", "a,nurse,yes")
    with nodalong.open_visit(folder) as visit:
        load("code,job,consent", "a,nurse,no")
        with pytest.raises(InputError, match="no longer consent"):
            visit.run_next()


def test_rows_that_cannot_be_told_apart_are_refused(folder, load):
    load("job,consent", "nurse,yes", "cook,yes")
    with pytest.raises(InputError, match=r"line 3: this may be someone new.*`code`"):
        load("job,consent", "nurse,yes", "chef,yes")
    assert load("code,job,consent", "1,nurse,yes", "2,cook,yes", "3,chef,yes") == ["chef"]
    with pytest.raises(InputError, match="line 3: line 2 is the same person"):
        load("name,job,consent", "Kim,vet,yes", "Kim,pilot,yes")


def test_an_import_that_is_cut_short_enrols_nobody_and_can_be_repeated(folder, load, monkeypatch):
    rows, save = ["job,consent", "nurse,yes", "cook,yes"], StudyFolder.save_participant

    def failing(self, person):
        save(self, person) if person.id == "P01" else 1 / 0

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(StudyFolder, "save_participant", failing)
        load(*rows)
    assert jobs(folder) == []
    assert load(*rows) == jobs(folder) == ["nurse", "cook"]


@pytest.mark.parametrize("with_ids", [True, False])
def test_a_survey_tools_further_header_rows_are_passed_over(load, with_ids):
    ids = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(5))
    header = ["StartDate,Status,ResponseId,consent,job", "Start Date,Type,Response ID,Agree?,Work?"]
    rows = ["today,Survey Preview,R_0,Yes,tester", "today,IP Address,R_1,I consent,nurse"]
    assert load(*header, *[ids] * with_ids, *rows) == ["nurse"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("code,job,consent|001,nurse,yes", "code,job,consent|1,nurse,yes"),
        (
            "name,participant,job,consent|Ann,,nurse,yes",
            "name,participant,job,consent|Ann,P01,nurse,yes",
        ),
        ("name,email,job,consent|Ann,a@x,nurse,yes", "name,email,job,consent|Ann,b@x,nurse,yes"),
        ("name,job,consent|An,nurse,yes", "name,job,consent|Ann,nurse,yes"),
        ("job,consent|nurs,yes", "job,consent|nurse,yes"),
    ],
)
def test_an_edit_to_a_withdrawn_persons_row_does_not_bring_them_back(folder, load, before, after):
    load(*before.split("|"))
    nodalong.withdraw(folder, "P01")
    with pytest.raises(InputError, match=r"nobody new|may be someone new"):
        load(*after.split("|"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("name,job,consent|Ann,nurse,yes", "name,job,consent|Ann,cook,no"),
        ("id,job,consent|1,nurse,yes", "id,job,consent|1,cook,yes"),
        ("job,consent|nurse,yes", "job,consent|,no"),
        ("job,consent|nurse,yes", "job,consent|nurse,yes|cook,yes|cook,no"),
    ],
)
def test_a_row_that_may_be_someone_elses_is_asked_about(folder, load, before, after):
    load(*before.split("|"))
    with pytest.raises(InputError, match="`code` column"):
        load(*after.split("|"))
    assert jobs(folder) == ["nurse"]


def test_codes_that_are_added_later_are_remembered(folder, load):
    load("job,consent", "nurse,yes")
    load("code,job,consent", "a,nurse,yes", "b,cook,yes")
    with pytest.raises(InputError, match="consent is 'maybe'"):
        load("code,consent", "a,no", "c,maybe")
    assert jobs(folder) == ["cook"]
