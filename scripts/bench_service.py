"""The benchmarks of the service."""

import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import threading
import time
import urllib.request
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from bench_timing import ROOT, SMALL, WORK, XLDIFF, Bench

# What a job may use of the worker in infra/template.yaml.
JOB_MEMORY = 3008 * 2**20 * 7 // 8
SECONDS_A_PUSH = 3


class Api:
    """The service at an address on the loopback."""

    def __init__(self, url: str) -> None:
        self.api = f"{url}/api/v1"
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(self, request: str | urllib.request.Request) -> Any:
        with self.opener.open(request) as response:
            return json.load(response)

    def send(self, route: str, *files: Path, **fields: str) -> str:
        """Returns the job's id."""
        mark = uuid.uuid4().hex
        names = ["file"] if len(files) == 1 else ["file_a", "file_b"]
        parts = {f'"{n}"; filename="{f.name}"': f.read_bytes() for n, f in zip(names, files, strict=True)}
        parts |= {f'"{name}"': value.encode() for name, value in fields.items()}
        head = f"--{mark}\r\nContent-Disposition: form-data; name={{}}\r\n\r\n"
        body = [piece for name, content in parts.items() for piece in (head.format(name).encode(), content, b"\r\n")]
        headers = {"Content-Type": f"multipart/form-data; boundary={mark}"}
        request = urllib.request.Request(f"{self.api}/{route}", b"".join([*body, f"--{mark}--\r\n".encode()]), headers)
        return str(self.get(request)["job_id"])

    def wait(self, job: str) -> None:
        start = time.perf_counter()
        while (state := self.get(f"{self.api}/jobs/{job}"))["status"] in ("queued", "running"):
            time.sleep(min(0.2, (time.perf_counter() - start) / 20))
        if state["status"] != "success":
            sys.exit(f"a job failed: {state}")

    def job(self, route: str, *files: Path, **fields: str) -> float:
        """The seconds from the start of the POST until the job is seen to have succeeded."""
        start = time.perf_counter()
        self.wait(self.send(route, *files, **fields))
        return time.perf_counter() - start


@contextmanager
def served(**settings: str) -> Iterator[Api]:
    """`xldiff serve` on a free port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    shutil.rmtree(WORK / "server", ignore_errors=True)
    words = [str(XLDIFF), "serve", "--listen", f"127.0.0.1:{port}", "--data-dir", str(WORK / "server")]
    env = os.environ | {"MAX_JOB_MEMORY_BYTES": str(JOB_MEMORY)} | settings
    with subprocess.Popen(words, env=env, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        try:
            for _ in range(200):
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield Api(f"http://127.0.0.1:{port}")
        finally:
            process.kill()


@contextmanager
def emulated(remote: Path) -> Iterator[Api]:
    """The AWS stack in the emulator, with the development build. It ends when its input closes."""
    words = [ROOT / "target/service-venv/bin/python", ROOT / "infra/emulate.py", "--programs", ROOT / "target/debug"]
    settings = ["ApiAccess=open-to-the-internet", f"SnapshotRepoUrl={remote}"]
    with subprocess.Popen([*map(str, words), *settings], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout
        yield Api(json.loads(process.stdout.readline())["url"])


def latency(bench: Bench) -> None:
    command = bench.flatten("a small workbook", SMALL, runs=20).seconds
    with served() as server:
        job = statistics.median(server.job("flatten", SMALL) for _ in range(20))
    bench.hold("ms from POST to success", 1000 * job, round(3000 * command + 50))


class BadNeighbour(BaseHTTPRequestHandler):
    """As a git host it is down, and as a callback's receiver it never answers."""

    def do_GET(self) -> None:
        self.send_error(503)

    def do_POST(self) -> None:
        self.rfile.read()

    def log_message(self, format: str, *args: object) -> None:
        pass


def neighbours(bench: Bench) -> None:
    neighbour = ThreadingHTTPServer(("127.0.0.1", 0), BadNeighbour)
    threading.Thread(target=neighbour.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{neighbour.server_port}/repo.git"
    for route, fields in (("extract", {}), ("flatten", {"callback_url": url})):
        with served(SNAPSHOT_REPO_URL=url, CALLBACKS_ENABLED="true", ALLOWED_FETCH_HOSTS="127.0.0.1") as server:
            usual = statistics.median(server.job("compare", SMALL, SMALL) for _ in range(20))
            for _ in range(40):
                server.send(route, SMALL, **fields)
            beside = statistics.median(server.job("compare", SMALL, SMALL) for _ in range(20))
            bench.hold(f"a compare beside 40 {route} jobs that wait / alone", beside / usual, 2)


def slow_remote(name: str) -> Path:
    remote = WORK / f"{name}.git"
    shutil.rmtree(remote, ignore_errors=True)
    subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
    hook = remote / "hooks/pre-receive"
    hook.write_text(f"#!/bin/sh\nsleep {SECONDS_A_PUSH}\n")
    hook.chmod(0o755)
    return remote


def pushes(bench: Bench) -> None:
    count = 100
    back_ends = {"serve": served(SNAPSHOT_REPO_URL=str(slow_remote("serve"))), "AWS": emulated(slow_remote("aws"))}
    for name, back_end in back_ends.items():
        with back_end as api:
            start = time.perf_counter()
            for job in [api.send("extract", SMALL, origin_path=f"{n % 10}.xlsx") for n in range(count)]:
                api.wait(job)
            seconds = time.perf_counter() - start
        bench.hold(f"{count} extracts on {name} / a push for each", seconds / (count * SECONDS_A_PUSH), 0.2)
