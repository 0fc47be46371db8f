"""Reading what was said for the answer to a question."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import accumulate, compress
from typing import Literal, NamedTuple, TypeAlias

from nodalong.behaviors.dialog.cases import alternatives
from nodalong.behaviors.dialog.languages import Phrases, built_in
from nodalong.behaviors.dialog.steps import AskStep
from nodalong.behaviors.dialog.text import is_question

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_TOKEN = re.compile(r"[,.;:!?、。]|[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_PAUSES = frozenset(",.;:!?、。")
# Recognisers differ in whether they write apostrophes, and Turkish has two letters i.
_SPELLING = str.maketrans({"'": None, "’": None, "\u0307": None, "ı": "i"})
# These are guesses.
FEW_WORDS = 6  # An answer may go on for this many words that are not understood.
NEGATION_REACH = 4  # Words from "not" to the word that it turns round.
SLOW_SPEECH = (0.55, 0.075)  # Seconds that speech may take: in all, and for each byte of its text.

# A likely answer is taken if it is given twice. A doubtful one never is.
Certainty: TypeAlias = Literal["sure", "likely", "doubtful"]


class Reading(NamedTuple):
    branch: str
    certainty: Certainty


class _Term(NamedTuple):
    """A listed phrase, or one word that is not listed."""

    kind: str  # One of a language's kinds of wording, or own, pause or unknown.
    branch: str = ""
    asked: bool = False  # The question has this word too, as in "Yes, you may record me".


class Vocabulary:
    """The words that one question listens for, and the answer that an utterance gives."""

    def __init__(
        self, step: AskStep, phrases: Phrases, language: str, fill: Callable[[str], str] = str
    ) -> None:
        self._wanted = {branch.name for branch in step.branches()}
        own: dict[str, str] = {}
        for words in map(alternatives, step.words):
            own |= {word: words[0] for word in map(fill, words) if word and word not in own}
        heeded = {"confused", "doubt", "negation", *self._wanted}
        if "yes" in heeded:
            heeded.add("no")  # Or else "not correct" would be heard as "correct".
        kinds = ("yes", "no", "confused", "doubt", "negation")
        listed = [word for kind in kinds if kind in heeded for word in getattr(phrases, kind)]
        self.words = tuple(dict.fromkeys([*listed, *own]))
        self._given = {kind: getattr(phrases, kind) for kind in kinds}
        self._own, self._language, self._strict = own, language, step.strict
        self._asked = {token for line in step.ask for token in _tokens(fill(line))}

    def read(self, heard: str, seconds: float | None = None) -> Reading | None:
        """The answer in an utterance that took `seconds`, if that is known.

        A recogniser that only spots words leaves the others out. Then the time gives them away.
        """
        terms = self._terms(heard)
        partial = len(terms) == 1 and seconds is not None and seconds > _longest(heard)
        reading = _own_answer(terms) or _yes_or_no(terms, partial, is_question(heard))
        if reading and reading.branch == "yes" and reading.certainty != "doubtful":
            reading = reading._replace(certainty=_beside_unknown(terms, self._strict) or reading[1])
            if self._strict and not _count(terms, "yes") and self._may_decline(heard):
                reading = reading._replace(certainty="doubtful")
        return reading if reading and reading.branch in {"confused", *self._wanted} else None

    def _may_decline(self, heard: str) -> bool:
        said = " ".join(_tokens(heard))
        return any(" ".join(_tokens(no)) in said for no in built_in(self._language, "polite no"))

    def _terms(self, heard: str) -> list[_Term]:
        """Longer phrases are found first, so that "not sure" is not "sure"."""
        lexicon = _lexicon(self._language, tuple(self._given.items()), tuple(self._own.items()))
        tokens = _tokens(heard)
        found: dict[int, _Term] = {}
        free = [True] * len(tokens)
        for length in range(min(max(map(len, lexicon), default=0), len(tokens)), 0, -1):
            for at in range(len(tokens) - length + 1):
                term = lexicon.get(tokens[at : at + length])
                if term and all(free[at : at + length]):
                    if term.kind == "halt":
                        asked = self._asked.issuperset(tokens[at : at + length])
                        term = _Term("filler" if asked else "hedge")
                    found[at], free[at : at + length] = term, [False] * length
        for at, token in enumerate(tokens):
            if free[at]:
                kind = "pause" if token in _PAUSES else "unknown"
                found[at] = _Term(kind, asked=token in self._asked)
        return [found[at] for at in sorted(found)]


@lru_cache(maxsize=64)
def _lexicon(
    language: str, given: tuple[tuple[str, tuple[str, ...]], ...], own: tuple[tuple[str, str], ...]
) -> dict[tuple[str, ...], _Term]:
    """Where a phrase is of two kinds, the later one holds."""
    unheeded = "filler", "hedge", "halt"
    lexicon = {_tokens(word): _Term(kind) for kind in unheeded for word in built_in(language, kind)}
    assents = built_in(language, "assent")
    for kind, words in given:
        lexicon |= {
            _tokens(word): _Term("assent" if kind == "yes" and word in assents else kind)
            for word in words
        }
    return lexicon | {_tokens(word): _Term("own", branch) for word, branch in own}


def _tokens(text: str) -> tuple[str, ...]:
    folded = unicodedata.normalize("NFKC", text).casefold().translate(_SPELLING)
    return tuple(_TOKEN.findall(folded))


def _longest(text: str) -> float:
    return SLOW_SPEECH[0] + SLOW_SPEECH[1] * len(text.encode())


def _count(terms: Iterable[_Term], *kinds: str) -> int:
    return sum(term.kind in kinds for term in terms)


def _is_negated(terms: list[_Term], at: int) -> bool:
    """Whether "not" or "no" stands shortly before this term, in the same clause."""
    for term in reversed(terms[max(at - NEGATION_REACH, 0) : at]):
        if term.kind in ("pause", "own"):
            return False
        if term.kind in ("negation", "no"):
            return True
    return False


def _opens(terms: list[_Term], *kinds: str) -> bool:
    """Whether such a term comes first, and little follows that is not understood."""
    first = next((term for term in terms if term.kind not in ("filler", "pause")), None)
    return first is not None and first.kind in kinds and _count(terms, "unknown") <= FEW_WORDS


def _beside_unknown(terms: list[_Term], strict: bool) -> Certainty | None:
    """What a yes is worth at most, given that a word which is not understood may undo it.

    "Absolutely" agrees only until "unacceptable" follows, and "okay" opens any kind of reply.
    """
    strange = [term.kind == "unknown" and not term.asked for term in terms]
    if not any(strange):
        return None
    if strict:
        return "doubtful"
    if _count(terms, "yes"):
        return None
    clauses = list(accumulate(term.kind == "pause" for term in terms))
    assenting = {
        clause for clause, term in zip(clauses, terms, strict=True) if term.kind == "assent"
    }
    return "likely" if assenting - set(compress(clauses, strange)) else "doubtful"


def _own_answer(terms: list[_Term]) -> Reading | None:
    """One of the question's own words. "Yes, tea" is tea, and so is "not coffee, tea"."""
    named = [at for at, term in enumerate(terms) if term.kind == "own"]
    chosen = [at for at in named if not _is_negated(terms, at)]
    if not chosen:
        return None
    branch = terms[chosen[-1]].branch
    # Many languages put the negation last.
    denied = len(chosen) == len(named) and _count(terms[chosen[-1] :], "negation", "no")
    if denied or any(terms[at].branch != branch for at in chosen):
        return Reading(branch, "doubtful")
    unclear = _count(terms, "doubt") or _count(terms, "unknown") > 2 * FEW_WORDS
    return Reading(branch, "likely" if unclear else "sure")


def _yes_or_no(terms: list[_Term], partial: bool, asking: bool) -> Reading | None:
    agreeing = [at for at, term in enumerate(terms) if term.kind in ("yes", "assent")]
    standing = [at for at in agreeing if terms[at].kind == "yes" or not _is_negated(terms, at)]
    brief = _count(terms, "unknown") <= FEW_WORDS
    if _count(terms, "doubt", "confused"):
        if _opens(terms, "no"):
            return Reading("no", "likely")
        return Reading("confused", "sure") if brief else None
    if standing and _count(terms, "no", "negation"):
        refuses = _opens(terms, "no", "negation") and terms[standing[-1]].kind == "assent"
        return Reading("no", "likely") if refuses else Reading("yes", "doubtful")
    if standing:
        missed_not = partial and not _count(terms, "yes")
        if asking or missed_not or _count(terms, "hedge"):
            return Reading("yes", "doubtful")
        return Reading(
            "yes", "sure" if _opens(terms, "yes", "assent") and not partial else "likely"
        )
    if _count(terms, "no"):
        return Reading("no", "sure" if _opens(terms, "no", "negation") else "likely")
    if _count(terms, "negation") and brief:
        plain = _opens(terms, "negation") and (agreeing or not _count(terms, "unknown"))
        return Reading("no", "sure" if plain and not partial else "likely")
    return None
