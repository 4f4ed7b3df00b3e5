#!/usr/bin/env bash
# Usage: run.sh HEADROOM [clients|daemons] [UNITTEST_OPTION...]
# Tests the files that HEADROOM writes against real HTCondor; see docs/validation.md. The tools, the guest's image and
# the results are kept in HEADROOM_HTCONDOR_CACHE, which defaults to build-htcondor/.
set -euo pipefail
HEADROOM=$(realpath -e "${1:?Usage: run.sh HEADROOM [clients|daemons] [UNITTEST_OPTION...]}")
shift
test_directory=$(realpath "$(dirname "$0")")
HEADROOM_HTCONDOR_CACHE=$(realpath -m "${HEADROOM_HTCONDOR_CACHE:-$test_directory/../../build-htcondor}")
export HEADROOM HEADROOM_HTCONDOR_CACHE

fail() { echo "run.sh: $*" >&2 && exit 2; }

set_up_clients() {
  local prefix=$HEADROOM_HTCONDOR_CACHE/clients
  if [[ ! -x $prefix/bin/condor_dag_checker ]] && ! command -v condor_dag_checker >/dev/null; then
    command -v micromamba >/dev/null || fail "clients needs HTCondor 25.2 or later on PATH, or micromamba to install it"
    micromamba create -qy -p "$prefix" -c conda-forge htcondor-utils
  fi
  PATH=$PATH:$prefix/bin
}

parts=(clients daemons)
case ${1:-} in
  clients | daemons) parts=("$1") && shift ;;
  '' | -*) ;;
  *) fail "unknown part '$1'; expected clients or daemons" ;;
esac

cd "$test_directory"
exit_status=0
for part in "${parts[@]}"; do
  if [[ $part == clients ]]; then set_up_clients; else ./build_image.sh "$HEADROOM_HTCONDOR_CACHE"; fi
  rm -rf "${HEADROOM_HTCONDOR_CACHE:?}/results/$part"
  python3 -m unittest discover --verbose --pattern "${part}_*test.py" "$@" || exit_status=1
done
exit $exit_status
