"""The `crfkit` command. Its modules import the rest of crfkit only when they run, so that `--help` is quick."""

import io
import os
import sys
import warnings
from functools import partial
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

import click

from crfkit.errors import CrfkitError, CrfkitWarning

__all__ = ["main"]

BUILT_IN_COMMANDS = ("tasks", "train", "evaluate", "tag", "inspect", "explain", "check", "convert")
INTERRUPTED = 130


class _Commands(click.Group):
    """The built-in commands, then those of the entry-point group `crfkit.commands`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*BUILT_IN_COMMANDS, *sorted(entry_points(group="crfkit.commands").names - set(BUILT_IN_COMMANDS))]

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name in BUILT_IN_COMMANDS:
            return getattr(import_module(f"crfkit.cli.{name}"), name)
        for point in entry_points(group="crfkit.commands", name=name):
            try:
                return point.load()
            except Exception as error:  # one broken plugin should not take `--help` down
                return _broken_command(name, error)
        return None

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if not (ctx.resilient_parsing or args[0].startswith("-") or self.get_command(ctx, args[0])):
            raise CrfkitError(f"unknown command {args[0]!r}; choose from: {', '.join(self.list_commands(ctx))}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("default", CrfkitWarning)
                warnings.showwarning = partial(_show_warning, set())
                super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            # Python flushes once more as it exits, and would complain then.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except click.ClickException as error:
            error.message = _printable(error.message)  # type: ignore[misc]
            raise
        except (CrfkitError, OSError) as error:
            raise click.ClickException(_printable(str(error)).replace("\n", " ")) from None
        except ModuleNotFoundError as error:  # as where crfkit-slim has torch added, but not jieba
            package = (error.name or "").partition(".")[0]
            if not package or package.startswith("crfkit"):
                raise
            raise click.ClickException(f"this needs the package {package}; install it with pip") from None
        except MemoryError:
            raise click.ClickException("out of memory; use less data at a time, or a smaller model") from None


def _broken_command(name: str, error: Exception) -> click.Command:
    def fail() -> None:
        raise CrfkitError(f"the command {name!r} failed to load ({error!r}); reinstall its plugin")

    accept_any_flags = {"ignore_unknown_options": True, "allow_extra_args": True}
    return click.Command(name, accept_any_flags, fail, help="(failed to load)")


def _show_warning(shown: set[str], warning: Warning | str, *details: Any, **named_details: Any) -> None:
    """Each message is shown once, though several steps, folds or workers may give it."""
    if (message := str(warning)) not in shown:
        shown.add(message)
        print(f"Warning: {_printable(message)}", file=sys.stderr)


def _printable(message: str) -> str:
    """A message may quote a corpus or a model."""
    from crfkit.report.terminal import printable

    return printable(message)


def _show_version(ctx: click.Context, _: click.Parameter, asked: bool) -> None:
    """The same code is distributed as crfkit and as crfkit-slim."""
    if asked and not ctx.resilient_parsing:
        for point in entry_points(group="console_scripts", name="crfkit"):
            if point.dist:
                click.echo(f"{point.dist.name}, version {point.dist.version}")
        ctx.exit()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.option(
    "--version", is_flag=True, is_eager=True, expose_value=False, callback=_show_version, help="Show the version."
)
def main() -> None:
    """Train and run linear-chain CRF taggers.

    Results go to standard output, and progress to standard error. MODEL is a folder, or the name of a ready model.
    """
