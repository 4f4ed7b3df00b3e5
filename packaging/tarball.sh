#!/usr/bin/env bash
# Builds build-tarball/headroom-VERSION-linux-x86_64.tar.gz, which needs nothing newer than AlmaLinux 9.
# `./dev package tarball` installs its dependencies, except micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v micromamba >/dev/null || { echo "The tarball is built with micromamba; install it first." >&2 && exit 1; }
build=$PWD/build-tarball
tools=$build/tools

if [[ ! $tools/conda-meta/history -nt packaging/environment.yml ]]; then
  micromamba create --quiet --yes --prefix "$tools" --file packaging/environment.yml
fi
# conda-forge lacks these two header-only libraries.
cp -ru /usr/include/Random123 /usr/include/kainjow "$tools/include"

for package in bzip2 cli11 eigen fmt libabseil libarchive libboost-headers liblzma libzlib \
  nlohmann_json pcre2 pugixml simdjson tbb xxhash yaml-cpp zstd; do
  unpacked=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$tools/conda-meta/$package"-[0-9]*.json)
  mkdir -p "$build/licences/$package"
  find "$unpacked/info/licenses" -type f -exec cp -t "$build/licences/$package" {} +
done
licences="$build/licences/*/*;/usr/share/doc/librandom123-dev/copyright;/usr/share/doc/libkainjow-mustache-dev/copyright"

PATH=$tools/bin:$PATH cmake -S . -B "$build" -G Ninja -DBUILD_TESTING=OFF -DHEADROOM_BUNDLE=ON \
  -DCMAKE_CXX_COMPILER="$tools/bin/x86_64-conda-linux-gnu-g++" -DCMAKE_PREFIX_PATH="$tools" \
  -DCMAKE_EXE_LINKER_FLAGS="-L$tools/lib -Wl,--as-needed" -DHEADROOM_LICENCES="$licences"
cmake --build "$build" --parallel "$(nproc)" --target package
packaging/check_tarball.sh "$build"/headroom-*.tar.gz "$tools"
