"""Feature templates in the syntax of CRF++."""

import re

from crfkit.errors import CrfkitError
from crfkit.features.definitions import MAX_OFFSET, Attribute, Feature

MACRO = re.compile(r"%x\[(-?[0-9]{1,9}),([0-9]{1,9})\]")
MAX_MACROS = 32  # in one line; every feature's key is as wide as the widest line
MAX_LINES = 10_000


def crfpp(template: str) -> list[Feature]:
    """The features of a template's text. Its column 0 is the token, and the next are `Sentence.columns`."""
    lines = enumerate((line.strip() for line in re.split(r"\r\n?|\n", template.removeprefix("\ufeff"))), 1)
    used = [(number, line) for number, line in lines if line and not line.startswith("#")]
    if len(used) > MAX_LINES:
        raise CrfkitError(f"the template's {len(used):,} lines are past the limit of {MAX_LINES:,}; is it a template?")
    if not any("%" in line for _, line in used):
        raise CrfkitError(
            f"the template {template!r:.40} has no macro; add a line such as U00:%x[0,0] "
            "(in Python a str is a template's text, not its path)"
        )
    features = [_parse(line, number) for number, line in used]
    # A B line without macros asks for the plain transition matrix, which every model has.
    return [feature for feature in features if feature._terms or not feature._on_edge]


def _parse(line: str, number: int) -> Feature:
    def error(message: str) -> CrfkitError:
        return CrfkitError(f"template line {number}: {message}")

    if line[0] not in "UB":
        raise error(f"a line starts with U, B or #, but got {line[:40]!r}")
    pieces = MACRO.split(line)
    literals = pieces[::3]
    rows = [int(row) for row in pieces[1::3]]
    columns = [int(column) for column in pieces[2::3]]
    if stray := next((text[text.index("%") :] for text in literals if "%" in text), None):
        raise error(f"a macro is %x[row,column], without spaces or a plus sign, but got {stray[:40]!r}")
    if any(abs(row) > MAX_OFFSET for row in rows):
        raise error(f"a row is from -{MAX_OFFSET} to {MAX_OFFSET}, but got {max(rows, key=abs)}")
    if len(rows) > MAX_MACROS:
        raise error(f"{len(rows)} macros are past the limit of {MAX_MACROS} in a line; split it")
    return Feature(tuple(zip(map(_attribute, columns), rows, strict=True)), line[0] == "B", tuple(literals))


def _attribute(column: int) -> Attribute:
    return Attribute(f"%x[_,{column}]", column=column - 1 if column else None)
