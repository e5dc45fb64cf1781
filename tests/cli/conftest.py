import io
import sys
from typing import NamedTuple

import pytest

from skipvec.cli.main import main


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(monkeypatch, capfd):
    """Runs the command in this process."""

    def run_command(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["skipvec", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        status = 0
        try:
            main()
        except SystemExit as error:
            status = error.code
        return Result(status, *capfd.readouterr())

    return run_command
