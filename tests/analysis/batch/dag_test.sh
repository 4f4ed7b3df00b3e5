#!/usr/bin/env bash
# Runs the jobs of an HTCondor DAG without HTCondor, each in a directory that contains only its transferred files,
# after deleting the original inputs. If chroot is permitted, that directory is the job's root.
set -euo pipefail
# shellcheck source=tests/analysis/batch/awkward_site.sh
source "$(dirname "$0")/awkward_site.sh"

"$headroom" submit "${sweep[@]}" --to htcondor --shards 4 --dry-run -o "$work/results"
cd "$work/results/htcondor"
rm -rf "${work:?}/home"

isolate=(env -C)
if ((EUID == 0)) && chroot / true 2>/dev/null; then
  isolate=(chroot)
elif unshare -r chroot / true 2>/dev/null; then
  isolate=(unshare -r chroot)
fi
# AddressSanitizer needs /proc, which a chroot lacks.
if grep -qa __asan_init "$headroom"; then isolate=(env -C); fi
echo "Jobs are isolated with: ${isolate[*]}"

run_job() {
  local file=$1 shard=$2 scratch inputs arguments
  get_value() { sed -n "s/^$1 = //p" "$file" | sed "s/\$(shard)/$shard/g" | tr -d '",'; }
  scratch=$(mktemp -d "$work/worker-XXXX")
  read -ra inputs <<<"$(get_value transfer_input_files)"
  read -ra arguments <<<"$(get_value arguments)"
  cp -r --no-preserve=mode "${inputs[@]}" "$scratch"
  install "$(get_value executable)" "$scratch/condor_exec.exe"
  "${isolate[@]}" "$scratch" ./condor_exec.exe "${arguments[@]}" >"$(get_value output)"
  mv "$scratch/$(get_value transfer_output_files)" .
  rm -rf "$scratch"
}

read -ra parents <<<"$(sed -n 's/^PARENT \(.*\) CHILD merge$/\1/p' sweep.dag)"
((${#parents[@]} == 4)) || fail "the merge does not wait for four shards"
for node in "${parents[@]}" merge; do
  run_job "$(sed -n "s/^JOB $node //p" sweep.dag)" "$(sed -n "s/^VARS $node shard=\"\(.*\)\"/\1/p" sweep.dag)"
done
read -ra post <<<"$(sed -n 's/^SCRIPT POST merge //p' sweep.dag)"
"${post[@]}"
assert_matches_single_run "$work/results"
echo "Passed."
