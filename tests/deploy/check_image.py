"""Builds the images with buildah, and runs them.

Nothing is pulled. A bare Debian 12 stands in for debian:12-slim, and this machine's CUDA toolkit
for NVIDIA's image.
"""

import json
import os
import re
import signal
from pathlib import Path

from bare import ONE_GPU, TOOLKIT, BareTest
from contract import ROOT
from outside import Background, attempt, run

DOCKERFILE = ROOT / "docker/Dockerfile"


class Images(BareTest):
    TOOLS = ("buildah", "mmdebstrap", "ip", "curl")

    def setUp(self):
        super().setUp()
        storage = (f"--root={self.folder}/images", f"--runroot={self.folder}/run")
        self.buildah = ("buildah", *storage, "--storage-driver=overlay")
        self.addCleanup(attempt, "umount", "--recursive", self.folder / "images/overlay")
        self.addCleanup(run, *self.buildah, "rm", "--all")
        self.import_image("debian:12-slim", self.root, "/")

    def import_image(self, name, folder, place):
        container = run(*self.buildah, "from", "scratch").strip()
        run(*self.buildah, "add", container, folder, place)
        run(*self.buildah, "config", "--env=PATH=/usr/sbin:/usr/bin", container)
        run(*self.buildah, "commit", "--rm", container, name)

    def build(self, *options):
        """Returns the image's settings, and what goes before a command to run it there."""
        how = ("--isolation=chroot", "--format=docker", "--layers", "--pull-never")
        run(*self.buildah, "build", *how, *options, "-f", DOCKERFILE, "-t", "tourd", ROOT)
        image = json.loads(run(*self.buildah, "inspect", "--type=image", "tourd"))
        container = run(*self.buildah, "from", "--pull-never", "tourd").strip()
        enter = (*self.on(self.server), *self.buildah, "run", "--isolation=chroot")
        return image["Docker"]["config"], (*enter, "--cap-drop=all", container, "--")

    def daemon_process(self):
        processes = (Path("/proc", pid) for pid in run("ip", "netns", "pids", self.server).split())
        (daemon,) = (path for path in processes if (path / "comm").read_text() == "tourd\n")
        return daemon

    def check_cpu(self):
        settings, inside = self.build()
        health_check = (*inside, *settings["Healthcheck"]["Test"][1:])
        self.assertNotEqual(attempt(*health_check).returncode, 0)
        with Background(*inside, *settings["Entrypoint"]) as container:
            container.wait_until(lambda: self.ask("/health"))
            daemon = self.daemon_process()
            self.assertEqual(daemon.stat().st_uid, 65532)
            self.assert_serves()
            self.assert_serves("-H", "Host: tourd:8080")  # as Compose and Kubernetes name it
            run(*health_check)
            os.kill(int(daemon.name), signal.SIGTERM)
            self.assertEqual(container.process.wait(), 0)
        self.assertEqual(run(*inside, "sh", "-c", "command -v cc curl cmake || true"), "")

    def check_cuda(self):
        name = re.search(r"FROM (\S+) AS toolkit", DOCKERFILE.read_text())[1]
        self.import_image(name, TOOLKIT, TOOLKIT)
        settings, inside = self.build("--target=cuda", f"--build-arg=CUDA_ARCHITECTURES={ONE_GPU}")
        for library in ("/usr/lib/tourd/libtour-cuda.so", "/usr/lib/libcublasLt.so.13"):
            self.assertNotIn("not found", run(*inside, "ldd", library))
        # No driver is mounted, so the module opens and finds no GPU.
        refusal = attempt(*inside, *settings["Entrypoint"], timeout=120)
        self.assertEqual(refusal.returncode, 1)
        self.assertRegex(refusal.stderr, "the cuda back end: .*driver")

    def test_they_build_and_run(self):
        self.check_cpu()
        if not TOOLKIT.exists():
            self.skipTest(f"the CPU image passed; the CUDA image needs {TOOLKIT}")
        self.check_cuda()
