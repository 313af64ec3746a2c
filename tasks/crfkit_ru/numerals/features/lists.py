"""Features of a number that follows the one before it."""

from collections.abc import Iterator

from crfkit_ru.numerals.context.record import Context, Role
from crfkit_ru.numerals.context.roles import have_one_dimension

COORDINATORS = (",", "и", "или", "либо", "-", "а")
COUNTING_ROLES = (Role.COUNT, Role.UNIT, Role.BARE, Role.PART, Role.ROUGH)


def coordination(context: Context, position: int, group: str) -> Iterator[str]:
    """A number in a list takes its case from what governs the first, and an elided noun from the one before."""
    earlier, steps = context.previous, 0
    if earlier is None or position - earlier.after > 8:
        return
    mark = context.at(position).text
    yield f"follows {earlier.role} {mark} {context.role} {earlier.after == position}"
    yield from (f"follows {gender} {context.role}" for gender in sorted({cell.gender for cell in earlier.head.nouns}))
    if mark not in COORDINATORS or (mark == "-" and group == "amount"):
        return
    while steps < 6 and earlier.previous and _is_listed(earlier):
        earlier, steps = earlier.previous, steps + 1
    first = earlier.governor
    is_alike = (earlier.role in COUNTING_ROLES) == (context.role in COUNTING_ROLES)
    yield f"list after {first.text if first.pos == 'PREP' else first.pos} {mark} {group} {is_alike}"
    yield f"list after {first.text} {is_alike}"
    yield from (f"list after class {name} {is_alike}" for name in first.classes)


def _is_listed(context: Context) -> bool:
    position = context.left
    near = context.previous is not None and position - context.previous.after < 4
    return near and context.at(position).text in COORDINATORS


def agrees_with_previous(context: Context) -> bool:
    """Whether a number usually has the case of the one before it."""
    kind = link(context)
    if kind == "adjacent" and context.previous:
        return have_one_dimension(context.previous, context)
    return kind.startswith(("shared list", "list"))


def link(context: Context) -> str:
    """What joins a number to the one before it. Most neighbours are unrelated, and the model must know that too."""
    earlier = context.previous
    if earlier is None or len(earlier.expression.choices) == 1 or len(context.expression.choices) == 1:
        return "unrelated"
    position, mark = context.left, context.governor.text
    if earlier.partitive:
        return "unrelated"
    if earlier.shared:
        return "shared list" if mark in COORDINATORS else "shared span"
    if earlier.role != context.role and not {earlier.role, context.role} <= {*COUNTING_ROLES}:
        return "unrelated"
    if position < earlier.after:  # "5 часов 20 минут"
        return "adjacent"
    if mark in COORDINATORS and position - earlier.after < 4:
        return (
            "unrelated"
            if mark == "-" and context.role is not Role.DAY
            else f"list {mark == ','} {position == earlier.after}"
        )
    return "elided" if context.role is Role.BARE and position - earlier.after < 8 else "unrelated"
