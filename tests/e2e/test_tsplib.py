"""TSPLIB files over HTTP. tests/unit/tsplib_test.c has the reader's own cases."""

from files import CSV, DATA, GEOJSON, JSON, TSPLIB, FileTest, needs_data, rows_of


def points_file(metric, *points, more=""):
    nodes = "".join(f"{i} {point}\n" for i, point in enumerate(points, 1))
    head = f"NAME: own\nDIMENSION: {len(points)}\nEDGE_WEIGHT_TYPE: {metric}\n"
    return f"{head}NODE_COORD_SECTION\n{nodes}{more}EOF\n"


class Tsplib(FileTest):
    TYPE = TSPLIB

    def test_a_tour_file_comes_back(self):
        self.assertEqual(
            self.text(points_file("EUC_2D", "0 0", "3 4.1", "3 0", "0 4"), TSPLIB, start_id=3),
            "NAME : own.tour\nCOMMENT : Length = 14\nTYPE : TOUR\nDIMENSION : 4\n"
            "TOUR_SECTION\n3\n1\n4\n2\n-1\nEOF\n",
        )

    def test_distances_in_three_dimensions(self):
        costs = {"EUC_3D": 351, "MAN_3D": 373, "MAX_3D": 350, "XRAY1": 1200, "XRAY2": 1043}
        for metric, cost in costs.items():
            answer = self.answer(points_file(metric, "0 0 0", "350.2 10.4 -12"))
            self.assertEqual((answer["length"], answer["metric"]), (2 * cost, metric))
        self.assert_refused(points_file("EUC_3D", "0 0"), "takes 3 coordinates")
        huge = points_file("EUC_3D", *["0 0 0"] * 9000)
        self.assert_error(self.send(huge), 413, "limit_exceeded", "512 MiB")

    def test_lists_of_edges(self):
        square = ("0 0", "3 4", "3 0", "0 4")
        edges = "EDGE_DATA_FORMAT: EDGE_LIST\nEDGE_DATA_SECTION\n1 2\n3 2\n3 4\n4 1\n1 3\n-1\n"
        self.assertEqual(self.answer(points_file("EUC_2D", *square, more=edges))["length"], 18)
        graph = "TYPE: HCP\nDIMENSION: 4\nEDGE_DATA_FORMAT: ADJ_LIST\nEDGE_DATA_SECTION\n"
        answer = self.answer(graph + "1 3 4 -1\n2 3 4 -1\n-1\nEOF")
        self.assertEqual((answer["ids"], answer["length"]), ([1, 3, 2, 4], 4))
        self.assertEqual(self.send(graph + "1 2 3 4 -1\n-1\n").status, 422)

    def test_fixed_edges_are_kept(self):
        fixed = "FIXED_EDGES_SECTION\n1 2\n-1\n"
        file = points_file("EUC_2D", "0 0", "3 4", "3 0", "0 4", more=fixed)
        self.assertEqual(self.answer(file)["length"], 16)

    def test_no_data_is_passed_over(self):
        for more, *mentions in [
            ("COMMENT: one more\n3 1 1\n", "line 8", "in no section"),
            ("FIXED_EDGES_SECTON\n1 2\n-1\n", "line 8", "in no section"),
            ("FIXED_EDGE_SECTION\n1 2\n-1\n", "line 7", "write FIXED_EDGES_SECTION"),
            ("EDGE_WEIGHT_TYPE: ATT\n", "line 7", "twice"),
        ]:
            self.assert_refused(points_file("EUC_2D", "0 0", "3 4", more=more), *mentions)
        comment = "COMMENT: it has\n2 nodes\n"
        self.assertEqual(self.answer(comment + points_file("EUC_2D", "0 0", "3 4"))["length"], 10)

    def test_places(self):
        geo = self.answer(points_file("GEO", "10.30 -20.45", "0 0"), GEOJSON)
        for got, wanted in zip(
            geo["features"][0]["geometry"]["coordinates"], [-20.75, 10.5], strict=True
        ):
            self.assertAlmostEqual(got, wanted)
        matrix = (
            "DIMENSION: 2\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\n"
            "EDGE_WEIGHT_SECTION\n7\nDISPLAY_DATA_SECTION\n1 0 0\n2 1.5 2\n"
        )
        self.assertEqual(rows_of(self.text(matrix, CSV))[2], ["1", "2", "1.5", "2.0", "2", "7"])
        self.assert_refused(matrix, "metric does not apply", metric="euclidean")

    @needs_data
    def test_road_times_as_a_file_and_as_a_matrix(self):
        for path, best in zip(sorted(DATA.glob("matrices/ORTEC-V*")), [121785, 78489], strict=True):
            section = path.read_text().split("EDGE_WEIGHT_SECTION\n")[1].split("\nNODE")[0]
            matrix = [list(map(int, line.split())) for line in section.splitlines()]
            answer = self.answer({"matrix": matrix}, kind=JSON)
            self.assert_close(answer["length"], best, 0.005)
            self.assertEqual(self.answer(path.read_bytes())["tour"], answer["tour"])
