"""Runs of digits with a dot, a colon, a slash, a hyphen or a space between them, or with nothing."""

import re
from dataclasses import replace
from functools import partial

from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder import codes, dates, fractions
from crfkit_ru.numerals.finder.ambiguities.proposal import Proposal, as_cardinal, counted_as, phrase_of
from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.finder.phrases import Phrase
from crfkit_ru.numerals.finder.units import Tail, read_tail
from crfkit_ru.numerals.grammar import speller
from crfkit_ru.numerals.grammar.forms import CARDINAL, DAT, GEN, MASC, NOM, Form
from crfkit_ru.numerals.grammar.senses import Sense
from crfkit_ru.numerals.grammar.speller import Number, size_of
from crfkit_ru.numerals.grammar.units import Unit

Found = re.Match[str]

_KINDS = {"date": Sense.DATE, "time": Sense.TIME, "code": Sense.CODE, "score": Sense.SCORE, "fraction": Sense.FRACTION}
_NEXT_PAIR = re.compile(r"(?: ?[-–—] ?| (?:до|по|и|или) |, )(\d\d?)[-.:](\d\d?)(?![.,]?\d)").match
_AFTER_CLOCK = ("утра", "вечера", "ночи", "мск")
_PASSWORD = re.compile(r"(?i)\b(?:код[аеу]?|пароль|пин|промокод)\b|\*\d").search  # without which 1996 is a year
_FLOOR = re.compile(r" ?(?:эт\b|этаж\b)").match


def thousands_or_decimal(cursor: Cursor, first: Expression, found: Found) -> Proposal | None:
    """2.500 руб. and $1,200."""
    phrase = phrase_of(first)
    if not phrase or phrase.tail.scale or phrase.tail.spelled_scale:
        return None
    if len(phrase.numbers[0].decimals) == 3:
        whole = [Number(each.whole + each.decimals) if len(each.decimals) == 3 else each for each in phrase.numbers]
        decimal, thousands = first, as_cardinal(cursor, first.start, replace(phrase, numbers=whole))
    elif first.kind == "measure" and not first.several:  # scales and tills print 1,000 кг
        decimal = as_cardinal(cursor, first.start, replace(phrase, numbers=[Number(found[0][:-4])]))
        thousands = as_cardinal(cursor, first.start, phrase)
    else:
        return None
    noun = first.kind if phrase.tail.counted else counted_as(cursor.word_after(first.end))
    mark, zeros = found[1], len(found[0]) - len(found[0].rstrip("0"))
    has_sign = cursor.before().rstrip()[-1:] in ("$", "€", "£")
    is_whole = (
        noun == "plural"
        or (zeros >= 3 and len(found[0]) > 5)
        or (noun == "money" and (mark == "." or has_sign or zeros > 1))
    )
    cues = [
        f"{mark} {noun}",
        f"{mark} zeros {zeros}",
        f"{mark} {noun} zeros {zeros} {has_sign}",
        f"{mark} {first.unit}",
    ]
    cues.append(f"zeros {zeros} of {len(found[0])} {noun}")
    senses = {Sense.DECIMAL: decimal, Sense.THOUSANDS: thousands}
    return Proposal(senses, Sense.THOUSANDS if is_whole else Sense.DECIMAL, cues)


def dotted_pair(cursor: Cursor, first: Expression, found: Found) -> Proposal | None:
    """11.05 is a date, a time, a decimal or a version."""
    phrase, end = phrase_of(first), found.end()
    if first.start != cursor.start or "label" in cursor.word_before().classes or cursor.is_in_formula():
        return None
    following, other = cursor.word_after(end), _NEXT_PAIR(cursor.text, end)
    if phrase and (phrase.tail.counted or phrase.tail.scale or (first.several and not other)):
        return None
    if first.rule == "attached" or (first.end != end and not phrase and first.kind != "time"):
        return None
    senses = {
        Sense.DECIMAL: as_cardinal(cursor, cursor.start, Phrase([Number(found[1], found[2])], [""], Tail(end))),
        Sense.DATE: dates.as_date(cursor, found[1], found[2], end),
        Sense.TIME: dates.as_time(cursor, found[1], found[2], end),
        Sense.CODE: Expression(cursor.start, end, "code", codes.spell_groups(found[0])),
    }
    guess = _KINDS.get(first.kind, Sense.DECIMAL)
    if not first.several:
        senses[guess] = first
    is_timed = found[2][-1] in "05" or cursor.word_before().pos == "PREP" or "time" in cursor.topics()
    if guess is Sense.DECIMAL and not (is_timed or other):  # 3.14
        senses[Sense.TIME] = None
    cues = [f"digits {len(found[1])} {len(found[2])} {found[1][0] == '0'} {found[2][0] == '0'} {found[2][-1] in '05'}"]
    cues += [
        f"noun {counted_as(following)} {bool({'time', 'measure'} & {*following.classes})}",
        *_line_cues(cursor, end),
    ]
    cues.append(f"{' '.join(sense for sense in senses if senses[sense])} after {cursor.word_before().pos == 'PREP'}")
    if cursor.word_before().pos != "PREP" and {"money", "rate"} & cursor.topics(14, 0):
        guess = Sense.DECIMAL if guess is Sense.DATE else guess
        cues.append("named as an amount")
    if other:
        has_unit = read_tail(cursor, other.end(), Number("1", "1")).counted is not None
        is_time = dates.as_time(cursor, other[1], other[2], end) is not None
        is_date = dates.as_date(cursor, other[1], other[2], end) is not None
        cues += [f"next has unit {has_unit}", f"next {is_time} {is_date} {has_unit}"]
        cues.append(f"next rises {int(other[1]) > int(found[1])} {other[2] == found[2]} {is_date}")
        guess = Sense.DECIMAL if has_unit else Sense.TIME if first.several and is_time else guess
    if guess is Sense.DECIMAL and first.several:
        return None
    return Proposal(senses, guess if senses[guess] else Sense.DECIMAL, cues)


def _line_cues(cursor: Cursor, end: int) -> list[str]:
    if not cursor.opens_line():
        return []
    return [f"opens line {cursor.text[end : end + 1]!r} {cursor.word_after(end + 1).capital}"]


def dotted_triple(cursor: Cursor, first: Expression, found: Found) -> Proposal | None:
    """2.11.10 is a date or a version."""
    if first.kind != "date" or first.end != found.end():
        return None
    code = Expression(cursor.start, found.end(), "code", codes.spell_groups(found[0]))
    has_zero = any(group.startswith("0") for group in found.groups())
    is_version = not has_zero and "software" in cursor.topics()
    cues = [f"digits {len(found[1])} {has_zero}", *_line_cues(cursor, found.end())]
    return Proposal({Sense.DATE: first, Sense.CODE: code}, Sense.CODE if is_version else Sense.DATE, cues)


def colon(cursor: Cursor, first: Expression, found: Found) -> Proposal | None:
    """1:10 is a time, a score, a ratio or a division."""
    left, spaced, right = found.groups()
    start, end = found.span()
    if first.start != start or first.end > end or first.rule == "attached" or cursor.is_in_formula():
        return None
    if any(len(digits) > 1 and digits.startswith("0") for digits in (left, right)):
        return None
    if spaced and (len(left) == 4 or cursor.word_after(end).nouns) and "ratio" not in cursor.topics():
        return None
    a, b = speller.cardinal(int(left)), speller.cardinal(int(right))
    to_b = speller.cardinal(int(right), Form(CARDINAL, DAT, MASC))
    may_divide = right != "0" and (spaced or ("maths" in cursor.topics(40, 0) and not int(left) % int(right)))
    senses = {
        Sense.TIME: None if spaced else first if first.kind == "time" else dates.as_time(cursor, left, right, end),
        Sense.SCORE: Expression(start, end, "score", f"{a} {b}"),
        Sense.RATIO: None if "0" in (left, right) else Expression(start, end, "score", f"{a} к {to_b}"),
        Sense.DIVISION: Expression(start, end, "score", f"{a} разделить на {b}") if may_divide else None,
    }
    topics, is_multiple = cursor.topics(), right != "0" and int(left) % int(right) == 0
    if first.kind == "time":
        guess = Sense.TIME
    elif "sport" not in topics and senses[Sense.RATIO] and ("ratio" in topics or (left == "1" and len(right) > 2)):
        guess = Sense.RATIO
    else:
        guess = Sense.DIVISION if may_divide and "sport" not in topics else Sense.SCORE
    cues = [
        f"digits {len(left)} {len(right)} {left == '1'} {right[-1] in '05'}",
        f"spaced {bool(spaced)} {is_multiple}",
    ]
    return Proposal(senses, guess, [*cues, f"is {found[0]}", *_line_cues(cursor, end)])


def slash(cursor: Cursor, first: Expression, found: Found) -> Proposal | None:
    """4/5 is a fraction, a rating, a pair such as a blood pressure, or a date."""
    left, decimals, right = found.groups("")
    start, end = found.span()
    if (
        first.start != start
        or first.rule in ("attached", "season", "month", "in_address", "numbered")
        or cursor.is_in_formula()
    ):
        return None
    if cursor.is_house() or (first.kind == "code" and "label" in cursor.word_before().classes and len(right) > 2):
        return None
    a, b = Number(left, decimals), Number(right)
    tail = read_tail(cursor, end, b)
    has_zero = any(len(digits) > 1 and digits.startswith("0") for digits in (left, right))
    may_divide = not has_zero and not decimals and a.value > 0 and b.value > 1 and (b.value <= 100 or not b.value % 100)
    may_divide = may_divide and (not tail.counted or b.value <= 16 or (first.kind == "fraction" and a.value == 1))
    pair = Tail(end) if tail.ordered and not tail.counted else tail
    senses = {
        Sense.FRACTION: fractions.fraction(cursor, start, "", "", (a.value, b.value), end) if may_divide else None,
        Sense.RATING: _rating(cursor, a, b, tail, end) if a.value <= b.value > 1 and not has_zero else None,
        Sense.BY: None if has_zero else _pair(cursor, a, " на ", b, pair),
        Sense.APART: _pair(cursor, a, " ", b, pair),
        Sense.CODE: first if first.kind == "code" and "дробь" in str(first.speak) else None,
        Sense.DATE: dates.as_date(cursor, left, right, end) if len(left) == 2 and not decimals else None,
    }
    topics = cursor.topics()
    guess = Sense.FRACTION if first.kind == "fraction" else Sense.CODE if senses[Sense.CODE] else Sense.APART
    guess = guess if senses[guess] else Sense.APART
    is_floor = _FLOOR(cursor.text, end) or "этаж" in cursor.word_before().text
    is_mark = "rating" in topics and right in ("5", "10", "100") and "share" not in topics
    if senses[Sense.RATING] and (decimals or is_floor or is_mark):
        guess = Sense.RATING
    elif guess is Sense.APART and senses[Sense.BY] and ("pair" in topics or tail.counted or a.value + b.value == 100):
        guess = Sense.BY
    # A proper fraction is taken for a rating or a pair only where some word speaks for that.
    if first.kind == "fraction" and senses[Sense.FRACTION]:
        if not (is_floor or topics & {"rating", "progress"} or b.value == 10):
            senses[Sense.RATING] = None
        if not topics & {"pair", "sport"}:
            senses[Sense.BY] = senses[Sense.APART] = None
    noun = tail.counted.phrase if tail.counted else counted_as(cursor.word_after(end))
    order = "less" if a.value < b.value else "equal" if a.value == b.value else "more"
    cues = [f"is {found[0]}", f"over {right}", f"{order} {len(left)} {len(right)} {has_zero}", f"noun {noun}"]
    cues += [f"{order} {bool(tail.counted)} {b.value > 10}", f"over {right if b.value < 11 else ''} noun {noun}"]
    return Proposal(senses, guess, cues)


def _rating(cursor: Cursor, first: Number, second: Number, tail: Tail, end: int) -> Expression:
    total = speller.cardinal(second.value, Form(CARDINAL, GEN, MASC))
    if floor := _FLOOR(cursor.text, end):
        ordinal = speller.ordinal(first.value, Form("Ord", NOM, MASC))
        if floor[0].endswith("эт"):
            return Expression(cursor.start, cursor.past_dot(floor.end(), True), "score", f"{ordinal} этаж из {total}")
        return Expression(cursor.start, end, "score", f"{ordinal} из {total}")
    if tail.counted and not tail.scale:
        total, end = tail.counted.with_count(second.value, GEN), tail.end
    return Expression(cursor.start, end, "score", f"{speller.spell(first, Form(CARDINAL, NOM, MASC))} из {total}")


def _pair(cursor: Cursor, first: Number, joint: str, second: Number, tail: Tail) -> Expression:
    unit = tail.scale or tail.counted or Unit("раз")
    words = Phrase([first, second], ["", joint], replace(tail, ordered=None))(Form(CARDINAL, NOM, unit.gender))
    return Expression(cursor.start, tail.end, "code", words)


def hyphen(cursor: Cursor, first: Expression, found: Found) -> Proposal | None:
    """ "В 10-15" is a range, or a quarter past ten."""
    before, following = cursor.word_before(), cursor.word_after(found.end())
    if first.kind != "range" or (first.start, first.end) != found.span():
        return None
    if before.text not in dates.BEFORE_TIME and not (cursor.previous and cursor.previous.kind == "time"):
        return None
    if counted_as(following) != "none" and following.text not in _AFTER_CLOCK:
        return None
    rises = int(found[1]) < int(found[2]) <= 2 * int(found[1])
    senses = {Sense.RANGE: first, Sense.TIME: dates.as_time(cursor, found[1], found[2], found.end())}
    is_time = not rises or following.text in _AFTER_CLOCK
    return Proposal(senses, Sense.TIME if is_time else Sense.RANGE, [f"rises {rises}", f"minutes {found[2]}"])


def spaced_groups(cursor: Cursor, first: Expression, found: Found) -> Proposal | None:
    """13 128 is one number, two numbers as in "iPhone 13 128 ГБ", or a code."""
    phrase, before = phrase_of(first), cursor.word_before()
    if not phrase or first.start != cursor.start or first.several or phrase.numbers[0].decimals:
        return None
    has_noun = first.end > found.end() or counted_as(cursor.word_after(first.end)) != "none"
    is_named = before.pos in ("LATN", "UNKN") or before.name or "label" in before.classes or cursor.is_house()
    is_named = is_named or (before.capital and not cursor.opens_line(cursor.start - len(before.text) - 1))
    may_part = is_named and has_noun and not found[2].startswith("0")
    may_be_code = first.end == found.end() and "code" in cursor.topics()
    if not may_part and not may_be_code:
        return None
    senses = {Sense.THOUSANDS: as_cardinal(cursor, first.start, phrase), Sense.APART: None, Sense.CODE: None}
    guess, second = Sense.THOUSANDS, Number(found[2].replace(" ", ""))
    if may_part:
        name = f"{speller.cardinal(int(found[1]))} "
        second_amount = replace(phrase, numbers=[second], joints=[""])
        apart = as_cardinal(cursor, first.start, second_amount)
        senses[Sense.APART] = replace(apart, speak=partial(_say_after, name, second_amount))
        guess = Sense.APART if before.pos == "LATN" and first.kind == "measure" else guess
    if may_be_code:
        senses[Sense.CODE] = Expression(first.start, first.end, "code", codes.spell_groups(found[0]))
        guess = Sense.CODE if not has_noun and not found[0].endswith("00") else guess
    is_binary = second.value & (second.value - 1) == 0
    cues = [
        f"{first.kind} {has_noun} after {before.pos} {'label' in before.classes}",
        f"binary {is_binary} {first.unit}",
    ]
    cues += [f"round {found[0].endswith('00')} {size_of(second) == 'round'}", f"first {len(found[1])} {len(found[2])}"]
    return Proposal(senses, guess, cues)


def _say_after(name: str, speak: Phrase, form: Form) -> str:
    return name + speak(form)


def amount_or_code(cursor: Cursor, first: Expression, found: Found) -> Proposal | None:
    """A password or the number of an order is said in small groups."""
    phrase, before = phrase_of(first), cursor.word_before()
    if not phrase or (first.start, first.end) != found.span() or before.pos == "PREP" or "month" in before.classes:
        return None
    following = cursor.word_after(first.end)
    if following.lemma == "год" or "code" not in cursor.topics():
        return None
    is_near = "code" in cursor.topics(25, 10)
    if first.kind == "year" and not _PASSWORD(cursor.text, max(0, cursor.start - 25), first.end + 10):
        return None
    noun = counted_as(following)
    senses = {
        Sense.AMOUNT: as_cardinal(cursor, first.start, phrase),
        Sense.CODE: Expression(first.start, first.end, "code", codes.spell_password(found[0])),
    }
    is_code = noun == "none" and is_near and not found[0].endswith("00")
    cues = [
        f"noun {noun} {is_near}",
        f"digits {len(found[0])} {found[0].endswith('00')}",
        *_line_cues(cursor, first.end),
    ]
    return Proposal(senses, Sense.CODE if is_code else Sense.AMOUNT, cues)
