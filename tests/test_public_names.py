"""The API reference describes every public name, and the built-in tasks use no other."""

import ast
import inspect
import re
from dataclasses import fields, is_dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
REFERENCE = "\n".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/reference/*.md"))
MODULES = re.findall(r"^::: (\S+)$", REFERENCE, re.MULTILINE)
TASK_FILES = sorted(ROOT.glob("tasks/**/*.py"))


def exports(module_name):
    module = import_module(module_name)
    return {name: getattr(module, name) for name in module.__all__}


def public_classes():
    values = (value for module in MODULES if module.partition(".")[0] == "crfkit" for value in exports(module).values())
    bases = {base for value in values if inspect.isclass(value) for base in value.__mro__}
    return [base for base in bases if base.__module__.startswith("crfkit.")]


def undocumented_members(cls):
    described = inspect.getdoc(cls) or ""
    members = {name: member for name, member in vars(cls).items() if not name.startswith("_")}
    kinds = (property, cached_property, classmethod, staticmethod)
    methods = [name for name, member in members.items() if inspect.isfunction(member) or isinstance(member, kinds)]
    missing = [name for name in methods if not inspect.getdoc(getattr(cls, name))]
    for field in fields(cls) if is_dataclass(cls) else ():
        is_new = field.name in cls.__annotations__ and not field.name.startswith("_")
        if is_new and not field.metadata.get("help") and field.name not in described:
            missing.append(field.name)
    return [f"{cls.__name__}.{name}" for name in missing]


@pytest.mark.parametrize("module", MODULES)
def test_every_public_name_has_a_docstring(module):
    missing = []
    for name, value in exports(module).items():
        if getattr(value, "__module__", "").startswith("crfkit") and (
            inspect.isclass(value) or inspect.isfunction(value)
        ):
            missing += [name] * (not value.__doc__ or value.__doc__.startswith(f"{name}("))
            missing += undocumented_members(value) if inspect.isclass(value) else []
    assert not missing


def nodes_of_tasks(kind):
    for file in TASK_FILES:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, kind):
                yield f"{file.relative_to(ROOT)}:{node.lineno}", node


def test_built_in_tasks_import_only_public_names():
    public = {f"{module}.{name}" for module in MODULES for name in exports(module)} | set(MODULES)
    private = []
    for place, node in nodes_of_tasks((ast.Import, ast.ImportFrom)):
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        imported = [prefix + alias.name for alias in node.names]
        private += [f"{place} {name}" for name in imported if name.partition(".")[0] == "crfkit" and name not in public]
    assert not private


def test_built_in_tasks_use_only_public_members():
    members = {name for cls in public_classes() for name in vars(cls)}
    private = {name for name in members if name.startswith("_") and not name.endswith("__")} - {
        "_replace",
        "_asdict",
        "_make",
        "_fields",
    } | {"_pipeline", "_model"}
    used = [
        f"{place} {ast.unparse(node)}"
        for place, node in nodes_of_tasks(ast.Attribute)
        if (node.attr in private and ast.unparse(node.value) not in ("self", "cls"))
        or (ast.unparse(node.value).endswith(".record") and node.attr != "format")
    ]
    assert not used
