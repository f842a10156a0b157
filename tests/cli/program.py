"""Runs the real tour in a folder of the test's own."""

import csv
import io
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from contract import ROOT
from harness import PATIENCE

TOUR = os.environ.get("TEST_TOUR", str(ROOT / "build/tour"))

# The corners of a rectangle of 30 by 40, in an order that crosses itself.
RECTANGLE = """NAME : rectangle
TYPE : TSP
DIMENSION : 4
EDGE_WEIGHT_TYPE : EUC_2D
NODE_COORD_SECTION
1 0 0
2 30 40
3 30 0
4 0 40
EOF
"""


def tour_file(*nodes):
    return "TYPE : TOUR\nTOUR_SECTION\n" + " ".join(map(str, nodes)) + "\n-1\nEOF\n"


def tour_nodes(text):
    return [int(word) for word in text.split("TOUR_SECTION")[1].split()[:-2]]


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


class TourTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def read(self, name):
        return (self.folder / name).read_text()

    def names(self, folder="."):
        return sorted(path.name for path in (self.folder / folder).iterdir())

    def call(self, *arguments, status, **options):
        defaults = {"input": "", "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        result = subprocess.run(
            [TOUR, *map(str, arguments)],
            cwd=self.folder,
            text=True,
            timeout=PATIENCE,
            **defaults | options,
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def tour(self, *arguments, **options):
        """Returns the output of a run that must succeed, and say nothing else."""
        result = self.call(*arguments, status=0, **options)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def fails(self, status, mention, *arguments, **options):
        result = self.call(*arguments, status=status, **options)
        self.assertRegex(result.stderr, r"\Atour: [^\n]+\n\Z")
        self.assertIn(mention, result.stderr)
        self.assertFalse(result.stdout)

    def start(self, *arguments, **options):
        process = subprocess.Popen([TOUR, *arguments], cwd=self.folder, text=True, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process
