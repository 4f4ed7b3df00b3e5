#!/usr/bin/env python3
"""Record the demo's memory curves: run real programs on generated inputs under prmon.

Writes curves.csv (measured) and runs.csv (metadata per curve) to the directory of this script.
Needs prmon (conda-forge), g++, xz, zstd, sqlite3, java, node, perl and a Python with NumPy.
"""
import argparse
import csv
import json
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

SIZE_COUNT = 12
Command = list[str]


def write_text_file(work: Path, mib: float) -> str:
    rng = random.Random(1)
    with (work / "input.txt").open("w") as out:
        for _ in range(int(mib)):
            out.write(rng.randbytes(1 << 19).hex("\n", 16) + "\n")
    return "input.txt"


def prepare_compiler(work: Path, scale: float) -> Command:
    types = "".join(
        f"struct T{i} {{ int a; std::string b; }};\n"
        f"auto f{i}(std::map<int, std::vector<T{i}>> m) {{ m[1].resize(9); return m; }}\n"
        for i in range(int(20 + 130 * scale))
    )
    (work / "unit.cpp").write_text("#include <map>\n#include <string>\n#include <vector>\n" + types)
    return ["g++", "-g", "-c", "unit.cpp"]


def prepare_linker(work: Path, scale: float) -> Command:
    with (work / "unit.s").open("w") as out:
        for i in range(int(500_000 + 1_500_000 * scale)):
            out.write(f".globl f{i}\nf{i}: call f{i // 2}\n")
    subprocess.run(["as", "unit.s", "-o", "unit.o"], cwd=work, check=True)
    return ["ld", "-shared", "-Bsymbolic", "unit.o", "-o", "unit.so"]


def prepare_xz(work: Path, scale: float) -> Command:
    return ["xz", "-9", "-kf", write_text_file(work, 4 + 8 * scale)]


def prepare_zstd(work: Path, scale: float) -> Command:
    return ["zstd", "-qf", "--ultra", "-21", write_text_file(work, 7 + 14 * scale)]


def prepare_sort(work: Path, scale: float) -> Command:
    return ["sort", "--parallel=1", "-S4G", "-k1.3", "-o", "sorted", write_text_file(work, 100 + 200 * scale)]


def prepare_sqlite(_: Path, scale: float) -> Command:
    rows = int(1_500_000 + 3_500_000 * scale)
    return ["sqlite3", ":memory:", "PRAGMA temp_store = MEMORY; CREATE TABLE t AS SELECT value AS id,"
            f" hex(randomblob(24)) AS k FROM generate_series(1, {rows}); CREATE INDEX i ON t(k);"]


def prepare_jvm(work: Path, scale: float) -> Command:
    (work / "Count.java").write_text(
        "class Count { public static void main(String[] a) {"
        " var m = new java.util.TreeMap<String, Integer>();"
        f" for (int i = 0; i < {int(900_000 + 2_600_000 * scale)}; i++)"
        " m.merge(Integer.toHexString(i * 1640531527), 1, Integer::sum); } }"
    )
    return ["java", "-XX:+UseSerialGC", "Count.java"]


def prepare_numpy(_: Path, scale: float) -> Command:
    side = int(3000 + 4000 * scale)
    return ["python3", "-c", f"import numpy as np\na = np.random.default_rng(1).random(({side}, {side}))\n"
            "for _ in range(6): a.sort(axis=0); a = np.sin(a * 99)\nnp.fft.fft2(a)"]


def prepare_node(_: Path, scale: float) -> Command:
    count = int(1_200_000 + 2_800_000 * scale)
    return ["node", "-e", f"const a = Array.from({{length: {count}}}, (_, i) => ({{i, s: 'k' + i}}));"
            "for (let n = 0; n < 3; n++) JSON.parse(JSON.stringify(a));"]


def prepare_perl(_: Path, scale: float) -> Command:
    keys = int(1_200_000 + 1_800_000 * scale)
    return ["perl", "-e", f"my %h; $h{{$_ * 7919}} = $_ for 1 .. {keys}; my @k = sort keys %h;"]


PROGRAMS: dict[str, Callable[[Path, float], Command]] = {
    "compiler": prepare_compiler, "linker": prepare_linker, "xz": prepare_xz, "zstd": prepare_zstd,
    "sort": prepare_sort, "sqlite": prepare_sqlite, "jvm": prepare_jvm, "numpy": prepare_numpy,
    "node": prepare_node, "perl": prepare_perl,
}


def measure_memory(command: Command, work: Path) -> Iterator[tuple[int, float, float]]:
    """Yield seconds, proportional resident MiB and virtual MiB."""
    subprocess.run(["prmon", "--interval", "1", "--level", "error", "--", *command], cwd=work, check=True)
    with (work / "prmon.txt").open() as series:
        rows = [row for row in csv.DictReader(series, delimiter="\t") if int(row["pss"]) > 0]
    for index, row in enumerate(rows):
        yield index, round(int(row["pss"]) / 1024, 1), round(int(row["vmem"]) / 1024, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", dest="directory", type=Path, default=Path(__file__).parent)
    directory = parser.parse_args().directory
    with (directory / "curves.csv").open("w") as curves, (directory / "runs.csv").open("w") as runs:
        curves.write("curve,t_s,rss_mib,virtual_mib\n")
        runs.write("curve,program,scale,seconds,peak_mib\n")
        for program, prepare_command in PROGRAMS.items():
            for size in range(SIZE_COUNT):
                name, scale = f"{program}-{size + 1}", size / (SIZE_COUNT - 1)
                with tempfile.TemporaryDirectory() as work:
                    points = list(measure_memory(prepare_command(Path(work), scale), Path(work)))
                # Append an end point, so that the last sample also lasts one interval.
                points.append((len(points), *points[-1][1:]))
                curves.writelines(f"{name},{t},{rss},{virtual}\n" for t, rss, virtual in points)
                peak = max(rss for _, rss, _ in points)
                runs.write(f"{name},{program},{scale:.2f},{points[-1][0]},{peak}\n")
                print(json.dumps({"curve": name, "seconds": points[-1][0], "peak_mib": peak}), flush=True)


if __name__ == "__main__":
    main()
