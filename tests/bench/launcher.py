"""Starts a daemon for a benchmark, on a free loopback port."""

import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def launched(build, *options):
    """Gives the process and its port. The log goes to a file."""
    command = [build / "tourd", "--port=0", "--backend=cpu", "--grace-ms=0", *options]
    with tempfile.NamedTemporaryFile() as log, subprocess.Popen(command, stderr=log) as process:
        try:
            while not (ready := re.search(r"127\.0\.0\.1:(\d+)", Path(log.name).read_text())):
                assert process.poll() is None, "tourd did not start"
                time.sleep(0.01)
            yield process, int(ready[1])
        finally:
            process.terminate()
