"""Uses the parts of an installed skipvec that need files besides Python code: types, kernels, tables, the style."""

import sys
from pathlib import Path

import skipvec
from skipvec import _core

folder = Path(skipvec.__file__).parent
assert folder.is_relative_to(sys.prefix), f"{folder} is not the installed package"
assert all((folder / name).is_file() for name in ("py.typed", "_core.pyi", "_objects.pyi"))

records = [
    {"text": f"a {word} film, number {number}", "label": word} for number in range(100) for word in ("fine", "dull")
]
Path("corpus.txt").write_text("\n".join(record["text"] for record in records))
report = skipvec.reproduce("corpus.txt", "report", tasks=skipvec.Task.classification(records), dim=8, folds=2)
assert not report.failures
assert report.rows[0]["value"] == 1
print(f"skipvec {skipvec.__version__} works on Python {sys.version.split()[0]}, with {_core.SIMD_LEVEL} kernels")
