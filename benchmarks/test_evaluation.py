import joblib
import numpy as np
import pytest

import skipvec
from benchmarks.conftest import THREADS
from skipvec.evaluation import analyses, load_task, statistics
from skipvec.evaluation.suite import load_tasks
from tests.reference import evaluation


@pytest.fixture(scope="module")
def encoder(wikipedia, prepared):
    path = prepared("skipgram-300", lambda path: skipvec.Word2Vec(dim=300).fit(wikipedia).vectors_.save(path))
    return skipvec.AverageEncoder(skipvec.load(path), n_jobs=THREADS)


def test_all_fourteen_tasks(race, encoder, data):
    """Both sides read the files and encode the texts with skipvec; the script's models are scikit-learn's."""
    report = race.ours(lambda: skipvec.evaluate(encoder, data_dir=data, n_jobs=THREADS))
    trained = [row for row in report.rows[::2] if row["protocol"] not in ("cosine", "threshold")]

    def script():
        with joblib.parallel_config("threading"):  # liblinear releases the GIL, and threads copy no features
            return [evaluation.score(task, encoder.transform, n_jobs=THREADS) for task in load_tasks(None, data)[0]]

    gaps = 100 * (np.array([row["value"] for row in trained]) - race.peer("GridSearchCV", script))
    race.note(**{"points from the peer's scores:": f"{gaps.min():+.2f} to {gaps.max():+.2f}"})


@pytest.mark.parametrize("name", ["word_overlap", "purity_curve", "tsne_map", "nearest_sentences", "statistics"])
def test_analysis(race, encoder, data, name):
    """On STS-B's pairs or 2,000 TREC questions. Where scikit-learn or SciPy does the work, there is no peer."""
    pairs, questions = load_task("stsb", data), load_task("trec", data)
    texts, labels = questions.texts[0][:2000], questions.targets[:2000]
    matrix, overlaps = encoder.fit_transform(texts), analyses.word_overlap(*pairs.texts)
    calls = {
        "word_overlap": lambda: analyses.word_overlap(*pairs.texts),
        "purity_curve": lambda: analyses.purity_curve(matrix, labels, range(10, 101, 10)),
        "tsne_map": lambda: analyses.tsne_map(matrix),
        "nearest_sentences": lambda: analyses.nearest_sentences(matrix, texts, range(2000)),
        "statistics": lambda: (
            analyses.band_correlations(pairs.targets, overlaps),
            analyses.paraphrase_ratio(overlaps, pairs.targets > 3),
            statistics.mcnemar_test(overlaps > 0.5, pairs.targets > 3),
            statistics.williams_test(0.7, 0.6, 0.8, len(pairs)),
        ),
    }
    race.ours(calls[name])


@pytest.mark.parametrize("suffix", [".html", ".csv"])
def test_saving_a_report(race, encoder, data, tmp_path, suffix):
    report = skipvec.evaluate(encoder, ["stsb", "msrp", "trec"], data_dir=data, analyses=True)
    race.ours(lambda: report.save(tmp_path / f"report{suffix}"))
