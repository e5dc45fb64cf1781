"""Each operation beside its peer, on each kind of input. Training runs one epoch and keeps every word."""

import itertools
import tempfile
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import nltk
import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

import skipvec
from benchmarks import peers, polars_peers
from benchmarks.conftest import THREADS
from benchmarks.shapes import INTERFACES, SHAPES

TRAINING = {"epochs": 1, "min_count": 1, "subsample": 1e-4, "n_jobs": THREADS}
GENSIM = {"epochs": 1, "min_count": 1, "sample": 1e-4, "alpha": 0.05, "workers": THREADS}


class Contest(NamedTuple):
    """`agree` takes the results of `ours` and `peer`, and is not timed."""

    ours: Callable
    name: str
    peer: Callable | None
    agree: Callable
    clock: Callable = time.perf_counter


def counter(text, **settings):
    split = list if isinstance(text.source, list) and isinstance(text.source[0], list) else str.split
    return CountVectorizer(lowercase=False, token_pattern=None, tokenizer=split, **settings)


def skipgrams(text, dim, fixture):
    def run(function):
        return lambda: deque((deque(function(words, 3, 1), 0) for words in text.sentences()), 0)

    def agree(*_):
        some = itertools.islice(text.sentences(), 10_000)
        return all(list(skipvec.skipgrams(words, 3, 1)) == list(nltk.skipgrams(words, 3, 1)) for words in some)

    return Contest(run(skipvec.skipgrams), "NLTK", run(nltk.skipgrams), agree)


def coverage(text, dim, fixture):
    """Every seventh word of the test text is left out, so that each skip covers more."""
    lines = (line.split()[:400] for line in text.path.read_text()[-200_000:].splitlines())
    test = [" ".join(word for at, word in enumerate(words) if at % 7 != 6) for words in lines]
    return Contest(
        lambda: skipvec.coverage(text.source, test, k=4, n=3, n_jobs=THREADS),
        "Polars",
        lambda: polars_peers.coverage(text.source, test, 4, 3),
        lambda ours, theirs: [row.covered for row in ours.by_skip] == theirs,
    )


def counts(text, dim, fixture):
    return Contest(
        lambda: skipvec.count_skipgrams(text.source, n=3, k=2, n_jobs=THREADS),
        "Polars",
        lambda: polars_peers.counts(text.source, 3, 2),
        lambda ours, theirs: (len(ours), ours.counts.sum(), ours.counts @ ours.counts) == theirs,
    )


def vectorizer(text, dim, fixture):
    return Contest(
        lambda: skipvec.SkipgramVectorizer(ngram_range=(1, 2), n_jobs=THREADS).fit_transform(text.source),
        "scikit-learn",
        lambda: counter(text, ngram_range=(1, 2)).fit_transform(text.lines()),
        lambda ours, theirs: ours.shape == theirs.shape and (ours != theirs).nnz == 0,
    )


def train_gensim(kind, source, settings):
    """In the peers' environment. A plain file goes to gensim's fastest mode."""
    import gzip

    from gensim import models

    if not isinstance(source, list) and source.suffix != ".gz":
        return getattr(models, kind)(corpus_file=str(source), **settings)
    lines = source if isinstance(source, list) else gzip.decompress(source.read_bytes()).decode().splitlines()
    sentences = lines if isinstance(lines[0], list) else list(map(str.split, lines))
    if kind == "Doc2Vec":
        sentences = [models.doc2vec.TaggedDocument(words, [at]) for at, words in enumerate(sentences)]
    return getattr(models, kind)(sentences, **settings)


def counts_of(vectors):
    return dict(zip(vectors.words, vectors.counts.tolist(), strict=True))


def beside_gensim(kind, ours, text, dim, fixture, **settings):
    """Training is random, so the answers that must be equal are the words, their counts and the shapes."""
    python, settings = fixture("peer_python"), {**GENSIM, "vector_size": dim, **settings}
    python.run(__import__, "gensim")

    def agree(model, theirs):
        if kind == "Doc2Vec":
            return model.document_vectors_.shape == theirs.dv.vectors.shape
        found = dict(zip(theirs.wv.index_to_key, theirs.wv.expandos["count"].tolist(), strict=True))
        return (counts_of(model.vectors_), model.dim) == (found, theirs.vector_size)

    return Contest(ours, "gensim", lambda: python.run(train_gensim, kind, text.source, settings), agree, python.clock)


def word2vec(text, dim, fixture):
    def ours():
        return skipvec.Word2Vec(dim=dim, **TRAINING).fit(text.source)

    return beside_gensim("Word2Vec", ours, text, dim, fixture, sg=1)


def fasttext(text, dim, fixture):
    def ours():
        model = skipvec.FastText(dim=dim, **TRAINING).fit(text.source)
        assert model.vectors_.matrix.size  # composed on first use, where gensim does that in training
        return model

    return beside_gensim("FastText", ours, text, dim, fixture, sg=1)


def doc2vec(text, dim, fixture):
    def ours():
        return skipvec.Doc2Vec(dim=dim, **TRAINING).fit(text.source)

    return beside_gensim("Doc2Vec", ours, text, dim, fixture, dm=0)


def glove(text, dim, fixture):
    settings = {"dim": dim, "epochs": 1, "min_count": 1}

    def peer():
        with tempfile.TemporaryDirectory() as folder:
            path = text.path if text.source == text.path else Path(folder, "text")
            if path != text.path:
                path.write_text("".join(" ".join(words) + "\n" for words in text.tokens()))
            peers.stanford_glove(path, Path(folder), **settings, as_text=False)
            return Path(folder, "words").read_text()

    def agree(model, words):
        return counts_of(model.vectors_) == {word: int(count) for word, count in map(str.split, words.splitlines())}

    ours = skipvec.GloVe(window=10, n_jobs=THREADS, **settings)
    return Contest(lambda: ours.fit(text.source), "Stanford GloVe", peer if peers.STANFORD_GLOVE else None, agree)


def average(text, dim, fixture):
    vectors = skipvec.WordVectors.random(dict.fromkeys(text.path.read_text().split()), dim, random_state=0)
    encoder = skipvec.AverageEncoder(vectors, n_jobs=THREADS).fit(["a"])
    peer = counter(text, vocabulary=vectors.words, dtype=np.float32).fit([])
    return Contest(
        lambda: encoder.transform(text.source),
        "scikit-learn",
        lambda: normalize(peer.transform(text.lines()), "l1", copy=False) @ vectors.matrix,
        lambda ours, theirs: ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=0, atol=1e-5),
    )


OPERATIONS = [skipgrams, coverage, counts, vectorizer, word2vec, fasttext, doc2vec, glove, average]
CASES = [(operation, kind) for operation in OPERATIONS for kind in (*INTERFACES, *SHAPES)]
CASES += [(operation, f"dim {dim}") for operation in OPERATIONS[4:] for dim in (50, 300, 512)]


@pytest.mark.parametrize(("operation", "kind"), CASES)
def test_input(race, text_of, request, operation, kind):
    dim = int(kind[4:]) if kind.startswith("dim") else 100
    ours, name, peer, agree, clock = operation(text_of(kind), dim, request.getfixturevalue)
    is_quick = kind == "tiny" or (name == "Polars" and kind != "ten times")
    found = race.ours(ours, rounds=15 if is_quick else 3)
    if peer is not None:
        assert agree(found, race.peer(name, peer, 15 if is_quick and operation is not glove else 1, clock))
