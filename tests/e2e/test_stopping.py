"""Stopping and reloading under clients, and what systemd hears of them."""

import http.client
import signal
import struct
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from contract import ROOT
from harness import HELD, HOLD, PATIENCE, SQUARE, DaemonTest, encode, endless, points, wait_until


@contextmanager
def load(port, problem, keep_alive):
    """Counts the outcomes of four clients, which go on to the end or until they are refused."""
    outcomes, lock, ended = Counter(), threading.Lock(), threading.Event()
    headers = {} if keep_alive else {"Connection": "close"}

    def client():
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        outcome = 200
        while outcome == 200 and not ended.is_set():
            try:
                connection.request("POST", "/solve", encode(problem), headers)
                with connection.getresponse() as response:
                    response.read()
                    outcome = response.status
            except OSError as error:
                outcome = type(error).__name__
            with lock:
                outcomes[outcome] += 1
        connection.close()

    with ThreadPoolExecutor(4) as threads:
        clients = [threads.submit(client) for _ in range(4)]
        try:
            wait_until(lambda: outcomes[200] > 8)
            yield outcomes
        finally:
            ended.set()
    for one in clients:
        one.result()


class Stopping(DaemonTest):
    def test_what_was_accepted_is_finished(self):
        for number in (signal.SIGTERM, signal.SIGINT):
            daemon = self.start(HOLD)
            with daemon.connect() as held, daemon.connect() as late, daemon.connect():
                late.send_head(f"Content-Length: {len(encode(HELD))}")
                held.post(HELD)
                daemon.await_depth(1)
                daemon.process.send_signal(number)
                self.assertEqual(held.reply().json["stopped"], "done")

                late.socket.sendall(encode(HELD))
                reply = late.reply()
                self.assertEqual(reply.json["stopped"], "done")
                self.assertEqual(reply.headers["Connection"], "close")
                daemon.await_exit()

    def test_through_the_delay_it_serves_and_is_not_ready(self):
        daemon = self.start("--drain-delay-ms=600000")
        daemon.process.terminate()
        daemon.await_log("stopping")
        self.assert_error(daemon.get("/health/ready"), 503, "stopping")
        self.assertEqual(daemon.get("/health/live").status, 200)
        self.assertEqual(daemon.metrics()["tourd_ready"], 0)
        reply = daemon.post(SQUARE)
        self.assertEqual((reply.status, reply.headers["Connection"]), (200, "close"))

    def test_a_client_is_answered_or_refused_before_it_has_sent_anything(self):
        for keep_alive in (True, False):
            daemon = self.start()
            with load(daemon.port, SQUARE, keep_alive) as outcomes:
                daemon.stop()
                wait_until(lambda: outcomes.total() - outcomes[200] == 4)
            self.assertEqual(set(outcomes), {200, "ConnectionRefusedError"})

    def test_past_the_grace_period_searches_return_their_best(self):
        daemon = self.start("--grace-ms=700", "--threads=1")
        problem = endless()
        with daemon.connect() as single, daemon.connect() as batch:
            single.post(problem)
            batch.post({"problems": [problem] * 3}, "/solve/batch")
            daemon.await_depth(2)
            daemon.process.send_signal(signal.SIGTERM)
            *begun, waiting = [single.reply().json, *batch.reply().json["results"]]
        daemon.await_exit()
        for answer in begun:
            self.assert_tour(problem, answer)
            self.assertEqual(answer["stopped"], "time_limit")
        self.assertEqual(waiting["error"]["code"], "stopping")

    def test_a_second_signal_ends_the_wait_for_a_stalled_client(self):
        daemon = self.start("--grace-ms=600000", "--client-timeout-ms=600000")
        with daemon.connect() as stalled:
            stalled.send_head("Content-Length: 10")
            self.assertEqual(daemon.get("/health").status, 200)
            daemon.process.send_signal(signal.SIGINT)
            daemon.await_log("stopping")
            daemon.process.send_signal(signal.SIGINT)
            daemon.await_exit()


SHIPPED = next((ROOT / "models").glob("*.safetensors")).read_bytes()
NEURAL = {"coordinates": points(14), "method": "neural", "neural": {"augmentations": 1}}


def other_weights():
    """With the sign of every hundredth word changed."""
    weights = bytearray(SHIPPED)
    data = 8 + struct.unpack_from("<Q", weights)[0]
    for at in range(data + 3, len(weights), 400):
        weights[at] ^= 0x80
    return bytes(weights)


class Reloading(DaemonTest):
    def test_new_weights_take_over_and_bad_ones_do_not(self):
        weights = self.write(SHIPPED)
        daemon = self.start(f"--weights={weights}")
        problem = NEURAL | {"coordinates": points(60), "neural": {"augmentations": 1, "starts": 1}}

        def state(daemon):
            return daemon.get("/health").json["model"], daemon.solve(problem)["tour"]

        old = state(daemon)
        weights.write_bytes(other_weights())
        new = state(self.start(f"--weights={weights}"))
        self.assertTrue(old[0] != new[0] and old[1] != new[1])
        daemon.reload()
        self.assertEqual(state(daemon), new)

        for spoil in (lambda: weights.write_bytes(SHIPPED[:-5]), weights.unlink):
            spoil()
            daemon.reload()
            self.assertEqual(state(daemon), new)
        self.assertIn(str(weights), daemon.events("reload_failed")[1]["message"])
        metrics = daemon.metrics()
        self.assertEqual(metrics['tourd_reloads_total{outcome="ok"}'], 1)
        self.assertEqual(metrics['tourd_reloads_total{outcome="failed"}'], 2)
        self.assertEqual(metrics["tourd_last_reload_successful"], 0)

    def test_reloads_under_load_lose_no_request(self):
        daemon = self.start()
        with load(daemon.port, NEURAL, keep_alive=True) as outcomes:
            for _ in range(3):
                daemon.process.send_signal(signal.SIGHUP)  # so that one follows another
                daemon.reload()
        self.assertEqual(set(outcomes), {200})
        self.assertEqual(daemon.events("reload_failed"), [])

    def test_the_key_changes_with_its_file(self):
        key = self.write(b"old")
        daemon = self.start(f"--api-key-file={key}")
        for content, accepted in [(b"new", "new"), (b"", "new")]:
            key.write_bytes(content)
            daemon.reload()
            for word in ("old", "new", ""):
                reply = daemon.post(SQUARE, headers={"Authorization": f"Bearer {word}"})
                self.assertEqual(reply.status, 200 if word == accepted else 401)


class Systemd(DaemonTest):
    def test_it_hears_of_each_state(self):
        systemd, variables = self.listen_as_systemd()
        daemon = self.start(variables=variables)

        def next_state():
            while (message := systemd.recv(200).decode()) == "WATCHDOG=1":
                pass
            return message

        self.assertEqual(next_state(), "READY=1")
        self.assertEqual([systemd.recv(200) for _ in range(3)], [b"WATCHDOG=1"] * 3)
        daemon.process.send_signal(signal.SIGHUP)
        self.assertRegex(next_state(), r"^RELOADING=1\nMONOTONIC_USEC=\d+$")
        self.assertEqual(next_state(), "READY=1")
        daemon.process.terminate()
        self.assertEqual(next_state(), "STOPPING=1")
        systemd.close()
        daemon.await_exit()
