#!/usr/bin/env bash
# Usage: check_installed.sh PREFIX [LAUNCHER...]
# Smoke-tests the installation under PREFIX from an empty directory. LAUNCHER is prepended to each command.
set -euo pipefail

prefix=$(realpath "$1")
headroom=("${@:2}" "$prefix/bin/headroom")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"${headroom[@]}" init demo >/dev/null
"${headroom[@]}" run demo/scenario.yaml -o copied >/dev/null
"${headroom[@]}" run "$prefix/share/headroom/scenarios/demo/scenario.yaml" -o shipped >/dev/null
cmp copied/summary.csv shipped/summary.csv
grep -q vega-lite shipped/report.html
"${headroom[@]}" import "$prefix"/share/headroom/scenarios/tutorial/{history.json.gz,status.long} -o site >/dev/null

for file in ../lib/systemd/system/headroom-record.service \
  man/man1/headroom.1.gz bash-completion/completions/headroom headroom/scenario.schema.json \
  doc/headroom/{LICENSE,README.md,docs/tutorial.md,third-party-licences.txt}; do
  [[ -s $prefix/share/$file ]] || { echo "$prefix lacks share/$file" >&2 && exit 1; }
done
echo "$("${headroom[@]}" --version) works in $prefix. The demo's summary.csv has MD5 $(md5sum <shipped/summary.csv | cut -c -32)."
