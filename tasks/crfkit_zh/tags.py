"""The tags of jieba's, HanLP's and LAC's dictionaries, and the span types that they stand for."""

from collections.abc import Iterable

# Parts of speech. HanLP divides jieba's further by adding letters.
PARTS_OF_SPEECH = frozenset(
    """
    a ad ag al an b bg bl c cc d df dg dl e eng f g gb gbc gc gg gi gm gp h i j k l m mg mq n nb nba nbc nbp nf ng nh
    nhd nhm ni nic nis nit nl nm nmc nn nnd nnt nr nr1 nr2 nrf nrfg nrj nrt ns nsf nt ntc ntcb ntcf ntch nth nto nts
    ntu nw nx nz o p pba pbei q qg qt qv r rg rr ry rys ryt ryv rz rzs rzt rzv s t tg u ud ude1 ude2 ude3 udeng udh ug
    uguo uj ul ule ulian uls usuo uv uyy uz uzhe uzhi v vd vf vg vi vl vn vq vshi vx vyou w x xc xu xx y yg z zg
    """.split()  # noqa: SIM905
)
LAC_TYPES = frozenset({"PER", "LOC", "ORG", "TIME"})
OTHER_NAME = "nz"

# jieba's tag for each kind of name, and the names that corpora give that kind.
_TYPES_OF_KIND = {
    "nr": ("per", "person", "name", "nr", "人名"),
    "ns": ("loc", "location", "gpe", "ns", "地名"),
    "nt": ("org", "organization", "organisation", "nt", "机构名"),
}


def jieba_tag(tag: str) -> str:
    """nr, ns or nt if the tag or span type means a person, a place or an organisation, and otherwise ""."""
    name = tag.lower().removesuffix(".nam")
    if name in PARTS_OF_SPEECH:
        name = name[:2]
    return next((kind for kind, names in _TYPES_OF_KIND.items() if name in names), "")


def types_of_tag(tag: str, span_types: Iterable[str]) -> list[str]:
    """Those of a model's span types that a tag stands for: the one so named, or else those of the tag's kind."""
    span_types = list(span_types)
    if named := [name for name in span_types if name.lower() == tag.lower()]:
        return named
    kind = jieba_tag(tag)
    return [name for name in span_types if kind and jieba_tag(name) == kind]
