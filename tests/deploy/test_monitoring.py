"""The metrics, the alerts and the dashboard, with promtool and a running Prometheus."""

import http.client
import json
import re
import shutil
import time
from pathlib import Path
from urllib.parse import urlencode

from contract import ROOT
from harness import PATIENCE, TOURD, points
from outside import OutsideTest, free_port, rewritten, run

SETTINGS = ROOT / "deploy/prometheus"
ALERTS = SETTINGS / "alerts.yml"
UNIT_TESTS = ROOT / "tests/deploy/alerts_test.yml"
DASHBOARD = ROOT / "deploy/grafana/dashboard.json"


def dashboard_queries():
    """With the variables filled in, as Grafana would."""
    text = rewritten(DASHBOARD, {"$instance": ".+", "$__rate_interval": "2m"})
    return [target["expr"] for panel in json.loads(text)["panels"] for target in panel["targets"]]


class Monitoring(OutsideTest):
    TOOLS = ("prometheus", "promtool")

    def setUp(self):
        super().setUp()
        # On the CUDA stand-in, so that a device's metrics are there too.
        stand_in = {"LD_LIBRARY_PATH": str(Path(TOURD).parent / "tests/cuda")}
        self.daemon = self.start("--backend=cuda", variables=stand_in)

    def test_promtool_passes_the_metrics_and_the_settings(self):
        run("promtool", "check", "metrics", input=self.daemon.get("/metrics").text)
        run("promtool", "check", "config", "--lint-fatal", SETTINGS / "prometheus.yml")

    def test_each_alert_fires_when_it_should(self):
        run("promtool", "test", "rules", UNIT_TESTS)
        tested = re.findall(r"alertname: (\w+)\n +exp_alerts", UNIT_TESTS.read_text())
        self.assertCountEqual(tested, re.findall(r"alert: (\w+)", ALERTS.read_text()))

    def test_the_files_name_only_real_metrics_and_outcomes(self):
        metrics = self.daemon.get("/metrics").text
        for file in (ALERTS, DASHBOARD, ROOT / "deploy/kubernetes/prometheus-adapter.yaml"):
            text = file.read_text().replace("\\", "")
            for name in re.findall(r"\b(?:tourd|process)_\w+", text):
                self.assertRegex(metrics, rf"(?m)^{name}\b", file)
            # A counter that is missing until it is 1 would hide the first fault from increase().
            for name, outcomes in re.findall(r'(\w+)\{[^}]*outcome=~?"(.*?)"', text):
                for outcome in outcomes.split("|"):
                    self.assertRegex(metrics, rf'{name}\{{.*outcome="{outcome}"', file)

    def start_prometheus(self):
        here = {"tourd:8080": f"127.0.0.1:{self.daemon.port}", "15s": "1s"}
        (self.folder / "prometheus.yml").write_text(rewritten(SETTINGS / "prometheus.yml", here))
        shutil.copy(ALERTS, self.folder)
        self.port = free_port()
        options = ("--config.file=prometheus.yml", "--storage.tsdb.path=data")
        address = f"--web.listen-address=127.0.0.1:{self.port}"
        return self.serve(self.port, "prometheus", *options, address, cwd=self.folder)

    def ask(self, what, **parameters):
        """None while Prometheus is starting."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request("GET", f"/api/v1/{what}?{urlencode(parameters)}")
            reply = connection.getresponse()
            self.assertIn(reply.status, (200, 503), parameters)
            return json.load(reply)["data"] if reply.status == 200 else None
        finally:
            connection.close()

    def has_number(self, query):
        data = self.ask("query", query=query)
        return data and any(series["value"][1] != "NaN" for series in data["result"])

    def rule_healths(self):
        return {rule["health"] for group in self.ask("rules")["groups"] for rule in group["rules"]}

    def test_prometheus_scrapes_it_and_every_panel_has_data(self):
        prometheus = self.start_prometheus()
        empty = dashboard_queries()
        deadline = time.monotonic() + PATIENCE
        while empty and time.monotonic() < deadline:
            self.daemon.solve({"coordinates": points(24), "neural": {"augmentations": 1}})
            time.sleep(0.5)
            empty = [query for query in empty if not self.has_number(query)]
        self.assertEqual(empty, [])
        prometheus.wait_until(lambda: "unknown" not in self.rule_healths())
        self.assertEqual(self.rule_healths(), {"ok"})
