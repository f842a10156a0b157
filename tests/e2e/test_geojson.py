"""GeoJSON points in; the same features in order, and the route's line, out."""

import json
import subprocess
import tempfile
from pathlib import Path

from files import DATA, GEOJSON, JSON, FileTest, needs_data
from harness import need, tour_length

SQUARE = [[10, 50], [11, 51.1], [11, 50], [10, 51]]


def feature(position, kind="Point", **properties):
    geometry = {"type": kind, "coordinates": position}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def collection(features, **members):
    return {"type": "FeatureCollection", "features": features} | members


def of_points(positions):
    return collection([feature(position) for position in positions])


class GeoJson(FileTest):
    TYPE = GEOJSON

    def test_own_features_in_order(self):
        given = [feature([*p, 99.5], name=f"é{i}", big=10**30) for i, p in enumerate(SQUARE)]
        given[2] |= {"id": 7, "style": {"fill": "red"}}
        given[3]["properties"] = None
        text = "\ufeff" + json.dumps(collection(given, name="round"), indent=1)
        reply = self.answer(text, GEOJSON)
        *stops, route = reply["features"]
        legs = [stop["properties"].pop("leg_length") for stop in stops]
        self.assertEqual([stop["properties"].pop("tour_order") for stop in stops], [1, 2, 3, 4])
        given[3]["properties"] = {}
        self.assertEqual(stops, [given[i] for i in (0, 2, 1, 3)])
        self.assertEqual(reply["name"], "round")
        line = [SQUARE[i] for i in (0, 2, 1, 3, 0)]
        self.assertEqual(route["geometry"], {"type": "LineString", "coordinates": line})
        length = tour_length({"coordinates": SQUARE, "metric": "great_circle"}, [0, 2, 1, 3])
        self.assert_close(route["properties"]["length"], length)
        self.assert_close(sum(legs), length)
        self.assertEqual(self.answer(text)["ids"], ["é0", 7, "é1", None])
        self.assertEqual(self.answer(text, id="name", start_id="é2")["tour"][0], 2)

    def test_a_reply_can_be_solved_again(self):
        first = self.text(of_points(SQUARE), GEOJSON)
        self.assertEqual(self.text(first, GEOJSON), first)

    def test_one_own_leg_length_renames_ours_in_every_feature(self):
        given = collection([feature([1, 2], leg_length="72 cm"), feature([1, 2])])
        first, second, _ = (f["properties"] for f in self.answer(given, GEOJSON)["features"])
        self.assertEqual(first, {"leg_length": "72 cm", "tour_order_2": 1, "leg_length_2": 0})
        self.assertEqual(second, {"tour_order_2": 2, "leg_length_2": 0})

    def test_the_points_of_a_feature_share_all_but_its_geometry(self):
        given = feature([[1, 2, 3]] * 2, "MultiPoint", a=1) | {"id": 5, "bbox": [1, 2, 1, 2]}
        wanted = feature([1, 2, 3], a=1, tour_order=2, leg_length=0) | {"id": 5}
        self.assertEqual(self.answer(given, GEOJSON)["features"][1], wanted)

    def test_other_ways_to_give_points(self):
        many = feature(SQUARE, "MultiPoint", name="all")
        singles = collection([feature([position], "MultiPoint") for position in SQUARE])
        for given in (many, many["geometry"], collection([many]), singles):
            with self.subTest(given):
                *stops, route = self.answer(given, GEOJSON, closed="false", start=0)["features"]
                line = route["geometry"]["coordinates"]
                self.assertEqual(sorted(line), sorted(SQUARE))
                wanted = [[position] for position in line] if given is singles else line
                self.assertEqual([stop["geometry"]["coordinates"] for stop in stops], wanted)
                self.assertIsNone(stops[-1]["properties"]["leg_length"])
        lone = self.answer({"type": "Point", "coordinates": [1, 2]}, GEOJSON)["features"]
        self.assertEqual(lone[1]["geometry"]["coordinates"], [[1, 2], [1, 2]])

    def test_a_long_multipoint_keeps_the_members_on_either_side(self):
        line = {"type": "MultiPoint", "coordinates": [[i / 100, i % 7] for i in range(10000)]}
        many = {"type": "Feature", "id": 7, "geometry": line, "properties": {"name": "all"}}
        *stops, _ = self.answer(many, GEOJSON)["features"]
        self.assertEqual([(s["id"], s["properties"]["name"]) for s in stops], [(7, "all")] * 10000)

    def test_the_line_is_cut_at_the_180th_meridian(self):
        route = self.answer(of_points([[179, -10], [-177, -18]]), GEOJSON)["features"][-1]
        parts = [
            [[179, -10], [180, -12]],
            [[-180, -12], [-177, -18], [-180, -12]],
            [[180, -12], [179, -10]],
        ]
        self.assertEqual(route["geometry"], {"type": "MultiLineString", "coordinates": parts})

    def test_projected_points_need_a_metric(self):
        given = of_points([[500000, 5800000], [500300, 5800400]]) | {"crs": {"name": "UTM"}}
        self.assert_refused(given, "feature 0", "metric=euclidean")
        reply = self.answer(given, GEOJSON, metric="euclidean")
        self.assertEqual(reply["crs"], given["crs"])
        self.assertEqual(reply["features"][-1]["properties"]["length"], 1000)
        self.assertEqual(reply["features"][-1]["geometry"]["type"], "LineString")

    def test_faults(self):
        good = feature([1, 2])
        text = json.dumps(collection([good, good]), indent=0)
        for given, *mentions in [
            ("", "empty"),
            ([], "FeatureCollection"),
            (collection([]), "no points"),
            (collection({}), "features must be an array"),
            (collection([good], type="Topology"), '"Topology"'),
            (collection([good, 5]), "feature 1", '"Feature"'),
            (collection([good, feature([], "Polygon")]), "feature 1", '"Polygon"'),
            (collection([good, good | {"geometry": None}]), "feature 1", "null", "delete it"),
            (collection([good | {"properties": 5}]), "properties"),
            (collection([feature([], "MultiPoint")]), "at least one"),
            (of_points([[37.8, -122.4]]), "longitude first"),
            (of_points([["1", 2]]), 'lon must be a number from -180 to 180, but is "1"'),
            (text[:-3], "malformed JSON at line"),
            (text.replace("2\n", "2,\n"), "malformed JSON at line 11"),
            (text[:-1] + ',"features":[]}', '"features" is repeated'),
        ]:
            with self.subTest(given):
                self.assert_refused(given, *mentions)
        self.assert_refused(text, GEOJSON, kind=JSON)
        self.assert_refused(text, "lat does not apply to GeoJSON", lat=1)
        self.assert_refused(text, '"code"', id="code")
        pointer = self.send(of_points([[1, 2], [1, 99]])).json["pointer"]
        self.assertEqual(pointer, "/features/1/geometry/coordinates/1")
        self.assert_error(self.send(of_points([[1, 2]] * 10001)), 413, "limit_exceeded", "10000")

    @needs_data
    def test_real_files(self):
        capitals = self.answer((DATA / "points/state_capitals.geojson").read_bytes())
        capitols = self.answer((DATA / "points/us-state-capitals.json").read_bytes(), kind=JSON)
        self.assertEqual((len(capitals["tour"]), capitals["ids"][0]), (50, "Montgomery"))
        self.assert_close(capitals["length"], capitols["length"], 0.02)

    def test_gdal_reads_ours_and_we_read_gdals(self):
        need("ogrinfo", "ogr2ogr")

        def gdal(*arguments):
            return subprocess.run(arguments, capture_output=True, text=True, check=True).stdout

        given = collection([feature(p, name="a, b") for p in [*SQUARE, [-175, 60], [170, 60]]])
        with tempfile.TemporaryDirectory() as folder:
            ours = Path(folder, "ours.geojson")
            ours.write_text(self.text(given, GEOJSON))
            summary = gdal("ogrinfo", "-al", ours)
            for words in ("Feature Count: 7", "tour_order (Integer) = 6", "MULTILINESTRING"):
                self.assertIn(words, summary)
            convert = ("ogr2ogr", "/vsistdout/", ours, "-where", "tour_order > 0")
            geojson = gdal(*convert, "-f", "GeoJSON")
            table = gdal(*convert, "-f", "CSV", "-lco", "GEOMETRY=AS_XY")
        length = self.answer(given)["length"]
        self.assert_close(self.answer(geojson)["length"], length)
        self.assert_refused(table, "look like degrees", kind="text/csv")
        self.assert_close(
            self.answer(table, kind="text/csv", metric="great_circle")["length"], length
        )
