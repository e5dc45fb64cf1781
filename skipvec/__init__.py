"""Skip-gram statistics and word vectors from raw text, fast and exact."""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

# Python started in a checkout finds these sources first; this lets them use the installed extension modules.
__path__ = extend_path(__path__, __name__)

if TYPE_CHECKING:
    from skipvec.compose.average import AverageEncoder as AverageEncoder
    from skipvec.compose.nb_scaler import NBScaler as NBScaler
    from skipvec.compose.nbsvm import NBSVM as NBSVM
    from skipvec.embeddings.doc2vec import Doc2Vec as Doc2Vec
    from skipvec.embeddings.fasttext import FastText as FastText
    from skipvec.embeddings.glove import GloVe as GloVe
    from skipvec.embeddings.word2vec import Word2Vec as Word2Vec
    from skipvec.evaluation.report.report import Report as Report
    from skipvec.evaluation.suite import evaluate as evaluate
    from skipvec.evaluation.task import Task as Task
    from skipvec.grams.contamination import contamination as contamination
    from skipvec.grams.contamination_result import Contamination as Contamination
    from skipvec.grams.counts import count_skipgrams as count_skipgrams
    from skipvec.grams.counts_result import SkipgramCounts as SkipgramCounts
    from skipvec.grams.coverage import coverage as coverage
    from skipvec.grams.coverage_result import Coverage as Coverage
    from skipvec.grams.experiments.by_document import coverage_by_document as coverage_by_document
    from skipvec.grams.experiments.by_size import coverage_by_size as coverage_by_size
    from skipvec.grams.experiments.more_data import skips_or_data as skips_or_data
    from skipvec.grams.skipgrams import skipgrams as skipgrams
    from skipvec.grams.vectorizer import SkipgramVectorizer as SkipgramVectorizer
    from skipvec.loading import load as load
    from skipvec.reproduction.paper import reproduce as reproduce
    from skipvec.text.corpus import Corpus as Corpus
    from skipvec.text.tokenizer import Tokenizer as Tokenizer
    from skipvec.vectors.search import near_duplicates as near_duplicates
    from skipvec.vectors.search import nearest as nearest
    from skipvec.vectors.word_vectors import WordVectors as WordVectors

# Each name is imported on first use, so that counting skip-grams never waits for scikit-learn.
_MODULES = {
    "AverageEncoder": "compose.average",
    "Contamination": "grams.contamination_result",
    "Corpus": "text.corpus",
    "Coverage": "grams.coverage_result",
    "Doc2Vec": "embeddings.doc2vec",
    "FastText": "embeddings.fasttext",
    "GloVe": "embeddings.glove",
    "NBSVM": "compose.nbsvm",
    "NBScaler": "compose.nb_scaler",
    "Report": "evaluation.report.report",
    "SkipgramCounts": "grams.counts_result",
    "SkipgramVectorizer": "grams.vectorizer",
    "Task": "evaluation.task",
    "Tokenizer": "text.tokenizer",
    "Word2Vec": "embeddings.word2vec",
    "WordVectors": "vectors.word_vectors",
    "contamination": "grams.contamination",
    "count_skipgrams": "grams.counts",
    "coverage": "grams.coverage",
    "coverage_by_document": "grams.experiments.by_document",
    "coverage_by_size": "grams.experiments.by_size",
    "evaluate": "evaluation.suite",
    "load": "loading",
    "near_duplicates": "vectors.search",
    "nearest": "vectors.search",
    "reproduce": "reproduction.paper",
    "skipgrams": "grams.skipgrams",
    "skips_or_data": "grams.experiments.more_data",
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
