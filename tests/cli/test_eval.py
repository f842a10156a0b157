"""tour eval: gaps that are known beforehand, the grid of settings, and the plot."""

from xml.etree import ElementTree

from program import RECTANGLE, TourTest, rows, tour_file

# The shortest tour has length 14, and the crossed one 18.
OPTIMAL, CROSSED = (f"0 0 3 4 3 0 0 4 output {tour}\n" for tour in ("1 3 2 4 1", "1 2 3 4 1"))


class Eval(TourTest):
    def evaluate(self, *arguments):
        return rows(self.tour("eval", "--csv", *arguments))

    def column(self, name, *arguments):
        return [row[name] for row in self.evaluate(*arguments)]

    def test_a_sets_gap_is_the_mean_of_its_instances(self):
        self.write("set.txt", OPTIMAL + CROSSED)
        (row,) = self.evaluate("set.txt")
        self.assertEqual((row["count"], row["length"], row["reference"]), ("2", "14", "16"))
        self.assertAlmostEqual(float(row["gap_percent"]), 50 * (14 / 18 - 1), 3)
        self.assertEqual(self.column("source", "set.txt", "--each"), ["set.txt#1", "set.txt#2"])
        self.assertEqual(self.column("gap_percent", "set.txt", "--count=1"), ["0"])

    def test_each_source_weighs_the_same_in_the_mean(self):
        self.write("sets/a.txt", 9 * OPTIMAL)
        self.write("sets/b.txt", CROSSED)
        mean = self.tour("eval", "sets").splitlines()[-1].split()
        self.assertEqual(mean[:5], ["mean", "10", "-", "-", f"{50 * (14 / 18 - 1):.4f}"])

    def test_tsplib_references(self):
        for name in ("listed", "toured", "unknown"):
            self.write(f"lib/{name}.tsp", RECTANGLE)
        self.write("lib/listed.opt.tour", tour_file(1, 3, 2, 4))
        self.write("lib/toured.opt.tour", tour_file(1, 2, 3, 4))
        for text in ("name,n,optimum\nlisted,4,100\n", "\ufeffBest\r\nOptimum;Name\r\n100;listed"):
            self.write("lib/optima.csv", text)
            self.assertEqual(self.column("reference", "lib", "--each"), ["100", "180", ""])
        (row,) = self.evaluate("lib")
        self.assertEqual((row["worst_gap_percent"], row["reached"]), ("40", "1"))
        self.write("lib/optima.csv", "name,optimum\nlisted,1.000\n")
        self.fails(2, "optima.csv: row 2", "eval", "lib")

    def test_a_task_has_the_instances_that_generate_writes(self):
        self.tour(
            "generate", "board:30", "--count=3", "--seed=5", "--reference=fast", "-o", "s.txt"
        )
        drawn = ("board:30", "--count=3", "--draw-seed=5", "--reference=fast")
        self.assertEqual(self.column("reference", *drawn), self.column("reference", "s.txt"))

    def test_an_optimum_of_zero_has_no_gap(self):
        (row,) = self.evaluate("atsp-hcp:20", "--count=3")
        self.assertEqual((row["length"], row["gap_percent"], row["reached"]), ("0", "", "3"))

    def test_the_grid(self):
        lists = (
            "--method=search,neural",
            "--effort=fast,best",
            "--decode=greedy,beam",
            "--width=2",
        )
        table = self.evaluate(*lists, "--count=1", "--reference=none", "uniform:8", "atsp:5")
        self.assertEqual(
            [(row["source"], row["method"], row["effort"], row["decode"]) for row in table],
            [
                ("uniform-8", "search", "fast", ""),
                ("uniform-8", "search", "best", ""),
                ("uniform-8", "neural", "", "greedy"),
                ("uniform-8", "neural", "", "beam"),
                ("atsp-5", "search", "fast", ""),
                ("atsp-5", "search", "best", ""),
            ],
        )
        self.fails(2, "cannot use a matrix", "eval", "--method=neural", "atsp:5")

    def test_the_time_limit_and_the_sizes(self):
        options = ("--count=1", "--reference=none", "--effort=best", "--time-limit-ms=1")
        sizes = ("--min-stops=600", "--max-stops=1000")
        (row,) = self.evaluate(*options, *sizes, "ml4co-bench")
        self.assertEqual((row["source"], row["cut_short"]), ("uniform-1000", "1"))

    def test_names_stay_text_in_csv_and_the_plot(self):
        name = "=1+1,<b>&.txt"
        self.write(name, CROSSED)
        sources = self.column("source", name, "--effort=fast,best", "--plot=gap.svg")
        self.assertEqual(sources, 2 * [f"'{name}"])
        picture = ElementTree.parse(self.folder / "gap.svg")
        titles = [title.text for title in picture.iterfind(".//{*}title")]
        self.assertEqual(len(titles), 4)
        self.assertIn(f"{name}, best: -22.2222%", titles[1])

    def test_mistakes(self):
        self.write("bad.txt", OPTIMAL + "1 2 3\n")
        self.fails(2, "bad.txt: line 2", "eval", "bad.txt")
        self.fails(2, "absent.txt: No such file", "eval", "absent.txt")
        self.fails(2, "effort", "eval", "--effort=fast,some", "uniform:5")
        self.fails(2, "such a size", "eval", "--min-stops=6", "uniform:5")
