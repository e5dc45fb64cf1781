"""`skipvec similar`"""

import click

import skipvec
from skipvec.cli import options
from skipvec.runtime.terminal import format_table


@click.command()
@click.argument("vectors")
@click.argument("words", nargs=-1, required=True)
@click.option("--minus", multiple=True, help="A word to subtract; WORDS are then summed into one query.")
@click.option("--top", default=10, help="Neighbours to show.")
@click.option("--limit", type=int, help="Use only the first so many vectors.")
@options.json_option
def similar(
    vectors: str, words: tuple[str, ...], minus: tuple[str, ...], top: int, limit: int | None, as_json: bool
) -> None:
    """Show the words nearest to each of WORDS. VECTORS is a model or any vector file."""
    table = skipvec.WordVectors.load(vectors, limit=limit)
    if minus:
        found = {" - ".join([" + ".join(words), *minus]): table.most_similar(top=top, positive=words, negative=minus)}
    else:
        found = dict(zip(words, table.most_similar(words, top), strict=True))
    if as_json:
        options.print_json(found)
    else:
        rows = [[query, word, f"{cosine:.3f}"] for query, pairs in found.items() for word, cosine in pairs]
        click.echo(format_table(["query", "word", "cosine"], rows, text_columns=2))
