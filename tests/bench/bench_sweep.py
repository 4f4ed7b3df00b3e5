"""Measure how a sweep scales with threads and points, and the latency of small scenarios."""

import argparse
import os
import sys
import tempfile
import threading
from pathlib import Path

from make_workloads import Workload
from timing import ROOT, measure_command, check_target, write_site

MIN_SPEEDUP, MAX_GROWTH, MAX_LATENCY_MS = 1.85, 1.15, 50
POINT_COUNT, SMALL_POINT_COUNT = 24, 4


def make_sweep_options(points: int) -> list[str]:
    return ["--set", f"sweep.policy.hold_above={{from: 2, to: {points + 1}, step: 1}}"]


def check_speedup(scenario: Path, out: Path) -> list[bool]:
    passed = []
    cases: dict[str, list[str]] = {"without the report": ["--no-report"], "with the report": []}
    for name, options in cases.items():
        one, two = (measure_command("run", scenario, "-o", out, "--threads", threads,
                                    *make_sweep_options(POINT_COUNT), *options)
                    for threads in (1, 2))
        print(f"{POINT_COUNT} points {name}: {one.wall_s:.1f} s and {one.memory_mb:.0f} MB on one thread, "
              f"{two.wall_s:.1f} s and {two.memory_mb:.0f} MB on two")
        passed.append(check_target("  speed-up", one.wall_s / two.wall_s, "x", minimum=MIN_SPEEDUP))
    return passed


def check_memory_growth(scenario: Path, out: Path) -> bool:
    command = ["run", scenario, "-o", out, "--threads", 2, "--attempts"]
    small_mb, large_mb = (measure_command(*command, *make_sweep_options(points)).memory_mb
                          for points in (SMALL_POINT_COUNT, POINT_COUNT))
    print(f"with --attempts on two threads: {small_mb:.0f} MB for {SMALL_POINT_COUNT} points, "
          f"{large_mb:.0f} MB for {POINT_COUNT}")
    return check_target("  growth", large_mb / small_mb, "x", maximum=MAX_GROWTH)


def check_single_read(scenario: Path, out: Path) -> None:
    """Supply the jobs through a pipe, so that a second read of the workload fails."""
    read_end, write_end = os.pipe()

    def write_pipe() -> None:
        with open(write_end, "wb") as pipe:
            pipe.write(scenario.with_name("jobs.csv").read_bytes())

    threading.Thread(target=write_pipe, daemon=True).start()
    source = f"workload.jobs=/proc/{os.getpid()}/fd/{read_end}"
    measure_command("run", scenario, "-o", out, "--set", source, *make_sweep_options(SMALL_POINT_COUNT))
    os.close(read_end)
    print("the workload is read once")


def check_latency(directory: Path) -> list[bool]:
    scenarios = {"1,000 jobs with 500 curves": write_site(directory / "small", 1000, Workload(backlog=False)),
                 "a recorded pool": ROOT / "tests/cases/pool/escalation/scenario.yaml"}
    costs = {name: measure_command("run", path, "-o", directory / "out", repeats=10)
             for name, path in scenarios.items()}
    return [check_target(f"{name}, with the report", 1000 * cost.wall_s, "ms", maximum=MAX_LATENCY_MS)
            for name, cost in costs.items()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1_000_000)
    jobs = parser.parse_args().jobs
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        passed = check_latency(directory)
        scenario = write_site(directory, jobs, Workload(backlog=False, exceeding_fraction=0.02))
        out = directory / "out"
        check_single_read(scenario, out)
        passed += [*check_speedup(scenario, out), check_memory_growth(scenario, out)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
