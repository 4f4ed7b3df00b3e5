#!/usr/bin/env python3
"""Write the demo's jobs.csv: two days of batches, each job a scaled copy of a recorded run."""
import csv
import random
from pathlib import Path

TIME_SCALE, MEMORY_SCALE = 600, 4
JOB_COUNT, BATCH_SIZE, PERIOD_S = 6000, 25, 2 * 86400


def main() -> None:
    directory = Path(__file__).parent
    with (directory / "runs.csv").open() as file:
        runs = list(csv.DictReader(file))
    programs = sorted({run["program"] for run in runs})
    rng = random.Random(1)
    with (directory / "jobs.csv").open("w") as out:
        out.write("owner,submit_s,curve,runtime_s,peak_memory_mib\n")
        for submit_s in sorted(rng.randrange(PERIOD_S) for _ in range(JOB_COUNT // BATCH_SIZE)):
            program = rng.choice(programs)
            for run in rng.choices([run for run in runs if run["program"] == program], k=BATCH_SIZE):
                runtime_s = int(run["seconds"]) * TIME_SCALE
                peak_mib = float(run["peak_mib"]) * MEMORY_SCALE
                out.write(f"{program},{submit_s},{run['curve']},{runtime_s},{peak_mib:.0f}\n")


if __name__ == "__main__":
    main()
