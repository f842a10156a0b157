"""`cmake --install`, to a folder outside the checkout."""

import os
import shutil
from pathlib import Path
from unittest import mock

from harness import SQUARE, TOURD
from outside import OutsideTest, run

BUILD = Path(TOURD).parent
PROGRAMS = ("tourd", "tour", "tour-train")


class Installed(OutsideTest):
    TOOLS = ("cmake", "readelf")

    def setUp(self):
        super().setUp()
        run("cmake", "--install", BUILD, "--prefix", self.folder)
        self.enter(mock.patch("harness.TOURD", self.folder / "bin/tourd"))

    def test_it_has_the_programs_and_their_pages(self):
        for name in PROGRAMS:
            self.assertRegex(run(self.folder / "bin" / name, "--version"), rf"^{name} \d")
            self.assertTrue(list(self.folder.glob(f"share/man/man?/{name}.?")), name)
        self.assertTrue((self.folder / "lib/systemd/system/tourd.service").is_file())

    def test_it_serves_a_tour(self):
        self.assert_square(self.start().solve(SQUARE))

    def test_it_finds_the_cuda_module(self):
        module = self.folder / "lib/tourd/libtour-cuda.so"
        self.assertEqual(module.exists(), (BUILD / module.name).exists())
        module.parent.mkdir(exist_ok=True)
        shutil.copy(BUILD / "tests/cuda" / module.name, module)  # the stand-in, which needs no GPU
        self.assertEqual(self.start("--backend=cuda").get("/health").json["backend"], "cuda")

    def test_no_library_is_sought_in_the_working_directory(self):
        files = [BUILD / name for name in PROGRAMS] + list(BUILD.glob("libtour-cuda.so"))
        for file in files + list(self.folder.glob("bin/*")):
            dynamic = run("readelf", "--dynamic", file, env=os.environ | {"LC_ALL": "C"})
            for folder in dynamic.split("runpath: [")[1].split("]")[0].split(":"):
                self.assertRegex(folder, r"^(/|\$ORIGIN)", file)
