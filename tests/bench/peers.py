#!/usr/bin/env python3
"""Runs tourd's search beside LKH, OR-Tools, VROOM and fast-tsp, and prints gap against CPU time.

It needs the packages ortools, pyvroom and fast-tsp, and takes about a quarter of an hour on one
idle core. The data folder has tsplib/ with its optima.csv, and matrices/ with ORTEC's.
"""

import math
import os
import re
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean

import peer_solvers
from peer_plot import plot
from problems import Problem, drawn, parser_for, published, roads

# In seconds. The long ones are fewer, since a solver that reports no progress runs anew for each.
BUDGETS = [10 ** (k / 4) for k in (*range(-12, -4), *range(-4, 5, 2))]
PRINTED = {"1 ms": 0, "3 ms": 2, "10 ms": 4, "32 ms": 6, "0.1 s": 8, "1 s": 10, "10 s": 12}

# A solver that is given a budget overruns it a little.
GRACE = 1.15

# A gap in percent for each budget, which is infinite until there is a tour.
Curve = list[float]


def sets(tour: Path, data: Path, scratch: Path) -> dict[str, Callable[[], list[Problem]]]:
    def task(name: str, count: int) -> Callable[[], list[Problem]]:
        return partial(drawn, tour, name, count, scratch)

    def tsplib(names: str) -> Callable[[], list[Problem]]:
        return partial(published, data / "tsplib", names.split())

    return {
        "Uniform, 20": task("uniform:20", 8),
        "Uniform, 100": task("uniform:100", 6),
        "Uniform, 1,000": task("uniform:1000", 3),
        "Uniform, 10,000": task("uniform:10000", 1),
        "Clustered, 1,000": task("cluster10:1000", 3),
        "TSPLIB, 198 to 783": tsplib("d198 lin318 pcb442 rat783"),
        "TSPLIB, 1,577 to 3,038": tsplib("fl1577 d2103 pcb3038"),
        "Roads, 201 and 504": partial(roads, data, scratch),
    }


def curve(problem: Problem, tours: peer_solvers.Tours, budgets: list[float]) -> Curve:
    found = []
    for seconds, length in tours:
        found.append((seconds, problem.gap(length)))
        if length <= problem.reference:
            break
    return [
        min((gap for seconds, gap in found if seconds <= GRACE * budget), default=math.inf)
        for budget in budgets
    ]


def print_rows(name: str, curves: dict[str, Curve]) -> None:
    for solver, gaps in curves.items():
        shown = [gaps[i] if i < len(gaps) else math.inf for i in PRINTED.values()]
        cells = [f"{gap:.{3 if gap < 1 else 1}f}" if gap < math.inf else "" for gap in shown]
        if min(gaps) < math.inf:
            print("|", " | ".join([name, solver, *cells]), "|", flush=True)
            name = ""


def print_losses(results: dict[str, dict[str, Curve]]) -> None:
    print("\nA peer has the smaller gap:")
    for name, curves in results.items():
        for solver, gaps in curves.items():
            for budget, theirs, ours in zip(BUDGETS, gaps, curves["tourd"], strict=False):
                if theirs < ours:
                    print(
                        f"- {name}, {1e3 * budget:.1f} ms: {solver} {theirs:.3f}, tourd {ours:.3f}"
                    )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="the longest budget")
    parser.add_argument("--plot", type=Path, help="an SVG file to write")
    args = parser.parse_args()
    budgets = [budget for budget in BUDGETS if budget <= GRACE * args.seconds]
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    print("| Set | Solver |", " | ".join(PRINTED), "|\n" + "| --- " * (2 + len(PRINTED)) + "|")
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        solvers = {
            "tourd": partial(peer_solvers.run_tourd, args.tour),
            "LKH": partial(peer_solvers.run_lkh, args.lkh, Path(scratch)),
            "fast-tsp": peer_solvers.run_fast_tsp,
            "VROOM": peer_solvers.run_vroom,
            "OR-Tools": peer_solvers.run_or_tools,
        }
        for name, make in sets(args.tour, args.data, Path(scratch)).items():
            if not re.search(args.sets, name):
                continue
            each = [
                [curve(p, run(p, budgets), budgets) for run in solvers.values()] for p in make()
            ]
            results[name] = {
                solver: [fmean(gaps) for gaps in zip(*curves, strict=True)]
                for solver, *curves in zip(solvers, *each, strict=True)
            }
            print_rows(name, results[name])
    print_losses(results)
    if args.plot:
        args.plot.write_text(plot(budgets, results))


if __name__ == "__main__":
    main()
