"""Who may use the daemon, what its replies tell a browser, and what its log gives away."""

import base64
import hashlib
import json
import os
import re
import subprocess

from contract import CONTRACT
from harness import PATIENCE, SQUARE, TOURD, Client, DaemonTest, environment

OWN = "localhost:8080"

# Host, Origin, Sec-Fetch-Site, X-Forwarded-Proto, and whether that is let in.
BROWSERS = [
    ("tourd:8080", None, None, None, True),  # no browser
    (OWN, f"http://{OWN}", "same-origin", None, True),
    ("10.0.0.5:8080", "http://10.0.0.5:8080", None, None, True),
    ("[fd00::5]:8080", "http://[fd00::5]:8080", None, None, True),
    ("upstream", "https://tours.example", "same-origin", None, True),
    ("tours.example", "https://tours.example", None, "https", True),
    ("upstream", "http://Depot.example:81", None, None, True),  # which is allowed by name
    (OWN, "https://other.example", "cross-site", None, False),
    (OWN, "http://other.example", None, None, False),
    (OWN, "http://localhost:3000", "same-site", None, False),
    (OWN, "http://localhost:3000", None, None, False),
    (OWN, "http://depot.example", "cross-site", None, False),
    (OWN, "null", None, None, False),
    (OWN, None, "cross-site", None, False),
    ("rebound.example:8080", "http://rebound.example:8080", None, None, False),
    ("rebound.example:8080", "http://rebound.example:8080", "same-origin", "https", False),
    ("rebound.example", "https://rebound.example", None, None, False),
    ("127.0.0.1.example", "http://127.0.0.1.example", None, None, False),
    ("localhost.example", "http://localhost.example", None, None, False),
    ("depot.example.net", "http://depot.example.net", None, None, False),
]


class Access(DaemonTest):
    OPTIONS = ("--allow-hosts=office, depot.example",)

    def test_only_its_own_page_may_post(self):
        names = ("Host", "Origin", "Sec-Fetch-Site", "X-Forwarded-Proto")
        for *values, allowed in BROWSERS:
            headers = {k: v for k, v in zip(names, values, strict=True) if v}
            for path, body in [("/solve", SQUARE), ("/solve/batch", {"problems": []})]:
                with self.subTest(path=path, **headers):
                    reply = self.daemon.post(body, path, headers | {"Content-Type": "text/plain"})
                    if allowed:
                        self.assertEqual(reply.status, 200, reply.text)
                    else:
                        self.assert_error(reply, 403, "cross_origin")

    def test_the_page_comes_with_its_policy(self):
        reply = self.daemon.get("/")
        policy = reply.headers["Content-Security-Policy"]
        self.assertIn("default-src 'none'", policy)
        for name in ("script", "style"):
            [text] = re.findall(rf"<{name}[^>]*>(.+?)</{name}>", reply.text, re.DOTALL)
            digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
            self.assertIn(f"{name}-src 'sha256-{digest}';", policy)
        self.assertEqual(reply.headers["X-Content-Type-Options"], "nosniff")

    def test_api_key(self):
        daemon = self.start("--api-key-file", self.write(b"\xef\xbb\xbfsesame\r\n"))
        for header in ("", "sesame", "Bearer ", "Bearer sesam", "Bearer sesamesesame"):
            reply = daemon.post(SQUARE, headers={"Authorization": header})
            self.assert_error(reply, 401, "unauthorized")
        self.assertEqual(daemon.post(SQUARE, "/solve/batch").status, 401)
        for path, item in CONTRACT["paths"].items():
            if "get" in item:
                expected = 200 if item["get"].get("security") == [] else 401
                self.assertEqual(daemon.get(path).status, expected, path)
        for header in ("Bearer sesame", "bearer  sesame"):
            reply = daemon.post(SQUARE, headers={"Authorization": header, "Origin": "http://any"})
            self.assertEqual(reply.status, 200)
        daemon.stop()
        self.assertNotIn("sesam", daemon.log)


class Log(DaemonTest):
    def test_a_request_has_a_line_and_an_id(self):
        daemon = self.start()
        reply = daemon.post(SQUARE, headers={"X-Request-Id": "order-17"})
        self.assertEqual(reply.headers["X-Request-Id"], "order-17")
        unfit = ['a","level":"x', "é", "a b", "x" * 129, ""]
        made = [
            daemon.post(b"{", headers={"X-Request-Id": i}).headers["X-Request-Id"] for i in unfit
        ]
        daemon.get("/health")
        daemon.stop()
        self.assertRegex("".join(set(made)), "^[0-9a-f]{80}$")
        lines = {line.pop("id"): line for line in daemon.events("request")}
        self.assertEqual(set(lines), {"order-17", *made})
        line = lines["order-17"]
        self.assertRegex(line.pop("time"), r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$")
        self.assertGreaterEqual(line.pop("duration_ms"), reply.json["timing_ms"]["total"])
        self.assertEqual(
            line,
            {"level": "info", "event": "request", "route": "solve", "status": 200, "outcome": "ok"}
            | {"bytes_in": len(json.dumps(SQUARE)), "bytes_out": len(reply.text), "stops": 4}
            | {"method": "search", "stopped": "done"},
        )

    def test_it_has_nothing_of_a_problem(self):
        daemon = self.start()
        place = {"id": "secret", "lat": 48.765432, "lon": 2.5}
        daemon.solve({"locations": [place]}, "/solve?start_id=secret")
        self.assertIn("secret", daemon.post({"locations": [place | {"lon": 765432}]}).text)
        daemon.post(b"name,lat\nsecret,48.765432\n", headers={"Content-Type": "text/csv"})
        daemon.get("/secret")
        daemon.stop()
        self.assertEqual(len(daemon.events("request")), 4)
        self.assertNotRegex(daemon.log, "secret|765432")

    def test_which_requests_get_a_line(self):
        for wanted, statuses in [("failed", [400]), ("none", [])]:
            daemon = self.start(f"--log-requests={wanted}")
            daemon.post(SQUARE)
            daemon.post(b"{")
            daemon.stop()
            self.assertEqual([line["status"] for line in daemon.events("request")], statuses)

    def test_a_sink_that_blocks_holds_nothing_up(self):
        command = [TOURD, "--port=0", "--backend=cpu"]
        with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE) as process:
            try:
                port = re.search(rb":(\d+) \(", os.read(process.stderr.fileno(), 999))[1]
                question = f"GET /none HTTP/1.1\r\nX-Request-Id: {'x' * 128}\r\n\r\n".encode()
                with Client(int(port)) as client, client.socket.makefile("rb") as replies:
                    for _ in range(90):  # a hundred lines each, which overflow the log's pages
                        client.socket.sendall(question * 100)
                        for _ in range(100):
                            while b"not_found" not in (line := replies.readline()):
                                self.assertTrue(line)
                    client.socket.sendall(b"GET /metrics HTTP/1.0\r\n\r\n")
                    self.assertRegex(replies.read(), rb"\ntourd_log_lines_dropped_total [1-9]")
                process.terminate()
                self.assertEqual(process.wait(PATIENCE), 0)
            finally:
                process.kill()
