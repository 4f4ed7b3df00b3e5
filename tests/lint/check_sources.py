#!/usr/bin/env python3
"""Runs clang-tidy on each unit of a build, and compiles each of the unit's sources alone.

clang-tidy has a high fixed cost for each translation unit, so it gets whole units. Compiling a source
alone finds a missing include that the other sources of its unit would hide.
"""
import argparse
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def list_sources(unit: Path) -> list[Path]:
    if unit.parent.name != "Unity":
        return [unit]
    return [Path(name) for name in re.findall(r'^#include "(.+)"', unit.read_text(), re.MULTILINE)]


def list_commands(build_directory: Path, selected: set[Path]) -> list[list[str]]:
    tidy_commands, compile_commands = [], []
    for entry in json.loads((build_directory / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        sources = [source for source in list_sources(unit) if source.resolve() in selected]
        if sources:
            tidy_commands.append(["clang-tidy-22", "-p", str(build_directory), "--quiet", str(unit)])
        arguments = shlex.split(entry["command"])
        compile_commands += [[*arguments[:arguments.index("-o")], "-w", "-fsyntax-only", str(source)]
                             for source in sources if source != unit]
    return tidy_commands + compile_commands


def run_check(command: list[str]) -> bool:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(result.stdout, file=sys.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build_directory", type=Path)
    parser.add_argument("sources", type=Path, nargs="+")
    options = parser.parse_args()
    commands = list_commands(options.build_directory, {source.resolve() for source in options.sources})
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as executor:
        results = list(executor.map(run_check, commands))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
