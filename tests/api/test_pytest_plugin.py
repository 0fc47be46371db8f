import pytest

from nodalong.api.pytest_plugin import _is_ours


@pytest.mark.parametrize(
    ("text", "ours"),
    [
        ("\ufeffDialog: greeting\r\npeople: [\r\n", True),
        ('{"recording": "a.mcap", "expect": []}', True),
        ("name: login\nsteps:\n  - dialog: open\n    expect: 200\n", False),
        ("#" * 80 + "\nrequest: /\n", False),
        ("# Hello, {name}.\ndialog: greeting\nexpect: []\n", True),
        ("request: /\nexpect: 200\n", False),
    ],
)
def test_other_projects_scenario_files_are_left_alone(tmp_path, text, ours):
    (path := tmp_path / "a.scenario.yaml").write_text(text, encoding="utf-8")
    assert _is_ours(path) == ours
