"""`crfkit tasks`."""

import click

from crfkit.errors import CrfkitError


@click.command()
def tasks() -> None:
    """List the installed tasks."""
    from crfkit.cli.display import say, show_table
    from crfkit.plugin.registry import installed_tasks

    show_table("", ["task", "what it does", "ready model", "datasets"], map(_row, installed_tasks()), right_from=4)
    say("A task's settings: crfkit train --task NAME --help")


def _row(name: str) -> list[str]:
    from crfkit.plugin.registry import find_task

    try:
        task = find_task(name)
    except CrfkitError as error:
        return [name, str(error), "", ""]
    summary = (task.__doc__ or "").strip().partition("\n")[0]
    return [name, summary, "yes" if task.ready_model else "", ", ".join(task.datasets)]
