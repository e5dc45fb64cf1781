import numpy as np
import pytest
from scipy import stats

from skipvec import evaluation
from skipvec.evaluation.statistics import estimate


def test_williams_gives_the_value_of_r():
    assert evaluation.williams_test(0.65, 0.55, 0.3, 50, "greater") == pytest.approx((0.816078, 0.209286), abs=1e-6)
    assert evaluation.williams_test(0.55, 0.65, 0.3, 50) == pytest.approx((-0.816078, 0.418572), abs=1e-6)
    assert evaluation.williams_test(0.5, 0.5, 1, 50).p_value == 1


def test_mcnemar_is_the_binomial_test_of_the_disagreements():
    first, second = np.random.default_rng(0).random((2, 300)) < [[0.8], [0.7]]
    wanted = stats.binomtest(np.sum(first & ~second), np.sum(first != second)).pvalue
    assert evaluation.mcnemar_test(first, second).p_value == pytest.approx(wanted)
    assert evaluation.mcnemar_test(first, first).p_value == 1


def test_intervals_equal_scipys():
    gold, noise = np.random.default_rng(0).normal(size=(2, 80))
    assert estimate("pearson", gold, gold + noise, None, 0)[1:] == pytest.approx(
        stats.pearsonr(gold, gold + noise).confidence_interval()
    )
    right = int(np.sum((gold > 0) == (gold + noise > 0)))
    assert estimate("accuracy", gold > 0, gold + noise > 0, None, 0)[1:] == pytest.approx(
        stats.binomtest(right, 80).proportion_ci(method="wilson")
    )


def test_analyses_on_small_examples():
    assert evaluation.word_overlap(["A b c", ""], ["a x", ""]).tolist() == [0.4, 0]
    assert evaluation.purity([0, 0, 0, 1, 1], list("aabbc")) == 0.6
    assert evaluation.paraphrase_ratio([0.3, 0.35, 1.0], [True, False, True]) == [
        {"low": 0.3, "high": 0.4, "pairs": 2, "ratio": 0.5},
        {"low": 0.9, "high": 1.0, "pairs": 1, "ratio": 1.0},
    ]
    bands = evaluation.band_correlations([1, 2, 2.5, 3, 4, 5], [1, 2, 4, 3, 5, 5])
    assert [bands[name] for name in ("low", "middle", "high")] == pytest.approx([1, -1, 0])


def test_clusters_maps_and_neighbours_find_planted_groups():
    labels = np.arange(90) % 3
    vectors = np.eye(60)[labels] + np.random.default_rng(0).normal(0, 0.02, (90, 60))
    assert evaluation.purity_curve(vectors, labels, [1, 3]) == pytest.approx({1: 1 / 3, 3: 1})
    points = evaluation.tsne_map(vectors)
    assert (labels[np.linalg.norm(points[:, None] - points, axis=2).argsort()[:, 1]] == labels).all()
    texts = [f"{label} {at % 30}" for at, label in enumerate(labels)]
    (found,) = evaluation.nearest_sentences(vectors, texts, [4], top=9)
    assert sorted(text for text, _ in found["neighbours"]) == sorted({t for t in texts if t[0] == "1"} - {texts[4]})
