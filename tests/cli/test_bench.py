"""tour bench, against the real daemon and against a stand-in that misbehaves, both on loopback."""

import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import Daemon
from program import RECTANGLE, TourTest, rows


class Bench(TourTest):
    def daemon(self, *options):
        daemon = Daemon(*options)
        self.addCleanup(daemon.stop)
        return f"--url=http://127.0.0.1:{daemon.port}"

    def stand_in(self, answer):
        """`answer` takes a request's number, from 0, and gives its status, or None to hang up."""
        self.seen = seen = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                seen.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
                if status := answer(len(seen) - 1):
                    self.send_response_only(status)
                    self.end_headers()
                    self.wfile.write(b'{"stopped":"time_limit"}')

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"--url=http://127.0.0.1:{server.server_port}"

    def test_tasks_and_files_get_tours(self):
        self.write("box.tsp", RECTANGLE)
        self.write("stops.csv", "lat,lon\n1,2\n3,4\n")
        sources = ("box.tsp", "stops.csv", "uniform:9", "atsp:5")
        options = (self.daemon(), "--requests=130", "--seconds=100", "--connections=4", "--csv")
        (row,) = rows(self.tour("bench", *options, *sources))
        self.assertEqual(
            (row["statuses"], row["no_reply"], row["cut_short"]), ("200=130", "0", "0")
        )
        latencies = [float(row[f"{name}_ms"]) for name in ("p50", "p90", "p99", "p99.9", "max")]
        self.assertEqual(latencies, sorted(latencies))
        self.assertGreater(latencies[0], 0)

    def test_a_refusal_shows_before_any_load(self):
        key = self.write("key", "open-sesame-0123456789\r\n")
        options = ("bench", self.daemon(f"--api-key-file={key}"), "--requests=2", "uniform:5")
        self.fails(2, "status 401", *options)
        self.fails(2, "effort", *options, "--api-key-file=key", "--effort=some")
        self.assertIn("Status 200  2\n", self.tour(*options, "--api-key-file=key", "--seconds=100"))

    def test_no_daemon(self):
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            self.fails(1, "connect", "bench", f"--url=127.0.0.1:{deaf.getsockname()[1]}")

    def test_outcomes_are_counted(self):
        url = self.stand_in(lambda number: (200, 503, 200, None)[number % 4])
        options = ("--connections=1", "--requests=8", "--seconds=100", "--start-id=a&b", "--csv")
        result = self.call("bench", url, *options, "uniform:5", status=1)
        (row,) = rows(result.stdout)
        counts = (row["statuses"], row["no_reply"], row["cut_short"])
        self.assertEqual(counts, ("200=4 503=2", "2", "4"))
        self.assertIn("4 of 8", result.stderr)
        self.assertEqual({path for path, _ in self.seen}, {"/solve?start_id=a%26b"})
        self.assertEqual(len({body for _, body in self.seen}), 8)

    def test_a_stall_is_charged_to_every_request_that_it_holds_up(self):
        url = self.stand_in(lambda number: time.sleep(number == 1) or 200)
        options = ("--connections=1", "--rate=100", "--seconds=0.2", "--csv", "uniform:5")
        (row,) = rows(self.tour("bench", url, *options))
        self.assertEqual(row["statuses"], "200=20")
        self.assertGreater(float(row["p50_ms"]), 800)

    def test_a_rate_is_not_outrun(self):
        options = ("--rate=50", "--requests=11", "--csv", "uniform:5")
        (row,) = rows(self.tour("bench", self.stand_in(lambda _: 200), *options))
        self.assertGreaterEqual(float(row["seconds"]), 0.2)
