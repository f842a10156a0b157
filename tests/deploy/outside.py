"""Runs the outside tools that the deployment files are written for."""

import contextlib
import os
import socket
import subprocess
import tempfile
from pathlib import Path

from harness import PATIENCE, SQUARE, DaemonTest, need, wait_until

os.environ["PATH"] += ":/usr/sbin:/sbin"


def attempt(*command, **options):
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    return subprocess.run(command, capture_output=True, text=True, **options)


def run(*command, **options):
    """Returns the output of a command that must succeed."""
    done = attempt(*command, **options)
    assert done.returncode == 0, f"{command}:\n{done.stdout[-4000:]}{done.stderr[-4000:]}"
    return done.stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def rewritten(path, replacements):
    """A shipped file with this machine's names in it. Each of the old ones must be there."""
    text = path.read_text()
    for old, new in replacements.items():
        assert old in text, f"{path} lacks {old}"
        text = text.replace(old, str(new))
    return text


class Background:
    """A process that ends with its `with` block."""

    def __init__(self, *command, **options):
        self.output = tempfile.TemporaryFile("a+")  # noqa: SIM115
        streams = {"stdin": subprocess.DEVNULL, "stdout": self.output, "stderr": self.output}
        self.process = subprocess.Popen(command, **streams, **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(PATIENCE)
        self.process.kill()
        self.output.close()

    def log(self):
        self.output.seek(0)
        return self.output.read()

    def wait_until(self, condition):
        def alive_and_met():
            assert self.process.poll() is None, f"{self.process.args}:\n{self.log()[-4000:]}"
            return condition()

        wait_until(alive_and_met)


class OutsideTest(DaemonTest):
    """Each test has a folder of its own, and needs the class's TOOLS."""

    TOOLS = ()

    def setUp(self):
        need(*self.TOOLS)
        self.folder = Path(self.enter(tempfile.TemporaryDirectory()))

    def enter(self, context):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        return stack.enter_context(context)

    def serve(self, port, *command, **options):
        server = self.enter(Background(*command, **options))
        server.wait_until(lambda: listening(port))
        return server

    def make_certificate(self):
        """For 127.0.0.1, signed by itself. Returns its path and its key's."""
        certificate, key = self.folder / "certificate.pem", self.folder / "key.pem"
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        names = ("-subj", "/CN=tourd", "-addext", "subjectAltName=IP:127.0.0.1")
        run(*request.split(), *names, "-out", certificate, "-keyout", key)
        return certificate, key

    def assert_square(self, answer):
        self.assert_tour(SQUARE, answer)
        self.assertEqual(answer["length"], 14)
