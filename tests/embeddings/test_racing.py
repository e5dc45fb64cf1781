"""Two racing threads train copies of the frequent words' rows."""

import numpy as np
import pytest

from skipvec import Word2Vec, _core
from skipvec._core import Objective
from skipvec.embeddings.weights import padded_copy, zero_weights


def test_copies_give_back_what_they_learn():
    """At a tiny rate steps add up in any order. A thread that was held up, as on a busy machine, loses some."""
    words = 100
    ids = np.random.default_rng(0).integers(1, words, 1 << 19).astype(np.uint32)
    ends, counts = np.arange(4, len(ids) + 1, 4), np.array([10**15] + [1] * (words - 1))  # word 0 is every negative
    changes = []
    for team in (1, 2):
        inputs, outputs = zero_weights(words, 20), padded_copy(np.random.default_rng(1).random((words, 20), np.float32))
        native = _core.WindowModel(Objective.SKIPGRAM, inputs, outputs, counts, 0, 1, 0, 1)
        native.train(ids, ends, None, (1e-9, 1e-9), 0, team, lambda share: None, False)
        changes.append(inputs[1:] / 1e-9)
    assert np.abs(changes[1] - changes[0]).max() < 0.25 * np.abs(changes[0]).max()


@pytest.mark.parametrize("mode", ["skipgram", "cbow"])
def test_a_tiny_vocabulary_is_learnt_as_on_one_thread(mode):
    generator = np.random.default_rng(0)
    baskets = 4 * generator.integers(3, size=(8000, 16)) + generator.integers(4, size=(8000, 1))
    runs = (Word2Vec(mode, dim=16, epochs=8, n_jobs=team).fit(baskets) for team in (1, 2))
    plain, racing = (run.set_params(epochs=1, learning_rate=0).partial_fit(baskets).loss_[0] for run in runs)
    assert racing == pytest.approx(plain, rel=0.1)
