"""Picking a name or a number out of what was said. Where there is doubt, nothing is picked."""

import re
from collections.abc import Collection, Sequence

from nodalong.behaviors.turns.turn_end import HESITATIONS

_NAME_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*|[.,!?。、]")
_UNSPACED_NAME = re.compile(
    r"(?:我叫|名字是|名字叫|我是)(\w{1,4})\b|(?:名前は|私は)(\w{1,8}?)(?:です|と申します)"
)
_MOST_NAME_WORDS = 3
# What comes before a name. Those after the slash may also come before other things.
_INTRODUCTIONS = {
    "en": "name is|name's|call me|calls me|i'm called|i am called|i go by/i'm|i am|it's|it is"
    "|this is|is",
    "de": "ich heisse|name ist|nenn mich|nennen sie mich/ich bin|hier ist",
    "es": "me llamo|nombre es|llámame/soy",
    "fr": "je m'appelle|nom est|moi c'est/je suis|c'est",
    "it": "mi chiamo|nome è/sono",
    "nl": "ik heet|naam is|noem me/ik ben",
    "tr": "adım|ismim/ben",
}
_GREETINGS = "hi hello hey oh ah well so okay ok just actually please thanks pepper robot hallo "
_GREETINGS += "hola bonjour salut ciao merhaba"
_NOT_NAMES = (
    "a an the and but or i i'm i'd you it it's is am are was my your me not don't name what why "
    "who how that this here there sorry fine good great none nobody nothing secret private "
    "rather say tell know going very really called from for to of in at too bye thank"
)
_TITLES = "mr mrs ms dr prof"
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
_UNITS += "fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ENGLISH = {word: value for value, word in enumerate(_UNITS.split())}
_ENGLISH |= {word: 20 + 10 * index for index, word in enumerate(_TENS.split())}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 1_000_000}
_SMALL = {  # Whisper writes larger numbers in digits.
    "de": "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
    "es": "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce",
    "fr": "zéro un deux trois quatre cinq six sept huit neuf dix onze douze",
    "it": "zero uno due tre quattro cinque sei sette otto nove dieci undici dodici",
    "nl": "nul één twee drie vier vijf zes zeven acht negen tien elf twaalf",
    "tr": "sıfır bir iki üç dört beş altı yedi sekiz dokuz on",
}
_NUMBER_TOKEN = re.compile(r"(?<![\w.,])-?\d+(?:[.,]\d+)*|[^\W\d]+")


def name_in(text: str, language: str, other_words: Collection[str] = ()) -> str | None:
    """The name in "My name is Anna", or in just "Anna". None of `other_words` is ever one."""
    if re.search("[\u3040-\u9fff]", text):  # With no spaces, a sentence would pass for one word.
        found = _UNSPACED_NAME.search(text)
        return found and (found[1] or found[2])
    words = _NAME_WORD.findall(text.replace("’", "'"))
    words = [word for word in words if word.casefold() not in HESITATIONS.split()]
    barred = {*_NOT_NAMES.split(), *other_words, *_ENGLISH, *_GREETINGS.split()}
    plain = [(at, word.casefold()) for at, word in enumerate(words) if word[0].isalpha()]
    sure, _, doubtful = _INTRODUCTIONS.get(language.partition("-")[0], "").partition("/")
    capitals = text != text.lower()  # Someone who types may leave them out.
    for phrases in filter(None, (sure, doubtful)):
        for at in reversed(_ends_of(phrases.split("|"), plain)):  # A correction comes last.
            name = _name_at(words[at:], barred)
            if name and (phrases is sure or not capitals or name[0][0].isupper()):
                return _written(name)
    rest = [words[at] for at, word in plain if word not in _GREETINGS.split()]
    alone = 0 < len(rest) <= _MOST_NAME_WORDS and not any(w.casefold() in barred for w in rest)
    if alone and (len(rest) == 1 or not capitals or all(word[0].isupper() for word in rest)):
        return _written(list(dict.fromkeys(rest)))
    return None


def _ends_of(phrases: Sequence[str], plain: list[tuple[int, str]]) -> list[int]:
    """Where the word after each of these phrases is."""
    spoken = [word for _, word in plain]
    return [
        plain[end][0]
        for end in range(len(plain))
        if any(spoken[max(end - len(p.split()), 0) : end] == p.split() for p in phrases)
    ]


def _name_at(words: Sequence[str], barred: Collection[str]) -> list[str]:
    name: list[str] = []
    for word in words[: _MOST_NAME_WORDS + 1]:
        if word == "." and name and name[-1].casefold() in _TITLES.split():
            continue
        if not word[0].isalpha() or word.casefold() in barred or (name and not word[0].isupper()):
            break
        name.append(word)
    return name[:_MOST_NAME_WORDS]


def _written(name: Sequence[str]) -> str:
    return " ".join(word.title() if word.islower() else word for word in name)


def number_in(text: str, language: str) -> str | None:
    """The one number that was said, in digits. Two different ones give None."""
    code = language.partition("-")[0]
    tokens = [t for t in _NUMBER_TOKEN.findall(text.casefold()) if t not in HESITATIONS.split()]
    if len(tokens) == 1 and tokens[0] in (small := _SMALL.get(code, "").split()):
        return str(small.index(tokens[0]))
    if code == "en":
        found = _english(tokens)
    else:
        found = [_digits(token, ",") for token in tokens if token[-1].isdecimal()]
    numbers = set(found)
    return None if len(numbers) != 1 or None in numbers else f"{numbers.pop():.12g}"


def _digits(token: str, point: str) -> float | None:
    grouping = "," if point == "." else "."
    if re.fullmatch(rf"-?\d{{1,3}}(\{grouping}\d{{3}})+(\{point}\d+)?", token):
        token = token.replace(grouping, "")
    try:
        return float(token.replace(",", ".")) if len(token) < 14 else None
    except ValueError:
        return None


def _english(tokens: Sequence[str]) -> list[float | None]:
    found: list[float | None] = []
    at = 0
    while at < len(tokens):
        before = tokens[max(at - 2, 0) : at]
        value, end = _english_at(tokens, at)
        if end > at and before != ["out", "of"] and before[-1:] != ["not"]:
            pronoun = tokens[at:end] == ["one"] and {"no", "the", "that", "this"} & {*before[-1:]}
            negative = before[-1:] in (["minus"], ["negative"])
            found += [] if pronoun else [-value if value and negative else value]
        at = max(end, at + 1)
    return found


def _english_at(tokens: Sequence[str], at: int) -> tuple[float | None, int]:
    """The number that begins here, and where it ends. `room` is how much can still be added."""
    total, group, room, first = 0.0, 0.0, 100.0, at
    while at < len(tokens):
        token, following = tokens[at], list(tokens[at + 1 : at + 3])
        if token[-1].isdecimal() and at == first:
            if (written := _digits(token, ".")) is None:
                return None, at + 1
            group, room = written, 0
        elif _ENGLISH.get(token, room) < room:
            group, room = group + _ENGLISH[token], 10 if _ENGLISH[token] >= 20 else 0
        elif token == "hundred":
            group, room = (group or 1) * 100, 100
        elif token in _SCALES:
            total, group, room = total + (group or 1) * _SCALES[token], 0, 100
        elif at > first and token == "and" and following == ["a", "half"]:
            return total + group + 0.5, at + 3
        elif at > first and token == "point" and _ENGLISH.get("".join(following[:1]), 10) < 10:
            return total + group + _ENGLISH[following[0]] / 10, at + 2
        elif not (at > first and token == "and" and room == 100):
            break
        at += 1
    return total + group, at
