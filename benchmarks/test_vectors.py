import functools

import numpy as np
import pytest
from gensim.models import KeyedVectors

from benchmarks.conftest import THREADS
from skipvec import WordVectors


@pytest.fixture(scope="module")
def vectors():
    return WordVectors(
        [f"word{number}" for number in range(100_000)], np.random.default_rng(0).normal(0, 0.4, (100_000, 300))
    )


@pytest.mark.parametrize("digits", ["%.5g", "%.6f", "%.9g"])
def test_loading_text(race, vectors, prepared, digits):
    def write(path):
        row = "%s " + " ".join([digits] * 300) + "\n"
        with path.open("w") as file:
            file.write("100000 300\n")
            file.writelines(
                row % (word, *values.tolist()) for word, values in zip(vectors.words, vectors.matrix, strict=True)
            )

    path = prepared(f"vectors{digits[1:]}.txt", write)
    ours = race.ours(lambda: WordVectors.load(path, n_jobs=THREADS), rounds=5)
    assert np.array_equal(race.peer("gensim", lambda: KeyedVectors.load_word2vec_format(path)).vectors, ours.matrix)


def test_loading_binary(race, vectors, tmp_path):
    vectors.save(tmp_path / "binary", "word2vec-binary")
    vectors.save(tmp_path / "own")
    race.ours(lambda: WordVectors.load(tmp_path / "binary"))
    race.peer("gensim", lambda: KeyedVectors.load_word2vec_format(tmp_path / "binary", binary=True), rounds=3)
    race.time("own format", lambda: WordVectors.load(tmp_path / "own"), rounds=3)


def test_saving_text(race, vectors, tmp_path):
    race.ours(lambda: vectors.save(tmp_path / "ours", "word2vec"))
    race.peer("gensim", functools.partial(vectors.to_gensim().save_word2vec_format, str(tmp_path / "theirs")))


@pytest.mark.parametrize("dim", [100, 300])
def test_a_thousand_neighbour_queries(race, vectors, dim):
    ours = WordVectors(vectors.words, vectors.matrix[:, :dim])
    peer, words = ours.to_gensim(), ours.words[::100]
    found = race.ours(lambda: ours.most_similar(words))
    expected = race.peer("gensim", lambda: [peer.most_similar(word) for word in words], rounds=3)
    assert [pairs[0][0] for pairs in found] == [pairs[0][0] for pairs in expected]
