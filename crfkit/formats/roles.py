"""Which column or field holds the tokens, the labels and so on."""

from collections.abc import Iterable

from crfkit.formats.source import Source

# The usual names of each role, likeliest first.
NAMES = {
    "token": ("token", "tokens", "word", "words", "form", "char", "character", "токен", "слово"),
    "label": (
        *("label", "labels", "ner_tags", "ner_tag", "tag", "tags", "ner", "entity", "bio", "iob", "метка", "тег"),
        *("chunk_tags", "chunk", "upos", "pos_tags", "pos"),
    ),
    "sentence": (
        *("sentence_id", "sent_id", "sentence", "sent", "sentence_idx", "sentence_no", "sentence_number"),
        *("sentenceid", "sid", "предложение"),
    ),
    "document": ("doc_id", "document_id", "document", "doc"),
    "text": ("text", "sentence", "content", "data", "written", "текст"),
    "spans": ("spans", "entities", "label", "labels", "annotations"),
    "weight": ("weight", "sample_weight"),
}
SKIPPED = "_"


def plain_name(name: str) -> str:
    """`Sentence #` gives `sentence`, and `NER-tag`, `ner_tag`."""
    return "_".join(name.lower().replace("-", " ").replace("#", " ").split())


def is_feature(name: str | None) -> bool:
    """Whether a column that could hold labels is likelier, in a file to be tagged, to be an input of the model."""
    return plain_name(name or "") in ("pos", "upos", "pos_tags")


def given_roles(source: Source) -> dict[str, str]:
    """What `--columns label=xpos` says. Names in file order give no roles."""
    pairs = [entry.partition("=") for entry in source.columns or ()]
    if len({sign for _, sign, _ in pairs}) > 1:
        raise source.error(None, "--columns takes names in file order (token,label) or roles (label=xpos), not both")
    return {role.strip(): name.strip() for role, sign, name in pairs if sign}


def given_order(source: Source) -> list[str] | None:
    """What `--columns token,pos,label` says."""
    if not source.columns or given_roles(source):
        return None
    named = [name for name in source.columns if name != SKIPPED]
    if len(set(named)) < len(named) or "" in named:
        raise source.error(None, f"--columns needs a different name for each column, or {SKIPPED} to skip one")
    return list(source.columns)


def find_role(role: str, names: Iterable[str], roles: dict[str, str]) -> str | None:
    """The name that plays a role: the one that the user gave, if it is there, or else the likeliest."""
    if role in roles:
        return next((name for name in names if plain_name(name) == plain_name(roles[role])), None)
    taken = set(map(plain_name, roles.values()))
    present = {plain_name(name): name for name in names}
    return next((present[usual] for usual in NAMES[role] if usual in present and usual not in taken), None)
