"""The bounds on the queue, the connections and memory, and small requests among long ones."""

import re
import signal
import socket
import unittest
from contextlib import ExitStack

from harness import HELD, HOLD, SANITIZED, SQUARE, DaemonTest, encode, endless, points, wait_until

MIB = 1 << 20
SMALL = [SQUARE, HELD, {"coordinates": points(30)}]


def matrix(n):
    row = b"[" + b"1," * (n - 1) + b"1]"
    return b'{"matrix": [' + b",".join([row] * n) + b'], "effort": "none"}'


class Overload(DaemonTest):
    def crowd(self, daemon, count, body, path="/solve"):
        stack = ExitStack()
        self.addCleanup(stack.close)
        return [stack.enter_context(daemon.connect()).post(body, path) for _ in range(count)]

    def assert_serves_small_ones(self, daemon):
        for problem in SMALL:
            answer = daemon.solve(problem)
            self.assert_tour(problem, answer)
            self.assertEqual(answer["stopped"], "done")
        self.assertEqual([r["length"] for r in daemon.solve_batch([SQUARE, HELD])], [14, 14])

    def await_claims(self, daemon, condition):
        wait_until(lambda: condition(daemon.metrics()["tourd_request_memory_bytes"]))


class Queue(Overload):
    def test_a_full_queue_refuses_and_stays_healthy(self):
        daemon = self.start(HOLD, "--max-queue=2")
        with daemon.connect() as single, daemon.connect() as batch:
            single.post(HELD)
            batch.post({"problems": [HELD] * 3}, "/solve/batch")
            daemon.await_depth(2)
            self.assert_error(daemon.post(SQUARE), 503, "queue_full", "--max-queue")
            self.assertEqual(daemon.get("/health/ready").status, 200)
        daemon.await_depth(0)
        self.assertEqual(daemon.solve(SQUARE)["length"], 14)

    def test_long_requests_leave_places_and_threads_to_small_ones(self):
        rollouts = {"coordinates": points(300), "method": "neural", "time_limit_ms": 600000}
        many = {"problems": [{"coordinates": points(25)}] * 2000}
        for body, path in [
            (endless(1000), "/solve"),
            (rollouts | {"neural": {"decode": "beam"}}, "/solve"),
            (many, "/solve/batch"),
        ]:
            with self.subTest(path):
                daemon = self.start("--threads=1", "--max-queue=48", "--grace-ms=0")
                self.crowd(daemon, 44, encode(body), path)
                route = "batch" if body is many else "solve"
                refused = f'tourd_requests_total{{route="{route}",outcome="queue_full"}}'
                wait_until(lambda d=daemon, name=refused: d.metrics()[name] == 2)
                self.assert_serves_small_ones(daemon)
                self.assertEqual(daemon.metrics()["tourd_queue_depth"], 42)
                self.doCleanups()

    def test_a_long_request_that_cannot_begin_is_answered_at_its_time_limit(self):
        daemon = self.start("--threads=1")
        self.crowd(daemon, 36, endless(1000))
        daemon.await_depth(36)
        reply = daemon.post(endless(1000, time_limit_ms=5300))
        self.assert_error(reply, 503, "time_limit", "queue")

    def test_a_large_body_that_waits_to_be_read_is_answered_at_its_time_limit(self):
        daemon = self.start("--threads=1", "--grace-ms=0")
        self.crowd(daemon, 36, endless(1000))
        daemon.await_depth(36)
        reply = daemon.post(encode(SQUARE | {"time_limit_ms": 200}).ljust(50 * MIB))
        self.assert_error(reply, 503, "time_limit", "queue")


class Connections(Overload):
    def test_past_the_limit_health_answers_and_work_is_refused(self):
        by_flag = self.start("--max-connections=3")
        by_descriptors = self.start(wrapper=["prlimit", "--nofile=60"])
        self.assertEqual(len(by_descriptors.events("few_descriptors")), 1)
        for daemon in (by_flag, by_descriptors):
            limit = daemon.get("/health").json["limits"]["max_connections"]
            wait_until(lambda d=daemon: d.metrics()["tourd_connections"] == 1)
            clients = self.crowd(daemon, limit, SQUARE)
            self.assertEqual({client.reply().status for client in clients[:-1]}, {200})
            with daemon.connect():
                self.assert_error(daemon.post(SQUARE), 503, "connections_full", f"{limit} ")
                self.assertEqual(daemon.get("/health").status, 200)
            self.assertEqual(clients[0].post(SQUARE).reply().status, 200)


class Memory(Overload):
    def test_uploads_leave_room(self):
        daemon = self.start("--max-memory-mib=32")
        with daemon.connect() as stalled:
            stalled.send_head(f"Content-Length: {15 * MIB}")
            self.await_claims(daemon, lambda claimed: claimed == 15 * MIB)
            for body in (b" " * 2 * MIB, iter([b" " * MIB] * 2)):
                self.assert_error(daemon.post(body), 503, "memory_full", "--max-memory-mib")
            self.assert_serves_small_ones(daemon)
        self.await_claims(daemon, lambda claimed: claimed == 0)

    def test_what_could_never_fit_is_past_a_limit(self):
        daemon = self.start("--max-memory-mib=32")
        graph = (
            b"TYPE: HCP\nDIMENSION: 5000\nEDGE_DATA_FORMAT: EDGE_LIST\nEDGE_DATA_SECTION\n1 2\n-1\n"
        )
        for body, path, headers in [
            (b" " * 17 * MIB, "/solve", {}),
            (matrix(1000), "/solve", {}),
            (matrix(1000), "/solve/batch", {}),
            (endless(20000), "/solve", {}),
            (graph, "/solve", {"Content-Type": "text/x-tsplib"}),
        ]:
            reply = daemon.post(body, path, headers)
            self.assert_error(reply, 413, "limit_exceeded", "32 MiB", "--max-memory-mib")
        self.await_claims(daemon, lambda claimed: claimed == 0)

    def test_an_idle_daemon_never_blames_other_requests(self):
        daemon = self.start("--max-memory-mib=32")
        for path, body in [("/solve", SQUARE), ("/solve/batch", {"problems": [SQUARE]})]:
            replies = [daemon.post(encode(body).ljust(size * MIB), path) for size in range(7, 12)]
            self.assertEqual({reply.status for reply in replies}, {200, 413})
            self.assertFalse([reply.text for reply in replies if "memory_full" in reply.text])

    def test_a_full_queue_fits(self):
        daemon = self.start("--max-memory-mib=32", "--threads=2", "--max-queue=256")
        problem = {"coordinates": points(40), "effort": "fast", "time_limit_ms": 600000}
        daemon.process.send_signal(signal.SIGSTOP)
        try:
            clients = self.crowd(daemon, 256, encode(problem))
        finally:
            daemon.process.send_signal(signal.SIGCONT)
        self.assertEqual({client.reply().json.get("method") for client in clients}, {"hybrid"})
        self.await_claims(daemon, lambda claimed: claimed == 0)

    def test_rollouts_take_turns_with_memory_but_wait_for_nothing_else(self):
        daemon = self.start("--max-memory-mib=16", "--threads=1", "--grace-ms=0")
        problem = {"coordinates": points(700), "method": "neural", "time_limit_ms": 600000}
        problem["neural"] = {"augmentations": 1, "starts": 1}
        self.assertEqual({c.reply().status for c in self.crowd(daemon, 3, problem)}, {200})
        self.await_claims(daemon, lambda claimed: claimed == 0)
        with daemon.connect() as stalled:
            stalled.send_head(f"Content-Length: {7 * MIB}")
            self.await_claims(daemon, lambda claimed: claimed == 7 * MIB)
            self.assert_error(daemon.post(problem), 503, "memory_full", "--max-memory-mib")
        self.await_claims(daemon, lambda claimed: claimed == 0)

    @unittest.skipIf(SANITIZED, "it is slow, and the claims are the same")
    def test_the_most_stops_fit_a_container_of_512_mib(self):
        daemon = self.start("--max-memory-mib=307", "--threads=8")
        stops = [[i % 7, i % 11] for i in range(200000)]
        self.assertEqual(len(daemon.solve({"coordinates": stops})["tour"]), len(stops))

    @unittest.skipIf(SANITIZED, "a sanitizer keeps memory of its own")
    def test_a_search_takes_no_more_than_it_claims(self):
        small = self.start("--max-memory-mib=16", "--threads=8")
        for fields in [{"effort": "fast", "bound": True}, {"time_limit_ms": 2000}]:
            problem = {"coordinates": points(15000)} | fields
            needed = int(re.search(r"about (\d+) MiB", small.post(problem).text)[1])
            daemon = self.start("--threads=8")
            idle = daemon.resident_bytes()
            daemon.post(problem)
            self.assertLess(daemon.resident_bytes("VmHWM") - idle, needed * MIB)

    def test_searches_leave_room(self):
        daemon = self.start("--max-memory-mib=64", "--threads=1", "--grace-ms=0")
        refused = 'tourd_requests_total{route="solve",outcome="memory_full"}'
        for stops in (2000, 500):
            before = daemon.metrics()[refused]
            self.crowd(daemon, 12, endless(stops))
            wait_until(lambda before=before: daemon.metrics()[refused] > before)
            self.assertLessEqual(daemon.metrics()["tourd_request_memory_bytes"], 58 * MIB)
            self.assert_serves_small_ones(daemon)

    def test_an_unsent_reply_counts(self):
        daemon = self.start()
        with daemon.connect() as client:
            client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            client.post(SQUARE | {"ids": [letter * 4 * MIB for letter in "abcd"]})
            client.socket.recv(1)
            self.assertGreater(daemon.metrics()["tourd_request_memory_bytes"], 16 * MIB)
        self.await_claims(daemon, lambda claimed: claimed == 0)

    def test_a_batch_does_not_crowd_out_its_own_problems(self):
        daemon = self.start("--max-memory-mib=32", "--threads=2")
        problem = {"coordinates": points(6000), "effort": "fast", "time_limit_ms": 600000}
        for result in daemon.solve_batch([problem] * 4):
            self.assert_tour(problem, result)

    @unittest.skipIf(SANITIZED, "a sanitizer keeps memory of its own")
    def test_a_crowd_stays_within_the_limit_and_the_memory_goes_back(self):
        daemon = self.start("--threads=2", "--max-memory-mib=200")
        idle = daemon.resident_bytes()
        replies = [client.reply() for client in self.crowd(daemon, 12, matrix(1200))]
        self.assertEqual({r.json["code"] for r in replies} - {"memory_full"}, {"invalid_request"})
        self.assertLess(daemon.resident_bytes("VmHWM"), idle + 200 * MIB)
        wait_until(lambda: daemon.resident_bytes() < idle + 20 * MIB)
