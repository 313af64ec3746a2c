"""Features that look past a word's neighbours, for the words that decide its case.

Each goes through a sentence once and trusts every word's likeliest reading, which is right nine times in ten.
"""

from collections.abc import Iterable

from crfkit import Sentence
from crfkit_ru.shapes import NUMBER_SHAPES
from crfkit_ru.words import CLAUSE_BREAKS, Word, clauses, words_of

_JOINERS = frozenset({",", "и", "или", "а", "но", "либо", "да", "ни"})
_NOMINAL = frozenset({"noun", "PRON"})
_BEFORE_NOUN = frozenset({"modifier", "DET", "ADV", "PART", "ADJ"})


def _precedes_noun(word: Word) -> bool:
    return word.profile.role in _BEFORE_NOUN or word.form == '"'


def _head_of(word: Word) -> str:
    profile = word.profile
    if word.shape in NUMBER_SHAPES:
        return "year" if word.shape == "year" else _count(word.form)
    if profile.role == "noun":
        return profile.pos
    return profile.verb or (word.form if profile.role != "PRON" else "PRON")


def _count(number: str) -> str:
    """After 1 a noun is singular, after 2 to 4 genitive singular, and after the rest genitive plural."""
    if not number.isdigit():
        return "number"
    return "5" if number[-2:-1] == "1" or number[-1] in "056789" else "1" if number[-1] == "1" else "2"


def governor(sentence: Sentence) -> list[str]:
    """What stands before the word and its modifiers: a preposition or other small word, or a kind of verb or noun."""
    found, last = [], "start"
    for word in words_of(sentence):
        found.append(last)
        if not _precedes_noun(word):
            last = _head_of(word)
    return found


def governor_lemma(sentence: Sentence) -> list[str | None]:
    found, last = [], None
    for word in words_of(sentence):
        found.append(last if word.profile.cases else None)
        if word.profile.verb or not _precedes_noun(word):
            last = word.lemma if word.profile.verb or word.profile.role == "noun" else None
    return found


def preposition(sentence: Sentence) -> list[str | None]:
    """The last preposition since the last verb, and what has come after it."""
    found: list[str | None] = []
    last, since = "", ""
    for word in words_of(sentence):
        found.append(last + since if last else None)
        if word.profile.pos == "ADP":
            last, since = word.form, ""
        elif word.profile.role in ("finite", "infinitive"):
            last = ""
        elif word.profile.role in _NOMINAL:
            since = " name" if word.profile.pos == "PROPN" else " noun"
        elif word.form in _JOINERS:
            since = " joined"
    return found


def _nearest_verb(words: Iterable[Word]) -> list[str | None]:
    """The clause's verb, whether the word agrees with it, and whether another subject or object is in between."""
    found: list[str | None] = []
    verb, wanted, taken, governed = "none", "", "", False
    for word in words:
        profile = word.profile
        if profile.cases:
            fit = "" if not wanted else " agrees" if wanted in profile.subject_forms else " differs"
            found.append(verb + fit + taken)
        else:
            found.append(None)
        if profile.verb and profile.role != "modifier":
            verb, wanted, taken = profile.verb, profile.verb_form, ""
        elif word.form in CLAUSE_BREAKS:
            verb, wanted, taken = verb if verb[-1] == "," else verb + ",", wanted, ""
        elif profile.role in _NOMINAL and not governed and profile.cases in ("Nom", "Acc", "Acc/Nom"):
            taken = " after " + profile.cases
        governed = profile.pos == "ADP" or (governed and _precedes_noun(word))
    return found


def verb_before(sentence: Sentence) -> list[str | None]:
    return _nearest_verb(words_of(sentence))


def verb_after(sentence: Sentence) -> list[str | None]:
    return _nearest_verb(reversed(words_of(sentence)))[::-1]


def verb_lemma(sentence: Sentence) -> list[str | None]:
    """The clause's last verb with the word's preposition, for the case that the two govern."""
    found, verb, between = [], "", ""
    for word in words_of(sentence):
        found.append(verb + between if verb and word.profile.cases else None)
        if word.profile.verb:
            verb, between = word.lemma, ""
        elif word.profile.pos == "ADP":
            between = " " + word.form
        elif word.form in CLAUSE_BREAKS:
            verb = ""
        elif word.profile.role in _NOMINAL:
            between = ""
    return found


def clause(sentence: Sentence) -> list[str | None]:
    """Whether the word's clause has a verb, a negation, and a subject other than the word."""
    found: list[str | None] = []
    for own in clauses(words_of(sentence)):
        verb = next((word.profile for word in own if word.profile.verb and word.profile.role != "modifier"), None)
        wanted = verb.verb_form if verb else ""
        subjects = [word for word in own if word.profile.role in _NOMINAL and wanted in word.profile.subject_forms]
        negated = " negated" if any(word.form in ("не", "нет", "ни") for word in own) else ""
        kind = (verb.verb if verb else "none") + negated
        rival = "sure" if any(word.profile.cases == "Nom" for word in subjects) else "possible"
        found += [
            f"{kind} {'no' if not subjects else 'this' if word is subjects[0] else rival} subject" for word in own
        ]
    return found


def noun_before(sentence: Sentence) -> list[str | None]:
    """The last noun's likeliest tag, for a word that follows a comma or a conjunction and may match it."""
    found, last, joiner = [], "", ""
    for word in words_of(sentence):
        found.append(f"{joiner} {last}" if joiner and last and word.profile.cases else None)
        if word.profile.role in _NOMINAL:
            last, joiner = word.profile.cases, ""
        elif word.form in _JOINERS:
            joiner = "," if word.form == "," else "and"
        elif not _precedes_noun(word):
            joiner = ""
    return found


def antecedent(sentence: Sentence) -> list[tuple[str, ...] | None]:
    """For a modifier or pronoun, the forms that it shares with the last noun that it can agree with at all."""
    found: list[tuple[str, ...] | None] = []
    nouns: list[frozenset[tuple[str, str]]] = []
    for word in words_of(sentence):
        profile = word.profile
        shared = None
        if profile.role == "modifier":
            shared = next((both for forms in nouns[:-4:-1] if (both := forms & profile.forms)), None)
        found.append(_spelled(shared) if shared else None)
        if profile.role == "noun":
            nouns.append(profile.forms)
    return found


def head_noun(sentence: Sentence) -> list[tuple[str, ...] | None]:
    """For a modifier, the forms that it shares with the next noun that it can agree with."""
    found: list[tuple[str, ...] | None] = []
    nouns: list[frozenset[tuple[str, str]]] = []
    for word in reversed(words_of(sentence)):
        profile = word.profile
        if profile.role != "noun" and profile.forms:
            shared = next((both for forms in nouns[:-3:-1] if (both := forms & profile.forms)), None)
            found.append(_spelled(shared) if shared else ("none",))
        else:
            found.append(None)
        if profile.role == "noun":
            nouns.append(profile.forms)
        elif profile.role == "finite":
            nouns.clear()
    return found[::-1]


def _spelled(forms: frozenset[tuple[str, str]]) -> tuple[str, ...]:
    return tuple(sorted({name for form in forms for name in form}))
