"""`skipvec coverage`"""

from typing import Any

import click

import skipvec
from skipvec.cli import options


@click.command()
@click.argument("train", nargs=-1, required=True)
@click.argument("test")
@options.k_option(default=4)
@options.n_option(default=3)
@options.json_option
@click.option("--test-field", multiple=True, help="The field of TEST, if it is not --field; '' if TEST is plain text.")
@options.tokenizer_options
@options.reading_options
@options.jobs_option
@options.temp_dir_option
def coverage(
    train: tuple[str, ...], test: str, as_json: bool, test_field: tuple[str, ...], read: options.Reader, **settings: Any
) -> None:
    """Measure how many of TEST's n-grams occur among TRAIN's k-skip-n-grams.

    Each is a file, folder, glob or URL, or "-" for standard input.
    """
    if test == "-" and "-" in train:
        raise click.UsageError("only one of TRAIN and TEST can be standard input")
    test_corpus = read([test], field=[name for name in test_field if name]) if test_field else read([test])
    result = skipvec.coverage(read(train), test_corpus, **settings)
    if as_json:
        options.print_json(result.to_dict())
    else:
        click.echo(result)
