"""Progress and Ctrl-C, with the command in a process of its own and standard error on a terminal."""

import os
import pty
import select
import signal
import subprocess
import sys

import pytest

from tests.reference.corpora import zipf_sentences

PATIENCE_SECONDS = 60


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "text.txt"
    path.write_text("\n".join(map(" ".join, zipf_sentences(5000, 200, 50))))
    return path


@pytest.mark.parametrize(
    ("arguments", "label"),
    [
        (["train", "{}", "-o", "model", "--epochs", "100000"], "Training"),
        (["train", "{}", "-o", "model", "-m", "glove", "--epochs", "1000000"], "Training"),
        (["train", *["{}"] * 20, "-o", "model", "-m", "glove", "--window", "200"], "Counting"),
        (["train", *["{}"] * 5000, "-o", "model"], "Reading"),
        (["coverage", *["{}"] * 5000, "-n", "5", "-k", "20"], "Scanning"),
    ],
)
def test_long_work_shows_progress_and_stops_cleanly(corpus, tmp_path, arguments, label):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "skipvec", *(argument.format(corpus) for argument in arguments)]
    environment = {**os.environ, "TMPDIR": str(tmp_path), "TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(
        command,
        stderr=theirs,
        cwd=tmp_path,
        env=environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            shown = b""
            while not any(
                label.encode() in line and b"/s, " in line and b" left" in line for line in shown.split(b"\r")
            ):
                assert select.select([ours], [], [], PATIENCE_SECONDS)[0], shown
                shown += os.read(ours, 4096)
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE_SECONDS) == 130
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert os.listdir(tmp_path) == []
