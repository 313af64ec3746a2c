"""What words with the same readings have in common."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache, lru_cache
from math import log2
from sys import intern
from typing import NamedTuple

from crfkit_ru.language.readings import LIKELY, Ambiguity, readings
from crfkit_ru.language.tags import agreement, role, split_tag, tag_parts

CACHED_PROFILES = 20_000
RAREST = 1 / 64
# Large values make the penalties lighter on the dictionary's evidence than on a single word's.
EVIDENCE_SCALE = 3.0
_BANDS = (0.03, 0.15, 0.4, 0.7, 0.97)


class Evidence(dict[str, float]):
    """A feature's values, never changed. Hashing by identity lets the engine encode them once for all their words."""

    __slots__ = ()
    __hash__ = object.__hash__  # type: ignore[assignment]

    def __sizeof__(self) -> int:
        return 0  # a profile owns it, so it should not count against the budget of the engine's cache


@dataclass(slots=True, eq=False)
class Profile:
    """A summary of a word's readings, from which the features are made."""

    tags: frozenset[str]  # all that the dictionary and the word lists give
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
    known: bool
    abbreviated: bool
    evidence: Evidence  # how likely each part of a tag is, and the dictionary's marks


@lru_cache(CACHED_PROFILES)
def profile_of(ambiguity: Ambiguity) -> Profile:
    weights = readings(ambiguity)
    known = ambiguity.known
    best = next(iter(weights))
    tags = list(map(_read, weights))
    probabilities: dict[str, float] = {}
    for tag, weight in zip(tags, weights.values(), strict=True):
        for part in tag.parts if known else tag.guessed_parts:
            probabilities[part] = probabilities.get(part, 0.0) + weight
    evidence = Evidence({part: _strength(probability) for part, probability in probabilities.items()})
    evidence.update(dict.fromkeys(sorted(ambiguity.marks), True))
    evidence["known" if known else "guessed"] = EVIDENCE_SCALE
    likely = [tag for tag, weight in zip(tags, weights.values(), strict=True) if weight >= LIKELY]
    # Counts say little of a form's case in a new sentence, so every case of a likely part of speech is kept.
    roles = {tag.role for tag in likely}
    declined = frozenset([(tag.form, tag.subject_forms) for tag in tags if tag.role in roles])
    forms, cases, subject_forms = _declension(declined)
    return Profile(
        frozenset([tag for option, _ in ambiguity.options for tag in option]),
        best,
        tags[0].pos,
        tags[0].role,
        intern("/".join(sorted({tag.pos for tag in likely}))),
        cases,
        forms,
        subject_forms,
        intern(f"{tags[0].role} {known} {bisect_left(_BANDS, probabilities.get('PROPN' if known else 'PROPN?', 0))}"),
        _verb_kind(best, "tran" in ambiguity.marks),
        _verb_form(best),
        known,
        "Abbr" in ambiguity.marks,
        evidence,
    )


@lru_cache(CACHED_PROFILES)
def _strength(probability: float) -> float:
    """Grows with the probability's logarithm, from a quarter of the scale for the rarest."""
    return EVIDENCE_SCALE * (1 + log2(max(probability, RAREST)) / 8)


class _Tag(NamedTuple):
    pos: str
    role: str
    parts: tuple[str, ...]
    guessed_parts: tuple[str, ...]  # under other names, since a guess deserves less trust
    form: tuple[str, str] | None  # case and agreement
    subject_forms: tuple[str, ...]


@cache
def _read(tag: str) -> _Tag:
    form = (_case(tag), agreement(tag)) if "Case=" in tag else None
    parts = tag_parts(tag)
    subject_forms = _verb_forms(tag) if "Case=Nom" in tag else ()
    return _Tag(split_tag(tag)[0], role(tag), parts, tuple(intern(f"{part}?") for part in parts), form, subject_forms)


@lru_cache(CACHED_PROFILES)
def _declension(
    declined: frozenset[tuple[tuple[str, str] | None, tuple[str, ...]]],
) -> tuple[frozenset[tuple[str, str]], str, frozenset[str]]:
    forms = frozenset(form for form, _ in declined if form)
    cases = intern("/".join(sorted({case for case, _ in forms})))
    return forms, cases, frozenset(form for _, verb_forms in declined for form in verb_forms)


def _case(tag: str) -> str:
    return split_tag(tag)[1]["Case"].replace("Par", "Gen")


def _verb_forms(subject: str) -> tuple[str, ...]:
    features = split_tag(subject)[1]
    genders = ("Masc", "Fem") if features.get("Person") in ("1", "2") and agreement(subject) == "Sing" else ()
    return agreement(subject), features.get("Person", "3") + features.get("Number", ""), *genders


@cache
def _verb_form(tag: str) -> str:
    features = split_tag(tag)[1]
    if role(tag) not in ("finite", "short"):
        return ""
    return features["Person"] + features.get("Number", "") if "Person" in features else agreement(tag)


@cache
def _verb_kind(tag: str, transitive: bool) -> str:
    pos, features = split_tag(tag)
    if pos not in ("VERB", "AUX") or tag == "AUX|Mood=Cnd":
        return "short" if role(tag) == "short" else ""
    if pos == "AUX" or features.get("Voice") == "Pass":
        return "copula" if pos == "AUX" else f"passive {role(tag)}"
    form = "Imp" if features.get("Mood") == "Imp" else features.get("VerbForm", "modal")
    return f"{form} {'transitive' if transitive else 'intransitive'}"
