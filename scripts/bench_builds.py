"""Holds this build against another, such as the last release, on a command of each kind."""

import shutil
from pathlib import Path

from bench_timing import ROOT, SMALL, WORK, XLDIFF, Bench, once


def against(bench: Bench, other: Path) -> None:
    """The two take turns, so that a change in the machine's load falls on both."""
    data, model = ([bench.book(kind), bench.book(f"{kind}-edited")] for kind in ("data", "model"))
    small, output, folder = [SMALL, ROOT / "fixtures/model-v2.xlsx"], WORK / "output.xlsx", WORK / "output"
    commands: dict[str, list[object]] = {
        "compare the samples": ["compare", *small],
        "compare them as HTML": ["compare", *small, "--format=html"],
        "compare them as xlsx": ["compare", *small, "--format=xlsx", "-o", output],
        "flatten data": ["flatten", data[0], "-o", folder],
        "flatten model": ["flatten", model[0], "-o", folder],
        "compare data": ["compare", *data],
        "compare model": ["compare", *model],
        "compare unlike workbooks as JSON": ["compare", bench.book("data", 0.02), model[0], "--format=json"],
        "calc model as JSON": ["calc", model[0], "--format=json"],
        "check model": ["check", model[1]],
        "describe model": ["describe", model[0]],
        "edit model": ["edit", model[0], "--set", "Stage0!B5=0.1", "-o", output],
        "merge data": ["merge", data[0], bench.retitled(), data[1], "-o", output],
        "extract model": ["extract", model[0], "--repo", folder / "repo.git", "--data-dir", folder / "data"],
    }

    def seconds(binary: Path, words: list[object]) -> float:
        output.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        return once(binary, *words).seconds

    for label, words in commands.items():
        turns = [(seconds(XLDIFF, words), seconds(other, words)) for _ in range(3)]
        ours, theirs = map(min, zip(*turns, strict=True))
        bench.hold(f"{label}: {ours:.3f} s / {theirs:.3f} s", ours / theirs, 1.1)
