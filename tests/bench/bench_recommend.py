#!/usr/bin/env python3
"""Time a default `recommend` on 100,000 synthetic jobs, and compare its results with grid searches."""
import argparse
import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCRIPT_DIRECTORY = Path(__file__).resolve().parent
MAX_SECONDS, MAX_GAP, MAX_GRID_FRACTION = 60, 0.01, 0.1
GRID = """
  policy.default_request_memory: {from: 1024MiB, to: 4608MiB, step: 256MiB}
  policy.overcommit: {from: 1, to: 1.7, step: 0.1}
  policy.hold_above: [1, 1.25, 1.5, 2, 3]
  policy.retry.factor: [1.25, 1.5, 2, 3]
"""
# Platform, median peak in MiB, its log standard deviation, the metric to minimize, and constraints.
CASES: list[tuple[str, int, float, str, dict[str, float]]] = [
    ("alma9", 1800, 0.3, "makespan_s", {}),
    ("alma9", 1500, 0.5, "allocated_gib_hours", {"held_share": 0.2}),
    ("sl7", 2000, 0.4, "wait_mean_s", {}),
    ("sl7", 1600, 0.6, "makespan_s", {"held_share": 0.1}),
]


def run_headroom(program: str, command: str, scenario: Path) -> Path:
    results = scenario.with_suffix("." + command)
    arguments = [program, command, str(scenario), "--no-report", "-o", str(results)]
    subprocess.run(arguments, check=True, capture_output=True)
    return results


def time_default_search(program: str, directory: Path) -> bool:
    names = ["steady", "retry"]
    sizes = ["--jobs", "100000", "--nodes", "40", "--only", *names]
    subprocess.run([sys.executable, str(SCRIPT_DIRECTORY / "make_workloads.py"), str(directory), *sizes],
                   check=True)
    max_seconds = 0.0
    for name in names:
        start, cpu = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        results = run_headroom(program, "recommend", directory / f"{name}.yaml")
        seconds = time.monotonic() - start
        cpu = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - cpu
        count = json.loads((results / "recommendation.json").read_text())["simulations"]
        print(f"recommend {name}: {seconds:.0f} s ({cpu:.0f} CPU s), {count} simulations", flush=True)
        max_seconds = max(max_seconds, seconds)
    return max_seconds < MAX_SECONDS


def compare_with_grid(program: str, directory: Path, case: int, seed: int) -> bool:
    platform, median, sigma, goal, limits = CASES[case]
    rng = random.Random(f"{seed}/{case}")
    rows = [
        f"{job * 20},{rng.randint(1800, 5400)},"
        f"{min(12000, median * rng.lognormvariate(0, sigma)):.0f},ramp\n"
        for job in range(600)
    ]
    (directory / "jobs.csv").write_text("submit_s,runtime_s,peak_memory_mib,curve\n" + "".join(rows))
    (directory / "ramp.csv").write_text(
        "curve,t_s,rss_mib\nramp,0,50\nramp,30,75\nramp,60,100\nramp,100,100\n")
    scenario = directory / "grid.yaml"
    scenario.write_text(
        f"pool: [{{count: 2, cpus: 16, memory: 28GiB, platform: {platform}}}]\n"
        "workload: {jobs: jobs.csv, curves: ramp.csv}\npolicy: {default_request_memory: 12GiB}\n"
        f"goal: {{minimize: {goal}}}\nlimits: {json.dumps(limits)}\nsweep:{GRID}search:{GRID}"
    )
    with (run_headroom(program, "run", scenario) / "summary.csv").open() as summary:
        grid = list(csv.DictReader(summary))

    def find_best(rows: list[dict[str, str]]) -> float:
        return min(float(row[goal]) for row in rows if row["completed"] == row["jobs"]
                   and all(float(row[key]) <= limit for key, limit in limits.items()))

    best = find_best(grid)
    results = run_headroom(program, "recommend", scenario)
    recommendation = json.loads((results / "recommendation.json").read_text())
    with (results / "search.csv").open() as search:
        evaluated = [row for row in csv.DictReader(search) if row["period"] == "whole"]
    # The best evaluated point is not recommended if it violates a constraint in validation replications.
    gap = find_best(evaluated) / best - 1
    print(
        f"{platform}, {goal}: found {gap:.2%} from the best of {len(grid)} points,"
        f" recommended {recommendation['recommended'][goal]['as_given'] / best - 1:.2%} from it,"
        f" in {recommendation['simulations']} simulations",
        flush=True,
    )
    return bool(gap <= MAX_GAP and recommendation["simulations"] <= MAX_GRID_FRACTION * len(grid))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=str(SCRIPT_DIRECTORY.parent.parent / "build" / "headroom"))
    parser.add_argument("--only", choices=["speed", "grid"])
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    passed = []
    with tempfile.TemporaryDirectory() as directory:
        if args.only != "grid":
            passed.append(time_default_search(args.program, Path(directory)))
        if args.only != "speed":
            passed += [compare_with_grid(args.program, Path(directory), i, args.seed)
                       for i in range(len(CASES))]
    sys.exit(0 if all(passed) else "recommend missed a target")


if __name__ == "__main__":
    main()
