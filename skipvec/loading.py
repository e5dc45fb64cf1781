"""Opens any saved object."""

import os
from typing import Any

import skipvec
from skipvec.storage.folder import damage_reported, read_folder
from skipvec.text.tokenizer import TokenizerFunction

# A file can name nothing but these: the classes that restore themselves, and the classifier of the command.
_CLASSES = (
    "AverageEncoder",
    "Doc2Vec",
    "FastText",
    "GloVe",
    "NBSVM",
    "NBScaler",
    "SkipgramCounts",
    "SkipgramVectorizer",
    "Word2Vec",
    "WordVectors",
)
_PIPELINE = "TextClassifier"


def load(path: str | os.PathLike[str], *, tokenizer: TokenizerFunction | None = None) -> Any:
    """Open what `save` wrote. Matrices are memory-mapped, and no code from the files is run.

    An object that was made with a callable tokenizer needs that callable again as `tokenizer`.
    """
    kind, stored = read_folder(path)
    if kind not in (*_CLASSES, _PIPELINE):
        raise ValueError(f"{path} holds a {kind!r}, which this version of skipvec does not know; upgrade skipvec")
    with damage_reported(path, kind):
        if kind == _PIPELINE:
            from skipvec.compose.classifier import restore_classifier

            return restore_classifier(stored, tokenizer)
        return getattr(skipvec, kind)._restore(stored, tokenizer)
