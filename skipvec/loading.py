"""Opens any saved object."""

import os
from typing import Any

import skipvec
from skipvec.storage.folder import damage_reported, read_folder
from skipvec.text.tokenizer import TokenizerFunction

# A file can name no class but these.
_CLASSES = ("Doc2Vec", "FastText", "GloVe", "Word2Vec", "WordVectors")


def load(path: str | os.PathLike[str], *, tokenizer: TokenizerFunction | None = None) -> Any:
    """Open what `save` wrote. Matrices are memory-mapped, and no code from the files is run.

    An object that was made with a callable tokenizer needs that callable again as `tokenizer`.
    """
    kind, stored = read_folder(path)
    if kind not in _CLASSES:
        raise ValueError(f"{path} holds a {kind!r}, which this version of skipvec does not know; upgrade skipvec")
    with damage_reported(path, kind):
        return getattr(skipvec, kind)._restore(stored, tokenizer)
