"""From a name to a task (an installed entry point, or `file.py:Class`) or to its ready model."""

import hashlib
import sys
import traceback
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from os import PathLike, fspath
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from crfkit.errors import CrfkitError, unknown
from crfkit.plugin.task import Task
from crfkit.settings import declarations
from crfkit.storage.folder import MANIFEST

TaskLike = Task | type[Task] | str

_task_files: dict[str, tuple[Path, bytes]] = {}  # the path and source of each imported file, by its module's name


@cache
def installed_tasks() -> dict[str, EntryPoint]:
    return {point.name: point for point in sorted(entry_points(group="crfkit.tasks"), key=lambda point: point.name)}


def find_task(task: TaskLike) -> type[Task]:
    found: Any = task
    if isinstance(task, Task):
        found = type(task)
    elif isinstance(task, str):
        found = _from_file(task) if task.endswith(".py") or ".py:" in task else _from_entry_point(task)
    if not (isinstance(found, type) and issubclass(found, Task)):
        raise CrfkitError(f"{task!r} is not a task; subclass crfkit.SparseTask or crfkit.NeuralTask")
    if not isinstance(getattr(found, "name", None), str):
        raise CrfkitError(f'{found.__name__} has no name; add a line such as name = "my_task" to the class')
    return found


def make_task(task: TaskLike) -> Task:
    """The task itself, or one with default settings."""
    found = find_task(task)
    return task if isinstance(task, Task) else found()


def find_model(model: str | PathLike[str]) -> Path:
    """A model's folder, or that of the ready model of the task so named."""
    folder = Path(model)
    name = fspath(model)
    if name in installed_tasks() and not (folder / MANIFEST).exists():
        ready = find_task(name).ready_model
        if ready is None:
            raise CrfkitError(f"{name} has no ready model; run crfkit train --task {name}, then use models/{name}")
        return ready
    if folder.is_file():
        raise CrfkitError(f"{folder} is a file, but a model is a folder; give the folder that holds its {MANIFEST}")
    if not folder.exists():
        ready_names = ", ".join(other for other in installed_tasks() if _has_ready_model(other))
        raise CrfkitError(f"{folder}: no such model; give a model folder, or a ready model: {ready_names}")
    return folder


def _has_ready_model(name: str) -> bool:
    try:
        return find_task(name).ready_model is not None
    except CrfkitError:  # one broken plugin should not hide the others
        return False


def describe_task(task: Task) -> dict[str, Any]:
    """What a model records in order to rebuild its task."""
    settings = {name: getattr(task, name) for name in declarations(type(task))}
    description = {"name": task.name, "version": task.version, "settings": settings}
    point = installed_tasks().get(task.name)
    # A subclass that keeps an installed task's name must not come back as its parent.
    if point is None or point.load() is not type(task):
        description["class"] = type(task).__name__
    return description


def rebuild_task(description: dict[str, Any], given: TaskLike | None) -> Task:
    """The task that a model was trained with. Only installed code, or code that the user names, is imported."""
    name = description["name"]
    class_name = description.get("class")
    task_class = find_task(given or name) if given or name in installed_tasks() else None
    if task_class is None or (not given and class_name not in (None, task_class.__name__)):
        raise CrfkitError(
            f"the model's task {name!r} is not installed; install its plugin, "
            f"or name its code with --task file.py:{class_name or 'Class'} (in Python, task=)"
        )
    if task_class.name != name:
        raise CrfkitError(f"the model was trained for the task {name!r}, not {task_class.name!r}; give --task {name}")
    version = description["version"]
    settings = description["settings"]
    if version > task_class.version:
        raise CrfkitError(
            f"the model needs version {version} of the task {name!r}, and this is {task_class.version}; upgrade it"
        )
    if version < task_class.version:
        settings = task_class.upgrade(version, settings)
    declared = declarations(task_class)
    if undeclared := settings.keys() - declared.keys():
        raise CrfkitError(f"the model has the setting {min(undeclared)!r}, which this {name!r} lacks; upgrade the task")
    return task_class(**{key: declared[key].restored(value) for key, value in settings.items()})


class TaskFile(NamedTuple):
    """The code of a task that was given as `file.py:Class`."""

    path: Path
    source: bytes
    class_name: str


def pack_task_class(task_class: type[Task]) -> type[Task] | TaskFile:
    """The class in a form that pickles. Another process cannot import a task's file by name, so its code goes along."""
    if file := _task_files.get(task_class.__module__):
        return TaskFile(*file, task_class.__name__)
    return task_class


def unpack_task_class(packed: type[Task] | TaskFile) -> type[Task]:
    if isinstance(packed, TaskFile):
        return getattr(_import_source(packed.path, packed.source), packed.class_name)
    return packed


def _from_entry_point(name: str) -> object:
    if name not in installed_tasks():
        raise unknown("task", name, [*installed_tasks(), "<file.py:Class>"], most=100)
    try:
        return installed_tasks()[name].load()
    except CrfkitError:
        raise
    except ModuleNotFoundError as error:
        raise CrfkitError(f"the task {name!r} needs another package; run pip install {error.name}") from error
    except Exception as error:
        raise CrfkitError(f"the task {name!r} failed to load ({error!r}); reinstall its plugin") from error


def _from_file(specification: str) -> object:
    stem, _, class_name = specification.rpartition(".py")
    module = _import_file(Path(f"{stem}.py"))
    tasks = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Task) and hasattr(value, "name")
    }
    class_name = class_name.removeprefix(":")
    if not hasattr(module, class_name):
        raise CrfkitError(f"{stem}.py: {unknown('task class', class_name, tasks)} (write file.py:Class)")
    return getattr(module, class_name)


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise CrfkitError(f"{path}: no such file; check the path in --task file.py:Class")
    return _import_source(path, path.read_bytes())


def _import_source(path: Path, source: bytes) -> ModuleType:
    # Named by content: one import a process, and no clash with an installed module of the file's name.
    name = f"crfkit_file_{hashlib.sha256(source).hexdigest()[:16]}"
    if name in sys.modules:
        return sys.modules[name]
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path.resolve())
    sys.path.append(str(path.resolve().parent))  # the file may import its neighbours, as a script can
    try:
        exec(compile(source, module.__file__, "exec"), vars(module))
    except Exception as error:
        del sys.modules[name]
        lines = [
            frame.lineno
            for frame in traceback.extract_tb(error.__traceback__)
            if Path(frame.filename).name == path.name
        ]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        raise CrfkitError(f"{path}:{line}: {type(error).__name__}: {error}") from error
    _task_files[name] = (path.resolve(), source)
    return module
