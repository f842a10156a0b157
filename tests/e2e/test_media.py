"""How files, Accept and the query string reach the readers and writers."""

import re

from contract import CONTRACT, ROOT, resolve
from harness import SQUARE, DaemonTest

ROWS = "name,east,north\nA,0,0\nB,3,4\nÇ,3,0\nD,0,4\n"
CSV = {"Content-Type": "text/csv"}


class Media(DaemonTest):
    OPTIONS = ()

    def test_a_file_in_and_out_with_the_answer_in_headers(self):
        headers = {"Content-Type": "text/csv; charset=latin1", "Accept": "text/csv"}
        path = "/solve?x=east&y=north&start_id=%C3%87&bound&&metric=manhattan"
        reply = self.daemon.post(ROWS.encode("latin1"), path, headers)
        self.assertEqual(reply.headers["Content-Type"], "text/csv; charset=utf-8")
        self.assertEqual(re.findall(r"\b[ABÇD]\b", reply.text), list("ÇADB"))
        described = {k: v for k, v in reply.headers.items() if k.startswith(("Tour-", "Vary"))}
        self.assert_close(float(described.pop("Tour-Lower-Bound")), 14)
        self.assertEqual(
            described,
            {"Tour-Length": "14.0", "Tour-Metric": "manhattan"}
            | {"Tour-Method": "search", "Tour-Stopped": "done", "Vary": "Accept"},
        )

    def test_every_type_in_the_contract_can_be_asked_for(self):
        places = {"locations": [{"lat": 1, "lon": 2}, {"lat": 2, "lon": 2}]}
        for media in CONTRACT["paths"]["/solve"]["post"]["responses"]["200"]["content"]:
            reply = self.daemon.post(places, headers={"Accept": media})
            self.assertEqual(reply.headers.get_content_type(), media)
            self.assertEqual(reply.headers["X-Content-Type-Options"], "nosniff")
            self.assertNotIn("Tour-Lower-Bound", reply.headers)

    def test_a_picture_can_run_no_script(self):
        reply = self.daemon.post(SQUARE, headers={"Accept": "image/svg+xml"})
        self.assertRegex(reply.headers["Content-Security-Policy"], "default-src 'none'.*sandbox")

    def test_errors_stay_json(self):
        reply = self.daemon.post(ROWS.encode(), headers=CSV | {"Accept": "image/svg+xml"})
        self.assert_error(reply, 400, "invalid_request")

    def test_wrong_queries(self):
        for query, words in [
            ("sede=1", "sede"),
            ("&".join(["seed=1"] * 99), "repeated"),
            ("start_id=a%00b", "NUL"),
            ("start=4", "0 to 3"),
        ]:
            reply = self.daemon.post(SQUARE, f"/solve?{query}")
            self.assert_error(reply, 400, "invalid_request", words)

    def test_the_contract_has_the_parameters_that_the_daemon_takes(self):
        parameters = map(resolve, CONTRACT["paths"]["/solve"]["post"]["parameters"])
        documented = {p["name"] for p in parameters if p["in"] == "query"}
        for name in documented:
            detail = self.daemon.post(SQUARE, f"/solve?{name}=1&{name}=1").json["detail"]
            self.assertRegex(detail, "repeated|does not apply", name)
        source = (ROOT / "proto/settings.h").read_text()
        self.assertEqual(len(documented), int(re.search(r"KIND_COUNT = (\d+)", source)[1]))

    def test_a_batch_is_json_alone(self):
        path, batch = "/solve/batch", {"problems": [SQUARE, SQUARE]}
        reply = self.daemon.post(ROWS.encode(), path, CSV)
        self.assert_error(reply, 415, "unsupported_media_type", "/solve")
        reply = self.daemon.post(batch, path, {"Accept": "text/csv"})
        self.assert_error(reply, 406, "not_acceptable", "/solve")
        reply = self.daemon.post(batch, f"{path}?start=2")
        self.assert_error(reply, 400, "invalid_request", "query")
