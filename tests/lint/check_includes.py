#!/usr/bin/env python3
"""Checks that includes point to the same or a lower layer, and form no cycle between directories."""
import graphlib
import itertools
import re
import sys
from pathlib import Path

LAYERS = ["sim", "models", "io", "analysis", "cli"]
ROOT = Path(__file__).resolve().parents[2]

# For each directory, the directories that it includes, each with one example.
IncludeGraph = dict[Path, dict[Path, str]]


def read_include_graph() -> IncludeGraph:
    graph: IncludeGraph = {}
    for layer, pattern in itertools.product(LAYERS, ("*.h", "*.cpp")):
        for path in sorted((ROOT / layer).rglob(pattern)):
            source = path.relative_to(ROOT)
            for header in map(Path, re.findall(r'^#include "(.+/.+)"', path.read_text(), re.MULTILINE)):
                if header.parent != source.parent:
                    graph.setdefault(source.parent, {})[header.parent] = f"{source} includes {header}"
    return graph


def find_errors(graph: IncludeGraph) -> list[str]:
    errors = [f"{example}, which is in a higher layer"
              for directory, included in graph.items() for other, example in included.items()
              if LAYERS.index(other.parts[0]) > LAYERS.index(directory.parts[0])]
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        examples = [graph[user][used] for used, user in itertools.pairwise(error.args[1])]
        errors.append("cycle between directories: " + "; ".join(examples))
    return errors


if __name__ == "__main__":
    sys.exit("\n".join(find_errors(read_include_graph())) or None)
