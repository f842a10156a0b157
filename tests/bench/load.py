#!/usr/bin/env python3
"""Puts a daemon of its own, on loopback, under the loads of docs/benchmarks.md.

usage: tests/bench/load.py BUILD [rate] [flood] [uploads] [mixed] [soak]
"""

import asyncio
import itertools
import json
import multiprocessing
import os
import random
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import inputs
from launcher import launched

MIB = 1 << 20
SECONDS = 8  # of each measurement


def request(path, body=None, kind="application/json", accept="*/*"):
    text = json.dumps(body).encode() if isinstance(body, dict) else body or b""
    head = f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nHost: localhost\r\n"
    head += f"Content-Type: {kind}\r\nAccept: {accept}\r\nContent-Length: {len(text)}\r\n\r\n"
    return head.encode() + text


def problem(n, seed=0, **fields):
    return {"coordinates": inputs.points("uniform", n, seed)} | fields


class Daemon:
    """With a stock of idle connections, which grows as it must."""

    def __init__(self, process, port):
        self.process, self.port, self.idle = process, port, []

    async def send(self, text):
        """Returns the status, or 0 if the connection broke, and the seconds that it took."""
        began = time.monotonic()
        reader, writer = self.idle.pop() if self.idle else await self.connect()
        try:
            for at in range(0, len(text), MIB):
                writer.write(text[at : at + MIB])
                await writer.drain()
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(re.search(rb"Content-Length: (\d+)", head)[1]))
        except (ConnectionError, asyncio.IncompleteReadError):
            head = b"HTTP/1.1 000 Connection: close"
        except asyncio.CancelledError:
            writer.close()
            raise
        if b"Connection: close" in head:
            writer.close()
        else:
            self.idle.append((reader, writer))
        return int(head[9:12]), time.monotonic() - began

    def connect(self):
        return asyncio.open_connection("127.0.0.1", self.port)

    async def one_by_one(self, text, seconds, pause=0.0):
        results, end = [], time.monotonic() + seconds
        while time.monotonic() < end:
            results.append(await self.send(text))
            await asyncio.sleep(pause)
        return results

    def mib(self, field="VmRSS"):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1024

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def summary(self, rate, cpu):
        peak = self.mib("VmHWM")
        return f"{rate:.1f} tours a second, {1000 * cpu:.1f} ms of CPU each, in {peak:.0f} MiB"

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))


def probe(port, seconds):
    return asyncio.run(Daemon(None, port).one_by_one(request("/health"), seconds, 0.01))


async def watch_health(daemon, seconds):
    """From a process of its own, so that the load's client does not delay it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as prober:
        return await asyncio.wrap_future(prober.submit(probe, daemon.port, seconds))


@contextmanager
def daemon_of(build, *options):
    with launched(build, *options) as (process, port):
        yield Daemon(process, port)


def statuses(results):
    return dict(sorted(Counter(status for status, _ in results).items()))


def latency(results):
    times = sorted(1000 * seconds for _, seconds in results)
    middle, p99 = times[len(times) // 2], times[len(times) * 99 // 100]
    return f"{statuses(results)}, ms: p50 {middle:.1f}, p99 {p99:.1f}, most {times[-1]:.1f}"


async def rate(build):
    body = json.dumps(problem(10, method="search"))
    with daemon_of(build) as daemon, tempfile.NamedTemporaryFile("w") as script:
        print(f"wrk.method = 'POST'; wrk.body = '{body}'", file=script, flush=True)
        command = ["wrk", "-t1", "-c32", f"-d{SECONDS}", "-s", script.name]
        wrk = await asyncio.create_subprocess_exec(
            *command, f"http://127.0.0.1:{daemon.port}/solve", stdout=subprocess.PIPE
        )
        report = (await wrk.communicate())[0].decode()
        assert "Non-2xx" not in report and "errors" not in report, report
        count = int(re.search(r"(\d+) requests in", report)[1])
        print(f"{count / SECONDS:.0f} a second, {1e6 * daemon.cpu_seconds() / count:.1f} µs each")


async def flood(build):
    text = request("/solve", problem(100))
    with daemon_of(build) as daemon:
        clients = [daemon.one_by_one(text, SECONDS) for _ in range(2 * os.cpu_count())]
        capacity = sum(map(len, await asyncio.gather(*clients))) / SECONDS
        cpu = daemon.cpu_seconds()
        print("capacity:", daemon.summary(capacity, cpu / SECONDS / capacity))

        span = 2 * SECONDS
        health = asyncio.create_task(watch_health(daemon, span))
        began, sent, answered = time.monotonic(), [], []

        async def send():
            result = await daemon.send(text)
            if result[0] == 200:
                answered.append(time.monotonic())
            return result

        while (passed := time.monotonic() - began) < span:
            while len(sent) < 5 * capacity * passed:
                sent.append(asyncio.create_task(send()))
            await asyncio.sleep(0.002)
        tours = sum(at > began + SECONDS for at in answered)  # since the queue was full
        results = await asyncio.gather(*sent)
        print(f"offered {len(sent) / span:.0f} a second: {statuses(results)}")
        print(daemon.summary(tours / SECONDS, (daemon.cpu_seconds() - cpu) / len(answered)))
        print("refusals", latency([result for result in results if result[0] == 503]))
        print("health", latency(await health))


async def uploads(build):
    draw = random.Random(0)
    costs = [[draw.randrange(1000, 9999) for _ in range(1000)] for _ in range(1000)]
    text = request("/solve", {"matrix": costs, "effort": "fast"})
    with daemon_of(build, "--max-memory-mib=512") as daemon:
        for count in (2, 100):
            health = asyncio.create_task(watch_health(daemon, SECONDS))
            began, cpu = time.monotonic(), daemon.cpu_seconds()
            clients = [
                daemon.one_by_one(text, SECONDS, 1 if count > 2 else 0) for _ in range(count)
            ]
            results = list(itertools.chain(*await asyncio.gather(*clients)))
            tours, cpu = statuses(results)[200], daemon.cpu_seconds() - cpu
            print(f"{count} clients of {len(text) / MIB:.1f} MiB: {statuses(results)}")
            print(daemon.summary(tours / (time.monotonic() - began), cpu / tours))
            print("health", latency(await health))


async def mixed(build):
    small = {n: request("/solve", problem(n)) for n in (10, 100)}
    best = request("/solve", problem(3000, effort="best", time_limit_ms=600000))
    batch = request("/solve/batch", {"problems": [problem(100)] * 500})
    crowds = {
        "idle": [],
        "a best run to a core": [best] * os.cpu_count(),
        "100 best runs and 20 batches": [best] * 100 + [batch] * 20,
    }
    for name, crowd in crowds.items():
        with daemon_of(build, "--max-memory-mib=8192") as daemon:
            others = [asyncio.create_task(daemon.send(text)) for text in crowd]
            await asyncio.sleep(1)
            for n, text in small.items():
                results = await daemon.one_by_one(text, SECONDS / 2, 0.005)
                print(f"{name}, {n} stops:", latency(results))
            assert not any(task.done() for task in others), "the crowd left early"
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)


def soak_mix():
    """Requests, each with its status and its share of a thousand."""
    places = inputs.points("uniform", 9, 1)
    writers = (inputs.as_csv, inputs.as_geojson, inputs.as_tsplib)
    csv, geojson, tsplib = (write(places).encode() for write in writers)
    forbidden = {"matrix": [[0, 1, None], [1, 0, None], [1, 1, 0]]}
    return [
        (request("/solve", problem(10)), 200, 500),
        (request("/solve", problem(25, effort="fast", method="search", bound=True)), 200, 10),
        (request("/solve", problem(13, effort="fast")), 200, 2),
        (request("/solve", {"matrix": inputs.roads(8, 1)}), 200, 58),
        (request("/solve?start=2", csv, "text/csv", "image/svg+xml"), 200, 50),
        (request("/solve", geojson, "application/geo+json", "text/csv"), 200, 20),
        (request("/solve", tsplib, "text/x-tsplib", "text/x-tsplib"), 200, 30),
        (request("/solve/batch", {"problems": [problem(5), {}, problem(7)]}), 200, 30),
        (request("/health"), 200, 48),
        (request("/metrics"), 200, 2),
        (request("/solve", b'{"coordinates": [[0, 0], [1, '), 400, 60),
        (request("/solve", problem(6, start=9)), 400, 60),
        (request("/solve", b"lat,lon\n1,north\n", "text/csv"), 400, 40),
        (request("/solve", forbidden), 422, 30),
        (request("/solve", problem(3, time_limit_ms=1e9)), 413, 20),
        (request("/solve/batch", csv, "text/csv"), 415, 10),
        (request("/nowhere"), 404, 20),
        (request("/health").replace(b"Host", b"Connection: close\r\nHost"), 200, 10),
    ]


async def soak(build):
    mix = [(text, status) for text, status, share in soak_mix() for _ in range(share)]
    random.Random(0).shuffle(mix)
    deserter = request("/solve", problem(500, effort="best"))
    with daemon_of(build) as daemon:
        wrong = Counter()

        async def client(requests):
            for text, expected in requests:
                status, _ = await daemon.send(text)
                wrong[status] += status != expected

        for tenth in range(1, 11):
            requests = itertools.islice(itertools.cycle(mix), 100_000)
            clients = asyncio.gather(*(client(requests) for _ in range(16)))
            daemon.process.send_signal(signal.SIGHUP)
            for cut in (deserter, deserter[:999], deserter[:20]):
                _, writer = await daemon.connect()
                writer.write(cut)
                writer.close()
            await clients
            while daemon.idle:
                daemon.idle.pop()[1].close()
            await asyncio.sleep(0.1)
            state = f"{daemon.mib():.1f} MiB, {daemon.descriptors()} descriptors"
            print(f"{tenth * 100_000:,}: {state}, {wrong.total()} wrong", flush=True)


def main():
    loads = {load.__name__: load for load in (rate, flood, uploads, mixed, soak)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(loads):
        sys.exit(__doc__)
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    for name in sys.argv[2:] or loads:
        print(f"== {name}", flush=True)
        asyncio.run(loads[name](Path(sys.argv[1]).resolve()))


if __name__ == "__main__":
    main()
