"""The packaged corpus: model-labelled sentences, and more that are generated from frames."""

from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

from crfkit import Sentence, Splits
from crfkit_ru.numerals.grammar.units import Units
from crfkit_ru.numerals.learning.generator import generate
from crfkit_ru.numerals.learning.marked import from_marks

FOLDER = Path(__file__).parent.parent / "starter"
TIMES = 10  # sentences from each frame
GENERATED_WEIGHT = 0.3  # they repeat their frames, and so tell less than as many free sentences


def starter(units: Units) -> Splits:
    """One written sentence in twenty is held out, to be scored."""
    sentences = list(written(units))
    held_out = [crc32(str(sentence.text).encode()) % 20 == 0 for sentence in sentences]
    train = [sentence for sentence, out in zip(sentences, held_out, strict=True) if not out]
    return Splits(
        [*train, *generated(units)], test=[each for each, out in zip(sentences, held_out, strict=True) if out]
    )


def written(units: Units) -> Iterator[Sentence]:
    for path in sorted(FOLDER.glob("*.txt")):
        yield from (from_marks(line, units, origin) for origin, line in _lines(path))


def generated(units: Units) -> Iterator[Sentence]:
    for origin, frame in _lines(FOLDER / "frames.tmpl"):
        yield from (from_marks(line, units, origin, weight=GENERATED_WEIGHT) for line in generate(frame, TIMES))


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    return ((f"{path.name}:{number}", line) for number, line in lines if line and not line.startswith("#"))
