"""The network's decoders, with the shipped weights."""

import itertools

from harness import DaemonTest, points


def neural(n, seed=0, **options):
    return {"coordinates": points(n), "method": "neural", "seed": seed, "neural": options}


class Decoders(DaemonTest):
    OPTIONS = ("--threads=2",)

    def test_each_gives_the_same_tour_alone_and_in_a_batch(self):
        problems = [
            neural(30, decode=decode, polish=polish, augmentations=2, starts=2)
            for decode, polish in itertools.product(
                ("greedy", "sample", "beam"), ("none", "two_opt")
            )
        ]
        for problem, batched in zip(problems, self.daemon.solve_batch(problems), strict=True):
            alone = self.daemon.solve(problem)
            self.assert_tour(problem, alone)
            self.assertEqual(alone["tour"], batched["tour"])
            greedy = problem["neural"]["decode"] == "greedy"
            self.assertEqual(alone["rollouts"].get("width"), None if greedy else 16)

    def test_the_seed_changes_a_sample_and_polish_shortens_it(self):
        one = {"decode": "sample", "width": 1, "augmentations": 1, "starts": 1}
        first, second = (self.daemon.solve(neural(120, seed, **one)) for seed in (0, 1))
        self.assertNotEqual(first["tour"], second["tour"])
        polished = self.daemon.solve(neural(120, polish="two_opt", **one))
        self.assertLess(polished["length"], first["length"])

    def test_minutes_of_decoding_end_at_the_time_limit(self):
        for decode in ("sample", "beam"):
            problem = neural(300, decode=decode, width=1024) | {"time_limit_ms": 300}
            reply = self.daemon.post(problem)
            if reply.status != 503:  # which is right if no tour is finished yet
                self.assert_tour(problem, reply.json)
                self.assertEqual(reply.json["stopped"], "time_limit")

    def test_a_width_without_a_use_is_refused(self):
        reply = self.daemon.post(neural(9, width=4))
        self.assertEqual((reply.status, reply.json["pointer"]), (400, "/neural/width"))
