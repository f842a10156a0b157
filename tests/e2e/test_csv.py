"""Tables as people save them give the right tour, or a message that names the cause."""

import csv
import io
import json
import math
import random

from files import CSV, DATA, GEOJSON, JSON, FileTest, needs_data, rows_of
from harness import tour_length

TOWNS = [
    ("Berlin", 52.52, 13.405),
    ("Köln", 50.938, 6.96),
    ("Hamburg", 53.551, 9.994),
    ("Lisboa", 38.722, -9.139),
]
BEST = [0, 2, 1, 3]
LENGTH = tour_length({"locations": [{"lat": a, "lon": o} for _, a, o in TOWNS]}, BEST)


KICAD = """### Footprint positions - created on 2024-05-02 ###
## Unit = mm, Angle = deg.
# Ref     Val       Package    PosX       PosY       Rot  Side
C1        100n      C_0603     100.1000   -50.2000   90.0000  top
R1        10k       R_0603     103.1000   -54.2000    0.0000  top
## End
"""


def towns(header="name,lat,lon", row="{0},{1},{2}", end="\n"):
    return "".join(line + end for line in [header, *(row.format(*town) for town in TOWNS)])


def european(text):
    return text.replace(",", ";").replace(".", ",")


class Reading(FileTest):
    TYPE = CSV

    def assert_towns(self, text, **settings):
        with self.subTest(text, **settings):
            answer = self.answer(text, **settings)
            self.assertEqual((answer["tour"], answer["metric"]), (BEST, "great_circle"))
            self.assert_close(answer["length"], LENGTH)

    def test_ways_of_saving(self):
        clean = towns()
        for text in [
            clean,
            clean.rstrip(),
            "\ufeff" + towns(end="\r\n"),
            towns(end="\r"),
            towns(end="\n\n,,\n"),
            towns(end=",,\n"),
            clean.replace(",", "\t"),
            clean.replace(",", ";"),
            clean.replace(",", "|"),
            clean.replace(",", " , "),
            clean.replace(",", "   "),
            european(clean),
            "sep=;\r\n" + european(clean),
            'Round of 2 May (lat, lon),,\n"Driver: Ann, van 2"\n\n' + clean,
            "id, lat, lon\n" + european(clean),
            towns('"name", "lat", "lon"', '"{0}, town", "{1}", "{2}"'),
            towns(row='"{0}\r\nsecond ""line""",{1},{2}'),
            towns(row='{0} 5" pipe,{1},{2}'),
            towns(row="{0},{1}°N,{2}°").replace("-9.139°", "9.139 W"),
            towns(row='{0},"{1}",{2}').replace('"52.52"', '"52,52"').replace("-", "\u2212"),
            towns("LONGITUDE,n,Latitude", "{2},7,{1}"),
            towns(" Lng ,LAT\u00a0", "{2},{1}"),
            towns("stop_name,stop_lat,stop_lon"),
            towns("Name,Latitude (deg),Long"),
            towns("long name,lat,long"),
            towns("X,Y,lat,lon", "1,2,{1},{2}"),
            clean.replace("Hamburg", "name,lat,lon\nHamburg"),
        ]:
            self.assert_towns(text)

    def test_options_say_what_the_file_does_not(self):
        german = european(towns("Ort,Breite,Länge"))
        self.assert_towns(german, lat="breite", lon="Länge")
        self.assert_towns("Tour\n" + german, lat=2, lon=3)
        self.assert_towns(towns(""), lat=2, lon=3)
        self.assert_towns(towns("name,Y,X"), metric="great_circle")
        self.assert_towns(towns("name,X,Y"), lat="X", lon="Y")
        self.assert_towns(towns("", "{2},{1}"), metric="great_circle")
        self.assert_towns(towns("lat,lat,lon"), lat=2)
        self.assert_towns(towns().encode("cp1252"), encoding="windows-1252")
        self.assert_towns(towns().encode("utf-16"), encoding="utf-16")
        self.assert_towns(towns().encode("cp1252"), kind='text/csv; charset="Windows-1252"')

    def test_points_on_a_plane(self):
        for text, length in [
            ("0,0\n3,4\n3,0\n0,4", 14),
            ("Holes\n0 0\n  3   4\n3 0\n0 4\n", 14),
            ("0,0;0\n1,5;2\n", 5),
            ("0,0 0\n1,5 2\n", 5),
            ("Ref,PosX,PosY\na,10.5,20.25\nb,13.5,24.25", 10),
            ("x [mm];y [mm]\n1.000,5;0\n3.000,5;0", 4000),
            ('x,y\n"1,000.5",0\n"3,000",0', 3999),
            ("x;y\n1 000,5;0\n3\u202f000;0", 3999),
            ("x;y\n1,200;0\n2,700;0", 3),
            ("x,y\n1.200,0\n2.700,0", 3),
            ("x,y\n0.1,0.2\n0.4,0.6", 1),
            ("x,y\n1.1,2.1\n31.1,42.1", 100),
            ("x,y\n500000.1,5800000.2\n500003.1,5800004.2", 10),
            ("x,y\n0,0\n3,0\n0,4\n3,4", 14),
            ("x,y\n7,7", 0),
            ("x;y\n1'000.5;0\n3\u2019000;0", 3999),
            ("1,5\t200\n4,5\t204", 10),
            ("0,1\n3,5", 10),
            ("x,y,note\n0,0,a,\n3,4,b,", 10),
            ("n,x,y\na,0,0,\nb,3,4", 10),
            ("x\ty\n12.700\t0\n254.000\t0", 482.6),
            ("id,xcoord,ycoord\n1,500000,5800000\n2,500003,5800004", 10),
            ("Easting,Northing\n500000,5800000\n500003,5800004", 10),
            ("# x y\n100 200\n# 1 2\n103 204", 10),
            ("# two holes\n# 1 2\n100 200\n103 204", 10),
            ("# X Y\n1 100 200\n2 103 204", 10),
            ("# by x and\nn x y\n1 100 200\n2 103 204", 10),
            ('"name" "x" "y" "w"\n"" 100 200 7\n"b" 103 204 9', 10),
        ]:
            with self.subTest(text):
                self.assertAlmostEqual(self.answer(text)["length"], length, 6)
        self.assertEqual(self.answer("x;y\n1.200;0\n850;0", decimal="comma")["length"], 700)
        self.assert_close(self.answer("x;y\n1.200;0\n850;0", decimal="point")["length"], 1697.6)
        both = "x,y,lat,lon\n0,0,1,1\n3,4,2,2"
        self.assertEqual(self.answer(both, metric="manhattan")["length"], 14)

    def test_files_of_boards_and_parts(self):
        for text in [
            KICAD,
            'Ref,Val,PosX,PosY,Rot\n"C1","1n",100.100000,-50.2,90\n"R1","1k",103.100000,-54.2,0',
            "Designator,Mid X,Mid Y\nC1,10.1mm,-5mm\nC2,13.1mm,-9mm",
            "Designator,Center-X(mm),Center-Y(mm)\nC1,10.1,50\nC2,13.1,54",
            "TAG,X LOC,Y LOC,SIZE\nA1,10.1,50,5 THRU\nA2,13.1,54,5 THRU",
            "x,y\n10.1 mil,50 mil\n13.1 mil,54 mil",
        ]:
            with self.subTest(text):
                self.assertAlmostEqual(self.answer(text)["length"], 10)

    def test_degrees_are_told_from_drawings(self):
        draw = random.Random(0)
        for width, height, digits in [(1, 1, 17), (10, 10, 6), (100, 100, 17), (160, 80, 3)]:
            places = [[draw.uniform(0, side) for side in (width, height)] for _ in range(30)]
            text = "".join(f"{x:.{digits}f},{y:.{digits}f}\n" for x, y in places)
            self.assertEqual(self.answer(text)["metric"], "euclidean")
        self.assertEqual(self.answer("35.1234,80.5\n88.2,31.3")["metric"], "euclidean")
        eurasia = "2.3522,48.8566\n103.8198,1.3521\n139.6917,35.6895"
        nigeria = "3.38,6.52\n7.01,4.82\n13.15,11.83"
        for places in (eurasia, nigeria):
            for header in ("", "X,Y\n", "pos_x,pos_y\n", "xcoord,ycoord\n"):
                self.assert_refused(header + places, "look like degrees")

    def test_numbers_are_read_exactly(self):
        draw = random.Random(0)
        sizes = [f"{draw.uniform(-1e4, 1e4):.{draw.randrange(19)}f}" for _ in range(2000)]
        places = "".join(f"{i + 1} {size} 0\n" for i, size in enumerate(sizes))
        file = f"DIMENSION: 2000\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{places}"
        rows = rows_of(self.text(file, CSV, kind="text/x-tsplib"))[1:]
        read = {int(row[0]): float(row[2]) for row in rows}
        self.assertEqual(read, dict(enumerate(map(float, sizes))))

    def test_doubt_is_a_message(self):
        clean = towns()
        for text, *mentions in [
            ("", "empty"),
            ("\n,,\n", "empty"),
            ("name,lat,lon\n", "no stops below row 1"),
            (towns("name,Y,X"), "row 2", "columns 3 and 2", "metric=great_circle", "=euclidean"),
            (towns("name,Y,X") + "lost,0,0", "look like degrees"),
            (towns("", "{1},{2}"), "look like degrees", "lat=1 and lon=2"),
            (towns("Ort,Breite,Länge"), 'row 1 ("Ort, Breite, Länge")', "lat= and lon="),
            ("1,2,3\n4,5,6", "row 1", "does not say which columns"),
            ("east,north\n1,2", "row 1", "does not say which columns"),
            ("5\n1,2\n3,4", "does not say which columns"),
            ("from lat,from lon,to lat,to lon\n1,2,3,4", "column 2", "column 4", "lon=2"),
            ("\n" + clean + "Total,,", 'row 7, column 3 ("lon")', "empty", "delete the row"),
            (clean.replace("53.551", "n/a"), 'row 4, column 2 ("lat")', '"n/a"'),
            (clean.replace("53.551", "153.551"), "row 4", "-90 to 90"),
            (clean.replace("53.551", "nan"), "row 4"),
            (clean.replace("53.551", "53,551"), "row 4 has 4 cells, but row 1 has 3"),
            (clean.replace("Köln", '"Köln'), "row 3", "quotation mark"),
            (clean.replace("Köln", '"Köln').replace("Lisboa", '"Lisboa"'), "row 3", "quotation"),
            (clean.encode("cp1252"), "line 3", "encoding=windows-1252"),
            (clean.encode("utf-16"), "line 1", "encoding=utf-16"),
            ("x;y\n1.200;0\n850;0", 'row 2, column 1 ("x")', "decimal=point", "decimal=comma"),
            ("x\ty\n1,200\t0\n850\t0", "decimals or thousands"),
            ("x\ty\n'5\t1,200\n7\t0", "decimals or thousands"),
            ("x;y\n1.5;0\n2,5;0", "row 3", "decimal point"),
            ("id,x,y\na,1,2\nb,3,4\nTotal,4,6", "row 4 is the sum"),
            ("x,y\n" + "100,200\n" * 9 + "900,1800", "row 11 is the sum"),
            (clean.replace("\n", ""), "--data-binary"),
            ('a,b,x,y,z\n"Joe" s,"c",1,2,3', "row 2", "stray quotation mark"),
            ("x,y\n1e101,0", "1e100"),
            ("id,x,y\na,100.33,2.33\nb,300.33,40.33\nTotal,400.67,42.67", "row 4 is the sum"),
            ("Aachen,50.8,6.1\n" + clean, 'row 1 ("Aachen, 50.8, 6.1")', "header is row 2"),
            ("name,lat,lon\nlost,,\nUlm,48,10\n" + clean, "row 3", "header is row 4"),
            ("0,1\n0.1,0.2\n0.4,0.6", 'row 1 ("0, 1")', "columns' numbers"),
            ("1.5 2\n300,400\n500,600", "row"),
            ("x\ty\n1.200\t300\n850\t300", 'row 2, column 1 ("x")', "decimals or thousands"),
            ("x;y\n1,200;0\n850;0", "decimals or thousands"),
            ("x,y\n1mm,2mm\n3mm,4mil", 'row 3, column 2 ("y")', "unit", "mm"),
            ("at,x,y,note\nHigh St,12,100,200,\nb,103,204,", "row 2 has 5 cells", "quotes"),
            ("n x y w\n100 200 7", "row 2 has 3 cells, but row 1 has 4", 'write ""'),
            ('"x" "y"\n"1" 100 200', "row 2 has 3 cells", "row names"),
        ]:
            with self.subTest(text):
                self.assert_refused(text, *mentions)

    def test_a_first_row_is_not_taken_for_what_it_is_not(self):
        self.assert_refused("a,NA,NA\nb,1,2", "row 1", '"NA"', lat=2, lon=3)
        self.assert_refused(",0,1\n0,100,200", "columns' numbers", x=2, y=3)
        self.assertEqual(self.answer("0,1.0\n0.3,1.4")["tour"], [0, 1])

    def test_bad_settings(self):
        for settings, words in [
            ({"lat": "north"}, 'lat is "north", but row 1 has no such column'),
            ({"id": "9"}, 'id is "9"'),
            ({"lat": 2, "x": 3}, "not both"),
            ({"lat": 2, "lon": 2}, "column 2"),
            ({"lat": 9, "lon": 3}, 'lat is "9", but row 1 has no such column'),
            ({"metric": "euclidean"}, "x=3 and y=2"),
            ({"encoding": "klingon"}, '"klingon"'),
            ({"encoding": "utf-8//IGNORE"}, "encoding"),
            ({"delimiter": "colon"}, "semicolon"),
            ({"start": "first"}, 'start must be a whole number from 0 to 3, but is "first"'),
            ({"colour": "red"}, 'unknown parameter "colour"'),
        ]:
            with self.subTest(settings):
                self.assert_refused(towns(), words, **settings)

    def test_a_file_sent_without_its_type(self):
        self.assert_refused(towns(), "text/csv", kind="application/x-www-form-urlencoded")

    def test_limits(self):
        for text in ["x,y\n" + "1,2\n" * 10001, "x,y\n" + "1,2\n" * 100000]:
            self.assert_error(self.send(text), 413, "limit_exceeded", "10000", "--max-stops")
        for header, stops, limit in [
            ("x,y" + ",c" * 16383, 1, "16384"),
            ("x,y" + ",c" * 10000, 10000, "512 MiB"),
            ("x,y," + "\x01" * 10000, 10000, "512 MiB"),
        ]:
            reply = self.send(header + "\n" + "1,2\n" * stops)
            self.assert_error(reply, 413, "limit_exceeded", limit)

    def test_fields_in_the_query(self):
        answer = self.answer(towns(), start_id="Köln", end=0, bound="True", seed=2**64 - 1)
        self.assertEqual(answer["ids"], ["Köln", "Lisboa", "Hamburg", "Berlin"])
        self.assertLessEqual(answer["lower_bound"], answer["length"])
        request = {"coordinates": [[0, 0], [1, 0], [2, 0]], "ids": [7, 8, "9"], "method": "neural"}
        for first in (7, 9):
            answer = self.answer(request, kind=JSON, start_id=first, closed="false")
            self.assertEqual((answer["length"], answer["method"]), (2, "search"))
            self.assertEqual(int(answer["ids"][0]), first)

    def test_json_records(self):
        records = [{"lon": lon, "lat": lat, "name": name} for name, lat, lon in TOWNS]
        records[1]["tags"] = [1, 2]
        self.assert_towns(json.dumps(records), kind=JSON)
        rows = rows_of(self.text(records, CSV, kind=JSON))
        self.assertEqual(rows[3][:5], ["6.96", "50.938", "Köln", "[1, 2]", "3"])
        self.assert_refused([*records, {"lon": 1}], "row 5", "empty", kind=JSON)
        for empty in ({}, {"lat": None, "lon": None}, 5):
            self.assert_refused([*records, empty], "each record", kind=JSON)
        exact = (
            '[{"id": 12345678901234567890123, "n": "a\\u0000\\u00e9", "x": 1.200, "\\u0079": 850}]'
        )
        self.assertEqual(
            rows_of(self.text(exact, CSV, kind=JSON))[1][:4],
            ["12345678901234567890123", '"a\\u0000\\u00e9"', "1.200", "850"],
        )

    @needs_data
    def test_real_files_and_their_european_copies(self):
        for path in sorted(DATA.glob("points/*.csv")):
            with self.subTest(path.name):
                text = path.read_text()
                given, got = rows_of(text), rows_of(self.text(text, CSV))
                self.assertEqual(sorted(row[:-2] for row in got), sorted(given))
                copy = io.StringIO()
                csv.writer(copy, delimiter=";").writerows(
                    [["\ufeffTitle"], *([cell.replace(".", ",") for cell in row] for row in given)]
                )
                self.assert_close(
                    self.answer(copy.getvalue())["length"], sum(float(r[-1]) for r in got[1:])
                )


class Writing(FileTest):
    TYPE = CSV

    def test_own_rows_in_order_with_their_legs(self):
        rows = rows_of(self.text("Title\n" + towns(row='"{0}, ""x""\n ",{1},{2}'), CSV))
        self.assertEqual(rows[0], ["name", "lat", "lon", "tour_order", "leg_length"])
        for place, (row, stop) in enumerate(zip(rows[1:], BEST, strict=True), 1):
            name, lat, lon = TOWNS[stop]
            self.assertEqual(row[:4], [f'{name}, "x"\n ', str(lat), str(lon), str(place)])
        self.assert_close(math.fsum(float(row[4]) for row in rows[1:]), LENGTH)

    def test_the_reply_is_written_as_the_file_was(self):
        self.assertEqual(
            self.text("\ufeffx;y;note\r\n0;0;a \r\n-1,5;2\r\n", CSV, closed="false"),
            "\ufeffx;y;note;tour_order;leg_length\r\n0;0;a ;1;2,5\r\n-1,5;2;;2;\r\n",
        )
        self.assertEqual(
            self.text("0,0\n3,4", CSV), "x,y,tour_order,leg_length\n0,0,1,5\n3,4,2,5\n"
        )

    def test_the_reply_suits_the_spreadsheet(self):
        for text, leg in [("x;y\n0;0\n1;1", "1,414"), ("x;y\n1'000;0\n1'001;1", "1.414")]:
            self.assertIn(f";1;{leg}", self.text(text, CSV))
        for charset, first in [("UTF-8", "x"), ("windows-1252", "\ufeff")]:
            reply = self.text("x,y\n1,2", CSV, kind=f"{CSV}; charset={charset}")
            self.assertEqual(reply[0], first)

    def test_own_cells_are_unchanged(self):
        cells = ["007", "New York ", " a", 'Smith, "Joe"', "b, ", '"c" , d', "9" * 30, ""]
        file = io.StringIO()
        given = [["x", "y", "n", "n", ""], *([str(i), "0", c, c, c] for i, c in enumerate(cells))]
        csv.writer(file).writerows(given)
        reply = self.text(file.getvalue(), CSV, closed="false", start=0)
        self.assertEqual([row[:-2] for row in rows_of(reply)], given)

    def test_a_reply_can_be_solved_again(self):
        path = self.text(KICAD.replace("100n", '""'), CSV, closed="false")
        self.assertEqual(self.text(path, CSV, closed="false"), path)
        first = self.text(towns(), CSV)
        self.assertEqual(self.text(first, CSV), first)
        own = rows_of(self.text("x,y,leg_length\n0,0,72 cm", CSV))
        self.assertEqual(own[0][2:], ["leg_length", "tour_order_2", "leg_length_2"])
        self.assertEqual(own[1][2], "72 cm")

    def test_text_stays_text(self):
        formulas = ["=1+1", "+49 30 1", "-1+1", "@SUM(A1)", " =1", "\t1+1", "=A1;=A2"]
        others = ["-5", "-1,5", "a=b", "a;=1", "007"]
        text = "x,y,=head\n" + "".join(f'{i},0,"{c}"\n' for i, c in enumerate(formulas + others))
        reply = self.text(text, CSV, closed="false", start=0)
        cells = [row[2] for row in rows_of(reply)]
        self.assertEqual(cells, ["'=head", *("'" + formula for formula in formulas), *others])
        self.assertIn('"a;=1"', reply)
        request = {"matrix": [[0, 1], [2, 0]], "ids": ['=A1&"é"', -3]}
        self.assertEqual(
            self.text(request, CSV, kind=JSON),
            'stop,id,tour_order,leg_length\n0,"\'=A1&""é""",1,1\n1,-3,2,2\n',
        )

    def test_rows_as_features(self):
        text = towns("name,lat,lon,name,", "{0},{1},{2},again,more")
        feature = self.answer(text, GEOJSON)["features"][2]
        self.assertEqual(feature["geometry"]["coordinates"], [6.96, 50.938])
        properties = {"name": "Köln", "name_4": "again", "column_5": "more", "tour_order": 3}
        self.assertLessEqual(properties.items(), feature["properties"].items())
        padded = self.answer(towns(end=",,\n"), GEOJSON)["features"][0]["properties"]
        self.assertEqual(list(padded), ["name", "lat", "lon", "tour_order", "leg_length"])
        self.assert_refused("0,0\n3,4", "latitudes and longitudes", accept=GEOJSON)
