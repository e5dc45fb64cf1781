"""`skipvec datasets`"""

import click

from skipvec.cli import options
from skipvec.evaluation.data import downloads
from skipvec.evaluation.data.catalog import TASKS
from skipvec.runtime.terminal import format_table, printable

_OTHERS = {
    "snli": "Inference pairs, to train InferSent on",
    "wordsim353": "Word similarity",
    "simlex999": "Word similarity",
    "men": "Word relatedness",
    "rw": "Similarity of rare words",
    "analogies": "Word analogies",
}
_DATASETS = {
    **{name: (entry.dataset, entry.about) for name, entry in TASKS.items()},
    **{name: (name, about) for name, about in _OTHERS.items()},
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(_DATASETS), case_sensitive=False), metavar="[NAMES]...")
@click.option("--download", is_flag=True, help="Fetch what is missing: of NAMES, or else of the fourteen tasks.")
@click.option("--mirror", metavar="URL", help="A folder with copies of the sources' files, to use in their place.")
@options.data_dir_option
@options.json_option
def datasets(names: tuple[str, ...], download: bool, mirror: str | None, data_dir: str | None, as_json: bool) -> None:
    """List the evaluation data, or download it. Each set stays under its makers' terms."""
    problems = []
    for dataset in dict.fromkeys(_DATASETS[name][0] for name in (names or TASKS) if download):
        try:
            downloads.download([dataset], data_dir, mirror=mirror)
        except OSError as error:
            problems.append(str(error))
    rows = [
        {"name": name, "present": not downloads.missing_files(dataset, data_dir), "about": about}
        for name, (dataset, about) in _DATASETS.items()
        if name in names or not names
    ]
    if as_json:
        options.print_json(rows)
    else:
        click.echo(f"In {printable(str(downloads.data_folder(data_dir)))}:")
        cells = [[str(row["name"]), "yes" if row["present"] else "no", str(row["about"])] for row in rows]
        click.echo(format_table(["name", "present", "about"], cells, text_columns=3))
    if problems:
        raise click.ClickException(". ".join(problems))
