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

PREFIX = "setting_"  # keeps the names of a task's flags apart from the command's own
_FLAGS = "crfkit.task_flags"


class TaskCommand(click.Command):
    """Has `--task` and `--config`. The callback gets `task_class`, and in `settings` those that the user chose."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        early = _read_early(args)
        config = _read_config(early["config"]) if early["config"] else {}
        task_class, declared = None, {}
        if name := early["task"] or config.get("task"):
            from crfkit.plugin.registry import find_task

            task_class = find_task(name)
            declared = declarations(task_class)
            self._refuse_clashes(task_class)
        ctx.meta[_FLAGS] = list(map(_flag, declared.values()))
        try:
            ctx.default_map, settings = self._split_config(config, declared) if task_class else ({}, {})
        except CrfkitError as error:
            raise CrfkitError(f"{early['config']}: {error}") from None
        rest = super().parse_args(ctx, args)
        for key in declared:
            value = ctx.params.pop(PREFIX + key)
            if ctx.get_parameter_source(PREFIX + key) is click.core.ParameterSource.COMMANDLINE:
                settings[key] = value
        ctx.params.update(task_class=task_class, settings=settings)
        return rest

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *ctx.meta.get(_FLAGS, ())]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = {"Options": super().get_params(ctx), "Settings of the task": ctx.meta.get(_FLAGS, ())}
        for title, params in sections.items():
            if records := [record for param in params if (record := param.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(records)

    def _own_options(self) -> dict[str, click.Parameter]:
        return {param.opts[0].removeprefix("--").replace("-", "_"): param for param in self.params}

    def _refuse_clashes(self, task_class: "type[Task]") -> None:
        if clashes := declarations(task_class).keys() & {*self._own_options(), "help"}:
            raise CrfkitError(f"{task_class.name}: the setting {min(clashes)!r} has a flag's name; rename it")

    def _split_config(
        self, config: dict[str, Any], declared: dict[str, Declaration]
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """The command's own options, and the task's settings."""
        own, options, settings = self._own_options(), {}, {}
        del own["config"]
        for key, value in config.items():
            if key in declared:
                is_path = declared[key].from_file and isinstance(value, str)
                settings[key] = declared[key].checked(Path(value) if is_path else value)
            elif key in own:
                options[str(own[key].name)] = _as_typed(value, own[key].multiple)
            else:
                raise unknown("key", key, [*own, *declared])
        return options, settings


def _as_typed(value: Any, repeated: bool) -> str | list[str]:
    """As on the command line, so that click checks it in the same way and does not round 1.5 to a seed of 1."""
    items = list(map(str, value if isinstance(value, list) else [value]))
    return items if repeated else ",".join(items)


def _read_early(args: list[str]) -> dict[str, Any]:
    """The options that decide which others there are."""
    reader = click.Command(None, params=[click.Option(["--task"]), click.Option(["--config"])], add_help_option=False)
    return reader.make_context("crfkit train", list(args), ignore_unknown_options=True, allow_extra_args=True).params


def _read_config(path: str) -> dict[str, Any]:
    try:
        config = tomllib.loads("\n".join(line for _, line in Source(path).lines()))
    except tomllib.TOMLDecodeError as error:
        raise CrfkitError(f"{path}: this is not TOML: {error}") from None
    return {key.replace("-", "_"): value for key, value in config.items()}


def _flag(setting: Declaration) -> click.Option:
    name = setting.name.replace("_", "-")
    default = setting.default
    shown = " ".join(map(str, default)) if setting.repeated else default
    shown = ("on" if default else "off") if isinstance(default, bool) else shown
    notes = ["repeatable"] * setting.repeated + [f"default: {shown}"] * (
        shown not in (None, "") and not setting.from_file
    )
    kind: Any = setting.type
    if setting.choices:
        kind = click.Choice(setting.choices)
    if setting.from_file:
        kind = click.Path(path_type=Path, dir_okay=False)
    flags = f"--{name}/--no-{name}" if setting.type is bool else f"--{name}"
    text = f"{setting.help}  [{'; '.join(notes)}]" if notes else setting.help
    return click.Option([flags, PREFIX + setting.name], type=kind, multiple=setting.repeated, help=text)
