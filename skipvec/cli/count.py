"""`skipvec count`"""

from typing import Any

import click

import skipvec
from skipvec.cli import options
from skipvec.runtime.terminal import format_table
from skipvec.storage.folder import check_destination


@click.command()
@click.argument("corpus", nargs=-1, required=True)
@options.n_option(default=2)
@options.k_option(default=1)
@click.option("--min-count", default=1, help="Leave out rarer grams.")
@click.option("--memory", default="2GB", help="Budget for counting.")
@click.option("--top", type=click.IntRange(0), default=20, help="Most frequent grams to show.")
@click.option("--all", "show_all", is_flag=True, help="Print every gram instead: its count, a tab, its words.")
@click.option("-o", "--output", help="Folder to save the counts in.")
@options.json_option
@options.tokenizer_options
@options.reading_options
@options.jobs_option
@options.temp_dir_option
@options.scheduler_option
def count(
    corpus: tuple[str, ...],
    top: int,
    show_all: bool,
    output: str | None,
    as_json: bool,
    read: options.Reader,
    **settings: Any,
) -> None:
    """Count the k-skip-n-grams of CORPUS: files, folders, globs or URLs, or "-" for standard input."""
    if show_all and as_json:
        raise click.UsageError("--all prints lines; leave out --json")
    if output is not None:
        options.check_replaces_only(check_destination(output), "SkipgramCounts")
    counts = skipvec.count_skipgrams(read(corpus), **settings)
    if output is not None:
        counts.save(output)
    if show_all:
        options.print_lines(f"{number}\t{' '.join(gram)}" for gram, number in counts.items())
    elif as_json:
        options.print_json(
            {
                "n": counts.n,
                "k": counts.k,
                "distinct": len(counts),
                "total": counts.total,
                "most_common": counts.most_common(top),
            }
        )
    else:
        click.echo(f"{counts.total:,} {counts.k}-skip-{counts.n}-grams; {len(counts):,} distinct ones kept")
        rows = [[" ".join(gram), f"{number:,}"] for gram, number in counts.most_common(top)]
        click.echo(format_table(["gram", "count"], rows, text_columns=1))
