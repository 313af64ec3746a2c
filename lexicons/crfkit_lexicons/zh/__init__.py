"""Chinese word lists: jieba's dictionary, and the material of the starter corpus."""

from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

__all__ = ["jieba_entries", "starter_sections"]


def jieba_entries() -> tuple[list[str], list[int], list[str]]:
    """The words, counts and part-of-speech tags of the installed jieba's dictionary (MIT licence)."""
    fields = Path(str(distribution("jieba").locate_file("jieba/dict.txt"))).read_text("utf-8").split()
    return fields[::3], list(map(int, fields[1::3])), fields[2::3]


def starter_sections(name: str) -> dict[str, list[str]]:
    """The items under each `[heading]` of a starter file. White space parts them, and `#` opens a comment line."""
    sections: dict[str, list[str]] = {}
    for line in (files(__name__) / f"starter_{name}.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            items = sections.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            items += line.split()
    return sections
