#!/usr/bin/env bash
# Installs skipvec in a clean environment outside the checkout, and uses it there.
#   wheel    dist/*.whl, made read-only afterwards
#   sdist    dist/*.tar.gz
#   git      the last commit
#   oldest   the wheel, with the oldest dependencies that pyproject.toml allows, and the tests
#   old-cpu  the wheel, on an emulated processor without AVX; needs qemu-user
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
cd "$work"
"${PYTHON:-python3}" -m venv env
python=("$work/env/bin/python")
install() { "$work/env/bin/pip" install --quiet --disable-pip-version-check --no-compile "$@"; }

case "${1:?name one of: wheel, sdist, git, oldest, old-cpu}" in
  wheel) install "$root"/dist/*.whl && chmod -R a-w env ;;
  sdist) install "$root"/dist/*.tar.gz ;;
  git) install "git+file://$root" ;;
  old-cpu) install "$root"/dist/*.whl && python=(env -u OPENBLAS_CORETYPE qemu-x86_64 -cpu Nehalem "${python[@]}") ;;
  oldest)
    grep -E '^(  "[a-z-]+>=|(plot|neural) = )' "$root/pyproject.toml" | grep -oE '[a-z-]+>=[0-9.]+' | sed 's/>=/==/' >oldest.txt
    install --constraint oldest.txt "$(echo "$root"/dist/*.whl)[plot,neural]" hypothesis pandas pytest
    cp -r "$root/tests" .
    "${python[@]}" -m pytest -q --import-mode=importlib tests/{compose,evaluation,neural,reproduction,storage,cli}
    ;;
  *) echo "unknown check: $1" >&2 && exit 2 ;;
esac

"${python[@]}" -m skipvec demo
"${python[@]}" "$root/checks/installed.py"
