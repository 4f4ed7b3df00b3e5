#!/usr/bin/env python3
"""Time `headroom run` on a million synthetic jobs against bare_loop, and with costly policies."""
import argparse
import csv
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import ROOT, Cost, measure_command, check_target

JOB_COUNT, NODE_COUNT, ROUND_COUNT = 1_000_000, 200, 5

# Maximum CPU time, as a multiple of bare_loop on `steady`.
TARGETS = {"steady": 4, "retry": 6, "shapes": 8, "lenient": 20}
MAX_GROWTH_PER_JOB, MAX_LARGE_MB = 1.5, 2000

# Maximum CPU seconds, to detect superlinear scaling.
HARD_WORKLOADS = {"owners": 12, "static": 2, "groups": 5, "start": 12, "long-curves": 30, "rank": 12,
                  "roomy-rank": 8, "preempt": 12}
MAX_STUDY_S = 15
STUDIES = [("alma9-migration", "alma9-2000"), ("limit-recipes", "periodic-hold"),
           ("limit-recipes", "want-hold"), ("triple-grace", "draining"), ("start-guard", "larger-of-both"),
           ("whole-machine", "whole-machine"), ("whole-machine", "partitionable-defrag")]
STUDY_SETTINGS: dict[str, tuple[int, list[str]]] = {
    "alma9-migration": (30_000, []),
    "limit-recipes": (7200, ["until=null"]),
    "triple-grace": (0, ["policy.default_request_memory=2GiB", "policy.hold_above=3"]),
    "start-guard": (30_000, ["users.actions=null", "pool.node.count=10"]),
    "whole-machine": (0, []),
}
CONCURRENT_COPIES = {"start-guard": 10}  # Sequential copies would exceed the maximum submit time.


def time_scenario(scenario: Path, settings: list[str], repeats: int = 1) -> Cost:
    options = [argument for setting in settings for argument in ("--set", setting)]
    return measure_command("run", scenario, "--threads", 1, "--no-report", "-o", scenario.parent / "results",
                           *options, repeats=repeats)


def write_workloads(directory: Path, names: list[str], scale: int = 1) -> None:
    subprocess.run([sys.executable, ROOT / "tests/bench/make_workloads.py", directory, "--only", *names,
                    "--jobs", str(JOB_COUNT * scale), "--nodes", str(NODE_COUNT * scale)], check=True)


def time_targets(directory: Path) -> list[bool]:
    write_workloads(directory, list(TARGETS))
    # Interleave the runs, so that transient load on a shared host affects all programs equally.
    rounds = [{"bare": measure_command(directory / "steady.csv", program=ROOT / "build/tests/bare_loop")}
              | {name: time_scenario(directory / f"{name}.yaml", []) for name in TARGETS}
              for _ in range(ROUND_COUNT)]
    costs = {name: min((round_costs[name] for round_costs in rounds), key=lambda cost: cost.cpu_s)
             for name in rounds[0]}
    bare_s = costs.pop("bare").cpu_s
    print(f"bare_loop on steady: {bare_s:.3f} s")
    return [check_target(f"{name}, {cost.cpu_s:.2f} s and {cost.memory_mb:.0f} MB", cost.cpu_s / bare_s,
                         "times bare_loop", maximum=TARGETS[name]) for name, cost in costs.items()]


def time_growth(directory: Path) -> list[bool]:
    costs = []
    for scale in (1, 10):
        write_workloads(directory, ["steady"], scale)
        costs.append(time_scenario(directory / "steady.yaml", [], repeats=2))
    small, large = costs
    return [check_target("steady at ten times the size", large.cpu_s / 10 / small.cpu_s,
                         "times the cost per job",
                         maximum=MAX_GROWTH_PER_JOB),
            check_target("steady at ten times the size", large.memory_mb, "MB", maximum=MAX_LARGE_MB)]


def time_hard_workloads(directory: Path) -> list[bool]:
    write_workloads(directory, list(HARD_WORKLOADS))
    return [check_target(name, time_scenario(directory / f"{name}.yaml", []).cpu_s, "s", maximum=max_s)
            for name, max_s in HARD_WORKLOADS.items()]


def repeat_jobs(path: Path, period_s: int, copies: int) -> None:
    """Repeat the jobs in `path`; each repetition starts `period_s` after the last submission."""
    with path.open() as file:
        jobs = list(csv.DictReader(file)) * copies
    for job in jobs:
        job.pop("job_id", None)
    period_s += max(int(job.get("submit_s", 0)) for job in jobs)
    with path.open("w") as out:
        writer = csv.DictWriter(out, sorted({*jobs[0], "submit_s"}))
        writer.writeheader()
        for index in range(JOB_COUNT):
            job = jobs[index % len(jobs)]
            writer.writerow({**job, "submit_s": int(job.get("submit_s", 0)) + index // len(jobs) * period_s})


def extract_variant(scenario: Path, variant: str, directory: Path) -> Path:
    """Copy the study to `directory`, removing all variants except `variant`."""
    lines, in_variants, is_kept = [], False, False
    for line in scenario.read_text().splitlines():
        if not line.startswith(" "):
            in_variants, is_kept = line == "variants:", True
        elif in_variants and not line.startswith("   "):
            is_kept = line.startswith(f"  {variant}:")
        if is_kept:
            lines.append(line)
    shutil.copytree(scenario.parent, directory)
    (directory / scenario.name).write_text("\n".join(lines) + "\n")
    return directory / scenario.name


def time_studies(directory: Path) -> list[bool]:
    passed = []
    for study, variant in STUDIES:
        scenario = extract_variant(ROOT / "scenarios" / study / "scenario.yaml", variant, directory / variant)
        gap_s, settings = STUDY_SETTINGS[study]
        repeat_jobs(scenario.parent / "jobs.csv", gap_s, CONCURRENT_COPIES.get(study, 1))
        passed.append(check_target(f"{study} {variant}", time_scenario(scenario, settings).cpu_s, "s",
                                   maximum=MAX_STUDY_S))
    return passed


def main() -> bool:
    parts = {"targets": time_targets, "growth": time_growth, "hard": time_hard_workloads,
             "studies": time_studies}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    passed = []
    for name in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as temporary:
            passed += parts[name](Path(temporary))
    return all(passed)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
