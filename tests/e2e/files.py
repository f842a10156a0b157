"""Sends files to the daemon, and reads the files that come back."""

import csv
import io
import json
import os
import unittest
from pathlib import Path
from urllib.parse import urlencode

from contract import ROOT
from harness import DaemonTest

CSV, GEOJSON, TSPLIB = "text/csv", "application/geo+json", "text/x-tsplib"
JSON, SVG = "application/json", "image/svg+xml"

DATA = Path(os.environ.get("TEST_SHARED", ROOT.parent / "shared")) / "data"
needs_data = unittest.skipUnless(DATA.is_dir(), "no reference data")


def rows_of(text, delimiter=","):
    return list(
        csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""), delimiter=delimiter)
    )


class FileTest(DaemonTest):
    OPTIONS = ("--max-stops=10000",)
    TYPE = None

    def send(self, body, accept=JSON, kind=None, **settings):
        if not isinstance(body, (str, bytes)):
            body = json.dumps(body)
        body = body.encode() if isinstance(body, str) else body
        query = urlencode({"method": "search", "effort": "fast"} | settings)
        headers = {"Content-Type": kind or self.TYPE, "Accept": accept}
        return self.daemon.post(body, f"/solve?{query}", headers)

    def text(self, body, accept, **settings):
        reply = self.send(body, accept, **settings)
        self.assertEqual(reply.status, 200, reply.text)
        self.assertEqual(reply.headers.get_content_type(), accept)
        return reply.text

    def answer(self, body, accept=JSON, **settings):
        return json.loads(self.text(body, accept, **settings))

    def assert_refused(self, body, *mentions, **settings):
        self.assert_error(self.send(body, **settings), 400, "invalid_request", *mentions)
