"""What the name of a column or field suggests, and what the user says with --columns."""

import re
import shlex
from collections.abc import Iterable, Sequence
from functools import lru_cache

from crfkit.formats.source import Source

# The usual names of each role, likeliest first.
NAMES = {
    "token": (
        *("token", "tokens", "word", "words", "form", "orth", "char", "chars", "character", "characters"),
        *("token_text", "токен", "токены", "слово", "词", "字"),
    ),
    "label": ("label", "labels", "ner_tags", "ner_tag", "tag", "tags", "ner", "entity", "bio", "iob", "метка", "тег"),
    "sentence": (
        *("sentence_id", "sent_id", "sentence", "sent", "sentence_idx", "sentence_no", "sentence_number"),
        *("sentenceid", "sentence_num", "sent_idx", "sid", "предложение"),
    ),
    "document": ("doc_id", "document_id", "document", "doc"),
    "text": (
        *("text", "sentence", "content", "originaltext", "original_text", "full_text", "raw_text", "text_a"),
        *("data", "written", "текст", "文本", "句子"),
    ),
    "spans": ("spans", "entities", "ents", "label", "labels", "annotations", "annotation"),
    "span_type": (),
    "weight": ("weight", "sample_weight"),
}
# These hold the labels only in a table that has no others.
SYNTAX_NAMES = ("chunk_tags", "chunk", "upos", "pos_tags", "pos", "pos_tag", "postag", "xpos")
SKIPPED = "_"

_LABEL_WORDS = re.compile(
    r"labels?|tags?|ner|ne|ents?|entit(?:y|ies)|bio|bioes|iob2?|gold|target|slots?|метк.|теги?|标签"
)
_FEATURE_WORDS = re.compile(r"[ux]?pos|postags?|chunks?|lemmas?|feats|head|dep(?:rel|s)?|misc|shape|langs?|mask|ws")
_BOOKKEEPING = re.compile(
    r"_?|(?:.*_)?(?:(?:u|uu|gu)?ids?|idx|index)|(?:token|word)_no|unnamed.*|__index_level.*|start|end|confidence"
)


@lru_cache(1024)
def plain_name(name: str) -> str:
    """`Sentence #` gives `sentence`, and `NER-tag` gives `ner_tag`."""
    return "_".join(re.sub(r"[-#,=]", " ", name.lower()).split())


def is_bookkeeping(name: str) -> bool:
    """Whether the name is that of an index, an offset or the like, from which a model should learn nothing."""
    return _BOOKKEEPING.fullmatch(plain_name(name)) is not None


def is_feature_name(name: str) -> bool:
    """Whether the name is that of an annotation which often stands beside the labels, such as `pos_tags`."""
    return any(map(_FEATURE_WORDS.fullmatch, plain_name(name).split("_")))


def is_label_name(name: str) -> bool:
    """Whether the name speaks of labels, as `ner_label` and `bio_tags` do."""
    speaks_of_labels = any(map(_LABEL_WORDS.fullmatch, plain_name(name).split("_")))
    return speaks_of_labels and not is_feature_name(name) and not is_bookkeeping(name)


@lru_cache(1024)
def is_input_name(name: str) -> bool:
    """Whether the name is a usual one for tokens or for a text."""
    return plain_name(name) in NAMES["token"] + NAMES["text"]


def is_known_name(name: str, source: Source) -> bool:
    plain = plain_name(name)
    if not plain or plain == SKIPPED or plain.count("_") > 3:
        return False
    given = {plain_name(entry.rpartition("=")[2]) for entry in source.columns or ()}
    is_usual = any(plain in names for names in NAMES.values())
    return is_usual or plain in given or is_label_name(name) or is_feature_name(name) or is_bookkeeping(name)


def by_likelihood(names: Iterable[str], usual: Sequence[str]) -> list[str]:
    """Those of the names that are among the usual ones, likeliest first."""
    return sorted((name for name in names if plain_name(name) in usual), key=lambda name: usual.index(plain_name(name)))


def given_roles(source: Source) -> dict[str, str]:
    """What `--columns label=xpos` says. Names in file order give no roles."""
    pairs = [entry.partition("=") for entry in source.columns or ()]
    if len({sign for _, sign, _ in pairs}) > 1:
        raise source.error(None, "--columns takes names in file order (token,label) or roles (label=xpos), not both")
    roles = {role.strip(): name.strip() for role, sign, name in pairs if sign}
    if roles and (len(set(roles.values())) < len(pairs) or not all(roles) or not all(roles.values())):
        raise source.error(None, "--columns takes each role and each name once, as token=word,label=ner")
    return roles


def given_order(source: Source) -> list[str] | None:
    """What `--columns token,pos,label` says."""
    if not source.columns or given_roles(source):
        return None
    named = [name for name in source.columns if name != SKIPPED]
    if len(set(named)) < len(named) or "" in named:
        raise source.error(None, f"--columns needs a different name for each column, or {SKIPPED} to skip one")
    return list(source.columns)


def resolve_roles(source: Source, names: Sequence[str], optional: Sequence[str] = ()) -> dict[str, str]:
    """The given roles, each with its name as the file spells it. Only an `optional` role may name what is not there."""
    spellings = {plain_name(name): name for name in reversed(names)}
    found = {}
    for role, name in given_roles(source).items():
        if name in names or plain_name(name) in spellings:
            found[role] = name if name in names else spellings[plain_name(name)]
        elif role not in optional:
            raise source.error(None, f"--columns names {name!r}, but there are only {listed(names)}")
    return found


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"{name!r:.40}" for name in list(names)[:12]) or "none"


def role_flag(source: Source, role: str, name: str) -> str:
    """The flag that gives a named column a role, beside the roles that the user has given."""
    roles = given_roles(source) | {role: name if name.isidentifier() else plain_name(name)}
    return columns_flag(f"{role}={name}" for role, name in roles.items())


def columns_flag(entries: Iterable[str]) -> str:
    value = "".join(filter(str.isprintable, ",".join(entries)))
    needs_quotes = re.search(r"[^\w,=.:+/-]", value)
    return f"--columns {shlex.quote(value) if needs_quotes else value}"
