"""One HTML page that needs no other file and runs no script."""

import base64
import html
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from skipvec.evaluation.report.figures import Drawing
from skipvec.evaluation.report.rows import Record
from skipvec.evaluation.report.tables import Cell, Table
from skipvec.runtime.terminal import printable
from skipvec.storage.figures import picture

_DPI = 180
_PIXELS_IN_INCH = 96
_LONGEST_QUOTE = 220
_METHODS = {
    "cosine": "the cosine of the two vectors, with no training.",
    "regression": "ridge regression on u * v and |u - v| of the vectors scaled to length 1.",
    "threshold": "the cut in the cosine that is most accurate on the training pairs.",
    "logistic": "logistic regression on u * v and |u - v| of the vectors scaled to length 1.",
    "svm": "a linear SVM with squared hinge loss, one class against the rest.",
    "classifier": "a whole classifier, fitted on each training split with its own settings.",
}


def as_page(
    title: str,
    notes: Sequence[str],
    failures: Sequence[str],
    tables: Sequence[Table],
    more_tables: Sequence[Table],
    drawings: Sequence[Drawing],
    rows: Sequence[Record],
    analyses: Sequence[Record],
) -> str:
    """`more_tables` are folded away."""
    numbers = itertools.count(1)
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        _tag("title", title),
        f"<style>{Path(__file__).with_name('page.css').read_text()}</style>",
        _tag("h1", title),
        *(_tag("p", note) for note in notes),
        *(_tag("p", failure, ' class="failed"') for failure in failures),
        *(_table(next(numbers), table) for table in tables),
        "<details><summary>More tables</summary>",
        *(_table(next(numbers), table) for table in more_tables),
        "</details>",
        _tag("h2", "Analyses") if drawings else "",
        *(_figure(number, drawing) for number, drawing in enumerate(drawings, 1)),
        *_neighbours(analyses),
        *_method(rows),
        "</html>\n",
    ]
    return "\n".join(parts)


def _text(text: object) -> str:
    return html.escape(printable(str(text)))


def _tag(name: str, text: object, attributes: str = "") -> str:
    return f"<{name}{attributes}>{_text(text)}</{name}>"


def _table(number: int, table: Table) -> str:
    def cell(one: Cell) -> str:
        published = f" <small>({one.published})</small>" if one.published else ""
        return f'<td class="{one.shade}" title="{_text(one.detail)}">{one.text or "&ndash;"}{published}</td>'

    groups = "".join(f'<th colspan="{span}">{_tag("span", group)}</th>' for group, span in table.column_groups())
    head = f"<tr><td></td>{groups}</tr>" if groups else ""
    head += f"<tr><td></td>{''.join(_tag('th', name) for _, name in table.columns)}</tr>"
    blocks = (
        "\n".join(f"<tr>{_tag('th', label)}{''.join(map(cell, cells))}</tr>" for label, cells in block)
        for block in table.blocks
    )
    caption = f"<b>Table {number}. {_text(table.title)}.</b> {_text(table.note('shaded are'))}"
    body = "".join(f"<tbody>{block}</tbody>" for block in blocks)
    return (
        f'<figure><figcaption>{caption}</figcaption><div class="wide"><table><thead>{head}</thead>{body}</table></div>'
        "</figure>"
    )


def _figure(number: int, drawing: Drawing) -> str:
    content = base64.b64encode(picture(drawing.figure, ".png", _DPI)).decode()
    width = round(drawing.figure.get_figwidth() * _PIXELS_IN_INCH)
    return (
        f'<figure><img width="{width}" alt="{_text(drawing.name)}" src="data:image/png;base64,{content}">'
        f"<figcaption><b>Figure {number}.</b> {_text(drawing.caption)}</figcaption></figure>"
    )


def _prose_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    head = "".join(_tag("th", name) for name in header)
    body = "\n".join(f"<tr>{_tag('th', label)}{''.join(_tag('td', c) for c in cells)}</tr>" for label, *cells in rows)
    table = f'<table class="prose"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    return f'<figure class="wide">{table}</figure>'


def _neighbours(analyses: Sequence[Record]) -> Iterator[str]:
    def quoted(text: str) -> str:
        return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"

    studied = [record for record in analyses if "neighbours" in record]
    if studied:
        yield _tag("h2", "Nearest neighbours")
    for task, records in itertools.groupby(studied, lambda record: record["task"]):
        own = list(records)
        for number, example in enumerate(own[0]["neighbours"]):
            yield f"<p>{_text(task)}: {_tag('i', quoted(example['text']))}</p>"
            yield _prose_table(
                ["", "nearest", "next"],
                (
                    [one["encoder"], *(quoted(text) for text, _ in one["neighbours"][number]["neighbours"])]
                    for one in own
                ),
            )


def _method(rows: Sequence[Record]) -> Iterator[str]:
    def distinct(*fields: str) -> list[tuple[object, ...]]:
        return list(dict.fromkeys(tuple(row[field] or "" for field in fields) for row in rows))

    yield _tag("h2", "Method")
    yield _prose_table(["protocol", ""], ((name, _METHODS[str(name)]) for (name,) in distinct("protocol")))
    tuned_on = {row["task"]: row["tuned_on"] for row in rows if row["tuned_on"] and row["protocol"] != "threshold"}
    yield _prose_table(
        ["task", "scored on", "items", "penalty tuned on"],
        ((task, split, f"{n:,}", tuned_on.get(task, "")) for task, split, n in distinct("task", "split", "n")),
    )
    yield _prose_table(["encoder", "fitting", "model"], distinct("encoder", "fitting", "model"))
    yield _tag("p", f"Seed {rows[0]['seed']}; {rows[0]['versions']}. Point at a score for its confidence interval.")
