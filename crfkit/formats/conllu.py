"""CoNLL-U. What is not predicted is written back as it was read."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from crfkit.data.record import NO_RECORD, Record
from crfkit.data.schemes import OUTSIDE, detect_scheme, standard_spelling
from crfkit.data.sentence import Annotation, Sentence
from crfkit.errors import unknown
from crfkit.formats.cells import Annotations, Comments, spell_annotation, spell_comments
from crfkit.formats.columns import tab_rows
from crfkit.formats.evidence.names import given_roles
from crfkit.formats.rows.tokens import check_length
from crfkit.formats.source import Lines, Source
from crfkit.formats.standoff import align

FIELDS = ("lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")  # after ID and FORM
WORD_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")

_MISC = "misc."
_SPAN_FIELD = "misc.Label"
_NO_SPACE = "SpaceAfter=No"
_TEXT_COMMENT = re.compile(r"#\s*text\s*= ?(.*)")
_UPOS = re.compile("ADJ|ADP|ADV|AUX|[CS]?CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SYM|VERB|X")


def read_conllu(source: Source, lines: Lines, labelled: bool) -> Iterator[Sentence]:
    """Every field is a column. The record names those that hold the labels, so that no feature reads them."""
    field = given_label_field(source)
    annotations = Annotations(source)
    for block in _blocks(source, lines):
        columns = dict(zip(("id", "form", *FIELDS), map(list, zip(*block.rows, strict=True)), strict=True))
        del columns["id"]
        tokens = [form.strip(" ") or form for form in columns.pop("form")]
        field = field or _default_field(columns)
        text, offsets = block.text_and_offsets()
        yield Sentence(
            tokens,
            _labels(columns, field, annotations, block.numbers) if labelled else None,
            text=text,
            offsets=offsets,
            columns=columns,
            weight=block.comments.weight,
            origin=source.origin(block.numbers[0]),
            record=Record(
                "conllu",
                f"conllu, tokens in FORM, labels in {field.upper() if not field.startswith(_MISC) else field}",
                label_columns=frozenset(field.partition(".")[0].split("+") if labelled else ()),
                label_field=field,
                comments=block.comments.lines,
                other_lines=block.other_lines,
            ),
        )
    annotations.check_names_were_used()


def given_label_field(source: Source) -> str | None:
    """The field that `--columns label=...` names."""
    roles = given_roles(source)
    if source.columns and set(roles) != {"label"}:
        raise source.error(None, "in CoNLL-U, --columns only chooses the labels, as label=xpos or label=upos+feats")
    return checked_field(roles["label"]) if roles else None


def checked_field(field: str) -> str:
    if field.lower().startswith(_MISC) and field[len(_MISC) :]:
        return _MISC + field[len(_MISC) :]
    if field.lower() not in (choices := [*FIELDS, "upos+feats"]):
        raise unknown("CoNLL-U field", field, [*choices, "misc.KEY"])
    return field.lower()


def field_for(labels: Collection[str]) -> str:
    """Where such labels belong."""
    if detect_scheme(labels) or set(labels) == {OUTSIDE}:
        return _SPAN_FIELD
    if all(_UPOS.fullmatch(label.partition("|")[0]) for label in labels):
        return "upos+feats" if any("|" in label for label in labels) else "upos"
    return "xpos"


def _default_field(columns: dict[str, list[str]]) -> str:
    if _misc_value(columns["misc"][0], _SPAN_FIELD):
        return _SPAN_FIELD
    if all(standard_spelling(cell) and "=" not in cell for cell in columns["misc"]):
        return "misc"
    return "xpos" if set(columns["upos"]) == {"_"} != set(columns["xpos"]) else "upos"


def _labels(columns: dict[str, list[str]], field: str, annotations: Annotations, lines: list[int]) -> list[Annotation]:
    if field.startswith(_MISC):
        cells = [_misc_value(misc, field) or OUTSIDE for misc in columns["misc"]]
    elif field == "upos+feats":
        pairs = zip(columns["upos"], columns["feats"], strict=True)
        cells = [upos if "_" in (upos, feats) else f"{upos}|{feats}" for upos, feats in pairs]
    else:
        cells = columns[field]
    unknown_mark = None if field == "feats" else "_"  # many words rightly have no features
    return [None if cell == unknown_mark else annotations.parse(cell, n) for cell, n in zip(cells, lines, strict=True)]


def _misc_value(misc: str, field: str) -> str | None:
    key = f"{field.removeprefix(_MISC)}="
    return next((part[len(key) :].replace("\\p", "|") for part in misc.split("|") if part.startswith(key)), None)


class _Block:
    """The lines of one sentence."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.comments = Comments(source)
        self.rows: list[list[str]] = []
        self.numbers: list[int] = []
        self.other_lines: list[tuple[int, str]] = []  # multiword tokens and empty nodes, after so many words
        self.multiwords: dict[int, tuple[int, list[str]]] = {}  # first word -> how many words, and the fields

    def add(self, number: int, line: str) -> None:
        fields = line.rstrip(" \t").split("\t") if "\t" in line else line.split()
        if len(fields) != 10 or "" in fields:
            found = f"{len(fields)}" if len(fields) != 10 else "an empty one"
            raise self.source.error(number, f"CoNLL-U has 10 fields split by tabs, but the line has {found}; use _")
        if fields[0].strip() == str(len(self.rows) + 1):
            self.rows.append(fields)
            self.numbers.append(number)
            check_length(self.source, self.numbers[0], len(self.rows))
        elif (match := WORD_ID.fullmatch(fields[0].strip())) and match[2]:
            self.other_lines.append((len(self.rows), "\t".join(fields)))
            if match[2] == "-":
                self.multiwords[len(self.rows)] = max(int(match[3]) - int(match[1]) + 1, 1), fields
        else:
            remedy = "number the words from 1, and put a blank line after each sentence"
            raise self.source.error(number, f"expected the ID {len(self.rows) + 1}, not {fields[0]!r:.20}; {remedy}")

    def text_and_offsets(self) -> tuple[str, list[tuple[int, int]]]:
        """From `# text` if it fits the words. The words of a multiword token all get its characters."""
        surface, position = [], 0
        while position < len(self.rows):
            size, fields = self.multiwords.get(position) or (1, self.rows[position])
            surface.append((min(size, len(self.rows) - position), fields))
            position += size
        forms = [fields[1].strip(" ") or fields[1] for _, fields in surface]
        text = next((match[1] for line in self.comments.lines if (match := _TEXT_COMMENT.match(line))), "")
        offsets = align(forms, text)
        if offsets is None:
            text, offsets = "", []
            for _, fields in surface:
                offsets.append((len(text), len(text) + len(fields[1])))
                text += fields[1] if _NO_SPACE in fields[9] else f"{fields[1]} "
            text = text[: offsets[-1][1]]
        return text, [pair for pair, (size, _) in zip(offsets, surface, strict=True) for _ in range(size)]


def _blocks(source: Source, lines: Lines) -> Iterator[_Block]:
    block = _Block(source)
    for number, line in lines:
        line = line.lstrip("\ufeff \t")
        if line.startswith("#"):
            block.comments.add(number, line)
        elif line.strip():
            block.add(number, line)
        elif block.rows:
            yield block
            block = _Block(source)
    if block.rows:
        yield block


def write_conllu(sentence: Sentence, field: str) -> str:
    """The sentence with its labels in `field`. Columns named as CoNLL-U's fields fill those."""
    size = len(sentence)
    record = sentence.record or NO_RECORD
    columns = {name: sentence.columns.get(name) or ["_"] * size for name in FIELDS}
    comments = spell_comments(record.comments, sentence.weight)
    if record.format != "conllu" and sentence.text is not None and sentence.offsets is not None:
        gaps = [*("" if end == start else " " for (_, end), (start, _) in pairwise(sentence.offsets)), " "]
        text = " ".join(sentence.text.splitlines())
        if align(sentence.tokens, text) is None:  # as where a word was rejoined across a line break
            text = "".join(token + gap for token, gap in zip(sentence.tokens, gaps, strict=True)).rstrip()
        if not any(map(_TEXT_COMMENT.match, comments)):
            comments.append(f"# text = {text}")
        if "misc" not in sentence.columns:
            columns["misc"] = ["_" if gap else _NO_SPACE for gap in gaps]
    if sentence.labels is not None:
        columns |= _label_columns(sentence.labels, field, columns["misc"])
    rows = tab_rows([list(map(str, range(1, size + 1))), sentence.tokens, *columns.values()])
    for position, line in reversed(record.other_lines):
        rows.insert(position, line)
    return "\n".join([*comments, *rows, "", ""])


def _label_columns(labels: Sequence[Annotation], field: str, misc: Sequence[str]) -> dict[str, Sequence[str]]:
    if field.startswith(_MISC):
        key = f"{field.removeprefix(_MISC)}="
        kept = ([part for part in cell.split("|") if part != "_" and not part.startswith(key)] for cell in misc)
        values = (key + spell_annotation(label).replace("|", "\\p") for label in labels)
        return {"misc": ["|".join([*parts, value]) for parts, value in zip(kept, values, strict=True)]}
    cells = ["_" if label is None else spell_annotation(label) for label in labels]
    if field != "upos+feats":
        return {field: cells}
    # A set of full tags cannot be cut in two, so all of it stands in UPOS.
    parts = [(cell, "", "") if "||" in cell else cell.partition("|") for cell in cells]
    return {"upos": [upos for upos, _, _ in parts], "feats": [feats or "_" for _, _, feats in parts]}
