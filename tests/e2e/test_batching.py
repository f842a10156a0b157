"""Requests that share the device and the cores."""

import json
import signal
from contextlib import ExitStack

from harness import HELD, HOLD, DaemonTest, endless, points, wait_until

MIXED = [
    {"coordinates": points(n, seed=n), "method": method, "neural": {"augmentations": 2}}
    for n, method in [(5, "neural"), (11, "neural"), (17, "neural"), (23, "hybrid")]
]


class Batching(DaemonTest):
    OPTIONS = ("--threads=2",)

    def tours_alone(self, problems):
        return [self.daemon.solve(problem)["tour"] for problem in problems]

    def test_sizes_share_a_batch_and_each_gets_the_tour_it_gets_alone(self):
        daemon = self.start(HOLD)
        with ExitStack() as stack:
            clients = [stack.enter_context(daemon.connect()).post(p) for p in MIXED]
            wait_until(lambda: daemon.metrics()["tourd_waiting_views"] == 8)
            daemon.process.send_signal(signal.SIGTERM)  # which ends the wait
            answers = [client.reply().json for client in clients]
        daemon.await_exit()
        self.assertEqual([answer["batch_size"] for answer in answers], [4] * 4)
        self.assertEqual([a["tour"] for a in answers], self.tours_alone(MIXED))

    def test_batches_grow_with_load(self):
        daemon = self.start("--threads=1")
        answers = daemon.solve_at_once(MIXED * 3) + daemon.solve_batch(MIXED)
        self.assertEqual([a["tour"] for a in answers], self.tours_alone(MIXED) * 4)
        self.assertGreater(max(answer["batch_size"] for answer in answers), 1)
        metrics = daemon.metrics()
        self.assertGreaterEqual(metrics["tourd_batch_size_sum"], 16)
        self.assertLess(
            metrics['tourd_batch_size_bucket{le="1"}'],
            metrics["tourd_batch_size_count"],
        )

    def test_a_batch_that_is_not_full_goes_after_the_wait(self):
        answer = self.start("--batch-wait-us=30000").solve(HELD)
        self.assertEqual((answer["length"], answer["stopped"]), (14, "done"))

    def test_a_bad_problem_affects_no_other(self):
        bad = [
            (
                '{"coordinates": [[0, 0], [1, null]]}',
                400,
                "/problems/1/coordinates/1/1",
            ),
            ('{"matrix": [[0]], "seed": 1, "seed": 2}', 400, "/problems/3/seed"),
            ('{"coordinates": [[NaN, 0]]}', 400, "/problems/5/coordinates/0/0"),
            ('"]}"', 400, "/problems/7"),
        ]
        texts = [t for p, b in zip(MIXED, bad, strict=True) for t in (json.dumps(p), b[0])]
        body = f'\ufeff{{"problems": [{", ".join(texts)}]}}\n'.encode()
        results = self.daemon.solve(body, "/solve/batch")["results"]
        self.assertEqual([r["tour"] for r in results[::2]], self.tours_alone(MIXED))
        errors = [(r["error"]["status"], r["error"]["pointer"]) for r in results[1::2]]
        self.assertEqual(errors, [b[1:] for b in bad])

    def test_results_keep_their_order(self):
        problems = [{"coordinates": [[0, 0], [i, 0]]} for i in range(500)]
        lengths = [result["length"] for result in self.daemon.solve_batch(problems)]
        self.assertEqual(lengths, list(range(0, 1000, 2)))
        self.assertEqual(self.daemon.solve_batch([]), [])

    def test_each_problem_has_its_own_time_limit(self):
        slow = endless(time_limit_ms=500)
        daemon = self.start("--threads=1")
        results = daemon.solve_batch([slow, slow, MIXED[0] | {"time_limit_ms": 450}])
        for result in results[:2]:
            self.assert_tour(slow, result)
            self.assertEqual(result["stopped"], "time_limit")
        self.assert_tour(MIXED[0], results[2])

    def test_a_deadline_ends_the_wait_for_a_batch(self):
        daemon = self.start(HOLD)
        reply = daemon.post(HELD | {"time_limit_ms": 20})
        self.assert_error(reply, 503, "time_limit")
        hybrid = MIXED[3] | {"time_limit_ms": 20}
        answer = daemon.solve(hybrid)
        self.assert_tour(hybrid, answer)
        self.assertEqual(answer["stopped"], "time_limit")

    def test_a_small_request_does_not_wait_for_long_ones(self):
        daemon = self.start("--threads=1")
        rollouts = {
            "coordinates": points(400),
            "method": "neural",
            "time_limit_ms": 600000,
        }
        with daemon.connect() as first, daemon.connect() as second:
            first.post(endless())
            second.post(rollouts)
            daemon.await_depth(2)
            self.assertEqual(daemon.solve(HELD)["length"], 14)
            self.assertEqual(daemon.metrics()["tourd_queue_depth"], 2)
