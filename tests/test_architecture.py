"""Imports run one way, in the order of the table in docs/architecture.md."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
TABLE = re.findall(
    r"^\| (?:`(\w+)` )?\|.*\| `(\w+)(?:\.py)?` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE
)


@pytest.mark.parametrize(
    ("tree", "column", "suffixes", "pattern"),
    [
        ("cpp", 0, (".h", ".cpp"), r'#include "(\w+)/'),
        ("skipvec", 1, (".py",), r"(?:from|import) skipvec\.([a-z]\w+)"),
    ],
)
def test_a_folder_uses_only_those_above_it(tree, column, suffixes, pattern):
    order = [row[column] for row in TABLE if row[column]]
    files = [path for path in (ROOT / tree).rglob("*") if path.suffix in suffixes]
    owners = {path: path.relative_to(ROOT / tree).parts[0].removesuffix(".py") for path in files}
    wrong = [
        (path, used)
        for path, owner in owners.items()
        if not owner.startswith("_")
        for used in re.findall(pattern, path.read_text())
        if order.index(used) > order.index(owner)
    ]
    assert files
    assert wrong == []
