import gzip
import pickle
from collections import Counter

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import skipvec
from skipvec import AverageEncoder, Corpus, FastText, WordVectors
from skipvec.encoders import lookup
from skipvec.vectors.neighbours import unit_rows
from tests.reference.corpora import topic_sentences, zipf_sentences

WEIGHTINGS = ["mean", "idf", "sif", "usif"]
VECTORS = WordVectors([f"w{number}" for number in range(400)], np.random.default_rng(0).normal(0.3, 1, (400, 19)))
TRAIN = [" ".join(words) for words in zipf_sentences(500, 20, 450) if words]
TEST = [" ".join(words) for words in zipf_sentences(100, 20, 450, seed=1)]


def plain_numpy(weighting, train, test):
    sentences = [text.split() for text in train]
    counts = Counter(word for words in sentences for word in words)
    p = {word: counts[word] / counts.total() for word in VECTORS}
    if weighting == "usif":
        seen = [share for share in p.values() if share]
        alpha = np.mean(np.array(seen) > 1 - (1 - 1 / len(seen)) ** (counts.total() / len(train)))
        a = (1 - alpha) / (alpha * len(seen) / 2)
    weight = {
        "mean": lambda word: 1,
        "idf": lambda word: np.log(len(train) / (1 + sum(word in words for words in sentences))),
        "sif": lambda word: 1e-3 / (1e-3 + p[word]),
        "usif": lambda word: a / (max(p[word], min(seen)) + a / 2),
    }[weighting]
    weights = {word: weight(word) for word in VECTORS}

    def pool(text):
        words = [word for word in text.split() if word in VECTORS]
        if not words:
            return np.zeros(VECTORS.dim)
        rows = VECTORS[words] / (np.linalg.norm(VECTORS[words], axis=0) if weighting == "usif" else 1)
        return np.array([weights[word] for word in words]) @ rows / len(words)

    count = {"sif": 1, "usif": 5}.get(weighting, 0)
    _, values, components = (
        array[:count] for array in np.linalg.svd(np.array(list(map(pool, train))), full_matrices=False)
    )
    result = np.array(list(map(pool, test)))
    return result - (result @ components.T * values**2 / (values @ values or 1)) @ components


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_equals_plain_numpy(weighting, monkeypatch):
    monkeypatch.setattr(lookup, "_WORDS_IN_CHUNK", 300)
    encoder = AverageEncoder(VECTORS, weighting).fit(iter(TRAIN))
    np.testing.assert_allclose(encoder.transform(TEST), plain_numpy(weighting, TRAIN, TEST), atol=2e-4)
    np.testing.assert_array_equal(clone(encoder).fit_transform(iter(TRAIN)), encoder.transform(TRAIN))


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_a_vector_depends_on_neither_batch_nor_interface(weighting, write, tmp_path):
    encoder = AverageEncoder(VECTORS, weighting).fit(TRAIN)
    expected = encoder.transform(TEST)
    np.testing.assert_array_equal([encoder.transform([text])[0] for text in TEST], expected)
    for source in (write("\n".join(TEST) + "\n"), map(str.split, TEST)):
        np.testing.assert_array_equal(encoder.transform(source), expected)
    encoder.save(tmp_path / "encoder")
    for copy in (skipvec.load(tmp_path / "encoder"), pickle.loads(pickle.dumps(encoder))):
        np.testing.assert_array_equal(copy.transform(TEST), expected)
        assert copy.frequency_source_ == encoder.frequency_source_


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_empty_unknown_and_zero_give_zeros(weighting):
    vectors = WordVectors([*VECTORS, "zero"], np.vstack([VECTORS.matrix, np.zeros(19)]))
    encoder = AverageEncoder(vectors, weighting).fit([*TRAIN, "", "zero"])
    np.testing.assert_array_equal(encoder.transform(["", [], None, "unknown words", "zero"]), np.zeros((5, 19)))
    assert encoder.transform([]).shape == (0, 19)


@pytest.mark.parametrize("weighting", ["sif", "usif"])
@pytest.mark.parametrize("texts", [["w1 w2 w3"], ["w1 w2 w3", "w4 w5 w6"], ["w1", "w1"]])
def test_too_few_texts_warn_and_stay_finite(weighting, texts):
    with pytest.warns(UserWarning, match="too few"):
        result = AverageEncoder(VECTORS, weighting).fit_transform(texts)
    assert np.isfinite(result).all()
    assert result.any(axis=1).all()


def test_where_frequencies_come_from(write):
    counted = WordVectors(VECTORS.words, VECTORS.matrix, [3] + [1] * 399)
    counts = write("\ufeffWord;Count\r\nW0;1\r\nw0;1\r\n\r\nother;6\r\n", "counts.csv")
    for vectors, given, source, share in [
        (VECTORS, None, "fitted texts", 1 / 3),
        (counted, None, "vectors", 3 / 402),
        (counted, write("w0 w1 w1 w1 other\n"), "corpus", 1 / 5),
        (counted, counts, "counts given", 1 / 4),
        (counted, write("  2 w0\n3\tother\n", "uniq.txt"), "counts given", 2 / 5),
        (counted, skipvec.count_skipgrams(["w0 w1"], n=1), "counts given", 1 / 2),
        (counted, {"w0": 1, "other": 9}, "counts given", 1 / 10),
    ]:
        encoder = AverageEncoder(vectors, "sif", a=1, components=0, frequencies=given).fit(["w0 w1 w2"])
        assert (encoder.frequency_source_, encoder.weights_[0]) == (source, pytest.approx(1 / (1 + share)))
    with pytest.raises(ValueError, match="give frequencies= a corpus"):
        AverageEncoder(VECTORS, "idf", frequencies=counts).fit(TRAIN)


def test_text_is_tokenised_to_suit_the_vectors():
    cased = WordVectors(["Paris", "US", "us", "the", "The"], np.eye(5))
    encoder = AverageEncoder(cased, "sif", components=0, frequencies={"the": 1, "us": 1}).fit([])
    assert encoder.weights_[3] == encoder.weights_[4] < 0.01
    for repeats in (1, 100):
        found = AverageEncoder(cased).transform(["paris,", "US", "us", "THE"] * repeats)
        np.testing.assert_array_equal(found[:4], np.eye(5)[:4])
    spaced = WordVectors(["c++"], [[1]], tokenizer="whitespace")
    assert AverageEncoder(spaced).transform(["C++"]).tolist() == [[1]]
    with pytest.warns(UserWarning, match="most words"):
        AverageEncoder(VECTORS, tokenizer=list).transform(TEST)


def test_unseen_words_use_their_subwords():
    vectors = (
        FastText(dim=8, subsample=0).fit([[word * 3 for word in words] for words in topic_sentences(100)]).vectors_
    )
    for repeats in (1, 100):
        found = AverageEncoder(vectors).transform(["a1a1a1 b2b2x ж"] * repeats)[0]
        np.testing.assert_allclose(found, vectors[["a1a1a1", "b2b2x"]].mean(axis=0), atol=1e-6)


def test_mistakes():
    with pytest.raises(NotFittedError):
        AverageEncoder(VECTORS, "sif").transform(TEST)
    unfitted = AverageEncoder(VECTORS)
    unfitted.transform(TEST)
    with pytest.raises(NotFittedError):
        unfitted.set_params(weighting="sif").transform(TEST)
    with pytest.raises(TypeError, match="not one str"):
        AverageEncoder(VECTORS).transform("one sentence")
    with pytest.raises(TypeError, match="WordVectors"):
        AverageEncoder("glove.txt").fit(TRAIN)


@pytest.mark.parametrize("times", [1, 20_000])
@pytest.mark.parametrize("document", ["line", "block", "file"])
def test_a_small_file_gives_the_rows_of_its_documents(write, times, document):
    """Compressed, the longer text is a small file too."""
    corpus = Corpus(write(gzip.compress(("\ufeff" + "w0 W1\r\nw1\r\n\r\n" * times + "w0").encode())), document=document)
    encoder = AverageEncoder(WordVectors(["w0", "w1"], np.eye(2)))
    np.testing.assert_array_equal(encoder.transform(corpus), encoder.transform(iter(list(corpus))))


@pytest.mark.parametrize(
    ("train", "test", "fields", "score", "expected"),
    [
        ("stsbenchmark/sts-train.csv", "stsbenchmark/sts-test.csv", (5, 6), 4, (0.386, 0.596)),
        (
            "SICK/SICK_train.txt",
            "SICK/SICK_test_annotated.txt",
            ("sentence_A", "sentence_B"),
            "relatedness_score",
            (0.613, 0.681),
        ),
    ],
)
def test_known_correlations_of_glove(data, train, test, fields, score, expected, glove_and_counts):
    def column(name, field):
        return list(Corpus(data / "tasks" / name, field=field, quoted=False))

    vectors, counts = glove_and_counts
    for weighting, correlation in zip(("mean", "sif"), expected, strict=True):
        encoder = AverageEncoder(vectors, weighting, frequencies=counts).fit(
            [text for field in fields for text in column(train, field)]
        )
        left, right = (unit_rows(encoder.transform(column(test, field))) for field in fields)
        found = np.corrcoef((left * right).sum(axis=1), np.array(column(test, score), float))[0, 1]
        print(weighting, found)
        assert found == pytest.approx(correlation, abs=0.01)


@pytest.fixture(scope="module")
def glove_and_counts(data):
    counts = skipvec.count_skipgrams(data / "corpus/*.txt.xz", n=1)
    return WordVectors.load(data / "vectors/glove.6B.50d.top50k.txt.xz"), {
        word: count for (word,), count in counts.items()
    }


def test_typed_frequencies_meet_the_words_as_they_are_spelled():
    vectors = skipvec.WordVectors.random(["don't", "café", "paris", "york"], 4)
    typed = {"Don’t": 5, "don't": 1, "cafe\u0301": 3, "Paris": 1, "New York": 10}
    encoder = AverageEncoder(vectors, "sif", a=1, components=0, frequencies=typed).fit([])
    np.testing.assert_allclose(encoder.weights_, 1 / (1 + np.array([6, 3, 1, 0]) / 20), rtol=1e-6)


@pytest.mark.parametrize("content", ["\n", "zzz 1\n", "c 1e999\n"])
def test_unusable_frequencies_name_their_file(content, write):
    with pytest.raises(ValueError, match=r"counts\.txt"):
        AverageEncoder(skipvec.WordVectors.random(["c"], 2), "sif", frequencies=write(content, "counts.txt")).fit(["c"])


def test_every_width_with_every_instruction_set(simd_level, python):
    code = """
import numpy as np
from skipvec import _core
generator, rows = np.random.default_rng(0), np.array([2, 9, 0, 4, 2, 3], np.uint32)
for dim in [*range(1, 70), 208, 209, 300, 384, 385, 1000]:
    table, weights = generator.random((5, dim), np.float32), generator.random(5, np.float32)
    for scaled in (False, True):
        out, none = np.full((3, dim), np.nan, np.float32), np.empty(0, np.float32)
        pooling = _core.Pooling(table[:4], weights, none, none, scaled, scaled)
        assert pooling.pool(rows, np.array([0, 5, 6]), table[4:], out) == 5 and not out[0].any()
        some = table[[2, 0, 4, 2]]
        mean = weights[[2, 0, 4, 2]] @ some / 4 / (np.linalg.norm(some, axis=0) if scaled else 1)
        np.testing.assert_allclose(out[1], mean / (np.linalg.norm(mean) if scaled else 1), rtol=1e-5)
print(_core.SIMD_LEVEL)"""
    assert python(code, SKIPVEC_SIMD=simd_level).strip() == simd_level


def test_vectors_of_integers_take_documents_of_them():
    vectors = WordVectors([17, 4, 256], np.eye(3))
    encoder = AverageEncoder(vectors, "sif", a=1, components=0, frequencies={17: 1}).fit([[4]])
    np.testing.assert_array_equal(encoder.transform([[17, 4, 99], [], [256]]), [[0.25, 0.5, 0], [0, 0, 0], [0, 0, 1]])


@pytest.mark.parametrize("dim", [3, 37])
def test_a_very_long_document_keeps_its_precision(dim):
    vectors = WordVectors(["a", "b"], np.random.default_rng(0).uniform(0.1, 1, (2, dim)))
    (found,) = AverageEncoder(vectors).fit_transform(["a a b " * 500_000])
    np.testing.assert_allclose(found, (2 * vectors["a"] + vectors["b"]) / 3, rtol=5e-5)
