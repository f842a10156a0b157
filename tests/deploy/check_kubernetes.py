"""The manifests, before a real kube-apiserver on loopback. No node runs them."""

import json
import secrets

from contract import ROOT
from harness import SQUARE, wait_until
from outside import OutsideTest, attempt, free_port, run

NAMESPACE = {
    "apiVersion": "v1",
    "kind": "Namespace",
    "metadata": {"name": "routing", "labels": {"pod-security.kubernetes.io/enforce": "restricted"}},
}


class Manifests(OutsideTest):
    TOOLS = ("etcd", "kube-apiserver", "kubectl", "openssl")

    def setUp(self):
        super().setUp()
        port, token = free_port(), secrets.token_hex()
        certificate, key = self.make_certificate()
        (self.folder / "tokens").write_text(f"{token},admin,1,system:masters\n")
        server = self.serve(
            port,
            "kube-apiserver",
            f"--etcd-servers={self.start_etcd()}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={port}",
            f"--tls-cert-file={certificate}",
            f"--tls-private-key-file={key}",
            f"--token-auth-file={self.folder}/tokens",
            "--service-account-issuer=https://127.0.0.1",
            f"--service-account-key-file={certificate}",
            f"--service-account-signing-key-file={key}",
            "--service-cluster-ip-range=192.0.2.0/24",
            # No controller runs, to make accounts or endpoints.
            "--disable-admission-plugins=ServiceAccount",
            "--endpoint-reconciler-type=none",
        )
        self.kubectl = (
            "kubectl",
            "--kubeconfig=/dev/null",  # so that it can reach no other cluster
            f"--server=https://127.0.0.1:{port}",
            f"--certificate-authority={certificate}",
            f"--token={token}",
            f"--cache-dir={self.folder}/cache",
            "--namespace=routing",
            "--warnings-as-errors",
        )
        server.wait_until(lambda: attempt(*self.kubectl, "get", "--raw=/readyz").returncode == 0)
        self.assertEqual(self.create(NAMESPACE).stderr, "")

    def start_etcd(self):
        port = free_port()
        url, peer = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{free_port()}"
        urls = (f"--listen-client-urls={url}", f"--advertise-client-urls={url}")
        peers = (f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}")
        cluster = f"--initial-cluster=default={peer}"
        self.serve(port, "etcd", f"--data-dir={self.folder}/etcd", *urls, *peers, cluster)
        return url

    def create(self, manifest):
        return attempt(*self.kubectl, "create", "-f-", input=json.dumps(manifest))

    def get(self, *what):
        return json.loads(run(*self.kubectl, "get", "-ojson", *what))

    def create_pod(self, name, template):
        metadata = template["metadata"] | {"name": name}
        return self.create(template | {"apiVersion": "v1", "kind": "Pod", "metadata": metadata})

    def assert_selected(self, name, labels):
        selector = ",".join(f"{key}={value}" for key, value in labels.items())
        pods = self.get("pods", "--selector", selector)["items"]
        self.assertIn(name, [pod["metadata"]["name"] for pod in pods])

    def check_overlay(self, name, image, gpus):
        run(*self.kubectl, "apply", "--validate=strict", "-k", ROOT / "deploy/kubernetes" / name)
        template = self.get("deployment/tourd")["spec"]["template"]
        self.assertEqual(self.create_pod(name, template).stderr, "")
        self.assert_selected(name, self.get("service/tourd")["spec"]["selector"])
        self.assert_selected(name, self.get("pdb/tourd")["spec"]["selector"]["matchLabels"])

        (container,) = template["spec"]["containers"]
        self.assertEqual(container["image"], image)
        self.assertEqual(container["resources"]["limits"].get("nvidia.com/gpu"), gpus)
        self.assertIs(template["spec"]["enableServiceLinks"], False)
        self.check_against_the_daemon(container)

        del container["securityContext"]
        self.assertIn("violates PodSecurity", self.create_pod("lax", template).stderr)

    def check_against_the_daemon(self, container):
        daemon = self.start(variables={v["name"]: v["value"] for v in container["env"]})
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            self.assertEqual(daemon.get(container[probe]["httpGet"]["path"]).status, 200)
        (metric,) = self.get("hpa/tourd")["spec"]["metrics"]
        self.assertIn(metric["pods"]["metric"]["name"], daemon.metrics())
        daemon.process.terminate()
        wait_until(lambda: daemon.get("/health/ready").status == 503)
        self.assert_square(daemon.solve(SQUARE))  # during the drain delay
        daemon.await_exit()

    def test_both_overlays_are_admitted_as_restricted(self):
        self.check_overlay("cpu", "tourd:cpu", None)
        self.check_overlay("gpu", "tourd:cuda", "1")
