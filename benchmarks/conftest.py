"""Fixtures for timing skipvec beside its peers. `make benchmarks` runs them all; docs/benchmarks.md gives the method."""

import json
import lzma
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pytest

import skipvec

THREADS = 2
os.environ["POLARS_MAX_THREADS"] = str(THREADS)
_notes = []


def pytest_configure():
    if {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"} & set(os.environ):
        raise pytest.UsageError("unset OPENBLAS_CORETYPE and OPENBLAS_L2_SIZE: they slow the peers down")


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("skipvec beside its peers")
    for note in _notes:
        terminalreporter.write_line(note)


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("SKIPVEC_DATA"):
        pytest.skip("set SKIPVEC_DATA to the folder of real data sets")
    return Path(os.environ["SKIPVEC_DATA"])


@pytest.fixture(scope="session")
def prepared(request):
    """prepared(name, write) is the path of an input that write(path) makes once, and later runs reuse."""
    folder = Path(os.environ.get("SKIPVEC_BENCHMARK_FILES") or request.config.cache.mkdir("benchmark-files"))

    def prepare(name, write):
        if not (folder / name).exists():
            write(folder / f"draft-{name}")
            (folder / f"draft-{name}").rename(folder / name)
            os.sync()
        return folder / name

    return prepare


@pytest.fixture(scope="session")
def raw_text(data, prepared):
    """raw_text(name, ...) is a plain file of those corpora, one after another."""

    def join(*names):
        texts = (lzma.decompress((data / "corpus" / f"{name}.txt.xz").read_bytes()) for name in names)
        return prepared("+".join(names) + ".txt", lambda path: path.write_bytes(b"".join(texts)))

    return join


@pytest.fixture(scope="session")
def train_text(raw_text):
    """57M words."""
    return raw_text("wikipedia", "news-us", "novels", "reviews-movies", "reviews-products", "news-reuters")


@pytest.fixture(scope="session")
def test_text(raw_text, prepared):
    """200k words."""
    return prepared(
        "test.txt", lambda path: path.write_bytes(raw_text("news-bbc").read_bytes()[:1_180_000].rpartition(b"\n")[0])
    )


@pytest.fixture(scope="session")
def wikipedia(raw_text, prepared):
    """20M words, tokenised, a sentence to a line, so that every tool reads the same words."""

    def write(path):
        tokenizer = skipvec.Tokenizer()
        with path.open("w") as file:
            file.writelines(
                " ".join(words) + "\n"
                for line in skipvec.Corpus(raw_text("wikipedia"))
                for words in tokenizer.sentences(line)
            )

    return prepared("wikipedia-sentences.txt", write)


class Race:
    """Times whole calls. The median of a contender's runs counts."""

    def __init__(self, benchmark, name):
        self._benchmark, self._name = benchmark, name
        self.seconds = {}

    def ours(self, call, rounds=3):
        """The run that pytest-benchmark records. Returns the call's result."""
        return self._benchmark.pedantic(lambda: self.time("skipvec", call), rounds=rounds)

    def time(self, contender, call, rounds=1):
        for _ in range(rounds):
            start = time.perf_counter()
            result = call()
            self.seconds.setdefault(contender, []).append(time.perf_counter() - start)
        return result

    def note(self, **figures):
        self._benchmark.extra_info.update(figures)

    def finish(self):
        medians = {contender: statistics.median(runs) for contender, runs in self.seconds.items()}
        ours = medians.get("skipvec")
        times = (
            f"{contender} {median:.3g} s" + (f" ({median / ours:.3g}x)" if ours and contender != "skipvec" else "")
            for contender, median in medians.items()
        )
        _notes.append(f"{self._name}: {', '.join(times)} {json.dumps(self._benchmark.extra_info)}")
        self.note(seconds=self.seconds)
        print(f"\n{_notes[-1]} {[round(run, 2) for run in self.seconds.get('skipvec', [])]}", flush=True)


@pytest.fixture
def race(benchmark, request):
    contest = Race(benchmark, request.node.name.removeprefix("test_"))
    yield contest
    contest.finish()


_MEASURED = """
import json, sys, threading, time
def status(field):
    return int(open("/proc/self/status").read().split(field + ":")[1].split()[0]) // 1000
def watch():
    while True:
        anonymous.append(status("RssAnon"))
        time.sleep(0.02)
anonymous, result = [], None
exec(sys.argv[1])
before = status("VmRSS")
threading.Thread(target=watch, daemon=True).start()
start = time.perf_counter()
exec(sys.argv[2])
seconds = time.perf_counter() - start
print(json.dumps(dict(seconds=seconds, before_mb=before, peak_mb=status("VmHWM"), unmapped_mb=max(anonymous), result=result)))
"""


@pytest.fixture
def isolated():
    """isolated(setup, code) runs both in a new process, and gives the code's seconds, peak memory and `result`."""

    def run(setup, code, **environment):
        command = [sys.executable, "-c", _MEASURED, setup, code]
        output = subprocess.run(command, env={**os.environ, **environment}, stdout=subprocess.PIPE, check=True).stdout
        return json.loads(output.splitlines()[-1])

    return run
