"""`skipvec train`"""

from typing import Any

import click

import skipvec
from skipvec.cli import options
from skipvec.runtime.terminal import format_table
from skipvec.storage.folder import check_destination, is_model

# The class and its fixed settings.
_MODELS: dict[str, tuple[str, dict[str, str]]] = {
    "skipgram": ("Word2Vec", {"mode": "skipgram"}),
    "cbow": ("Word2Vec", {"mode": "cbow"}),
    "fasttext": ("FastText", {"mode": "skipgram"}),
    "fasttext-cbow": ("FastText", {"mode": "cbow"}),
    "glove": ("GloVe", {}),
    "dbow": ("Doc2Vec", {"mode": "dbow"}),
    "dm": ("Doc2Vec", {"mode": "dm"}),
}


@click.command()
@click.argument("corpus", nargs=-1, required=True)
@click.option("-o", "--output", required=True, help="Folder to save the model in.")
@click.option("-m", "--model", "name", type=click.Choice(list(_MODELS)), help="What to train.  [default: skipgram]")
@click.option("--dim", type=int, help="Length of a vector.")
@click.option("--window", type=int, help="Context words to either side.")
@click.option("--epochs", type=int, help="Passes over the text.")
@click.option("--learning-rate", type=float, help="At the start.")
@click.option("--min-count", type=int, help="Drop rarer words.")
@click.option("--max-words", type=int, help="Keep only the most frequent words.")
@click.option("--negative", type=int, help="Negative samples for each prediction.")
@click.option("--negative-power", type=float, help="Negatives follow count to this power.")
@click.option("--subsample", type=float, help="Thin out words above this frequency; 0 keeps all.")
@click.option("--min-n", type=int, help="fastText: shortest character n-gram.")
@click.option("--max-n", type=int, help="fastText: longest character n-gram.")
@click.option("--buckets", type=int, help="fastText: rows for n-grams.")
@click.option("--x-max", type=float, help="GloVe: count at which a pair has full weight.")
@click.option("--alpha", type=float, help="GloVe: power of the weighting.")
@click.option("--memory", help="GloVe: budget for counting, such as 2GB.")
@click.option("--train-words", is_flag=True, default=None, help="DBOW: also train word vectors.")
@click.option("--initial-vectors", help="File or model with vectors to start from.")
@click.option("--seed", "random_state", type=int, help="With --jobs 1, repeats a run exactly.")
@click.option("--checkpoint", is_flag=True, help="Save after each epoch.")
@click.option("--resume", is_flag=True, help="Finish the model in --output, if there is one, saving after each epoch.")
@options.tokenizer_options
@options.reading_options
@options.jobs_option
@options.temp_dir_option
def train(
    corpus: tuple[str, ...],
    output: str,
    name: str | None,
    checkpoint: bool,
    resume: bool,
    read: options.Reader,
    **settings: Any,
) -> None:
    """Train word or document vectors on CORPUS and save the model.

    CORPUS is files, folders, globs or URLs, or "-" for standard input. Each model has its own defaults.
    """
    text = read(corpus)
    given = {setting: value for setting, value in settings.items() if value is not None}
    resuming = resume and is_model(output)
    kind, fixed = _MODELS[name or "skipgram"]
    if not resuming:
        options.check_replaces_only(check_destination(output), kind)
    model = skipvec.load(output) if resuming else getattr(skipvec, kind)(**fixed)
    if not hasattr(model, "resume"):
        raise click.UsageError(f"{output} holds no model that can go on training")
    if name is not None and (type(model).__name__, getattr(model, "mode", None)) != (kind, fixed.get("mode")):
        raise click.UsageError(f"{output} holds another model than {name}; leave out --model, or choose another path")
    for setting in given.keys() - model.get_params().keys():
        raise click.UsageError(f"--{setting.replace('_', '-')} does not apply to {type(model).__name__}")
    if "initial_vectors" in given:
        given["initial_vectors"] = skipvec.WordVectors.load(given["initial_vectors"])
        given.setdefault("dim", given["initial_vectors"].dim)
    model.set_params(**given)
    (model.resume if resuming else model.fit)(text, checkpoint=output if checkpoint or resume else None)
    if not (checkpoint or resume):
        model.save(output)
    click.echo(
        format_table(["epoch", "loss"], [[str(epoch), f"{loss:.4f}"] for epoch, loss in enumerate(model.loss_, 1)])
    )
    options.print_lines([f"Saved {len(model._fitted.vectors):,} words of dim {model.dim} to {output}"])
