# For the checks that build the native modules in their own way.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export PATH="$root/.venv/bin:$PATH"

# build_copy FOLDER CMAKE_OPTION...: a copy of the package and its tests in FOLDER, with modules built by those options.
build_copy() {
  cmake -S "$root" -B "$1/objects" -G Ninja --log-level=WARNING -Dpybind11_DIR="$(pybind11-config --cmakedir)" "${@:2}"
  cmake --build "$1/objects"
  rm -rf "$1/skipvec" "$1/tests"
  cp -r "$root/skipvec" "$root/tests" "$root/pyproject.toml" "$1"
  cmake --install "$1/objects" --prefix "$1" >/dev/null
}
