from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nodalong.core.errors import InputError, unknown_name
from nodalong.files.yaml import Strict, load_yaml


class Person(Strict):
    name: str
    mood: Literal["happy", "look_away"] = "happy"
    speed: float | tuple[float, float] = 1.0


class Party(Strict):
    people: tuple[Person, ...] = ()
    host: str | Person | None = None
    answers: dict[Literal["yes", "no"], float] = {}


CLEAN = "people:\n  - name: Zoë\n    mood: look_away\n    speed: 0.5\nanswers: {yes: 1, no: 2}\n"


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "party.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_yaml(path, Party)

    return load


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  \n\n"),
        CLEAN.replace("people", "People ").replace("yes", "YES"),
        CLEAN.replace("look_away", "' Look away'").replace("Zoë", "' Zoë '"),
        CLEAN.replace("0.5", "0,5"),
        CLEAN.replace("yes: 1,", "yes: 1,0,"),
        CLEAN.replace("- name: Zoë", "- <<: {name: Zoë, speed: 3}"),
    ],
)
def test_a_file_as_typed_reads_like_a_clean_one(load, typed):
    person = Person(name="Zoë", mood="look_away", speed=0.5)
    assert load(typed) == Party(people=(person,), answers={"yes": 1, "no": 2})


@pytest.mark.parametrize("text", ["007", "1.50", "2024-01-02", "no", "true", "1e3"])
def test_text_stays_as_typed(load, text):
    assert load(f"people: [{{name: {text}}}]").people[0].name == text


def test_an_empty_key_takes_its_default(load):
    assert load("people:\nanswers:\n") == Party()


BOMB = "a0: &a0 [x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("mood", "mod"), r"line 3: unknown key 'mod'. Did you mean 'mood'.*speed"),
        (CLEAN.replace("look_away", "sad"), r"line 3: mood: should be 'happy' or 'look_away'"),
        (CLEAN.replace("0.5", ".nan"), "line 4: speed: should be a finite number"),
        (CLEAN.replace("0.5", "1,000"), "line 4: speed: should be a valid number"),
        ("people: [{name: A, speed: [1, 2, 3]}]", "speed: should have at most 2 items, not 3"),
        (CLEAN.replace("name: Zoë", ""), "line 3: the key 'name' is missing"),
        (CLEAN + "people: []", "line 6: the key 'people' is given twice"),
        (CLEAN + "People: []", "line 6: the key 'people' is given twice"),
        ("host:\n  name: A\n  mood: x", "line 3: mood: should be"),
        ("people:\n\t- name: A", "line 2: indent with spaces"),
        ("host: !!python/name:os.getcwd", "line 1: put text"),
        ("just words", "line 1: should be keys with values"),
        ("# nothing", "empty"),
        (CLEAN.encode("cp1252"), "UTF-8"),
        (BOMB, "aliases"),
        ("a: &a [*a]", "nested"),
        ("[" * 1000, "nested"),
        ("#" * 600_000, "limit"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_bad_input_is_one_line_naming_file_and_cause(load, content, message):
    with pytest.raises(InputError, match=rf"party\.yaml.*{message}") as caught:
        load(content)
    assert "\n" not in str(caught.value)


PIECES = [
    *" \n-:,[]{}#'\"?|>%",
    "&a ",
    "*a",
    "!!int ",
    "<<: ",
    "people: ",
    "name: ",
    "0x",
    "1",
    "_",
]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "fuzz.yaml"
    path.write_text("".join(pieces))
    try:
        assert isinstance(load_yaml(path, Party), Party)
    except InputError as error:
        assert str(path) in str(error)


def test_an_unknown_name_with_no_valid_ones_offers_no_empty_list():
    assert str(unknown_name("part", "x", [])).endswith("There are none to choose from.")
