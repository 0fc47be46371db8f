import csv
import json
import shutil
import subprocess
from itertools import product

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

import nodalong
from nodalong.cli.main import app
from nodalong.studies.statistics.anova import Moments, f_test, terms_of
from nodalong.studies.statistics.apa import in_words, p_value

ODD = '=é "b" <i>\\'  # A level that is awkward in a spreadsheet, a page and a script.


def table_of(tmp_path, rows, header=("participant", "g", "w", "y")):
    with (path := tmp_path / "data.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture
def mixed(tmp_path):
    """Groups of 7 and 11, and three levels that are not spherical, in rotating order."""
    rng = np.random.default_rng(1)
    y = rng.normal(size=(18, 3)).cumsum(axis=1) + np.array([0, 0.5, 1.5])
    rows = [
        (f"S{n}", "a" if n < 7 else ODD, f"w{w}", y[n, w], (w + n) % 3)
        for n, w in product(range(18), range(3))
    ]
    return table_of(tmp_path, rows, ("participant", "g", "w", "y", "trial")), y


def test_type_three_sums_are_what_a_sum_coded_regression_loses(mixed):
    table, y = mixed
    found = {row.effect: row for row in nodalong.stats(table, "y", between="g", within="w").anova}
    design = np.c_[np.ones(18), np.where(np.arange(18) < 7, 1, -1)]
    differences = y @ np.linalg.qr(np.array([[1, -1, 0], [0, 1, -1]]).T)[0]

    def left(columns):
        return differences - columns @ np.linalg.lstsq(columns, differences)[0]

    error = (left(design) ** 2).sum()
    for effect, kept in ("w", 1), ("g:w", 0):
        lost = (left(design[:, [kept]]) ** 2).sum() - error
        assert pytest.approx(lost / 2 / (error / 32)) == found[effect].F
    roots = np.linalg.eigvalsh(np.cov(left(design).T))
    assert found["w"].gg_epsilon == pytest.approx(roots.sum() ** 2 / (2 * (roots**2).sum()))
    assert found["g"].p == pytest.approx(stats.ttest_ind(y[:7].mean(1), y[7:].mean(1)).pvalue)


def test_pairs_match_scipy_and_holm_steps_down(mixed):
    table, y = mixed
    found = nodalong.stats(table, "y", between="g", within="w")
    tests = [stats.ttest_rel(y[:, a], y[:, b]).pvalue for a, b in ((0, 1), (0, 2), (1, 2))]
    assert [row.p for row in found.t_tests["w"]] == pytest.approx(tests)
    holm = np.maximum.accumulate(np.minimum(np.sort(tests) * [3, 2, 1], 1))
    assert sorted(row.p_holm for row in found.t_tests["w"]) == pytest.approx(holm)
    (welch,) = found.t_tests["g"]
    assert welch.p == pytest.approx(
        stats.ttest_ind(y[:7].mean(1), y[7:].mean(1), equal_var=False)[1]
    )
    assert welch.g_low < welch.hedges_g < welch.g_high


def test_rank_tests_of_tied_answers_match_scipy(tmp_path):
    y = np.random.default_rng(3).integers(1, 6, (15, 2))
    rows = [(n, "ab"[n > 5], "xy"[w], y[n, w]) for n, w in product(range(15), range(2))]
    found = nodalong.stats(table_of(tmp_path, rows), "y", between="g", within="w").t_tests
    groups = stats.mannwhitneyu(y[:6].mean(1), y[6:].mean(1), method="asymptotic")
    assert (found["g"][0].rank_statistic, found["g"][0].rank_p) == pytest.approx(tuple(groups))
    pairs = stats.wilcoxon(*y.T, correction=True, method="approx")
    assert found["w"][0].rank_p == pytest.approx(pairs.pvalue)


def test_studies_with_no_effect_reject_one_time_in_twenty():
    rng, sizes = np.random.default_rng(0), np.array([12, 20])
    y = rng.normal(size=(8000, 32, 1)) + rng.normal(size=(8000, 32, 4)).cumsum(axis=2)
    means = np.stack([y[:, :12].mean(axis=1), y[:, 12:].mean(axis=1)], axis=1)
    residuals = y - np.repeat(means, sizes, axis=1)
    moments = Moments(means, np.tile(sizes, (8000, 1)), residuals.transpose(0, 2, 1) @ residuals)
    for term in terms_of({"g": "ab"}, {"w": "abcd"}):
        assert 0.04 < (f_test(term, moments).p_gg < 0.05).mean() < 0.06


def rows_with(value, people="ABCDEF", group=lambda n: "ab"[n % 2]):
    return [(p, group(n), w, value(n, w)) for n, p in enumerate(people) for w in "xy"]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (rows_with(lambda n, w: 0.1), "Every value is 0.1"),
        (rows_with(lambda n, w: 0.1 + n % 2 + (w == "x")), "same cell all have the same value"),
        (rows_with(lambda n, w: n * ord(w), group=lambda n: "ab"[n > 0]), "Only one person in"),
        (rows_with(lambda n, w: "" if n % 2 and w == "x" else n), "Nobody in the group g = b"),
        (rows_with(lambda n, w: "four" if n == 2 else n), "line 6: y is 'four', which is not a"),
        (rows_with(lambda n, w: "inf" if n == 2 else n), "line 6: y is inf, outside"),
        (rows_with(lambda n, w: n, "AABBCC"), "A has both a and b as their g"),
        (rows_with(lambda n, w: n, group=lambda n: "a"), "g is always a"),
        (rows_with(lambda n, w: ""), "no row has a value"),
        ([*rows_with(lambda n, w: n), ("A", "a", "yy", 1)], r"x \(6\), y \(6\), yy \(1\)"),
        ([(n, "ab"[n % 2], "xy"[n // 4], n) for n in range(8)], "only one w. .* --between"),
    ],
)
def test_what_cannot_be_tested_is_explained(tmp_path, rows, said):
    with pytest.raises(nodalong.InputError, match=said):
        nodalong.stats(table_of(tmp_path, rows), "y", between="g", within="w")


def test_a_level_without_values_and_a_code_for_no_answer_are_pointed_out(tmp_path):
    rows = rows_with(lambda n, w: -99 if (n, w) == (0, "x") else 95 + n * (w == "x"))
    table = table_of(tmp_path, [*rows, ("A", "a", "z", "")])
    code, level = nodalong.stats(table, "y", between="g", within="w").notes
    assert code.startswith("-99 lies far") and "Nobody has a value for w = z" in level


def test_a_whole_number_names_one_level_however_it_is_written(tmp_path):
    rows = [(n, f"{n % 2}{'.0' * (n > 3)}", "x", n * n) for n in range(8)]
    found = nodalong.stats(table_of(tmp_path, rows), "y", between="g", keep={"g": ["0", "1"]})
    assert [(cell["g"], cell["n"]) for cell in found.cells] == [("0", 4), ("1", 4)]


def test_a_slip_in_keep_drops_no_level_unnoticed(mixed):
    with pytest.raises(nodalong.InputError, match="ww1"):
        nodalong.stats(mixed[0], "y", within="w", keep={"w": ["w0", "ww1", "w2"]})


def test_an_effect_without_error_has_a_note_and_the_others_are_tested(tmp_path):
    rows = [*rows_with(lambda n, w: n * n / 10 + 0.3 * (w == "x")), ("G", "A", "x", 1)]
    command = ["stats", str(table_of(tmp_path, rows)), "--measure=y", "--between=g", "--within=w"]
    printed = CliRunner().invoke(app, [*command, "--json"], catch_exceptions=False).stdout
    found = json.loads(printed)
    assert [("p" in row, "note" in row) for row in found["anova"]] == [(1, 0), (0, 1), (0, 1)]
    assert found["left_out"] == {"G": "no value for w = y"} and "null" not in json.dumps(
        found["anova"]
    )


def test_a_scale_is_keyed_and_gets_its_alpha(tmp_path):
    answers = np.random.default_rng(0).integers(1, 4, (20, 1)) + np.eye(20, 3, dtype=int)
    rows = [(n, "ab"[n % 2], a, b, 6 - c) for n, (a, b, c) in enumerate(answers)]
    table = table_of(tmp_path, rows, ("participant", "g", "a", "b", "c"))
    found = nodalong.stats(table, "s", between="g", items=["a", "b"], reverse="c", scale=(1, 5))
    assert found.cells[0]["mean"] == pytest.approx(answers[::2].mean())
    alpha = 1.5 * (1 - answers.var(axis=0).sum() / answers.sum(axis=1).var())
    assert found.reliability.alpha == pytest.approx(alpha)
    assert "Against the other items" in nodalong.stats(table, "s", items=[*"abc"]).reliability.note


def test_a_unit_is_told_apart_from_its_measure():
    assert list(map(in_words, ["distance_m", "nods_per_min"])) == ["distance (m)", "nods per min"]


def test_an_effect_of_order_is_found(tmp_path):
    rng = np.random.default_rng(0)
    rows = [(n, t, "xy"[(n + t) % 2], 2 * t + rng.normal()) for n in range(12) for t in (1, 0)]
    table = table_of(tmp_path, rows, ("participant", "trial", "w", "y"))
    found = nodalong.stats(table, "y", within="w", order="trial")
    assert [row.effect for row in found.order_effects if row.p < 0.001] == ["first condition:w"]
    assert "check of order found" in found.sentences[-1]


@pytest.mark.parametrize(
    ("p", "text"), [(0.0004, "< .001"), (0.0234, "= .023"), (0.04996, "= .04996"), (1, "> .999")]
)
def test_p_is_written_as_apa_asks(p, text):
    assert p_value(p) == text


def test_the_page_keeps_text_as_text_and_a_users_file_stays(mixed, tmp_path):
    (tmp_path / "out").mkdir()
    (mine := tmp_path / "out" / "analysis.R").write_text("mine")
    nodalong.stats(mixed[0], "y", between="g", within="w", out=tmp_path / "out")
    page = (tmp_path / "out" / "statistics.html").read_text(encoding="utf-8")
    assert "&lt;i&gt;" in page and "<i>\\" not in page and "<i>F</i>(" in page
    assert mine.read_text() == "mine" and mine.with_name("analysis.new.R").exists()


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_r_script_gives_the_same_tables(mixed, tmp_path):
    nodalong.stats(mixed[0], "y", between="g", within="w", order="trial", out=tmp_path / "out")
    saving = "for (n in names(results$y)) write.csv(results$y[[n]], paste0('r-', n, '.csv'))"
    command = ["Rscript", "-e", f"source('analysis.R'); {saving}"]
    subprocess.run(command, cwd=tmp_path / "out", check=True, capture_output=True)
    for name in ("cells", "anova", "pair-tests", "rank-tests", "contrasts", "order-effects"):
        ours, theirs = (
            list(csv.DictReader((tmp_path / "out" / file).read_text("utf-8").splitlines()))
            for file in (f"tables/{name}.csv", f"r-{name.replace('-', '_')}.csv")
        )
        numbers = theirs[0].keys() - {"", "g", "w", "effect", "factor", "at", "contrast"}
        for column in numbers:
            values = [sorted(float(row[column]) for row in rows) for rows in (ours, theirs)]
            assert values[0] == pytest.approx(values[1], rel=1e-6, abs=1e-9), (name, column)
