"""A tour as a picture, and the choice of a reply's format."""

import json
import re
from xml.etree import ElementTree

from files import CSV, JSON, SVG, TSPLIB, FileTest
from harness import SQUARE, points


def corners(picture):
    path = picture.find("{*}path[@class='route']").get("d")
    numbers = list(map(int, re.findall(r"\d+", path)))
    return list(zip(numbers[::2], numbers[1::2], strict=True)), path.endswith("Z")


class Svg(FileTest):
    TYPE = JSON

    def picture(self, body, **settings):
        return ElementTree.fromstring(self.text(body, SVG, **settings))

    def test_the_route_keeps_its_shape_with_north_up(self):
        picture = self.picture(SQUARE)
        (a, b, c, d), closed = corners(picture)
        self.assertEqual((b[0] - a[0], b[1] - c[1], closed), (75000, 100000, True))
        self.assertEqual((d[0], d[1]), (a[0], c[1]))
        self.assertEqual(picture.find("{*}text").text, "4 stops, length 14")
        self.assertEqual(json.loads(picture.find("{*}metadata").text)["tour"], [0, 2, 1, 3])
        self.assertFalse(corners(self.picture(SQUARE, closed="false"))[1])

    def test_the_180th_meridian_is_nothing_special(self):
        places = [{"lat": 0, "lon": lon} for lon in (178, 179.5, -179)]
        picture = self.picture({"locations": places})
        self.assertEqual([x for x, _ in corners(picture)[0]], [3000, 53000, 103000])
        self.assertEqual(picture.find("{*}text").text, "3 stops, 667.2 km")

    def test_text_stays_text(self):
        ids = ["</title><script>alert(1)</script>", "a&b \"c\" 'é'", "]]>\x01\uffff", 7]
        picture = self.picture(SQUARE | {"ids": ids})
        titles = [title.text for title in picture.iterfind("{*}g[@class='stops']//{*}title")]
        self.assertEqual(titles, [ids[0], "]]>  ", ids[1], "7"])
        self.assertIsNone(picture.find(".//{*}script"))

    def test_one_stop_and_many(self):
        for n in (1, 6000):
            self.assertEqual(len(corners(self.picture({"coordinates": points(n)}))[0]), n)
        self.assert_refused({"matrix": [[0]]}, "cannot be drawn", accept=SVG)

    def test_accept(self):
        for accept, wanted in [
            ("*/*", JSON),
            ("text/html,application/xml;q=0.9,*/*;q=0.8", JSON),
            ("*/*, Text/CSV", CSV),
            ("text/csv;q=0.5, image/svg+xml ; q=0.6", SVG),
            ("text/csv;q=0", JSON),
            ("text/x-tsplib, text/csv", TSPLIB),
        ]:
            with self.subTest(accept):
                self.assertEqual(self.send(SQUARE, accept).headers.get_content_type(), wanted)
