"""What all benchmarks share: timing a command, the workloads, and holding a figure against its target."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target/bench"
XLDIFF = ROOT / "target/release/xldiff"
SMALL = ROOT / "fixtures/model-v1.xlsx"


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
        print(f"  {what:52} {figure:9.3f}  at most {most:<7g} {'ok' if figure <= most else 'MISSED'}", flush=True)

    def flatten(self, label: str, book: Path, runs: int = 5) -> Run:
        return best(f"flatten {label}", XLDIFF, "flatten", book, "-o", WORK / "snapshot", runs=runs)
