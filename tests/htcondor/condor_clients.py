"""HTCondor's client programs, on a private configuration. None of them contacts a daemon."""
import json
import re
import subprocess
from pathlib import Path
from typing import Any

from harness import Ad, format_ads, parse_ads, run_command, write_files

ROOT_CONFIG = """\
LOCAL_DIR = {directory}
LOCAL_CONFIG_DIR = {directory}/config.d
CONDOR_HOST = 127.0.0.1
NETWORK_INTERFACE = 127.0.0.1
NO_DNS = true
DEFAULT_DOMAIN_NAME = test
SUBMIT_REQUEST_MISSING_UNITS = error
DETECTED_MEMORY = {detected_mib}
"""
KNOB_PATTERN = re.compile(r"^([\w.]+) (?:@=(\w+)\n((?s:.*?))\n@\2|= ?(.*))$", re.MULTILINE)


class CondorHost:
    """A machine with detected_mib of RAM, whose config.d starts with site_config."""

    def __init__(self, directory: Path, site_config: str = "", detected_mib: int = 16384) -> None:
        self.directory = directory
        self.environment = {"CONDOR_CONFIG": str(directory / "condor_config")}
        write_files(directory, {
            "condor_config": ROOT_CONFIG.format(directory=directory, detected_mib=detected_mib),
            "config.d/10-site.config": site_config})

    def install_config(self, path: Path) -> None:
        write_files(self.directory, {f"config.d/99-{path.name}": path.read_text()})

    def run_tool(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        return run_command(*arguments, environment=self.environment, directory=self.directory)

    def dump_knobs(self) -> dict[str, str]:
        """Returns the unexpanded value of every knob that is not empty, defaults included."""
        matches = KNOB_PATTERN.findall(self.run_tool("condor_config_val", "-dump").stdout)
        return {name.upper(): lines or value for name, _, lines, value in matches
                if (lines or value) and name not in ("PID", "PPID")}

    def expand_macros(self, text: str) -> str:
        return self.run_tool("condor_config_val", "-macro", text).stdout.strip()

    def get_list(self, knob: str) -> list[str]:
        return self.expand_macros(f"$({knob})").replace(",", " ").split()

    def evaluate_expression(self, expression: str, ads: list[Ad]) -> list[Any]:
        """Returns the value in each ad. Undefined is None."""
        # condor_q sorts the ads by id, and rejects duplicates.
        numbered_ads = [ad | {"ClusterId": "1", "ProcId": str(index)} for index, ad in enumerate(ads)]
        write_files(self.directory, {"evaluated.ads": format_ads(numbered_ads)})
        output = self.run_tool("condor_q", "-jobads", "evaluated.ads", "-allusers", "-af:V", expression)
        texts = output.stdout.splitlines()
        if "error" in texts:
            raise AssertionError(f"{expression} is an error in {ads[texts.index('error')]}")
        return [None if text == "undefined" else json.loads(text) for text in texts]

    def get_advertised_memory(self) -> int:
        """The startd subtracts RESERVED_MEMORY from MEMORY; the daemons' test confirms this."""
        expression = self.expand_macros("int($(MEMORY:$(DETECTED_MEMORY))) - $(RESERVED_MEMORY:0)")
        return int(self.evaluate_expression(expression, [{}])[0])

    def get_system_policy(self, knob: str) -> str:
        """Returns the disjunction of a SYSTEM_PERIODIC_ knob and its named variants."""
        knobs = [knob, *(f"{knob}_{name}" for name in self.get_list(f"{knob}_NAMES"))]
        return " || ".join(f"ifThenElse({self.expand_macros(f'$({name}:false)')}, true, false) =?= true"
                           for name in knobs)

    def transform_ads(self, ads: list[Ad]) -> list[Ad]:
        """Applies JOB_TRANSFORM_NAMES in order, as the schedd does at submission."""
        names = ",".join(self.get_list("JOB_TRANSFORM_NAMES"))
        if not names:
            return ads
        write_files(self.directory, {"submitted.ads": format_ads(ads)})
        # It also exits with 1 when it succeeds, so a failure shows only in its output.
        result = run_command("condor_transform_ads", "-jobtransforms", names, "submitted.ads",
                             environment=self.environment, directory=self.directory, success_codes=(0, 1))
        transformed_ads = parse_ads(result.stdout)
        if result.stderr or len(transformed_ads) != len(ads):
            raise AssertionError(f"{names} gave {len(transformed_ads)} of {len(ads)} ads: {result.stderr}")
        return transformed_ads

    def submit_dry_run(self, submit_commands: str) -> Ad:
        write_files(self.directory, {"job.sub": f"executable = /bin/true\n{submit_commands}\nqueue\n"})
        result = self.run_tool("condor_submit", "-dry-run", "job.ad", "job.sub")
        if "WARNING" in result.stdout + result.stderr:
            raise AssertionError(f"condor_submit warns about {submit_commands}: {result.stderr}")
        lines = (self.directory / "job.ad").read_text().splitlines()
        return {name: value for name, _, value in (line.partition("=") for line in lines if "=" in line)}
