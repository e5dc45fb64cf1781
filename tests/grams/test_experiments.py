import json
import random

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from skipvec import Corpus, coverage, coverage_by_document, coverage_by_size, skips_or_data
from tests.reference import grams as reference
from tests.reference.corpora import zipf_sentences

TRAIN, TEST = zipf_sentences(3000, 30, 300), zipf_sentences(100, 30, 300, seed=1)


def test_listed_grams_have_their_smallest_skip():
    result = coverage(["a x b c"], ["a b c d", "a b"], k=1, n=2)
    assert list(result.grams()) == [(("a", "b"), 2, 1), (("b", "c"), 1, 0), (("c", "d"), 1, None)]
    assert [len(list(result.grams(covered))) for covered in (True, False)] == [2, 1]


def test_curves_rise_to_the_whole_texts_coverage():
    rows = coverage_by_size(iter(TRAIN), TEST, k=2).rows
    for n in (2, 3):
        for whole in coverage(TRAIN, TEST, 2, n).by_skip:
            curve = [row for row in rows if (row["n"], row["k"]) == (n, whole.k)]
            assert (curve[-1]["ratio"], curve[-1]["type_ratio"], curve[-1]["words"]) == (
                whole.ratio,
                whole.type_ratio,
                sum(map(len, TRAIN)),
            )
            assert (np.diff([row["ratio"] for row in curve]) > 0).all()
            assert [row["words"] for row in curve] == pytest.approx(
                curve[-1]["words"] / 2.0 ** np.arange(7, -1, -1), rel=0.1
            )


def test_samples_depend_on_the_seed_alone(write):
    shuffled = random.Random(0).sample(TRAIN, len(TRAIN))
    paths = [write("\n".join(map(" ".join, shuffled[at::3])), f"{at}.txt") for at in range(3)]
    assert (
        coverage_by_size(paths, TEST, n_jobs=3)
        == coverage_by_size(TRAIN, TEST, n_jobs=1)
        != coverage_by_size(TRAIN, TEST, random_state=1)
    )


def test_a_sample_covers_as_much_as_any_random_sample_of_its_size():
    ours = np.mean(
        [coverage_by_size(TRAIN, TEST, 1, 3, sizes=[9000], random_state=seed).rows[1]["ratio"] for seed in range(10)]
    )
    drawn = np.mean([coverage(random.Random(seed).sample(TRAIN, 600), TEST, 1, 3).ratio for seed in range(10)])
    assert ours == pytest.approx(drawn, abs=0.01)


def test_one_endless_sentence_is_sampled_in_pieces():
    rows = coverage_by_size([[word for sentence in TRAIN for word in sentence]], TEST, 0, 2, sizes=[5000]).rows
    assert 4500 < rows[0]["words"] <= 5000


def test_skips_or_data():
    result = skips_or_data(TRAIN, TEST, k=2, n=3)
    assert "more than 1.00x" in str(result)
    assert not result.rows[-1]["reached"]
    for row in (row for row in result.rows if row["reached"]):
        below, enough = coverage_by_size(TRAIN, TEST, 0, 3, sizes=[row["words_needed"] - 1, row["words_needed"]]).rows
        assert below["ratio"] < row["ratio"] <= enough["ratio"]
    assert result.rows[0]["factor"] > 1.5


def test_documents_and_domains():
    other = [{"name": f"d{at}", "text": [word.replace("w2", "x") for word in words]} for at, words in enumerate(TEST)]
    result = coverage_by_document(
        TRAIN, {"same": iter(TEST), "other": Corpus(other, field="text", id="name")}, k=1, n=2
    )
    same, rest = ([row for row in result.documents if row["domain"] == name] for name in ("same", "other"))
    assert [row["id"] for row in same] == [at for at, words in enumerate(TEST) if len(words) > 1]
    assert rest[3]["id"] == f"d{same[3]['id']}"
    for row in same[:5]:
        assert row["ratios"] == [np.divide(*reference.coverage(TRAIN, [TEST[row["id"]]], 2, k)[:2]) for k in (0, 1)]
    assert result.rows[1]["ratio"] == coverage(TRAIN, TEST, 1, 2).ratio
    auc = roc_auc_score([1] * len(same) + [0] * len(rest), [row["ratios"][1] for row in same + rest])
    assert (result.rows[1]["separation"], result.rows[3]["separation"]) == pytest.approx((0.5, auc))


@pytest.mark.parametrize("experiment", [coverage_by_size, skips_or_data, coverage_by_document])
def test_tables_json_and_plots(experiment, tmp_path):
    result = experiment(TRAIN, {"$a^$": TEST} if experiment is coverage_by_document else TEST)
    result.save(tmp_path / "result.json")
    result.save(tmp_path / "result.png")
    assert json.loads((tmp_path / "result.json").read_text())["rows"] == result.rows
    assert (tmp_path / "result.png").read_bytes().startswith(b"\x89PNG")
    assert len(str(result).splitlines()) > 5
