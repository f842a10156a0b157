"""Runs tools/import_checkpoint.py on checkpoints in PyTorch's format."""

import json
import os
import struct
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

IMPORTER = Path(__file__).parents[2] / "tools/import_checkpoint.py"
CONFORMANCE = Path(os.environ.get("TEST_SHARED", "none"), "conformance")
EMBEDDING = "encoder.embedding.weight"


def tensors(path):
    data = path.read_bytes()
    end = 8 + struct.unpack_from("<Q", data)[0]
    return {
        name: (entry["dtype"], entry["shape"], data[end:][slice(*entry["data_offsets"])])
        for name, entry in json.loads(data[8:end]).items()
        if name != "__metadata__"
    }


def pickled_tensor(kind, offset, shape, strides):
    """In the text form of pickle's opcodes."""
    storage = f"(Vstorage\nctorch\n{kind}Storage\nV0\nVcpu\nI7\ntQ"
    sizes = "".join("(" + "".join(f"I{n}\n" for n in row) + "t" for row in (shape, strides))
    return f"ctorch._utils\n_rebuild_tensor_v2\n({storage}I{offset}\n{sizes}I00\n}}tR"


class ImporterTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.checkpoint, self.weights = self.folder / "in.pt", self.folder / "out.safetensors"

    def save(self, tensor, code="f", name=EMBEDDING, extra="N"):
        with zipfile.ZipFile(self.checkpoint, "w") as archive:
            text = f"(Vmodel_state_dict\n(V{name}\n{tensor}dVextra\n{extra}d."
            archive.writestr("in/data.pkl", text)
            archive.writestr("in/data/0", struct.pack(f"<7{code}", *range(7)))

    def run_importer(self, status=0):
        command = [sys.executable, IMPORTER, self.checkpoint, self.weights]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertNotIn("Traceback", result.stderr)
        return result.stderr

    def test_the_authors_checkpoint_gives_their_weights(self):
        self.checkpoint = CONFORMANCE / "checkpoint.pt"
        if not self.checkpoint.exists():
            self.skipTest("the reference data is absent")
        self.run_importer()
        self.assertTrue(tensors(self.weights) == tensors(CONFORMANCE / "weights.safetensors"))

    def test_a_transposed_part_of_any_float_storage(self):
        for kind, code in (("Half", "e"), ("Float", "f"), ("Double", "d")):
            self.save(pickled_tensor(kind, 1, (3, 2), (1, 3)), code)
            self.run_importer()
            expected = ("F32", [3, 2], struct.pack("<6f", 1, 4, 2, 5, 3, 6))
            self.assertEqual(tensors(self.weights), {EMBEDDING: expected})

    def test_what_the_pickle_names_is_not_called(self):
        self.save(pickled_tensor("Float", 0, (7,), (1,)), extra="cos\nmkdir\n(Vcalled\ntR")
        self.run_importer()
        self.assertFalse((self.folder / "called").exists())

    def test_bad_files_are_refused_with_the_reason(self):
        for tensor, name, words in [
            (pickled_tensor("Float", 0, (7,), (1,)), "other", "GL-POMO"),
            (pickled_tensor("Long", 0, (7,), (1,)), EMBEDDING, "not a tensor of float"),
            (pickled_tensor("Float", 0, (9, 9), (0, 0)), EMBEDDING, "larger than its storage"),
            (pickled_tensor("Float", 3, (7,), (1,)), EMBEDDING, "damaged"),
        ]:
            self.save(tensor, name=name)
            self.assertIn(words, self.run_importer(status=1))
        self.checkpoint.write_bytes(self.checkpoint.read_bytes()[:100])
        self.assertIn("damaged", self.run_importer(status=1))
        self.assertFalse(self.weights.exists())
        self.weights = self.checkpoint
        self.assertIn("overwrite", self.run_importer(status=1))
