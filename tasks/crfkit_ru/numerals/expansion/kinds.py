"""The kinds of text that `expand` can name."""

from collections.abc import Iterable

from crfkit import CrfkitError

KINDS = ("abbreviations", "acronyms", "symbols", "latin", "links", "markup")


def parse_kinds(given: str | Iterable[str]) -> frozenset[str]:
    """Names in a list or between commas. `all` stands for every kind."""
    lists = [given] if isinstance(given, str) else given
    if not isinstance(lists, Iterable):
        raise CrfkitError(f"expand takes 'all' or some of {', '.join(KINDS)}, but got {given!r:.40}")
    names = {name for listed in lists for name in str(listed).replace(",", " ").split()}
    if unknown := names - {*KINDS, "all"}:
        raise CrfkitError(f"cannot expand {min(unknown)!r:.40}; choose from: all, {', '.join(KINDS)}")
    return frozenset(KINDS if "all" in names else names)
