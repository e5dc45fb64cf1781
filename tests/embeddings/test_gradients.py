"""The kernels' steps against finite differences of the losses."""

import numpy as np
import pytest

from skipvec import GloVe, _core
from skipvec._core import Objective
from skipvec.embeddings.weights import padded_copy
from tests.reference import training as reference
from tests.reference.corpora import zipf_sentences

RATE = 1e-3  # small, so that each step sees nearly the starting weights
NOISE = 0  # the one word frequent enough to be drawn as a negative


def random_matrix(rows, dim, seed):
    return (np.random.default_rng(seed).normal(size=(rows, dim)) * dim**-0.25).astype(np.float32).astype(float)


def step(objective, sentence, negative, arrays, subwords=None, window=1):
    """One epoch on one sentence. Returns the total loss, and the change of each array over the rate."""
    inputs, outputs, *documents = padded = [padded_copy(array) for array in arrays]
    counts = np.array([10**15] + [1] * (len(outputs) - 1))
    model = _core.WindowModel(objective, inputs, outputs, counts, window, negative, 0, 1, arrays[0].shape[1])
    if subwords:
        model.use_subwords(np.concatenate(subwords).astype(np.uint32), np.cumsum([0, *map(len, subwords)]))
    ids, ends = np.array(sentence, np.uint32), np.array([len(sentence)])
    loss, _ = model.train(ids, ends, documents[0] if documents else None, (RATE, RATE), 0, 1, lambda share: None, False)
    assert not any(new[:, old.shape[1] :].any() for new, old in zip(padded, arrays, strict=True))
    return loss, [(new[:, : old.shape[1]] - old) / RATE for new, old in zip(padded, arrays, strict=True)]


def assert_descends(change, loss, array, factor=1):
    gradient = reference.numerical_gradient(loss, array) * factor
    assert np.abs(gradient).max() > 0.01
    np.testing.assert_allclose(change, -gradient, atol=0.05 * np.abs(gradient).max())


def neighbours(sentence, at):
    return sentence[max(0, at - 1) : at] + sentence[at + 1 : at + 2]


@pytest.mark.parametrize(("dim", "negative"), [(1, 1), (7, 5), (16, 6), (50, 2), (130, 12)])
def test_skipgram(dim, negative):
    sentence = [1, 2, 1, NOISE, 3, 3]  # repeated rows, and a target that is also the negative
    inputs, outputs = random_matrix(4, dim, 1), random_matrix(4, dim, 2)

    def loss():
        pairs = [(word, centre) for at, centre in enumerate(sentence) for word in neighbours(sentence, at)]
        return sum(
            reference.prediction_loss(inputs[word], outputs, centre, [NOISE] * negative) for word, centre in pairs
        )

    total, changes = step(Objective.SKIPGRAM, sentence, negative, [inputs, outputs])
    assert total == pytest.approx(loss(), rel=0.1)
    assert_descends(changes[0], loss, inputs)
    assert_descends(changes[1], loss, outputs)


@pytest.mark.parametrize("length", range(2, 24))
def test_skipgram_with_every_size_of_context(length):
    """A window of a million is almost never drawn narrower than the sentence."""
    inputs, outputs = random_matrix(length + 1, 3, 1), random_matrix(length + 1, 3, 2)
    sentence = list(range(1, length + 1))

    def loss():
        scores = inputs[1:] @ outputs[1:].T
        return (
            np.logaddexp(0, -scores)[~np.eye(length, dtype=bool)].sum()
            + (length - 1) * np.logaddexp(0, inputs[1:] @ outputs[NOISE]).sum()
        )

    _, changes = step(Objective.SKIPGRAM, sentence, 1, [inputs, outputs], window=10**6)
    assert_descends(changes[0], loss, inputs)


@pytest.mark.parametrize("dim", [5, 140])
def test_cbow_gives_each_context_word_the_undivided_gradient(dim):
    sentence = [1, 2, 3, 4, 5]
    inputs, outputs = random_matrix(6, dim, 1), random_matrix(6, dim, 2)

    def loss():
        means = [inputs[[word for word in sentence if word != centre]].mean(axis=0) for centre in sentence]
        return sum(
            reference.prediction_loss(mean, outputs, centre, [NOISE] * 7)
            for mean, centre in zip(means, sentence, strict=True)
        )

    _, changes = step(Objective.CBOW, sentence, 7, [inputs, outputs], window=10**6)
    assert_descends(changes[0], loss, inputs, factor=4)
    assert_descends(changes[1], loss, outputs)


@pytest.mark.parametrize("objective", [Objective.SKIPGRAM, Objective.CBOW])
def test_subword_rows_each_get_the_undivided_gradient(objective):
    sentence, subwords = [1, 2], [[0, 3, 4], [1, 4, 4], [2, 4, 5]]
    inputs, outputs = random_matrix(6, 20, 1), random_matrix(3, 20, 2)

    def loss():
        return sum(
            reference.prediction_loss(inputs[subwords[3 - centre]].mean(axis=0), outputs, centre, [NOISE] * 2)
            for centre in sentence
        )

    _, changes = step(objective, sentence, 2, [inputs, outputs], subwords)
    assert_descends(changes[0], loss, inputs, factor=3)
    assert_descends(changes[1], loss, outputs)


def test_words_that_threads_keep_composed_lose_no_update():
    """With one row to each word, subword training must equal plain training."""
    ids = np.array([int(word[1:]) for sentence in zipf_sentences(100, 40, 50) for word in sentence], np.uint32)
    results = []
    for with_subwords in (False, True):
        inputs, outputs = padded_copy(random_matrix(50, 8, 1)), padded_copy(random_matrix(50, 8, 2))
        model = _core.WindowModel(Objective.SKIPGRAM, inputs, outputs, np.ones(50, np.int64), 3, 2, 0, 1)
        if with_subwords:
            model.use_subwords(np.arange(50, dtype=np.uint32), np.arange(51))
        model.train(ids, np.array([len(ids)]), None, (1e-4, 1e-4), 0, 1, lambda share: None, False)
        results.append(inputs[:, :8] - random_matrix(50, 8, 1))
    np.testing.assert_allclose(results[1], results[0], atol=0.01 * np.abs(results[0]).max())


@pytest.mark.parametrize("objective", [Objective.DM, Objective.DBOW, Objective.DBOW_WORDS])
def test_documents(objective):
    sentence = [1, 2]
    inputs, outputs, documents = random_matrix(3, 20, 1), random_matrix(3, 20, 2), random_matrix(1, 20, 3)

    def loss():
        def hiddens(other):
            if objective == Objective.DM:
                return [(documents[0] + other) / 2]
            return [documents[0], other] if objective == Objective.DBOW_WORDS else [documents[0]]

        return sum(
            reference.prediction_loss(hidden, outputs, centre, [NOISE] * 3)
            for centre in sentence
            for hidden in hiddens(inputs[3 - centre])
        )

    _, changes = step(objective, sentence, 3, [inputs, outputs, documents])
    assert_descends(changes[2], loss, documents, factor=2 if objective == Objective.DM else 1)
    assert_descends(changes[1], loss, outputs)
    assert changes[0].any() == (objective != Objective.DBOW)


def glove_loss(cells, words, sides, biases, x_max):
    rows = np.array([[words.index(word) for word in pair] for pair in cells])
    counts = np.array(list(cells.values()))
    errors = (
        (sides[0, rows[:, 0]] * sides[1, rows[:, 1]]).sum(axis=1)
        + biases[0, rows[:, 0], 0]
        + biases[1, rows[:, 1], 0]
        - np.log(counts)
    )
    return 0.5 * np.minimum(1, (counts / x_max) ** 0.75) @ errors**2


def test_glove_loss_and_step():
    """Counts far below x_max make the steps, those of the biases too, small enough to add up like a gradient."""
    sentences, x_max = zipf_sentences(60, 12, 40), 1e7
    cells = reference.cooccurrences(sentences, 4)
    settings = {"dim": 3, "window": 4, "min_count": 1, "epochs": 1, "x_max": x_max, "random_state": 0}
    start = GloVe(learning_rate=0, **settings).fit(sentences)._fitted
    after = GloVe(learning_rate=1, **settings).fit(sentences)._fitted
    sides = start.weights["sides"].astype(float)

    def loss():
        return glove_loss(cells, start.vectors.words, sides, np.zeros((2, len(start.vectors), 1)), x_max)

    assert start.losses[0] * len(cells) == pytest.approx(loss(), rel=0.01)
    gradient = reference.numerical_gradient(loss, sides)
    np.testing.assert_allclose(after.weights["sides"] - sides, -gradient, atol=0.02 * np.abs(gradient).max())
