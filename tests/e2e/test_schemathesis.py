"""Requests drawn from the contract, good and bad, get the replies that it promises."""

import copy
import subprocess
import unittest

from contract import CONTRACT, ROOT
from harness import PATIENCE, SANITIZED, DaemonTest, encode, need


@unittest.skipIf(SANITIZED, "once is enough")
class Schemathesis(DaemonTest):
    def check(self, contract, *options):
        need("schemathesis")
        daemon = self.start("--max-time-limit-ms=2000", f"--api-key-file={self.write(b'sesame')}")
        command = ["schemathesis", f"--config-file={ROOT}/tests/e2e/schemathesis.toml", "run"]
        command += [contract, f"--url=http://127.0.0.1:{daemon.port}", *options]
        done = subprocess.run(
            [*command, "--header=Authorization: Bearer sesame"],
            cwd=self.temporary_path().parent,
            capture_output=True,
            text=True,
            timeout=4 * PATIENCE,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return daemon.log.count('"route":"solve","status":200')

    def test_the_whole_contract(self):
        self.assertGreater(self.check(ROOT / "proto/openapi.yaml"), 0)

    def test_json_problems_alone(self):
        """Few drawn query strings suit their body, so that few of the above get a tour."""
        contract = copy.deepcopy(CONTRACT)
        solve = contract["paths"]["/solve"]["post"]
        del solve["parameters"]
        bodies = solve["requestBody"]["content"]
        solve["requestBody"]["content"] = {"application/json": bodies["application/json"]}
        self.assertGreater(self.check(self.write(encode(contract)), "--include-path=/solve"), 10)
