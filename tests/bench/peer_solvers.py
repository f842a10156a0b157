"""Runs each solver on one problem, and yields its tours as they come: (CPU seconds, length).

The caller stops asking once it has the reference length, or the time is up.
"""

import math
import os
import re
import resource
import subprocess
import time
from collections.abc import Iterator
from datetime import timedelta
from functools import lru_cache
from pathlib import Path

import fast_tsp
import numpy as np
import vroom
from ortools.constraint_solver import pywrapcp, routing_enums_pb2
from problems import Problem, evaluate, lkh_settings

Tours = Iterator[tuple[float, int]]

# OR-Tools takes its matrix as Python's lists, and neither it nor VROOM gets far with more.
LARGEST_FOR_ROUTING = 4000

# Enough to give up on a solver that says nothing, however busy the machine is.
WALL_FOR_CPU = 3


@lru_cache(maxsize=1)
def matrix(problem: Problem) -> np.ndarray:
    section = re.split(r"_SECTION|EOF", problem.path.read_text())[1]
    numbers = np.array(section.split(), dtype=float)
    if not problem.has_points:
        return numbers.reshape(round(len(numbers) ** 0.5), -1).astype(np.uint32)
    points = numbers.reshape(-1, 3)[:, 1:]
    return np.array([(np.hypot(*(points - p).T) + 0.5).astype(np.uint32) for p in points])


def length_of(problem: Problem, tour: list[int]) -> int:
    costs = matrix(problem)
    assert sorted(tour) == list(range(len(costs)))
    return int(costs[tour, np.roll(tour, -1)].sum(dtype=np.int64))


def run_tourd(tour: Path, problem: Problem, budgets: list[float]) -> Tours:
    """Each budget gets one run, at the lowest effort that has not yet finished in less."""
    efforts = ["fast", "standard", "best"]
    for budget in budgets:
        options = f"--effort={efforts[0]}", f"--time-limit-ms={1e3 * budget:.3f}"
        (row,) = evaluate(tour, [problem.path], *options)
        yield float(row["cpu_ms"]) / 1e3, round(float(row["length"]))
        if row["cut_short"] == "0":
            efforts.pop(0)
        if not efforts:
            return


def follow_lkh(lkh: Path, settings: list[str], file: Path, seconds: float) -> Tours:
    """LKH prints its time in hundredths, so its CPU clock is read as each line comes."""
    file.write_text("\n".join([*settings, "RUNS = 1000000", ""]))
    with subprocess.Popen([lkh, file], stdout=subprocess.PIPE, text=True) as process:
        clock = ~process.pid << 3 | 2  # as clock_getcpuclockid() has it on Linux
        # On the same core, this lets the reader in at once.
        os.setpriority(os.PRIO_PROCESS, process.pid, os.getpriority(os.PRIO_PROCESS, 0) + 5)
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (math.ceil(seconds),) * 2)
        try:
            for line in process.stdout:
                used = time.clock_gettime(clock)
                if used > seconds:
                    return
                if found := re.search(r"\d+: Cost = (\d+)", line):
                    yield used, int(found[1])
        finally:
            process.kill()


def run_lkh(lkh: Path, scratch: Path, problem: Problem, budgets: list[float]) -> Tours:
    """First with no ascent and small moves, which has a tour sooner, and then as usual."""
    settings = lkh_settings(problem)
    hasty = ["SUBGRADIENT = NO", "MOVE_TYPE = 3"]
    yield from follow_lkh(lkh, settings + hasty, scratch / "settings", budgets[-1] / 10)
    yield from follow_lkh(lkh, settings, scratch / "settings", budgets[-1])


def run_fast_tsp(problem: Problem, budgets: list[float]) -> Tours:
    """It takes symmetric costs of 16 bits."""
    if not problem.has_points:
        return
    scale = min(1, 65535 / matrix(problem).max())
    costs = np.array([np.rint(row * scale).astype(np.uint16) for row in matrix(problem)])
    for budget in budgets:
        start = time.process_time()
        tour = fast_tsp.find_tour(costs, budget, max_threads=1)
        yield time.process_time() - start, length_of(problem, tour)


def run_or_tools(problem: Problem, budgets: list[float]) -> Tours:
    """Guided local search, on a matrix that it holds itself, with no calls to Python for costs."""
    if len(matrix(problem)) > LARGEST_FOR_ROUTING:
        return
    model = pywrapcp.RoutingModel(pywrapcp.RoutingIndexManager(len(matrix(problem)), 1, 0))
    model.SetArcCostEvaluatorOfAllVehicles(model.RegisterTransitMatrix(matrix(problem).tolist()))
    options = pywrapcp.DefaultRoutingSearchParameters()
    options.first_solution_strategy = routing_enums_pb2.FirstSolutionStrategy.PATH_CHEAPEST_ARC
    options.local_search_metaheuristic = (
        routing_enums_pb2.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
    )
    options.time_limit.FromMilliseconds(round(1e3 * WALL_FOR_CPU * budgets[-1]))
    tours = []

    def note() -> None:
        tours.append((time.process_time() - start, model.CostVar().Value()))
        if tours[-1][0] > budgets[-1] or tours[-1][1] <= problem.reference:
            model.CancelSearch()

    model.AddAtSolutionCallback(note)
    start = time.process_time()
    model.SolveWithParameters(options)
    yield from tours


def run_vroom(problem: Problem, budgets: list[float]) -> Tours:
    """Its method for plain tours, which the default `max_distance` would rule out."""
    n = len(matrix(problem))
    if n > LARGEST_FOR_ROUTING:
        return
    task = vroom.Input()
    task.set_durations_matrix("car", matrix(problem))
    task.add_vehicle(vroom.Vehicle(0, start=0, end=0, max_distance=None))
    task.add_job([vroom.Job(stop, location=stop) for stop in range(1, n)])
    start = time.process_time()
    solution = task.solve(5, nb_threads=1, timeout=timedelta(seconds=budgets[-1]))
    used = time.process_time() - start
    yield used, length_of(problem, list(solution.routes["location_index"][:-1]))
