import joblib
import numpy as np
import pytest

import skipvec
from benchmarks.conftest import THREADS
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
