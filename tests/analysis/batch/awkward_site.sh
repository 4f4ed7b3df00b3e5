# shellcheck shell=bash
# Shared by the tests of `headroom submit`. Sets `headroom` and `work`, and changes to a site directory in `work`.

headroom=$(realpath "${1:?argument 1 must be the path of the headroom executable}")
demo=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../../scenarios/demo")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Inputs in other directories, by relative and absolute paths, with shell and submit file metacharacters.
# shellcheck disable=SC2016
special_name='it'\''s "a" $(b), `c` ; %j'
mkdir -p "$work/home/$special_name/config.d" "$work/home/empty.d" "$work/home/data $special_name" "$work/home/etc"
cd "$work/home/$special_name" || exit
head -n 400 "$demo/jobs.csv" >"../data $special_name/jobs.csv"
cp "$demo/curves.csv" ../etc/
echo "NEGOTIATOR_INTERVAL = 45" >../etc/included.config
echo "NEGOTIATOR_INTERVALL = 1" >../etc/misspelt.config
printf 'include : %s\n' "$work/home/etc/included.config" ../../etc/misspelt.config >config.d/10-site
echo "Synthetic jobs, cut short." >about.txt
cat >"$special_name.yaml" <<EOF
pool: [{name: worker, count: 2, cpus: 16, memory: 32GiB}]
workload:
  jobs: >-
    ../data $special_name/jobs.csv
  curves: $work/home/etc/curves.csv
policy: {config_files: [config.d, ../empty.d]}
sweep: {policy.default_request_memory: [1GiB, 2GiB, 3GiB]}
replications: 2
EOF
sweep=("$special_name.yaml" --set "name=$special_name" --attempts --breakdown)
"$headroom" run "${sweep[@]}" -o "$work/expected" >/dev/null 2>&1

assert_matches_single_run() {
  local name
  for name in summary.csv attempts.csv breakdown.csv intervals.csv report.html report.md; do
    cmp "$work/expected/$name" "$1/$name" || fail "$name differs from the output of a single run"
  done
}
