"""What every trainer must do."""

import functools
import math
import os
import pickle
import threading

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import skipvec
from skipvec import Doc2Vec, FastText, GloVe, Word2Vec, WordVectors
from tests.reference.corpora import topic_purity, topic_sentences

SENTENCES = topic_sentences(strays=0.1)  # GloVe learns nothing about pairs that never occur
MODELS = {
    "skipgram": Word2Vec(subsample=0),
    "cbow": Word2Vec("cbow", subsample=0),
    "fasttext": FastText(subsample=0),
    "fasttext-cbow": FastText("cbow", subsample=0),
    "glove": GloVe(),
    "dm": Doc2Vec("dm", subsample=0),
    "dbow-words": Doc2Vec("dbow", train_words=True, subsample=0),
}


@pytest.fixture(params=MODELS)
def model(request):
    return clone(MODELS[request.param]).set_params(dim=20, epochs=4, n_jobs=1, random_state=0)


def matrix(model, source=SENTENCES, **settings):
    return clone(model).set_params(**settings).fit(source).vectors_.matrix


@pytest.mark.parametrize("n_jobs", [1, 64])
def test_learns_and_reports_each_epochs_loss(model, n_jobs):
    model.set_params(epochs=15, n_jobs=n_jobs).fit(SENTENCES)
    assert topic_purity(model.vectors_) > 0.95
    assert len(model.loss_) == 15
    assert 0 < model.loss_[-1] < model.loss_[0]


def test_every_kind_of_source_trains_the_same(model, write):
    class SelfIterator:
        def __init__(self):
            self.rest = iter(SENTENCES)

        def __iter__(self):
            return self

        def __next__(self):
            return next(self.rest)

    lines = [" ".join(sentence) for sentence in SENTENCES]
    expected = matrix(model)
    for source in (lines, iter(SENTENCES), map(str.split, lines), SelfIterator(), write("\n".join(lines))):
        np.testing.assert_array_equal(matrix(model, source), expected)
    assert not np.array_equal(matrix(model, random_state=1), expected)


def test_a_seed_repeats_across_processes(python):
    code = (
        "import skipvec, zlib; text = [f'w{i % 50} x{i % 7} y{i % 11}' for i in range(3850)]\n"
        "for kind in (skipvec.Word2Vec, skipvec.FastText, skipvec.GloVe):\n"
        "    vectors = kind(n_jobs=1, random_state=3).fit(text).vectors_\n"
        "    print(vectors.words, zlib.crc32(vectors.matrix))"
    )
    assert python(code, PYTHONHASHSEED="1") == python(code, PYTHONHASHSEED="2")


def test_starting_weights_do_not_depend_on_threads(model):
    start = matrix(model, learning_rate=0)
    assert start.any(axis=1).all()
    for n_jobs in (2, 12):
        np.testing.assert_array_equal(matrix(model, learning_rate=0, n_jobs=n_jobs), start)


def test_the_end_of_a_long_sentence_is_trained(model):
    text = [[f"f{number % 20}" for number in range(10_000)] + ["x", "y"] * 500]
    row = clone(model).fit(text).vectors_.index("x")
    assert np.abs(matrix(model, text)[row] - matrix(model, text, learning_rate=0)[row]).max() > 0.01


def test_save_load_and_pickle(model, tmp_path):
    model.fit(SENTENCES).save(tmp_path / "model")
    for copy in (skipvec.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert (type(copy), copy.loss_, copy.dim, copy.vectors_.words) == (
            type(model),
            model.loss_,
            20,
            model.vectors_.words,
        )
        np.testing.assert_array_equal(copy.vectors_.matrix, model.vectors_.matrix)
        np.testing.assert_array_equal(copy.vectors_.counts, model.vectors_.counts)
    np.testing.assert_array_equal(WordVectors.load(tmp_path / "model", limit=3).matrix, model.vectors_.matrix[:3])


def test_resuming_a_checkpoint_equals_an_uninterrupted_run(model, tmp_path):
    def stop_after_two(model):
        if len(model.loss_) == 2:
            raise StopIteration

    clone(model).fit(SENTENCES, callback=stop_after_two, checkpoint=tmp_path / "half")
    loaded = skipvec.load(tmp_path / "half").set_params(n_jobs=1)
    assert len(loaded.loss_) == 2
    with pytest.raises(ValueError, match="same text"):
        loaded.resume(SENTENCES[::-1])
    with pytest.raises(ValueError, match="window was"):
        skipvec.load(tmp_path / "half").set_params(window=2).resume(SENTENCES)
    np.testing.assert_array_equal(loaded.resume(SENTENCES).vectors_.matrix, model.fit(SENTENCES).vectors_.matrix)
    assert loaded.loss_ == model.loss_


def test_vectors_taken_in_a_callback_stay_as_they_were(model):
    taken = []
    model.fit(SENTENCES, callback=lambda model: taken.append((model.vectors_, model.vectors_["a0"].copy())))
    assert len({first.tobytes() for _, first in taken}) == 4
    assert all(np.array_equal(vectors["a0"], first) for vectors, first in taken)


def test_starts_from_given_vectors(model):
    given = WordVectors(["a0", "unrelated"], np.random.default_rng(0).normal(size=(2, 20)))
    model.set_params(initial_vectors=given, learning_rate=0).fit(SENTENCES)
    np.testing.assert_allclose(model.vectors_["a0"], given["a0"], atol=1e-6)
    with pytest.raises(ValueError, match="have dim 20"):
        model.set_params(dim=5).fit(SENTENCES)


def test_errors_reach_the_caller_and_leave_nothing(model, tmp_path):
    def failing_text():
        yield from SENTENCES[:99]
        raise ZeroDivisionError

    threads = threading.active_count()
    model.set_params(n_jobs=4, temp_dir=tmp_path)
    with pytest.raises(ZeroDivisionError):
        model.fit(failing_text())
    with pytest.raises(TypeError, match="None"):
        model.fit([["a", None]])
    with pytest.raises(NotFittedError):
        model.save(tmp_path / "model")
    with pytest.raises(ZeroDivisionError):
        model.fit(SENTENCES, callback=lambda model: 1 / 0)
    assert (threading.active_count(), os.listdir(tmp_path)) == (threads, [])


@pytest.mark.parametrize("rate", [50, 1e30])
def test_divergence_gives_finite_vectors_or_names_the_rate(model, rate):
    try:
        outcome = np.isfinite(matrix(model, learning_rate=rate)).all()
    except ValueError as error:
        outcome = "learning_rate" in str(error)
    assert outcome


def test_text_with_nothing_to_learn(model):
    with pytest.raises(ValueError, match="has no words"):
        model.fit(["", "..."])
    with pytest.raises(ValueError, match="min_count"):
        model.fit(["the cat", "a dog"])
    if not isinstance(model, Doc2Vec):
        with pytest.raises(ValueError, match="two words"):
            model.fit(["one", "word"] * 10)


def test_unwritable_temp_dir(model, tmp_path):
    with pytest.raises(OSError, match="temp_dir="):
        model.set_params(temp_dir=tmp_path / "missing").fit(SENTENCES)


@pytest.mark.parametrize(
    "make",
    [
        *(
            functools.partial(Word2Vec, **{name: 0})
            for name in ("mode", "dim", "window", "negative", "epochs", "n_jobs", "tokenizer")
        ),
        functools.partial(Word2Vec, learning_rate=math.nan),
        functools.partial(Word2Vec, dim=10**6),
        functools.partial(Word2Vec, subsample=-1),
        functools.partial(FastText, max_n=2),
        functools.partial(GloVe, memory="lots"),
        functools.partial(Doc2Vec, mode="cbow"),
    ],
)
def test_bad_settings_are_named(make):
    with pytest.raises(ValueError, match=next(iter(make.keywords))):
        make().fit(SENTENCES)
