#!/usr/bin/env python3
"""Write the synthetic job files of the larger studies."""
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

HOUR_S = 3600


def write_csv(path: str, header: str, rows: Iterable[tuple[object, ...]]) -> None:
    lines = [header, *(",".join(map(str, row)) for row in rows)]
    (Path(__file__).parent / path).write_text("\n".join(lines) + "\n")


def generate_calibration_jobs(rng: random.Random) -> Iterator[tuple[object, ...]]:
    """Yield jobs that use the twelve curves, with random runtimes. `sensor` predicts the curve."""
    for job in range(4000):
        curve = rng.randrange(1, 13)
        sensor = "strip" if curve <= 6 else "pixel"
        yield "calibration", job * 5, f"job{curve}", rng.randrange(2700, 4500), sensor


def generate_mixed_requests(rng: random.Random) -> Iterator[tuple[object, ...]]:
    """Yield jobs that mostly use the default request; a few of those far exceed it."""
    for job in range(5000):
        request = rng.choices([0, 4096, 8192, 24576], [85, 9, 4, 2])[0]
        peak = request * rng.uniform(0.6, 0.95) if request else rng.lognormvariate(7.3, 0.6)
        runtime_s = rng.lognormvariate(8.6, 0.5)
        curve = rng.choice(["grow", "leak"])
        yield f"user{rng.randrange(8)}", job * 46, request or "", round(runtime_s), round(peak), curve


def generate_whole_machine_jobs(rng: random.Random) -> Iterator[tuple[object, ...]]:
    """Yield small jobs, and 1 in 20 that uses most of a node's memory."""
    for job in range(600):
        is_large = job % 20 == 10
        peak = rng.randrange(3000, 3600) if is_large else rng.randrange(900, 1800)
        runtime_s = rng.randrange(HOUR_S // 2, 3 * HOUR_S)
        yield "large" if is_large else "small", job * 420, runtime_s, peak, "grow", "true" if is_large else ""


def main() -> None:
    write_csv("alma9-migration/farm-jobs.csv", "owner,submit_s,curve,runtime_s,Sensor",
              generate_calibration_jobs(random.Random(1)))
    write_csv("triple-grace/jobs.csv", "owner,submit_s,request_memory_mib,runtime_s,peak_memory_mib,curve",
              generate_mixed_requests(random.Random(2)))
    write_csv("whole-machine/jobs.csv", "owner,submit_s,runtime_s,peak_memory_mib,curve,Large",
              generate_whole_machine_jobs(random.Random(3)))


if __name__ == "__main__":
    main()
