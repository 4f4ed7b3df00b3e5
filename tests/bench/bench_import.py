"""Time every reader on a small and a large synthetic input, and `import` on 1 GB of history."""

import argparse
import gzip
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FILE_BYTES = 1_000_000_000
MIN_MB_PER_S = 200
MAX_BYTES_PER_JOB = 1000
MAX_BASE_MB = 40
SIZE_RATIO = 8
MAX_SLOWDOWN = 2  # Ratio of time per record between the large and the small input.
NOISE_S = 0.02
SAMPLE_JOB_COUNT = 205


def read_sample(name: str) -> bytes:
    return gzip.decompress((ROOT / "tests/cases/import" / f"{name}.gz").read_bytes())


def repeat_history(name: str, jobs: int) -> Iterable[bytes]:
    """Repeat the recorded history `name`, with a different schedd name in each copy."""
    text = read_sample(name)
    return (text.replace(b"example.org#", b"example.org#%d" % i) for i in range(jobs // SAMPLE_JOB_COUNT))


def repeat_event_log(jobs: int) -> Iterable[bytes]:
    text = read_sample("events.log")
    return (re.sub(rb"(?m)^(\d{3} \()", rb"\g<1>%d" % i, text) for i in range(jobs // SAMPLE_JOB_COUNT))


def make_table(header: str, row: Callable[[int], str]) -> Callable[[int], Iterable[bytes]]:
    return lambda count: (f"{row(i) if i else header}\n".encode() for i in range(count + 1))


@dataclass
class Reader:
    name: str
    records: int
    text: Callable[[int], Iterable[bytes]]
    consumer: str = "import"  # A command, or the scenario key that references the file.
    suffix: str = ""


JOB_HEADER = "submit_s,runtime_s,peak_memory_mib"
READERS = [
    Reader("history -long", 16_400, lambda count: repeat_history("history.long", count)),
    Reader("history -long, gzip", 16_400, lambda count: repeat_history("history.long", count), suffix=".gz"),
    Reader("history -json", 16_400, lambda count: repeat_history("history.json", count)),
    Reader("history -json, one line", 16_400,
           lambda count: (text.replace(b"\n", b"") for text in repeat_history("history.json", count))),
    Reader("history -xml", 16_400, lambda count: repeat_history("history.xml", count)),
    Reader("history -af:h", 80_000, make_table(
        "ClusterId ProcId Owner QDate CommittedTime RequestMemory MemoryUsage",
        lambda i: f"{i} 0 u{i % 50} {1700000000 + i} 600 2000 {i % 1900}")),
    Reader("event log", 16_400, repeat_event_log),
    Reader("sacct -P", 80_000, make_table(
        "JobID|User|Submit|Start|Elapsed|NCPUS|ReqMem|MaxRSS|State",
        lambda i: f"{i}|u{i % 50}|2024-05-01T00:00:00|2024-05-01T00:01:00|01:02:03|4|8G||COMPLETED\n"
                  f"{i}.batch||2024-05-01T00:01:00|2024-05-01T00:01:00|01:02:03|4||{i}K|COMPLETED")),
    Reader("SWF", 80_000, make_table(
        "; synthetic", lambda i: f"{i} {i} 5 99 4 90 1024 4 200 2048 1 3 1 2 1 1 -1 -1")),
    Reader("Nextflow", 80_000, make_table(
        "task_id\tname\tstatus\tsubmit\trealtime\tmemory\tpeak_rss",
        lambda i: f"{i}\tt ({i})\tCOMPLETED\t2024-05-01 00:00:00.1\t1m 2s\t2 GB\t9 MB")),
    Reader("prmon", 400_000,
           make_table("Time\tpss\trss\tvmem", lambda i: f"{1700000000 + i}\t{i}\t{i}\t{2 * i}")),
    Reader("table with spelled dates", 80_000, make_table(
        "ID,QDate,CommittedTime,MemoryUsage", lambda i: f'{i},"May 31, 2024 05:{i % 60:02} PM",600,100')),
    Reader("job file", 400_000, make_table(JOB_HEADER, lambda i: f"{i},600,{i % 1900}"), "jobs"),
    Reader("job file, shared `submit`", 400_000,
           make_table(JOB_HEADER + ",submit",
                      lambda i: f"{i},600,99,periodic_hold = MemoryUsage > {i % 20}"), "jobs"),
    Reader("job file, own expressions", 80_000,
           make_table(JOB_HEADER + ",request_memory",
                      lambda i: f"{i},600,99,(NumJobStarts + 1) * {i}"), "jobs"),
    Reader("one long curve", 800_000,
           make_table("curve,t_s,rss_mib", lambda i: f"a,{i},{i % 1900}.5"), "curves"),
    Reader("configuration", 40_000,
           make_table("K0 = 1", lambda i: f"SITE_SETTING_NUMBER_{i} = $(K0) + {i}"), "check"),
    Reader("submit file", 40_000,
           make_table("request_memory = 1GB", lambda i: f"arguments = {i}\nqueue"), "check"),
]


def measure_command(arguments: list[str]) -> tuple[float, float]:
    """Return CPU seconds and peak memory in MB. Raise RuntimeError if the command fails."""
    with subprocess.Popen([str(ROOT / "build/headroom"), *arguments], stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"headroom {' '.join(arguments)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def measure_input(reader: Reader, records: int, directory: Path) -> tuple[float, float, float]:
    """Return the uncompressed input size in MB, CPU seconds and peak memory in MB."""
    path = directory / f"input{reader.suffix}"
    with gzip.open(path, "wb", compresslevel=1) if reader.suffix else path.open("wb") as file:
        size_mb = sum(file.write(text) for text in reader.text(records)) / 1e6
    if reader.consumer == "check":
        return size_mb, *measure_command(["check", str(path)])
    if reader.consumer == "import":
        return size_mb, *measure_command(["import", str(path), "-o", str(directory / "site")])
    (directory / "one.csv").write_text(f"{JOB_HEADER}\n0,1,1\n")
    workload = "jobs: input" if reader.consumer == "jobs" else "jobs: one.csv, curves: input"
    (directory / "s.yaml").write_text(
        f"pool: {{cpus: 1, memory: 1GiB}}\nworkload: {{{workload}}}\nuntil: 1s\n")
    return size_mb, *measure_command(["run", str(directory / "s.yaml"), "--no-report",
                                      "-o", str(directory / "results")])


def measure_reader(reader: Reader, directory: Path) -> bool:
    small_s = measure_input(reader, reader.records // SIZE_RATIO, directory)[1]
    size_mb, large_s, memory_mb = measure_input(reader, reader.records, directory)
    passed = large_s <= SIZE_RATIO * MAX_SLOWDOWN * max(small_s, NOISE_S)
    print(f"{reader.name:26} {reader.records:>7,} records, {size_mb:5.1f} MB: {large_s:5.2f} s of CPU "
          f"({small_s:.2f} s for 1/{SIZE_RATIO}), {size_mb / large_s:4.0f} MB/s, "
          f"{large_s / reader.records * 1e6:5.1f} us each, {memory_mb:3.0f} MB{'' if passed else '  MISSED'}",
          flush=True)
    return passed


def measure_gigabyte(directory: Path, distinct: bool) -> bool:
    history, site, ads = directory / "history.long", directory / "site", read_sample("history.long")
    repeats = -(-FILE_BYTES // len(ads))
    jobs = SAMPLE_JOB_COUNT * (repeats if distinct else 1)
    with history.open("wb") as file:
        file.writelines(repeat_history("history.long", jobs) if distinct else [ads] * repeats)
    start_time = time.perf_counter()
    cpu_s, memory_mb = measure_command(["import", str(history), "-o", str(site)])
    speed = history.stat().st_size / 1e6 / (time.perf_counter() - start_time)
    max_mb = MAX_BASE_MB + jobs * MAX_BYTES_PER_JOB / 1e6
    # Stream the file, since a child process inherits this script's peak RSS.
    complete = sum(1 for _ in (site / "jobs.csv").open("rb")) == jobs + 1
    passed = complete and speed >= MIN_MB_PER_S and memory_mb <= max_mb
    print(f"import 1 GB, {jobs:>7,} jobs: {speed:.0f} MB/s (at least {MIN_MB_PER_S}), "
          f"{cpu_s:.1f} s of CPU, {memory_mb:.0f} MB (at most {max_mb:.0f}){'' if passed else '  MISSED'}")
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", metavar="PATTERN", default="",
                        help="run only the readers whose name matches")
    only = parser.parse_known_args()[0].only
    with tempfile.TemporaryDirectory() as directory:
        passed = [measure_reader(reader, Path(directory)) for reader in READERS
                  if re.search(only, reader.name)]
        passed += [measure_gigabyte(Path(directory), distinct) for distinct in (True, False) if not only]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
