"""Skip-gram statistics and word vectors from raw text, fast and exact."""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

# Python started in a checkout finds these sources first; this lets them use the installed extension modules.
__path__ = extend_path(__path__, __name__)

if TYPE_CHECKING:
    from skipvec.embeddings.doc2vec import Doc2Vec as Doc2Vec
    from skipvec.embeddings.fasttext import FastText as FastText
    from skipvec.embeddings.glove import GloVe as GloVe
    from skipvec.embeddings.word2vec import Word2Vec as Word2Vec
    from skipvec.grams.coverage import coverage as coverage
    from skipvec.grams.coverage_result import Coverage as Coverage
    from skipvec.grams.skipgrams import skipgrams as skipgrams
    from skipvec.loading import load as load
    from skipvec.text.corpus import Corpus as Corpus
    from skipvec.text.tokenizer import Tokenizer as Tokenizer
    from skipvec.vectors.word_vectors import WordVectors as WordVectors

# Each name is imported on first use, so that counting skip-grams never waits for scikit-learn.
_MODULES = {
    "Corpus": "text.corpus",
    "Coverage": "grams.coverage_result",
    "Doc2Vec": "embeddings.doc2vec",
    "FastText": "embeddings.fasttext",
    "GloVe": "embeddings.glove",
    "Tokenizer": "text.tokenizer",
    "Word2Vec": "embeddings.word2vec",
    "WordVectors": "vectors.word_vectors",
    "coverage": "grams.coverage",
    "load": "loading",
    "skipgrams": "grams.skipgrams",
}
__all__ = list(_MODULES)
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'skipvec' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"skipvec.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
