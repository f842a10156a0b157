"""The page at /, used in Chromium against the real daemon."""

import csv
import io
import json

from browser import CONTROL, DOWN, ENTER, LEFT, RIGHT, TAB
from harness import points, tour_length
from user import PageTest

PLACES = {
    "Lisbon": (38.72, -9.14),
    "Berlin": (52.52, 13.40),
    "Madrid": (40.42, -3.70),
    "Paris": (48.86, 2.35),
    "London": (51.51, -0.13),
}
ROUND_TRIP = ["Lisbon", "Madrid", "Paris", "Berlin", "London"]
LOCATIONS = {"locations": [dict(zip(("lat", "lon"), PLACES[n], strict=True)) for n in ROUND_TRIP]}
KILOMETRES = f"{tour_length(LOCATIONS, [0, 1, 2, 3, 4]) / 1000:,.1f} km"
MATRIX = {"matrix": [[0, 5, 2, None], [4, 0, 6, 1], [7, 3, 0, 8], [2, 9, 4, 0]]}
RECTANGLE = (
    "NAME: r\nTYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\n"
    "NODE_COORD_SECTION\n1 0 0\n2 30 40\n3 30 0\n4 0 40\nEOF\n"
)
MARKUP = "<img src=x onerror=alert(1)></title>&amp;]]>"


def table(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def places_table(header=("name", "lat", "lon"), delimiter=","):
    return table([header, *([name, *place] for name, place in PLACES.items())], delimiter)


def column(text, name):
    return [row[name] for row in csv.DictReader(io.StringIO(text.decode("utf-8-sig")))]


class Page(PageTest):
    def test_a_dropped_table_is_solved_once_and_comes_back_in_every_format(self):
        proxy = self.behind_proxy()
        self.drop("stops.csv", places_table())
        self.assert_shows(length=KILOMETRES, count="5", gap="0%")
        self.assertRegex(self.browser.text("#time"), r"^[\d.,]+ m?s$")
        shown = json.loads(self.download("json"))
        self.assertEqual(shown["ids"], ROUND_TRIP)
        self.assertIn(b'class="route"', self.download("svg"))
        features = json.loads(self.download("geojson"))["features"]
        stops = [f["properties"]["name"] for f in features if f["geometry"]["type"] == "Point"]
        self.assertEqual(stops, ROUND_TRIP)
        rows = self.download("csv")
        self.assertEqual(column(rows, "name"), ROUND_TRIP)
        self.assertEqual([path.name for path in self.downloads.iterdir()], ["stops-tour.csv"])
        self.assertEqual(proxy.posts, [places_table().encode()])
        self.assertEqual(self.run_curl(), rows)
        self.assertNotIn("also", self.browser.text("#curl"))

    def test_a_picked_file_is_known_by_its_beginning(self):
        features = [
            {"type": "Feature", "geometry": {"type": "Point", "coordinates": [lon, lat]}}
            for lat, lon in PLACES.values()
        ]
        geojson = json.dumps({"type": "FeatureCollection", "features": features})
        for text, length, kind in (
            (geojson, KILOMETRES, "geojson"),
            (RECTANGLE, "140", "tsplib"),
            (places_table(), KILOMETRES, "csv"),
        ):
            self.browser.type("#file", str(self.file("stops.txt", text)))
            self.settle()
            self.assert_shows(length=length)
            self.assertEqual(self.browser.on("#formats :checked", "property/value", "GET"), kind)
            self.assertEqual(self.download(kind), self.run_curl())

    def test_cells_pasted_anywhere_on_the_page(self):
        self.paste(places_table(delimiter="\t"))
        self.assert_shows(length=KILOMETRES)
        self.click("#text")
        self.browser.press(CONTROL + "a", CONTROL + "c")
        self.click("#draw")
        self.assert_shows(count="\u2013")
        self.browser.press(CONTROL + "v")
        self.settle()
        self.assert_shows(length=KILOMETRES)
        self.assertEqual(self.download("csv"), self.run_curl())

    def test_clicked_stops_stay_where_they_were_put(self):
        self.place((-150, -100), (150, 100), (150, -100), (-150, 100))
        self.assert_shows(length="1,000", count="4")
        sides = [(0, -100), (150, 0), (0, 100), (-150, 0)]
        self.assertEqual([self.is_painted(*spot) for spot in [*sides, (0, 0)]], [1, 1, 1, 1, 0])
        self.click("[name=closed][value=false]")
        self.assert_shows(length="700")
        self.assertEqual(sum(self.is_painted(*spot) for spot in sides), 3)
        self.assertEqual(json.loads(self.run_curl())["length"], 700)
        self.place((152, 98))
        self.assert_shows(length="500", count="3")
        self.click("#draw")
        self.assert_shows(count="\u2013")
        self.click("#undo", "#undo")
        self.assert_shows(length="700", count="4")

    def test_a_file_is_drawn_with_north_up_and_its_stops_named(self):
        self.paste("name,x,y\nsouth,1000,0\nmiddle,1000,500\nnorth,1000,1000\n")
        self.assertEqual([self.is_painted(0, 100), self.is_painted(100, 100)], [True, False])
        height = self.browser.on("canvas", "rect", "GET")["height"]
        self.browser.hover("canvas", 0, -round(0.43 * height))
        self.assertRegex(self.browser.text("#tip"), r"^[23]\. north$")
        self.browser.drag("canvas", 100, 0)
        self.assertEqual([self.is_painted(0, 100), self.is_painted(100, 100)], [False, True])
        self.click("#in")
        self.assertEqual([self.is_painted(100, 100), self.is_painted(200, 100)], [False, True])
        self.click("#fit")
        self.assertTrue(self.is_painted(0, 100))

    def test_the_keyboard_is_enough(self):
        self.browser.press(TAB, TAB, TAB, ENTER)  # to Draw
        self.browser.press(ENTER, *[RIGHT] * 3, ENTER, *[DOWN] * 4, ENTER, *[LEFT] * 3, ENTER)
        self.settle()
        self.assert_shows(length=str(14 * 16), count="4")

    def test_the_settings_reach_the_daemon_and_the_curl_line(self):
        stops = points(40)
        self.paste(json.dumps({"coordinates": stops, "closed": False}))
        shown = json.loads(self.download("json"))
        self.assert_tour({"coordinates": stops}, shown, closed=False)  # the request's own field
        self.click("[name=closed][value=false]", "[name=closed][value=true]")
        self.click("[value=neural]", "[value=fast]", "[name=bound]")
        shown, again = json.loads(self.download("json")), json.loads(self.run_curl())
        self.assertEqual((again["tour"], again["method"]), (shown["tour"], "neural"))
        self.assertNotIn("lower_bound", again)
        self.assertIn("effort=fast", self.browser.text("#curl"))
        length = tour_length({"coordinates": stops}, shown["tour"])
        self.assert_shows(length=f"{length:.6g}", gap="\u2013")

    def test_every_example(self):
        self.click("[value=fast]", "[name=bound]")
        for i, count in enumerate(("30", "200", "1,000", "5,000"), 1):
            self.click(f"#examples :nth-child({i})")
            self.assert_shows(count=count)
        shown = json.loads(self.download("json"))
        self.saved_by("#save-input")
        self.assertEqual(json.loads(self.run_curl(self.downloads))["tour"], shown["tour"])

    def test_a_matrix_is_listed(self):
        self.paste(json.dumps(MATRIX | {"ids": [MARKUP, 12345678901234567891, "c", "d"]}))
        self.assert_shows(length="8")
        listed = self.browser.text("#order ol").splitlines()
        self.assertEqual(listed, [MARKUP, "c", "12345678901234567891", "d"])
        self.assertFalse(self.browser.on("#formats label:has([value=svg])", "displayed", "GET"))
        self.assertIn(b"12345678901234567891", self.download("json"))

    def test_a_message_comes_with_the_settings_that_it_asks_for(self):
        self.refusals = (400,)
        text = places_table(("name", "Nördlich & so", "Östlich"))
        self.drop("stops.csv", text.encode("windows-1252"))
        self.assertIn("encoding", self.browser.text("#detail"))
        self.browser.type("#remedies [name=encoding]", "windows-1252" + ENTER)
        self.settle()
        self.assertIn("Östlich", self.browser.text("#detail"))
        self.browser.type("#remedies [name=lat]", "Nördlich & so")
        self.browser.type("#remedies [name=lon]", "3" + ENTER)
        self.settle()
        self.assert_shows(length=KILOMETRES, failure="")
        self.assertEqual(column(self.run_curl(), "name"), ROUND_TRIP)
        self.drop("next.csv", places_table())  # which those settings would spoil
        self.assert_shows(length=KILOMETRES)

    def test_columns_that_may_be_degrees_ask_for_the_metric(self):
        self.refusals = (400,)
        self.paste(places_table(("name", "Y", "X")))
        self.browser.type("#remedies [name=metric]", "great_circle")
        self.click("#retry button")
        self.assert_shows(length=KILOMETRES)

    def test_a_failure_takes_the_last_tour_away(self):
        self.refusals = (400,)
        self.visit(self.start("--max-body=1000").port)
        self.drop("stops.csv", places_table())
        self.drop("large.csv", places_table() * 20)
        self.assertIn("--max-body", self.browser.text("#detail"))
        self.assert_shows(length="\u2013")
        self.assertFalse(self.browser.on("#download", "enabled", "GET"))
        self.paste('{"coordinates": [[0, 0], [1]]}')
        self.assertIn("stop 1", self.browser.text("#detail"))

    def test_the_key_is_asked_for_and_kept_out_of_the_curl_line(self):
        self.refusals = (401,)
        key = "s3'cr$et"
        self.visit(self.start(f"--api-key-file={self.file('key', key)}").port)
        self.drop("stops.csv", places_table())
        self.browser.press(*"wrong", ENTER)
        self.settle()
        self.assertIn("key", self.browser.text("#failure strong"))
        self.browser.press(*key, ENTER)
        self.settle()
        self.assert_shows(length=KILOMETRES)
        self.assertEqual(self.download("csv"), self.run_curl(API_KEY=key))
        self.assertNotIn("cr$et", self.browser.text("body"))

    def test_a_tour_that_was_cut_short_can_be_downloaded(self):
        self.click("[value=best]", "[name=bound]", "#options summary")
        self.browser.type("[name=time_limit_ms]", "1500" + TAB)
        rows = ([i, x * 1000, y * 1000] for i, (x, y) in enumerate(points(10000)))
        self.drop("many.csv", table([("id", "x", "y"), *rows]))
        self.assertIn("Cut short", self.browser.text("#figures"))
        shown = json.loads(self.download("json"))
        self.assert_shows(length=f"{shown['length']:,.0f}")
        self.assertEqual(list(map(int, column(self.download("csv"), "id"))), shown["tour"])

    def test_a_download_keeps_the_byte_order_mark_and_the_line_ends(self):
        self.drop("stops.csv", "\ufeff" + places_table().replace("\n", "\r\n"))
        rows = self.download("csv")
        self.assertRegex(rows, rb"^\xef\xbb\xbfname,.*\r\n")
        self.assertEqual(rows, self.run_curl())

    def test_a_solve_can_be_cancelled(self):
        self.click("[value=best]")
        self.browser.click("#examples :last-child")
        self.daemon.await_depth(1)
        self.click("#cancel")
        self.assertIn("Cancelled", self.browser.text("#failure"))
        self.daemon.await_depth(0)

    def test_any_file_name_survives_the_shell(self):
        names = ["-", 'it\'s $(echo a) `echo b` "c" \\ !! *;&é.csv', "tab\tand\nline's \\n !!.csv"]
        for name in names:
            with self.subTest(name):
                self.drop(name, places_table())
                self.assertEqual(column(self.run_curl(), "name"), ROUND_TRIP)

    def test_text_stays_text(self):
        self.refusals = (400,)
        name = "<img src=x onerror=alert(1)>.csv"
        rows = [("id", "x", "y"), ("a", 0, 0), (MARKUP, 500, 500), ("$(echo b)'!!", 1000, 1000)]
        self.drop(name, table(rows))
        self.assertEqual(self.browser.text("#count + dd"), name)
        self.browser.hover("canvas", 0, 0)
        self.assertEqual(self.browser.text("#tip"), f"2. {MARKUP}")
        self.paste(table(rows))
        self.assertEqual(column(self.run_curl(), "id"), [row[0] for row in rows[1:]])
        self.paste(table([("lat", "lon"), (1, 2), ("<img src=x>", 3)]))
        self.assertIn("<img src=x>", self.browser.text("#detail"))
        self.assertEqual(self.browser.run("return document.images.length"), 0)

    def test_the_policy_stops_other_scripts(self):
        ran = """
            const script = document.createElement("script");
            document.body.append(Object.assign(script, { text: "ran = 1" }));
            return window.ran;
        """
        self.assertIsNone(self.browser.run(ran))
        self.assertIn("Content Security Policy", "".join(self.browser.take_log()))

    def test_a_phone(self):
        self.refusals = (400,)
        self.browser.emulate(320, 640, "dark")
        self.visit(self.daemon.port)
        self.place((-30, -40), (30, -40), (30, 40), kind="touch")
        self.assert_shows(length="240")
        self.assertEqual([self.is_painted(30, 0), self.is_painted(60, 0)], [True, False])
        self.browser.pinch("canvas", 50, 100)
        self.assertEqual([self.is_painted(30, 0), self.is_painted(60, 0)], [False, True])
        self.assert_shows(count="3")
        self.click("#paste", "details:first-of-type summary", "details:last-of-type summary")
        self.assert_fits()
        for text in (places_table(), places_table(("a" * 200, "b", "c")), json.dumps(MATRIX)):
            self.drop("long_" * 40, text)
            self.assert_fits()
