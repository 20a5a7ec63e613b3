"""Times xldiff beside its peers, and holds each ratio against its target. Run it through scripts/bench."""

import argparse
import base64
import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import time
import urllib.request
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target/bench"
XLDIFF = ROOT / "target/release/xldiff"
PEER = WORK / "baseline/release/baseline"
SMALL = ROOT / "fixtures/model-v1.xlsx"
OPENPYXL = (
    "import openpyxl, sys\nfor s in openpyxl.load_workbook(sys.argv[1], read_only=True): list(map(len, s.values))"
)
IRONCALC = "import ironcalc, sys\nironcalc.load_from_xlsx(sys.argv[1]).evaluate()"
FORMUALIZER = "import formualizer, sys\nformualizer.load_workbook(sys.argv[1]).evaluate_all()"
CELLS = {"data": 2_000_020, "model": 500_200}
# What a job may use of the worker in infra/template.yaml.
JOB_MEMORY = 3008 * 2**20 * 7 // 8
PLANTED = {"data": 120, "model": 7}


@dataclass
class Run:
    seconds: float
    megabytes: float


def once(*command: object, env: dict[str, str] | None = None) -> Run:
    """GNU time reports the command's own peak; a child of this process would inherit ours."""
    peak = WORK / "peak"
    words = ["time", "--quiet", "--format=%M", f"--output={peak}", *map(str, command)]
    start = time.perf_counter()
    done = subprocess.run(words, capture_output=True, env=os.environ | (env or {}), check=False)
    seconds = time.perf_counter() - start
    if done.returncode > 1:
        sys.exit(f"{command} failed: {done.stderr.decode()}")
    return Run(seconds, int(peak.read_text()) * 1024 / 1e6)


def best(label: str, *command: object, runs: int = 5) -> Run:
    run = min((once(*command) for _ in range(runs)), key=lambda run: run.seconds)
    print(f"{label:44} {run.seconds:8.3f} s {run.megabytes:8.0f} MB", flush=True)
    return run


class Bench:
    def __init__(self, workloads: Path) -> None:
        self.workloads = workloads
        self.missed = 0

    def book(self, kind: str, scale: float = 1) -> Path:
        path = WORK / f"{kind}-{scale:g}.xlsx"
        if not path.exists():
            draft = path.with_suffix(".draft")
            subprocess.run([sys.executable, self.workloads, kind, draft, "--scale", str(scale)], check=True)
            draft.rename(path)
        return path

    def hold(self, what: str, figure: float, most: float) -> None:
        self.missed += figure > most
        print(f"  {what:52} {figure:9.2f}  at most {most:<7g} {'ok' if figure <= most else 'MISSED'}", flush=True)

    def flatten(self, label: str, book: Path, runs: int = 5) -> Run:
        return best(f"flatten {label}", XLDIFF, "flatten", book, "-o", WORK / "snapshot", runs=runs)

    def peers(self) -> None:
        for kind, cells in CELLS.items():
            old, new = self.book(kind), self.book(f"{kind}-edited")
            floor = best(f"inflate {kind}", PEER, "inflate", old)
            best(f"quick-xml scan {kind}", PEER, "xml", old, runs=2)
            calamine = best(f"calamine {kind}", PEER, "calamine", old, runs=2)
            both = calamine.seconds + best(f"calamine {kind}-edited", PEER, "calamine", new, runs=2).seconds
            best(f"openpyxl {kind}", sys.executable, "-c", OPENPYXL, old, runs=1)
            flatten = self.flatten(kind, old)
            compare = best(f"compare {kind}", XLDIFF, "compare", old, new)
            plain = best(f"compare {kind} --no-impact", XLDIFF, "compare", old, new, "--no-impact")
            said = subprocess.run([XLDIFF, "compare", old, new, "--format", "json"], capture_output=True, check=False)
            print(f"  {'flatten / inflating alone':52} {flatten.seconds / floor.seconds:9.2f}")
            self.hold("flatten / calamine", flatten.seconds / calamine.seconds, 0.5)
            self.hold("compare / calamine on both", compare.seconds / both, 0.6)
            self.hold("compare with impact / without", compare.seconds / plain.seconds, 3)
            self.hold("peak MB of flatten", flatten.megabytes, round(30 + 50 * cells / 1e6))
            self.hold(
                "edits besides those planted", abs(json.loads(said.stdout)["summary"]["edits"] - PLANTED[kind]), 0
            )

    def calc(self) -> None:
        book = self.book("model")
        ours = best("calc model", XLDIFF, "calc", book)
        what_if = best("calc model --set", XLDIFF, "calc", book, "--set", "Stage0!B5=0.1")
        reading = self.flatten("model", book)
        peers = {
            "IronCalc": best("IronCalc", sys.executable, "-c", IRONCALC, book),
            "formualizer": best("formualizer", sys.executable, "-c", FORMUALIZER, book),
            "LibreOffice": best("LibreOffice", *recalculating_office(book), runs=2),
        }
        for name, peer in peers.items():
            self.hold(f"calc / {name}", ours.seconds / peer.seconds, 1)
        self.hold("peak bytes a cell", ours.megabytes * 1e6 / CELLS["model"], 200)
        self.hold("one what-if / flatten", what_if.seconds / reading.seconds, 1.5)

    def writing(self) -> None:
        base, edited, retitled = self.book("data"), self.book("data-edited"), WORK / "data-retitled.xlsx"
        with zipfile.ZipFile(base) as old, zipfile.ZipFile(retitled, "w", zipfile.ZIP_DEFLATED) as new:
            for name in old.namelist():
                new.writestr(name, old.read(name).replace(b"Field C", b"Region"))
        compare = best("compare data", XLDIFF, "compare", base, edited)
        output = WORK / "written.xlsx"
        for label, sides in (("120 edits", (retitled, edited)), ("one edit", (edited, retitled))):
            merge = best(f"merge {label} into data", XLDIFF, "merge", base, *sides, "-o", output, runs=3)
            self.hold("merge / compare", merge.seconds / compare.seconds, 3)
            self.hold("memory of merge / compare", merge.megabytes / compare.megabytes, 2)
        output.unlink()
        bloat = self.book("bloat")
        self.hold("peak MB", best("compact bloat", XLDIFF, "compact", bloat, "-o", output, runs=1).megabytes, 100)
        self.hold("size after / before", output.stat().st_size / bloat.stat().st_size, 0.05)

    def sparse(self) -> None:
        for kind in ("bloat", "corner"):
            self.hold("peak MB", self.flatten(kind, self.book(kind)).megabytes, 50)
            files = (path for path in (WORK / "snapshot").glob("**/*.*") if path.parent.name != "original")
            self.hold("kB of snapshot besides the original", sum(path.stat().st_size for path in files) / 1e3, 16)

    def scale(self) -> None:
        small, large = self.flatten("data", self.book("data")), self.flatten("data x10", self.book("data", 10), runs=2)
        self.hold("time for ten times the rows", large.seconds / small.seconds, 12)
        self.hold("memory for ten times the rows", large.megabytes / small.megabytes, 10)
        books = [self.book("data", 10), self.book("data-edited", 10)]
        best("compare data x10", XLDIFF, "compare", *books, runs=1)
        with Server() as server:
            for route, files in (("flatten", books[:1]), ("compare", books), ("extract", books[:1])):
                self.hold(f"seconds for a {route} job, in a worker's memory", server.job(route, *files), 900)

    def latency(self) -> None:
        command = self.flatten("a small workbook", SMALL, runs=20).seconds
        with Server() as server:
            job = statistics.median(server.job("flatten", SMALL) for _ in range(20))
        self.hold("ms from POST to success", 1000 * job, round(3000 * command + 50))

    def repo(self) -> None:
        home = WORK / "extracts"
        times: list[float] = []
        cold: list[float] = []
        shutil.rmtree(home, ignore_errors=True)
        subprocess.run(["git", "init", "--quiet", "--bare", home / "remote.git"], check=True)
        subprocess.run(["git", "-C", home / "remote.git", "config", "uploadpack.allowFilter", "true"], check=True)
        for count in range(1, 1011):
            is_cold = count in range(15, 20) or count > 1005
            if is_cold:
                shutil.rmtree(home / "cache")
            words = ["--repo", (home / "remote.git").as_uri(), "--origin-path", f"plans/{count % 10}.xlsx"]
            run = once(XLDIFF, "extract", SMALL, *words, env={"SNAPSHOT_REPO_LOCAL_PATH": str(home / "cache")})
            (cold if is_cold else times).append(run.seconds)
        for label, early, late in (("", times[7:12], times[-7:-2]), (", cold", cold[:5], cold[5:])):
            tenth, thousandth = statistics.median(early), statistics.median(late)
            print(f"{'extract, 10th and 1,000th' + label:44} {tenth:8.3f} s {thousandth:8.3f} s")
            self.hold("1,000th / 10th", thousandth / tenth, 2)

    def xlsb(self) -> None:
        book = WORK / "large.xlsb"
        subprocess.run([ROOT / "target/debug/examples/large_xlsb", "100000", book], check=True)
        native = self.flatten("xlsb", book)
        words = ["flatten", book, "-o", WORK / "snapshot", "--xlsb-reader", "converter"]
        converted = best("flatten xlsb through LibreOffice", XLDIFF, *words, runs=1)
        self.hold("native / converter", native.seconds / converted.seconds, 0.05)


def recalculating_office(book: Path) -> list[object]:
    """A command that loads a workbook, calculates all of it, and writes only its first sheet, as CSV."""
    profile = WORK / "office"
    (profile / "user").mkdir(parents=True, exist_ok=True)
    (profile / "user/registrymodifications.xcu").write_text(
        '<oor:items xmlns:oor="http://openoffice.org/2001/registry">'
        '<item oor:path="/org.openoffice.Office.Calc/Formula/Load">'
        '<prop oor:name="OOXMLRecalcMode"><value>0</value></prop></item></oor:items>'
    )
    options = [f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", "csv"]
    return ["soffice", *options, "--outdir", WORK, book]


class Server:
    """`xldiff serve` on a free port of the loopback."""

    def __enter__(self) -> Self:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        shutil.rmtree(WORK / "server", ignore_errors=True)
        words = [str(XLDIFF), "serve", "--listen", address, "--data-dir", str(WORK / "server")]
        env = os.environ | {"MAX_JOB_MEMORY_BYTES": str(JOB_MEMORY)}
        self.process = subprocess.Popen(words, env=env, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        self.api = f"http://{address}/api/v1"
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(200):
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", int(address.split(":")[1]))) == 0:
                    break
            time.sleep(0.05)
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def get(self, request: str | urllib.request.Request) -> Any:
        with self.opener.open(request) as response:
            return json.load(response)

    def job(self, route: str, *files: Path) -> float:
        """The seconds from the start of the POST until the job is seen to have succeeded."""
        mark = base64.b16encode(os.urandom(16)).decode()
        names = ["file"] if len(files) == 1 else ["file_a", "file_b"]
        head = f'--{mark}\r\nContent-Disposition: form-data; name="{{}}"; filename="{{}}"\r\n\r\n'
        parts = (head.format(n, f.name).encode() + f.read_bytes() + b"\r\n" for n, f in zip(names, files, strict=True))
        body = b"".join(parts) + f"--{mark}--\r\n".encode()
        headers = {"Content-Type": f"multipart/form-data; boundary={mark}"}
        start = time.perf_counter()
        job = self.get(urllib.request.Request(f"{self.api}/{route}", body, headers))
        while (state := self.get(f"{self.api}/jobs/{job['job_id']}"))["status"] in ("queued", "running"):
            time.sleep(min(0.2, (time.perf_counter() - start) / 20))
        if state["status"] != "success":
            sys.exit(f"{route} failed: {state}")
        return time.perf_counter() - start


def main() -> int:
    parts: list[Callable[[Bench], None]] = [
        Bench.peers,
        Bench.calc,
        Bench.writing,
        Bench.sparse,
        Bench.xlsb,
        Bench.latency,
        Bench.repo,
        Bench.scale,
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=[part.__name__ for part in parts])
    args = parser.parse_args()
    bench = Bench(args.workloads)
    for part in parts:
        if not args.only or part.__name__ in args.only:
            print(f"\n{part.__name__}")
            part(bench)
    return int(bench.missed > 0)


if __name__ == "__main__":
    sys.exit(main())
