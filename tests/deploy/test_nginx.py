"""The nginx example, in a real nginx before two replicas."""

import collections
import http.client
import json
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor

from contract import ROOT
from harness import HELD, HOLD, PATIENCE, SQUARE, Reply, encode, points, wait_until
from outside import OutsideTest, free_port, rewritten

NAME = "tourd.example.com"
CLIENTS = 8
MOST_REQUESTS = 5000  # of each client


class Proxy(OutsideTest):
    TOOLS = ("nginx", "openssl")

    def setUp(self):
        super().setUp()
        self.replicas = [self.start_replica(0) for _ in range(2)]
        self.port = free_port()
        certificate, key = self.make_certificate()
        self.tls = ssl.create_default_context(cafile=certificate)
        site = rewritten(
            ROOT / "deploy/nginx/tourd.conf",
            {
                ":8081 ": f":{self.replicas[0].port} ",
                ":8082 ": f":{self.replicas[1].port} ",
                "listen 443": f"listen 127.0.0.1:{self.port}",
                "/etc/ssl/certs/tourd.pem": certificate,
                "/etc/ssl/private/tourd.key": key,
            },
        )
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        self.folder.chmod(0o711)  # nginx's worker is nobody
        (self.folder / "nginx.conf").write_text(
            "daemon off; pid nginx.pid; events {} http {"
            f"log_format tries $upstream_status; access_log tries.log tries; {folders} {site} }}"
        )
        self.serve(self.port, "nginx", "-p", self.folder, "-e", "stderr", "-c", "nginx.conf")

    def start_replica(self, port, *options):
        return self.start(f"--port={port}", "--threads=1", "--log-requests=none", *options)

    def connect(self):
        connection = http.client.HTTPSConnection(
            "127.0.0.1", self.port, timeout=PATIENCE, context=self.tls
        )
        self.addCleanup(connection.close)
        return connection

    def call(self, method, path, body=None, headers=None):
        connection = self.connect()
        connection.request(method, path, encode(body), {"Host": NAME} | (headers or {}))
        return connection.getresponse()

    def keep_solving(self, seed, enough):
        problem = {"coordinates": points(20 + 10 * seed, seed), "effort": "fast"}
        connection = self.connect()
        statuses = collections.Counter()
        while not enough.is_set() and statuses.total() < MOST_REQUESTS:
            connection.request("POST", "/solve", encode(problem), {"Host": NAME})
            reply = connection.getresponse()
            body = reply.read()
            statuses[reply.status] += 1
            if reply.status == 200:
                self.assert_tour(problem, json.loads(body))
        return statuses

    def retries(self):
        return (self.folder / "tries.log").read_text().count(",")

    def restart(self, i, clients):
        """The replica stays down until a request has met it so."""
        self.replicas[i].stop()
        before = self.retries()
        wait_until(lambda: self.retries() > before or any(c.done() for c in clients))
        new = self.replicas[i] = self.start_replica(self.replicas[i].port)
        solved = 'tourd_problems_total{outcome="ok"}'
        wait_until(lambda: new.metrics()[solved] >= 30 or any(c.done() for c in clients))

    def test_a_rolling_restart_loses_no_request(self):
        enough = threading.Event()
        with ThreadPoolExecutor(CLIENTS) as threads:
            clients = [threads.submit(self.keep_solving, seed, enough) for seed in range(CLIENTS)]
            try:
                for i in (0, 1) * 3:
                    self.restart(i, clients)
            finally:
                enough.set()
        statuses = sum((client.result() for client in clients), collections.Counter())
        tries = collections.Counter((self.folder / "tries.log").read_text().splitlines())
        print(f"clients saw {dict(statuses)}; nginx saw {dict(tries)}")
        self.assertEqual(list(statuses), [200])
        self.assertGreater(len(tries), 1, "no request met a replica that was down")

    def test_a_full_replicas_refusal_goes_to_the_other(self):
        self.replicas[0].stop()
        full = self.start_replica(self.replicas[0].port, HOLD, "--max-queue=1")
        with full.connect() as occupant:
            occupant.post(HELD)
            full.await_depth(1)
            self.assertEqual(
                [self.call("POST", "/solve", SQUARE).status for _ in "1234"], [200] * 4
            )
        refused = 'tourd_requests_total{route="solve",outcome="queue_full"}'
        self.assertGreater(full.metrics()[refused], 0)

    def test_a_body_over_nginxs_own_limit_gets_through(self):
        reply = self.call("POST", "/solve", encode(SQUARE) + b" " * (3 << 20))
        self.assert_square(Reply(reply, "POST", "/solve").json)

    def test_the_page_may_solve_and_another_sites_may_not(self):
        page = self.call("GET", "/")
        self.assertEqual((page.status, page.headers.get_content_type()), (200, "text/html"))
        for origin, site, status in [
            (f"https://{NAME}", {"Sec-Fetch-Site": "same-origin"}, 200),
            (f"https://{NAME}", {}, 200),  # an older browser
            ("https://other.example", {"Sec-Fetch-Site": "cross-site"}, 403),
            ("https://other.example", {}, 403),
        ]:
            reply = self.call("POST", "/solve", SQUARE, {"Origin": origin} | site)
            self.assertEqual(reply.status, status, (origin, site))

    def test_a_request_id_is_kept_or_made(self):
        for headers, pattern in [({"X-Request-Id": "mine"}, "^mine$"), ({}, "^[0-9a-f]{32}$")]:
            reply = self.call("POST", "/solve", SQUARE, headers)
            self.assertRegex(reply.headers["X-Request-Id"], pattern)

    def test_metrics_stay_inside(self):
        self.assertEqual(self.call("GET", "/metrics").status, 404)
