"""The features of one expression: itself, its noun, and what may govern it."""

from bisect import bisect_left
from collections.abc import Iterator

from crfkit_ru.numerals.context.clause import clause
from crfkit_ru.numerals.context.record import Context, Role
from crfkit_ru.numerals.features.abbreviations import describe_abbreviation
from crfkit_ru.numerals.features.lists import COORDINATORS, COUNTING_ROLES, coordination
from crfkit_ru.numerals.features.roles import day, follows_weekday, label, ruler
from crfkit_ru.numerals.features.senses import sense_features
from crfkit_ru.numerals.features.syntax import GOVERNED_CASES, barred_cases, free_amount, government, modified
from crfkit_ru.numerals.grammar.speller import Number
from crfkit_ru.numerals.grammar.words import EDGE, Word

_CASE_CLASSES = ("comparative", "takes-dative", "takes-instrumental")
_HOLDING = frozenset(["governs", "quantity"])
_OBLIQUE = ("Card Ins", "Card Ins,Ord Ins", "Card Dat", "Card Dat,Ord Dat")
_LIMITS = (0, 1, 2, 4, 12, 31, 99, 999, 1700, 2100)
_MAGNITUDES = (*(f"to {limit}" for limit in _LIMITS), "large")


def describe(context: Context, source: str = "") -> list[str]:
    """Saved models know their features by these strings, so add to them, and change none."""
    if len(context.candidates) == 1:
        return []
    ambiguity = context.expression.ambiguity
    if ambiguity and context.role is Role.ABBREVIATION:
        return describe_abbreviation(context, ambiguity)
    position, governor, passed = context.left, context.governor, context.passed
    group = "amount" if context.role in COUNTING_ROLES else context.role
    if context.role is Role.RULER:
        return [*_itself(context), *ruler(context)]
    features = [*_itself(context), *_head(context, governor), *_left(context, position, governor, group)]
    features += [f"passed {each.text}" for each in passed]
    features += [f"passed {each.tag} {context.role}" for each in passed if each.adjectives]
    # Where something near settles the form, the rest of the clause would only add noise.
    if context.role is Role.LABEL:
        features += label(context, position, governor)
    elif governor.pos == "PREP":
        features += _preposition(context, position, governor, group)
    elif _takes_genitive(context, position, governor):
        features += [f"genitive {group}", f"genitive {context.fit.cases}", f"genitive {governor.text} {group}"]
    elif context.role is Role.DAY:
        features += day(context, position, governor)
    elif not _is_settled(context):
        features += _no_preposition(context, position, governor, group)
    if (governor.text in COORDINATORS and not follows_weekday(context)) or context.role in (
        Role.BARE,
        Role.BARE_YEAR,
        Role.LABEL,
    ):
        features += coordination(context, position, group)
    if ambiguity:
        features += sense_features(context, ambiguity)
    if passed:
        features += modified(context)
    if source:
        features += [f"{source} {context.role}", f"{source} {context.role} {governor.pos} {context.fit.cases}"]
    return features


def _takes_genitive(context: Context, position: int, governor: Word) -> bool:
    """After "более", "порядка" or a phrase such as "в течение"."""
    if "frame" in governor.classes:
        return context.at(position - 1).pos == "PREP" and governor.text not in (
            "результате",
            "время",
            "счет",
            "счете",
            "счету",
        )
    return "comparative" in governor.classes or "genitive" in governor.classes


def _is_settled(context: Context) -> bool:
    if context.role in (Role.YEAR, Role.BARE_YEAR) and {"month", "season"} & {*context.governor.classes}:
        return True
    if context.role is Role.YEAR:
        return context.head.text in ("год", "года", "годов")
    if context.role is Role.COUNT and context.fit.cases in _OBLIQUE and not context.shared:
        return True
    return (
        context.role in (Role.COUNT, Role.ROMAN)
        and "Card" not in context.fit.cases
        and "ordered" in context.head.classes
    )


def _magnitude(number: Number | None) -> str:
    if number is None or number.decimals:
        return "decimal" if number else ""
    return _MAGNITUDES[bisect_left(_LIMITS, number.value)]


def _itself(context: Context) -> Iterator[str]:
    expression, role = context.expression, context.role
    yield "bias"
    yield f"role {role}"
    if role is Role.DAY:
        return
    yield f"role {role} {context.size} {_magnitude(expression.number)}"
    yield f"kind {expression.kind} {role} {expression.shape} {expression.several} {context.shared}"
    if expression.shape:
        yield f"shape {expression.shape} {_magnitude(expression.number)}"
    if context.unit:
        yield f"unit {context.unit} {role}"


def _head(context: Context, governor: Word) -> Iterator[str]:
    head, role, fit, size = context.head, context.role, context.fit, context.size
    following, after = context.at(context.position + 1), context.at(context.after)
    if role is Role.DAY:
        return
    if role in (Role.PART, Role.ROUGH):
        yield from sorted({f"part of {cell.gender} {cell.animate}" for cell in head.nouns})
        return
    if head is EDGE:
        yield f"next {following.text} {role}"
        yield f"next tag {following.tag} {role}"
        yield f"round {governor.text} _ {following.text}"
        if context.unit:
            yield f"unit {context.unit} after {governor.text}"
            yield f"next tag {following.tag} after {governor.text} {role}"
            yield f"next {following.lemma} after {governor.text} {role}"
        return
    if role is Role.LABEL and ("label" in head.classes or head.capital):
        return
    if role in (Role.YEAR, Role.DECADE):
        yield from (f"year {fact}" for fact in fit.facts if "Card" not in fact)
    if role in (Role.YEAR, Role.HOUR):
        noun = f"{role} {head.text if role is Role.YEAR else ''} {context.shared}"
        yield f"head {noun}"
        yield f"head {noun} after {governor.text}"
        return
    kind = (
        "shared " if context.shared else "loose " if role in (Role.BARE_YEAR, Role.RULER, Role.LABEL, Role.HOUR) else ""
    )
    yield from (kind + fact for fact in fit.facts) if kind else fit.facts
    yield f"{kind}cases {fit.cases} {size}"
    yield f"{kind}cases {fit.cases} after {governor.text if governor.pos == 'PREP' else governor.pos}"
    yield f"cases {fit.cases} {context.expression.kind} {head.capital} {_magnitude(context.expression.number)}"
    yield f"head {head.lemma}"
    yield f"head {head.text} {size}"
    yield f"head {head.text} after {governor.text}"
    yield from (f"head class {name} {fit.cases}" for name in head.classes)
    yield from (f"head is {name}" for name in head.classes)
    yield from (f"{kind}head {gender}" for gender in sorted({cell.gender for cell in head.nouns}))
    yield f"after head {after.text}"
    yield f"after head {after.tag} {fit.cases}"
    if "Ord" in fit.cases and "Card" in fit.cases:
        yield f"head {head.lemma} then {after.tag}"
        yield f"either before {after.pos} {after.agreement} {size} {governor.pos == 'PREP'}"
        yield f"head {head.lemma} {size} after {governor.lemma}"
        yield f"either after {governor.pos} {size} {'ordered' in head.classes} {'time' in head.classes}"
    preposition = governor.text if governor.pos == "PREP" else ""
    yield f"head class {' '.join(head.classes)} after {preposition} {size == 'round'}"


def _left(context: Context, position: int, governor: Word, group: str) -> Iterator[str]:
    role, text = context.role, governor.text
    if governor.pos == "VERB" and context.at(position - 1).text == "не":  # "не было" teaches nothing of "было"
        text = f"не {text}"
    yield f"left {text} {role}"
    if role is Role.DAY and governor.pos != "PREP":
        yield from (f"left class {name} day" for name in governor.classes if name in _CASE_CLASSES)
        return
    if "month" not in governor.classes:  # what follows a month is mostly its year, which says nothing of a count
        yield f"left {text}"
    yield f"left tag {governor.tag} {role}"
    yield from (f"left class {name} {group}" for name in governor.classes)
    if governor.pos == "ADJ" and role in (Role.BARE, Role.BARE_YEAR, Role.COUNT):  # "каждая 5-я"
        cells = governor.adjectives
        yield from sorted({f"left agrees {cell.case} {cell.gender} {governor.lemma == 'каждый'}" for cell in cells})
    if role is Role.BARE:
        yield from (f"left class {name} bare" for name in governor.classes)
    if not governor.lemma[:1].isalpha() or governor.pos in ("CONJ", "ADVB", "COMP", "PRCL"):
        before = context.at(position - 1)
        yield f"left {before.tag} {text} {role}"
        yield f"left {before.lemma} {text}"
        yield from (f"left class {name} {text} {group}" for name in before.classes)


def _preposition(context: Context, position: int, governor: Word, group: str) -> Iterator[str]:
    text, before, after = (
        governor.text.removesuffix("о") if governor.text in ("со", "во", "ко") else governor.text,
        context.at(position - 1),
        context.at(context.after),
    )
    yield f"prep {text} {group}"
    yield from barred_cases(governor)
    if context.role is Role.DAY and len(GOVERNED_CASES.get(governor.text, ())) != 2:
        return
    yield f"prep {text} {context.role} {context.size} {_magnitude(context.expression.number)}"
    yield f"{before.lemma} prep {text}"
    yield f"{before.tag} prep {text} {group}"
    yield from (f"class {name} prep {text} {group}" for name in before.classes)
    if context.role is Role.YEAR or "genitive" in governor.classes:
        return
    if context.role is Role.DAY:
        yield f"prep {text} day {context.head.text} {context.expression.number}"
    yield f"prep {text} {group} then {after.text}"
    yield f"prep {text} {context.role} then {after.tag}"
    if context.role is Role.UNIT:
        yield f"prep {text} {context.unit} then {'measure' in after.classes} {after.tag}"
        yield f"prep {text} unit then {'measure' in after.classes} {bool(after.nouns)}"
    ahead = [token.lower() for token in context.tokens[context.position + 1 : context.after + 7]]
    if goal := next((token for token in ahead if token in ("до", "по", "от", "к", "на")), None):
        yield f"prep {text} {group} ... {goal}"
    if group != "amount" and context.role is not Role.DAY:
        return
    found = clause(context, position - 1)
    yield f"verb {found.verb.lemma} prep {text} {group}"
    if group == "amount":
        yield from government(found.verb, text, found.side)
        yield from government(before, text, "next to") if before.pos == "NOUN" else ()
    yield from (f"verb class {name} prep {text} {group}" for name in found.verb.classes)
    if context.head.text == "раз":  # "вырос в пять раз", "победил в пятый раз"
        yield f"times {text} {'changes' in found.verb.classes + before.classes} {'COMP' in (before.pos, after.pos)}"
    if context.previous and position - context.previous.position < 5:
        earlier = context.previous
        yield f"{earlier.governor.text} # prep {text} {group}"


def _no_preposition(context: Context, position: int, governor: Word, group: str) -> Iterator[str]:
    found = clause(context, position)
    verb, side, cases = found.verb, found.side, context.fit.cases
    near = "next to" if verb is governor else side
    if group == "amount":
        yield from free_amount(context, found)
    if group == "amount" and governor.nouns and (held := _HOLDING & {*governor.classes}):
        # Such a noun nearly always takes the number, whatever the verb lacks.
        yield f"held {sorted(held)} {side} {found.lacks} {'Card Gen' in cases} {'Card Nom' in cases}"
        yield from _after_noun(context, position, governor, group, f"{side} {found.lacks}")
        return
    yield f"no prep {context.role} {cases}"
    yield f"verb {near} {verb.tag} {verb.agreement} {found.lacks} {group}"
    yield f"verb {near} lacks {found.lacks} after {governor.pos} {group}"
    yield f"verb {near} {found.negated} {verb.lemma} {group}"
    yield f"verb {side == 'right'} {found.negated} {verb.lemma} {group}"
    yield f"verb {near} {verb.tag} lacks {found.lacks} {cases}"
    yield from (f"verb class {name} {near} {group}" for name in verb.classes)
    if group == "amount":
        counted = (
            context.head if context.head.nouns and "measure" not in context.head.classes else context.at(context.after)
        )
        people = any(cell.animate for cell in counted.nouns) or counted.pos == "PRT"
        yield f"people {people} {side} {verb.tag} {verb.agreement} {found.lacks}"
        yield f"people {people} lacks {found.lacks} {side}"
    if context.role is Role.PART or context.at(context.after).text == "из":
        yield f"part {side} {verb.tag} {found.lacks} after {governor.pos}"
    if found.negated:
        group = "time" if "time" in context.head.classes and group == "amount" else group
        yield f"not {governor.text == 'и'} {side} {group}"
        yield f"not {verb.lemma} {group}"
        yield f"not {near} {verb.tag} {group}"
    if found.between:
        yield f"verb {verb.tag} then {found.between} after {governor.pos} {group}"
    if governor.nouns or governor.pos in ("LATN", "UNKN"):
        yield from _after_noun(context, position, governor, group, f"{side} {found.lacks}")
    elif governor.pos != "VERB":
        yield f"left {governor.text} verb {side} {verb.tag} {found.lacks} {group}"


def _after_noun(context: Context, position: int, noun: Word, group: str, lacks: str) -> Iterator[str]:
    """Whether the number depends on the noun before it, as in "гибель пяти человек", or only follows it."""
    animate = any(cell.animate for cell in noun.nouns)
    sort = "name" if noun.name or noun.pos == "LATN" else "person" if animate else "thing"
    yield f"noun {noun.lemma} {group}"
    yield f"noun {sort} {context.role} {noun.capital}"
    yield f"noun {sort} {lacks} {group}"
    yield f"noun {lacks} {group} {context.fit.cases}"
    yield f"noun {noun.tag} {lacks} {group}"
    yield f"noun -{noun.lemma[-3:]} {group}"
    yield f"noun -{noun.lemma[-2:]} {group}"
    yield from (f"noun class {name} {lacks} {group}" for name in noun.classes)
    if "quantity" in noun.classes:  # "имеет длину пять метров", but "достиг длины пяти метров"
        yield f"quantity {noun.tag} {context.role is Role.UNIT or 'measure' in context.head.classes} {group}"
    if "time" in context.head.classes:  # a length of time seldom belongs to a noun
        yield f"noun {'governs' in noun.classes} then time {context.at(context.after).text == 'назад'}"
    first = position
    while position - first < 6 and context.at(first - 1).pos in ("NOUN", "ADJ", "#", "LATN", '"'):
        first -= 1
    opener = context.at(first - 1)
    opened_by = opener.text if opener.pos == "PREP" else opener.pos
    yield f"phrase {opened_by} {noun.text}"
    is_action = noun.lemma.endswith(("ние", "тие", "ция", "ка", "ство"))
    kind = " ".join(sorted(_HOLDING & {*noun.classes})) or "action" * is_action
    yield f"{kind} noun after {opener.pos} {context.role is Role.UNIT or 'measure' in context.head.classes} {group}"
    yield f"{kind} noun after {opened_by} {group}"
    yield f"phrase {opened_by} {min(position - first, 2)} {sort} {group}"
    yield f"noun {sort} after {context.at(position - 1).pos} {group}"
    if context.role is Role.COUNT:
        counted = " ".join(context.head.classes[:1]) or any(cell.animate for cell in context.head.nouns)
        yield f"noun {sort} {lacks} head {counted}"
        yield f"noun {sort} head {counted} {context.fit.cases}"
    elif context.role is Role.BARE:
        yield f"noun {noun.text} bare"
        yield from (f"label {cell.case} {cell.gender} {'label' in noun.classes}" for cell in sorted(noun.nouns))
