"""Clients that are slow or gone."""

import re
import select
import socket
import time

from harness import HELD, SQUARE, DaemonTest, encode, endless, wait_until


class Clients(DaemonTest):
    def test_work_stops_for_a_client_that_has_gone(self):
        daemon = self.start()
        for body, path in [
            (endless(), "/solve"),
            ({"problems": [endless()] * 9}, "/solve/batch"),
        ]:
            with daemon.connect() as client:
                client.post(body, path)
                daemon.await_depth(1)
            daemon.await_depth(0)
        wait_until(lambda: daemon.metrics()["tourd_clients_gone_total"] == 2)
        self.assertEqual(daemon.metrics()['tourd_requests_total{route="solve",outcome="ok"}'], 0)

    def test_a_half_closed_client_gets_its_reply(self):
        long_ids = {"ids": [letter * 2000000 for letter in "abcd"]}  # to fill the socket
        for wait_us, problems in [(5000, [HELD] * 5), (200000, [HELD, HELD | long_ids])]:
            daemon = self.start(f"--batch-wait-us={wait_us}")
            for body in map(encode, problems):
                # libmicrohttpd treats its oldest connection differently, so that is another.
                with daemon.connect(), daemon.connect() as client:
                    client.send_head(f"Content-Length: {len(body)}")
                    time.sleep(0.01)  # so that the head and the body come apart
                    client.socket.sendall(body)
                    client.socket.shutdown(socket.SHUT_WR)
                    answer = client.reply().json
                    self.assertEqual((answer["length"], answer["stopped"]), (14, "done"))

    def test_a_connection_that_ends_with_its_last_bytes_is_closed(self):
        daemon = self.start("--client-timeout-ms=600000")
        with daemon.connect() as client:
            client.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, 1)
            client.send_head("Content-Length: 10")
            client.socket.shutdown(socket.SHUT_WR)
            self.assertEqual(client.socket.recv(1), b"")

    def test_pipelined_requests_are_answered_in_order(self):
        with self.start().connect() as client:
            client.post(HELD).post(b"{").post(SQUARE)
            client.send_head("Connection: close", path="/tour")
            with client.socket.makefile("rb") as stream:
                statuses = re.findall(rb"HTTP/1.1 (\d+)", stream.read())
        self.assertEqual(statuses, [b"200", b"400", b"200", b"404"])

    def test_idle_and_slow_connections_time_out(self):
        daemon = self.start("--client-timeout-ms=100")
        head = b"POST /solve HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999\r\n"
        for beginning, drip in [
            (b"", b""),
            (head + b"A: ", b"a"),
            (head + b"\r\n", b" "),
        ]:
            with self.subTest(beginning), daemon.connect() as client:
                try:
                    client.socket.sendall(beginning)
                    for _ in range(3000):
                        if select.select([client.socket], [], [], 0.01)[0]:
                            break
                        client.socket.sendall(drip)
                    client.socket.setblocking(False)
                    self.assertEqual(client.socket.recv(1), b"")
                except ConnectionError:
                    pass  # closed with bytes on their way

    def test_the_wait_for_a_reply_does_not_count_against_the_client(self):
        daemon = self.start("--client-timeout-ms=400", "--batch-wait-us=600000")
        self.assertEqual(daemon.solve(HELD)["length"], 14)
