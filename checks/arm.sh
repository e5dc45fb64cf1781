#!/usr/bin/env bash
# Cross-compiles for aarch64 and runs the kernels' tests there. Needs Debian, g++-aarch64-linux-gnu and qemu-user.
set -euo pipefail
source "$(dirname "$0")/native.sh"
folder="$root/build/arm" system="$root/build/arm/system"

if [ ! -x "$folder/python" ]; then # Debian's Python for Arm, unpacked without touching this system's packages
  mkdir -p "$folder"/apt/{lists,archives}/partial "$system"
  touch "$folder/apt/status"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State="$folder/apt"
    -o Dir::State::status="$folder/apt/status" -o Dir::Cache="$folder/apt" -o APT::Sandbox::User="$(id -un)")
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends python3 libpython3-dev libstdc++6
  for package in "$folder"/apt/archives/*.deb; do dpkg -x "$package" "$system"; done
  version=$(basename "$(readlink "$system/usr/bin/python3")" | tr -dc 0-9.)
  pip install --quiet --target "$folder/packages" --python-version "$version" --only-binary :all: --ignore-installed \
    --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 \
    click cython hypothesis nltk numpy pandas pytest rich scikit-learn xopen
  cat >"$folder/python" <<SCRIPT
#!/bin/sh
PYTHONHOME="$system/usr" PYTHONPATH="$folder/packages" exec qemu-aarch64 -L "$system" -0 "\$0" "$system/usr/bin/python3" "\$@"
SCRIPT
  chmod +x "$folder/python"
fi

build_copy "$folder" -DCMAKE_BUILD_TYPE=Release -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_CXX_FLAGS="-idirafter $system/usr/include" \
  -DCMAKE_CROSSCOMPILING_EMULATOR=/usr/bin/env -DPython_EXECUTABLE="$folder/python" \
  -DPython_INCLUDE_DIR="$(echo "$system"/usr/include/python3.*)"
cd "$folder"
./python -m pytest -q tests/text/test_tokenizer.py tests/grams/test_{coverage,counts}.py tests/embeddings/test_gradients.py
