#!/usr/bin/env bash
# Usage: race_test.sh DIRECTORY
# Runs every command that uses threads, with DIRECTORY/headroom built under ThreadSanitizer.
set -euo pipefail
build=$(realpath "$1")
scenarios=$(realpath "$(dirname "$0")/../../../scenarios")
tbb=$build/tbb

# The sanitizer must instrument TBB's locks, so the installed release is rebuilt from Debian's source.
if [[ ! -f $tbb/lib/libtbb.so ]]; then
  rm -rf "$tbb"
  mkdir -p "$tbb/lists/partial" "$tbb/none"
  cd "$tbb"
  # shellcheck disable=SC2016
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' 'Origin: Debian' |
    sort -u >sources.list
  apt=(apt-get -qq -o "Dir::Etc::SourceList=$tbb/sources.list" -o "Dir::Etc::SourceParts=$tbb/none"
    -o "Dir::State::Lists=$tbb/lists" -o "Dir::Cache=$tbb")
  "${apt[@]}" update
  "${apt[@]}" source onetbb
  cmake -S onetbb-*/ -B build -G Ninja -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_FLAGS=-fsanitize=thread \
    -DTBB_SANITIZE=thread -DTBB_TEST=OFF -DTBB_STRICT=OFF -DTBB_ENABLE_IPO=OFF -DTBBMALLOC_BUILD=OFF \
    -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON -DCMAKE_INSTALL_PREFIX="$tbb" -DCMAKE_INSTALL_LIBDIR=lib >/dev/null
  cmake --build build --parallel "$(nproc)" --target install >/dev/null
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export LD_LIBRARY_PATH=$tbb/lib TSAN_OPTIONS=halt_on_error=1

run_with_threads() {
  echo "headroom $*"
  # ThreadSanitizer can fail under the address randomization of recent kernels.
  setarch --addr-no-randomize "$build/headroom" "$@" --threads 2 -o out >log 2>&1 || { cat log && exit 1; }
  rm -r out
}

small=(--set workload.load=0.1)
for study in "$scenarios"/*/scenario.yaml; do
  run_with_threads run "$study" --set replications=2 --attempts --breakdown "${small[@]}"
done
run_with_threads run "$scenarios/demo/scenario.yaml" --set replications=4 --shard 1/2 "${small[@]}"
for command in recommend capacity size; do run_with_threads "$command" "$scenarios/demo/scenario.yaml" "${small[@]}"; done
echo "ThreadSanitizer found no race."
