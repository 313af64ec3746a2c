"""The settings and values that `train --search` names."""

from collections.abc import Sequence
from typing import Any

import click

from crfkit.errors import CrfkitError, unknown
from crfkit.settings import Declaration, declarations

Grid = dict[str, Any]  # for each setting, the list of values to try, or None for the usual ones


def parse_grid(flags: Sequence[str], task_class: type) -> Grid:
    """Each flag is a list of names, `c1,c2`, or one name with its values, `c2=0.1,1`."""
    declared = declarations(task_class)
    grid: Grid = {}
    for flag in flags:
        names, has_values, values = flag.partition("=")
        for name in [names] if has_values else names.split(","):
            key = name.strip().removeprefix("--").replace("-", "_")
            if key not in declared:
                raise CrfkitError(f"--search: {unknown('setting', name, declared)}")
            grid[key] = [_value(value.strip(), declared[key]) for value in values.split(",")] if has_values else None
    return grid


def _value(text: str, setting: Declaration) -> Any:
    try:
        return setting.checked(click.types.convert_type(setting.type).convert(text, None, None))
    except click.BadParameter as error:
        raise CrfkitError(f"--search {setting.name}: {error.message} Give each setting a --search of its own") from None
