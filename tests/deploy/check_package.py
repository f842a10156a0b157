"""From a clone of the last commit to a service under a real systemd, in bare Debian 12 roots."""

import json
import shutil
from pathlib import Path

from bare import ONE_GPU, TOOLKIT, BareTest
from contract import ROOT
from harness import PATIENCE, SQUARE, points, wait_until
from outside import Background, attempt, run

INSTALL = "apt-get install -y --no-install-recommends"
EXAMPLES = "/usr/share/doc/tourd/examples"
DROP_INS = "/etc/systemd/system/tourd.service.d"


def container(root, *options):
    return ("systemd-nspawn", "--quiet", "--register=no", "--keep-unit", "-D", root, *options)


def shell(root, script, *options):
    options += ("--console=pipe", "--setenv=DEBIAN_FRONTEND=noninteractive")
    return run(*container(root, *options), "sh", "-ec", script)


class Package(BareTest):
    TOOLS = ("mmdebstrap", "systemd-nspawn", "lintian", "git", "ip", "curl")

    def start_container(self, root, *command):
        network = f"--network-namespace-path=/run/netns/{self.server}"
        return Background(*container(root, network, "--console=read-only"), *command)

    def check_serves(self, root, program):
        with self.start_container(root, "--kill-signal=SIGTERM", program) as daemon:
            daemon.wait_until(lambda: self.ask("/health", remote=False))
            self.assert_serves(remote=False)
            self.assertIsNone(self.ask("/health"), "by default it listens on loopback alone")

    def build_from_a_clone(self):
        root = self.folder / "builder"
        run("cp", "--archive", self.root, root)
        run("git", "clone", "--depth=1", ROOT.as_uri(), root / "opt/tourd")
        shell(root, "/opt/tourd/deploy/run.sh --version")
        self.check_serves(root, "/opt/tourd/deploy/run.sh")
        # Only the builder sees the toolkit: a package with the module must install without CUDA.
        toolkit = [f"--bind-ro={TOOLKIT}:/usr/local/cuda"] if TOOLKIT.exists() else []
        shell(root, f"/opt/tourd/deploy/package.sh -DCMAKE_CUDA_ARCHITECTURES={ONE_GPU}", *toolkit)
        (package,) = root.glob("opt/tourd/build-package/*.deb")
        return package

    def boot(self):
        shell(self.root, f"{INSTALL} systemd; dpkg --purge tourd")
        machine = self.enter(self.start_container(self.root, "--boot"))
        pid = machine.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children")

        def booted():
            self.inside = ("nsenter", "--all", "--target", (children.read_text() + " 0").split()[0])
            # Until it has its own root, the child would reach this machine's systemd.
            if not Path(f"/proc/{self.inside[-1]}/root/opt/tourd.deb").exists():
                return False
            state = attempt(*self.inside, "systemctl", "is-system-running").stdout
            return state.strip() in ("running", "degraded")

        machine.wait_until(booted)

    def admin(self, script):
        return run(*self.inside, "sh", "-ec", script, timeout=PATIENCE).strip()

    def state(self, name):
        return self.admin(f"systemctl show tourd --value -p {name}")

    def restart_with(self, drop_in):
        self.admin(f"mkdir -p {DROP_INS}; printf '[Service]\\n{drop_in}\\n' >{DROP_INS}/test.conf")
        self.admin("systemctl daemon-reload; systemctl restart tourd")

    def check_starts_confined(self):
        self.admin("dpkg --install /opt/tourd.deb; systemctl is-enabled tourd")
        self.assert_serves(remote=False)  # at once: the start has waited for READY
        status = self.admin(f"cat /proc/{self.state('MainPID')}/status")
        for line in (r"Uid:\t6\d{4}", r"CapBnd:\t0+\n", r"NoNewPrivs:\t1", r"Seccomp:\t2"):
            self.assertRegex(status, line)

    def check_work_and_reload(self):
        """With no error number set, a call outside the filter kills the process."""
        weights = self.root / "etc/weights.safetensors"
        shutil.copy(ROOT / "models/default.safetensors", weights)
        self.admin("echo TOURD_HOST=0.0.0.0 >>/etc/default/tourd")
        self.admin(f"echo TOURD_WEIGHTS=/etc/{weights.name} >>/etc/default/tourd")
        self.restart_with("SystemCallErrorNumber=")
        pid, model = self.state("MainPID"), self.ask("/health")["model"]

        problems = [
            {"coordinates": points(200), "method": m} for m in ("hybrid", "neural", "search")
        ]
        results = self.ask("/solve/batch", "-d", json.dumps({"problems": problems}))["results"]
        for problem, answer in zip(problems, results, strict=True):
            self.assert_tour(problem, answer)
        self.assertIsNone(self.ask("/metrics", "--fail", "--output", self.folder / "metrics"))
        self.assertIn("process_resident_memory_bytes", (self.folder / "metrics").read_text())

        shutil.copy(ROOT / "tests/data/conformance-weights.safetensors", weights)
        self.admin("systemctl reload tourd")
        wait_until(lambda: self.ask("/health")["model"] != model)
        wait_until(lambda: self.state("ActiveState") == "active")
        self.assertEqual(self.state("MainPID"), pid)
        self.admin("systemctl stop tourd")
        self.assertEqual((self.state("Result"), self.state("ExecMainStatus")), ("success", "0"))

    def check_watchdog(self):
        self.restart_with("WatchdogSec=4\\nWatchdogSignal=SIGKILL")
        self.admin("sleep 10")
        self.assertEqual(self.state("NRestarts"), "0")
        self.admin("systemctl kill --signal=SIGSTOP tourd")
        wait_until(lambda: self.admin("sleep 1") or self.state("NRestarts") == "1")
        wait_until(lambda: self.ask("/health"))

    def check_api_key(self):
        self.admin("umask 077; echo sesame >/etc/tourd.key")
        self.restart_with(
            "LoadCredential=key:/etc/tourd.key\\nEnvironment=TOURD_API_KEY_FILE=%%d/key"
        )
        self.assertEqual(self.ask("/solve", "-d", json.dumps(SQUARE))["status"], 401)
        self.assert_serves("-H", "Authorization: Bearer sesame")

    def check_gpu_drop_in_insists(self):
        self.admin(f"cp {EXAMPLES}/gpu.conf {DROP_INS}; systemctl daemon-reload")
        self.assertNotEqual(attempt(*self.inside, "systemctl", "restart", "tourd").returncode, 0)
        reason = "no NVIDIA driver" if TOOLKIT.exists() else "libtour-cuda.so"
        journal = self.admin("journalctl --sync; journalctl -u tourd")
        self.assertIn(f"the cuda back end: {reason}", journal)

    def check_purge(self):
        self.admin(f"rm -r {DROP_INS}; systemctl daemon-reload; systemctl restart tourd")
        self.admin("dpkg --purge tourd")
        self.assertIsNone(self.ask("/health"))
        self.assertEqual(self.admin("find /etc /usr -name tourd -o -name tourd.service"), "")

    def test_from_clone_to_purge(self):
        package = self.build_from_a_clone()
        run("lintian", "--fail-on=error,warning", package)
        shutil.copy(package, self.root / "opt/tourd.deb")
        shell(self.root, f"apt-get update; {INSTALL} /opt/tourd.deb")
        shell(self.root, "tour --version; tour-train --version")
        self.assertNotRegex(shell(self.root, "dpkg-query --show"), "cuda|cublas|nvidia")
        self.check_serves(self.root, "tourd")

        self.boot()
        self.check_starts_confined()
        self.check_work_and_reload()
        self.check_watchdog()
        self.check_api_key()
        self.check_gpu_drop_in_insists()
        self.check_purge()
