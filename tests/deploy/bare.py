"""A bare Debian 12, and a network of two hosts, for the checks that need root."""

import json
import os
from pathlib import Path

from harness import SQUARE
from outside import OutsideTest, attempt, run

SERVER_ADDRESS = "192.0.2.1"
TOOLKIT = Path("/usr/local/cuda-13.0")
ONE_GPU = "90-real"  # an architecture to build for, to save the time that all would take


class BareTest(OutsideTest):
    """`self.server` and `self.client` name two network namespaces, joined only to each other."""

    def setUp(self):
        self.assertEqual(os.geteuid(), 0, "this check needs root")
        super().setUp()
        self.root = self.folder / "root"
        run("mmdebstrap", "--variant=minbase", "bookworm", self.root)
        self.server, self.client = (f"tourd-{side}-{os.getpid()}" for side in ("server", "client"))
        for host in (self.server, self.client):
            run("ip", "netns", "add", host)
            self.addCleanup(run, "ip", "netns", "delete", host)
        ends = ("eth0", "type", "veth", "peer", "eth0", "netns", self.client)
        run("ip", "-n", self.server, "link", "add", *ends)
        for host, address in ((self.server, SERVER_ADDRESS), (self.client, "192.0.2.2")):
            run("ip", "-n", host, "address", "add", f"{address}/24", "dev", "eth0")
            for link in ("lo", "eth0"):
                run("ip", "-n", host, "link", "set", link, "up")

    def on(self, host):
        """What goes before a command, to run it on that host."""
        return ("nsenter", f"--net=/run/netns/{host}")

    def ask(self, path, *options, remote=True):
        """The daemon's JSON reply, or None. It is asked from the other host, or from its own."""
        host, address = (self.client, SERVER_ADDRESS) if remote else (self.server, "127.0.0.1")
        curl = ("curl", "--silent", "--noproxy", "*", "--max-time", "60", *options)
        reply = attempt(*self.on(host), *curl, f"http://{address}:8080{path}").stdout
        return json.loads(reply) if reply else None

    def assert_serves(self, *options, remote=True):
        self.assert_square(self.ask("/solve", "-d", json.dumps(SQUARE), *options, remote=remote))
