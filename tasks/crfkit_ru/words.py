"""A summary of each word that the features of morphology, chunks and time are made from."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from crfkit import Sentence
from crfkit_ru.analysis import CACHED_WORDS
from crfkit_ru.morph.readings import Ambiguity, ambiguity_of, candidates, parses_of, readings
from crfkit_ru.morph.tags import agreement, role, split_tag, tag_parts
from crfkit_ru.shapes import normal_form, shape

CACHED_PROFILES = 20_000
LIKELY = 0.02  # a reading lighter than this is left out of the summaries
CLAUSE_BREAKS = frozenset({",", ";", ":", "(", ")", ".", "!", "?", "..."})
# Dictionary marks that tags do not show.
_MARKS = frozenset(
    {"Name", "Surn", "Patr", "Geox", "Orgn", "Trad", "Abbr", "Fixd", "Sgtm", "Pltm", "Subx", "Qual", "Anum", "Poss"}
    | {"Prnt", "Prdx", "Ques", "Dmns", "Impe", "Adjx", "Inmx", "ms-f", "tran", "intr", "loc2", "Infr", "Arch", "Erro"}
)


@dataclass(frozen=True, slots=True)
class Profile:
    """What words with the same ambiguity have in common."""

    candidates: frozenset[str]
    tag: str  # the likeliest
    pos: str  # of the likeliest
    role: str  # of the likeliest
    all_pos: str
    cases: str
    forms: frozenset[tuple[str, str]]  # each case with the gender or number that agreement shows
    subject_forms: frozenset[str]  # the forms of a verb that the word could be the subject of
    naming: str  # how sure the dictionary is that the word is a name
    verb: str  # the kind of verb, or "" for another word
    verb_form: str  # what a subject must be, for a finite verb or a short form
    evidence: tuple[str, ...]  # how likely each part of a tag is
    shares: Mapping[str, float]  # the same in numbers
    marks: tuple[str, ...]


class Word(NamedTuple):
    form: str
    shape: str
    lemma: str  # of the likeliest parse
    profile: Profile


@lru_cache(CACHED_WORDS)
def describe(token: str) -> Word:
    kind = shape(token)
    form, parses = normal_form(token, kind), parses_of(token, kind)
    return Word(form, kind, parses[0].lemma if parses else form, _profile(ambiguity_of(token, kind)))


def words_of(sentence: Sentence) -> list[Word]:
    return list(map(describe, sentence.tokens))


def clauses(words: list[Word]) -> list[list[Word]]:
    """The stretches between punctuation marks, each with the mark that ends it."""
    ends = [end for end, word in enumerate(words[:-1], 1) if word.form in CLAUSE_BREAKS]
    return [words[start:end] for start, end in pairwise([0, *ends, len(words)])]


@lru_cache(CACHED_PROFILES)
def _profile(ambiguity: Ambiguity) -> Profile:
    weights = readings(ambiguity)
    best, shares = next(iter(weights)), _shares(weights)
    likely = [tag for tag, weight in weights.items() if weight >= LIKELY]
    marks = sorted({mark for _, grammemes, _ in ambiguity.parses for mark in grammemes & _MARKS})
    # Counts say little of a form's case in a new sentence, so every case of a likely part of speech is kept.
    roles = set(map(role, likely))
    declined = [tag for tag in weights if "Case=" in tag and role(tag) in roles]
    forms = frozenset((_case(tag), agreement(tag)) for tag in declined)
    return Profile(
        candidates(ambiguity),
        best,
        split_tag(best)[0],
        role(best),
        "/".join(sorted({split_tag(tag)[0] for tag in likely})),
        "/".join(sorted({case for case, _ in forms})),
        forms,
        frozenset(form for tag in declined if _case(tag) == "Nom" for form in _verb_forms(tag)),
        f"{role(best)} {ambiguity.known} {_band(shares.get('PROPN', 0))}",
        _verb_kind(best, marks),
        _verb_form(best),
        (*(f"{part}~{_band(share)}" for part, share in shares.items()), "known" if ambiguity.known else "guessed"),
        {part: round(share**0.5, 2) for part, share in shares.items()},
        tuple(marks),
    )


def _case(tag: str) -> str:
    return split_tag(tag)[1]["Case"].replace("Par", "Gen")


def _verb_forms(subject: str) -> tuple[str, ...]:
    features = split_tag(subject)[1]
    genders = ("Masc", "Fem") if features.get("Person") in ("1", "2") and agreement(subject) == "Sing" else ()
    return agreement(subject), features.get("Person", "3") + features.get("Number", ""), *genders


def _verb_form(tag: str) -> str:
    features = split_tag(tag)[1]
    if role(tag) not in ("finite", "short"):
        return ""
    return features["Person"] + features.get("Number", "") if "Person" in features else agreement(tag)


def _verb_kind(tag: str, marks: list[str]) -> str:
    pos, features = split_tag(tag)
    if pos not in ("VERB", "AUX") or tag == "AUX|Mood=Cnd":
        return "short" if role(tag) == "short" else ""
    if pos == "AUX" or features.get("Voice") == "Pass":
        return "copula" if pos == "AUX" else f"passive {role(tag)}"
    form = "Imp" if features.get("Mood") == "Imp" else features.get("VerbForm", "modal")
    return f"{form} {'transitive' if 'tran' in marks else 'intransitive'}"


def _shares(weights: dict[str, float]) -> dict[str, float]:
    shares: dict[str, float] = {}
    for tag, weight in weights.items():
        for part in tag_parts(tag):
            shares[part] = shares.get(part, 0.0) + weight
    return shares


def _band(share: float) -> int:
    return (share > 0.03) + (share > 0.15) + (share > 0.4) + (share > 0.7) + (share > 0.97)
