#!/usr/bin/env bash
# Builds an sdist, and from it a manylinux wheel, in dist/. PYTHON names the interpreter to build for.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"${PYTHON:-python3}" -m venv "$work/tools"
"$work/tools/bin/pip" install --quiet build auditwheel patchelf
"$work/tools/bin/python" -m build --outdir "$work/built" . >"$work/log" 2>&1 || { cat "$work/log" >&2; exit 1; }
rm -rf dist
PATH="$work/tools/bin:$PATH" auditwheel repair --strip --wheel-dir dist "$work"/built/*.whl
mv "$work"/built/*.tar.gz dist
ls dist
