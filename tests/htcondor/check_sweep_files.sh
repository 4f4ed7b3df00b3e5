#!/usr/bin/env bash
# Usage: check_sweep_files.sh HEADROOM
# Checks the files of `submit --to htcondor` with HTCondor's client tools, which need CONDOR_CONFIG. It submits nothing.
set -euo pipefail
# shellcheck source=tests/analysis/batch/awkward_site.sh
source "$(dirname "$0")/../analysis/batch/awkward_site.sh"

require_line() { grep -qxF "$2" "$1" || fail "$1 lacks $2"; }

for results in "$work/results" "$work/with space"; do
  "$headroom" submit "${sweep[@]}" --to htcondor --shards 3 --dry-run -o "$results" \
    --directive 'accounting_group = ops' 2>/dev/null
  (
    cd "$results/htcondor"
    condor_dag_checker sweep.dag
    condor_submit -dry-run shard.ad shard=2 shard.sub 2>&1 | tee submit.log
    condor_submit -dry-run merge.ad merge.sub 2>&1 | tee -a submit.log
    if grep -qi warning submit.log; then fail "condor_submit warns"; fi
    require_line shard.ad 'Arguments="--library-path lib ./headroom run packed --shard 2/3 --threads 1 -o shard-2"'
    require_line shard.ad 'TransferInput="headroom,lib,packed"'
    require_line shard.ad 'TransferOutput="shard-2"'
    require_line merge.ad 'TransferInput="headroom,lib,shard-1,shard-2,shard-3"'
    require_line shard.ad 'AcctGroup="ops"'
    grep -q '^RequestMemory=' shard.ad || fail "no memory is requested"
    condor_submit_dag -no_submit sweep.dag >/dev/null
  )
done
