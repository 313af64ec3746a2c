"""Whether a table has a token or a whole text a row, and the role of each column in a table of tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from crfkit.data.schemes import OUTSIDE
from crfkit.errors import CrfkitError
from crfkit.formats.evidence.column import Column, are_tagged_phrases
from crfkit.formats.evidence.labels import ambiguous, find_label_column
from crfkit.formats.evidence.names import (
    NAMES,
    SKIPPED,
    SYNTAX_NAMES,
    by_likelihood,
    columns_flag,
    given_order,
    given_roles,
    is_bookkeeping,
    is_known_name,
    is_label_name,
    listed,
    plain_name,
    resolve_roles,
    role_flag,
)
from crfkit.formats.request import Request
from crfkit.formats.source import Source

_ENOUGH_IDS = 5  # fewer numbers in a row may well be tokens


@dataclass
class Roles:
    token: Column
    label: Column | None = None
    keys: list[Column] = field(default_factory=list)  # a sentence ends where any of these changes
    position: Column | None = None  # a sentence ends where this starts to count again
    ignores_gaps: bool = False  # where the sentences are numbered, an empty row may be a stray one
    weight: Column | None = None
    others: dict[str, Column] = field(default_factory=dict)  # these become `Sentence.columns`
    gold: frozenset[str] = frozenset()  # those of the others that are further layers of the labels


class Evidence:
    """The columns of one table. `gaps` counts the blank lines that part groups of its rows."""

    def __init__(self, source: Source, columns: Sequence[Column], gaps: int, request: Request) -> None:
        self.source = source
        self.columns = columns
        self.gaps = gaps
        self.request = request
        self.is_named = any(column.name for column in columns)
        self.is_ordered = given_order(source) is not None
        # In a table of texts to tag, a column with many an O need not hold labels.
        self.has_spans = any(column.span_types or (column.is_spans and request.labelled) for column in columns)

    def holds_tokens(self) -> bool:
        """Whether each row is one token."""
        roles = given_roles(self.source)
        if "text" in roles or "spans" in roles:
            return False
        if any(column.is_lists or column.is_label_sequences for column in self.columns):
            return False
        if self.source.format == "conll" or "sentence" in roles:
            return True
        return self._named_holds_tokens() if self.is_named else self._unnamed_holds_tokens()

    def _named_holds_tokens(self) -> bool:
        chosen = plain_name(given_roles(self.source).get("token", ""))
        tokens = [column for column in self.columns if chosen and plain_name(column.name) == chosen]
        tokens = tokens or [column for column in self._named("token") if not column.is_ids]
        texts = [column for column in self._named("text") if not column.is_ids and not column.is_runs]
        if tokens and tokens[0].is_prose:
            return self.has_spans
        if tokens:  # a keyword may stand beside a text
            return self.has_spans or bool(chosen) or not any(text.is_prose and text.run_count > 1 for text in texts)
        if texts:
            has_tags = self.has_spans or any(
                plain_name(column.name) in SYNTAX_NAMES and column.is_upper_case for column in self.columns
            )
            return has_tags and not texts[0].is_prose
        is_corpus = self.request.labelled or self.gaps > 0 or bool(self._named("token"))
        return self.has_spans or (is_corpus and not any(column.is_prose for column in self.columns))

    def _unnamed_holds_tokens(self) -> bool:
        contents = [column for column in self.columns if not (column.is_ids or column.is_mostly_numbers)]
        if self.has_spans or not contents or are_tagged_phrases(contents):
            return True
        if any(column.is_prose for column in contents):
            return self.gaps > 0 and not contents[0].is_prose and len(contents) > 1
        # Numbered lines of a word or two are short texts, unless something groups them into sentences.
        is_grouped = self.gaps > 0 or self.columns[0].restarts or self.columns[0].is_runs
        is_grouped |= any(column.is_spans for column in contents)
        return is_grouped or len(contents) > 1 or not self.columns[0].is_ids or self.request.labelled

    def roles(self) -> Roles:
        roles = self._named_roles() if self.is_named else self._unnamed_roles()
        roles.ignores_gaps |= any(map(self._outnumbers_gaps, roles.keys))
        if not self.is_ordered:
            self._check_model_columns(roles)
            if "token" not in given_roles(self.source):
                self._check_tokens(roles)
        return roles

    def _outnumbers_gaps(self, column: Column) -> bool:
        return column.run_count > self.gaps + 1

    def _named(self, role: str, among: Sequence[Column] | None = None) -> list[Column]:
        by_name = {column.name: column for column in reversed(self.columns if among is None else among)}
        return [by_name[name] for name in by_likelihood(by_name, NAMES[role])]

    def _named_roles(self) -> Roles:
        names = [column.name for column in self.columns]
        resolved = resolve_roles(self.source, names, optional=() if self.request.labelled else ("label",))
        given = {role: self.columns[names.index(name)] for role, name in resolved.items()}
        free = [column for column in self.columns if column not in given.values() and column.name != SKIPPED]

        def take(role: str, found: Column | None) -> Column | None:
            if role not in given and found in free:
                free.remove(found)
            return given.get(role, found)

        def usual(role: str) -> Column | None:
            return next(iter(self._named(role, free)), None)

        roles = Roles(given.get("token") or self._find_token(free))
        take("token", roles.token)
        roles.keys = [key for role in ("document", "sentence") if (key := take(role, usual(role)))]
        roles.weight = take("weight", usual("weight"))
        roles.label = take("label", None if "label" in given else self._find_label(free))
        self._find_breaks(roles, free)
        renamed = {column: role for role, column in given.items() if role not in NAMES}
        for column in self.columns:
            name = renamed.get(column) or (column.name if self.is_ordered else plain_name(column.name))
            is_wanted = self.is_ordered or name in self.request.model_columns or not is_bookkeeping(name)
            if column in renamed or (column in free and column not in roles.keys and is_wanted):
                roles.others[f"{name}_" if name in roles.others else name] = column
        if "label" in given and self.request.labelled:
            roles.gold = frozenset(
                name for name, column in roles.others.items() if column.has_entities and column in free
            )
        return roles

    def _find_token(self, free: Sequence[Column]) -> Column:
        named = self._named("token", free) + [column for column in self._named("text", free) if not column.is_runs]
        if words := [column for column in named if self.is_ordered or not column.is_ids]:
            return words[0]
        if self.is_ordered:
            raise self.source.error(None, "--columns must name a token column, as in token,pos,label")
        if self._named("token", free):
            return named[0]
        unknown = [column for column in free if not (is_known_name(column.name, self.source) or column.is_spans)]
        words = [column for column in unknown if column.values and not column.is_ids and not column.is_upper_case]
        if len(words) > 1:
            raise ambiguous(self.source, "token", words)
        if not words:
            raise self._missing("token", unknown or free)
        return words[0]

    def _find_label(self, free: Sequence[Column]) -> Column | None:
        if self.is_ordered or not self.request.labelled:
            # A tagger replaces the column of a usual name, unless it reads that column.
            named = [
                column
                for column in self._named("label", free)
                if plain_name(column.name) not in self.request.model_columns
            ]
            if named or not self.request.labelled:
                return next(iter(named), None)
            free = [column for column in free if is_label_name(column.name) or plain_name(column.name) in SYNTAX_NAMES]
        if label := find_label_column(self.source, [column for column in free if not self._is_key(column)]):
            return label
        if self.is_ordered:
            raise self.source.error(None, "--columns must name a label column, as in token,pos,label")
        raise self._missing("label", [column for column in reversed(free) if not is_bookkeeping(column.name)])

    def _is_key(self, column: Column) -> bool:
        """Whether a column of an unknown name numbers the sentences."""
        if self.is_ordered or is_label_name(column.name) or not column.is_runs:
            return False
        is_named_id = plain_name(column.name).rpartition("_")[2] in ("id", "idx", "index")
        is_id = is_named_id or column.is_ids or column.is_mostly_numbers
        return (is_id or column.is_prose) and (not self.gaps or self._outnumbers_gaps(column))

    def _find_breaks(self, roles: Roles, free: Sequence[Column]) -> None:
        for key in roles.keys:
            if key.run_count > max(3 * len(key.values), 0.7 * len(key.cells), 10):
                raise self.source.error(None, f"the rows of one {key} are not together; sort the table by it")
        if self._named("sentence", roles.keys) or "sentence" in given_roles(self.source):
            roles.ignores_gaps = any(key.run_count > 1 for key in roles.keys)
        else:
            roles.keys += filter(self._is_key, free)
            counters = (column for column in free if is_bookkeeping(column.name) and column.restarts)
            roles.position = None if self.gaps else next(counters, None)

    def _unnamed_roles(self) -> Roles:
        """The token comes first and the label last, unless the cells plainly show otherwise."""
        if given_roles(self.source):
            flag = self._order_flag(0, len(self.columns) - 1)
            raise self.source.error(None, f"the columns have no names to give roles to; list them, as {flag}")
        if self._is_universal_ner():
            return Roles(self.columns[1], self.columns[2])
        rest = list(self.columns)
        leading = []
        while len(rest) > 1 + (self.request.labelled or rest[-1].is_spans) and _numbers_rows(rest[0]):
            leading.append(rest.pop(0))
        if len(rest) == 2 and rest[0].span_types and not rest[1].is_spans:
            roles = Roles(rest[1], rest[0])
        else:
            roles = Roles(rest[0], self._last_label(rest) if self.request.labelled else None)
            roles.others = {
                str(place): column for place, column in enumerate(rest) if place and column is not roles.label
            }
        roles.keys = [column for column in leading if column.is_runs]
        if not self.gaps:
            roles.position = next((column for column in leading if column.restarts), None)
        return roles

    def _is_universal_ner(self) -> bool:
        """It has number, token, label, the source corpus's label, and the annotator, who signs only entities."""
        if len(self.columns) != 5 or not all(map(str.isdigit, self.columns[0].cells)):
            return False
        label, annotator = self.columns[2], self.columns[4]
        is_label = label.has_entities or label.is_all_outside
        return is_label and not annotator.is_spans and any(cell == "-" for cell in annotator.cells)

    def _last_label(self, columns: Sequence[Column]) -> Column:
        token, *candidates = columns
        if not candidates:
            raise self.source.error(None, "there are no labels; write a token, a tab or space, and its label a line")
        last = candidates.pop()
        if last.is_spans:
            rivals = [column for column in candidates if column.has_entities and not column.marks_same_spans(last)]
        else:
            rivals = [column for column in candidates if column.span_types or _has_bare_types(column)]
        if not rivals:
            return last
        flags = " or ".join(self._order_flag(token.index, column.index) for column in (*rivals[:3], last))
        if last.is_spans:
            raise self.source.error(None, f"{rivals[0]} and {last} both hold span labels; choose with {flags}")
        raise self.source.error(None, f"{rivals[0]} looks like the labels, but is not the last; choose with {flags}")

    def _order_flag(self, token: int, label: int | None) -> str:
        """The flag that names these columns. Of those between them, it keeps all that mark no entities."""
        names = [SKIPPED] * len(self.columns)
        for index in range(token + 1, len(names) if label is None else label):
            names[index] = SKIPPED if label and self.columns[index].has_entities else str(index - token)
        names[token] = "token"
        if label is not None and label != token:
            names[label] = "label"
        return columns_flag(names)

    def _check_tokens(self, roles: Roles) -> None:
        token, label = roles.token, roles.label
        is_numbered = (token.is_ids and len(token.cells) >= _ENOUGH_IDS) or (
            token.is_mostly_numbers and len(token.cells) >= 2 * _ENOUGH_IDS
        )
        if self.request.labelled and label and set(label.cells) in ({"_"}, {"-"}):
            raise self.source.error(None, f"{label} should hold the labels, but is blank; fill it, or drop it")
        if token.fraction(lambda cell: len(cell) > 6 and cell[0] + cell[-1] == "[]") > 0.5:
            problem = "holds whole lists, in no spelling of Python or JSON"
        elif is_numbered or (token.counts_up and label and not label.is_tags):
            problem = "holds only numbers or ids"
        elif (
            token.is_prose
            and label
            and self.request.labelled
            and not (label.is_spans or are_tagged_phrases([token, label]))
        ):
            problem = "holds whole texts"
        else:
            return
        if self.is_named:
            flag = role_flag(self.source, "token", token.name)
        else:
            flag = self._order_flag(token.index, label.index if label else None)
            if roles.others:
                shifted = self._order_flag(token.index + 1, label.index if label else None)
                flag += f" or, if the next column has them, {shifted}"
        raise self.source.error(
            None, f"{token} should hold the tokens, but {problem}; if those are the tokens, add {flag}"
        )

    def _check_model_columns(self, roles: Roles) -> None:
        """In a file to tag, the labels may stand where the model expects a column that the file lacks."""
        known = set(self.request.model_labels) - {OUTSIDE}
        for position, (name, column) in enumerate(roles.others.items()):
            is_read = name in self.request.model_columns or position in self.request.model_columns
            if not is_read or name in given_roles(self.source) or self.request.labelled:
                continue
            inside = Column(name, [cell for cell in column.cells if cell != OUTSIDE])
            could_be_labels = column.has_entities or column.is_all_outside or inside.fraction(known.__contains__) > 0.8
            if could_be_labels and (is_label_name(name) if self.is_named else column is self.columns[-1]):
                flag = (
                    role_flag(self.source, name, name) if self.is_named else self._order_flag(roles.token.index, None)
                )
                problem = f"the model reads {column} as a feature, but here it seems to hold labels"
                raise self.source.error(None, f"{problem}; add the missing column, or if this is the feature, {flag}")

    def _missing(self, role: str, candidates: Sequence[Column]) -> CrfkitError:
        problem = f"there is no {role} column among {listed(column.name for column in self.columns)}"
        remedy = f"name it, as {role_flag(self.source, role, candidates[0].name)}" if candidates else "add one"
        return self.source.error(None, f"{problem}; {remedy}")


def _numbers_rows(column: Column) -> bool:
    """Whether it numbers documents, sentences or tokens."""
    is_distinct = len(column.values) == len(column.cells) >= _ENOUGH_IDS
    return column.is_ids and (column.counts_up or column.is_runs or is_distinct)


def _has_bare_types(column: Column) -> bool:
    """Whether it is as Stanford NER writes: PERSON, LOCATION and O."""
    return column.is_spans and OUTSIDE in column.values and any(len(value) > 1 for value in column.values)
