"""Run each fuzzer for a CPU time budget, continuing after failures, with seeds from the test cases."""

import argparse
import gzip
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MAX_INPUT_BYTES = 8192
IMPORT = "tests/cases/import/"

# Glob patterns per fuzzer: its seed files, and the sources whose string literals form its dictionary.
TARGETS = {
    "classad": (["tests/cases/classad.jsonl.gz"], ["models/classad/*.cpp"]),
    "config": (["tests/cases/**/*.config", "scenarios/**/*.config"],
               ["io/condor/*.cpp", "models/condor/config/*.cpp"]),
    "submit": (["tests/cases/**/*.sub", "scenarios/**/*.sub", "tests/fuzz/seeds/*.sub"],
               ["io/condor/macros.cpp", "io/condor/statements.cpp", "io/condor/submit*.cpp"]),
    "event_log": ([IMPORT + "events*"],
                  ["io/trace/readers/event_log.cpp", "io/trace/readers/hold_reason.cpp"]),
    "history": ([IMPORT + name for name in ("*.long.gz", "*.json*", "*.xml.gz", "*.spool.gz")]
                + ["tests/fuzz/seeds/*.json"],
                ["io/trace/readers/*_ads.cpp", "io/trace/readers/job_*.cpp"]),
    "table": ([IMPORT + "*.af*", "scenarios/*/*.csv", "tests/fuzz/seeds/*.txt"],
              ["io/trace/readers/*.cpp", "io/workload/*"]),
    "scenario": (["scenarios/*/*.yaml", "tests/cases/pool/*/*.yaml"],
                 ["io/scenario/*.cpp"]),
}


def extract_seeds(path: Path) -> Iterator[bytes]:
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    if path.name == "classad.jsonl.gz":
        yield from (json.loads(line)["expr"].encode() for line in text.splitlines())
    elif len(text) > MAX_INPUT_BYTES and (".af" in path.name or path.suffix == ".csv"):
        yield b"".join(text.splitlines(keepends=True)[:8])
    else:
        starts = [0] + [found.end() for found in re.finditer(rb"\n\n|\n\.\.\.\n|\n,\n|}\n|</c>\n", text)]
        yield from (text[start:start + MAX_INPUT_BYTES] for start in starts[::len(starts) // 12 + 1])


def find_files(patterns: list[str]) -> list[Path]:
    if unmatched := [pattern for pattern in patterns if not any(ROOT.glob(pattern))]:
        sys.exit(f"no file matches {', '.join(unmatched)}; update TARGETS")
    return [path for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def run_fuzzer(name: str, programs: Path, seconds: int) -> bool:
    directory = programs / name
    corpus, findings = directory / "corpus", directory / "findings"
    for path in (corpus, findings):
        path.mkdir(parents=True, exist_ok=True)
    seeds, sources = TARGETS[name]
    for index, seed in enumerate(seed for path in find_files(seeds) for seed in extract_seeds(path)):
        (corpus / f"seed{index}").write_bytes(seed)
    source = "".join(path.read_text() for path in find_files(sources))
    literals = set(re.findall(r'"[\w $:.()]{2,40}"', source))
    (directory / "words").write_text(
        "\n".join(sorted(literals | {'"1e308"', '"-9223372036854775807"'})) + "\n")
    command = [str(programs / f"{name}_fuzz"), str(corpus), f"-dict={directory}/words",
               f"-max_len={MAX_INPUT_BYTES}", f"-artifact_prefix={findings}/", "-timeout=20", "-fork=1",
               "-ignore_crashes=1", "-ignore_timeouts=1", "-ignore_ooms=1", "-print_funcs=0"]
    cpu_s, executions, edges = 0.0, 0, 0
    # libFuzzer limits wall time, so a loaded machine needs several runs to use the CPU time budget.
    while cpu_s < seconds:
        limit = f"-max_total_time={max(30, round(seconds - cpu_s))}"
        with (directory / "log").open("w") as log, subprocess.Popen([*command, limit], stderr=log) as process:
            usage = os.wait4(process.pid, 0)[2]
        runs = re.findall(r"^#(\d+): cov: (\d+)", (directory / "log").read_text(errors="replace"),
                          re.MULTILINE)
        if not runs:
            print(f"{name}: the fuzzer did not run; see {directory / 'log'}")
            return False
        cpu_s += usage.ru_utime + usage.ru_stime
        executions, edges = executions + int(runs[-1][0]), int(runs[-1][1])
    found = sum(1 for path in findings.iterdir() if not path.name.startswith("slow-unit"))
    print(f"{name}: {executions:,} inputs in {cpu_s / 60:.1f} min of CPU, "
          f"{edges} edges, {found} findings{f' in {findings}' if found else ''}", flush=True)
    return found == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the directory that contains NAME_fuzz")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(TARGETS)}; default: all")
    parser.add_argument("--seconds", type=int, default=600, help="CPU seconds per fuzzer")
    options = parser.parse_intermixed_args()
    if unknown := set(options.names) - set(TARGETS):
        parser.error(f"unknown fuzzer: {', '.join(unknown)}")
    passed = [run_fuzzer(name, options.programs, options.seconds) for name in options.names or TARGETS]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
