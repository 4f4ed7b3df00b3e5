"""Time each command on small and large synthetic workloads, to detect superlinear scaling."""

import argparse
import sys
import tempfile
from pathlib import Path

from make_workloads import Workload
from timing import measure_command, check_target, write_site

SMALL_JOB_COUNT, OWNER_COUNT = 1000, 5000

# Maximum ratio of CPU time per job at 10 times the job count. Quadratic scaling gives 10.
MAX_GROWTH = 2.5

COMMANDS = ["run --no-report", "run", "run --no-report --attempts", "run --no-report --breakdown", "explain",
            "size", "capacity"]


def measure_cpu_s(command: str, scenario: Path, jobs: int) -> float:
    name, *options = command.split()
    arguments = ([str(jobs // 2)] if name == "explain"
                 else ["-o", str(scenario.with_name("out")), "--threads", "1"])
    return measure_command(name, scenario, *options, *arguments,
                           repeats=1 if name in ("size", "capacity") else 3).cpu_s


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1_000_000)
    parser.add_argument("--skip", nargs="+", default=[], choices=COMMANDS)
    args = parser.parse_args()
    sizes = (SMALL_JOB_COUNT, args.jobs // 10, args.jobs)
    load = Workload(backlog=False, owners=OWNER_COUNT, exceeding_fraction=0.02)
    passed = []
    with tempfile.TemporaryDirectory() as name:
        scenarios = [(jobs, write_site(Path(name, str(jobs)), jobs, load)) for jobs in sizes]
        print(f"CPU seconds on {', '.join(f'{jobs:,}' for jobs in sizes)} "
              f"jobs of up to {OWNER_COUNT:,} owners")
        for command in COMMANDS:
            if command in args.skip:
                continue
            small, medium, large = (measure_cpu_s(command, path, jobs) for jobs, path in scenarios)
            label = f"{command:28} {small:6.3f} {medium:6.2f} {large:6.2f}  growth per job"
            passed.append(check_target(label, large / medium / 10, "x", maximum=MAX_GROWTH))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
