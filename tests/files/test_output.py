import pytest

import nodalong
from nodalong import InputError
from nodalong.files.output import LIST, OutputFolder, write_output
from tests.records.readers.test_skeletons import bvh


def publish(folder, **files):
    with OutputFolder(folder).replacing() as draft:
        for name, text in files.items():
            (draft / f"{name}.csv").write_text(text)


def held(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.name != LIST}


def test_only_our_unchanged_files_are_replaced_or_erased(tmp_path):
    (tmp_path / "a.csv").write_text("mine")
    publish(tmp_path, a="1", b="1", c="1", d="1", e="1")
    for name in "be":
        (tmp_path / f"{name}.csv").write_text("edited")
    publish(tmp_path, a="2", b="2", c="2")
    theirs = {"a.csv": "mine", "b.csv": "edited", "e.csv": "edited"}
    assert held(tmp_path) == theirs | {"a.new.csv": "2", "b.new.csv": "2", "c.csv": "2"}
    OutputFolder(tmp_path).erase()
    assert held(tmp_path) == theirs


def test_a_failed_build_leaves_the_last_good_one(tmp_path):
    publish(tmp_path, a="1")
    with pytest.raises(ZeroDivisionError), OutputFolder(tmp_path).replacing() as draft:
        (draft / "a.csv").write_text("2")
        raise ZeroDivisionError
    assert held(tmp_path) == {"a.csv": "1"}


def test_a_list_that_points_elsewhere_erases_nothing(tmp_path):
    publish(tmp_path / "out", a="1")
    (tmp_path / "a.csv").write_text("1")
    listed = tmp_path / "out" / LIST
    listed.write_text(listed.read_text().replace("a.csv", "../a.csv"))
    OutputFolder(tmp_path / "out").erase()
    assert (tmp_path / "a.csv").exists()


def test_a_named_file_is_replaced_only_while_it_is_ours(tmp_path):
    for content in (b"1", b"2"):
        write_output(tmp_path / "a.xml", content)
    with (tmp_path / "a.xml").open("a") as file:
        file.write(" edited")
    with pytest.raises(InputError, match="never replaced"):
        write_output(tmp_path / "a.xml", b"3")
    assert held(tmp_path) == {"a.xml": "2 edited"}


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("summary.csv", lambda out: nodalong.analyze(out.parent / "walk.bvh", out)),
        ("j.xml", lambda out: nodalong.run_scenarios("nod", seeds=1, junit=out / "j.xml")),
        ("rig.schema.json", lambda out: nodalong.write_schemas(out, ["rig"])),
    ],
)
def test_commands_replace_their_own_results_and_no_others(tmp_path, name, write):
    (tmp_path / "walk.bvh").write_text(bvh())
    for _ in range(2):
        write(out := tmp_path / "out")
    assert not list(out.glob("*.new.*"))
    (out / name).write_text("mine")
    with pytest.raises(InputError, match="never replaced"):
        write(out)
    assert (out / name).read_text() == "mine"
