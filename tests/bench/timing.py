"""Timing helpers for the command benchmarks."""

import os
import random
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from make_workloads import Workload, write_curves, write_jobs

ROOT = Path(__file__).resolve().parents[2]
HEADROOM = os.environ.get("HEADROOM", str(ROOT / "build/headroom"))
JOBS_PER_NODE = 5000


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    memory_mb: float


def measure_command(*arguments: object, repeats: int = 1, program: object = HEADROOM) -> Cost:
    """Return the minimum of each metric over `repeats` runs of `program` with `arguments`."""
    command = [str(argument) for argument in (program, *arguments)]
    runs = []
    for _ in range(repeats):
        start_time = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"command failed with wait status {status}: {' '.join(command)}")
        runs.append((time.perf_counter() - start_time, usage.ru_utime + usage.ru_stime,
                     usage.ru_maxrss / 1000))
    return Cost(*(min(run[metric] for run in runs) for metric in range(3)))


def write_site(directory: Path, jobs: int, load: Workload, extra_yaml: str = "") -> Path:
    """Write `jobs` synthetic jobs and a pool that they occupy for about two weeks."""
    directory.mkdir(exist_ok=True)
    nodes = max(1, jobs // JOBS_PER_NODE)
    write_curves(directory / "curves.csv", load.curve_steps, random.Random(1))
    write_jobs(directory / "jobs.csv", load, jobs, nodes, random.Random(1))
    scenario = directory / "scenario.yaml"
    scenario.write_text(
        f"pool: [{{name: worker, count: {nodes}, cpus: 64, memory: 128GiB}}]\n"
        f"workload: {{jobs: jobs.csv, curves: curves.csv}}\n{extra_yaml}"
    )
    return scenario


def check_target(label: str, value: float, unit: str, minimum: float | None = None,
                 maximum: float | None = None) -> bool:
    passed = (minimum is None or value >= minimum) and (maximum is None or value <= maximum)
    target = f"at least {minimum:g}" if minimum is not None else f"at most {maximum:g}"
    print(f"{label}: {value:.2f} {unit} ({target}){'' if passed else '  MISSED'}", flush=True)
    return passed
