"""Options, health and metrics."""

import os
import re

from contract import CONTRACT, ROOT, TEXT
from harness import HELD, SQUARE, DaemonTest, run


class Operations(DaemonTest):
    def test_help_version_and_manual_agree(self):
        self.assertEqual(run("--version").stdout, f"tourd {CONTRACT['info']['version']}\n")
        manual = (ROOT / "docs/operations.md").read_text()
        table = "".join(re.findall(r"^\| `--.*", manual, re.MULTILINE))
        flags = [set(re.findall(r"--[a-z][a-z-]+", t)) for t in (run("--help").stdout, table)]
        self.assertEqual(flags[0], flags[1] | {"--help", "--version"})

    def test_health_gives_the_defaults(self):
        daemon = self.start()
        health = daemon.get("/health").json
        self.assertEqual(daemon.get("/health/ready").json, health)
        self.assertLessEqual(health["threads"], len(os.sched_getaffinity(0)))
        limits = list(health["limits"].values())
        self.assertEqual(limits[:5], [1024, 64 << 20, 200000, 10000, 600000])
        installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        self.assertLessEqual(health["limits"]["max_memory_mib"] << 20, 0.6 * installed)
        self.assertEqual(daemon.call("HEAD", "/health/live").status, 200)
        self.assertEqual(daemon.get("/openapi.yaml").text, TEXT)

    def test_a_flag_wins_over_its_variable(self):
        variables = {
            "TOURD_MAX_STOPS": "7",
            "TOURD_MAX_BODY": "2M",
            "TOURD_MAX_QUEUE": "",
            "TOURD_PORT": "tcp://127.0.0.1:1",
        }
        daemon = self.start("--max-stops", "9", variables=variables)
        limits = list(daemon.get("/health").json["limits"].values())
        self.assertEqual(limits[:3], [1024, 2 << 20, 9])

    def test_a_bad_start_says_why(self):
        taken = self.start().port
        for arguments, variables, status, words in [
            (["--prot", "1"], {}, 2, "--prot"),
            (["--threads"], {}, 2, "--threads needs a value"),
            (["--port", "65536"], {}, 2, "65535"),
            (["--max-body", "1TiB"], {}, 2, "1TiB"),
            (["--backend", "cpu|cuda"], {}, 2, "auto|cpu|cuda"),
            (["--check-health", "--port=none"], {}, 1, "none"),
            ([], {"TOURD_THREADS": "0"}, 2, "TOURD_THREADS"),
            (["--backend=cpu", f"--port={taken}"], {}, 1, "in use"),
            ([f"--weights={self.write(b'damaged')}"], {}, 1, "/file"),
            (["--api-key-file", self.write(b"\n")], {}, 1, "API key"),
            (["--api-key-file", self.write(b"one\ntwo")], {}, 1, "one word"),
            (["--backend=cuda"], {"CUDA_VISIBLE_DEVICES": "-1"}, 1, "cuda"),
        ]:
            with self.subTest(arguments):
                result = run(*arguments, variables=variables)
                self.assertEqual(result.returncode, status, result.stderr)
                self.assertIn(words.lower(), result.stderr.lower())

    def test_auto_says_why_it_takes_the_cpu(self):
        daemon = self.start("--backend=auto", variables={"CUDA_VISIBLE_DEVICES": "-1"})
        self.assertRegex(daemon.log, r"using the CPU: \w")
        self.assertEqual(daemon.get("/health").json["backend"], "cpu")

    def test_check_health(self):
        daemon = self.start("--drain-delay-ms=600000")
        port = f"--port={daemon.port}"
        for host in ("127.0.0.1", "localhost", "0.0.0.0", "::"):
            result = run("--check-health", port, f"--host={host}", "--weights=/no/model")
            self.assertEqual((result.returncode, result.stderr), (0, ""), host)
        daemon.process.terminate()
        daemon.await_log("stopping")
        result = run("--check-health", port)
        self.assertEqual(result.returncode, 1)
        self.assertIn("503", result.stderr)
        daemon.stop()
        result = run("--check-health", port)
        self.assertEqual(result.returncode, 1)
        self.assertIn("refused", result.stderr)

    def test_metrics(self):
        daemon = self.start()
        daemon.solve(SQUARE)
        daemon.solve_batch([HELD, SQUARE, {}])
        daemon.post(b"{")
        daemon.get("/nowhere")
        metrics = daemon.metrics()
        model = daemon.get("/health").json["model"]
        expected = {
            'tourd_requests_total{route="solve",outcome="ok"}': 1,
            'tourd_requests_total{route="solve",outcome="invalid_request"}': 1,
            'tourd_requests_total{route="solve",outcome="queue_full"}': 0,
            'tourd_requests_total{route="batch",outcome="ok"}': 1,
            'tourd_requests_total{route="other",outcome="not_found"}': 1,
            'tourd_problems_total{outcome="ok"}': 3,
            'tourd_problems_total{outcome="invalid_request"}': 2,
            "tourd_queue_duration_seconds_count": 3,
            "tourd_rollout_duration_seconds_count": 1,
            "tourd_search_duration_seconds_count": 2,
            'tourd_total_duration_seconds_bucket{le="300"}': 3,
            'tourd_batch_size_bucket{le="+Inf"}': 1,
            "tourd_queue_depth": 0,
            "tourd_ready": 1,
            "tourd_live": 1,
            "tourd_last_reload_successful": 1,
            f'tourd_model_info{{model="{model}"}}': 1,
        }
        self.assertEqual({name: metrics.get(name) for name in expected}, expected)
        manual = (ROOT / "docs/operations.md").read_text()
        for name in re.findall(r"# TYPE (\S+)", daemon.get("/metrics").text):
            self.assertIn(f"`{name}`", manual)
