import json
import runpy
from pathlib import Path

import pytest

from nodalong import check, load_dialog
from nodalong.api import steps as s
from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.situation import Partner
from nodalong.core.actions import Eyes, Gesture
from nodalong.core.errors import InputError
from tests.behaviors.dialog.desk import Desk

ROOT = Path(__file__).parents[3]


@pytest.fixture
def write(tmp_path):
    def write(text, name="talk.yaml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def test_yaml_as_typed_equals_the_same_dialog_in_python(write):
    typed = "Steps:\n- Ask: ' Ok? '\n  YES: 1.50\n  Timeout: 2,5\n- Eyes: RED\n- Wait: 0,5\n- End\n"
    steps = [s.ask("Ok?", yes="1.50", timeout=2.5), s.eyes("red"), s.wait(0.5), s.end("completed")]
    assert load_dialog(write(typed)) == s.dialog(*steps, name="talk")


BOMB = "".join(f"  p{n}: [{{do: p{n + 1}}}, {{do: p{n + 1}}}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps:\n- Hi\n- sya: x", "line 3: .*unknown step 'sya'. Did you mean 'say'"),
        ("steps:\n- say: x\n  wait: 1", "line 2: .*cannot both say and wait"),
        ("steps:\n- Note: this", "line 2: .*unknown step 'note'"),
        ("steps:\n- ask: x\n  yes:\n  - say: x\n    sped: 1", "line 5: unknown key 'sped'"),
        ("steps:\n- say: {name}", "line 2: .*quotes"),
        ("steps:\n- eyes: gren", "line 2: eyes: should be 'white'"),
        ("steps:\n- say: x\n  gesture: wav", "line 3: unknown gesture 'wav'"),
        ("steps:\n- Hi\n- Hi {nam}\nvariables: {name: x}", "line 3: unknown variable 'nam'"),
        ("steps:\n- choose: partner.mood", "line 2: unknown variable"),
        ("steps:\n- do: bye", "line 2: unknown part"),
        ("steps:\n- behaviour: dance", "line 2: unknown installed behaviour"),
        ("steps:\n- {say: a, name: n}\n- {say: b, name: n}", "line 3: two steps"),
        ("steps: [{do: a}]\nparts:\n  a: {do: b}\n  b: {do: a}", "runs itself"),
        (f"steps: [{{do: p0}}]\nparts:\n{BOMB}  p30: Hi", "more than 10000 steps"),
        ("steps: Hi\ninclude: talk.yaml", "line 2: the dialog includes itself"),
        ("steps: Hi\ninclude: gone.yaml", "line 2: .*no such dialog"),
        ("steps: Hi\nlanguage: xx", "line 2: unknown language"),
        ("name: empty", "no steps"),
    ],
    ids=lambda value: value[-24:],
)
def test_errors_name_the_line(write, text, message):
    with pytest.raises(InputError, match=rf"talk\.yaml.*{message}"):
        load_dialog(write(text))


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("steps:\n- end\n- Hi", 3, "never reached"),
        ("steps:\n- {ask: a, yes: end, no: end, silence: end}\n- Hi", 3, "never reached"),
        ("steps: Hi\nparts:\n  spare: Bye", 3, "never reached"),
        ("steps:\n- ask: a\n  timeout: never", 3, "wait for ever"),
        ("steps:\n- repeat: {ask: a, store: x}\n  until: {x: yes}", 2, "repeat for ever"),
        ("steps:\n- choose: partner.emotion\n  when:\n    hapy: Hi", 4, "never 'hapy'"),
        ("steps:\n- bye\n- do: bye\nparts: {bye: Bye.}", 2, "said aloud"),
    ],
)
def test_warnings(write, text, line, message):
    [problem] = check(write(text))
    assert (problem.severity, problem.where[-6:]) == ("warning", f"line {line}")
    assert message in problem.message


def test_includes_are_resolved_and_own_names_win(write):
    write("parts: {hi: 'Hi, {who}.', bye: Bye., spare: x}\nvariables: {who: all}", "lib/a.yaml")
    main = "include: lib/a.yaml\nparts: {bye: Ciao.}\nsteps: [{do: hi}, {do: bye}]"
    assert check(write(main)) == []
    stored = json.dumps(load_dialog(write(main)).model_dump(mode="json"))
    write("parts:\n  hi: {gesture: wav}", "lib/a.yaml")
    assert Desk(Dialog.model_validate_json(stored)).finish().said == ["Hi, all.", "Ciao."]
    with pytest.raises(InputError, match=r"a\.yaml, line 2: unknown gesture"):
        load_dialog(write(main))


def test_a_stored_dialog_never_runs_code(write, tmp_path):
    mark = tmp_path / "imported"
    code = write(f"open({str(mark)!r}, 'w').close()\ndef act(stage): return 'fine'", "own.py")
    dialog = load_dialog(write(f"steps:\n- behaviour: '{code}:act'\n  store: result"))
    assert Desk(dialog).finish().run.variables == {"result": "fine"}
    mark.unlink()
    code.write_text(code.read_text() + "\n")
    with pytest.raises(InputError, match="never loaded from a recording"):
        Desk(Dialog.model_validate(dialog.model_dump(mode="json")))
    assert not mark.exists()


def test_an_installed_behaviour(write, tmp_path, monkeypatch):
    write("def sign(stage, word): return word", "lab_steps.py")
    write("Name: lab\nVersion: 1", "lab-1.dist-info/METADATA")
    write("[nodalong.behaviours]\nsign = lab_steps:sign", "lab-1.dist-info/entry_points.txt")
    monkeypatch.syspath_prepend(tmp_path)
    text = "steps:\n- {behaviour: sign, args: {word: hi}, when: {hi: Hello.}}"
    assert Desk(load_dialog(write(text))).finish().said == ["Hello."]
    assert "do not fit" in check(write(text.replace("word", "wrod")))[0].message


def test_a_behaviour_that_raises_ends_the_dialog():
    desk = Desk([s.behaviour(lambda stage: 1 / 0), "Never."]).finish()
    assert (desk.run.outcome, desk.said) == ("behaviour_failed", [])


@pytest.mark.parametrize(("distance", "line"), [(1.0, "High five!"), (3.0, "That is fine")])
def test_the_custom_behaviour_example(distance, line):
    desk = Desk(load_dialog(ROOT / "examples/custom_behaviour/dialog.yaml"))
    desk.wait(3).partner = Partner(1, (distance, 0, 1.6), distance, 0, True)
    assert desk.finish().said[-1].startswith(line)
    assert len(desk.of(Eyes)) == (4 if distance < 1.5 else 0)


def test_the_python_example():
    desk = Desk(runpy.run_path(str(ROOT / "examples/quiz.py"))["quiz"])
    desk.after("Paris").cue("nod").after("cheese").cue("shake").finish()
    assert (desk.said[-1], desk.of(Gesture)[-1].name) == ("You scored 2.", "cheer")


def test_the_examples_in_the_manual(write):
    blocks = (ROOT / "docs/reference/dialogs.md").read_text("utf-8").split("```yaml\n")[1:]
    assert blocks
    for block in blocks:
        path = write(block.partition("```")[0])
        assert check(path) == []
        assert Desk(load_dialog(path)).finish().run.outcome == "completed"
