"""What all benchmarks share: timing a command, the workloads, and holding a figure against its target."""

import os
import resource
import subprocess
import sys
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

import bench_workloads

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target/bench"
XLDIFF = ROOT / "target/release/xldiff"
SMALL = ROOT / "fixtures/model-v1.xlsx"
MOST_SECONDS = 300


@dataclass
class Run:
    seconds: float
    megabytes: float


def attempt(*command: object, env: dict[str, str] | None = None) -> tuple[subprocess.CompletedProcess[bytes], Run]:
    """GNU time reports the command's own peak; a child of this process would inherit ours."""
    usage = WORK / "usage"
    words = ["time", "--quiet", "--format=%M", f"--output={usage}", "timeout", str(MOST_SECONDS), *map(str, command)]
    start = now()
    done = subprocess.run(words, capture_output=True, env=os.environ | (env or {}), check=False)
    return done, Run(now() - start, int(usage.read_text()) * 1024 / 1e6)


def now() -> float:
    if not os.environ.get("BENCH_PROCESSOR_TIME"):
        return time.perf_counter()
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return children.ru_utime + children.ru_stime


def once(*command: object, env: dict[str, str] | None = None) -> Run:
    done, run = attempt(*command, env=env)
    if done.returncode > 1:
        sys.exit(f"{command} failed: {done.stderr.decode()}")
    return run


def best(label: str, *command: object, runs: int = 5) -> Run:
    run = min((once(*command) for _ in range(runs)), key=lambda run: run.seconds)
    print(f"{label:44} {run.seconds:8.3f} s {run.megabytes:8.0f} MB", flush=True)
    return run


def recalculating_office(books: list[Path], extension: str) -> list[object]:
    """A command that loads each workbook, calculates all of it, and writes it. A CSV has only the first sheet."""
    profile = WORK / "office"
    (profile / "user").mkdir(parents=True, exist_ok=True)
    (profile / "user/registrymodifications.xcu").write_text(
        '<oor:items xmlns:oor="http://openoffice.org/2001/registry">'
        '<item oor:path="/org.openoffice.Office.Calc/Formula/Load">'
        '<prop oor:name="OOXMLRecalcMode"><value>0</value></prop></item></oor:items>'
    )
    options = [f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", extension]
    return ["soffice", *options, "--outdir", WORK / "calculated", *books]


class Bench:
    def __init__(self, corpus: Path, every: int) -> None:
        self.corpus, self.every = corpus, every
        self.missed = 0

    def book(self, kind: str, scale: float = 1) -> Path:
        path = WORK / f"{kind}-{scale:g}.xlsx"
        if not path.exists():
            draft = path.with_suffix(".draft")
            bench_workloads.write(kind, scale, draft)
            draft.rename(path)
        return path

    def retitled(self) -> Path:
        """Gives `data` with one header changed, as the other side of a merge."""
        path = WORK / "data-retitled.xlsx"
        if not path.exists():
            with zipfile.ZipFile(self.book("data")) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
                for name in old.namelist():
                    new.writestr(name, old.read(name).replace(b"Field C", b"Region"))
        return path

    def hold(self, what: str, figure: float, most: float) -> None:
        self.missed += figure > most
        print(f"  {what:52} {figure:9.3f}  at most {most:<7g} {'ok' if figure <= most else 'MISSED'}", flush=True)

    def flatten(self, label: str, book: Path, runs: int = 5) -> Run:
        return best(f"flatten {label}", XLDIFF, "flatten", book, "-o", WORK / "snapshot", runs=runs)
