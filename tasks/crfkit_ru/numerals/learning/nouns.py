"""Tagged nouns as examples for abbreviations: any noun shows which case its place in the sentence takes."""

from collections.abc import Iterator
from functools import cache
from zlib import crc32

from crfkit import Sentence
from crfkit_lexicons.ru.numerals import table
from crfkit_ru.numerals.chain import Chain
from crfkit_ru.numerals.context.abbreviations import abbreviation_contexts
from crfkit_ru.numerals.expansion.abbreviations import declined
from crfkit_ru.numerals.expression import ambiguous
from crfkit_ru.numerals.finder import Finder
from crfkit_ru.numerals.grammar.forms import CASES
from crfkit_ru.numerals.grammar.senses import SENSE_LABELS, Sense
from crfkit_ru.numerals.grammar.words import word
from crfkit_ru.numerals.learning.treebank import tokens_of

ONE_IN = 16  # of the nouns that have no abbreviation


@cache
def _senses() -> dict[str, Sense]:
    rows = reversed(table("abbreviations"))
    return {
        words.replace("ё", "е"): Sense(sense) for _, sense, words, *_ in rows if sense not in ("adjective", "phrase")
    }


def from_nouns(sentence: Sentence, finder: Finder) -> Iterator[Chain]:
    """The nouns that are often abbreviated, those that stand before a name, and a sample of the rest."""
    text, tokens = tokens_of(sentence)
    passage = None
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        case = token.features.get("Case")
        if token.pos != "NOUN" or case not in CASES or not token.text.isalpha() or len(token.text) < 3:
            continue
        lemma, has_name = word(token.text).lemma, following is not None and following.text.istitle()
        sense = _senses().get(lemma)
        is_usual = sense not in (None, Sense.PERIOD, Sense.MEASURE)
        if crc32(f"{token.start}{text}".encode()) % (1 if is_usual else 4 if has_name else ONE_IN):
            continue
        passage = passage or finder.find(text)
        numbers = passage.expressions
        if len(passage.plain) != len(text) or any(
            each.start < token.end and token.start <= each.end + 1 for each in numbers
        ):
            continue
        sense = sense or (Sense.TITLE if token.features.get("Animacy") == "Anim" else Sense.THING)
        noun = declined(token.start, token.end, dict.fromkeys(CASES, token.text), lemma)
        found = abbreviation_contexts(passage.plain, [ambiguous(lemma, passage.plain, {sense: noun})], numbers)
        offsets = [(token.start, token.end)]
        yield Chain([token.text], [SENSE_LABELS[sense, case]], text=text, offsets=offsets, contexts=found, checks=())
