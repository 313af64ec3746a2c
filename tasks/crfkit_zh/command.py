"""`crfkit zh-vectors`."""

from pathlib import Path

import click

from crfkit import CrfkitError


@click.command("zh-vectors", short_help="Get the recommended Chinese vectors.")
@click.option(
    "--from",
    "sources",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Take them from this archive or folder, and download nothing.  [repeatable]",
)
@click.option(
    "--index-url", metavar="URL", help="The Python package index to get Synonyms from.  [default: pip's or uv's]"
)
def zh_vectors(sources: tuple[Path, ...], index_url: str | None) -> None:
    """Download the word and character vectors that `--preset vectors` of zh_softlexicon uses, about 130 MB, once.

    They are kept in crfkit's cache (CRFKIT_CACHE). A trained model carries its own copy.
    """
    from crfkit_zh.vectors.recommended import RECOMMENDED, cached, fetch, take_from

    if sources and index_url:
        raise CrfkitError("--from downloads nothing, so --index-url would have no effect; leave one out")
    for source in sources:
        if not [name for name in RECOMMENDED if take_from(source, name)]:
            raise CrfkitError(f"{source} holds neither zh_core_web_md 3.8.0 nor synonyms 3.10.2; check the version")
    for name, vectors in RECOMMENDED.items():
        if not sources and not cached(name):
            click.echo(f"Getting {name}...", err=True)
            fetch(name, index_url)
        click.echo(f"{name}: {cached(name) or 'still missing'} ({vectors.terms})")
    if all(map(cached, RECOMMENDED)):
        click.echo("Use them with: crfkit train --task zh_softlexicon --preset vectors ...", err=True)
