"""The evidence of one table, whether it has a token or a whole text a row, and the roles that its columns can play."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from crfkit.formats.evidence.column import Column, are_tagged_phrases
from crfkit.formats.evidence.names import NAMES, SYNTAX_NAMES, by_likelihood, given_order, given_roles, plain_name
from crfkit.formats.request import Request
from crfkit.formats.source import Source


@dataclass
class Roles:
    """The columns of a table with a token a row."""

    token: Column
    label: Column | None = None
    keys: list[Column] = field(default_factory=list)  # a sentence ends where any of these changes
    position: Column | None = None  # a sentence ends where this starts to count again
    ignores_gaps: bool = False  # where the sentences are numbered, an empty row may be a stray one
    language_prefix: str = ""  # WikiANN writes each token as en:Oslo
    weight: Column | None = None
    others: dict[str, Column] = field(default_factory=dict)  # these become `Sentence.columns`
    gold: frozenset[str] = frozenset()  # those of the others that are further layers of the labels


def named_as(role: str, columns: Sequence[Column]) -> list[Column]:
    """The columns that have a usual name of this role, likeliest first."""
    by_name = {column.name: column for column in reversed(columns)}
    return [by_name[name] for name in by_likelihood(by_name, NAMES[role])]


class TableEvidence:
    """The columns of one table. `gaps` counts the blank lines that part groups of its rows."""

    def __init__(self, source: Source, columns: Sequence[Column], gaps: int, request: Request) -> None:
        self.source = source
        self.columns = columns
        self.gaps = gaps
        self.request = request
        self.is_named = any(column.name for column in columns)
        self.is_listed = given_order(source) is not None  # whether the user gave the names
        # In a table of texts to tag, a column with many an O need not hold labels.
        self.has_spans = any(column.span_types or (column.is_spans and request.labelled) for column in columns)

    def outnumbers_gaps(self, column: Column) -> bool:
        """Whether the runs of a column make more groups than the blank lines do."""
        return column.run_count > self.gaps + 1

    def holds_tokens(self) -> bool:
        """Whether each row is one token."""
        roles = given_roles(self.source)
        if "text" in roles or "spans" in roles:
            return False
        if any(column.is_lists or column.is_label_sequences for column in self.columns):
            return False
        if self.source.format == "conll" or "sentence" in roles:
            return True
        return self._named_holds_tokens(roles.get("token")) if self.is_named else self._unnamed_holds_tokens()

    def _named_holds_tokens(self, given_token: str | None) -> bool:
        chosen = [
            column for column in self.columns if given_token and plain_name(column.name) == plain_name(given_token)
        ]
        tokens = chosen or [column for column in named_as("token", self.columns) if not column.is_ids]
        texts = [column for column in named_as("text", self.columns) if not column.is_ids and not column.is_runs]
        if tokens and tokens[0].is_prose:
            labels = named_as("label", self.columns)[:1]
            return self.has_spans or (are_tagged_phrases([tokens[0], *labels]) and not labels[0].is_prose)
        if tokens:  # a keyword may stand beside a text
            return self.has_spans or bool(chosen) or not any(text.is_prose for text in texts)
        if texts:  # spaCy calls a token's spelling its text
            syntax = [column for column in self.columns if plain_name(column.name) in SYNTAX_NAMES]
            return not texts[0].is_prose and (self.has_spans or any(column.is_upper_case for column in syntax))
        is_corpus = self.request.labelled or self.gaps > 0 or bool(named_as("token", self.columns))
        return self.has_spans or (is_corpus and not any(column.is_prose for column in self.columns))

    def _unnamed_holds_tokens(self) -> bool:
        first = self.columns[0]
        contents = [column for column in self.columns if not (column.is_ids or column.is_mostly_numbers)]
        if self.has_spans or not contents or are_tagged_phrases(contents):
            return True
        if any(column.is_prose for column in contents):
            return self.gaps > 0 and not contents[0].is_prose and len(contents) > 1
        if self.gaps or first.restarts or first.is_runs or any(column.is_spans for column in contents):
            return True
        # Lines of a word or two that nothing groups into sentences may be short texts.
        if len(contents) > 1:
            is_tagged = contents[-1].is_tags or all(map(str.isascii, contents[-1].values))
            has_codes = contents[0].fraction(lambda cell: any(map(str.isdigit, cell))) == 1
            return is_tagged or (not has_codes and (self.request.labelled or self.source.suffix != ".tsv"))
        return not first.is_ids or self.request.labelled
