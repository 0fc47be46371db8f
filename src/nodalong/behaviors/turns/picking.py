"""Picking a name, a number or a choice out of what was said. In doubt, nothing is picked."""

import re
from collections.abc import Collection, Iterator, Sequence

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
_GREETINGS += "hola bonjour salut ciao merhaba alright"
_NOT_NAMES = (
    "a an the and but or i i'm i'd you it it's is am are was my your me not don't name what why "
    "who how that this here there sorry fine good great none nobody nothing secret private "
    "rather say tell know going very really called from for to of in at too bye thank "
    "whatever anything something hard difficult long tired busy guess pardon wait skip pass stop "
    "next again go cool wow nice huh"
)
_ALSO_NAMES = ("An", "Go", "Long")
_PARTICLES = "van von de der den da di del la al bin ter"
_COURTESY = re.compile(
    r"\b(?:(?:and )?(?:what's|what is) (?:yours|your name)|(?:and|(?:how|what) about) yours?\b"
    r"|(?:and|(?:how|what) about) you(?=\W*$)|(?:it's )?(?:nice|pleased|good) to meet you(?: too)?"
    r"|good (?:morning|afternoon|evening)|how are you"
    r"|here(?=\W*$)|thank you|\w(?:-\w){2,})(?!\w)|\b(?:yes|yeah|sure|of course|well),",
    re.IGNORECASE,
)
_OF_ANOTHER = re.compile(r"\b(?:your|his|her|their|its|\w+'s) name(?: is|'s)[^.,!?]*", re.I)
_CORRECTION = re.compile(r".*\w[.,!?]+ (?:(?:no|sorry|wait|i mean),? )+(?=\w)", re.I | re.S)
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
_NAUGHT = re.compile(
    r"\b(?:none(?! of)|not (?:even )?(?:a single )?one(?=\W*$)|(?:you're|you are|this is) "
    r"(?:the|my) (?:very )?first(?: one)?(?=\W*$)|^\W*never(?=\W*$)"
    r"|(?:haven't|don't|didn't|never|not) (?:\w+ ){1,3}any(?=\W*$))"
)
_IN_NUMBERS = {"twice": "2", "half a dozen": "6", "a dozen": "12", "half a million": "500000"}
# What holds a number and gives none, as in "one moment" and "on a scale of 1 to 10".
_NO_COUNT = re.compile(
    r"\b(?:one (?:moment|second|sec)(?=\s*(?:[.,!]|please|$))|scale (?:of|from) \w+ to \w+"
    r"|(?:no|the|that|this|which|good|hard|tough|tricky|difficult|easy|first|last|next) one"
    r"(?! (?:hundred|thousand|million)))\b"
    r"|(?:n't|\bnot|\bnever) (?:\w+ ){1,2}one(?=\W*$)|(?<=\d) ?/ ?(?:5|7|10|100)\b"
)
_VAGUE = re.compile(r"\b(?:(?:less|fewer|more) than|dozen)\b|\d(?:k|'?s)\b")
_REASON = re.compile(r"\b(?:because|since)\b.*", re.IGNORECASE | re.DOTALL)
_PASSED_OVER = re.compile(r"\b(?:than|instead of)\b[^.,;!?]*", re.IGNORECASE)
_WILLING = re.compile(r"\b(?:\w+n't|not) mind\b", re.IGNORECASE)
_AGAINST = re.compile(
    r"\b(?:\w+n't|not|never|hate|dislike|except|(?:any|every)\w+ but)\b"
    r"(?:(?!\b(?:but|so)\b)[^.,;!?])*",
    re.IGNORECASE,
)
_AUXILIARY = r"(?:(?:is|are|was|were|would|will|do|does|did|can|could) not|\w+n't)"
_NUMBER_TOKEN = re.compile(r"(?<![\w.,])-?\d+(?:[.,]\d+)*|[^\W\d]+")


def name_in(text: str, language: str, other_words: Collection[str] = ()) -> str | None:
    """The name in "My name is Anna", or in just "Anna". None of `other_words` is ever one."""
    if re.search("[\u3040-\u9fff]", text):  # With no spaces, a sentence would pass for one word.
        found = _UNSPACED_NAME.search(text)
        return found and (found[1] or found[2])
    text = _OF_ANOTHER.sub(" ", _COURTESY.sub(" ", text.replace("’", "'")))
    barred = {*_NOT_NAMES.split(), *other_words, *_ENGLISH, *_GREETINGS.split()}
    corrected = _CORRECTION.sub("", text, count=1)
    return _name_in(corrected, language, barred) or _name_in(text, language, barred)


def _name_in(text: str, language: str, barred: set[str]) -> str | None:
    words = [w for w in _NAME_WORD.findall(text) if w.casefold() not in HESITATIONS.split()]
    plain = [(at, word.casefold()) for at, word in enumerate(words) if word[0].isalpha()]
    sure, _, doubtful = _INTRODUCTIONS.get(language.partition("-")[0], "").partition("/")
    capitals = text != text.lower()  # Someone who types may leave them out.
    for phrases in filter(None, (sure, doubtful)):
        unfit = barred - {w.casefold() for w in words if w in _ALSO_NAMES and phrases is sure}
        found = (_name_at(words[at:], unfit) for at in _ends_of(phrases.split("|"), plain))
        names = [n for n in found if n and (phrases is sure or not capitals or n[0][0].isupper())]
        if names:  # "Call me Bob" comes last, but "I'm German" can come anywhere.
            return _written(names[-1]) if phrases is sure else _fullest(names)
    clauses = re.split("[.,!?]", re.sub(r"(?i)\b(mrs?|ms|dr|prof) \.", r"\1", " ".join(words)))
    parts = [[w for w in c.split() if w.casefold() not in _GREETINGS.split()] for c in clauses]
    rest = [word for part in parts for word in part]
    if not rest or any(word.casefold() in barred for word in rest):
        return None
    if capitals and len(rest) > 1 and not all(w[0].isupper() or _is_particle(w) for w in rest):
        return None
    whole = list(dict.fromkeys(rest))
    return (_fullest(parts) or _written(whole)) if len(whole) <= _MOST_NAME_WORDS else None


def _fullest(names: Sequence[Sequence[str]]) -> str | None:
    """The name that holds all the others, as in "Bond, James Bond"."""
    longest = max(names, key=len)
    return (
        _written(list(dict.fromkeys(longest))) if all({*n} <= {*longest} for n in names) else None
    )


def _is_particle(word: str) -> bool:
    return word in _PARTICLES.split()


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
        lower = name and not (word[0].isupper() or _is_particle(word))
        if not word[0].isalpha() or word.casefold() in barred or lower:
            break
        name.append(word)
    while name and _is_particle(name[-1]) and len(name) > 1:
        name.pop()
    return name


def _written(name: Sequence[str]) -> str:
    return " ".join(
        word.title() if word.islower() and not (at and _is_particle(word)) else word
        for at, word in enumerate(name)
    )


def number_in(text: str, language: str) -> str | None:
    """The one number that was said, in digits. Two different ones give None."""
    code = language.partition("-")[0]
    text = text.casefold().replace("’", "'")
    if code == "en":
        text = _NAUGHT.sub("zero", text)
        for phrase, plain in _IN_NUMBERS.items():
            text = re.sub(rf"\b{phrase}\b", plain, text)
        text = _NO_COUNT.sub(" ", text)
        if _VAGUE.search(text):
            return None
        if (corrected := _CORRECTION.sub("", text, count=1)) != text and (
            number := number_in(corrected, code)
        ):
            return number
    tokens = [t for t in _NUMBER_TOKEN.findall(text) if t not in HESITATIONS.split()]
    if len(tokens) == 1 and tokens[0] in (small := _SMALL.get(code, "").split()):
        return str(small.index(tokens[0]))
    if code == "en":
        found = _english(tokens)
    else:
        found = [_digits(token, ",") for token in tokens if token[-1].isdecimal()]
    numbers = set(found)
    return None if len(numbers) != 1 or None in numbers else f"{numbers.pop():.12g}"


def preferred_in(text: str, language: str, listed: Collection[str]) -> Iterator[str]:
    """The text with a plain "not" for what is turned down, first without its reason.

    "Home rather than work" names two choices, and "anywhere but home" names none.
    A way of saying so is left alone if one of the `listed` phrases has it.
    """
    if language.partition("-")[0] == "en":
        text = text.replace("’", "'")
        for pattern in (_WILLING, _PASSED_OVER):
            if not any(map(pattern.search, listed)):
                text = pattern.sub("", text)
        if not any(map(_AGAINST.search, listed)):
            text = _AGAINST.sub(lambda clause: _negated(clause, listed), text)
        yield _REASON.sub("", text)
    yield text


def _negated(clause: re.Match[str], listed: Collection[str]) -> str:
    """In "home would not work", it is the choice before the verb that is turned down."""
    opening = clause.string[: clause.start()] + clause[0].partition(" ")[0]
    if any(re.search(rf"\b{re.escape(p)} {_AUXILIARY}$", opening, re.IGNORECASE) for p in listed):
        return "not"
    named = (p for p in listed if re.search(rf"\b{re.escape(p)}\b", clause[0], re.IGNORECASE))
    return "not " + " not ".join(named)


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
            negative = before[-1:] in (["minus"], ["negative"])
            found.append(-value if value and negative else value)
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
