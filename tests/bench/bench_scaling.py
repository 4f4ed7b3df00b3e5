#!/usr/bin/env python3
"""Time many policies on two pools that differ 10 times in size, to detect quadratic scaling."""
import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

from make_workloads import NODE_CPUS, NODE_MIB, WORKLOADS, write_curves, write_jobs
from timing import measure_command, check_target

NODE_COUNT, JOBS_PER_NODE = 100, 400

# Maximum ratio of CPU time per job. Quadratic scaling gives 10, and cache misses give up to 2.
MAX_GROWTH = 3

IS_PREFERRED_OWNER = 'Owner == "user000"'
BY_PRIORITY = "PREEMPTION_REQUIREMENTS = RemoteUserPrio > 1.2 * SubmitterUserPrio"

# Workload name, pool type and HTCondor configuration of each case.
CASES = {
    "rank-memory": ("steady", "default", "DEFAULT_RANK = Memory"),
    "rank-memory-first": ("steady", "default", "DEFAULT_RANK = Memory; NEGOTIATOR_PRE_JOB_RANK = 0"),
    "rank-static": ("static", "double-static", "DEFAULT_RANK = KFlops + Memory"),
    "best-fit": ("steady", "default", "NEGOTIATOR_PRE_JOB_RANK = TARGET.RequestMemory - Memory"),
    "by-width": ("steady", "default", "NEGOTIATOR_PRE_JOB_RANK = TARGET.RequestCpus > 1 ? Cpus : -Cpus"),
    "by-load": ("steady", "default", "NEGOTIATOR_PRE_JOB_RANK = -TotalLoadAvg"),
    "random-ties": ("steady", "default", "NEGOTIATOR_POST_JOB_RANK = random(1000)"),
    "few-nodes": ("steady", "default", f'START = !({IS_PREFERRED_OWNER}) || regexp("0$", Machine)'),
    "few-slots": ("static", "double-static", f"START = !({IS_PREFERRED_OWNER}) || SlotID == 50"),
    "many-groups": ("steady", "in-pairs", "DEFAULT_RANK = KFlops"),
    "by-night": ("steady", "default", "START = ClockMin > 300; IS_OWNER = START =?= False"),
    "suspension": ("steady", "default",
                   "WANT_SUSPEND = true; SUSPEND = TotalLoadAvg > 60; CONTINUE = TotalLoadAvg < 56"),
    "old-jobs": ("retry", "default", "SYSTEM_PERIODIC_REMOVE = JobStatus == 1 && time() - QDate > 86400"),
    "preempt-rank": ("steady", "default", f"RANK = {IS_PREFERRED_OWNER}"),
    "preempt-fraction": ("retry", "default", f"RANK = 0.1 + 0.5 * ({IS_PREFERRED_OWNER})"),
    "preempt-retire": ("retry", "default", f"RANK = {IS_PREFERRED_OWNER}; MAXJOBRETIREMENTTIME = 7200"),
    "preempt-seldom": ("retry", "default", f"RANK = {IS_PREFERRED_OWNER}; MAXJOBRETIREMENTTIME = 300000"),
    "preempt-priority": ("retry", "default", BY_PRIORITY),
    "preempt-image": ("retry", "default",
                      f"{BY_PRIORITY}; PREEMPTION_RANK = RemoteUserPrio - TARGET.ImageSize"),
}


def make_pool(kind: str, nodes: int) -> list[dict[str, object]]:
    node: dict[str, object] = {"count": nodes, "cpus": NODE_CPUS, "memory": NODE_MIB}
    if kind == "in-pairs":
        return [node | {"count": 2, "memory": NODE_MIB + pair} for pair in range(nodes // 2)]
    return [node | {"count": 2 * nodes, "slots": 50} if kind == "double-static" else node]


def measure_cpu_s(directory: Path, case: str, nodes: int) -> float:
    load, pool, config = CASES[case]
    jobs, scenario = directory / f"{load}-{nodes}.csv", directory / "scenario.yaml"
    if not jobs.exists():
        write_jobs(jobs, WORKLOADS[load], nodes * JOBS_PER_NODE, nodes, random.Random(1))
    groups = [group | {"name": f"group{index}x"} for index, group in enumerate(make_pool(pool, nodes))]
    scenario.write_text(json.dumps({"pool": groups, "workload": {"jobs": jobs.name, "curves": "curves.csv"},
                                    "policy": {"config": config.replace("; ", "\n")}}))
    return measure_command("run", scenario, "--threads", 1, "--no-report", "-o", directory / "results",
                           repeats=2).cpu_s


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    cases = parser.parse_args().only
    print(f"CPU seconds on {NODE_COUNT} and {10 * NODE_COUNT} nodes, with {JOBS_PER_NODE} jobs for each")
    passed = []
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        write_curves(directory / "curves.csv", WORKLOADS["steady"].curve_steps, random.Random(1))
        for case in cases:
            small, large = (measure_cpu_s(directory, case, nodes) for nodes in (NODE_COUNT, 10 * NODE_COUNT))
            passed.append(check_target(f"{case:18} {small:5.2f} {large:6.2f}  growth per job",
                                       large / small / 10, "x", maximum=MAX_GROWTH))
    return all(passed)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
