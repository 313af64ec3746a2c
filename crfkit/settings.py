"""A setting is declared once, and serves as Python keyword, command-line flag, config key and saved value."""

import dataclasses
import math
import re
import types
import typing
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from os import PathLike, fspath
from os.path import isfile
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

from crfkit.errors import CrfkitError, unknown

T = TypeVar("T")


def setting(
    default: T,
    help: str,
    *,
    choices: Sequence[str] = (),
    minimum: float | None = None,
    maximum: float | None = None,
    from_file: bool = False,
) -> T:
    """Declare a setting of type bool, int, float or str, `X | None`, or `tuple[X, ...]` for a repeatable flag.

    The setting is then a keyword of its task, a flag of `crfkit train`, a config key and a saved value.

    With `from_file`, the user names a file and the setting is that file's text, so that the saved model carries it.
    In Python, a string that is not a file's name is taken as the text itself.
    """
    details = {"help": help, "choices": choices, "minimum": minimum, "maximum": maximum, "from_file": from_file}
    return dataclasses.field(default=default, metadata=details)


@dataclass(frozen=True)
class Declaration:
    """One setting's name, type, default and limits."""

    name: str
    default: Any
    type: type
    optional: bool
    repeated: bool
    help: str = ""
    choices: Sequence[str] = ()
    minimum: float | None = None
    maximum: float | None = None
    from_file: bool = False

    def checked(self, value: Any) -> Any:
        if value is None and self.optional:
            return None
        if self.repeated:
            return tuple(map(self._checked_item, value if isinstance(value, list | tuple) else [value]))
        return self._checked_item(value)

    def restored(self, saved: Any) -> Any:
        """A value from a saved model. There a `from_file` setting is always text, and never names a file to read."""
        if not self.from_file or saved is None:
            return saved
        return tuple(map(_FileText, saved)) if self.repeated else _FileText(saved)

    def _checked_item(self, value: Any) -> Any:
        if self.from_file and isinstance(value, str | PathLike):
            return _file_text(value)
        if isinstance(value, PathLike):
            value = fspath(value)
        elif hasattr(value, "item"):  # a NumPy scalar, as from a grid of values
            value = value.item()
        if self.type is float and type(value) is int:
            value = float(value)
        kind: type = type(value)
        if kind is not self.type or (kind is float and not math.isfinite(value)):
            raise CrfkitError(f"the setting {self.name} takes {TYPE_NAMES[self.type]}, but got {value!r}")
        if self.choices and value not in self.choices:
            raise unknown(self.name, value, self.choices)
        if self.minimum is not None and value < self.minimum:
            raise CrfkitError(f"the setting {self.name} must be at least {self.minimum}, but got {value}")
        if self.maximum is not None and value > self.maximum:
            raise CrfkitError(f"the setting {self.name} must be at most {self.maximum}, but got {value}")
        return value


_FILE_NAME = re.compile(r"[\w ./\\:~-]+\.[a-z]{2,8}")
TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a finite number", str: "text"}


class _FileText(str):
    """The content of a file, so that it is not mistaken for a name when the settings are checked again."""


def _file_text(value: str | PathLike[str]) -> _FileText:
    if isinstance(value, _FileText):
        return value
    is_text = isinstance(value, str) and not (_FILE_NAME.fullmatch(value) or isfile(value))  # noqa: PTH113
    return _FileText(value if is_text else _read_text(Path(value)))


def _read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise CrfkitError(f"{path}: this file is not UTF-8; save it as UTF-8") from None
    except OSError as error:
        raise CrfkitError(f"{path}: {error.strerror}; check the path") from None


@dataclass_transform(kw_only_default=True, frozen_default=True)
@dataclass(frozen=True, kw_only=True)
class Settings:
    """Subclasses become frozen dataclasses. One changes an inherited default by assigning to its name."""

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}

    def __init_subclass__(cls) -> None:
        inherited = {name for base in cls.__mro__[1:] for name in _dataclass_fields(base)}
        hints = typing.get_type_hints(cls)
        # A dataclass ignores `c2 = 0.1` without an annotation, and the old default would silently stay.
        cls.__annotations__ = {name: hints[name] for name in inherited & set(vars(cls))} | cls.__annotations__
        dataclass(frozen=True, kw_only=True)(cls)

    def __post_init__(self) -> None:
        for name, declaration in declarations(type(self)).items():
            object.__setattr__(self, name, declaration.checked(getattr(self, name)))

    @classmethod
    def preset(cls, name: str, /, **changes: Any) -> Self:
        """The task with the settings of one of its `presets`, and these changes on top."""
        if name not in cls.presets:
            raise unknown("preset", name, cls.presets)
        return cls(**{**cls.presets[name], **changes})


def _dataclass_fields(cls: type) -> dict[str, dataclasses.Field[Any]]:
    return {field.name: field for field in dataclasses.fields(cls)} if dataclasses.is_dataclass(cls) else {}


def declarations(cls: type) -> dict[str, Declaration]:
    """Every setting of a class. One that only got a new default keeps its inherited help and limits."""
    return _declarations(cls)  # mypy takes a dataclass for unhashable if it is passed straight to a cache


@cache
def _declarations(cls: type) -> dict[str, Declaration]:
    hints = typing.get_type_hints(cls)
    found = {}
    for name, field in _dataclass_fields(cls).items():
        versions = (_dataclass_fields(base).get(name) for base in cls.__mro__)
        details: Mapping[str, Any] = next((older.metadata for older in versions if older and older.metadata), {})
        origin = typing.get_origin(hints[name])
        optional = origin in (types.UnionType, typing.Union)
        repeated = origin is tuple
        item_type = typing.get_args(hints[name])[0] if optional or repeated else hints[name]
        if item_type not in TYPE_NAMES or field.default is dataclasses.MISSING:
            raise CrfkitError(
                f"{cls.__name__}.{name}: a setting is a bool, int, float or str, or an optional or tuple of one, "
                "with a default; annotate a constant with ClassVar"
            )
        found[name] = Declaration(name, field.default, item_type, optional, repeated, **details)
    return found
