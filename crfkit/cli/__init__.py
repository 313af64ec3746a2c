"""The `crfkit` command. Its modules import the rest of crfkit only when they run, so that `--help` is quick."""

import io
import os
import sys
import warnings
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

import click

from crfkit.errors import CrfkitError, CrfkitWarning

__all__ = ["main"]

OWN_COMMANDS = ("tasks", "train", "evaluate", "tag", "inspect", "explain", "check", "convert")
INTERRUPTED = 130


class _Commands(click.Group):
    """crfkit's own commands, then those of the entry-point group `crfkit.commands`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*OWN_COMMANDS, *sorted(entry_points(group="crfkit.commands").names - set(OWN_COMMANDS))]

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name in OWN_COMMANDS:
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
                warnings.showwarning = _show_warning
                super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            # Python flushes once more as it exits, and would complain then.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except (CrfkitError, OSError) as error:
            raise click.ClickException(" ".join(str(error).splitlines())) from None
        except MemoryError:
            raise click.ClickException("out of memory; use less data at a time, or a smaller model") from None


def _broken_command(name: str, error: Exception) -> click.Command:
    def fail() -> None:
        raise CrfkitError(f"the command {name!r} failed to load ({error!r}); reinstall its plugin")

    anything = {"ignore_unknown_options": True, "allow_extra_args": True}
    return click.Command(name, anything, fail, help="(failed to load)")


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    print(f"Warning: {message}", file=sys.stderr)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="crfkit", prog_name="crfkit")
def main() -> None:
    """Train and run linear-chain CRF taggers.

    Results go to standard output, and progress to standard error. MODEL is a folder, or the name of a ready model.
    """
