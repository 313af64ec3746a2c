"""A summary of each word that the features of morphology, chunks and time are made from."""

from dataclasses import dataclass

from crfkit import Sentence
from crfkit_ru.language.candidates import candidates, widened
from crfkit_ru.language.common_words import common_analysis
from crfkit_ru.language.profile import Profile, profile_of
from crfkit_ru.language.readings import analysis_of
from crfkit_ru.language.shapes import normal_form, shape

CACHED_WORDS = 100_000


@dataclass(slots=True)
class Word:
    """What is known of a folded token, whatever its context."""

    form: str
    shape: str
    lemma: str  # of the likeliest parse
    has_one_lemma: bool
    profile: Profile
    candidates: frozenset[str]


class _WordCache(dict[str, Word]):
    """Starts afresh when full. A hit costs half of what it does in an LRU cache, and there are several a token."""

    def __missing__(self, token: str) -> Word:
        if len(self) >= CACHED_WORDS:
            self.clear()
        kind = shape(token)
        form = normal_form(token, kind)
        stored = common_analysis(form) if kind in ("lower", "title") and form == token.lower() else None
        ambiguity, lemma, has_one_lemma = stored or analysis_of(token, kind, form)
        profile = profile_of(ambiguity)
        tags = candidates(token, kind, profile) if lemma else widened(profile.tags, kind, None, True, False)
        word = self[token] = Word(form, kind, lemma or form, has_one_lemma, profile, tags)
        return word


describe = _WordCache().__getitem__  # a folded token's Word


def words_of(sentence: Sentence) -> list[Word]:
    return list(map(describe, sentence.tokens))
