"""Writes the timings into docs/speed.md and its chart. Benchmarks that did not run keep their rows."""

import re
from pathlib import Path
from typing import NamedTuple

from skipvec.storage.figures import new_figure, picture

PAGE = Path(__file__).parent.parent / "docs/speed.md"
CHART = PAGE.parent / "plots/speed.png"
_HEAD = """# Speed on every kind of input

`make benchmarks` writes this page. [Benchmarks](benchmarks.md) gives the method and the machine.

![How many times as fast as its peer skipvec is, for each operation and kind of input](plots/speed.png)

| Benchmark | skipvec (s) | Peer | Peer (s) | Times as fast | Notes |
| --- | ---: | --- | ---: | ---: | --- |
"""


class Result(NamedTuple):
    """`seconds` has the median of each contender; `peers` names those that did the same work as "skipvec"."""

    module: str
    name: str
    seconds: dict
    peers: set
    figures: dict


def publish(results):
    """Each result is a name, skipvec's seconds, the seconds of each peer, and other figures."""
    lines = PAGE.read_text().removeprefix(_HEAD).splitlines() if PAGE.exists() else []
    rows = {cells[0]: cells for cells in ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)}
    for _, name, seconds, names, figures in results:
        ours, peers = seconds["skipvec"], {peer: seconds[peer] for peer in names}
        fastest = min(peers, key=peers.get, default=None)
        beside = [fastest, f"{peers[fastest]:.3g}", f"{peers[fastest] / ours:.1f}"] if fastest else [""] * 3
        notes = "; ".join(f"{key} {value}" for key, value in figures.items())
        title = re.sub(r"\[(.*)\]", r": \1", name).replace("_", " ").replace("-", ", ")
        rows[title] = [title, f"{ours:.3g}", *beside, notes]
    PAGE.write_text(_HEAD + "".join(f"| {' | '.join(cells)} |\n" for cells in rows.values()))
    _draw(
        {title.removeprefix("input: "): float(row[4]) for title, row in rows.items() if row[4] and "input: " in title}
    )


def _draw(ratios):
    operations = {}
    for title, ratio in ratios.items():
        operation, kind = title.split(", ", 1)
        operations.setdefault(operation, {})[kind] = ratio
    if not operations:
        return
    figure, (panel,) = new_figure(1, size=(7.5, 0.42 * len(operations) + 0.9))
    for place, found in enumerate(operations.values()):
        panel.scatter(list(found.values()), [place] * len(found), color="#0072B2", alpha=0.6, linewidths=0)
        worst = min(found, key=found.get)
        panel.annotate(
            worst, (found[worst], place), (-7, 0), textcoords="offset points", ha="right", va="center", size=8
        )
    panel.axvline(1, color="0.4", linewidth=1)
    panel.set_yticks(range(len(operations)), operations)
    panel.set(xscale="log", xlabel="times as fast as the peer; a dot for each kind of input, the worst named")
    panel.set_xlim(left=min(0.8, min(ratios.values()) / 3))
    panel.xaxis.set_major_formatter("{x:g}x")
    panel.invert_yaxis()
    CHART.write_bytes(picture(figure, ".png"))
