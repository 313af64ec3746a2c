"""A noun phrase's head, and its normal form: Министерством науки gives Министерство науки."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import pairwise

from crfkit import Span, Tagged
from crfkit_ru.language.tags import role, split_tag
from crfkit_ru.language.text import fold
from crfkit_ru.morph.inflection import inflected
from crfkit_ru.morph.lemmas.choice import lemmas_of

OPENING_QUOTES = frozenset({"«", "„", "“", '"'})
_FEW = ("2", "3", "4", "два", "две", "три", "четыре", "оба", "обе", "полтора", "полторы")


@dataclass(frozen=True, slots=True, kw_only=True)
class NounPhrase(Span):
    """A span of `ru_chunks`.

    Attributes:
        head: The word on which the others depend, as it was written.
        normal_form: The phrase in the nominative. It keeps its number, its capitals and what depends on the head.
    """

    head: str
    normal_form: str


def noun_phrases(tagged: Tagged, tags: Sequence[str]) -> list[NounPhrase]:
    """The spans of a tagged sentence, given each token's full tag."""
    firsts = {start: index for index, (start, _) in enumerate(tagged.offsets)}
    ends = {end: index for index, (_, end) in enumerate(tagged.offsets, 1)}
    lemmas = lemmas_of(list(map(fold, tagged.tokens)), tags)
    phrases = []
    for span in tagged.spans or ():
        inside = slice(firsts[span.start], ends[span.end])
        words = tagged.tokens[inside]
        head = _head(words, tags[inside])
        forms = _in_nominative(words, tags[inside], lemmas[inside], head)
        offsets = tagged.offsets[inside]
        gaps = ["", *(" " * (start > end) for (_, end), (start, _) in pairwise(offsets))]
        normal_form = "".join(gap + form for gap, form in zip(gaps, forms, strict=True))
        plain = {field.name: getattr(span, field.name) for field in fields(Span)}
        phrases.append(NounPhrase(**plain, head=words[head], normal_form=normal_form))
    return phrases


def _case(tag: str) -> str | None:
    return split_tag(tag)[1].get("Case")


def _head(words: Sequence[str], tags: Sequence[str]) -> int:
    """The first noun. Without one it is a pronoun, or else the last word, as in самый быстрый."""
    for wanted in (("NOUN", "PROPN"), ("PRON",), ("X",)):
        for at, tag in enumerate(tags):
            if split_tag(tag)[0] in wanted:
                return at
    return max((at for at, word in enumerate(words) if word[:1].isalnum()), default=0)


def _in_nominative(words: Sequence[str], tags: Sequence[str], lemmas: Sequence[str], head: int) -> list[str]:
    case = _case(tags[head])
    numerals = [at for at in range(head) if tags[at].startswith("NUM") and not _is_one(words[at])]
    if numerals:
        return _counted(words, tags, lemmas, head, numerals)
    if case in (None, "Nom"):
        return list(words)
    agreeing = [at for at in range(head + 1) if at == head or role(tags[at]) in ("modifier", "NUM", "PRON")]
    # A name in the same case goes with the head: директору Анне Ивановой. Another genitive depends on it.
    is_person = "Animacy=Anim" in tags[head]
    for at in range(head + 1, len(words)):
        if words[at] in OPENING_QUOTES:
            break
        is_persons_name = is_person and tags[at].startswith("PROPN") and "Animacy=Anim" in tags[at]
        is_apposition = agreeing[-1] == at - 1 and case != "Gen"  # or an adjective after its noun
        if _case(tags[at]) == case and (is_persons_name or is_apposition):
            agreeing.append(at)
    forms = list(words)
    for at in agreeing:
        forms[at] = inflected(words[at], tags[at], lemmas[at], "Nom", tags[head] if role(tags[at]) != "noun" else None)
    return forms


def _is_one(word: str) -> bool:
    return word.lower().startswith(("одн", "один"))


def _counted(
    words: Sequence[str], tags: Sequence[str], lemmas: Sequence[str], head: int, numerals: list[int]
) -> list[str]:
    """After a numeral in the nominative the noun is genitive: двумя новыми домами gives два новых дома."""
    forms = list(words)
    count = numerals[-1]
    gender = split_tag(tags[head])[1].get("Gender")
    for at in numerals:
        forms[at] = inflected(words[at], tags[at], lemmas[at], "Nom", f"NUM|Gender={gender}")
    last = fold(forms[count]).lower()
    is_teen = last[-2:-1] == "1"
    is_few = (last.endswith(_FEW) and not is_teen) or "," in last
    is_single = last.endswith("1") and not is_teen and "," not in last
    for at in range(head + 1):
        if at not in numerals and _case(tags[at]):
            is_governed = at > count and not is_single
            number = "Sing" if (at > count and is_single) or (at == head and is_few) else "Plur"
            wanted = f"NOUN|Gender={gender}|Number={number}"
            forms[at] = inflected(words[at], tags[at], lemmas[at], "Gen" if is_governed else "Nom", wanted)
    return forms
