"""Features of a word's place in its sentence, which decide its part of speech more than its case."""

from crfkit import Sentence
from crfkit_ru.words import Word, clauses, words_of

_OPENERS = frozenset({".", "!", "?", "...", ":", "—", "-", "(", "<emoji>", "<mention>", "<smile>", ")"})
_CAPITALS = ("title", "upper")
_MAY_BE_NAMES = frozenset({"noun", "modifier", "PROPN", "X"})
_SIGNS = ("PUNCT", "SYM")


def capital(sentence: Sentence) -> list[str | None]:
    """What a capital letter may mean here. It means little in verse, and its absence little in a careless post."""
    words = words_of(sentence)
    places = ["first", *map(_place_after, words[:-1])]
    in_verse = any(
        word.shape in _CAPITALS and place in ("mid", "comma") and word.profile.role not in _MAY_BE_NAMES
        for word, place in zip(words, places, strict=True)
    )
    style = "verse" if in_verse else "careless" if words[0].shape == "lower" else None
    return [
        f"{word.shape} {place} {style}" if word.shape in _CAPITALS else style
        for word, place in zip(words, places, strict=True)
    ]


def _place_after(word: Word) -> str:
    form = word.form
    return "open" if form in _OPENERS else "comma" if form == "," else "quote" if form == '"' else "mid"


def predicates(sentence: Sentence) -> list[str]:
    """The kinds of the clause's nearest verbs on each side. Without one, a word such as легко is the predicate."""
    found: list[str] = []
    for words in clauses(words_of(sentence)):
        before, after = _last_predicates(words), _last_predicates(words[::-1])
        found += map(str.__add__, before, reversed(after))
    return found


def _last_predicates(words: list[Word]) -> list[str]:
    found, last = [], "none "
    for word in words:
        found.append(last)
        profile = word.profile
        if profile.verb and profile.role != "modifier":
            last = "copula " if profile.verb == "copula" else profile.role + " "
    return found


def pauses(sentence: Sentence) -> list[str]:
    """Whether a sign or the sentence's edge is on either side of the word, and whether it is in a question."""
    signs = [True, *[word.profile.pos in _SIGNS for word in words_of(sentence)], True]
    names = (
        ("", "after", "before", "between") if "?" not in sentence.tokens[-1] else ("?", "after?", "before?", "between?")
    )
    return [names[before + 2 * after] for before, after in zip(signs, signs[2:], strict=False)]


def unopened(sentence: Sentence) -> list[bool]:
    """A bracket that closes nothing is a smile."""
    found, depth = [False] * len(sentence), 0
    if ")" in sentence.tokens:
        for position, token in enumerate(sentence.tokens):
            found[position] = token == ")" and not depth
            depth = max(depth + (token == "(") - (token == ")"), 0)
    return found
