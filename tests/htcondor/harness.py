"""Runs the program under test, and reads its files and HTCondor's. run.sh sets the environment."""
import csv
import json
import os
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

HEADROOM = Path(os.environ["HEADROOM"])
CACHE_DIRECTORY = Path(os.environ["HEADROOM_HTCONDOR_CACHE"])

# Maps an attribute's name to the text of its expression.
Ad = dict[str, str]


def run_command(*arguments: object, environment: dict[str, str] | None = None, directory: Path | None = None,
                success_codes: tuple[int, ...] = (0,)) -> subprocess.CompletedProcess[str]:
    command = [str(argument) for argument in arguments]
    result = subprocess.run(command, env={**os.environ, **(environment or {})}, cwd=directory, text=True,
                            stdin=subprocess.DEVNULL, capture_output=True)
    if result.returncode not in success_codes:
        raise AssertionError(f"{command} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result


def run_headroom(*arguments: object, output_directory: Path) -> Path:
    """Returns output_directory. The command's terminal output is saved beside it, in a .log file."""
    output_directory.parent.mkdir(parents=True, exist_ok=True)
    result = run_command(HEADROOM, *arguments, "-o", output_directory)
    output_directory.with_suffix(".log").write_text(result.stdout + result.stderr)
    return output_directory


def import_scenario(inputs: list[Path], search: str, output_directory: Path) -> Path:
    """Imports the files, and adds `search` to the scenario unless it is empty."""
    scenario = run_headroom("import", *inputs, output_directory=output_directory) / "scenario.yaml"
    if search:
        scenario.write_text(f"{scenario.read_text()}search: {search}\n")
    return scenario


def write_files(directory: Path, contents: dict[str, str]) -> None:
    for name, text in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as stream:
        return list(csv.DictReader(stream))


def read_json(path: Path) -> Any:
    return json.loads(path.read_text())


def read_retry_schedules(requests_file: Path) -> dict[str, list[int]]:
    """Maps each job_id of a requests.csv to its requests in MiB, from the first attempt on."""
    schedules = defaultdict(list)
    for row in sorted(read_csv(requests_file), key=lambda row: int(row["step"])):
        schedules[row["job_id"]].append(int(row["request_memory_mib"]))
    return dict(schedules)


def parse_ads(text: str) -> list[Ad]:
    """Parses the -long format."""
    return [{name: value for name, _, value in (line.partition(" = ") for line in block.split("\n") if line)}
            for block in text.split("\n\n") if block.strip()]


def format_ads(ads: list[Ad]) -> str:
    return "".join("".join(f"{name} = {value}\n" for name, value in ad.items()) + "\n" for ad in ads)


def get_job_id(ad: Ad) -> str:
    return f"{ad['ClusterId']}.{ad['ProcId']}"
