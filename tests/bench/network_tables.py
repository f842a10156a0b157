#!/usr/bin/env python3
"""Times rollouts and training beside the GL-POMO authors' program, in CPU time on one core."""

import argparse
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import authors

ROOT = Path(__file__).resolve().parents[2]
PAPER_WEIGHTS = ROOT / "tests/data/conformance-weights.safetensors"


def run(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def our_rollouts(args: argparse.Namespace, n: int, *options: object) -> tuple[float, float]:
    """CPU and wall milliseconds for an instance."""
    level = ["-l", args.level] if args.level else []
    words = run(args.build / "tests/rollout_bench", "-n", n, *level, *options).split()
    return 1e3 * float(words[words.index("cpu") + 1]), 1e3 * float(words[words.index("wall") + 1])


def print_rollouts(args: argparse.Namespace, model: Any) -> None:
    print("| Cities | Authors | tourd | Ratio | Shipped weights | Wall time on two cores |")
    print("| --- | --- | --- | --- | --- | --- |")
    authors.rollout_seconds(model, 30, 1)  # warms it up
    for n in args.sizes:
        alone = statistics.median(authors.rollout_seconds(model, n, 1) for _ in range(3))
        theirs = 1e3 * min(alone, authors.rollout_seconds(model, n, 4))
        ours, _ = our_rollouts(args, n, "-w", PAPER_WEIGHTS)
        shipped, _ = our_rollouts(args, n)
        _, latency = our_rollouts(args, n, "-t", 2)
        print(
            f"| {n} | {theirs:.0f} ms | {ours:.1f} ms | {theirs / ours:.1f}× "
            f"| {shipped:.1f} ms | {latency:.1f} ms |",
            flush=True,
        )


def cpu_seconds(*command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def our_training_seconds(args: argparse.Namespace, views: int, *options: str) -> float:
    """For a view of a labelled instance. A short run is taken off, for start-up and validation."""
    short, long = 2, 2 + 2000 // views
    with tempfile.TemporaryDirectory() as folder:
        data = f"{folder}/set.txt"
        labelled = ["uniform:100", "--count=20", "--reference=standard", f"--output={data}"]
        run(args.build / "tour", "generate", *labelled)
        train = [args.build / "tour-train", "--backend=cpu", "--threads=1", f"--data={data}"]
        train += [f"--out={folder}/weights", *options]
        seconds = [cpu_seconds(*train, f"--steps={steps}") for steps in (short, long)]
    return (seconds[1] - seconds[0]) / (views * (long - short))


def print_training(args: argparse.Namespace, model: Any) -> None:
    print("\n| Training at 100 cities | Authors | tour-train | Ratio |")
    print("| --- | --- | --- | --- |")
    authors.training_seconds(model, 100, 2, 1)  # warms it up
    for batch in (64, 8):
        theirs = authors.training_seconds(model, 100, batch, 192 // batch)
        ours = our_training_seconds(args, 2 * batch, "--recipe=paper", f"--batch={batch}")
        print(
            f"| The paper's recipe, {2 * batch} views a step | {1 / theirs:.1f} views/s "
            f"| {1 / ours:.0f} views/s | {theirs / ours:.1f}× |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=authors.__doc__)
    parser.add_argument("authors", type=Path, help="the checkout of GL-POMO")
    parser.add_argument("--build", type=Path, default=ROOT / "build-test")
    parser.add_argument("--only", choices=["rollouts", "training"])
    parser.add_argument("--level", help="our rollouts' SIMD level: 0 baseline, 1 AVX2, 2 AVX-512")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 200, 300])
    args = parser.parse_args()
    model = authors.load_model(args.authors, PAPER_WEIGHTS)
    if args.only != "training":
        print_rollouts(args, model)
    if args.only != "rollouts":
        print_training(args, model)


if __name__ == "__main__":
    main()
