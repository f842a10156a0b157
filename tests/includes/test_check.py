"""Shows that the check on includes fails where it should."""

import tempfile
import unittest
from pathlib import Path

from check import check


def faults(source, include, *headers):
    with tempfile.TemporaryDirectory() as folder:
        for name in (source, *headers):
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"#include <stdio.h>\n#include {include}\n" if name == source else "")
        return check(Path(folder))


class CheckTest(unittest.TestCase):
    def test_includes_may_go_down(self):
        for source, header in [
            ("server/a.c", "core/base/b.h"),
            ("tools/train/a.c", "core/train/b.h"),
            ("cuda/kernels/a.cu", "core/ops/b.h"),
            ("core/solve.c", "core/search/symmetric/b.h"),
        ]:
            self.assertEqual(faults(source, f'"{header}"', header), [])

    def test_they_may_not_go_up_or_across(self):
        for source, header in [
            ("core/base/a.h", "core/problem/b.h"),
            ("core/ops/a.h", "core/problem/b.h"),
            ("core/problem/a.c", "core/ops/b.h"),
            ("core/net/a.c", "core/search/b.h"),
            ("core/net/a.c", "core/ops/cpu/b.h"),
            ("core/search/a.c", "core/solve.h"),
            ("core/train/a.c", "core/solve.h"),
            ("core/solve.c", "proto/b.h"),
            ("cuda/kernels/a.cuh", "core/problem/b.h"),
            ("cuda/a.h", "core/ops/cpu/b.h"),
            ("proto/a.c", "server/b.h"),
            ("server/a.c", "cuda/b.h"),
            ("server/a.c", "tests/b.h"),
            ("tools/a.c", "server/b.h"),
        ]:
            for include in (f'"{header}"', f"<{header}>"):
                [fault] = faults(source, include, header)
                self.assertRegex(fault, f"^{source}:2: .* may not include {header}$")

    def test_there_is_no_way_round(self):
        self.assertIn("root", faults("cuda/a.c", '"../server/b.h"', "server/b.h")[0])
        self.assertIn("root", faults("cuda/a.c", '"cuda/../server/b.h"', "server/b.h")[0])
        self.assertIn("no layer", faults("core/new/a.c", "<math.h>")[0])
        self.assertIn("no sources", faults("docs/a.c", "<math.h>")[0])
