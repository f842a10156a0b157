"""Allocations that fail: each in turn, and for real under a limit."""

import http.client
import mmap
import os
import re
import resource
import unittest

from contract import ROOT
from harness import SANITIZED, SQUARE, DaemonTest, points

LIBRARY = os.environ.get("TEST_FAILING_MALLOC", str(ROOT / "build/libfailing-malloc.so"))

NAMES = ["a name long enough to make the parser's buffer grow " * n for n in range(1, 5)]
PLACES = [{"id": name, "lat": i * i, "lon": i} for i, name in enumerate(NAMES)]
FEATURES = [
    {"type": "Feature", "properties": place}
    | {"geometry": {"type": "Point", "coordinates": [place["lon"], place["lat"]]}}
    for place in PLACES
]
MANY = FEATURES[0] | {"geometry": {"type": "MultiPoint", "coordinates": [[0, 0], [1, 1]]}}
ROWS = "id,lat,lon\n" + "".join("{id},{lat},{lon}\n".format(**place) for place in PLACES)
TSPLIB = "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 0\n3 0 4\n"
COSTS = [[(7 * i + 3 * j * j) % 11 for j in range(14)] for i in range(14)]
GEOJSON, SVG = "application/geo+json", "image/svg+xml"

# The path, the body, its type, and the reply's.
REQUESTS = [
    ("/solve", {"locations": PLACES, "start_id": NAMES[2], "time_limit_ms": 99999}, "", ""),
    (
        "/solve?bound&start=3",
        {"coordinates": points(14), "effort": "best", "method": "search"},
        "",
        "",
    ),
    ("/solve", {"matrix": COSTS, "bound": True}, "", ""),
    ("/solve", SQUARE | {"method": "neural", "neural": {"augmentations": 1}}, "", ""),
    ("/solve", {"coordinates": [[0, "zero"]]}, "", ""),
    ("/solve/batch", {"problems": [SQUARE, {}]}, "", ""),
    ("/solve?start=1", ROWS.encode(), "text/csv", GEOJSON),
    ("/solve", {"type": "FeatureCollection", "features": FEATURES}, GEOJSON, "text/csv"),
    ("/solve", PLACES, "", SVG),
    ("/solve?also=csv,geojson", MANY, GEOJSON, ""),
    ("/solve", TSPLIB.encode(), "text/x-tsplib", "text/x-tsplib"),
]


def essence(reply):
    """What must be the same each time, or None if it says that memory ran out."""
    if "out_of_memory" in reply.text:
        return None
    return reply.status, re.sub(r"timing_ms[^}]*", "", reply.text)


@unittest.skipIf("thread" in os.environ.get("TEST_SANITIZE", ""), "it has its own allocator")
class EachAllocation(DaemonTest):
    def setUp(self):
        path = self.write(bytes(24))
        with path.open("r+b") as file:
            self.plan = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")
        variables = {"LD_PRELOAD": LIBRARY, "FAILING_MALLOC": str(path)}
        variables["ASAN_OPTIONS"] = "verify_asan_link_order=0"
        self.daemon = self.start("--threads=1", "--log-requests=none", variables=variables)

    def failing(self, first, count, action):
        """Returns the action's result, and how many allocations were asked for."""
        before = self.plan[0]
        self.plan[1], self.plan[2] = before + first, before + first + count
        try:
            return action(), self.plan[0] - before
        except (ConnectionError, http.client.HTTPException):
            return None, 0
        finally:
            self.plan[2] = 0

    def test_a_request_gets_the_right_reply_or_says_why_not(self):
        for path, body, sent, wanted in REQUESTS:
            headers = {"Content-Type": sent, "Accept": wanted}

            def post(path=path, body=body, headers=headers):
                return self.daemon.post(body, path, headers)

            with self.subTest(path=path, sent=sent, wanted=wanted):
                right = essence(post())
                _, allocations = self.failing(0, 0, post)
                told = 0
                for first in range(allocations):
                    for count in (1, 3):
                        reply, _ = self.failing(first, count, post)
                        self.assertIn(reply and essence(reply), (right, None), first)
                        told += bool(reply and not essence(reply))
                self.assertGreater(told, allocations / 2)
                self.assertEqual(essence(post()), right)
        self.assertEqual(self.daemon.metrics()["tourd_request_memory_bytes"], 0)


@unittest.skipIf(SANITIZED, "a sanitizer reserves address space")
class UnderALimit(DaemonTest):
    def test_a_large_request_fails_alone(self):
        daemon = self.start("--threads=1", variables={"MALLOC_ARENA_MAX": "1"})
        limit = daemon.resident_bytes("VmSize") + (60 << 20)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_AS, (limit, limit))
        for _ in range(2):
            reply = daemon.post({"matrix": [[1] * 1500] * 1500})
            self.assert_error(reply, 503, "out_of_memory")
            self.assertEqual(daemon.solve({"matrix": [[1] * 400] * 400})["length"], 400)
        self.assertEqual(daemon.get("/health").status, 200)
