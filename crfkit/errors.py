"""What crfkit raises and warns with."""

from collections.abc import Iterable
from difflib import get_close_matches


class CrfkitError(ValueError):
    """A `ValueError` for something that the user can mend. Its one line says where, what and the remedy."""


class CrfkitWarning(UserWarning):
    """The work went on, in a way that the user should know about."""


def unknown(kind: str, name: object, choices: Iterable[str], most: int = 20) -> CrfkitError:
    """The error for a name that is not among the choices. Of a long list it shows the nearest."""
    valid = sorted(choices)
    if len(valid) > most:
        valid = [*get_close_matches(str(name), valid, n=5, cutoff=0), f"... ({len(valid)} in all)"]
    return CrfkitError(f"unknown {kind} {name!r}; choose from: {', '.join(valid) or '(none)'}")
