import json

import pytest

import skipvec
from skipvec.reproduction.preprocessing import authors_preprocessing
from skipvec.reproduction.workspace import Workspace
from tests.reference import tasks

SETTINGS = {"dim": 8, "epochs": 3, "folds": 2, "n_jobs": 1}


@pytest.fixture
def corpus(write):
    return write("\n".join(row["text"] for row in tasks.labelled(900, 3, seed=5)))


def test_the_authors_preprocessing():
    found = authors_preprocessing("Mr. Café won't re-sell; I'm sure he doesn't pay 3.50 for Bob's_car!")
    assert found == "mr. caf will not re sell ; i am sure he doesn not pay <num> . <num> for bob 's car !"


def test_an_interrupted_run_goes_on_to_the_same_result(corpus, tmp_path, monkeypatch):
    chosen = tasks.all_kinds(30)[1:3]
    whole = skipvec.reproduce(corpus, tmp_path / "whole", tasks=chosen, **SETTINGS)
    assert len({row["encoder"] for row in whole.rows}) == 15
    calls = []

    def interrupting(owner, method, at):
        def counted(*arguments, original=getattr(owner, method)):  # noqa: B008
            original(*arguments)
            calls.append(method)
            if calls.count(method) == at:
                raise KeyboardInterrupt

        monkeypatch.setattr(owner, method, counted)

    interrupting(skipvec.FastText, "save", 1)
    interrupting(Workspace, "keep", 12)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            skipvec.reproduce(corpus, tmp_path / "parts", tasks=chosen, **SETTINGS)
    resumed = skipvec.reproduce(corpus, tmp_path / "parts", tasks=chosen, **SETTINGS)
    assert [row | {"model": ""} for row in resumed.rows] == [row | {"model": ""} for row in whole.rows]
    assert (calls.count("save"), calls.count("keep")) == (3, 29)
    (tmp_path / "parts/sentences.txt").unlink()
    with pytest.raises(ValueError, match=r"another dim \(8, not 9\)"):
        skipvec.reproduce(corpus, tmp_path / "parts", tasks=chosen, **SETTINGS | {"dim": 9})
    with pytest.raises(FileExistsError, match="other files"):
        skipvec.reproduce(corpus, tmp_path, tasks=chosen, **SETTINGS)


def test_the_command_puts_the_published_values_beside_ours(data, tmp_path, run):
    glove = f"glove={data / 'vectors/glove.6B.50d.top50k.txt.xz'}"
    options = ["--dim", 16, "--epochs", 1, "-t", "sick", "--authors-preprocessing", "--vectors", glove, "--json"]
    result = run("reproduce", data / "corpus/news-bbc.txt.xz", "-o", tmp_path, *options)
    rows = {row["encoder"]: row for row in json.loads(result.out)["rows"][::4]}
    assert (rows["si-skip sif"]["published"], rows["glove sif"]["published"]) == (0.716, None)
    assert rows["binary"]["value"] == pytest.approx(rows["binary"]["published"], abs=0.02)
    assert rows["glove sif"]["value"] > rows["glove mean"]["value"] + 0.03
    assert "(0.716)" in (tmp_path / "report.html").read_text()
    assert (tmp_path / "figures/sick-scatter.pdf").exists()
