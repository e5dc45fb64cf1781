"""Each operation beside its peer, on each kind of input. Training runs one epoch and keeps every word."""

import tempfile
from collections import deque
from pathlib import Path

import gensim
import nltk
import numpy as np
import pytest
from gensim.models.doc2vec import TaggedDocument
from sklearn.feature_extraction.text import CountVectorizer

import skipvec
from benchmarks import peers, polars_peers
from benchmarks.conftest import THREADS
from benchmarks.shapes import INTERFACES, SHAPES

TRAINING = {"epochs": 1, "min_count": 1, "subsample": 1e-4, "n_jobs": THREADS}
GENSIM = {"epochs": 1, "min_count": 1, "sample": 1e-4, "alpha": 0.05, "workers": THREADS}


def splitting(text):
    return {"tokenizer": list if isinstance(text.source, list) and isinstance(text.source[0], list) else str.split}


def counter(text, **settings):
    return CountVectorizer(lowercase=False, token_pattern=None, **splitting(text), **settings)


def for_gensim(text):
    return {"corpus_file": str(text.path)} if text.source == text.path else {"sentences": text.tokens()}


def skipgrams(text, dim):
    def run(function):
        return lambda: deque((deque(function(words, 3, 1), 0) for words in text.sentences()), 0)

    return run(skipvec.skipgrams), "NLTK", run(nltk.skipgrams)


def coverage(text, dim):
    test = [line[:2000] for line in text.path.read_text()[-200_000:].splitlines()]
    return (
        lambda: skipvec.coverage(text.source, test, k=4, n=3, n_jobs=THREADS),
        "Polars",
        lambda: polars_peers.coverage(text.source, test, 4, 3),
    )


def counts(text, dim):
    return (
        lambda: skipvec.count_skipgrams(text.source, n=3, k=2, n_jobs=THREADS),
        "Polars",
        lambda: polars_peers.counts(text.source, 3, 2),
    )


def vectorizer(text, dim):
    return (
        lambda: skipvec.SkipgramVectorizer(ngram_range=(1, 2), n_jobs=THREADS).fit_transform(text.source),
        "scikit-learn",
        lambda: counter(text, ngram_range=(1, 2)).fit_transform(text.lines()),
    )


def word2vec(text, dim):
    return (
        lambda: skipvec.Word2Vec(dim=dim, **TRAINING).fit(text.source),
        "gensim",
        lambda: gensim.models.Word2Vec(**for_gensim(text), sg=1, vector_size=dim, **GENSIM),
    )


def fasttext(text, dim):
    return (
        lambda: skipvec.FastText(dim=dim, **TRAINING).fit(text.source).vectors_.matrix,
        "gensim",
        lambda: gensim.models.FastText(**for_gensim(text), sg=1, vector_size=dim, **GENSIM),
    )


def doc2vec(text, dim):
    def peer():
        given = for_gensim(text)
        if "sentences" in given:
            given = {"documents": [TaggedDocument(words, [at]) for at, words in enumerate(given["sentences"])]}
        return gensim.models.Doc2Vec(**given, dm=0, vector_size=dim, **GENSIM)

    return lambda: skipvec.Doc2Vec(dim=dim, **TRAINING).fit(text.source), "gensim", peer


def glove(text, dim):
    settings = {"dim": dim, "epochs": 1, "min_count": 1}

    def peer():
        with tempfile.TemporaryDirectory() as folder:
            path = text.path if text.source == text.path else Path(folder, "text")
            if path != text.path:
                path.write_text("".join(" ".join(words) + "\n" for words in text.tokens()))
            peers.stanford_glove(path, Path(folder), **settings, as_text=False)

    ours = skipvec.GloVe(window=10, n_jobs=THREADS, **settings)
    return lambda: ours.fit(text.source), "Stanford GloVe", peer if peers.STANFORD_GLOVE else None


def average(text, dim):
    vectors = skipvec.WordVectors.random(dict.fromkeys(text.path.read_text().split()), dim, random_state=0)
    encoder = skipvec.AverageEncoder(vectors, n_jobs=THREADS).fit(["a"])
    peer = counter(text, vocabulary=vectors.words, dtype=np.float32).fit([])
    return lambda: encoder.transform(text.source), "scikit-learn", lambda: peer.transform(text.lines()) @ vectors.matrix


OPERATIONS = [skipgrams, coverage, counts, vectorizer, word2vec, fasttext, doc2vec, glove, average]
CASES = [(operation, kind) for operation in OPERATIONS for kind in (*INTERFACES, *SHAPES)]
CASES += [(operation, f"dim {dim}") for operation in OPERATIONS[4:] for dim in (50, 300, 512)]


@pytest.mark.parametrize(("operation", "kind"), CASES)
def test_input(race, text_of, operation, kind):
    ours, name, peer = operation(text_of(kind), int(kind[4:]) if kind.startswith("dim") else 100)
    is_quick = kind == "tiny" or (name == "Polars" and kind != "ten times")
    race.ours(ours, rounds=15 if is_quick else 3)
    if peer is not None:
        race.peer(name, peer, rounds=15 if is_quick and operation is not glove else 1)


GROWING = {
    "coverage": "skipvec.coverage(path, ['the history of the world'], k=4, n=3)",
    "counts": "skipvec.count_skipgrams(path, n=3, k=2)",
    "vectorizer": "skipvec.SkipgramVectorizer(ngram_range=(1, 2)).fit_transform(path)",
    "word2vec": "skipvec.Word2Vec(epochs=2).fit(path)",
    "fasttext": "skipvec.FastText(epochs=1).fit(path)",
    "doc2vec": "skipvec.Doc2Vec(epochs=1).fit(path)",
    "glove": "skipvec.GloVe(epochs=1).fit(path)",
    "average": "skipvec.AverageEncoder(vectors, 'sif').fit_transform(path)",
}


@pytest.mark.parametrize("operation", GROWING)
def test_growth(race, isolated, text_of, operation):
    """Seconds, and MB above the interpreter's, for 1M and 10M words; the best of three, as fresh memory is slow."""
    runs = []
    for kind in ("file", "ten times"):
        setup = f"""
import pathlib, skipvec
path = pathlib.Path({str(text_of("tiny").path)!r})
vectors = skipvec.Word2Vec(epochs=1).fit({str(text_of("file").path)!r}).vectors_ if {operation == "average"} else None
{GROWING[operation]}
path = pathlib.Path({str(text_of(kind).path)!r})
"""
        runs.append(min((isolated(setup, GROWING[operation]) for _ in range(3)), key=lambda run: run["seconds"]))
    race.record(runs[1]["seconds"])
    small, large = (run["peak_mb"] - run["before_mb"] for run in runs)
    race.note(
        **{"from 1M to 10M words:": f"{runs[1]['seconds'] / runs[0]['seconds']:.1f}x the time, {small} to {large} MB"}
    )
