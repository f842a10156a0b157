"""The manual's examples are run, its links lead somewhere, and its fields are the contract's.

In a `console` block each `$` line is run, and must print what follows it, if anything does.
`$ cat FILE` makes the file. A `python` or `js` block must print its last line's comment.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from contract import ROOT, SCHEMAS
from harness import PATIENCE, SQUARE, TOURD, DaemonTest, need

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*.md")]
COMMAND = re.compile(r"^\$ ((?:[^\n'\\]|'[^']*'|\\.)*)\n(.*?)(?=^\$ |\Z)", re.DOTALL | re.MULTILINE)
VARYING = re.compile("timing_ms|batch_size|device|model|threads|max_connections|max_memory_mib")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def steady(value):
    """Without what differs from run to run, or in the last digits from machine to machine."""
    if isinstance(value, dict):
        return {k: None if VARYING.fullmatch(k) else steady(v) for k, v in value.items()}
    if isinstance(value, list):
        return list(map(steady, value))
    return round(value, 4) if isinstance(value, float) else value


def comparable(output):
    return steady(json.loads(output)) if output.startswith("{") else output.strip()


class Docs(DaemonTest):
    OPTIONS = ()

    def output(self, program, script, folder):
        done = subprocess.run(
            [*program, script.replace("localhost:8080", f"localhost:{self.daemon.port}")],
            cwd=folder,
            env=os.environ | {"PATH": f"{Path(TOURD).parent}:{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def check_command(self, command, shown, folder):
        if made := re.fullmatch(r"cat (\S+)", command):
            Path(folder, made[1]).write_text(shown)
            return
        need(*re.findall(r"\b(?:curl|jq)\b", command))
        output = self.output(["bash", "-o", "pipefail", "-c"], command, folder)
        if shown:
            self.assertEqual(comparable(output), comparable(shown))
        else:
            self.assertNotIn('"detail"', output)

    def test_commands(self):
        self.assertTrue(blocks(ROOT / "README.md", "console"))
        for page in PAGES:
            with tempfile.TemporaryDirectory() as folder:
                for block in blocks(page, "console"):
                    self.assertRegex(block, COMMAND)
                    for command, shown in COMMAND.findall(block):
                        with self.subTest(command, page=page.name):
                            self.check_command(command, shown, folder)

    def test_programs(self):
        runners = {"python": [sys.executable, "-c"], "js": ["node", "--input-type=module", "-e"]}
        for language, runner in runners.items():
            scripts = [script for page in PAGES for script in blocks(page, language)]
            self.assertTrue(scripts)
            for script in scripts:
                with self.subTest(script):
                    need(runner[0])
                    shown = re.search(r"(?:#|//) (.*\n)\Z", script)[1]
                    self.assertEqual(self.output(runner, script, None), shown)

    def test_links(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_daemon_takes_the_contracts_fields(self):
        place = {"lat": 0, "lon": 0, "?": 0}
        for schema, problem in [
            ("Problem", {"?": 0}),
            ("Neural", SQUARE | {"neural": {"?": 0}}),
            ("Location", {"locations": [place]}),
        ]:
            listed = self.daemon.post(problem).json["detail"].split("the fields are ")[1]
            fields = set(re.split(", | and ", listed))
            self.assertEqual(fields, set(SCHEMAS[schema]["properties"]))

    def test_the_manual_has_every_field_and_code(self):
        manual = (ROOT / "docs/api.md").read_text()
        names = list(SCHEMAS["Error"]["properties"]["code"]["enum"])
        for schema in ("Problem", "Neural", "Answer", "Error"):
            names += SCHEMAS[schema]["properties"]
        self.assertEqual([name for name in names if f"`{name}`" not in manual], [])
