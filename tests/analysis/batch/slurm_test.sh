#!/usr/bin/env bash
# Runs `submit --to slurm` end to end on a private one-node Slurm cluster, on loopback and without cgroup plugins.
set -euo pipefail

# slurmd listens on every interface, so the daemons run in a network namespace with only loopback.
if [[ -z ${HEADROOM_OWN_NETWORK:-} ]]; then
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  exec "${as_root[@]}" env HEADROOM_OWN_NETWORK=1 unshare --net --uts bash "$0" "$@"
fi
ip link set lo up
ip address add 127.0.0.2/8 dev lo # With 127.0.0.1 alone, getaddrinfo() treats IPv4 as unconfigured.
hostname localhost

# shellcheck source=tests/analysis/batch/awkward_site.sh
source "$(dirname "$0")/awkward_site.sh"

slurm=$work/slurm
daemons=()
stop_daemons() {
  local status=$?
  ((status == 0)) || tail -n 20 "$slurm"/*.log >&2 || true
  timeout 10 scancel --me 2>/dev/null || true
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$work"
}
trap stop_daemons EXIT

wait_until() {
  local timeout_s=$1 description=$2
  shift 2
  local deadline=$((SECONDS + timeout_s))
  until "$@"; do
    ((SECONDS < deadline)) || fail "$description timed out after $timeout_s s"
    sleep 0.5
  done
}
is_node_idle() { [[ $(sinfo -h -o %T 2>/dev/null) == idle ]]; }
is_queue_empty() { [[ $(squeue -h -o x && echo .) == . ]]; }

chmod 755 "$work"
mkdir -p "$slurm"/{state,spool}
mungekey --create --keyfile "$slurm/munge.key"
munged --foreground --key-file "$slurm/munge.key" --socket "$slurm/munge" --pid-file "$slurm/munge.pid" \
  --seed-file "$slurm/munge.seed" 2>"$slurm/munge.log" &
daemons+=($!)
wait_until 20 "starting munged" test -S "$slurm/munge"

export SLURM_CONF=$slurm/slurm.conf
cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$slurm/munge
StateSaveLocation=$slurm/state
SlurmdSpoolDir=$slurm/spool
SlurmctldPidFile=$slurm/slurmctld.pid
SlurmdPidFile=$slurm/slurmd.pid
PlugStackConfig=/dev/null
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=2000
PartitionName=test Nodes=localhost State=UP
EOF
slurmctld -D 2>"$slurm/slurmctld.log" &
daemons+=($!)
slurmd -D -N localhost 2>"$slurm/slurmd.log" &
daemons+=($!)
wait_until 60 "starting Slurm" is_node_idle
sinfo --version

# There is no default partition, so jobs run only if the directive is passed to sbatch.
results="$work/results $special_name"
"$headroom" submit "${sweep[@]}" --to slurm --shards 4 -o "$results" --directive=--partition=test
rm -rf "${work:?}/home"
cd "$work"
wait_until 180 "the sweep" is_queue_empty
tail "$results"/slurm/logs/merge-*.log
assert_matches_single_run "$results"

# Simulate a node failure: resubmitting must rerun only the missing shard.
rm -r "$results/slurm/shard-3" "$results/summary.csv"
sh "$results/slurm/submit.sh"
wait_until 180 "the resubmission" is_queue_empty
assert_matches_single_run "$results"
[[ $(cat "$results"/slurm/logs/shard-*.log | grep -c '^Shard ') == 5 ]] || fail "finished shards ran again"
echo "Passed."
