"""Sizes past which input is refused at once, and not after minutes of work, and the machine's own limit."""

MAX_LINE_CHARACTERS = 1_000_000
MAX_SENTENCE_TOKENS = 1_000_000
MAX_LABELS = 5_000
MAX_EXPLAINED_TOKENS = 1_000  # each costs two more passes over its sentence


def available_cores() -> int:
    """The cores that this process may use, under its affinity mask and its container's CPU quota."""
    from joblib import cpu_count

    return cpu_count()
