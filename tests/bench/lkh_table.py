#!/usr/bin/env python3
"""Prints the gap and CPU time of a short run of LKH, and of tourd's search, on the public sets.

The data folder has sets/, ml4co/, matrices/, and tsplib/ and atsplib/ with their optima.csv.
"""

import math
import re
import resource
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from statistics import fmean

from problems import (
    Problem,
    evaluate,
    lkh_settings,
    optima,
    parser_for,
    published,
    roads,
    tour_file_length,
)

DISTRIBUTIONS = ("uniform", "cluster", "mixed", "explosion", "expansion", "rotation")

# LKH takes whole numbers.
SCALE = 1e6


def convert(line: str, stem: Path) -> Problem:
    """A line of a set file."""
    before, after = line.split("output")
    numbers = [round(SCALE * float(word)) for word in before.split()]
    legs = list(pairwise(int(word) - 1 for word in after.split()))
    n = len(legs)
    if len(numbers) == 2 * n:
        points = list(zip(numbers[::2], numbers[1::2], strict=True))
        length = sum(int(math.dist(points[a], points[b]) + 0.5) for a, b in legs)
        lines = ["TYPE: TSP", "EDGE_WEIGHT_TYPE: EUC_2D", "NODE_COORD_SECTION"]
        lines += [f"{i + 1} {x} {y}" for i, (x, y) in enumerate(points)]
    else:
        length = sum(numbers[a * n + b] for a, b in legs)
        lines = ["TYPE: ATSP", "EDGE_WEIGHT_TYPE: EXPLICIT", "EDGE_WEIGHT_FORMAT: FULL_MATRIX"]
        lines += ["EDGE_WEIGHT_SECTION", *map(str, numbers)]
    path = stem.with_suffix(".tsp" if len(numbers) == 2 * n else ".atsp")
    path.write_text("\n".join([f"DIMENSION: {n}", *lines, "EOF\n"]))
    return Problem(path, length)


def sets(data: Path, scratch: Path) -> dict[str, Callable[[], list[Problem]]]:
    def lines(*names: str, count: int | None = None) -> Callable[[], list[Problem]]:
        return lambda: [
            convert(line, scratch / f"{Path(name).name}-{i}")
            for name in names
            for i, line in enumerate(islice((data / f"{name}.txt").read_text().splitlines(), count))
        ]

    small = [
        row["name"]
        for row in optima(data / "tsplib")
        if row["edge_weight_type"] == "EUC_2D" and int(row["n"]) <= 1002
        if row["name"] != "linhp318"
    ]
    asymmetric = [row["name"] for row in optima(data / "atsplib")]
    return {
        "Six distributions, 100 points": lines(*(f"sets/{name}-100" for name in DISTRIBUTIONS)),
        "TSP-500, the first 32": lines("ml4co/tsp500_concorde", count=32),
        "Uniform, 1,000": lines("sets/uniform-1000"),
        "Uniform, 10,000 (one instance)": lines("sets/uniform-10000"),
        "TSPLIB's 49 EUC_2D, 51 to 1,002": partial(published, data / "tsplib", small),
        "Asymmetric, 100": lines("sets/atsp-100"),
        "Asymmetric, 200": lines("sets/atsp-200"),
        "TSPLIB's 19 asymmetric": partial(published, data / "atsplib", asymmetric),
        "Road times, 201 places": lambda: roads(data, scratch)[:1],
        "Road times, 504 places": lambda: roads(data, scratch)[1:],
    }


def children_cpu_ms() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1e3 * (usage.ru_utime + usage.ru_stime)


def run_lkh(lkh: Path, problem: Problem, scratch: Path) -> tuple[float, float]:
    settings = [*lkh_settings(problem), f"TOUR_FILE = {scratch / 'tour'}", "TRACE_LEVEL = 0"]
    (scratch / "settings").write_text("\n".join([*settings, "RUNS = 1", "MAX_TRIALS = 100", ""]))
    start = children_cpu_ms()
    subprocess.run([lkh, scratch / "settings"], check=True, input=b"", stdout=subprocess.PIPE)
    return problem.gap(tour_file_length(scratch / "tour")), children_cpu_ms() - start


def run_tourd(tour: Path, problems: list[Problem], effort: str) -> list[tuple[float, float]]:
    rows = evaluate(tour, [problem.path for problem in problems], f"--effort={effort}")
    return [
        (problem.gap(float(row["length"])), float(row["cpu_ms"]))
        for problem, row in zip(problems, rows, strict=True)
    ]


def print_row(name: str, *runs: list[tuple[float, float]]) -> None:
    lkh, *ours = [tuple(map(fmean, zip(*run, strict=True))) for run in runs]
    shares = [f"{ms / lkh[1]:.2f}" for gap, ms in ours if gap <= lkh[0] + 0.01]
    cells = [f"{gap:.4f}%, {ms:.1f} ms" for gap, ms in [lkh, *ours]]
    print("|", " | ".join([name, *cells, [*shares, "None"][0]]), "|", flush=True)


def main() -> None:
    args = parser_for(__doc__).parse_args()

    print("| Set | LKH | `fast` | `standard` | Share |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, make in sets(args.data, Path(scratch)).items():
            if re.search(args.sets, name):
                problems = make()
                lkh = [run_lkh(args.lkh, problem, Path(scratch)) for problem in problems]
                ours = [run_tourd(args.tour, problems, effort) for effort in ("fast", "standard")]
                print_row(name, lkh, *ours)


if __name__ == "__main__":
    main()
