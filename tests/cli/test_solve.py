"""tour solve and tour plot: formats, files and exit statuses."""

import json
import os
import resource
import stat
from xml.etree import ElementTree

from harness import Daemon, points
from program import RECTANGLE, TourTest, rows, tour_file, tour_nodes

STOPS = "name,lat,lon\nDepot,50,8\nFar,51,10\nEast,50,10\nNorth,51,8\n"


def drawn_reply(svg):
    return json.loads(ElementTree.fromstring(svg).find("{*}metadata").text)


class Solve(TourTest):
    def setUp(self):
        super().setUp()
        self.write("stops.csv", STOPS)
        self.write("box.tsp", RECTANGLE)

    def order(self, text):
        return [row["name"] for row in rows(text)]

    def test_the_reply_is_in_the_inputs_format(self):
        wanted = ["Depot", "East", "Far", "North"]
        self.assertEqual(self.order(self.tour("solve", "stops.csv")), wanted)
        self.assertEqual(self.order(self.tour("solve", input=STOPS)), wanted)
        self.assertEqual(tour_nodes(self.tour("solve", "-", input=RECTANGLE)), [1, 3, 2, 4])
        self.assertEqual(json.loads(self.tour("solve", "stops.csv", "--json"))["ids"], wanted)

    def test_the_flags_are_the_requests_fields(self):
        path = self.tour("solve", "--start-id", "Far", "stops.csv", "--end-id=North")
        self.assertEqual(self.order(path), ["Far", "East", "Depot", "North"])
        reply = json.loads(self.tour("solve", "box.tsp", "--json", "--bound"))
        self.assertEqual((reply["length"], reply["lower_bound"]), (140, 140))

    def test_one_solve_gives_several_formats(self):
        files = json.loads(self.tour("solve", "stops.csv", "--json", "--also=csv"))["files"]
        self.assertEqual(files, {"csv": self.tour("solve", "stops.csv")})
        self.assertIn("--json", self.call("solve", "stops.csv", "--also=svg", status=2).stderr)

    def test_the_tour_is_the_daemons(self):
        daemon = Daemon()
        self.addCleanup(daemon.stop)
        for fields in ({}, {"method": "neural", "neural": {"starts": 2}}, {"method": "search"}):
            request = {"coordinates": points(40), "effort": "fast"} | fields
            ours = json.loads(self.tour("solve", input=json.dumps(request)))
            self.assertEqual(ours | {"timing_ms": 0}, daemon.solve(request) | {"timing_ms": 0})

    def test_the_network_is_loaded_only_where_it_is_used(self):
        self.tour("solve", "box.tsp", "--weights=absent")
        self.fails(2, "absent", "solve", "box.tsp", "--weights=absent", "--method=neural")

    def test_the_outputs_extension_chooses_its_format(self):
        for name, mark in [
            ("a.geojson", "FeatureCollection"),
            ("a.JSON", '"timing_ms"'),
            ("a.tour", "TOUR_SECTION"),
            ("a.svg", "<svg"),
            ("a.txt", "name,lat,lon"),
        ]:
            self.assertEqual(self.tour("solve", "stops.csv", "-o", name), "")
            self.assertIn(mark, self.read(name))
        self.fails(2, "--format", "solve", "stops.csv", "-o", "a.xlsx")
        self.tour("solve", "stops.csv", "-o", "a.xlsx", "--format=tsplib")
        self.assertIn("TOUR_SECTION", self.read("a.xlsx"))

    def test_a_replaced_file_keeps_its_permissions_and_links(self):
        (self.folder / "stops.csv").chmod(0o600)
        (self.folder / "link.csv").symlink_to("stops.csv")
        self.tour("solve", "stops.csv", "-o", "link.csv")
        self.assertEqual(self.order(self.read("stops.csv"))[1], "East")
        self.assertEqual(stat.S_IMODE((self.folder / "stops.csv").stat().st_mode), 0o600)
        self.assertTrue((self.folder / "link.csv").is_symlink())

    def test_a_pipe_is_written_to_and_not_replaced(self):
        os.mkfifo(self.folder / "pipe")
        process = self.start("solve", "box.tsp", "-o", "pipe")
        self.assertEqual(tour_nodes(self.read("pipe")), [1, 3, 2, 4])
        self.assertEqual(process.wait(), 0)

    def test_the_input_outlives_any_failure(self):
        def fill_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))

        in_place = ("solve", "stops.csv", "-o", "stops.csv")
        self.fails(1, "cannot write stops.csv", *in_place, preexec_fn=fill_disk)
        self.fails(2, "Nowhere", *in_place, "--start-id=Nowhere")
        self.fails(2, "overwrite", *in_place, "--json")
        self.fails(2, "overwrite", "solve", "box.tsp", "-o", "./box.tsp")
        self.assertEqual((self.read("stops.csv"), self.read("box.tsp")), (STOPS, RECTANGLE))
        self.assertEqual(self.names(), ["box.tsp", "stops.csv"])

    def test_a_full_disk_is_a_failure_for_every_command(self):
        for arguments in [
            ("solve", "box.tsp"),
            ("plot", "box.tsp"),
            ("generate", "uniform:5", "--count=1000"),
            ("eval", "box.tsp"),
            ("--help",),
        ]:
            with self.subTest(arguments), open("/dev/full", "w") as full:
                self.fails(1, "No space left", *arguments, stdout=full)

    def test_exit_statuses(self):
        self.fails(2, "absent.csv: No such file", "solve", "absent.csv")
        self.fails(2, "standard input", "solve", input="{")
        self.fails(2, "see tour solve --help", "solve", "--efort=best")
        self.fails(2, "effort", "solve", "box.tsp", "--effort=some")
        self.fails(2, "use -o", "solve", "box.tsp", "stops.csv")
        self.fails(2, "--max-stops", "solve", "box.tsp", "--max-stops=3")
        self.fails(2, "tour solve box.tsp", "box.tsp")
        self.fails(1, "cannot write", "solve", "box.tsp", "-o", "absent/a.tour")
        self.fails(3, "no tour", "solve", input='{"matrix": [[0, null], [1, 0]]}')

    def test_an_initial_tour(self):
        self.write("given.tour", tour_file(2, 3, 4, 1))
        reply = json.loads(self.tour("solve", "box.tsp", "--initial-tour=given.tour", "--json"))
        self.assertEqual((reply["initial_length"], reply["length"]), (180, 140))

    def test_plot_draws_the_given_tour_or_else_solves(self):
        self.write("given.tour", tour_file(2, 3, 4, 1))
        given = drawn_reply(self.tour("plot", "box.tsp", "given.tour"))
        self.assertEqual((given["tour"], given["length"]), ([0, 1, 2, 3], 180))
        self.assertEqual(drawn_reply(self.tour("plot", input=RECTANGLE))["length"], 140)
        self.write("short.tour", tour_file(1, 2, 3))
        self.fails(2, "the tour file: line 4", "plot", "box.tsp", "short.tour")
        self.write("empty.tour", "")
        self.fails(2, "the tour file", "plot", "box.tsp", "empty.tour")
        self.fails(2, ".svg", "plot", "box.tsp", "-o", "box.png")
