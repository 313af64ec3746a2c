"""Moments in a list, which share what only one of them says: 5 и 6 мая, в марте или апреле 2020 года, в 5 или 6."""

from collections.abc import Iterator

from crfkit_ru.time.grammar.chart import GRAMMAR, Cell, constant, rule, same
from crfkit_ru.time.grammar.meanings import Moment, Unit

same("conjunct", "point", "bare")
same("moved", "с|со bare_clock", "с|со moment")  # as in перенести с 5 на 7 мая
constant("joiner", "conjunct", "и|или|либо")
constant("joiner", "moved", "на")
constant("joiner", "comma", ",")


@rule("conjunct", "на|к|за? day")
@rule("moved", "с|со day")
def bare_day(day: int) -> Moment | None:
    return Moment(day=day) if 0 < day < 32 else None


def shared_readings(chart: list[Cell]) -> Iterator[tuple[int, int, Moment]]:
    """The first token, the end and the meaning of each moment that its neighbour completes."""
    completed: dict[int, tuple[int, Moment]] = {}  # by first token, for a list of three or more
    for middle in reversed(range(1, len(chart) - 2)):
        if "joiner" not in chart[middle]:
            continue
        joiner = chart[middle]["joiner"][0][1]
        is_comma = joiner == "comma"
        if is_comma and middle + 1 not in completed:
            continue
        before = [
            (start, moment, cost)
            for start in range(max(middle - 8, 0), middle)
            for end, moment, cost in GRAMMAR.edges(chart[start], "moved" if joiner == "moved" else "conjunct")
            if end == middle
        ]
        points = sorted(
            GRAMMAR.edges(chart[middle + (joiner != "moved")], "point"), key=lambda edge: (-edge[0], edge[2])
        )
        after = completed.get(middle + 1) or (points[0][:2] if points else None)
        for start, moment, _ in before:
            if after and (whole := _completed(moment, after[1])):
                completed[start] = middle, whole
                yield start, middle, whole
        clocks = [moment for start, moment, _ in before if moment.hour is not None and start < middle - 1]
        if clocks and joiner == "conjunct":
            for end, hour, _ in GRAMMAR.edges(chart[middle + 1], "bare_clock"):
                yield middle + 1, end, hour


def _completed(first: Moment, second: Moment) -> Moment | None:
    if first.shift or first.offset or first.which or max(first.units()) != max(second.units()):
        return None
    if first.hour is not None:
        if second.hour is None:
            return None
        shares_daypart = first.spoken and not first.daypart and first.hour < second.hour
        return first._replace(daypart=second.daypart) if shares_daypart else first
    if first.weekday is not None:
        fits = second.weekday is not None and second.shift and second.shift[0] == Unit.WEEK
        return first._replace(shift=second.shift) if fits else None
    if first.year:
        return first if second.year and first.units() == [Unit.YEAR] else None
    shift = second.shift if second.shift and second.shift[0] < min(first.units()) else None
    if first.day and second.day:
        return first._replace(month=first.month or second.month, year=second.year, shift=shift)
    return first._replace(year=second.year, shift=shift) if (second.year or shift) and not first.day else None
