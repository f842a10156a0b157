"""Runs the real tour-train on small models."""

import csv
import json
import os
import random
import resource
import signal
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

TRAIN = os.environ.get("TEST_TRAIN", str(Path(__file__).parents[2] / "build/tour-train"))
SMALL = ("--dim=32", "--layers=1", "--sizes=9,12", "--validation-size=8", "--batch=4")


def header(path):
    data = path.read_bytes()
    return json.loads(data[8 : 8 + struct.unpack_from("<Q", data)[0]])


def instances(count, n, seed=0, scale=1.0):
    draw = random.Random(seed)
    return [" ".join(str(scale * draw.random()) for _ in range(2 * n)) for _ in range(count)]


class TrainerTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def command(self, name, *options):
        return [TRAIN, "--backend=cpu", f"--out={name}.safetensors", *options]

    def train(self, name, *options, status=0, **keywords):
        result = subprocess.run(
            self.command(name, *options),
            cwd=self.folder,
            capture_output=True,
            text=True,
            **keywords,
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stderr

    def weights(self, name):
        return self.folder / f"{name}.safetensors"

    def saved_step(self, name):
        path = self.folder / f"{name}.checkpoint/weights.safetensors"
        return int(header(path)["__metadata__"]["step"]) if path.exists() else -1

    def curve(self, name, column):
        with (self.folder / f"{name}.curve.csv").open() as file:
            return [float(row[column]) for row in csv.DictReader(file)]

    def interrupt(self, name, number, *options):
        """Sends the signal once the run has saved some progress."""
        command = self.command(name, "--checkpoint-every=0", *options)
        before = max(self.saved_step(name), 0)
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL) as process:
            while self.saved_step(name) <= before and process.poll() is None:
                time.sleep(0.002)
            process.send_signal(number)
        return process.returncode

    def test_training_lowers_the_gap(self):
        model = ("--dim=32", "--layers=2", "--sizes=20", "--validation-size=30", "--batch=6")
        model += ("--distance-bias=off", "--distributions=uniform", "--reuse=1")
        self.train("untrained", *model, "--steps=1", "--learning-rate=0")
        log = self.train("trained", *model, "--steps=200", "--learning-rate=0.005")
        before, after = (self.curve(name, "gap_percent")[-1] for name in ("untrained", "trained"))
        self.assertLess(after, 10)
        self.assertLess(after, before / 4)
        self.assertRegex(log, r"step 200/200  loss [\d.]+  \d+ views/s  gap [\d.]+%  0:00:00 left")
        self.assertEqual(self.curve("trained", "views")[-1], 1200)
        picture = ElementTree.parse(self.folder / "trained.curve.svg").getroot()
        self.assertIn("1200 views", "".join(picture.itertext()))

    def test_a_run_that_is_stopped_in_any_way_ends_as_a_whole_one(self):
        recipe = (*SMALL, "--steps=300")
        self.train("whole", *recipe, "--threads=1")
        self.assertEqual(self.interrupt("parts", signal.SIGKILL, *recipe), -signal.SIGKILL)
        self.assertEqual(self.interrupt("parts", signal.SIGINT, "--resume"), 130)
        self.assertIn("--resume", self.train("parts", "--resume", "--stop-after=0.000001"))
        self.assertFalse(self.weights("parts").exists())
        self.train("parts", *recipe, "--resume", "--threads=3")
        self.assertEqual(self.weights("parts").read_bytes(), self.weights("whole").read_bytes())
        self.assertEqual(self.curve("parts", "loss"), self.curve("whole", "loss"))
        self.assertEqual(len(list((self.folder / "parts.checkpoint").iterdir())), 3)

    def test_minutes_only_choose_the_steps(self):
        self.train("timed", *SMALL, "--minutes=0.005")
        steps = header(self.weights("timed"))["__metadata__"]["steps"]
        self.train("counted", *SMALL, f"--steps={steps}")
        self.assertEqual(self.weights("timed").read_bytes(), self.weights("counted").read_bytes())

    def test_an_unfinished_run_is_not_lost(self):
        self.train("run", *SMALL, "--steps=5", "--stop-after=0.000001")
        self.assertIn("at step 1 of 5", self.train("run", *SMALL, "--steps=5", status=2))
        self.assertIn("began with 4", self.train("run", "--resume", "--batch=8", status=2))
        self.assertIn("no checkpoint", self.train("other", "--resume", status=2))

    def test_a_damaged_checkpoint_is_refused(self):
        self.train("run", *SMALL, "--steps=5", "--stop-after=0.000001")
        folder = self.folder / "run.checkpoint"
        path = folder / "moment2-1.safetensors"
        sound = path.read_bytes()
        for damaged, words in [
            (sound[:-4] + struct.pack("<f", float("nan")), "tensor moment has nan"),
            (sound[:-4] + struct.pack("<f", -1), "tensor moment has -1"),
            (sound.replace(b"F32", b"I32", 1), "numbers of type F32"),
        ]:
            path.write_bytes(damaged)
            self.assertIn(words, self.train("run", "--resume", status=2))

        path.write_bytes(sound)
        for moment in ("moment1", "moment2"):
            (folder / f"{moment}-1.safetensors").rename(folder / f"{moment}-5.safetensors")
        weights = folder / "weights.safetensors"
        weights.write_bytes(weights.read_bytes().replace(b'"step":"1"', b'"step":"5"'))
        self.assertIn("tensor curve should have 10", self.train("run", "--resume", status=2))

    def test_a_run_overwrites_neither_its_data_nor_another_run(self):
        self.weights("data").write_text("\n".join(instances(3, 9)))
        log = self.train("data", *SMALL, "--steps=1", "--data=./data.safetensors", status=2)
        self.assertIn("overwrite the --data", log)

        command = self.command("run", *SMALL, "--steps=1000000")
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE) as first:
            try:
                first.stderr.readline()
                self.assertIn("another run", self.train("run", "--resume", status=2))
            finally:
                first.kill()

    def test_a_full_disk_leaves_the_last_checkpoint(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (10000, 10000))

        self.train("run", *SMALL, "--steps=5", "--stop-after=0.000001")
        log = self.train("run", "--resume", status=1, preexec_fn=limit_files)
        self.assertIn("cannot write run.checkpoint/", log)
        self.assertIn("holds step 1 of 5", log)
        self.train("run", "--resume")
        self.train("whole", *SMALL, "--steps=5")
        self.assertEqual(self.weights("run").read_bytes(), self.weights("whole").read_bytes())

    def test_divergence_leaves_the_last_checkpoint(self):
        options = (*SMALL, "--steps=100", "--learning-rate=1e9", "--checkpoint-every=0")
        log = self.train("run", *options, status=1)
        self.assertIn("not finite", log)
        self.assertIn("--from run.checkpoint/weights.safetensors", log)
        self.assertNotIn("--resume", log)
        self.assertFalse(self.weights("run").exists())
        saved = "--from=run.checkpoint/weights.safetensors"
        self.assertNotIn("tensor", self.train("next", saved, "--steps=1", "--data=none", status=1))

    def test_the_papers_recipe_and_ablations(self):
        small = ("--dim=32", "--layers=1", "--validation-size=8", "--batch=2", "--steps=2")
        self.train("paper", "--recipe=paper", *small)
        paper = header(self.weights("paper"))
        self.assertEqual(paper["__metadata__"]["sizes"], "69,83,100,120,144")
        self.assertEqual(paper["__metadata__"]["views"], "8")
        self.assertNotIn("decoder.distance_bias", paper)

        ablations = ("--local-encoder=off", "--graph-update=off", "--training-set=u")
        self.train("less", *ablations, *small)
        less = header(self.weights("less"))
        self.assertEqual(less["__metadata__"]["distributions"], "uniform")
        missing = " ".join(set(paper) - set(less))
        self.assertIn("W_subg_mean", missing)
        self.assertIn("Wq_local", missing)

    def test_fine_tuning_on_own_instances(self):
        self.train("base", *SMALL, "--steps=3")
        lines = instances(6, 15, scale=1e6) + ["0 0 1 0 1 1 0 1 output 1 2 3 4 1"] + instances(2, 9)
        data = self.folder / "city.txt"
        data.write_text("\r\n".join(lines))
        options = ("--from=base.safetensors", "--data=city.txt", "--steps=6")
        self.train("whole", *options)
        base, tuned = (header(self.weights(name)) for name in ("base", "whole"))
        self.assertEqual(set(tuned), set(base))
        for name in ("dim", "layers", "local-encoder", "graph-update", "distance-bias"):
            self.assertNotIn(name, tuned["__metadata__"])
            option = f"--{name}={base['__metadata__'][name]}"
            self.assertIn("cannot go with --from", self.train("other", *options, option, status=2))

        self.train("parts", *options, "--stop-after=0.000001")
        data.write_text("\n".join(lines[1:]))
        self.assertIn("--data have changed", self.train("parts", "--resume", status=2))
        data.write_text("\n".join(lines))
        self.train("parts", "--resume")
        self.assertEqual(self.weights("parts").read_bytes(), self.weights("whole").read_bytes())

    def test_a_file_name_that_cannot_be_recorded_is_named(self):
        name = os.fsdecode("münchen.txt".encode("latin-1"))
        (self.folder / name).write_text("\n".join(instances(3, 9)))
        log = self.train("run", *SMALL, "--steps=1", f"--data={name}", status=2, errors="replace")
        self.assertRegex(log, 'data "m.nchen.txt": it is not UTF-8')

    def test_bad_input_is_named(self):
        (self.folder / "short.txt").write_text("\n".join(instances(3, 9) + instances(1, 3)))
        for option, words in [
            ("--sizes=50,2", "--sizes"),
            ("--distributions=atsp", "is a matrix"),
            ("--distributions=round", "round"),
            ("--dim=40", "multiple of 16"),
            ("--minutes=1", "either --minutes or --steps"),
            ("--data=short.txt", "short.txt: line 4"),
            ("--epochs=3", "--epochs"),
        ]:
            with self.subTest(option):
                self.assertIn(words, self.train("run", "--steps=1", option, status=2))
