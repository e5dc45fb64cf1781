"""Calls from several threads and from forked workers, on shared objects, give the results of single calls."""

import functools
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

import skipvec
from tests.reference import tasks
from tests.reference.corpora import zipf_sentences

TEXTS = [" ".join(words) + " Été" for words in zipf_sentences(1000, 30, 300)]
SMALL = {"dim": 8, "epochs": 1, "random_state": 0, "n_jobs": 1}


@functools.cache
def calls():
    vectors = skipvec.FastText(**SMALL).fit(TEXTS).vectors_
    encoder = skipvec.AverageEncoder(vectors, "sif", n_jobs=2).fit(TEXTS)
    doc2vec = skipvec.Doc2Vec(**SMALL).fit(TEXTS).set_params(n_jobs=2)
    labels = np.arange(len(TEXTS)) % 2
    vectorizer = skipvec.SkipgramVectorizer(ngram_range=(1, 2), n_jobs=2)
    classifier, task = make_pipeline(vectorizer, skipvec.NBSVM()).fit(TEXTS, labels), tasks.all_kinds(40)[0]
    return {
        "tokenizer": lambda: [skipvec.Tokenizer()(text) for text in TEXTS],
        "coverage": lambda: skipvec.coverage(TEXTS[:500], TEXTS[500:], k=2, n=3, n_jobs=2).covered,
        "counts": lambda: skipvec.count_skipgrams(TEXTS, n=3, k=1, memory="200KB", n_jobs=2).most_common(50),
        "word2vec": lambda: skipvec.Word2Vec(**SMALL).fit(TEXTS).loss_,
        "glove": lambda: skipvec.GloVe(**SMALL).fit(TEXTS).loss_,
        "neighbours": lambda: vectors.most_similar("été"),
        "average": lambda: [encoder.transform(TEXTS).tolist(), encoder.transform(TEXTS[:2]).tolist()],
        "inference": lambda: doc2vec.transform(TEXTS).tolist(),
        "predict": lambda: classifier.decision_function(TEXTS).tolist(),
        "nbsvm": lambda: skipvec.NBSVM().fit(vectorizer.transform(TEXTS), labels).coef_.tolist(),
        "evaluate": lambda: skipvec.evaluate(tasks.random_average(), task, n_jobs=2).rows,
    }


def call(name):
    return calls()[name]()


def test_threads():
    names = [name for name in calls() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(call, names))
    alone = {name: call(name) for name in calls()}
    assert [name for name, result in zip(names, together, strict=True) if result != alone[name]] == []


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_workers():
    alone = list(map(call, calls()))
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(call, calls()).get(timeout=200) == alone


def test_saves_and_loads_of_one_folder(tmp_path):
    def save_and_load(size):
        skipvec.WordVectors(map(str, range(size)), np.full((size, 2), size)).save(tmp_path)
        found = skipvec.load(tmp_path)
        return (found.matrix == len(found)).all()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(save_and_load, range(1, 40)))
