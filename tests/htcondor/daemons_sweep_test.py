"""`submit --to htcondor` runs a sweep through DAGMan, with the results of a local run."""
import filecmp
import re
import shutil
import unittest
from pathlib import Path

from guest_machine import run_experiment
from harness import CACHE_DIRECTORY, HEADROOM, read_csv, run_command, write_files
from pool_experiments import SITE_CONFIG
from pool_recording import PoolRecording

CONFIG_OVERRIDES = """\
SYSTEM_PERIODIC_HOLD = false
SUBMIT_REQUEST_MISSING_UNITS = error
# HTCondor's own default has no unit, so DAGMan's job would be rejected.
JOB_DEFAULT_REQUESTMEMORY = 128M
"""
SCENARIO = """\
name: sweep
pool: [{name: worker, count: 2, cpus: 4, memory: 8GiB}]
workload: {jobs: jobs.csv}
sweep: {policy.default_request_memory: [1GiB, 2GiB, 3GiB]}
replications: 2
"""
JOBS = "submit_s,runtime_s,peak_memory_mib\n" + "".join(
    f"{index * 30},{600 + index * 37 % 900},{300 + index * 211 % 2400}\n" for index in range(60))
# The libraries are deleted once `submit` returns, so the jobs can use only what it packed.
SCRIPT = """\
run_headroom() { run_as alice env LD_LIBRARY_PATH=/work/libraries ./headroom "$@"; }
run_headroom run scenario.yaml --attempts -o local
run_headroom submit scenario.yaml --attempts -o submitted --to htcondor --shards 2
rm -r libraries headroom scenario.yaml jobs.csv
wait_until 600 30 is_queue_settled
rm -r submitted/htcondor/{headroom,lib}
cp -r local submitted /output
"""
# The guest's own C library is newer than the host's, and must match the guest's loader.
C_LIBRARY_PATTERN = r"lib(c|m|dl|rt|pthread)\.so"


def copy_program(directory: Path) -> None:
    (directory / "libraries").mkdir()
    run_command("strip", "-o", directory / "headroom", HEADROOM)
    for name, path in re.findall(r"(\S+) => (/\S+)", run_command("ldd", HEADROOM).stdout):
        if not re.match(C_LIBRARY_PATTERN, name):
            shutil.copy(path, directory / "libraries" / name)


class SweepTest(unittest.TestCase):
    def test_merged_results_equal_a_local_run(self) -> None:
        experiment = CACHE_DIRECTORY / "results/daemons/experiments/sweep"
        write_files(experiment, {
            "config/91-site.config": SITE_CONFIG + CONFIG_OVERRIDES,
            "script.sh": SCRIPT, "work/scenario.yaml": SCENARIO, "work/jobs.csv": JOBS})
        copy_program(experiment / "work")
        directory = run_experiment(CACHE_DIRECTORY, experiment)

        self.assertEqual(len(PoolRecording(directory).attempts), 3, "expected two shards and the merge")
        self.assertEqual(len(read_csv(directory / "local/summary.csv")), 6)
        for name in ("summary.csv", "attempts.csv", "intervals.csv", "report.html", "report.md"):
            with self.subTest(name):
                self.assertTrue(filecmp.cmp(directory / "submitted" / name, directory / "local" / name,
                                            shallow=False), f"{name} differs; see {directory}")
