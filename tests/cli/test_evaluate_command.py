import json

import pytest

import skipvec
from tests.reference import tasks


@pytest.fixture
def table(write):
    return write("".join(json.dumps(row) + "\n" for row in tasks.labelled(80)), "topics.jsonl")


def test_the_command_equals_the_library(table, tmp_path, run):
    encoder = tasks.random_average("idf")
    encoder.vectors.save(tmp_path / "v.txt", "word2vec-binary")
    tasks.random_average().save(tmp_path / "saved")
    models = [f"v={tmp_path / 'v.txt'}", tmp_path / "saved", "binary", "nbsvm"]
    result = run(
        "evaluate", *models, "--weighting", "idf", "--classification", table, "-o", tmp_path / "r.md", "--json"
    )
    rows = json.loads(result.out)["rows"]
    assert [row["encoder"] for row in rows[::2]] == ["v idf", "saved", "binary", "nbsvm"]
    assert rows[0]["value"] == skipvec.evaluate(encoder, skipvec.Task.classification(table)).rows[0]["value"]
    assert "topics" in (tmp_path / "r.md").read_text()


@pytest.mark.filterwarnings("ignore:cr failed")
def test_a_failed_task_fails_the_command_after_the_rest_is_shown(table, tmp_path, run):
    result = run("evaluate", "binary", "-t", "CR", "--classification", table, "--data-dir", tmp_path)
    assert (result.status, "topics" in result.out, "skipvec datasets --download cr" in result.out) == (1, True, True)


def test_an_input_is_not_replaced(write, run):
    path = write("text,label\n", "a.csv")
    assert "one of the inputs" in run("evaluate", "binary", "--classification", path, "-o", path).err
