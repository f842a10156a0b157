"""Several formats from one solve."""

import json
from xml.etree import ElementTree

from files import CSV, GEOJSON, JSON, SVG, TSPLIB, FileTest, rows_of
from harness import SQUARE, points

ALL = "svg,csv,geojson,tsplib,json"
ROWS = '\ufeffname;lat;lon\r\n"Ç ""a"" \\ 🚚";1,5;2\r\n<b>\x01;3;4\r\n"two\nlines";2;7\r\n'


class Also(FileTest):
    TYPE = JSON

    def test_each_file_is_what_accept_gives(self):
        answer = self.answer(ROWS, kind=CSV, also=ALL)
        files = answer.pop("files")
        self.assertEqual(json.loads(files.pop("json")), answer)
        picture = ElementTree.fromstring(files.pop("svg"))
        self.assertEqual(json.loads(picture.find("{*}metadata").text), answer)
        types = {"csv": CSV, "geojson": GEOJSON, "tsplib": TSPLIB}
        self.assertEqual(files, {name: self.text(ROWS, types[name], kind=CSV) for name in types})

    def test_only_what_is_named_and_possible_is_there(self):
        matrix = {"matrix": [[0, 1], [2, 0]]}
        for problem, also, names in [
            (SQUARE, "svg,svg", {"svg"}),
            (SQUARE, ALL, {"json", "csv", "tsplib", "svg"}),
            (matrix, ALL, {"json", "csv", "tsplib"}),
            (matrix, "svg", set()),
        ]:
            self.assertEqual(set(self.answer(problem, also=also)["files"]), names)
        self.assertNotIn("files", self.answer(SQUARE))

    def test_a_tour_that_was_cut_short_is_the_same_in_each(self):
        problem = {"coordinates": points(10000)}
        answer = self.answer(problem, also="csv", effort="best", time_limit_ms=2000)
        self.assertEqual(answer["stopped"], "time_limit")
        self.assertEqual([int(r[0]) for r in rows_of(answer["files"]["csv"])[1:]], answer["tour"])

    def test_refusals(self):
        self.assert_refused(SQUARE, "Accept: application/json", SVG, accept=SVG, also="csv")
        for also, wrong in [("csv,kml", "kml"), ("", ""), ("csv,", ""), ("sv", "sv")]:
            self.assert_refused(SQUARE, f'also: unknown format "{wrong}"', "geojson", also=also)

    def test_the_files_count_as_memory(self):
        """Each of these is small, but has a long name that a reply repeats for every stop."""
        self.daemon = self.start("--max-memory-mib=32")
        name, places = "n" * 20000, [[x, y / 2] for x, y in points(1000)]
        rows = f"lon,lat,{name}\n" + "".join(f"{x},{y},\n" for x, y in places)
        many = {"type": "Feature", "properties": {name: 1}}
        many["geometry"] = {"type": "MultiPoint", "coordinates": places}
        for body, kind in [(rows, CSV), (many, GEOJSON)]:
            self.assertIn("csv", self.answer(body, kind=kind, also="csv,svg")["files"])
            for asked in ({"also": "geojson"}, {"accept": GEOJSON}):
                reply = self.send(body, kind=kind, **asked)
                self.assert_error(reply, 413, "limit_exceeded", "--max-memory-mib")
