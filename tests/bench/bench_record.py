"""Measure the CPU time of `headroom record` on a mock cgroup v2 tree whose jobs change at every poll."""

import argparse
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from timing import check_target, measure_command

DEFAULT_INTERVAL_S, INTERVAL_S, DURATION_S = 2, 0.1, 5
SERVICE_COUNT, OTHER_COUNTER_COUNT = 100, 45
MAX_CORE_PERCENT = 1


def write_usage(cgroup: Path, anon_mib: int) -> None:
    padding = "".join(f"other_counter_{index} 123456\n" for index in range(OTHER_COUNTER_COUNT))
    anon_bytes = anon_mib << 20
    files = {"memory.stat": f"anon {anon_bytes}\nfile 0\nshmem 0\n{padding}pgfault 1\nthp_fault_alloc 0",
             "memory.current": anon_bytes, "memory.peak": anon_bytes, "memory.swap.current": 0}
    for name, value in files.items():
        # Overwriting without truncation keeps the file readable throughout.
        with (cgroup / name).open("r+" if (cgroup / name).exists() else "w") as stream:
            stream.write(f"{value}\n")


def change_usage_until(stop: threading.Event, cgroups: list[Path]) -> None:
    anon_mib = 100
    while not stop.wait(INTERVAL_S / 2):
        anon_mib = anon_mib % 100 + 110
        for cgroup in cgroups:
            write_usage(cgroup, anon_mib)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=256)
    job_count = parser.parse_args().jobs
    with tempfile.TemporaryDirectory() as name:
        root, job_ad = Path(name, "cgroup"), Path(name, ".job.ad")
        job_ad.write_text("Padding = 1\n" * 400 + 'GlobalJobId = "ap#1.0#1700000000"\n')
        for index in range(SERVICE_COUNT):
            (root / f"system.slice/unit{index}.service").mkdir(parents=True)
        cgroups = [root / f"system.slice/condor.service/htcondor/_execute_slot1_{index}@node.slice"
                   for index in range(job_count)]
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={"_CONDOR_JOB_AD": str(job_ad)}) as job:
            for cgroup in cgroups:
                (cgroup / "job.scope").mkdir(parents=True)
                (cgroup / "job.scope/cgroup.procs").write_text(f"{job.pid}\n")
                write_usage(cgroup, 100)
            stop = threading.Event()
            writer = threading.Thread(target=change_usage_until, args=(stop, cgroups), daemon=True)
            writer.start()
            cost = measure_command("record", "--cgroup-root", root, "--interval", INTERVAL_S,
                                   "--duration", DURATION_S, "-o", Path(name, "out"))
            stop.set()
            writer.join()
        rows = [line.split(",") for path in Path(name, "out").glob("*.csv")
                for line in path.read_text().splitlines()[1:]]
    if sum(row[-1] == "attach" and "ap#1.0#1700000000" in row for row in rows) != job_count:
        sys.exit(f"the recording does not have {job_count} identified jobs")
    poll_count = len({row[0] for row in rows if row[-1] != "spike"})
    print(f"{job_count} jobs, {poll_count} polls, {len(rows):,} rows: "
          f"{cost.cpu_s / poll_count * 1000:.1f} ms of CPU a poll, {cost.memory_mb:.0f} MB")
    percent = 100 * cost.cpu_s / poll_count / DEFAULT_INTERVAL_S
    label = f"record, with a poll every {DEFAULT_INTERVAL_S} s"
    return 0 if check_target(label, percent, "% of a core", maximum=MAX_CORE_PERCENT) else 1


if __name__ == "__main__":
    sys.exit(main())
