"""tour generate: what it writes is read back here without our readers."""

import itertools
import json
import math

from harness import tour_length
from program import TourTest, rows, tour_nodes

POINTS = "uniform cluster mixed explosion expansion rotation gaussian cluster10 board"
MATRICES = "atsp atsp-hcp atsp-sat"


def read_line(line, n):
    numbers, _, nodes = line.partition(" output ")
    numbers = list(map(float, numbers.split()))
    width, field = (2, "coordinates") if len(numbers) == 2 * n else (n, "matrix")
    stops = [numbers[i : i + width] for i in range(0, len(numbers), width)]
    return {field: stops}, [int(node) - 1 for node in nodes.split()]


class Generate(TourTest):
    def test_every_distribution_gets_an_optimal_reference(self):
        for name in f"{POINTS} {MATRICES}".split():
            with self.subTest(name):
                problem, tour = read_line(self.tour("generate", f"{name}:7", "--reference=best"), 7)
                self.assertEqual("matrix" in problem, name in MATRICES.split())
                self.assertEqual((sorted(tour[:-1]), tour[-1]), (list(range(7)), tour[0]))
                orders = itertools.permutations(range(1, 7))
                optimum = min(tour_length(problem, [0, *order]) for order in orders)
                self.assertAlmostEqual(tour_length(problem, tour[:-1]), optimum)

    def test_the_hidden_tours_have_length_zero(self):
        for name, n in itertools.product(("atsp-hcp", "atsp-sat"), (8, 21, 54, 102)):
            for line in self.tour("generate", f"{name}:{n}", "--count=5").splitlines():
                problem, tour = read_line(line, n)
                self.assertEqual(sorted(tour[:-1]), list(range(n)))
                self.assertEqual((tour[0], tour_length(problem, tour[:-1])), (0, 0))

    def test_an_instance_depends_on_its_task_seed_and_place_alone(self):
        three = self.tour("generate", "mixed:9", "--count=3").splitlines()
        self.assertEqual(len(set(three)), 3)
        self.assertEqual(self.tour("generate", "uniform:4", "mixed:9").splitlines()[1], three[0])
        self.assertNotIn(self.tour("generate", "mixed:9", "--seed=1").strip(), three)
        request = json.loads(self.tour("generate", "mixed:9", "--format=json"))
        self.assertEqual(request, read_line(three[0], 9)[0])

    def test_tsplib_files_and_their_tours(self):
        options = ("--count=2", "--format=tsplib", "--reference=fast", "-o", "out")
        self.tour("generate", "gaussian:9", "atsp:5", *options)
        self.assertEqual(
            self.names("out")[:4],
            ["atsp-5-1.atsp", "atsp-5-1.opt.tour", "atsp-5-2.atsp", "atsp-5-2.opt.tour"],
        )
        lines = self.read("out/gaussian-9-1.tsp").split("NODE_COORD_SECTION\n")[1].splitlines()
        drawn = read_line(self.tour("generate", "gaussian:9"), 9)[0]["coordinates"]
        for line, point in zip(lines[:-1], drawn, strict=True):
            self.assertLess(math.dist(map(int, line.split()[1:]), [1e6 * x for x in point]), 1)
        self.assertEqual(sorted(tour_nodes(self.read("out/atsp-5-2.opt.tour"))), [1, 2, 3, 4, 5])
        (row,) = rows(self.tour("eval", "--csv", "out/"))
        self.assertEqual((row["source"], row["reached"], row["gap_percent"]), ("out", "4", "0"))
        self.fails(2, "would not match", "generate", "atsp:5", "-o", "out/atsp-5-1.atsp")

    def test_the_spaces_are_those_that_ml4co_kit_needs(self):
        self.assertRegex(self.tour("generate", "atsp:3"), r"^(\S+  ){8}\S+ output( \d){4}\n$")
        points = self.tour("generate", "uniform:3", "--reference=fast")
        self.assertRegex(points, r"^(\S+ ){6}output( \d){4}\n$")

    def test_a_benchmark_fills_a_folder(self):
        self.tour("generate", "gl-pomo", "-o", "sets")
        self.assertEqual(len(self.names("sets")), 24)
        self.assertEqual(len(self.read("sets/rotation-300.txt").split()), 600)

    def test_mistakes(self):
        self.fails(2, "name a task", "generate")
        self.fails(2, "none of uniform, cluster", "generate", "spiral:5")
        self.fails(2, "from 3 to 20000", "generate", "atsp:1000000")
        self.fails(2, "name a folder", "generate", "uniform:5", "--format=tsplib", "--count=2")
        self.fails(2, "no place", "generate", "uniform:5", "--format=json", "--reference=fast")
