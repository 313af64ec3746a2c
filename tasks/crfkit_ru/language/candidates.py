"""The tags that a word may get: its readings, their near misses, and what an unknown word may be."""

from functools import lru_cache

from crfkit_ru.language import guesses
from crfkit_ru.language.common_words import stored_near_tags
from crfkit_ru.language.profile import Profile
from crfkit_ru.language.readings import FUNCTION_WORDS

CACHED_SETS = 10_000


def candidates(token: str, shape: str, profile: Profile) -> frozenset[str]:
    """The tags to consider for a folded Russian word."""
    known = profile.known
    ending = None
    if (not known or shape == "title") and (lower := token.lower()) not in FUNCTION_WORDS:
        ending = guesses.ending_of(lower)
    # A short word may be an abbreviation without showing it.
    abbreviated = profile.abbreviated or len(token) <= (1 if known else 3)
    return widened(profile.tags, shape, ending, known, abbreviated)


@lru_cache(CACHED_SETS)
def widened(readings: frozenset[str], shape: str, ending: str | None, known: bool, abbreviated: bool) -> frozenset[str]:
    capitalised = shape not in ("lower", "compound")
    tags = set[str]().union(*[stored_near_tags(tag, capitalised) for tag in readings])
    if shape != "hashtag" or "X" in readings:  # a hashtag of one word is that word
        tags.update(guesses.shape_tags(shape))
    if ending is not None:
        tags |= guesses.name_tags(ending) if known else guesses.unknown_word_tags(ending, capitalised)
    if shape in ("dotted", "initial") or abbreviated or (not known and shape == "upper"):
        tags |= guesses.abbreviation_tags(shape in ("initial", "upper"))
    if abbreviated:
        tags.add("X")
    return _interned(frozenset(tags))


@lru_cache(CACHED_SETS)
def _interned(tags: frozenset[str]) -> frozenset[str]:
    """One object for equal sets, which saves memory and lets caches compare them by identity."""
    return tags
