"""Starts the real daemon on a free loopback port, and talks to it."""

import http.client
import itertools
import json
import math
import os
import random
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import unittest
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from contract import ROOT, reply_faults

TOURD = os.environ.get("TEST_TOURD", str(ROOT / "build/tourd"))
SANITIZED = bool(os.environ.get("TEST_SANITIZE"))
PATIENCE = 120  # seconds; only a failing test waits this long

STOP_FIELDS = ("coordinates", "locations", "matrix")
SQUARE = {"coordinates": [[0, 0], [3, 4], [3, 0], [0, 4]]}

# With this option a HELD request stays in the batcher, using no CPU, until something frees it.
HOLD = "--batch-wait-us=2000000000"
HELD = SQUARE | {"method": "neural", "time_limit_ms": 600000}


def points(n, seed=0):
    draw = random.Random(seed)
    return [[round(draw.uniform(0, 100), 3) for _ in "xy"] for _ in range(n)]


def endless(n=3000, **fields):
    """A search that goes on for far longer than any test."""
    return {
        "coordinates": points(n),
        "effort": "best",
        "time_limit_ms": 600000,
    } | fields


def encode(body):
    return json.dumps(body).encode() if isinstance(body, (dict, list)) else body


def environment(variables=None):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("TOURD_")}
    return inherited | (variables or {})


def run(*arguments, variables=None):
    return subprocess.run(
        [TOURD, "--port=0", *arguments],
        env=environment(variables),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )


def need(*tools):
    """Skips the test without these programs, or fails it where all must run."""
    missing = [tool for tool in tools if not shutil.which(tool)]
    if missing:
        required = os.environ.get("TEST_REQUIRE_TOOLS")
        raise (AssertionError if required else unittest.SkipTest)(f"needs {', '.join(missing)}")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


class Reply:
    """A reply, which has been checked against the contract."""

    def __init__(self, response, method, path):
        self.status, self.headers = response.status, response.headers
        self.text = response.read().decode()
        is_json = self.text and self.headers.get_content_type().endswith("json")
        self.json = json.loads(self.text) if is_json else None
        if method != "HEAD":
            faults = list(reply_faults(method, path, self))
            assert not faults, f"{faults} in {self.text[:1000]}"


class Client:
    """A bare connection, for what a well-behaved library will not do."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.path = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send_head(self, *headers, path="/solve"):
        self.path = path
        lines = [f"POST {path} HTTP/1.1", "Host: localhost", *headers, "", ""]
        self.socket.sendall("\r\n".join(lines).encode())

    def post(self, body, path="/solve"):
        self.send_head(f"Content-Length: {len(encode(body))}", path=path)
        self.socket.sendall(encode(body))
        return self

    def reply(self):
        with http.client.HTTPResponse(self.socket) as response:
            response.begin()
            return Reply(response, "POST", self.path)


class Daemon:
    def __init__(self, *options, variables=None, wrapper=()):
        self.descriptor = os.memfd_create("log")
        weakref.finalize(self, os.close, self.descriptor)
        self.process = subprocess.Popen(
            [*wrapper, TOURD, "--port=0", "--backend=cpu", *options],
            env=environment(variables),
            stderr=self.descriptor,
        )
        self.awaited = False
        self.port = int(self.await_log(r"ready on http://\S+:(\d+)")[1])

    @property
    def log(self):
        size = os.fstat(self.descriptor).st_size
        return os.pread(self.descriptor, size, 0).decode(errors="replace")

    def events(self, name):
        lines = (json.loads(line) for line in self.log.split("\n")[:-1])
        return [line for line in lines if line["event"] == name]

    def await_log(self, pattern):
        wait_until(lambda: self.process.poll() is not None or re.search(pattern, self.log))
        found = re.search(pattern, self.log)
        assert found, f"tourd has ended: {self.log}"
        return found

    def reload(self):
        """Returns when the reload has ended, well or badly."""
        before = self.log.count('"event":"reload')
        self.process.send_signal(signal.SIGHUP)
        wait_until(lambda: self.log.count('"event":"reload') > before)

    def stop(self):
        if not self.awaited:
            self.process.send_signal(signal.SIGTERM)
            self.await_exit()

    def await_exit(self, status=0):
        self.awaited = True
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
        assert self.process.returncode == status, f"{self.process.returncode}: {self.log[-9000:]}"
        assert "Sanitizer" not in self.log, self.log[-9000:]

    def call(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, path, encode(body), headers or {})
            return Reply(connection.getresponse(), method, path)
        finally:
            connection.close()

    def get(self, path, headers=None):
        return self.call("GET", path, headers=headers)

    def post(self, body, path="/solve", headers=None):
        return self.call("POST", path, body, headers)

    def solve(self, problem, path="/solve"):
        reply = self.post(problem, path)
        assert reply.status == 200, reply.text
        return reply.json

    def solve_batch(self, problems):
        return self.solve({"problems": problems}, "/solve/batch")["results"]

    def solve_at_once(self, problems):
        with ThreadPoolExecutor(len(problems)) as threads:
            return list(threads.map(self.solve, problems))

    def connect(self):
        return Client(self.port)

    def metrics(self):
        lines = self.get("/metrics").text.splitlines()
        samples = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {name: float(value) for name, value in samples}

    def resident_bytes(self, field="VmRSS"):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(re.search(rf"{field}:\s*(\d+)", status)[1])

    def await_depth(self, depth):
        wait_until(lambda: self.metrics()["tourd_queue_depth"] == depth)


def leg(problem, a, b):
    if "matrix" in problem:
        return 0 if a == b else problem["matrix"][a][b]
    if "locations" in problem:
        p, q = ([problem["locations"][i][k] for k in ("lon", "lat")] for i in (a, b))
    else:
        p, q = problem["coordinates"][a], problem["coordinates"][b]
    metric = problem.get("metric", "great_circle" if "locations" in problem else None)
    dx, dy = abs(p[0] - q[0]), abs(p[1] - q[1])
    if metric == "great_circle":
        east, north, lat_p, lat_q = map(math.radians, (dx, dy, p[1], q[1]))
        across = math.cos(lat_p) * math.cos(lat_q) * math.sin(east / 2) ** 2
        return 2 * 6371008.8 * math.asin(math.sqrt(math.sin(north / 2) ** 2 + across))
    planar = {"manhattan": dx + dy, "chebyshev": max(dx, dy)}
    return planar.get(metric, math.hypot(dx, dy))


def tour_length(problem, tour, closed=True):
    legs = itertools.pairwise(tour + tour[:1] if closed else tour)
    return math.fsum(leg(problem, a, b) for a, b in legs)


class DaemonTest(unittest.TestCase):
    """With OPTIONS set, the tests of a class share `self.daemon`."""

    OPTIONS = None

    @classmethod
    def setUpClass(cls):
        if cls.OPTIONS is not None:
            cls.daemon = Daemon(*cls.OPTIONS)
            cls.addClassCleanup(cls.daemon.stop)

    def start(self, *options, **settings):
        daemon = Daemon(*options, **settings)
        self.addCleanup(daemon.stop)
        return daemon

    def temporary_path(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Path(folder.name) / "file"

    def write(self, content):
        path = self.temporary_path()
        path.write_bytes(content)
        return path

    def listen_as_systemd(self):
        """Returns the socket, and the variables that lead a daemon to it."""
        systemd = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.addCleanup(systemd.close)
        systemd.settimeout(PATIENCE)
        systemd.bind(str(self.temporary_path()))
        return systemd, {"NOTIFY_SOCKET": systemd.getsockname(), "WATCHDOG_USEC": "300000"}

    def assert_close(self, actual, expected, tolerance=1e-9):
        self.assertLessEqual(abs(actual - expected), tolerance * expected, actual)

    def assert_tour(self, problem, answer, closed=True):
        stops = next(v for k, v in problem.items() if k in STOP_FIELDS)
        self.assertEqual(sorted(answer["tour"]), list(range(len(stops))))
        length = tour_length(problem, answer["tour"], closed)
        self.assert_close(answer["length"], length)

    def assert_error(self, reply, status, code, *mentions):
        self.assertEqual(reply.status, status, reply.text[:1000])
        self.assertEqual((reply.json["status"], reply.json["code"]), (status, code))
        for words in mentions:
            self.assertIn(words, reply.json["detail"])
