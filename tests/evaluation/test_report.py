import csv
import json
import re

import numpy as np
import pytest

import skipvec
from tests.reference import tasks

HOSTILE = "=1+<script>$a_{b|\x1b[0m"


@pytest.fixture(scope="module")
def report():
    encode = tasks.random_average().transform
    encoders = {
        "good": encode,
        HOSTILE: lambda texts: encode(texts)[:, ::-1] + 1e-3,
        "noise": lambda texts: np.random.default_rng(0).normal(size=(len(texts), 4)),
        "nbsvm": skipvec.NBSVM(),
    }
    return skipvec.evaluate(encoders, tasks.all_kinds(150), folds=3, analyses=True)


def saved(report, path):
    report.save(path)
    return path.read_text()


def test_significance_is_against_the_best_of_the_column(report):
    rows = [
        row for row in report.rows if (row["task"], row["protocol"], row["metric"]) == ("split", "cosine", "pearson")
    ]
    assert {row["best"] for row in rows} == {max(rows, key=lambda row: row["value"])["encoder"]}
    assert [row["p_value"] < 0.05 for row in rows] == [False, False, True]
    assert rows[2]["p_value"] == report.compare("noise", rows[2]["best"], "split")
    assert report.compare("nbsvm", "noise", "two") < 0.05


def test_json_and_csv_hold_every_row(report, tmp_path):
    assert json.loads(saved(report, tmp_path / "r.json"))["rows"] == report.rows
    rows = list(csv.DictReader(saved(report, tmp_path / "r.CSV").splitlines()))
    assert [float(row["value"]) for row in rows] == [row["value"] for row in report.rows]
    assert not any(cell.startswith("=") for row in rows for cell in row.values())


def test_names_stay_text_in_every_table(report, tmp_path):
    markdown, latex = saved(report, tmp_path / "r.md"), saved(report, tmp_path / "r.tex")
    assert r"=1+\<script\>\$a\_{b\|" in markdown
    assert r"=1+\textless{}script\textgreater{}\$a\_\{b\textbar{}" in latex
    for text in (markdown, latex, str(report)):
        assert "\x1b" not in text
        assert f"{100 * report.rows[0]['value']:.1f}" in text


def test_the_page_is_self_contained_and_shaded(report, tmp_path):
    page = saved(report, tmp_path / "r.html")
    assert "<script" not in page
    assert re.findall(r'(?:src|href)="(.{10})', page) == ["data:image"] * len(report.figures()) != []
    assert re.search(r'<th>good</th><td class="(best|tied)"', page)
    assert '<th>noise</th><td class=""' in page


def test_figures_are_saved(report, tmp_path):
    report.save_figures(tmp_path / "new", "svg")
    assert {"split-scatter", "pairs-overlap", "two-map", "three-purity"} < {p.stem for p in tmp_path.glob("new/*.svg")}
    with pytest.raises(ValueError, match="suffix"):
        report.save(tmp_path / "r.txt")
