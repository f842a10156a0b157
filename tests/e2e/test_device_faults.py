"""A GPU that fails, hangs or is full, played by the stand-in of tests/cuda."""

import os
import time

from contract import ROOT
from harness import SQUARE, DaemonTest, points, wait_until

STAND_IN = os.environ.get("TEST_STAND_IN", str(ROOT / "build/tests/cuda"))

HYBRID = {"coordinates": points(13), "neural": {"augmentations": 1}, "time_limit_ms": 600000}
NEURAL = HYBRID | SQUARE | {"method": "neural"}


class DeviceFaults(DaemonTest):
    def start_on_gpu(self, *options, variables=None, trouble=b""):
        self.trouble = self.write(trouble)
        stand_in = {"LD_LIBRARY_PATH": STAND_IN, "STAND_IN_TROUBLE": str(self.trouble)}
        return self.start(
            "--backend=cuda",
            "--threads=1",
            "--drain-delay-ms=600000",
            "--device-timeout-ms=600000",  # the stand-in is slow
            *options,
            variables=stand_in | (variables or {}),
        )

    def assert_searched(self, answer):
        self.assert_tour(HYBRID, answer)
        self.assertEqual((answer["method"], answer["stopped"]), ("search", "done"))
        self.assertNotIn("rollouts", answer)

    def lose_the_device(self, daemon, cause):
        with daemon.connect() as hybrid, daemon.connect() as neural, daemon.connect() as batch:
            hybrid.post(HYBRID)
            neural.post(NEURAL)
            batch.post({"problems": [HYBRID, NEURAL] * 3}, "/solve/batch")
            self.assert_searched(hybrid.reply().json)
            self.assert_error(neural.reply(), 503, "device_failed")
            results = batch.reply().json["results"]
        for answer, unsolved in zip(results[::2], results[1::2], strict=True):
            self.assert_searched(answer)
            self.assertEqual(unsolved["error"]["code"], "device_failed")
        for path in ("/health/live", "/health/ready"):
            self.assert_error(daemon.get(path), 503, "device_failed")
        metrics = daemon.metrics()
        self.assertEqual((metrics["tourd_live"], metrics["tourd_ready"]), (0, 0))
        self.assert_searched(daemon.solve(HYBRID))
        daemon.await_log("stopping")
        self.assertIn(cause, daemon.events("device_failed")[0]["message"])

    def end_the_delay(self, daemon):
        def has_ended():
            daemon.process.terminate()
            return daemon.process.poll() is not None

        wait_until(has_ended)
        daemon.await_exit(status=1)

    def test_a_fatal_error(self):
        daemon = self.start_on_gpu()
        self.assertEqual(daemon.solve(HYBRID)["method"], "hybrid")
        self.trouble.write_text("fault")
        self.lose_the_device(daemon, "cudaErrorIllegalAddress")
        self.end_the_delay(daemon)

    def test_a_hang_in_a_wait_or_in_a_launch(self):
        for trouble in ("hung waits", "hung launches"):
            daemon = self.start_on_gpu("--device-timeout-ms=300")
            self.trouble.write_text(trouble)
            self.lose_the_device(daemon, "has not responded")
            self.trouble.write_text("")  # the stuck threads go on, with the requests' memory
            time.sleep(0.2)
            self.assert_searched(daemon.solve(HYBRID))
            self.end_the_delay(daemon)

    def test_it_exits_by_itself_and_starves_the_watchdog(self):
        systemd, variables = self.listen_as_systemd()
        variables["WATCHDOG_USEC"] = "1200000"
        options = ("--device-timeout-ms=100", "--drain-delay-ms=0")
        daemon = self.start_on_gpu(*options, variables=variables)
        self.trouble.write_text("hung waits")
        with daemon.connect() as client:
            client.post(HYBRID)
            while systemd.recv(200) != b"STOPPING=1":
                pass
            self.assert_searched(client.reply().json)
        daemon.await_exit(status=1)
        systemd.setblocking(False)
        self.assertRaises(BlockingIOError, systemd.recv, 200)

    def test_a_wrong_tour_is_never_sent(self):
        daemon = self.start_on_gpu("--drain-delay-ms=0")
        self.trouble.write_text("garbled")
        self.assert_error(daemon.post(NEURAL), 500, "internal_error", "no tour")
        self.assert_searched(daemon.solve(HYBRID))
        daemon.stop()
        self.assertEqual(len(daemon.events("internal_error")), 2)

    def test_a_full_card_is_no_failed_one(self):
        daemon = self.start_on_gpu("--drain-delay-ms=0", trouble=b"crowded")
        metrics = daemon.metrics()
        used = metrics["tourd_device_memory_used_bytes"]
        self.assertTrue(0 < used < metrics["tourd_device_memory_limit_bytes"])
        self.trouble.write_text("full")
        self.assert_searched(daemon.solve(HYBRID))
        self.assert_error(daemon.post(NEURAL), 503, "out_of_memory")
        daemon.reload()
        self.assertIn("out of memory", daemon.events("reload_failed")[0]["message"])
        self.assertEqual(daemon.get("/health").status, 200)

        self.trouble.write_text("crowded")
        daemon.reload()
        self.assertEqual(len(daemon.events("reloaded")), 1)
        self.assertEqual(daemon.metrics()["tourd_device_memory_used_bytes"], used)
        self.assertEqual(daemon.solve(NEURAL)["length"], 14)
