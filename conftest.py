"""Set-up shared by the tests and the manual's examples."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora beside the checkout. Tests that need it skip without it."""
    folder = Path(__file__).resolve().parent.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real corpora are not beside this checkout")
    return folder
