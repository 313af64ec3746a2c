"""What to say where torch is not installed, as under crfkit-slim. This module imports no torch."""

from importlib.util import find_spec

from crfkit.errors import CrfkitError


class TorchMissing(CrfkitError, ImportError):
    """Code that guards an optional import catches it, and the command line prints it as one line."""


def require_torch() -> None:
    if find_spec("torch") is None:
        raise TorchMissing(
            "neural tasks and crfkit.neural need PyTorch, which is not installed; "
            "run pip install torch, or install crfkit in place of crfkit-slim"
        )
