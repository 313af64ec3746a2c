"""A command whose flags depend on the task: one for each of its settings, which a config file may also give."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from crfkit.errors import CrfkitError, unknown
from crfkit.formats.source import Source
from crfkit.settings import Declaration, declarations

if TYPE_CHECKING:
    from crfkit.plugin.task import Task

_PREFIX = "setting_"  # keeps the names of a task's flags apart from the command's
_TASK_FLAGS = "crfkit.task_flags"  # their key in the context's `meta`
# A task may have a setting with one of these names, and the flag is then the task's.
_YIELDING_OPTIONS = {"annotator", "offsets", "search", "teacher", "unlabelled"}


class TaskCommand(click.Command):
    """Has `--task`, `--config` and `--start-from`.

    The callback gets `task_class`, and in `settings` those that the user chose.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        early = _read_early(args)
        config = _read_config(early["config"]) if early["config"] else {}
        if not (early["task"] or "task" in config) and (start := early["start_from"] or config.get("start_from")):
            config["task"] = _task_of_model(str(start))
        task_class = None
        declared: dict[str, Declaration] = {}
        if name := early["task"] or config.get("task"):
            from crfkit.plugin.registry import find_task

            task_class = find_task(name)
            declared = declarations(task_class)
            self._refuse_clashes(task_class)
        ctx.meta[_TASK_FLAGS] = list(map(_flag, declared.values()))
        try:
            ctx.default_map, settings = self._split_config(config, declared) if task_class else ({}, {})
        except CrfkitError as error:
            raise CrfkitError(f"{early['config']}: {error}") from None
        ctx.allow_extra_args = True
        if (rest := super().parse_args(ctx, args)) and not ctx.resilient_parsing:
            raise click.UsageError(f"{rest[0]} has no flag; each file needs one, as in --train A --train B", ctx)
        for key in declared:
            value = ctx.params.pop(_PREFIX + key)
            if ctx.get_parameter_source(_PREFIX + key) is click.core.ParameterSource.COMMANDLINE:
                settings[key] = value
        ctx.params.update(dict.fromkeys(declared.keys() & _YIELDING_OPTIONS))
        ctx.params.update(task_class=task_class, settings=settings)
        return rest

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*self._command_params(ctx), *ctx.meta.get(_TASK_FLAGS, ())]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = {"Options": self._command_params(ctx), "Settings of the task": ctx.meta.get(_TASK_FLAGS, ())}
        for title, params in sections.items():
            if records := [record for param in params if (record := param.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(records)

    def _command_params(self, ctx: click.Context) -> list[click.Parameter]:
        taken = {flag.opts[0] for flag in ctx.meta.get(_TASK_FLAGS, ())}
        return [param for param in super().get_params(ctx) if param.opts[0] not in taken]

    def _options_by_key(self) -> dict[str, click.Parameter]:
        return {param.opts[0].removeprefix("--").replace("-", "_"): param for param in self.params}

    def _refuse_clashes(self, task_class: "type[Task]") -> None:
        if clashes := declarations(task_class).keys() & {*self._options_by_key(), "help"} - _YIELDING_OPTIONS:
            raise CrfkitError(f"{task_class.name}: the setting {min(clashes)!r} has a flag's name; rename it")

    def _split_config(
        self, config: dict[str, Any], declared: dict[str, Declaration]
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """The values of the command's options, and of the task's settings."""
        options = self._options_by_key()
        del options["config"]
        values: dict[str, Any] = {}
        settings: dict[str, Any] = {}
        for key, value in config.items():
            if key in declared:
                is_path = declared[key].from_file and isinstance(value, str)
                settings[key] = declared[key].checked(Path(value) if is_path else value)
            elif key in options:
                values[str(options[key].name)] = _as_typed(key, value, options[key])
            else:
                raise unknown("key", key, [*options, *declared])
        return values, settings


def _as_typed(key: str, value: Any, option: click.Parameter) -> str | list[str]:
    """As on the command line, so that click checks it in the same way and does not round 1.5 to a seed of 1."""
    items = value if isinstance(value, list) else [value]
    if len(items) != 1 and not option.multiple:
        raise CrfkitError(f"{key} takes one value, but got a list of {len(items)}")
    if option.type is not click.BOOL and any(isinstance(item, bool) for item in items):
        raise CrfkitError(f"{key} takes {option.metavar or 'a value'}, not true or false")
    return list(map(str, items)) if option.multiple else str(items[0])


def _read_early(args: list[str]) -> dict[str, Any]:
    """The options that decide which others there are."""
    options: list[click.Parameter] = [click.Option([flag]) for flag in ("--task", "--config", "--start-from")]
    reader = click.Command(None, params=options, add_help_option=False)
    return reader.make_context("crfkit train", list(args), ignore_unknown_options=True, allow_extra_args=True).params


def _task_of_model(model: str) -> str:
    from crfkit.pipeline.tagger import Tagger

    return Tagger.load(model).task.name


def _read_config(path: str) -> dict[str, Any]:
    text = "\n".join(line for _, line in Source(path).lines())
    try:
        written = tomllib.loads(text)
    except RecursionError:
        raise CrfkitError(f"{path}: a value is nested too deeply; each key takes a value or a flat list") from None
    except ValueError as error:
        raise CrfkitError(f"{path}: this is not TOML: {error}") from None
    config = {}
    for written_key, value in written.items():
        key = written_key.replace("-", "_")
        if any(isinstance(item, list | dict) for item in (value if isinstance(value, list) else [value])):
            remedy = "put every key at the top level, with a value or a flat list"
            raise CrfkitError(f"{path}: {written_key} is a table or a nested list; {remedy}")
        if key in config:
            raise CrfkitError(f"{path}: {key} is given twice, with - and with _; keep one")
        config[key] = value
    return config


def _flag(setting: Declaration) -> click.Option:
    name = setting.name.replace("_", "-")
    notes = ["repeatable"] if setting.repeated else []
    if default := _shown_default(setting):
        notes.append(f"default: {default}")
    kind: Any = setting.type
    if setting.choices:
        kind = click.Choice(setting.choices)
    if setting.from_file:
        kind = click.Path(path_type=Path, dir_okay=False)
    flags = f"--{name}/--no-{name}" if setting.type is bool else f"--{name}"
    text = f"{setting.help}  [{'; '.join(notes)}]" if notes else setting.help
    return click.Option([flags, _PREFIX + setting.name], type=kind, multiple=setting.repeated, help=text)


def _shown_default(setting: Declaration) -> str:
    if setting.default is None or setting.from_file:
        return ""
    if setting.repeated:
        return " ".join(map(str, setting.default))
    if setting.type is bool:
        return "on" if setting.default else "off"
    return str(setting.default)
