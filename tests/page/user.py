"""What a user does with the page, and what must hold whatever they do."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from browser import CONTROL, Browser
from harness import PATIENCE, DaemonTest, need, wait_until
from proxy import Proxy

IS_PAINTED = """
    const canvas = document.querySelector("canvas");
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    const pen = new OffscreenCanvas(5, 5).getContext("2d");
    const [x, y] = arguments;
    pen.drawImage(canvas, 2 - canvas.width / 2 - x, 2 - canvas.height / 2 - y);
    // The route is blue, and the grid is not.
    const { data } = pen.getImageData(0, 0, 5, 5);
    return data.some((red, i) => i % 4 === 0 && data[i + 3] > 100 && data[i + 2] > red + 100);
"""


class PageTest(DaemonTest):
    OPTIONS = ()

    @classmethod
    def setUpClass(cls):
        need("chromedriver", "curl")
        super().setUpClass()
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.downloads = cls.folder / "downloads"
        cls.downloads.mkdir()
        cls.browser = Browser(cls.downloads)
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        self.browser.emulate(1280, 800)
        self.browser.take_log()
        self.refusals = ()
        self.visit(self.daemon.port)

    def tearDown(self):
        """Chromium logs every refusal by the daemon, and every breach of the page's policy."""
        expected = [f"responded with a status of {status}" for status in self.refusals]
        log = self.browser.take_log()
        self.assertEqual([line for line in log if not any(e in line for e in expected)], [])
        fetched = self.browser.run("return performance.getEntriesByType('resource')")
        self.assertTrue(fetched)
        self.assertEqual([f["name"] for f in fetched if not f["name"].startswith(self.url)], [])

    def visit(self, port, path="/"):
        self.url = f"http://127.0.0.1:{port}{path}"
        self.browser.call("/url", url=self.url)
        wait_until(lambda: "Version" in self.browser.text("#daemon"))

    def behind_proxy(self):
        proxy = Proxy(self.daemon.port)
        self.addCleanup(proxy.close)
        self.visit(proxy.server_port, "/routing/")
        return proxy

    def settle(self):
        wait_until(lambda: self.browser.run("return document.querySelector('#busy').hidden"))

    def click(self, *selectors):
        for selector in selectors:
            self.browser.click(selector)
            self.settle()

    def file(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def drop(self, name, content):
        self.browser.run("addEventListener('drop', () => window.dropped = true); dropped = false")
        self.browser.drop(self.file(name, content))
        wait_until(lambda: self.browser.run("return dropped"))
        self.settle()

    def paste(self, text):
        if not self.browser.on("#text", "displayed", "GET"):
            self.click("#paste")
        self.browser.run("document.querySelector('#text').value = arguments[0]", text)
        self.click("#pasted button")

    def place(self, *spots, kind="mouse"):
        for x, y in spots:
            self.browser.tap("canvas", x, y, kind)
        self.settle()

    def is_painted(self, x, y):
        return self.browser.run(f"return (async () => {{{IS_PAINTED}}})()", x, y)

    def saved_by(self, selector):
        for old in self.downloads.iterdir():
            old.unlink()
        self.browser.click(selector)

        def finished():
            paths = list(self.downloads.iterdir())
            return paths and not any(p.suffix == ".crdownload" or p.name[0] == "." for p in paths)

        wait_until(finished)
        return next(self.downloads.iterdir())

    def download(self, kind):
        self.click(f"#formats [value={kind}]")
        return self.saved_by("#download").read_bytes()

    def copied_line(self):
        """By way of the clipboard."""
        self.click("#copy")
        if not self.browser.on("#text", "displayed", "GET"):
            self.click("#paste")
        self.browser.on("#text", "clear")
        self.click("#text")
        self.browser.press(CONTROL + "v")
        return self.browser.on("#text", "property/value", "GET")

    def run_curl(self, folder=None, **variables):
        """An interactive shell, which also expands history."""
        line = self.copied_line()
        self.assertNotIn("\n", line)
        shell = subprocess.run(
            ["bash", "--norc", "-i"],
            input=f"{line}\n".encode(),
            cwd=folder or self.folder,
            env={"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HISTFILE": ""} | variables,
            capture_output=True,
            timeout=PATIENCE,
            start_new_session=True,
        )
        self.assertEqual(shell.returncode, 0, shell.stderr)
        return shell.stdout

    def assert_shows(self, **figures):
        shown = {name: self.browser.text(f"#{name}") for name in figures}
        self.assertEqual(shown, figures, self.browser.text("#detail"))

    def assert_fits(self):
        width = (
            "return [document.documentElement.scrollWidth, document.documentElement.clientWidth]"
        )
        self.assertLessEqual(*self.browser.run(width))
