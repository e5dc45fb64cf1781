import functools

import fasttext
import gensim
import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

import skipvec
from benchmarks.conftest import THREADS
from skipvec import FastText, Word2Vec, WordVectors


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
    race.ours(lambda: WordVectors.load(tmp_path / "binary"), rounds=7)
    race.peer("gensim", lambda: KeyedVectors.load_word2vec_format(tmp_path / "binary", binary=True), rounds=7)
    race.time("own format", lambda: WordVectors.load(tmp_path / "own"), rounds=3)


def test_saving_text(race, vectors, tmp_path):
    race.ours(lambda: vectors.save(tmp_path / "ours", "word2vec"))
    race.peer("gensim", functools.partial(vectors.to_gensim().save_word2vec_format, str(tmp_path / "theirs")))


@pytest.mark.parametrize("dim", [100, 300], ids="dim {}".format)
def test_a_thousand_neighbour_queries(race, vectors, dim):
    ours = WordVectors(vectors.words, vectors.matrix[:, :dim])
    peer, words = ours.to_gensim(), ours.words[::100]
    found = race.ours(lambda: ours.most_similar(words))
    expected = race.peer("gensim", lambda: [peer.most_similar(word) for word in words], rounds=3)
    assert [pairs[0][0] for pairs in found] == [pairs[0][0] for pairs in expected]


@pytest.fixture(scope="module")
def glove(data):
    return WordVectors.load(data / "vectors/glove.6B.50d.top50k.txt.xz")


@pytest.mark.parametrize("query", ["most_similar", "analogy", "similarity"])
def test_a_thousand_single_queries(race, glove, query):
    peer, words = glove.to_gensim(), glove.words[::50]
    ours, theirs = {
        "most_similar": (glove.most_similar, peer.most_similar),
        "analogy": (
            lambda word: glove.analogy("man", "king", word),
            lambda word: peer.most_similar(["king", word], ["man"]),
        ),
        "similarity": (lambda word: glove.similarity("king", word), lambda word: peer.similarity("king", word)),
    }[query]
    race.ours(lambda: list(map(ours, words)))
    race.peer("gensim", lambda: list(map(theirs, words)), rounds=3)


def test_scoring_analogies(race, glove, data):
    path, peer = data / "words/questions-words.txt", glove.to_gensim()
    ours = race.ours(lambda: glove.score_analogies(path)).accuracy
    assert race.peer("gensim", lambda: peer.evaluate_word_analogies(path))[0] == pytest.approx(ours, abs=1e-3)


def test_scoring_similarity(race, glove, data, tmp_path):
    rows = [line.split("\t") for line in (data / "words/SimLex-999/SimLex-999.txt").read_text().splitlines()[1:]]
    path, peer = tmp_path / "simlex.tsv", glove.to_gensim()
    path.write_text("".join(f"{row[0]}\t{row[1]}\t{row[3]}\n" for row in rows))
    ours = race.ours(lambda: glove.score_similarity(path), rounds=5).spearman
    assert race.peer("gensim", lambda: peer.evaluate_word_pairs(path), rounds=5)[1][0] == pytest.approx(ours, abs=1e-3)


def test_loading_fasttext(race, text_of, tmp_path):
    path = tmp_path / "model.bin"
    FastText(epochs=1, buckets=500_000).fit(text_of("file").path).vectors_.save(path, "fasttext")
    race.ours(lambda: WordVectors.load(path)["unheard"])
    race.peer("gensim", lambda: load_facebook_vectors(str(path))["unheard"])
    race.peer("fastText", lambda: fasttext.load_model(str(path))["unheard"], rounds=3)


def test_saving_and_loading_a_model(race, text_of, tmp_path):
    path, settings = text_of("ten times").path, {"epochs": 1, "min_count": 1}
    ours, theirs = Word2Vec(**settings).fit(path), gensim.models.Word2Vec(**settings)
    theirs.build_vocab(corpus_file=str(path))

    def round_trip(model, load, saved):
        model.save(saved)
        return load(saved)

    race.ours(lambda: round_trip(ours, skipvec.load, tmp_path / "ours").vectors_["king"])
    race.peer("gensim", lambda: round_trip(theirs, type(theirs).load, str(tmp_path / "theirs")).wv["king"], rounds=3)
