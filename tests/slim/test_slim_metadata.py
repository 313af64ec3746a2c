"""crfkit-slim follows the root project. `.ci/check-slim` builds it and runs it."""

from pathlib import Path

import pytest

wheel = pytest.importorskip("hatchling.builders.wheel")

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def full():
    return wheel.WheelBuilder(str(ROOT)).metadata


@pytest.fixture(scope="module")
def slim():
    return wheel.WheelBuilder(str(ROOT / "slim")).metadata


def test_it_has_the_same_version_commands_and_entry_points(full, slim):
    assert (slim.name, slim.version) == ("crfkit-slim", full.version)
    for field in ("scripts", "entry_points", "requires_python"):
        assert getattr(slim.core, field) == getattr(full.core, field)


def test_what_it_leaves_out_is_in_its_extras(full, slim):
    extras = slim.core.optional_dependencies
    left_out = {*extras["estimator"], *extras["neural"], *extras["zh"]}
    assert sorted([*slim.core.dependencies, *left_out]) == sorted(full.core.dependencies)
    assert any(line.startswith("torch") for line in left_out) and set(extras["neural"]) < set(extras["bert"])
