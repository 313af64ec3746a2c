"""The role of each column in a table of tokens that has a header, or whose columns the user listed."""

import re
from collections.abc import Sequence

from crfkit.errors import CrfkitError
from crfkit.formats.evidence.column import Column
from crfkit.formats.evidence.labels import ambiguous, find_label_column
from crfkit.formats.evidence.names import (
    NAMES,
    SKIPPED,
    SYNTAX_NAMES,
    is_bookkeeping,
    is_known_name,
    is_label_name,
    listed,
    plain_name,
    resolve_roles,
    role_flag,
)
from crfkit.formats.evidence.table import Roles, TableEvidence, named_as

_DOCUMENT = re.compile(r"(?:file|article|paragraph|doc|document)_?(?:id|name|no)?")  # no sentence runs across two


class NamedRoles:
    """Gives out the columns role by role. `free` holds those that have none yet."""

    def __init__(self, table: TableEvidence) -> None:
        self.table = table
        self.source = table.source
        self.labelled = table.request.labelled
        names = [column.name for column in table.columns]
        resolved = resolve_roles(self.source, names, optional=() if self.labelled else ("label",))
        self.given = {role: table.columns[names.index(name)] for role, name in resolved.items()}
        self.free = [column for column in table.columns if column not in self.given.values() and column.name != SKIPPED]

    def find(self) -> Roles:
        roles = Roles(self.given.get("token") or self._find_token())
        self._take(roles.token)
        document, sentence, roles.weight = map(self._take_usual, ("document", "sentence", "weight"))
        roles.keys = [key for key in (document, sentence) if key]
        for key in roles.keys:
            if key.run_count > max(3 * len(key.values), 0.7 * len(key.cells), 10):
                raise self.source.error(None, f"the rows of one {key} are not together; sort the table by it")
        roles.label = self.given.get("label") or self._take(self._find_label())
        if sentence:
            roles.ignores_gaps = any(key.run_count > 1 for key in roles.keys)
        else:
            roles.keys += filter(self._numbers_sentences, self.free)
        counters = (column for column in self.free if _counts_tokens(column, is_only_clue=not sentence))
        roles.position = None if self.table.gaps else next(counters, None)
        roles.others = self._other_columns(roles.keys)
        roles.keys += [
            column for column in self.free if _DOCUMENT.fullmatch(plain_name(column.name)) and column.is_runs
        ]
        if "label" in self.given and self.labelled:
            unasked = {name: column for name, column in roles.others.items() if column in self.free}
            roles.gold = frozenset(name for name, column in unasked.items() if column.has_entities)
        return roles

    def _take(self, column: Column | None) -> Column | None:
        if column in self.free:
            self.free.remove(column)
        return column

    def _take_usual(self, role: str) -> Column | None:
        return self.given.get(role) or self._take(next(iter(named_as(role, self.free)), None))

    def _find_token(self) -> Column:
        named = named_as("token", self.free)
        texts = [column for column in named_as("text", self.free) if not column.is_runs]
        if words := [column for column in named + texts if self.table.is_listed or not column.is_ids]:
            return words[0]
        if named:
            return named[0]
        unknown = [column for column in self.free if not (is_known_name(column.name, self.source) or column.is_spans)]
        words = [column for column in unknown if column.values and not column.is_ids and not column.is_upper_case]
        if len(words) > 1:
            raise ambiguous(self.source, "token", words)
        if not words:
            raise self._missing("token", unknown or self.free)
        return words[0]

    def _find_label(self) -> Column | None:
        usual = named_as("label", self.free)
        if not self.labelled:
            # A tagger replaces the labels, but not a column of such a name that it reads, such as tags beside spans.
            unread = [column for column in usual if plain_name(column.name) not in self.table.request.model_columns]
            return max(unread, key=lambda column: column.is_spans, default=None)
        if self.table.is_listed and usual:
            return usual[0]
        candidates = [column for column in self.free if not self._numbers_sentences(column)]
        if self.table.is_listed:
            candidates = [column for column in candidates if is_label_name(column.name) or column.name in SYNTAX_NAMES]
        if label := find_label_column(self.source, candidates):
            return label
        raise self._missing("label", [column for column in reversed(self.free) if not is_bookkeeping(column.name)])

    def _numbers_sentences(self, column: Column) -> bool:
        if self.table.is_listed or is_label_name(column.name) or not column.is_runs:
            return False
        is_named_id = plain_name(column.name).rpartition("_")[2] in ("id", "idx", "index")
        could_name_sentences = is_named_id or column.is_ids or column.is_mostly_numbers or column.is_prose
        return could_name_sentences and (not self.table.gaps or self.table.outnumbers_gaps(column))

    def _other_columns(self, keys: Sequence[Column]) -> dict[str, Column]:
        """In file order. A role that is not crfkit's own, as in `pos=Wortart`, gives a column that name."""
        renamed = {column: role for role, column in self.given.items() if role not in NAMES}
        others = {}
        for column in self.table.columns:
            name = renamed.get(column) or (column.name if self.table.is_listed else plain_name(column.name))
            is_wanted = self.table.is_listed or name in self.table.request.model_columns or not is_bookkeeping(name)
            if column in renamed or (column in self.free and column not in keys and is_wanted):
                others[f"{name}_" if name in others else name] = column
        return others

    def _missing(self, role: str, candidates: Sequence[Column]) -> CrfkitError:
        if self.table.is_listed:
            return self.source.error(None, f"--columns must name a {role} column, as in token,pos,label")
        problem = f"there is no {role} column among {listed(column.name for column in self.table.columns)}"
        remedy = f"name it, as {role_flag(self.source, role, candidates[0].name)}" if candidates else "add one"
        return self.source.error(None, f"{problem}; {remedy}")


def _counts_tokens(column: Column, is_only_clue: bool) -> bool:
    """Beside numbers of sentences, which may start again in each document, only a name such as `token_id` will do."""
    is_named_so = is_only_clue or plain_name(column.name).startswith(("tok", "word"))
    return is_named_so and is_bookkeeping(column.name) and column.restarts
