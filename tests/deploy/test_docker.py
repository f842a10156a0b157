"""Lints the Dockerfile. check_image.py builds and runs it."""

from contract import ROOT
from outside import OutsideTest, run


class Dockerfile(OutsideTest):
    TOOLS = ("hadolint",)

    def test_hadolint_has_no_remark(self):
        self.assertEqual(run("hadolint", ROOT / "docker/Dockerfile"), "")
