"""A typed client, generated from the contract, against the daemon."""

import json
import shutil
from pathlib import Path

from contract import ROOT
from outside import OutsideTest, run

GENERATOR = "openapi-python-client"
PROGRAM = """
import json, sys
from tourd import Client
from tourd.api.default import solve, solve_batch
from tourd.models import Batch, Location, Problem, ProblemEffort

client = Client(sys.argv[1], httpx_args={"trust_env": False})
square = Problem(coordinates=[[0, 0], [3, 4], [3, 0], [0, 4]], effort=ProblemEffort.FAST)
one_way = Problem(matrix=[[0, None, 1], [2, 0, 9], [9, 3, 0]])
places = Problem(locations=[Location(lat=0, lon=0, id="a"), Location(lat=0, lon=1, id="b")])
replies = [
    solve.sync(client=client, body=square),
    *solve_batch.sync(client=client, body=Batch([one_way, places])).results,
    solve.sync(client=client, body=Problem()),
]
print(json.dumps([[type(reply).__name__, reply.to_dict()] for reply in replies]))
"""


class GeneratedClient(OutsideTest):
    TOOLS = (GENERATOR,)

    def test_it_solves_and_understands_a_refusal(self):
        contract = ROOT / "proto/openapi.yaml"
        output = self.folder / "tourd"
        run(GENERATOR, "generate", "--meta=none", "--path", contract, "--output-path", output)
        # The generator's own Python has the libraries that its clients need.
        python = Path(shutil.which(GENERATOR)).resolve().with_name("python")
        url = f"http://127.0.0.1:{self.start().port}"
        replies = json.loads(run(python, "-c", PROGRAM, url, cwd=self.folder))
        kinds, (square, one_way, places, refusal) = zip(*replies, strict=True)
        self.assertEqual(kinds, ("Answer", "Answer", "Answer", "Error"))
        self.assert_square(square)
        self.assertEqual((one_way["tour"], one_way["length"]), ([0, 2, 1], 6))
        self.assertEqual(places["ids"], ["a", "b"])
        self.assertEqual(refusal["code"], "invalid_request")
