"""What systemd's own analysis says of the unit, alone and with the GPU's drop-in."""

import re
import shutil

from contract import ROOT
from harness import TOURD
from outside import OutsideTest, attempt, rewritten, run

WORST_EXPOSURE = 24  # in tenths


class Unit(OutsideTest):
    TOOLS = ("systemd-analyze",)

    def setUp(self):
        super().setUp()
        self.unit = self.folder / "tourd.service"
        program = {"ExecStart=tourd": f"ExecStart={TOURD}"}
        self.unit.write_text(rewritten(ROOT / "systemd/tourd.service", program))

    def exposure(self):
        # An unknown setting is only a warning, so the output must be empty too.
        verified = attempt(
            "systemd-analyze", "verify", "--man=no", "--recursive-errors=no", self.unit
        )
        self.assertEqual((verified.returncode, verified.stdout + verified.stderr), (0, ""))
        limit = f"--threshold={WORST_EXPOSURE}"
        report = run("systemd-analyze", "security", "--offline=true", limit, self.unit)
        return float(re.search(r"tourd.service: ([\d.]+)", report)[1])

    def test_the_unit_is_valid_and_confined(self):
        alone = self.exposure()
        drop_ins = self.folder / "tourd.service.d"
        drop_ins.mkdir()
        shutil.copy(ROOT / "systemd/gpu.conf", drop_ins)
        with_gpu = self.exposure()
        print(f"exposure: {alone}, and {with_gpu} with the GPU")
        self.assertGreater(with_gpu, alone, "the drop-in was not read")

    def test_the_environment_file_shows_real_options_and_their_defaults(self):
        text = (ROOT / "systemd/tourd.env").read_text()
        shown = dict(re.findall(r"^#(TOURD_\w+)=(.*)", text, re.MULTILINE))
        self.assertTrue(shown)
        usage = run(TOURD, "--help")
        for name in shown:
            self.assertRegex(usage, name.replace("TOURD_", "--").replace("_", "-").lower() + r"\b")
        health = [self.start(variables=v).get("/health").json["limits"] for v in (shown, {})]
        self.assertEqual(*health)
