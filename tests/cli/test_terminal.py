"""Progress on a terminal, and Ctrl-C."""

import json
import os
import pty
import re
import select
import signal
import subprocess

from harness import PATIENCE, endless, tour_length
from program import RECTANGLE, TourTest


class Terminal(TourTest):
    def start_on_terminal(self, *arguments, with_result=False):
        self.terminal, other_end = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        self.screen = ""
        result = other_end if with_result else subprocess.PIPE
        process = self.start(*arguments, stdout=result, stderr=other_end)
        os.close(other_end)
        return process

    def await_screen(self, pattern):
        while not (found := re.search(pattern, self.screen)):
            self.assertTrue(select.select([self.terminal], [], [], PATIENCE)[0], self.screen)
            self.screen += os.read(self.terminal, 4096).decode()
        return found

    def test_ctrl_c_prints_the_best_tour_so_far(self):
        request = endless()
        self.write("long.json", json.dumps(request))
        process = self.start_on_terminal("solve", "long.json")
        shown = float(self.await_screen(r"\r *[\d.]+ s  3000 stops.* so far ([\d.]+) *\r")[1])
        process.send_signal(signal.SIGINT)
        reply = json.loads(process.communicate(timeout=PATIENCE)[0])
        self.assertEqual(process.returncode, 130)
        self.assertEqual(sorted(reply["tour"]), list(range(3000)))
        self.assertAlmostEqual(reply["length"], tour_length(request, reply["tour"]), 6)
        self.assertTrue(shown / 2 < reply["length"] <= shown + 1, (shown, reply["length"]))
        self.await_screen(r"\r\x1b\[KA round trip of 3000 stops, .*, interrupted\)\r\n$")

    def test_the_summary_stays_out_of_the_result(self):
        self.write("box.tsp", RECTANGLE)
        process = self.start_on_terminal("solve", "box.tsp")
        self.assertEqual(process.communicate(timeout=PATIENCE)[0], self.tour("solve", "box.tsp"))
        self.await_screen(r"A round trip of 4 stops, length 140 \(search, [\d.]+ s\)")

    def test_a_file_gives_no_orders_to_the_terminal(self):
        self.write("cell.csv", 'name,x,y\n"\x1b[2J\r\x9b\xe9",1,2\n')
        self.write("fault.csv", "x,y\n\x1b[2J\x9b,2\n")
        for name, shown in [("cell.csv", r'"\?\[2J\?{3}é",1,2'), ("fault.csv", r'" \[2J\?\?"')]:
            self.start_on_terminal("solve", name, with_result=True).wait(PATIENCE)
            self.await_screen(shown)
        self.assertIn("\x1b[2J", self.tour("solve", "cell.csv"))

    def test_an_interrupted_generate_leaves_the_old_file(self):
        self.write("set.txt", "old")
        arguments = ("uniform:3000", "--count=1000", "--reference=best", "-o", "set.txt")
        process = self.start_on_terminal("generate", *arguments)
        self.await_screen(r"uniform-3000, \d+ of 1000")
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(PATIENCE), 143)
        self.assertEqual((self.names(), self.read("set.txt")), (["set.txt"], "old"))

    def test_an_interrupted_eval_counts_no_search_that_it_cut(self):
        options = ("--effort=best", "--reference=none", "--time-limit-ms=600000", "--count=1")
        process = self.start_on_terminal("eval", *options, "uniform:5", "uniform:5000")
        self.await_screen("uniform-5000#1")
        process.send_signal(signal.SIGINT)
        table = process.communicate(timeout=PATIENCE)[0]
        self.assertEqual(process.returncode, 130)
        self.assertEqual([line.split()[0] for line in table.splitlines()], ["source", "uniform-5"])
