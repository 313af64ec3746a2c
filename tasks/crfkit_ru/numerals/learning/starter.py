"""The packaged corpus: model-labelled sentences, and more that are generated from frames."""

from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

from crfkit_ru.numerals.chain import Chain
from crfkit_ru.numerals.finder import Finder
from crfkit_ru.numerals.learning.generator import frames, generate
from crfkit_ru.numerals.learning.marked import from_marks

FOLDER = Path(__file__).parent.parent / "starter"
TIMES = 6  # sentences from each frame
FRAME_WEIGHT = 3.0  # of them all together: they repeat their frame, and so tell less than as many free sentences


def starter(finder: Finder) -> tuple[list[Chain], list[Chain]]:
    """The lines to train on, and one written line in twenty to score."""
    train: list[Chain] = []
    test: list[Chain] = []
    for line in written(finder):
        (train if crc32(str(line.text).encode()) % 20 else test).append(line)
    return [*train, *generated(finder)], test


def written(finder: Finder, step: int = 1) -> Iterator[Chain]:
    for path in sorted(FOLDER.glob("*.txt")):
        yield from (from_marks(line, finder, origin) for origin, line in list(_lines(path))[::step])


def generated(finder: Finder, times: int = TIMES) -> Iterator[Chain]:
    for path in sorted(FOLDER.glob("*.tmpl")):
        for origin, frame in frames(_lines(path)):
            yield from (
                from_marks(line, finder, origin, weight=FRAME_WEIGHT / times) for line in generate(frame, times)
            )


def rehearsed(finder: Finder) -> Iterator[Chain]:
    """A sample of every kind of construction, which holds a model to what it knows while it learns corrections."""
    yield from written(finder, step=3)
    for path in sorted(FOLDER.glob("*.tmpl")):
        yield from (from_marks(next(generate(frame, 1)), finder, origin) for origin, frame in frames(_lines(path)))


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    return ((f"{path.name}:{number}", line) for number, line in lines if line and not line.startswith("# "))
