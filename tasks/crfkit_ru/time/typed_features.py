"""The features of ru_time_typed: the grammar's phrases, and the words that tell whether a phrase is a time.

Few words are looked up in the dictionary, which makes this tagger quick on text that it meets for the first time.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from crfkit.features import bias, per_sentence, word
from crfkit_ru.language.dictionary import CACHED_WORDS, look_up, read_tag
from crfkit_ru.time.grammar import Kind, Reading, best_cover, phrases, terminals
from crfkit_ru.time.grammar.lexicon import spelling

PHRASE_FEATURES = ("place", "kinds", "pattern", "context", "inner")
STEM_LENGTH = 5
CONTEXT_REACH = 6
LONGEST_PATTERN = 4
_NUMBERS = frozenset({"number", "ordinal", "decade", "amount", "roman", "dated", "clock"})
_GRAMMEMES = ("nomn", "gent", "datv", "accs", "ablt", "loct", "plur", "Name", "Geox", "Surn")
_MAX_COST = 3
_AGE_REACH = 3
_AGE_STEMS = (
    "возраст",
    "исполн",
    "старш",
    "младш",
    "молож",
    "дет",
    "мужчин",
    "женщин",
    "девоч",
    "дочк",
    "ребен",
    "мальч",
)
_DATIVE_PRONOUNS = frozenset({"мне", "тебе", "ему", "ей", "нам", "вам", "им"})


@lru_cache(CACHED_WORDS)
def word_class(token: str) -> str:
    """The grammar's symbol for a word that has a meaning, a small word itself, and otherwise the token's looks."""
    symbols = terminals(token)
    if not token:
        return token
    if not symbols:
        return (
            "Word"
            if token[0].isupper()
            else "word"
            if token[:1].isalpha()
            else "9"
            if token[:1].isdigit()
            else token[0]
        )
    symbol, meaning, _ = symbols[0]
    if meaning is None:
        return spelling(token)
    if symbol == "number":
        size = "year" if 1000 <= meaning < 2200 else "hour" if meaning <= 24 else "day" if meaning <= 31 else "large"
        return f"<{size} {'in digits' if token[:1].isdigit() else 'in words'}>"
    if symbol == "unit":
        return f"<{meaning.name}>"
    return f"<{symbol} {symbols[1][0]}>" if symbol == "dated" and len(symbols) > 1 else f"<{symbol}>"


@lru_cache(CACHED_WORDS)
def stem(token: str) -> str:
    return word_class(token) if token[:1].isdigit() else token[:STEM_LENGTH].lower()


def written(token: str) -> str:
    """Words of the grammar keep their form and their capital, which tell мая from Мая and год from года."""
    return token if terminals(token) and not token[:1].isdigit() else stem(token)


@lru_cache(CACHED_WORDS)
def part_of_speech(token: str) -> str:
    """With the case, since в 19 регионах counts something and в 19 выезжаем does not."""
    entries = look_up(token.lower()) if token[:1].isalpha() else None
    if not entries:
        return word_class(token)
    pos, grammemes = read_tag(entries[0][1])
    return " ".join([pos, *(name for name in _GRAMMEMES if name in grammemes)])


def may_be_age(tokens: Sequence[str], start: int) -> bool:
    """Whether the words before a length of time speak of an age: в 40 лет, сыну уже пять лет."""
    before = tokens[max(start - _AGE_REACH, 0) : start]
    if before and before[-1].lower() in ("в", "во", "свои"):
        return True
    return any(token.lower().startswith(_AGE_STEMS) or _is_dative(token) for token in before)


def _is_dative(token: str) -> bool:
    return token.lower() in _DATIVE_PRONOUNS or "datv" in part_of_speech(token)


def _readings(readings: Sequence[Reading]) -> tuple[str, ...]:
    """Each kind, with how much dearer it is than the first and what the first costs."""
    costs = {reading.kind: reading.cost for reading in reversed(readings)}
    least = readings[0].cost
    return tuple(f"{kind} {min(cost - least, 1)} {max(min(least, _MAX_COST), 0)}" for kind, cost in costs.items())


def phrase_values(tokens: Sequence[str]) -> tuple[list[Any], ...]:
    """For each of the PHRASE_FEATURES, its value at each token."""
    size = len(tokens)
    columns: list[list[Any]] = [[None] * size for _ in PHRASE_FEATURES]
    place, kinds, pattern, context, inner = columns
    found = phrases(tokens)
    for start, end in best_cover(found):
        classes = list(map(word_class, tokens[start:end]))
        readings = found[start, end]
        is_short = end - start <= LONGEST_PATTERN
        shape = " ".join(classes) if is_short else f"{classes[0]} ... {classes[-1]}"
        clues = _context(tokens, start, end, classes, readings)
        named = _readings(readings)
        for at in range(start, end):
            place[at] = "S" if end - start == 1 else "B" if at == start else "E" if at == end - 1 else "I"
            kinds[at] = named
            pattern[at] = shape
            context[at] = clues
        # The phrase may be too long: in завтра в 3 магазина only its first word is a time.
        for at in range(start + 1, end):
            if shorter := found.get((start, at)):
                inner[at - 1] = f"{shorter[0].kind} before {classes[at - start]} {classes[-1]}"
    return tuple(columns)


def _context(
    tokens: Sequence[str], start: int, end: int, classes: list[str], readings: Sequence[Reading]
) -> tuple[str, ...]:
    kind = readings[0].kind
    before = stem(tokens[start - 1]) if start else "<start>"
    after = stem(tokens[end]) if end < len(tokens) else "<end>"
    last = terminals(tokens[end - 1])[0][0]
    clues = [f"{before} _ {kind}", f"{kind} _ {after}", f"{before} _ {classes[-1]}"]
    if start > 1:
        clues.append(f"{stem(tokens[start - 2])} . _ {kind}")
    if last in ("clock", "dated"):  # a score, a price or a clause looks the same
        nearby = tokens[max(start - 3, 0) : start]
        clues += [f"{stem(token)} before {last} alone={end - start == 1}" for token in nearby]
    if last in _NUMBERS or end - start == 1 or (end - start == 2 and last in ("unit", "weekday")):
        following = part_of_speech(tokens[end]) if end < len(tokens) else "<end>"
        clues += [f"{last} _ {following}", f"{last} _ {following[:4]}", f"{classes[0]} {last} _ {following[:4]}"]
        clues.append(f"{last} _ {after}")
    if kind == Kind.DURATION:
        clues.append(f"age {may_be_age(tokens, start)} {classes[-1]}")
    if readings[0].cost > 0 or end - start == 1 or len({reading.kind for reading in readings}) > 1:
        preceding = part_of_speech(tokens[start - 1])[:4] if start else "<start>"
        clues.append(f"{preceding} _ {classes[0]} {last}")
        if last == "unit" and end < len(tokens):  # до 2 часов ожидания is a length
            clues.append(f"{kind} unit _ {part_of_speech(tokens[end])}")
        nearby = (*tokens[max(start - CONTEXT_REACH, 0) : start], *tokens[end : end + CONTEXT_REACH])
        clues += [f"{kind} near {stem(token)}" for token in nearby if len(token) > 2]
    return tuple(clues)


def typed_features() -> list[Any]:
    place, kinds, pattern, context, inner = per_sentence(
        lambda sentence: phrase_values(sentence.tokens), names=PHRASE_FEATURES
    )
    symbol = word(word_class)
    form = word(written)
    return [
        bias,
        [place, place & kinds, place & pattern, place & context, inner],
        [place & form, place & symbol, *form.window(-1, 1), symbol[-1] & symbol, symbol & symbol[1]],
        [place & form[-1] & form, place & form & form[1]],
    ]
