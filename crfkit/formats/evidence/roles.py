"""The roles in a table of tokens, checked against its cells."""

from crfkit.data.schemes import OUTSIDE
from crfkit.formats.evidence.column import Column, are_tagged_phrases
from crfkit.formats.evidence.named_roles import NamedRoles
from crfkit.formats.evidence.names import given_roles, is_label_name, role_flag
from crfkit.formats.evidence.table import Roles, TableEvidence
from crfkit.formats.evidence.unnamed_roles import ENOUGH_IDS, order_flag, unnamed_roles


def find_roles(table: TableEvidence) -> Roles:
    """What the user named is taken on trust. The rest is refused if it cannot be right."""
    roles = NamedRoles(table).find() if table.is_named else unnamed_roles(table)
    roles.ignores_gaps |= any(map(table.outnumbers_gaps, roles.keys))
    if table.is_listed:
        return roles
    if table.request.labelled and roles.label and set(roles.label.cells) in ({"_"}, {"-"}):
        raise table.source.error(None, f"{roles.label} should hold the labels, but is blank; fill it, or drop it")
    if not table.request.labelled:
        _check_model_columns(table, roles)
    if "token" not in given_roles(table.source):
        _check_tokens(table, roles)
    return roles


def _check_tokens(table: TableEvidence, roles: Roles) -> None:
    token = roles.token
    content = _other_than_tokens(token, roles.label if table.request.labelled else None)
    words = [column for column in roles.others.values() if not (column.is_tags or column.is_ids)]
    if words and token.is_runs and 3 * token.run_count <= len(token.cells) and not table.is_named:
        content = "one value for many rows, as the name of a document does"
    if content is None:
        return
    label_index = roles.label.index if roles.label else None
    if table.is_named:
        remedy = role_flag(table.source, "token", token.name)
    else:
        remedy = order_flag(table, token.index, label_index)
        if roles.others:
            rival = (words or list(roles.others.values()))[0]
            remedy += f" or, if {rival} has them, {order_flag(table, rival.index, label_index)}"
    problem = f"{token} should hold the tokens, but holds {content}"
    raise table.source.error(None, f"{problem}; if those are the tokens, add {remedy}")


def _other_than_tokens(token: Column, label: Column | None) -> str | None:
    """What the column holds, if that is plainly not tokens."""
    if token.fraction(lambda cell: len(cell) > 6 and cell[0] + cell[-1] == "[]") > 0.5:
        return "whole lists, in no spelling of Python or JSON"
    is_ids = token.is_ids and len(token.values) >= ENOUGH_IDS
    is_numbers = token.is_mostly_numbers and token.values.total() >= 2 * ENOUGH_IDS
    if is_ids or is_numbers or (token.counts_up and label and not label.is_tags):
        return "numbers or ids"
    if token.is_prose and label and not (label.is_spans or are_tagged_phrases([token, label])):
        return "whole texts"
    return None


def _check_model_columns(table: TableEvidence, roles: Roles) -> None:
    """In a file to tag, the labels may stand where the model expects a column that the file lacks."""
    source, request = table.source, table.request
    for position, (name, column) in enumerate(roles.others.items()):
        is_read = name in request.model_columns or position in request.model_columns
        is_label_place = is_label_name(name) if table.is_named else column is table.columns[-1]
        if not is_read or not is_label_place or name in given_roles(source):
            continue
        inside = Column(name, [cell for cell in column.cells if cell != OUTSIDE])
        if (
            column.has_entities
            or column.is_all_outside
            or inside.fraction(set(request.model_labels).__contains__) > 0.8
        ):
            flag = role_flag(source, name, name) if table.is_named else order_flag(table, roles.token.index, None)
            problem = f"the model reads {column} as a feature, but here it seems to hold labels"
            raise source.error(None, f"{problem}; add the missing column or, if this is the feature, {flag}")
