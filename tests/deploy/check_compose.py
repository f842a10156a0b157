"""The Compose files, as Compose reads them. No engine runs them."""

import json
from pathlib import Path

from contract import ROOT
from outside import OutsideTest, run


class Compose(OutsideTest):
    TOOLS = ("docker-compose",)

    def services(self, *names):
        files = [f"--file={ROOT}/docker/{name}" for name in names]
        return json.loads(run("docker-compose", *files, "config", "--format=json"))["services"]

    def test_they_name_what_is_there(self):
        cpu, cuda = (
            self.services("compose.yaml"),
            self.services("compose.yaml", "compose.cuda.yaml"),
        )
        for services, target in ((cpu, "cpu"), (cuda, "cuda")):
            build = services["tourd"]["build"]
            self.assertEqual(build["target"], target)
            self.assertIn(
                f" AS {target}\n", Path(build["context"], build["dockerfile"]).read_text()
            )
        settings = Path(cpu["prometheus"]["volumes"][0]["source"], "prometheus.yml").read_text()
        self.assertIn(f"[tourd:{cpu['tourd']['ports'][0]['target']}]", settings)
        ports = [port for service in cpu.values() for port in service["ports"]]
        self.assertEqual({port["host_ip"] for port in ports}, {"127.0.0.1"})
