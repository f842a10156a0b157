"""The help, the manual pages that are made from it, and the manual."""

import re
import subprocess
from pathlib import Path

from contract import ROOT
from harness import SANITIZED
from program import TOUR, TourTest

COMMANDS = ("solve", "plot", "generate", "eval", "bench")
MACROS = {"TH", "nh", "ad", "SH", "SS", "B", "BR", "PP", "TP", "IP", "EX", "EE"}
BUILD = Path(TOUR).parent


def flags(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


class Help(TourTest):
    def test_version_and_help(self):
        self.assertRegex(self.tour("--version"), r"^tour \d+\.\d+\.\d+\n$")
        self.assertEqual(self.call(status=2).stderr, self.tour("-h"))
        for command in COMMANDS:
            text = self.tour(command, "--help")
            self.assertEqual(text, self.tour("help", command))
            self.assertLessEqual(max(map(len, text.splitlines())), 80, command)

    def test_the_examples_have_only_options_that_exist(self):
        pages = [ROOT / "README.md", ROOT / "models/README.md", *ROOT.glob("docs/*.md")]
        helps = {command: self.tour(command, "--help") for command in COMMANDS}
        text = "\n".join([*helps.values(), *(page.read_text() for page in pages)])
        for command in COMMANDS:
            known = set(re.findall(r"(?m)^  (?:-o, )?(--[a-z-]+)", helps[command]))
            examples = re.findall(rf"(?m)^ *(?:\S+/)?tour {command} ([^|#\n]*)", text)
            self.assertTrue(examples)
            self.assertEqual(flags(" ".join(examples)) - known, set(), command)

    def test_the_manual_pages_have_all_of_the_help(self):
        if SANITIZED:
            self.skipTest("this build makes no manual pages")
        for program, commands in [("tour", COMMANDS), ("tourd", ()), ("tour-train", ())]:
            page = (BUILD / f"man/{program}.1").read_text()
            macros = set(re.findall(r"(?m)^[.'](\S*)", page))
            self.assertLessEqual(macros, MACROS)
            page = page.replace("\\-", "-").replace("\\&", "").replace("\\(aq", "'")
            page = " ".join(re.sub(r'(?m)^\.\w+( "" 4)?', "", page).lower().split())
            for command in [(), *zip(commands)]:
                text = subprocess.check_output([BUILD / program, *command, "--help"], text=True)
                for line in text.removeprefix("Usage:").lower().splitlines():
                    self.assertIn(" ".join(line.split()).rstrip(":"), page)
