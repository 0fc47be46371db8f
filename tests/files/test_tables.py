import csv
import gzip
import math
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nodalong import InputError
from nodalong.files import tables, text
from nodalong.files.tables import read_table, write_table

CLEAN = "name,time_s,Head_X\nZoë,0.5,-1.25\nb,1234.5,\nc,2,3\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "case and spaces": CLEAN.replace("time_s,Head_X", "Time (s),HEAD X").replace(",", " , "),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "title": "Walks, second day\n\n" + SEMICOLONS,
    "title with a comma": "Walks, second day\n" + CLEAN,
    "padded title": "Walks,,\n" + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "quoted": CLEAN.replace("0.5", '"0.5"').replace("1234.5", '"1,234.5"'),
    "grouped": SEMICOLONS.replace("1234", "1.234"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "pasted with its fence": f"```csv\n{CLEAN}```\n",
    "joined files": CLEAN.replace("c,", "name,time_s,Head_X\nc,"),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_gives_the_same_table(saved, form):
    table = read_table(saved(FORMS[form]))
    assert [row.cells[table.index("NAME")] for row in table.rows()] == ["Zoë", "b", "c"]
    expected = [[0.5, -1.25], [1234.5, math.nan], [2, 3]]
    np.testing.assert_array_equal(table.numbers(["time_s", "Head_X"]), expected)


def test_gzipped(saved):
    assert read_table(saved(gzip.compress(CLEAN.encode()), "a.csv.gz")).numbers([1]).sum() == 1237


@pytest.mark.parametrize("content", ["Grid\n1,5;2;3\n\n4;5;6\n", "Grid\n1.5 2  3\n\n4 5 6\n"])
def test_numbers_without_a_header_keep_their_lines(saved, content):
    table = read_table(saved(content))
    lines, numbers = table.numbers_by_line()
    assert table.columns == ()
    assert (lines.tolist(), numbers.tolist()) == ([2, 4], [[1.5, 2, 3], [4, 5, 6]])


def test_expected_names_find_the_header_of_a_narrow_table(saved):
    table = read_table(saved("Roster, spring\nParticipant\nP01\n"), ["participant"])
    assert list(table.rows()) == [(3, ["P01"])]
    table = read_table(saved("a.bvh,sad\nb.bvh,happy\n"), ["file", "label"])
    assert (table.columns, len(list(table.rows()))) == ((), 2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\n1,2\n\n3,x\n", "line 4: 'x' is not a number"),
        ('a,b\n"two\nlines",2\n3,x\n', "line 4: 'x'"),
        ("a,b\n1,2\n1,5,2,5\n", "line 3: 4 cells"),
        ("a,c\n1,2\n", "no column 'b'"),
        ("b,B\n1,2\n", "2 columns named"),
        ("\n,\n", "empty"),
        ("é,b\n".encode("cp1252"), "UTF-8"),
    ],
)
def test_errors_name_the_file_and_the_cause(saved, content, cause):
    with pytest.raises(InputError, match=f"table.csv.*{cause}"):
        read_table(saved(content)).numbers(["b"])


def test_the_size_limit_holds_for_what_a_file_unpacks_to(saved, monkeypatch):
    monkeypatch.setattr(text, "MAX_CHARACTERS", 1000)
    with pytest.raises(InputError, match="limit"):
        read_table(saved(gzip.compress(b"1,2\n" * 1000), "a.csv.gz")).numbers()


def test_written_text_stays_text_and_numbers_stay_numbers(tmp_path):
    path = tmp_path / "out.csv"
    words = ["=1+1", "+x", "-x", "@x", "a,b"]
    write_table(path, list("abcdefghi"), [[*words, -1.5, np.int64(-2), None, math.nan]])
    written = list(csv.reader(path.read_text().splitlines()))[1]
    assert written == ["'=1+1", "'+x", "'-x", "'@x", "a,b", "-1.5", "-2", "", ""]
    assert next(read_table(path).rows()).cells[:5] == words


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.text('a1.,;\t"\n\r -#\0', max_size=40))
def test_any_text_is_read_or_refused(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "fuzz.csv"
    path.write_text(content)
    try:
        table = read_table(path)
        assert table.numbers().shape == (len(list(table.rows())), table.width)
    except InputError as error:
        assert "fuzz.csv" in str(error)


@settings(max_examples=150, deadline=None)
@given(
    st.lists(
        st.sampled_from(["", "", "", "", "", "", "\n", "7\n", " ,\n"]), min_size=3, max_size=8
    ),
    st.lists(st.integers(0, 11), min_size=1, max_size=5),
    st.integers(1, 300),
    st.sampled_from(["", "\n", "\n\n\n"]),
)
def test_a_block_at_a_time_gives_what_a_cell_at_a_time_does(
    tmp_path_factory, between, columns, block, end
):
    rows = [", ".join(f"{row}.{n}" for n in range(12)) + "\n" for row in range(len(between))]
    body = "".join(row + other for row, other in zip(rows, between, strict=True))
    path = tmp_path_factory.getbasetemp() / "blocks.csv"
    path.write_text("Title\n\né,b,c,d,e,f,g,h,i,j,k,l\n" + body.rstrip("\n") + end, "utf-8")
    table = read_table(path, ["b"])
    with mock.patch.object(tables, "_BLOCK_CHARACTERS", block):
        lines, numbers = table.numbers_by_line(columns)
    assert lines.tolist() == [row.line for row in table.rows()]
    expected = [[table.number(row.cells[n], row.line) for n in columns] for row in table.rows()]
    np.testing.assert_array_equal(numbers, expected)
