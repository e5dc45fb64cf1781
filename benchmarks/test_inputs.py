"""Each operation beside its peer, on each kind of input. Training runs one epoch and keeps every word."""

import functools
import subprocess
import sys
from collections import deque

import gensim
import nltk
import numpy as np
import pytest
from gensim.models.doc2vec import TaggedDocument
from sklearn.feature_extraction.text import CountVectorizer

import skipvec
from benchmarks import peers
from benchmarks.conftest import THREADS
from benchmarks.shapes import INTERFACES, SHAPES, make_text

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
        return lambda: deque((deque(function(words, 3, 1), 0) for words in text.tokens()), 0)

    return run(skipvec.skipgrams), "NLTK", run(nltk.skipgrams)


def coverage(text, dim):
    test = [line[:2000] for line in text.path.read_text()[-200_000:].splitlines()]
    return (
        lambda: skipvec.coverage(text.source, test, k=4, n=3, n_jobs=THREADS),
        "Polars",
        lambda: peers.polars_coverage(text.source, test, 4, 3),
    )


def counts(text, dim):
    return (
        lambda: skipvec.count_skipgrams(text.source, n=3, k=2, n_jobs=THREADS),
        "Polars",
        lambda: peers.polars_counts(text.source, 3, 2),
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
    """test_training.py has it beside Stanford's programs."""
    return lambda: skipvec.GloVe(dim=dim, epochs=1, min_count=1, n_jobs=THREADS).fit(text.source), None, None


def average(text, dim):
    vectors = skipvec.WordVectors.random(dict.fromkeys(text.path.read_text().split()), dim, random_state=0)
    encoder = skipvec.AverageEncoder(vectors, n_jobs=THREADS).fit(["a"])
    peer = counter(text, vocabulary=vectors.words, dtype=np.float32).fit([])
    return lambda: encoder.transform(text.source), "scikit-learn", lambda: peer.transform(text.lines()) @ vectors.matrix


OPERATIONS = [skipgrams, coverage, counts, vectorizer, word2vec, fasttext, doc2vec, glove, average]
CASES = [(operation, kind) for operation in OPERATIONS for kind in (*INTERFACES, *SHAPES)]
CASES += [(operation, f"dim {dim}") for operation in OPERATIONS[4:] for dim in (50, 300, 512)]


@pytest.fixture(scope="module")
def text_of(wikipedia, prepared):
    return functools.partial(make_text, wikipedia=wikipedia, prepared=prepared)


@pytest.mark.parametrize(("operation", "kind"), CASES)
def test_input(race, text_of, operation, kind):
    ours, name, peer = operation(text_of(kind), int(kind[4:]) if kind.startswith("dim") else 100)
    is_quick = kind == "tiny" or (name == "Polars" and kind != "ten times")
    race.ours(ours, rounds=15 if is_quick else 1 if name is None and kind == "a million words" else 3)
    if peer is not None:
        race.peer(name, peer, rounds=15 if is_quick else 1)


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


COMMANDS = {
    "demo": "demo",
    "skipgrams": "skipgrams I_hit_the_tennis_ball",
    "coverage": "coverage TEXT TEXT",
    "count": "count TEXT -n 3 -k 2",
    "train": "train TEXT -o trained",
    "similar": "similar vectors.txt king",
    "convert": "convert vectors.txt vectors.bin --to word2vec-binary",
    "embed": "embed vectors.txt TEXT -o out.npy",
    "classify": "classify labelled.tsv",
    "datasets": "datasets",
    "evaluate": "evaluate vectors.txt -t stsb,trec",
    "reproduce": "reproduce TEXT -o paper -t stsb --dim 50 --epochs 1",
}


@pytest.mark.parametrize("name", COMMANDS)
def test_command(race, text_of, data, tmp_path, name):
    """A new process each, on 1M words, 50,000 vectors or 10,000 labelled lines."""
    text = text_of("file")
    if "vectors.txt" in COMMANDS[name]:
        skipvec.WordVectors.load(data / "vectors/glove.6B.50d.top50k.txt.xz").save(tmp_path / "vectors.txt", "glove")
    rows = (f"{line}\t{len(line) % 2}\n" for line in text.lines()[:10_000])
    (tmp_path / "labelled.tsv").write_text("text\tlabel\n" + "".join(rows))
    arguments = [str(text.path) if word == "TEXT" else word.replace("_", " ") for word in COMMANDS[name].split()]
    command = [sys.executable, "-m", "skipvec", *arguments]
    run = functools.partial(subprocess.run, command, cwd=tmp_path, check=True, capture_output=True)
    race.ours(run, rounds=1 if name in ("demo", "reproduce") else 3)
