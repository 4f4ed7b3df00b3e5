"""Measure the size, generation time and load time of a large sweep's report."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from make_workloads import Workload
from timing import ROOT, measure_command, check_target, write_site

OWNER_COUNT = 2000
MAX_MB, MAX_PERCENT_OF_RUN, MAX_LOAD_S = 5, 10, 2
SWEEP_OF_200 = """sweep:
  policy.overcommit: {from: 1, to: 1.19, step: 0.01}
  policy.retry.factor: {from: 1.2, to: 3, step: 0.2}
"""


def measure_load_s(directory: Path) -> float:
    """Return the minimum over three page loads of the seconds until every chart is rendered."""
    script = (
        'import { launchBrowser, openReport } from "./tests/browser/support.js";'
        "const browser = await launchBrowser();"
        "for (let i = 0; i < 3; ++i) {"
        "  const { page } = await openReport(browser, process.argv[1]);"
        '  console.log(await page.getAttribute("body", "data-drawn"));'
        "  await page.close();"
        "}"
        "await browser.close();"
    )
    output = subprocess.check_output(["node", "--input-type=module", "-e", script, str(directory)], cwd=ROOT)
    return min(map(float, output.split())) / 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="a directory to copy report.html to")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        load = Workload(backlog=False, owners=OWNER_COUNT, exceeding_fraction=0.02)
        scenario = write_site(directory, args.jobs, load, SWEEP_OF_200)
        baseline_s = measure_command("run", scenario, "-o", directory, "--no-report").cpu_s
        overhead = measure_command("run", scenario, "-o", directory).cpu_s / baseline_s - 1
        print(f"{args.jobs:,} jobs, {OWNER_COUNT:,} owners, 200 points: {baseline_s:.0f} CPU seconds")
        page = directory / "report.html"
        if args.keep:
            shutil.copy(page, args.keep)
        passed = [
            check_target("report size", page.stat().st_size / 1e6, "MB", maximum=MAX_MB),
            check_target("report adds to the run", 100 * overhead, "%", maximum=MAX_PERCENT_OF_RUN),
            check_target("report opens in", measure_load_s(directory), "s", maximum=MAX_LOAD_S),
        ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
