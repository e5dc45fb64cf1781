"""docs/speed.md and the chart of the README, from docs/results/speed.csv."""

import re
import textwrap
import time
from typing import NamedTuple

from benchmarks.pages.parts import BLUE, DOCS, Chart, merge_rows, table, this_version, write
from skipvec._core import SIMD_LEVEL
from skipvec.storage.figures import new_figure

DATA = DOCS / "results/speed.csv"
PAGES = [DOCS / "speed.md", DOCS / "benchmarks.md"]
_SMALL_LEAD = 2
_QUICK = "headlines"
_INTERFACES = ("gzip", "JSONL", "Parquet", "strings", "token lists")
_GROUPED_BY_CASE = ("input", "command")  # tests whose first parameter names the operation
# An area is a module's name without "test_". Any other comes after these, under its own name.
_AREAS = {
    "coverage": "Coverage",
    "counts": "Counts and features",
    "collocations": "Collocations",
    "phrases": "Phrases",
    "decontamination": "Decontamination",
    "deduplication": "Deduplication",
    "training": "Training",
    "seeds": "Seeded training",
    "baskets": "Baskets",
    "vectors": "Vector files and queries",
    "sentences": "Sentence vectors and NBSVM",
    "search": "Search",
    "pretrained": "Pretrained tables",
    "classifiers": "Classifiers",
    "evaluation": "Evaluation",
    "neural": "Neural encoders",
    "text": "Reading and tokenising",
    "formats": "Formats of records",
    "files": "Compressed files",
    "commands": "Commands",
    "inputs": "Kinds of input",
    "interfaces": "Interfaces",
    "glove_memory": "Memory of GloVe",
}


class Headline(NamedTuple):
    """`full` is the area, benchmark and case of the run on `input`; `quick` is its smaller test in headlines.py."""

    work: str
    input: str
    full: tuple[str, str, str]
    quick: str | None = None


HEADLINES = [
    Headline("Coverage", "57M words, k = 4, n = 3", ("coverage", "coverage", "")),
    Headline("Counting", "2-skip trigrams of 20M words", ("counts", "counting", ""), "counting"),
    Headline(
        "Decontaminating", "3 benchmarks in 1 GB of JSONL", ("decontamination", "decontaminate", ""), "decontaminate"
    ),
    Headline("Deduplicating", "25M words of JSONL", ("deduplication", "deduplicate", "articles"), "deduplicate"),
    Headline("Skip-gram", "20M words, dim 100", ("training", "word2vec", "skipgram"), "skipgram"),
    Headline("CBOW", "20M words, dim 100", ("training", "word2vec", "cbow"), "cbow"),
    Headline("Subword vectors", "20M words, dim 100", ("training", "subword skipgram", "5 epochs"), "subwords"),
    Headline("Sentence vectors", "SIF, 200,000 sentences", ("sentences", "sif", "")),
    Headline("Classifier", "bigram NBSVM on IMDB", ("sentences", "imdb nbsvm", "")),
]


class Measurement(NamedTuple):
    """`seconds` has the median of each contender; `peers` names those that did the same work as "skipvec"."""

    module: str
    test: str
    about: str
    seconds: dict
    peers: set
    figures: dict


def publish(measurements):
    """Put them in the data file, where the benchmarks that did not run keep their rows, and remake the pages."""
    stamp = {**this_version(), "simd": SIMD_LEVEL, "date": time.strftime("%Y-%m-%dT%H:%M", time.gmtime())}
    rows = merge_rows(DATA, [_row(one) | stamp for one in measurements], ("area", "benchmark", "case"))
    write(PAGES, parts_of(rows), chart_of(rows))


def _row(measurement):
    others = dict(measurement.seconds)
    ours, peer = others.pop("skipvec"), min(measurement.peers, key=others.get, default="")
    theirs = others.pop(peer, None)
    figures = sorted(measurement.figures.items(), key=lambda figure: "quality" not in figure[0])
    notes = [f"{name.rstrip(':').replace('_mb', ' MB')}: {_plain(value)}" for name, value in figures]
    name, _, case = measurement.test.removeprefix("test_").removesuffix("]").partition("[")
    name, case = name.replace("_", " "), case.replace("-", ", ")
    if name in _GROUPED_BY_CASE:
        name, _, case = case.partition(", ")
    return {
        "area": measurement.module.removeprefix("test_"),
        "benchmark": name,
        "case": case,
        "seconds": _seconds(ours),
        "peer": peer,
        "peer_seconds": _seconds(theirs) if peer else "",
        "ratio": f"{theirs / ours:.1f}" if peer else "",
        "notes": "; ".join([*notes, *(f"{other} {_seconds(seconds)} s" for other, seconds in others.items())]),
        "about": " ".join(measurement.about.partition("\n\n")[0].split()),
    }


def _seconds(value):
    return f"{value:.3g}" if value < 100 else f"{value:.0f}"


def _plain(value):
    if isinstance(value, dict):
        return ", ".join(f"{name} {_plain(item)}" for name, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_plain, value))
    return f"{value:,}" if isinstance(value, int) else f"{value:g}" if isinstance(value, float) else str(value)


def parts_of(rows):
    """The Markdown for each marked stretch of the pages."""
    order = list(dict.fromkeys([*_AREAS, *(row["area"] for row in rows)]))
    benchmarks = _grouped(sorted(rows, key=lambda row: order.index(row["area"])), "area", "benchmark")
    full = {key: cases for key, cases in benchmarks.items() if key[0] != _QUICK}
    raced = {key: [row for row in cases if row["peer"]] for key, cases in full.items()}
    return {
        "headlines": _headline_table(rows),
        "quality": _quality_table(rows),
        "comparisons": _comparison_table({key: cases for key, cases in raced.items() if cases}),
        "unraced": _listed(key for key, cases in raced.items() if not cases),
        "small leads": _small_leads(row for cases in raced.values() for row in cases),
        "interfaces": _interface_table(row for row in rows if row["area"] == "interfaces"),
        "seeds": _seeds_table(row for row in rows if row["area"] == "seeds"),
        "defaults": _defaults_table(
            row for row in rows if row["area"] == "defaults" and "grid" not in row["benchmark"]
        ),
        "grids": _grid_table(row for row in rows if "grid" in row["benchmark"]),
    }


def chart_of(rows):
    bars = [
        (work, given, float(row["ratio"]), row["peer"], row["version"] if _is_old(row) else "")
        for work, given, row in _headlines(rows)
    ]
    return Chart(DOCS / "plots/speed.png", _draw, bars)


def _grouped(rows, *columns):
    groups = {}
    for row in rows:
        groups.setdefault(tuple(row[name] for name in columns), []).append(row)
    return groups


def _headlines(rows):
    """For each: the work, its input, and the newer of its full run and its quick one."""
    found = {(row["area"], row["benchmark"], row["case"]): row for row in rows if row["peer"]}
    for work, given, full, quick in HEADLINES:
        runs = [found[key] for key in (full, (_QUICK, quick, "")) if key in found]
        row = max(runs, key=lambda run: run["date"])
        yield work, row["about"].rstrip(".") if row["area"] == _QUICK else given, row


def _is_old(row):
    return (row["version"], row["python"]) == ("0.1.0", "3.11")


def _marked(text, *rows):
    return text + " †" * any(map(_is_old, rows))


def _title(area):
    return _AREAS.get(area, area.replace("_", " ").capitalize())


def _name(row):
    return ": ".join(filter(None, (row["benchmark"], row["case"])))


def _headline_table(rows):
    lines = [
        [
            _marked(work, row),
            given,
            row["simd"],
            f"{row['seconds']} s",
            row["peer"],
            f"{row['peer_seconds']} s",
            row["ratio"],
        ]
        for work, given, row in _headlines(rows)
    ]
    return table(["Work", "Input", "SIMD", "skipvec", "Peer", "Its time", "Times as fast"], lines, {0, 1, 2, 4})


def _quality_table(rows):
    """Of the runs that score both tools' word vectors."""
    lines = []
    for row in rows:
        ours, theirs = (
            re.search(rf"(?:^|; ){re.escape(tool)} quality: (-?[\d.]+), (-?[\d.]+), (-?[\d.]+)(?:;|$)", row["notes"])
            for tool in ("skipvec", row["peer"])
        )
        if ours and theirs and row["area"] in ("training", _QUICK):
            scores = (f"{float(a):.3f} ({float(b):.3f})" for a, b in zip(ours.groups(), theirs.groups(), strict=True))
            name = f"{row['benchmark']}: {row['about'].rstrip('.')}" if row["area"] == _QUICK else _name(row)
            lines.append([_marked(name, row), row["peer"], *scores])
    return table(["Benchmark", "Peer", "Analogies", "WordSim-353", "SimLex-999"], lines, {0, 1})


def _comparison_table(benchmarks):
    lines, last_area = [], None
    for (area, name), cases in benchmarks.items():
        ratios = sorted((row["ratio"] for row in cases), key=float)
        peers = ", ".join(dict.fromkeys(row["peer"] for row in cases))
        span = " to ".join(dict.fromkeys([ratios[0], ratios[-1]]))
        lines.append([f"**{_title(area)}**" * (area != last_area), _marked(name, *cases), peers, span])
        last_area = area
    return table(["Area", "Benchmark", "Peer", "Times as fast"], lines, {0, 1, 2})


def _listed(benchmarks):
    names = {}
    for area, name in benchmarks:
        names.setdefault(area, []).append(name)
    items = (f"- {_title(area)}: {'; '.join(own)}." for area, own in names.items())
    return "\n".join(textwrap.fill(item, 120, subsequent_indent="  ") for item in items)


def _small_leads(rows):
    slow = sorted((row for row in rows if float(row["ratio"]) < _SMALL_LEAD), key=lambda row: float(row["ratio"]))
    lines = [[_title(row["area"]), _marked(_name(row), row), row["peer"], row["ratio"]] for row in slow]
    return table(["Area", "Case", "Peer", "Times as fast"], lines, {0, 1, 2})


def _defaults_table(rows):
    lines = [[_marked(_name(row), row), row["seconds"], row["notes"].removeprefix("skipvec quality: ")] for row in rows]
    return table(["Setting", "Seconds", "Quality"], lines, {0, 2})


def _notes(row):
    return dict(note.split(": ", 1) for note in row["notes"].split("; ") if ": " in note)


def _seeds_table(rows):
    figures = "slowdown", "skipvec quality", "racing quality"
    lines = [[_name(row), row["seconds"], *(_notes(row)[name] for name in figures)] for row in rows]
    return table(["Training", "Seconds", "Times racing's", "Quality", "Racing's quality"], lines, {0, 3, 4})


def _interface_table(rows):
    lines = []
    for row in rows:
        seconds = {name: float(value) for name, value in re.findall(r"(?:^|; )([^:;]+) ([\d.e-]+) s", row["notes"])}
        others = [f"{seconds[name] / float(row['seconds']):.1f}" for name in _INTERFACES]
        growth = _notes(row)["growth"], _notes(row)["added MB"].replace(", ", " to ")
        lines.append([row["case"], row["seconds"], *others, f"{seconds.get('command', 0) or ''}", *growth])
    return table(["Job", "Seconds", *_INTERFACES, "Command, seconds", "Growth", "MB"], lines, {0})


def _grid_table(rows):
    lines = [[row["case"], *(_notes(row)[name] for name in ("automatic", "worst", "best", "at"))] for row in rows]
    return table(["Model and text", "Automatic", "Worst of the grid", "Best of the grid", "At"], lines, {0, 4})


def _draw(bars):
    figure, (panel,) = new_figure(1, size=(7.6, 0.44 * len(bars) + 0.95))
    longest = max(ratio for _, _, ratio, _, _ in bars)
    panel.barh(range(len(bars)), [ratio for _, _, ratio, _, _ in bars], height=0.62, color=BLUE)
    for place, (work, given, ratio, peer, release) in enumerate(bars):
        beside = {"textcoords": "offset points", "va": "center"}
        panel.annotate(work + " †" * bool(release), (0, place), (-7, 5), ha="right", size=10.5, **beside)
        panel.annotate(given, (0, place), (-7, -7), ha="right", size=8, color="0.4", **beside)
        label = panel.annotate(f"{ratio:.1f}×", (ratio, place), (5, 0), size=11, weight="bold", **beside)
        panel.annotate(peer, (1, 0.5), (5, 0), xycoords=label, size=9.5, color="0.3", **beside)
    panel.set(xlim=(0, 1.3 * longest), ylim=(len(bars) - 0.5, -0.6))
    panel.set_axis_off()
    panel.set_title("Times as fast as the fastest peer that was tried", loc="left", size=12, weight="bold")
    releases = ", ".join(dict.fromkeys(filter(None, (release for *_, release in bars))))
    note = "Whole calls on two cores, with the same input and settings." + f"  † Release {releases}." * bool(releases)
    panel.annotate(note, (0, 0), (0, -14), xycoords="axes fraction", textcoords="offset points", size=8, color="0.4")
    return figure
