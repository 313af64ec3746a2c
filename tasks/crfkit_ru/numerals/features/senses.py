"""The features that choose among the senses of an ambiguous number."""

from collections.abc import Iterator

from crfkit_ru.numerals.context.record import Context
from crfkit_ru.numerals.expression import Ambiguity
from crfkit_ru.numerals.grammar.topics import topics_of

_NEAR, _FAR = 3, 12  # tokens


def sense_features(context: Context, ambiguity: Ambiguity) -> Iterator[str]:
    name, guess = ambiguity.name, next(iter(ambiguity.senses))
    yield f"guess {guess}"
    yield from (f"{name} {fact}" for fact in (f"guess {guess}", *ambiguity.cues, *_surroundings(context, ambiguity)))


def _surroundings(context: Context, ambiguity: Ambiguity) -> Iterator[str]:
    position, tokens = context.position, context.tokens
    before, after = context.at(position - 1), context.at(position + 1)
    yield f"of {' '.join(sorted(ambiguity.senses))}"
    yield f"after {before.lemma}"
    yield f"after {before.pos} {before.capital}"
    yield f"before {after.lemma}"
    yield f"before {after.pos} {after.capital}"
    yield from (f"after class {name}" for name in before.classes)
    if before.pos == "PREP" or not before.text.isalpha():
        yield f"after {context.at(position - 2).lemma} {before.text}"
        yield from (f"after {topic} {before.text}" for topic in sorted(topics_of(context.at(position - 2).text)))
    for reach, start, end in (("near", position - _NEAR, position + 2), ("far", position - _FAR, position + _FAR)):
        topics = {topic for token in tokens[max(0, start) : end] for topic in topics_of(token)}
        yield from (f"{reach} {topic}" for topic in sorted(topics))
    if (earlier := context.previous) and position - earlier.position < 5:
        yield f"follows {earlier.expression.kind} {earlier.expression.rule == ambiguity.name}"
