"""`skipvec convert`"""

import click

import skipvec
from skipvec.cli import options
from skipvec.vectors.formats.files import FORMATS


@click.command()
@click.argument("source")
@click.argument("destination")
@click.option(
    "--to",
    "--format",
    "format_name",
    type=click.Choice(["skipvec", *FORMATS]),
    default="skipvec",
    help="The format to write.",
)
@click.option("--limit", type=int, help="Keep only the first so many words.")
@click.option("--encoding", default="utf-8", help="The codec of SOURCE's words.")
def convert(source: str, destination: str, format_name: str, limit: int | None, encoding: str) -> None:
    """Write the vectors of SOURCE, a model or any vector file, in another format."""
    options.check_replaces_only(destination, "WordVectors")
    vectors = skipvec.WordVectors.load(source, limit=limit, encoding=encoding)
    vectors.save(destination, format_name)
    options.print_lines([f"Saved {len(vectors):,} words of dim {vectors.dim} to {destination}"])
