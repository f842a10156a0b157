#!/usr/bin/env python3
"""Times every feature through every interface, on fresh instances, in CPU time on one core.

Each row has a yardstick, which stands for what the work needs, and the worst ratios come first.
"""

import argparse
import http.client
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

import inputs
from launcher import launched

SIZES = (5, 10, 100, 1000, 10_000, 100_000)
MAX_MATRIX = 1000
FAST = {"method": "search", "effort": "fast"}


def typical_seconds(run):
    """The median of the runs that fit in a tenth of a second. `run` gets the number of each."""
    times = []
    while sum(times) < 0.1 and len(times) < 100:
        times.append(run(len(times)))
    return statistics.median(times)


class Bench:
    def __init__(self, build, folder, daemon, port, options):
        self.build, self.folder, self.seed = build, folder, options.seed
        self.sizes = [n for n in SIZES if n <= options.max_stops]
        self.clock = (~daemon.pid << 3) | 2  # as clock_getcpuclockid() gives it
        self.connection = http.client.HTTPConnection("127.0.0.1", port)

    def post(self, body, settings, kind="application/json", path="/solve"):
        began = time.clock_gettime(self.clock)
        headers = {"Content-Type": kind, "Accept": kind}
        self.connection.request("POST", f"{path}?{urlencode(settings)}", body.encode(), headers)
        reply = self.connection.getresponse()
        text = reply.read()
        assert reply.status == 200 and b'"error"' not in text, text[:500]
        return time.clock_gettime(self.clock) - began

    def launch(self, program, *arguments):
        """The CPU seconds of one run."""
        quiet = subprocess.DEVNULL
        process = subprocess.Popen([self.build / program, *arguments], stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        assert status == 0, arguments
        return usage.ru_utime + usage.ru_stime

    def solve(self, shape, n, settings):
        """Small instances vary much, so each run has another."""

        def run(number):
            if shape == "roads":
                return self.post(inputs.as_matrix(inputs.roads(n, self.seed + number)), settings)
            stops = inputs.points(shape, n, self.seed + number)
            return self.post(inputs.as_coordinates(stops), settings)

        return typical_seconds(run)

    def files(self, n):
        """The same stops in each format: its name, text, path and media type."""
        kinds = [(inputs.points("uniform", n, self.seed), inputs.POINT_FORMATS)]
        if n <= MAX_MATRIX:
            kinds.append((inputs.roads(n, self.seed), inputs.MATRIX_FORMATS))
        for stops, formats in kinds:
            for name, (write, extension, kind) in formats.items():
                path = self.folder / f"stops.{extension}"
                path.write_text(write(stops))
                yield name, path.read_text(), path, kind


def formats(bench):
    for n in bench.sizes[2::3] + [MAX_MATRIX]:
        for name, _, path, _ in bench.files(n):
            if n == MAX_MATRIX and name not in inputs.MATRIX_FORMATS:
                continue
            lines = subprocess.check_output([bench.build / "tests/format_bench", path], text=True)
            times = {step: float(seconds) for step, seconds in map(str.split, lines.splitlines())}
            library, read = times.pop("library"), times.pop("read")
            yield f"read {name}", n, read, "the parser alone", library
            for reply, seconds in times.items():
                yield f"write {name} as {reply}", n, seconds, "reading it", read


def doors(bench):
    flags = [f"--{name}={value}" for name, value in FAST.items()] + ["--threads=1"]
    start = typical_seconds(lambda _: bench.launch("tour", "--version"))
    for n in bench.sizes:
        for name, text, path, kind in bench.files(n):
            served = typical_seconds(lambda _, text=text, kind=kind: bench.post(text, FAST, kind))
            if name in ("coordinates", "matrix"):
                plain, plain_name = served, f"HTTP {name}"
                count = max(1, 1000 // n)
                batch = json.dumps({"problems": [json.loads(text) | FAST] * count})
                batched = typical_seconds(lambda _, b=batch: bench.post(b, {}, path="/solve/batch"))
                yield f"HTTP batch of {name}, each", n, batched / count, plain_name, plain
            else:
                yield f"HTTP {name}", n, served, plain_name, plain
            alone = typical_seconds(
                lambda _, path=path: bench.launch("tour", "solve", path, *flags)
            )
            yield f"tour solve {name}", n, alone, "HTTP + tour --version", served + start


def shapes(bench):
    fast = {}
    for extra, most in [
        ({}, 100_000),
        ({"bound": "true"}, 10_000),
        ({"closed": "false"}, 10_000),
        ({"metric": "manhattan"}, 10_000),
        ({"effort": "standard"}, 1000),
        ({"effort": "standard", "method": "hybrid"}, 1000),
        ({"effort": "best"}, 100),
    ]:
        settings = FAST | extra
        label = ", ".join(f"{name}={value}" for name, value in extra.items()) or "effort=fast"
        times = {}
        for shape in [*inputs.SHAPES, "roads"]:
            limit = most if shape != "roads" else 0 if "metric" in extra else min(most, MAX_MATRIX)
            for n in (n for n in bench.sizes if n <= limit):
                seconds = times[shape, n] = bench.solve(shape, n, settings)
                if shape != "uniform":
                    yield f"{shape}, {label}", n, seconds, "uniform", times["uniform", n]
                elif extra:
                    yield f"uniform, {label}", n, seconds, "effort=fast", fast[n]
                else:
                    fast[n] = seconds
                if not extra and n >= 1000 and shape != "roads":
                    tenth = times[shape, n // 10]
                    yield f"{shape}, {label}", n, seconds, "10 × a tenth of the stops", 10 * tenth


def decoders(bench):
    """The same number of tours by each decoder."""
    for n in (10, 100, 300):
        greedy = {"method": "neural", "neural.augmentations": 2, "neural.starts": n}
        tens = {"neural.starts": n // 10, "neural.width": 10}
        plain = bench.solve("uniform", n, greedy)
        for name, extra in [
            ("sample", {"neural.decode": "sample"} | tens),
            ("beam", {"neural.decode": "beam"} | tens),
            ("greedy + 2-opt", {"neural.polish": "two_opt"}),
        ]:
            yield f"neural, {name}", n, bench.solve("uniform", n, greedy | extra), "greedy", plain
        for shape in list(inputs.SHAPES)[1:]:
            yield f"neural, {shape}", n, bench.solve(shape, n, greedy), "uniform", plain


def training(bench):
    """A view forward and back is about three times the products of its rollouts from 1 start."""
    for n in (20, 100, 300):
        common = [f"--out={bench.folder}/w{n}", "--threads=1", "--backend=cpu", f"--sizes={n}"]
        common += ["--batch=8", "--validation-size=10"]
        few, more = (
            bench.launch("tour-train", f"{common[0]}-{steps}", *common[1:], f"--steps={steps}")
            for steps in (4, 16)
        )
        view = bench.solve("uniform", n, {"method": "neural", "neural.starts": 1}) / 8
        yield "tour-train, a view", n, (more - few) / (8 * 12), "3 × one rollout", 3 * view


GROUPS = {group.__name__: group for group in (formats, doors, shapes, decoders, training)}


def milliseconds(seconds):
    return re.sub(r"\.0$", "", f"{float(f'{1000 * seconds:.3g}'):,}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build with the tests, such as build-test")
    parser.add_argument("--only", default=",".join(GROUPS), help="some of %(default)s")
    parser.add_argument("--max-stops", type=int, default=SIZES[-1])
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    build = options.build.resolve()
    with tempfile.TemporaryDirectory() as folder, launched(build, "--threads=1") as (daemon, port):
        bench = Bench(build, Path(folder), daemon, port, options)
        rows = [row for name in options.only.split(",") for row in GROUPS[name](bench)]
    print("| Case | Stops | ms | Yardstick | Its ms | Ratio |\n" + "| --- " * 6 + "|")
    for name, n, seconds, yardstick, need in sorted(rows, key=lambda row: -row[2] / row[4]):
        cells = name, f"{n:,}", milliseconds(seconds), yardstick, milliseconds(need)
        print(f"| {' | '.join(cells)} | {seconds / need:.2f} |")


if __name__ == "__main__":
    main()
