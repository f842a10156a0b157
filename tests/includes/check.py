#!/usr/bin/env python3
"""Fail if an #include goes against the direction of the dependencies."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# What each layer stands on. It may include those, and all that they stand on.
STANDS_ON: dict[str, tuple[str, ...]] = {
    "core/base": (),
    "core/problem": ("core/base",),
    "core/ops": ("core/base",),
    "core/ops/cpu": ("core/ops/ref",),
    "core/ops/ref": ("core/ops",),
    "core/formats": ("core/problem",),
    "core/search": ("core/problem",),
    "core/net": ("core/ops", "core/formats"),
    "core/train": ("core/net", "core/search"),
    "core": ("core/net", "core/search", "core/ops/cpu"),  # the files at its top, such as solve.c
    "cuda": ("core/ops",),
    "proto": ("core",),
    "server": ("proto",),
    "tools": ("proto", "core/train"),
}
FOLDERS = sorted({layer.split("/")[0] for layer in STANDS_ON})
SOURCES = {".c", ".h", ".cu", ".cuh"}
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def layer_of(path: Path) -> str | None:
    """A folder belongs to the layer above it, but a new one in the core needs its own."""
    for folder in path.parents:
        if str(folder) in STANDS_ON and (str(folder) != "core" or folder == path.parent):
            return str(folder)
    return None


def reach(layer: str) -> set[str]:
    return {layer}.union(*map(reach, STANDS_ON[layer]))


def faults(root: Path, path: Path) -> Iterator[str]:
    layer = layer_of(path)
    if layer is None:
        yield f"{path}: it is in no layer; add its folder to STANDS_ON"
        return
    for number, line in enumerate((root / path).read_text("utf-8").splitlines(), 1):
        match = INCLUDE.match(line)
        if not match or (match[1] == "<" and not (root / match[2]).exists()):
            continue
        target = Path(match[2])
        if ".." in target.parts or not (root / target).exists():
            yield f"{path}:{number}: give {target} from the root of the repository"
        elif layer_of(target) not in reach(layer):
            yield f"{path}:{number}: {layer} may not include {target}"


def check(root: Path) -> list[str]:
    paths = [path for folder in FOLDERS for path in sorted((root / folder).rglob("*"))]
    sources = [path.relative_to(root) for path in paths if path.suffix in SOURCES]
    if not sources:
        return [f"there are no sources under {root}"]
    return [fault for path in sources for fault in faults(root, path)]


if __name__ == "__main__":
    sys.exit("\n".join(check(Path(__file__).resolve().parents[2])) or None)
