"""Damages good files at random. Whatever results, a reader gives a result or a plain error.

SKIPVEC_FUZZ_ROUNDS makes the run longer; checks/sanitize.sh runs it under the sanitizers.
"""

import contextlib
import gzip
import json
import os
import pickle
import random

import numpy as np
import pytest

import skipvec
from tests.reference import tasks
from tests.reference import tokenizer as reference

ROUNDS = int(os.environ.get("SKIPVEC_FUZZ_ROUNDS", "100"))
PIECES = [
    b"\0",
    b"\xff",
    b"\n",
    b"\r",
    b" ",
    b"\t",
    b'"',
    b",",
    b"-",
    b"1e999",
    b"nan",
    b"99999999999999",
    b"null",
    b"[]",
]
PIECES += [
    b"\xff\xff\xff\x7f",
    b"\xff" * 8,
    b"\0" * 8,
    b"\xed\xa0\x80",
    *(text.encode() for text in "\ufeff\u0301’。日."),
]
TEXT = "Mr. O’Neil's café\u0301 costs 3.50… 日本語。Ελληνικά, \U0001f600 U.S. re-use!\r\n\nSecond line.\n" * 3
ROWS = tasks.scored(8)
TABLE = "sentence1,sentence2,score,label\n" + "".join(
    '"{sentence1}",{sentence2},{score},{label}\n'.format(**r) for r in ROWS
)

pytestmark = pytest.mark.filterwarnings("ignore")


def mutations(content, rounds=ROUNDS):
    generator = random.Random(0)
    for _ in range(rounds):
        damaged = bytearray(content)
        for _ in range(generator.randint(1, 4)):
            # Headers decide the most, so half of all changes go near the start.
            at = generator.randrange(min(len(damaged), generator.choice([130, 1 << 30])) + 1)
            piece = generator.choice([*PIECES, generator.randbytes(1), b"", damaged[at // 2 : at]])
            damaged[at : at + generator.choice([0, 1, len(piece), len(piece), 9, 1 << 30 if at % 7 == 0 else 2])] = (
                piece
            )
        yield bytes(damaged)


def fuzz(path, read, rounds=ROUNDS):
    read(path)
    content = path.read_bytes()
    for damaged in mutations(content, rounds):
        path.unlink()  # an earlier result may still map the file
        path.write_bytes(damaged)
        with contextlib.suppress(ValueError, FileNotFoundError):
            read(path)
    path.unlink()
    path.write_bytes(content)


def trained(kind, **settings):
    return kind(dim=4, min_count=1, epochs=1, n_jobs=1, random_state=0, **settings).fit([TEXT])


def use_vectors(vectors):
    skipvec.AverageEncoder(vectors).transform(["second café lines"])
    vectors.most_similar(vectors.words[0])


def test_the_tokenizer_follows_its_rules_on_damaged_text():
    for damaged in mutations(TEXT.encode()):
        text = damaged.decode(errors="replace")
        assert skipvec.Tokenizer().sentences(text) == reference.sentences(text), text


@pytest.mark.parametrize(
    ("name", "content"), [("a.txt", TEXT.encode()), ("a.gz", gzip.compress(TEXT.encode(), mtime=0))]
)
@pytest.mark.parametrize("errors", ["strict", "replace"])
def test_text(name, content, errors, write):
    fuzz(write(content, name), lambda path: skipvec.count_skipgrams(skipvec.Corpus(path, errors=errors), n=2, k=1))


@pytest.mark.parametrize("form", ["word2vec", "word2vec-binary", "glove", "fasttext"])
def test_vector_files(form, tmp_path):
    trained(skipvec.FastText, buckets=20).vectors_.save(tmp_path / "vectors", form)
    fuzz(tmp_path / "vectors", lambda path: use_vectors(skipvec.WordVectors.load(path)))


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", TABLE), ("a.tsv", TABLE.replace(",", "\t")), ("a.jsonl", "\n".join(map(json.dumps, ROWS)))],
)
def test_tables(name, content, write):
    from skipvec.neural import Pairs

    for read in (skipvec.Task.similarity, Pairs.read, lambda path: list(skipvec.Corpus(path, field="sentence1"))):
        fuzz(write(content, name), read)


def test_word_lists(write):
    vectors = skipvec.WordVectors.random(list("abcd"), 3)
    fuzz(write("w1,w2,score\na,b,1.5\nc,d,2\na,d,3\n"), vectors.score_similarity)
    fuzz(write(": one\na b c d\nb c d a\n"), vectors.score_analogies)
    fuzz(write("a 10\nb 4\nc 1\n"), lambda path: skipvec.AverageEncoder(vectors, "usif", frequencies=path).fit(["a b"]))


def test_pickled_arrays(write):
    from skipvec.neural.published.pickles import read_arrays

    fuzz(write(pickle.dumps([np.eye(2), np.ones(3, np.float32)], 2), "a.pickle"), read_arrays)


MODELS = {
    "subwords": (lambda: trained(skipvec.FastText, buckets=20), lambda model: use_vectors(model.vectors_)),
    "doc2vec": (lambda: trained(skipvec.Doc2Vec, mode="dm"), lambda model: model.transform([TEXT], epochs=1)),
    "average": (
        lambda: tasks.random_average("usif").fit([r["sentence1"] for r in tasks.scored(30)]),
        lambda model: model.transform([TEXT]),
    ),
    "counts": (
        lambda: skipvec.count_skipgrams([TEXT], n=3, k=1),
        lambda counts: (counts.most_common(), counts["a", "b", "c"]),
    ),
    "vectorizer": (
        lambda: skipvec.SkipgramVectorizer(ngram_range=(1, 2)).fit([TEXT]),
        lambda model: (model.transform([TEXT]), model.vocabulary_),
    ),
    "nbsvm": (lambda: skipvec.NBSVM().fit(np.eye(4), [0, 1, 0, 1]), lambda model: model.predict(np.eye(4))),
}


@pytest.mark.parametrize("kind", MODELS)
def test_model_folders(kind, tmp_path):
    make, use = MODELS[kind]
    make().save(tmp_path)
    for part in sorted(tmp_path.iterdir()):
        fuzz(part, lambda _: use(skipvec.load(tmp_path)), ROUNDS // 2)
