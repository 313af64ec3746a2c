"""What ru_pos reads besides. Its labels have no case or gender, so agreement has to come from the features."""

from typing import Any

from crfkit import Sentence
from crfkit.features import per_sentence, word
from crfkit_ru.language.attributes import form, lemma, naming, role, shape, suffix, tag
from crfkit_ru.language.profile import Profile
from crfkit_ru.language.words import describe, words_of
from crfkit_ru.morph.context import CLAUSE_BREAKS, may_agree

_CLOSED = frozenset({"SCONJ", "CCONJ", "PART", "ADV", "PRON", "DET", "AUX", "ADP", "INTJ"})
_INSIDE_PHRASE = frozenset({"modifier", "DET", "ADV"})
_CONJUNCT_REACH = 6


def choice(token: str) -> str:
    """The parts of speech to choose from or, for an ambiguous function word, the word."""
    described = describe(token)
    profile = described.profile
    return described.lemma if profile.pos in _CLOSED and "/" in profile.all_pos else profile.all_pos


def head_noun(sentence: Sentence) -> list[str | None]:
    """Whether a declined word is followed, perhaps after other modifiers, by a noun that it can agree with."""
    found = []
    noun = None
    for current in reversed(words_of(sentence)):
        forms = current.profile.forms
        found.append(None if not forms else "none" if noun is None else "agrees" if forms & noun else "differs")
        if current.profile.role == "noun":
            noun = forms
        elif current.profile.role not in _INSIDE_PHRASE and current.form not in ("и", '"'):
            noun = None
    return found[::-1]


def rest_of_clause(sentence: Sentence) -> list[str]:
    """The next verb and whether a subject may follow, which tell a conjunction from a pronoun or an adverb."""
    found = []
    verb = ""
    subject = False
    for current in reversed(words_of(sentence)):
        found.append(f"{verb} {subject}")
        if current.form in CLAUSE_BREAKS:
            verb = ""
            subject = False
        elif current.profile.role in ("noun", "PRON") and "Nom" in current.profile.cases:
            subject = True
        elif current.profile.verb:
            verb = current.profile.verb.split()[-1]
    return found[::-1]


def conjunct(sentence: Sentence) -> list[str | None]:
    """Where the word after и finds its like before it. Without one, и is more often a particle."""
    words = words_of(sentence)
    found: list[str | None] = [None] * len(words)
    for at, current in enumerate(words[:-1]):
        if current.form in ("и", "ни", "да"):
            after = words[at + 1].profile
            alike = [_alike(before.profile, after) for before in words[max(at - _CONJUNCT_REACH, 0) : at]]
            found[at] = "next" if any(alike[-1:]) else f"{'near' if any(alike) else 'far'} {after.role}"
    return found


def _alike(first: Profile, second: Profile) -> bool:
    return bool(dict(first.forms).keys() & dict(second.forms).keys()) if second.forms else first.role == second.role


def pos_features() -> list[Any]:
    options = word(choice)
    agreeing = per_sentence(may_agree)
    head = per_sentence(head_noun)
    prefix = word(lambda token: describe(token).form[:3], "prefix3")
    length = word(lambda token: str(min(len(token), 9)), "length")
    return [
        [suffix(1), suffix(4), prefix, length & shape],
        [shape & lemma, shape[-1] & shape & shape[1], naming[-1] & shape, shape & naming[1]],
        [lemma[-1], lemma[1], form[-2], form[2], form[-1] & options, options & form[1]],
        [role[-1] & options & role[1], options & role[1] & role[2], options & tag[1], tag[-1] & options],
        [options & agreeing, options & agreeing[1], options & head, role & head],
        [options & per_sentence(rest_of_clause), per_sentence(conjunct)],
    ]
