#!/usr/bin/env bash
# Runs one experiment in the guest, as root. It starts a pool with /input/config and sources /input/script.sh in a copy
# of /input/work. /output goes to the third disk as a tar archive; it has the file `finished` if the script succeeded.
set -uo pipefail

run_as() {
  local user=$1
  shift
  setpriv --reuid "$user" --regid "$user" --init-groups env HOME="/home/$user" USER="$user" "$@" </dev/null
}

# Usage: wait_until TIMEOUT_S INTERVAL_S COMMAND...
wait_until() {
  local deadline=$((EPOCHSECONDS + $1))
  until sleep "$2" && "${@:3}"; do
    ((EPOCHSECONDS < deadline)) || { echo "timeout after $1 s: ${*:3}" && return 1; }
  done
}

is_pool_ready() { [[ -n $(condor_status -af Name 2>/dev/null) && -n $(condor_status -schedd -af Name) ]]; }

has_no_active_job() {
  local active_jobs
  active_jobs=$(condor_q -allusers -constraint 'JobStatus != 5' -af JobStatus) && [[ -z $active_jobs ]]
}

# A job may be held at one poll and released at the next, so two polls must agree.
is_queue_settled() { has_no_active_job && sleep 13 && has_no_active_job; }

start_pool() {
  ip link set lo up
  install -d -o condor -g condor /run/condor /run/lock/condor
  for user in alice bob carol; do useradd -m "$user"; done
  cp /input/loopback.config /etc/condor/config.d/90-loopback.config
  cp /input/config/* /etc/condor/config.d/
  cp -r /input/work /work
  chmod -R a+rwX /work
  systemctl start condor
  wait_until 60 12 is_pool_ready
}

dmesg -n 1
mkdir /output
(
  set -e
  start_pool
  condor_status -long >/output/status.long
  cd /work
  # shellcheck disable=SC1091
  source /input/script.sh
  touch /output/finished
) >/output/script.log 2>&1
condor_q -allusers -long >/output/queue.long
condor_history -long >/output/history.long
dmesg >/output/dmesg.txt
cp -r /var/spool/condor/{epoch_history,job_queue.log} /work/events.log /var/log/condor /output
tar -cf /dev/nvme0n3 -C /output . && sync
