"""The values in the paper's tables 2, 5 and 7.

In published.csv a column is a task with a protocol, or with the k of k-means. A cell is the main metric, and after a
slash F1. Two F1 values of table 2 that are plain misprints are left out.
"""

import csv
from collections.abc import Mapping
from pathlib import Path

from skipvec.evaluation.report.report import Report
from skipvec.evaluation.report.rows import column_of

_PLACE_IN_CELL = {"pearson": 0, "accuracy": 0, "f1": 1}


def add_published(report: Report, names_in_paper: Mapping[str, str]) -> None:
    """Give each row, and each record of purities, the field `published`."""
    lines = Path(__file__).with_name("published.csv").read_text().splitlines()
    table = {row["encoder"]: row for row in csv.DictReader(lines)}

    def value(encoder: str, column: str, place: int | None) -> float | None:
        cell = table.get(names_in_paper[encoder], {}).get(column, "")
        values = dict(enumerate(filter(None, cell.split("/"))))
        return float(values[place]) if place is not None and place in values else None

    for row in report.rows:
        column = f"{row['task']} {column_of(row['protocol'])}"
        row["published"] = value(row["encoder"], column, _PLACE_IN_CELL.get(row["metric"]))
    for record in report.analyses:
        if "purity" in record:
            record["published"] = {
                str(k): value(record["encoder"], f"{record['task']} {k}", 0) for k, _ in record["purity"]
            }
