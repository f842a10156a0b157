"""Instances for the benchmarks beside other solvers, as TSPLIB files with a reference length."""

import argparse
import csv
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

# ORTEC's road matrices, with the shortest tours known
ROADS = {
    "ORTEC-VRPTW-ASYM-ef7dad5e-d1-n200-k12": 78489,
    "ORTEC-VRPTW-ASYM-1bc16246-d1-n503-k43": 121785,
}


@dataclass(frozen=True)
class Problem:
    path: Path
    reference: int

    @property
    def has_points(self) -> bool:
        return self.path.suffix == ".tsp"

    def gap(self, length: float) -> float:
        """In percent."""
        return 100 * (length / self.reference - 1)


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tour", type=os.path.abspath, help="the program tour")
    parser.add_argument("lkh", type=os.path.abspath, help="the program LKH")
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--sets", default="", help="a regular expression for their names")
    return parser


def optima(folder: Path) -> list[dict[str, str]]:
    with (folder / "optima.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def published(folder: Path, names: list[str]) -> list[Problem]:
    lengths = {row["name"]: int(row["optimum"]) for row in optima(folder)}
    return [Problem(next(folder.glob(f"{name}.*tsp")), lengths[name]) for name in names]


def roads(data: Path, scratch: Path) -> list[Problem]:
    """Without their vehicles, demands and time windows."""
    problems = []
    for name, length in ROADS.items():
        text = (data / "matrices" / f"{name}.txt").read_text().split("NODE_COORD_SECTION")[0]
        text = re.sub(r"(?m)^(VEHICLES|CAPACITY).*\n", "", text).replace(": VRPTW", ": ATSP")
        problems.append(Problem(scratch / f"{name}.atsp", length))
        problems[-1].path.write_text(text + "EOF\n")
    return problems


def tour_file_length(path: Path) -> int:
    return int(re.findall(r"Length = (\d+)", path.read_text())[0])


def drawn(tour: Path, task: str, count: int, scratch: Path) -> list[Problem]:
    """The reference is tourd's own at effort best, so a peer's gap can be below 0."""
    folder = scratch / task
    options = f"--count {count} --seed 8 --format tsplib --reference best"
    subprocess.run([tour, "generate", task, *options.split(), "-o", f"{folder}/"], check=True)
    return [
        Problem(path, tour_file_length(path.with_suffix(".opt.tour")))
        for path in sorted(folder.glob("*.tsp"))
    ]


def evaluate(tour: Path, sources: list[Path], *options: str) -> list[dict[str, str]]:
    """The rows of `tour eval`, one for each instance, for the search on one core."""
    command = [tour, "eval", "--csv", "--each", "--threads=1", "--method=search", *options]
    output = subprocess.run([*command, *sources], check=True, stdout=subprocess.PIPE, text=True)
    return list(csv.DictReader(output.stdout.splitlines()))


def lkh_settings(problem: Problem) -> list[str]:
    """The best that were found for short runs."""
    settings = [f"PROBLEM_FILE = {problem.path}"]
    if problem.has_points:
        settings += ["CANDIDATE_SET_TYPE = DELAUNAY", "INITIAL_PERIOD = 100"]
    return settings
