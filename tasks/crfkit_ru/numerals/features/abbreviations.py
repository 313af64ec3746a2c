"""The features of an abbreviation. Those of its case never name it, so any noun of a treebank can teach them."""

from collections.abc import Iterable, Iterator

from crfkit_ru.language.dictionary import analyse
from crfkit_ru.numerals.context.clause import clause
from crfkit_ru.numerals.context.record import Context
from crfkit_ru.numerals.expression import Ambiguity
from crfkit_ru.numerals.features.syntax import barred_cases, government
from crfkit_ru.numerals.grammar.forms import CASES
from crfkit_ru.numerals.grammar.senses import Sense
from crfkit_ru.numerals.grammar.topics import topics_of
from crfkit_ru.numerals.grammar.units import Unit
from crfkit_ru.numerals.grammar.words import Cell, Word

_NAMES = ("Geox", "Surn", "Name", "Orgn")
_REACH = 8  # tokens


def describe_abbreviation(context: Context, ambiguity: Ambiguity) -> list[str]:
    features = ["noun bias", *_agreement(context, ambiguity), *_slot(context)]
    return [*features, *_sense(context, ambiguity)] if len(ambiguity.senses) > 1 else features


def _cases(cells: Iterable[Cell]) -> str:
    found = {cell.case for cell in cells}
    return " ".join(case for case in CASES if case in found)


def _name_after(context: Context) -> Word:
    """The next word, past initials and quotes."""
    position = context.after
    while position < context.after + 5 and (len(context.at(position).text) == 1 and context.at(position).text != "#"):
        here = context.at(position)
        if not (here.capital or here.text == '"' or (here.text == "." and context.at(position - 1).capital)):
            break
        position += 1
    return context.at(position)


def _agreement(context: Context, ambiguity: Ambiguity) -> Iterator[str]:
    sense, first = next(iter(ambiguity.senses.items()))
    gender, following = Unit(first.unit).gender, _name_after(context)
    for adjective in [each for each in context.passed if each.adjectives][:1]:
        cells = [
            cell for cell in adjective.adjectives if cell.plural or cell.gender == gender or sense is Sense.ADJECTIVE
        ]
        yield from (f"adjective bars {case}" for case in CASES if cells and case not in _cases(cells))
        yield f"adjective before {_cases(cells)} {adjective.pos}"
    if following.capital:
        is_person = sense is Sense.TITLE
        agreeing = [cell for cell in following.adjectives if cell.gender == gender and not cell.plural]
        names = [cell for cell in following.nouns if cell.animate == is_person and not cell.plural]
        kind = "person" if is_person else "street" if sense is Sense.ADDRESS else "place"
        yield f"name {kind} {_cases(names)}" if not agreeing or is_person else f"adjective after {_cases(agreeing)}"
        if is_person or agreeing:
            cases = _cases([*names, *agreeing])
            yield from (f"name bars {case} {is_person}" for case in CASES if cases and case not in cases)
    yield f"noun before {following.pos} {following.agreement} after {context.governor.pos}"


def _slot(context: Context) -> Iterator[str]:
    governor, position = context.governor, context.left
    before, found = context.at(position - 1), clause(context, position - (governor.pos == "PREP"))
    verb, text = found.verb, governor.text
    yield f"noun after {governor.pos}"
    yield f"noun after {governor.lemma}"
    if governor.pos == "PREP":
        yield from barred_cases(governor)
        yield from government(verb, text, found.side)
        yield from government(before, text, "next to") if before is not verb else ()
        yield f"verb {verb.lemma} prep {text} noun"
        yield f"{before.lemma} prep {text} noun"
        yield f"{before.pos} prep {text} noun verb {found.side}"
        yield from (f"verb class {name} prep {text} noun" for name in (*verb.classes, *before.classes))
        ahead = [token.lower() for token in context.tokens[context.after : context.after + 5]]
        yield f"prep {text} noun ... {next((token for token in ahead if token in ('до', 'по', 'на', 'к')), '')}"
        return
    near = "next to" if verb is governor else found.side
    yield from government(governor, "", "next to")
    yield from government(verb, "", found.side) if verb is not governor and not governor.nouns else ()
    yield f"noun verb {near} {verb.tag} {verb.agreement} {found.lacks} {found.negated}"
    yield f"noun verb {near} {found.lacks} after {governor.pos}"
    yield f"noun verb {found.side == 'right'} {verb.lemma} {bool(governor.nouns)}"
    yield from (f"noun after class {name}" for name in governor.classes)
    yield from (f"noun verb class {name} {near}" for name in verb.classes)
    if not governor.nouns and governor.pos != "VERB":
        yield f"noun after {before.tag} {text if len(text) < 4 else governor.pos}"
        if (earlier := context.previous) and position - earlier.position < 5:
            first = earlier.governor
            yield f"noun listed {text} after {first.text if first.pos == 'PREP' else first.pos}"


def _sense(context: Context, ambiguity: Ambiguity) -> Iterator[str]:
    name, previous, following = ambiguity.name, context.at(context.position - 1), _name_after(context)
    shape = following.text if not following.text[:1].isalpha() else f"{following.pos} {following.capital}"
    kind = next((each for each in _NAMES if following.capital and each in analyse(following.text)[0].grammemes), "")
    facts = [f"before {shape}", f"before {kind} name", f"after {previous.pos} {previous.capital}"]
    facts += [f"after {previous.pos} before {following.text == '#'} {following.capital} {kind}"]
    yield from (f"abbreviation {fact}" for fact in facts if Sense.WORD in ambiguity.senses)
    facts += [" ".join(ambiguity.senses), f"after {previous.lemma}", f"before {following.lemma}"]
    facts += [f"before -{following.lemma[-3:]}", f"governor {context.governor.text}"]
    near = range(max(0, context.position - _REACH), min(len(context.tokens), context.position + _REACH))
    facts += [f"near {context.at(at).lemma}" for at in near if at != context.position and len(context.tokens[at]) > 3]
    facts += sorted(
        {f"topic {topic}" for at in near if at != context.position for topic in topics_of(context.tokens[at])}
    )
    yield from (f"{name}. {fact}" for fact in facts)
