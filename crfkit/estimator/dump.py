"""A model's content as python-crfsuite shows it: the object of `Tagger.info()`, and the text of `Tagger.dump()`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from crfkit.estimator import crfsuite_file
from crfkit.estimator.model import ItemModel

DECIMALS = 6  # as in CRFsuite's dump


@dataclass
class ParsedDump:
    """What `Tagger.info()` returns. As in python-crfsuite, ids and the header's values are strings.

    Attributes:
        header: The fields of the header of CRFsuite's file, such as `size` and `num_attrs`.
        labels: The id of each label.
        attributes: The id of each attribute.
        transitions: The weight of each `(label, next label)`, to six decimals.
        state_features: The weight of each `(attribute, label)`, to six decimals.
    """

    header: dict[str, str]
    labels: dict[str, str]
    attributes: dict[str, str]
    transitions: dict[tuple[str, str], float]
    state_features: dict[tuple[str, str], float]


def describe_model(model: ItemModel) -> ParsedDump:
    header = crfsuite_file.read_header(crfsuite_file.write(model))
    return ParsedDump(
        header={name: _header_value(name, value) for name, value in header._asdict().items()},
        labels=_numbered(model.labels.names),
        attributes=_numbered(model.attributes),
        transitions=_rounded(model.transition_features),
        state_features=_rounded(model.state_features),
    )


def dump_lines(info: ParsedDump) -> Iterator[str]:
    sections = {
        "FILEHEADER": (f"{name}: {value}" for name, value in info.header.items()),
        "LABELS": (f"{number:>5}: {name}" for name, number in info.labels.items()),
        "ATTRIBUTES": (f"{number:>5}: {name}" for name, number in info.attributes.items()),
        "TRANSITIONS": _weight_lines(1, info.transitions),
        "STATE_FEATURES": _weight_lines(0, info.state_features),
    }
    for title, lines in sections.items():
        yield f"{title} = {{\n"
        yield from (f"  {line}\n" for line in lines)
        yield "}\n\n"


def _header_value(name: str, value: bytes | int) -> str:
    if isinstance(value, bytes):
        return value.decode()
    return f"0x{value:X}" if name.startswith("off_") else str(value)


def _numbered(names: Iterable[str]) -> dict[str, str]:
    return {name: str(number) for number, name in enumerate(names)}


def _rounded(weights: Mapping[tuple[str, str], float]) -> dict[tuple[str, str], float]:
    return {pair: round(weight, DECIMALS) for pair, weight in weights.items()}


def _weight_lines(kind: int, weights: Mapping[tuple[str, str], float]) -> Iterator[str]:
    return (f"({kind}) {source} --> {label}: {weight:.{DECIMALS}f}" for (source, label), weight in weights.items())
